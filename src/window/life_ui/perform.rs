//! What each action does.

use super::LifeUi;
use super::closing::CloseTarget;
use super::dialogs::{Browser, Dialog, InfoDialog, Prompt, PromptKind, RuleWall, WorldForm};
use super::file_action::{FileAction, SaveDestination};
use super::floating::Floating;
use super::tab::Fit;
use super::tasks::SnapshotTask;
use crate::grid::{Fill, Point};
use crate::lab::search::RuleChoice;
use crate::session::{Clip, Pace};
use crate::window::actions::{Action, Toggle};
use crate::window::worker::SessionCommand;
use crate::{Count, Result, analysis};

impl LifeUi {
    pub fn perform(&mut self, context: &egui::Context, action: Action) {
        // A key may come before the worker has said what the last one did.
        let may_be_possible = self.is_possible(action)
            || !self.tab.worker.is_caught_up()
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
            Action::Continue => !self.offer.worlds.is_empty(),
            Action::Undo => state.can_undo,
            Action::Redo => state.can_redo,
            Action::Cut
            | Action::Copy
            | Action::Clear
            | Action::ClearOutside
            | Action::Fill
            | Action::Shrink
            | Action::StepInside
            | Action::StepOutside => state.selection.is_some(),
            Action::StepBack if self.floating.is_some() => true,
            Action::Turn(_) => state.selection.is_some() || self.floating.is_some(),
            Action::StepBack | Action::Reset => state.generation > *state.generations.start(),
            _ => true,
        }
    }

    /// Whether an action would start a task, or leave the tab, while a task is under way, or needs another tab.
    fn is_blocked(&self, action: Action) -> bool {
        use Action::*;
        match action {
            CloseTab | NextTab(_) if self.other_tabs.is_empty() => true,
            Continue | New | BrowsePatterns | Open | Save | SaveAs | Export(_) | Identify
            | Census | Verify | CloseTab | NextTab(_) => self.tasks.kind().is_some(),
            _ => false,
        }
    }

    /// Whether an action stands for a choice, and if so whether that is the present one.
    pub(super) fn is_chosen(&self, action: Action) -> Option<bool> {
        match action {
            Action::UseTool(tool) => Some(self.tool == tool),
            Action::Colour(colouring) => Some(self.preferences.colouring == colouring),
            Action::Toggle(toggle) => Some(self.is_shown(toggle)),
            Action::Theme(name) => Some(self.preferences.theme == name),
            _ => None,
        }
    }

    fn try_perform(&mut self, context: &egui::Context, action: Action) -> Result<()> {
        let (long_step, worker) = (self.long_step(), &mut self.tab.worker);
        let speed = worker.state.speed;
        match action {
            Action::New => {
                self.dialog =
                    Some(Dialog::World(WorldForm::for_a_new_world(worker.state.world).into()))
            }
            Action::BrowsePatterns => {
                let browser =
                    Browser::new(context, self.state(), &self.preferences, self.host.waker.clone());
                self.dialog = Some(Dialog::Browser(browser.into()));
            }
            Action::Continue => self.continue_autosaves(),
            Action::Open => self.ask_for_path(FileAction::Open),
            Action::Save => self.save(SaveDestination::OwnFile)?,
            Action::SaveAs => self.save(SaveDestination::AnotherFile)?,
            Action::Info => {
                self.dialog = Some(Dialog::Info(InfoDialog::new(&worker.state.metadata)))
            }
            Action::CloseTab => self.request_close(CloseTarget::Tab),
            Action::NextTab(by) => self.show_tab(
                (self.position as isize + by).rem_euclid(self.other_tabs.len() as isize + 1)
                    as usize,
            ),
            Action::Export(picture) => self.ask_for_path(FileAction::Export(picture)),
            Action::Identify => self.work_on_a_copy(SnapshotTask::Identify(self.state().selection)),
            Action::Census => {
                analysis::Census::check(worker.state.world.rule)?;
                worker.send(SessionCommand::Pause);
                self.work_on_a_copy(SnapshotTask::Census);
            }
            Action::Search => self.show_search()?,
            Action::RuleWall => {
                worker.send(SessionCommand::Pause);
                let (rule, selector) = (self.state().world.rule, self.host.selector.clone());
                self.dialog = Some(Dialog::Wall(
                    RuleWall::new(rule, RuleChoice::Nearby, selector, self.palette()).into(),
                ));
            }
            Action::Verify => self.work_on_a_copy(SnapshotTask::Verify),
            Action::Quit => self.request_close(CloseTarget::Window),
            Action::Undo => worker.send(SessionCommand::Undo),
            Action::Redo => worker.send(SessionCommand::Redo),
            Action::Copy => worker.send(SessionCommand::Copy),
            Action::Cut => worker.send(SessionCommand::Cut),
            Action::Paste => self.requests.clipboard = true,
            Action::NextPasteMode => self.preferences.next_paste_mode(),
            Action::ChangeWorld => {
                self.dialog = Some(Dialog::World(WorldForm::for_changing(self.state()).into()))
            }
            Action::Shrink => worker.send(SessionCommand::ShrinkSelection),
            Action::ClearOutside => worker.send(SessionCommand::ClearOutside),
            Action::StepInside => worker.send(SessionCommand::StepInside),
            Action::StepOutside => worker.send(SessionCommand::StepOutside),
            Action::Clear => worker.send(SessionCommand::Fill { density: 0.0, seed: 0 }),
            Action::Fill => worker.send(SessionCommand::Fill {
                density: Fill::DEFAULT_DENSITY,
                seed: fastrand::u64(..),
            }),
            Action::SelectAll => worker.send(SessionCommand::SelectAll),
            Action::Deselect if self.gesture.is_some() => self.gesture = None,
            Action::Deselect if self.floating.is_some() => self.floating = None,
            Action::Deselect if worker.state.progress.is_some() => {
                worker.send(SessionCommand::Pause)
            }
            Action::Deselect if self.message.is_some() => self.message = None,
            Action::Deselect => worker.send(SessionCommand::Select(None)),
            Action::Turn(turn) => match &mut self.floating {
                Some(floating) => floating.turn(turn),
                None => worker.send(SessionCommand::Turn(turn)),
            },
            Action::UseTool(tool) => self.tool = tool,
            Action::RunOrPause => worker.send(SessionCommand::RunOrPause),
            Action::Step => match &mut self.floating {
                Some(floating) => floating.step(worker.state.world.rule)?,
                None => worker.send(SessionCommand::Step(1.into())),
            },
            Action::LongStep => worker.send(SessionCommand::Step(long_step)),
            Action::StepBack => match &mut self.floating {
                Some(floating) => floating.step_back(),
                None => worker.send(SessionCommand::StepBack),
            },
            Action::Reset => worker.send(SessionCommand::Reset),
            Action::RunFor => self.ask(PromptKind::RunFor),
            Action::GoTo => self.ask(PromptKind::GoTo),
            Action::SetStep => self.ask(PromptKind::LongStep),
            Action::Faster => worker.send(SessionCommand::SetSpeed(
                (speed + 1).min(*Pace::settings(worker.state.world.is_unbounded()).end()),
            )),
            Action::Slower => worker.send(SessionCommand::SetSpeed(speed.saturating_sub(1))),
            Action::Fit => self.tab.request_fit(Fit::Asked),
            Action::Nudge([x, y])
                if let Some(selection) =
                    worker.state.selection.filter(|_| self.floating.is_none()) =>
            {
                worker.send(SessionCommand::MoveSelection(
                    selection.shifted(Point { x: x.into(), y: y.into() }).corner(),
                ))
            }
            Action::GoToOrigin | Action::Zoom(_) | Action::Nudge(_) => {
                self.tab.main.perform(action)
            }
            Action::Balls => {
                worker.send(SessionCommand::Pause);
                self.requests.other_scene = true;
            }
            Action::Colour(colouring) => self.preferences.colouring = colouring,
            Action::Theme(name) => self.preferences.theme = name.into(),
            Action::NextTheme => self.preferences.next_theme(),
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Keys => self.dialog = Some(Dialog::Keys),
        }
        Ok(())
    }

    /// The generations that Tab steps: those of the speed, if that is a step, or else the user's number.
    pub(super) fn long_step(&self) -> Count {
        Pace::step_of(self.state().speed).unwrap_or(self.preferences.step.0.clone())
    }

    fn ask(&mut self, question: PromptKind) {
        self.dialog = Some(Dialog::Prompt(Prompt::new(question)));
    }

    pub(super) fn toggle(&mut self, toggle: Toggle) {
        self.preferences.toggle(toggle);
        if toggle == Toggle::FullScreen {
            self.requests.full_screen = Some(self.is_shown(toggle));
        }
    }

    pub(super) fn paste_text(&mut self, text: &str) -> Result<()> {
        Clip::parse(text, self.state().world.rule).map(|clip| self.float(clip))
    }

    /// Puts a clip under the pointer.
    pub(super) fn float(&mut self, clip: Clip) {
        self.floating = Some(Floating::new(clip));
        self.message = None;
        self.shows_welcome = false;
    }
}
