//! A part of the window that shows a scene, and how the pointer and the keys move its camera.
//!
//! Close up, a hexagonal grid is slanted: each row lies half a cell to the left of the one above. The
//! camera knows nothing of that. A pane's pixels are the camera's, as they are before the slant.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use super::actions::Action;
use crate::grid::{BigRect, Point, Rect, Space};
use crate::view::camera::Camera;

/// The magnification of one notch of the wheel, and the points of a touchpad's scroll that match it.
const NOTCH: f64 = 1.189_207_115_002_721;
const NOTCH_POINTS: f32 = 40.0;

/// The least points a cell at which a hexagonal grid is shown as hexagons.
const HEXAGON_ZOOM: f64 = 8.0;

#[derive(Clone, Debug)]
pub struct Pane {
    pub camera: Camera,
    /// Its top-left corner, in physical pixels.
    corner: [u32; 2],
    /// The pointer's pixel, if it is over the scene, and the one by which the scene is held.
    pub pointer: Option<[i32; 2]>,
    held: Option<[i32; 2]>,
    pub is_hexagonal: bool,
}

impl Pane {
    pub fn new(space: Space) -> Self {
        Self {
            camera: Camera::new(space, [1, 1], 1.0),
            corner: [0, 0],
            pointer: None,
            held: None,
            is_hexagonal: false,
        }
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// Pans or zooms as an event asks, and says whether it did ask. `is_uncovered` says where nothing
    /// covers the scene.
    pub fn handle_event(
        &mut self,
        event: &Event,
        is_uncovered: impl Fn(Pos2) -> bool,
        left_button_pans: bool,
    ) -> bool {
        let mut factor = None;
        match *event {
            Event::PointerMoved(at) => {
                let pixel = self.pixel_at(at);
                self.pointer = is_uncovered(at).then_some(pixel);
                if let Some(last) = &mut self.held {
                    self.camera.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                    *last = pixel;
                }
            }
            Event::PointerButton { pos, button, pressed, .. } => {
                let pans = button == PointerButton::Middle
                    || (button == PointerButton::Primary && left_button_pans);
                self.held = (pressed && pans && is_uncovered(pos)).then(|| self.pixel_at(pos));
            }
            Event::PointerGone => self.pointer = None,
            Event::MouseWheel { unit, delta, .. } => {
                let notches =
                    if unit == MouseWheelUnit::Point { delta.y / NOTCH_POINTS } else { delta.y };
                factor = Some(NOTCH.powf(notches.into()));
            }
            Event::Zoom(by) => factor = Some(by.into()),
            _ => {}
        }
        if let (Some(factor), Some(pixel)) = (factor, self.pointer) {
            self.camera.zoom(factor, pixel);
            return true;
        }
        self.is_held()
    }

    /// Follows two fingers, and says whether there are any.
    pub fn handle_pinch(
        &mut self,
        context: &egui::Context,
        is_uncovered: impl Fn(Pos2) -> bool,
    ) -> bool {
        let Some(touch) = context.multi_touch().filter(|touch| is_uncovered(touch.center_pos))
        else {
            return false;
        };
        let moved = touch.translation_delta * self.camera.scale_factor() as f32;
        self.held = None;
        self.camera.pan([moved.x.round() as i32, moved.y.round() as i32]);
        self.camera.zoom(touch.zoom_delta.into(), self.pixel_at(touch.center_pos));
        true
    }

    /// Does an action, if it is one that moves the camera alone.
    pub fn perform(&mut self, action: Action) {
        let camera = &mut self.camera;
        match action {
            Action::Middle => camera.centre_on(Point::default()),
            Action::Zoom(factor) => camera.zoom(factor, camera.middle()),
            Action::Nudge(direction) => {
                let pixels = camera.viewport().into_iter().min().unwrap_or(0) as i32 / 10;
                camera.pan(direction.map(|sign| -sign * pixels));
            }
            _ => {}
        }
    }

    /// Places it in this part of the window, and resizes its camera to match.
    pub fn set_area(&mut self, area: egui::Rect, context: &egui::Context) {
        let pixels_per_point = context.pixels_per_point();
        let most = context.input(|input| input.max_texture_side) as u32;
        let pixels =
            |at: Pos2| [at.x, at.y].map(|part| (part * pixels_per_point).round().max(0.0) as u32);
        let (start, end) = (pixels(area.min), pixels(area.max));
        let viewport = [0, 1].map(|axis| end[axis].saturating_sub(start[axis]).clamp(1, most));
        self.corner = start;
        if (viewport, f64::from(pixels_per_point))
            != (self.camera.viewport(), self.camera.scale_factor())
        {
            self.camera.resize(viewport, pixels_per_point.into());
        }
    }

    /// The pane's pixel under a point of the window.
    pub fn pixel_at(&self, position: Pos2) -> [i32; 2] {
        let position = position + (position - self.slanted(position));
        // A point is a pixel divided by the scale factor, and may have been rounded just below it.
        let pixel =
            |part: f32| (f64::from(part) * self.camera.scale_factor() + 0.01).floor() as i32;
        [pixel(position.x) - self.corner[0] as i32, pixel(position.y) - self.corner[1] as i32]
    }

    pub fn shows_hexagons(&self) -> bool {
        self.is_hexagonal
            && self.camera.pixels_a_cell() >= HEXAGON_ZOOM * self.camera.scale_factor()
    }

    /// Where a point of the window is after any slant.
    pub fn slanted(&self, at: Pos2) -> Pos2 {
        if !self.shows_hexagons() {
            return at;
        }
        let middle = (f64::from(self.corner[1]) + f64::from(self.camera.middle()[1]))
            / self.camera.scale_factor();
        Pos2::new(at.x - (at.y - middle as f32) / 2.0, at.y)
    }

    /// The camera for the world's image. For hexagons, it has a pixel for each cell that may be in view.
    pub fn camera_to_draw(&self) -> Camera {
        let mut camera = self.camera.clone();
        if self.shows_hexagons() {
            let [across, down] =
                camera.viewport().map(|side| (f64::from(side) / camera.pixels_a_cell()) as u32);
            let middle = camera.exact_cell_at(camera.middle());
            camera.resize([across + down / 2 + 8, down + 6], camera.scale_factor());
            camera.show_blocks(&middle, 0);
        }
        camera
    }

    /// The square or the hexagon that a pixel is in.
    pub fn cell_at(&self, pixel: [i32; 2]) -> Point {
        let square = self.camera.cell_at(pixel);
        if !self.shows_hexagons() {
            return square;
        }
        let distance = |cell: &Point| {
            let corner = self.camera.pixel_of(*cell);
            let [x, y] = [0, 1].map(|axis| {
                f64::from(pixel[axis]) + 0.5 - corner[axis] - self.camera.pixels_a_cell() / 2.0
            });
            x * x - x * y + y * y
        };
        Rect::new(square, 1, 1)
            .grown(1)
            .points()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(square)
    }

    /// The square of the window about a cell's centre.
    pub fn area_of_cell(&self, cell: Point) -> egui::Rect {
        let area = self.area_of(Rect::new(cell, 1, 1));
        area.translate(self.slanted(area.center()) - area.center())
    }

    /// The part of the window that these cells cover, before any slant.
    pub fn area_of(&self, cells: impl Into<BigRect>) -> egui::Rect {
        let (far, BigRect { corner, end }) = (f64::from(1 << 16), cells.into());
        self.area_between(
            [corner, end].map(|cell| self.camera.pixel_of(cell).map(|at| at.clamp(-far, far))),
        )
    }

    /// The part of the window that an image from this camera covers, as the pane's own is now.
    pub fn area_of_view(&self, camera: &Camera) -> egui::Rect {
        self.area_between(self.camera.corners_of(camera))
    }

    fn area_between(&self, pixels: [[f64; 2]; 2]) -> egui::Rect {
        let scale = self.camera.scale_factor();
        let [min, max] = pixels.map(|pixel| {
            [0, 1].map(|axis| ((pixel[axis] + f64::from(self.corner[axis])) / scale) as f32)
        });
        egui::Rect::from_min_max(min.into(), max.into())
    }
}
