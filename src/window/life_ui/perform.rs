//! What each action does.

use super::canvas::Fit;
use super::dialogs::Dialog;
use super::tasks::{FileAction, PendingClose, SnapshotTask};
use super::{LifeUi, library, new_world};
use crate::Result;
use crate::grid::Fill;
use crate::session::{Clip, Speedometer};
use crate::window::actions::{Action, MANY_STEPS, Toggle};

impl LifeUi {
    pub fn perform(&mut self, context: &egui::Context, action: Action) {
        if self.is_enabled(action) {
            self.shows_welcome = false;
            self.attempt(|life_ui| life_ui.try_perform(context, action));
            context.request_repaint();
        }
    }

    pub(super) fn is_enabled(&self, action: Action) -> bool {
        let has_selection = self.session.selection().is_some();
        match action {
            Action::Continue => self.autosave.is_some() && !self.has_a_task(),
            Action::Undo => self.session.can_undo(),
            Action::Redo => self.session.can_redo(),
            Action::Cut | Action::Copy | Action::Clear | Action::Fill => has_selection,
            Action::Turn(_) => has_selection || self.floating.is_some(),
            Action::StepBack | Action::Reset => {
                self.session.generation() > *self.session.timeline().start()
            }
            Action::New
            | Action::Library
            | Action::Open
            | Action::Save
            | Action::Export(_)
            | Action::Identify
            | Action::Verify => self.tasks.doing().is_none(),
            _ => true,
        }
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
        let session = &mut self.session;
        match action {
            Action::New => {
                self.dialog = Some(Dialog::New(new_world::NewWorldForm::like(session.simulation())))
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
            Action::Identify => {
                self.work_on_a_copy(SnapshotTask::Identify(self.session.selection()))
            }
            Action::Quit => self.leave(PendingClose::Quit),
            Action::Undo => session.undo(),
            Action::Redo => session.redo(),
            Action::Copy => context.copy_text(session.copy()?.text()?),
            Action::Cut => {
                context.copy_text(session.copy()?.text()?);
                session.fill(0.0, 0)?;
            }
            Action::Paste => self.requests.clipboard = true,
            Action::Clear => session.fill(0.0, 0)?,
            Action::Fill => session.fill(Fill::DEFAULT_DENSITY, fastrand::u64(..))?,
            Action::SelectAll => session.select_all()?,
            Action::Deselect if self.floating.is_some() => self.floating = None,
            Action::Deselect if session.progress().is_some() => session.pause(),
            Action::Deselect if self.message.is_some() => self.message = None,
            Action::Deselect => session.select(None),
            Action::Turn(turn) => match &mut self.floating {
                Some(clip) => *clip = clip.turned(turn),
                None => session.turn(turn)?,
            },
            Action::Use(tool) => self.tool = tool,
            Action::RunOrPause => session.run_or_pause(),
            Action::Step => session.step(1),
            Action::StepMany => session.step(MANY_STEPS),
            Action::StepBack => session.jump_to(session.generation() - 1),
            Action::Reset => session.jump_to(0),
            Action::RunFor => self.dialog = Some(Dialog::RunFor("1000".into())),
            Action::Faster => session.pace.faster(),
            Action::Slower => session.pace.slower(),
            Action::Verify => self.work_on_a_copy(SnapshotTask::Verify),
            Action::Fit => self.fit = Some(Fit::Asked),
            Action::Middle | Action::Zoom(_) | Action::Nudge(_) => self.main.perform(action),
            Action::Balls => {
                session.pause();
                self.requests.other_scene = true;
            }
            Action::Colour(colouring) => self.colouring = colouring,
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Keys => self.dialog = Some(Dialog::Keys),
        }
        if matches!(action, Action::RunOrPause | Action::Faster | Action::Slower | Action::Step) {
            self.speedometer = Speedometer::default();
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
        (self.floating, self.message, self.shows_welcome) = (Some(Clip::parse(text)?), None, false);
        Ok(())
    }
}
