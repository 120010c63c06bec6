//! Gives each key to the world or to a dialog, in the order in which they were typed.
//!
//! A dialog's field has the keyboard only from its third frame, and several keys may come in one
//! frame. So keys wait in a queue until whatever they are meant for is ready.

use std::collections::VecDeque;

use egui::{Context, Event, Key};

use super::intent::Intent;
use crate::window::actions::Action;

/// The frames that must have shown a dialog before its field has the keyboard.
const FRAMES_TO_FOCUS: u32 = 2;

#[derive(Default)]
pub struct Keyboard {
    queue: VecDeque<Event>,
    /// The title of the dialog that was open in the last frame. It tells one dialog from the next.
    dialog_title: Option<&'static str>,
    /// The earlier frames that have shown that dialog.
    dialog_frames: u32,
}

impl Keyboard {
    /// Takes this frame's keys from egui, and says whether the waiting keys are for the world. If they
    /// are for a dialog or a menu, it gives egui those that can be used now.
    pub fn begin_frame(&mut self, context: &Context, dialog_title: Option<&'static str>) -> bool {
        context.input_mut(|input| {
            self.queue.extend(input.events.extract_if(.., |event| is_typed(event)));
        });
        let is_the_same_dialog = self.dialog_title == dialog_title;
        self.dialog_frames =
            if is_the_same_dialog { self.dialog_frames.saturating_add(1) } else { 0 };
        self.dialog_title = dialog_title;

        if dialog_title.is_none() && !egui::Popup::is_any_open(context) {
            // Tab and the arrows belong to the world here, not to the buttons.
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            return true;
        }
        if dialog_title.is_none() || self.dialog_frames >= FRAMES_TO_FOCUS {
            // Keys after one that may close the dialog wait for the next frame.
            let closing = self.queue.iter().position(may_close_a_dialog);
            let end = closing.map_or(self.queue.len(), |index| index + 1);
            context.input_mut(|input| input.events.extend(self.queue.drain(..end)));
        }
        false
    }

    /// Takes keys from the queue until one asks something of the world.
    pub fn next_intent(&mut self) -> Option<Intent> {
        while let Some(event) = self.queue.pop_front() {
            // A letter comes as a key and then as text, which a dialog that it opens must not get.
            if may_type_a_letter(&event) {
                self.queue.pop_front_if(|next| matches!(next, Event::Text(_)));
            }
            let intent = match event {
                Event::Cut => Some(Intent::Perform(Action::Cut)),
                Event::Copy => Some(Intent::Perform(Action::Copy)),
                Event::Paste(text) => Some(Intent::UseClipboard(text)),
                event => Action::of_event(&event).map(Intent::Perform),
            };
            if intent.is_some() {
                return intent;
            }
        }
        None
    }

    pub fn has_waiting_keys(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn drop_waiting_keys(&mut self) {
        self.queue.clear();
    }
}

fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::Text(_) | Event::Cut | Event::Copy | Event::Paste(_))
}

fn may_type_a_letter(event: &Event) -> bool {
    let Event::Key { pressed: true, modifiers, .. } = event else { return false };
    !modifiers.command && !modifiers.ctrl
}

fn may_close_a_dialog(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. })
}
