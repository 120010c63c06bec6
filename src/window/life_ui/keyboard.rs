//! Gives each key to the world or to a dialog, in the order in which they were typed.
//!
//! A dialog's field has the keyboard only from its third frame, and several keys may come in one
//! frame. So keys wait in a queue until whatever they are meant for is ready.

use std::collections::VecDeque;

use egui::{Context, Event, Key};

use super::LifeUi;
use super::dialogs::Dialog;
use super::tasks::TaskKind;
use crate::window::actions::Action;

const FRAMES_TO_FOCUS: u32 = 2;

#[derive(Default)]
pub struct Keyboard {
    pub queue: VecDeque<Event>,
    /// The title of the open dialog.
    dialog_title: Option<&'static str>,
    /// The earlier frames that have shown that dialog.
    dialog_frames: u32,
}

fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::Text(_) | Event::Cut | Event::Copy | Event::Paste(_))
}

fn may_close_a_dialog(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. })
}

impl LifeUi {
    pub(super) fn read_keys(&mut self, context: &Context) {
        let Keyboard { queue, dialog_title, dialog_frames } = &mut self.keyboard;
        let title = self.dialog.as_ref().map(Dialog::title);
        context
            .input_mut(|input| queue.extend(input.events.extract_if(.., |event| is_typed(event))));
        *dialog_frames = if *dialog_title == title { dialog_frames.saturating_add(1) } else { 0 };
        *dialog_title = title;
        if title.is_none() && !egui::Popup::is_any_open(context) {
            self.keys_to_the_world(context);
        } else if title.is_none() || *dialog_frames >= FRAMES_TO_FOCUS {
            // Keys after one that may close the dialog wait for the next frame.
            let end =
                queue.iter().position(may_close_a_dialog).map_or(queue.len(), |last| last + 1);
            context.input_mut(|input| input.events.extend(queue.drain(..end)));
        }
        if !self.keyboard.queue.is_empty() && !self.is_choosing_a_file() {
            context.request_repaint();
        }
    }

    fn is_choosing_a_file(&self) -> bool {
        self.tasks.kind() == Some(TaskKind::ChoosingFile)
    }

    fn keys_to_the_world(&mut self, context: &Context) {
        // Tab and the arrows belong to the world here, not to the buttons.
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        while self.dialog.is_none()
            && !self.is_choosing_a_file()
            && let Some(event) = self.keyboard.queue.pop_front()
        {
            // A letter comes as a key and then as text, which a dialog that it opens must not get.
            if matches!(event, Event::Key { pressed: true, modifiers, .. } if !modifiers.command && !modifiers.ctrl)
            {
                self.keyboard.queue.pop_front_if(|next| matches!(next, Event::Text(_)));
            }
            match event {
                Event::Cut => self.perform(context, Action::Cut),
                Event::Copy => self.perform(context, Action::Copy),
                Event::Paste(text) => self.attempt(|life_ui| life_ui.paste_text(&text)),
                event => {
                    if let Some(action) = Action::of_event(&event) {
                        self.perform(context, action);
                    }
                }
            }
        }
    }
}
