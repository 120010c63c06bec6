//! Turns the mouse, the touchpad, the touch screen and the keys into commands.

use std::collections::BTreeMap;

use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};

/// The magnification of one notch of the wheel, and of so many pixels of a touchpad's scroll.
const NOTCH: f64 = 1.189_207_115_002_721;
const NOTCH_PIXELS: f64 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    RunOrPause,
    Step,
    Faster,
    Slower,
    Fit,
    /// Moves the picture by so many pixels.
    Pan([i32; 2]),
    /// Moves the view by a fraction of the window in this direction.
    Nudge([i32; 2]),
    /// Magnifies about a pixel, or about the middle.
    Zoom(f64, Option<[i32; 2]>),
}

/// What the pointer and the fingers are doing.
#[derive(Default)]
pub struct Input {
    pointer: Option<[i32; 2]>,
    /// The left and the middle button.
    held: [bool; 2],
    fingers: BTreeMap<u64, PhysicalPosition<f64>>,
}

impl Input {
    pub fn commands(&mut self, event: &WindowEvent) -> Vec<Command> {
        let command = match event {
            WindowEvent::Touch(touch) => return self.touch(touch),
            WindowEvent::CursorMoved { position, .. } => {
                let to = pixel(*position);
                let from = self.pointer.replace(to).filter(|_| self.held.contains(&true));
                from.map(|from| Command::Pan([to[0] - from[0], to[1] - from[1]]))
            }
            WindowEvent::MouseInput {
                state,
                button: button @ (MouseButton::Left | MouseButton::Middle),
                ..
            } => {
                self.held[usize::from(*button == MouseButton::Middle)] = state.is_pressed();
                None
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / NOTCH_PIXELS,
                };
                Some(Command::Zoom(NOTCH.powf(notches), self.pointer))
            }
            WindowEvent::PinchGesture { delta, .. } => {
                Some(Command::Zoom(1.0 + delta, self.pointer))
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state == ElementState::Pressed =>
            {
                key(&event.logical_key)
                    .filter(|&command| !(event.repeat && command == Command::RunOrPause))
            }
            _ => None,
        };
        Vec::from_iter(command)
    }

    /// Fingers drag the picture by their midpoint, and zoom it by their spread.
    fn touch(&mut self, touch: &Touch) -> Vec<Command> {
        let (from, old_spread) = self.grip();
        match touch.phase {
            TouchPhase::Started | TouchPhase::Moved => {
                self.fingers.insert(touch.id, touch.location)
            }
            TouchPhase::Ended | TouchPhase::Cancelled => self.fingers.remove(&touch.id),
        };
        if touch.phase != TouchPhase::Moved {
            return Vec::new();
        }
        let (to, spread) = self.grip();
        vec![
            Command::Pan([to[0] - from[0], to[1] - from[1]]),
            Command::Zoom(spread / old_spread, Some(to)),
        ]
    }

    /// The midpoint of the first and the last finger, and the distance between them.
    fn grip(&self) -> ([i32; 2], f64) {
        let [a, b] = [self.fingers.values().next(), self.fingers.values().next_back()]
            .map(|at| at.copied().unwrap_or_default());
        (
            pixel(PhysicalPosition::new(a.x.midpoint(b.x), a.y.midpoint(b.y))),
            (a.x - b.x).hypot(a.y - b.y).max(1.0),
        )
    }
}

fn pixel(position: PhysicalPosition<f64>) -> [i32; 2] {
    [position.x.floor() as i32, position.y.floor() as i32]
}

fn key(key: &Key) -> Option<Command> {
    Some(match key.as_ref() {
        Key::Named(NamedKey::Enter) => Command::RunOrPause,
        Key::Named(NamedKey::Space) => Command::Step,
        Key::Character("+" | "=") => Command::Faster,
        Key::Character("-" | "_") => Command::Slower,
        Key::Character("f" | "F") => Command::Fit,
        Key::Character("]") => Command::Zoom(2.0, None),
        Key::Character("[") => Command::Zoom(0.5, None),
        Key::Named(NamedKey::ArrowLeft) => Command::Nudge([-1, 0]),
        Key::Named(NamedKey::ArrowRight) => Command::Nudge([1, 0]),
        Key::Named(NamedKey::ArrowUp) => Command::Nudge([0, -1]),
        Key::Named(NamedKey::ArrowDown) => Command::Nudge([0, 1]),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use winit::event::DeviceId;

    use super::*;

    #[test]
    fn two_fingers_that_part_zoom_about_their_midpoint() {
        let mut input = Input::default();
        let mut touch = |id, phase, x| {
            let location = PhysicalPosition::new(x, 50.0);
            input.commands(&WindowEvent::Touch(Touch {
                device_id: DeviceId::dummy(),
                phase,
                location,
                force: None,
                id,
            }))
        };
        touch(1, TouchPhase::Started, 100.0);
        touch(2, TouchPhase::Started, 200.0);
        assert_eq!(
            touch(2, TouchPhase::Moved, 300.0),
            [Command::Pan([50, 0]), Command::Zoom(2.0, Some([200, 50]))]
        );
    }
}
