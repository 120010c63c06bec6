//! What each action does.

use super::dialog::Dialog;
use super::tasks::{FileAction, PendingClose, SnapshotTask};
use super::{Fit, LifeUi, library, new_world};
use crate::Result;
use crate::grid::Fill;
use crate::session::{Clip, Pace};
use crate::window::actions::{Action, MANY_STEPS, Toggle};
use crate::window::worker::Command;

impl LifeUi {
    pub fn perform(&mut self, context: &egui::Context, action: Action) {
        // A key may come before the worker has said what the last one did.
        let may_be_possible = self.is_possible(action)
            || !self.worker.is_caught_up()
            || self.state().progress.is_some();
        if may_be_possible && !self.is_blocked(action) {
            self.shows_welcome = false;
            self.attempt(|life_ui| life_ui.try_perform(context, action));
            context.request_repaint();
        }
    }

    pub(super) fn is_enabled(&self, action: Action) -> bool {
        self.is_possible(action) && !self.is_blocked(action)
    }

    /// Whether the session has anything for an action to work on.
    fn is_possible(&self, action: Action) -> bool {
        let state = self.state();
        match action {
            Action::Continue => self.autosave.is_some(),
            Action::Undo => state.can_undo,
            Action::Redo => state.can_redo,
            Action::Cut | Action::Copy | Action::Clear | Action::Fill => state.selection.is_some(),
            Action::Turn(_) => state.selection.is_some() || self.floating.is_some(),
            Action::StepBack | Action::Reset => state.generation > *state.generations.start(),
            _ => true,
        }
    }

    /// Whether an action would start a task while another is under way.
    fn is_blocked(&self, action: Action) -> bool {
        use Action::*;
        matches!(action, Continue | New | Library | Open | Save | Export(_) | Identify | Verify)
            && self.tasks.kind().is_some()
    }

    /// Whether an action stands for a choice, and if so whether that is the present one.
    pub(super) fn is_chosen(&self, action: Action) -> Option<bool> {
        match action {
            Action::Use(tool) => Some(self.tool == tool),
            Action::Colour(colouring) => Some(self.colouring == colouring),
            Action::Toggle(toggle) => Some(self.is_shown(toggle)),
            _ => None,
        }
    }

    fn try_perform(&mut self, context: &egui::Context, action: Action) -> Result<()> {
        let worker = &mut self.worker;
        let speed = worker.state.speed;
        match action {
            Action::New => {
                self.dialog = Some(Dialog::New(new_world::NewWorldForm::like(worker.state.world)))
            }
            Action::Library => {
                self.dialog = Some(Dialog::Library(library::LibraryDialog::new(context)?))
            }
            Action::Continue => {
                if let Some(autosave) = &self.autosave {
                    self.leave(PendingClose::For(autosave.setup().into()));
                }
            }
            Action::Open => self.ask_for_path(FileAction::Open),
            Action::Save => self.ask_for_path(FileAction::Save),
            Action::Export(picture) => self.ask_for_path(FileAction::Export(picture)),
            Action::Identify => self.work_on_a_copy(SnapshotTask::Identify(self.state().selection)),
            Action::Verify => self.work_on_a_copy(SnapshotTask::Verify),
            Action::Quit => self.leave(PendingClose::Quit),
            Action::Undo => worker.send(Command::Undo),
            Action::Redo => worker.send(Command::Redo),
            Action::Copy => worker.send(Command::Copy),
            Action::Cut => worker.send(Command::Cut),
            Action::Paste => self.requests.clipboard = true,
            Action::Clear => worker.send(Command::Fill { density: 0.0, seed: 0 }),
            Action::Fill => worker
                .send(Command::Fill { density: Fill::DEFAULT_DENSITY, seed: fastrand::u64(..) }),
            Action::SelectAll => worker.send(Command::SelectAll),
            Action::Deselect if self.floating.is_some() => self.floating = None,
            Action::Deselect if worker.state.progress.is_some() => worker.send(Command::Pause),
            Action::Deselect if self.message.is_some() => self.message = None,
            Action::Deselect => worker.send(Command::Select(None)),
            Action::Turn(turn) => match &mut self.floating {
                Some(clip) => *clip = clip.turned(turn),
                None => worker.send(Command::Turn(turn)),
            },
            Action::Use(tool) => self.tool = tool,
            Action::RunOrPause => worker.send(Command::RunOrPause),
            Action::Step => worker.send(Command::Step(1.into())),
            Action::StepMany => worker.send(Command::Step(MANY_STEPS.into())),
            Action::StepBack => worker.send(Command::StepBack),
            Action::Reset => worker.send(Command::JumpTo(0.into())),
            Action::RunFor => self.dialog = Some(Dialog::RunFor(String::new())),
            Action::Faster => worker.send(Command::SetSpeed(
                (speed + 1).min(*Pace::settings(worker.state.world.is_plane()).end()),
            )),
            Action::Slower => worker.send(Command::SetSpeed(speed.saturating_sub(1))),
            Action::Fit => self.request_fit(Fit::Asked),
            Action::Middle | Action::Zoom(_) | Action::Nudge(_) => self.main.perform(action),
            Action::Balls => {
                worker.send(Command::Pause);
                self.requests.other_scene = true;
            }
            Action::Colour(colouring) => self.colouring = colouring,
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Keys => self.dialog = Some(Dialog::Keys),
        }
        Ok(())
    }

    fn toggle(&mut self, toggle: Toggle) {
        if !self.shown.remove(&toggle) {
            self.shown.insert(toggle);
        }
        if toggle == Toggle::FullScreen {
            self.requests.full_screen = Some(self.is_shown(toggle));
        }
    }

    pub(super) fn begin_paste(&mut self, text: &str) -> Result<()> {
        let clip = Clip::parse(text, self.state().world.rule)?;
        (self.floating, self.message, self.shows_welcome) = (Some(clip), None, false);
        Ok(())
    }
}
