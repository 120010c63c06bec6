//! What each intent, menu item and key does.

use std::mem;

use egui::Context;

use super::closing::CloseTarget;
use super::dialogs::{
    Browser, Dialog, DiscardOfferDialog, InfoDialog, PromptDialog, PromptKind, RuleWall, WorldForm,
};
use super::file_action::{FileAction, SaveDestination};
use super::intent::Intent;
use super::state::{BUSY, LifeUi};
use super::tab::Tab;
use super::tasks::CopyTask;
use super::view::{FitReason, FloatingClip};
use crate::engine::WorldSpec;
use crate::grid::{BigRect, Edges, Fill, Point};
use crate::lab::search::RuleChoice;
use crate::pattern::Source;
use crate::session::Speed;
use crate::simulation::{Clip, Setup};
use crate::util::count::JsonCount;
use crate::window::actions::{Action, Tool, ViewOption};
use crate::window::worker::{SessionCommand, SessionState};
use crate::{Count, Result, analysis};

/// The cells that are shown on each side of an object that the gallery goes to.
const AROUND_AN_OBJECT: i64 = 12;

impl LifeUi {
    /// Carries out what a panel has returned, and asks for a frame that shows the result.
    pub(super) fn carry_out_all(
        &mut self,
        context: &Context,
        intents: impl IntoIterator<Item = Intent>,
    ) {
        for intent in intents {
            let result = self.carry_out(context, intent);
            self.report(result);
            context.request_repaint();
        }
    }

    fn carry_out(&mut self, context: &Context, intent: Intent) -> Result<()> {
        let world = self.state().world;
        match intent {
            Intent::Perform(action) => self.perform(context, action),
            Intent::Send(command) => self.tabs.send(command),
            Intent::ChangeRule(rule) => {
                self.tabs.send(SessionCommand::ChangeWorld(WorldSpec { rule, ..world }))
            }
            Intent::SetMetadata(metadata) => {
                // Confirming the author of a pattern that has been edited is a change too.
                let present = &self.state().metadata;
                if metadata != **present || present.has_stale_credit() {
                    self.tabs.send(SessionCommand::SetMetadata(metadata.into()));
                }
            }
            Intent::Tell(text) => self.banner.tell(text),

            Intent::Toggle(toggle) => self.toggle(toggle),
            Intent::SetPasteMode(mode) => self.preferences.paste_mode = mode,
            Intent::SetStep(step) => self.set_step(step),
            Intent::SetLongStep(step) => {
                self.preferences.step = JsonCount(step);
                self.set_step(1.into());
            }
            Intent::DrawState(state) => self.tools.draw_state(state),
            Intent::Stamp(clip) => self.stamp(clip),
            Intent::KeepTheRule => {
                if let Some(floating) = &mut self.tools.floating {
                    floating.may_change_the_rule = false;
                }
            }
            Intent::StampPattern(name) => {
                self.stamp(Clip::read(name.source()?, world.rule, &self.host.rule_access)?)
            }
            Intent::Copy(clip) => context.copy_text(clip.text(&self.host.rule_access)?),
            Intent::UseClipboard(text) if mem::take(&mut self.opens_the_clipboard) => {
                self.load(Setup::new().source(Source::memory("the clipboard", text.as_bytes())))
            }
            Intent::UseClipboard(text) => {
                self.stamp(Clip::parse(&text, world.rule, &self.host.rule_access)?)
            }

            Intent::CentreOn(cell) => {
                self.preferences.stop_following();
                self.tabs.shown_mut().view.pane.camera.centre_on(cell);
            }
            Intent::Visit(object) => self.visit(object),
            Intent::StartSearch(rule, symmetry) => self.gallery.start_search(rule, symmetry)?,

            Intent::Create(setup) => self.create(*setup),
            Intent::Load(setup) => self.load(*setup),
            Intent::Open(path) => self.open(path),
            Intent::AskToDiscardOffer => {
                let worlds = self.offer.describe_unsaved_work();
                self.ask(Dialog::DiscardOffer(DiscardOfferDialog { worlds }));
            }
            Intent::DiscardOffer => self.offer.discard_unsaved_work()?,

            Intent::AskForTypedPath(action, path) => {
                self.ask(Dialog::Prompt(PromptDialog::for_a_path(action, &path)))
            }
            Intent::AskForPath(_) if self.task.is_under_way() => self.banner.tell(BUSY),
            Intent::AskForPath(action) => self.ask_for_path(action),
            Intent::UseTypedPath(action, path) => self.use_typed_path(action, path)?,
            Intent::UsePath(action, path) => self.use_path(action, path)?,
            Intent::Save(destination, meant) => self.save_generation(destination, meant)?,

            Intent::ShowTab(index) => self.show_tab(index),
            Intent::Close(target) => self.close(target),
            Intent::SaveAndClose(target) => {
                self.tabs.close_after_saving = Some(target);
                self.save(SaveDestination::OwnFile)?;
            }
            Intent::CloseUnsaved(target, choice) => {
                self.tabs.shown_mut().unsaved_choice = Some(choice);
                self.close(target);
            }
            Intent::Cancel => self.tabs.cancel_closing(),
        }
        Ok(())
    }

    /// Does what a menu item or a key asks for, unless that cannot be done just now.
    pub fn perform(&mut self, context: &Context, action: Action) {
        let is_caught_up = self.tabs.shown().worker.is_caught_up();
        if self.action_states().is_worth_trying(action, is_caught_up) {
            self.banner.dismiss_welcome();
            let result = self.dispatch(context, action);
            self.report(result);
            context.request_repaint();
        }
    }

    fn dispatch(&mut self, context: &Context, action: Action) -> Result<()> {
        let SessionState { world, selection, .. } = *self.state();
        match action {
            // File
            Action::NewPlane => {
                // A setup with no pattern would give a soup, so it gets one dead cell.
                let rule = world.rule.without_max_age();
                self.create(Setup::new().pattern_text(".").rule(rule).edges(Edges::None));
            }
            Action::NewWorld => self.ask(Dialog::World(WorldForm::for_a_new_world(world).into())),
            Action::Continue => {
                self.task.continue_autosaves(self.offer.take_worlds(), self.host.selector.clone())
            }
            Action::BrowsePatterns => {
                let browser = Browser::new(
                    context,
                    self.state(),
                    &self.preferences,
                    self.host.rule_access.clone(),
                    self.host.waker.clone(),
                );
                self.ask(Dialog::Browser(browser.into()));
            }
            Action::Open => self.ask_for_path(FileAction::Open),
            Action::OpenClipboard => {
                self.opens_the_clipboard = true;
                self.requests.clipboard = true;
            }
            Action::Save => self.save(SaveDestination::OwnFile)?,
            Action::SaveAs => self.save(SaveDestination::AnotherFile)?,
            Action::Info => self.ask(Dialog::Info(InfoDialog::new(&self.state().metadata))),
            Action::Export(kind) => self.ask_for_path(FileAction::Export(kind)),
            Action::ExportLoop => self.work_on_a_copy(CopyTask::FindLoop(selection)),
            Action::Balls => {
                self.tabs.send(SessionCommand::Pause);
                self.requests.other_scene = true;
            }
            Action::NextTab(places) => self.show_tab(self.tabs.index_beside(places)),
            Action::CloseTab => self.close(CloseTarget::Tab),
            Action::Quit => self.close(CloseTarget::Window),

            // Edit
            Action::Undo => self.tabs.send(SessionCommand::Undo),
            Action::Redo => self.tabs.send(SessionCommand::Redo),
            Action::Cut => self.tabs.send(SessionCommand::Cut(self.host.rule_access.clone())),
            Action::Copy => self.tabs.send(SessionCommand::Copy(self.host.rule_access.clone())),
            Action::Paste => self.requests.clipboard = true,
            Action::NextPasteMode => self.preferences.next_paste_mode(),
            Action::ChangeWorld => {
                self.ask(Dialog::World(WorldForm::for_changing(self.state()).into()))
            }
            Action::UseTool(tool) => self.tools.tool = tool,
            Action::NextState(places) => self.tools.move_pen(places, world.rule),

            // While there is a clip under the pointer, these act on the clip.
            Action::Turn(turn) if let Some(clip) = &mut self.tools.floating => clip.turn(turn),
            Action::Step if let Some(clip) = &mut self.tools.floating => {
                clip.step(self.tabs.state())?
            }
            Action::StepBack if let Some(clip) = &mut self.tools.floating => clip.step_back(),

            // Selection
            Action::SelectAll => self.tabs.send(SessionCommand::SelectAll),
            Action::Shrink => self.tabs.send(SessionCommand::ShrinkSelection),
            Action::Deselect => self.tabs.send(SessionCommand::Select(None)),
            Action::Cancel => self.cancel_one_thing(),
            Action::Clear => self.tabs.send(SessionCommand::Fill { density: 0.0, seed: 0 }),
            Action::ClearOutside => self.tabs.send(SessionCommand::ClearOutside),
            Action::Fill => {
                let seed = fastrand::u64(..);
                self.tabs.send(SessionCommand::Fill { density: Fill::DEFAULT_DENSITY, seed });
            }
            Action::Turn(turn) => self.tabs.send(SessionCommand::Turn(turn)),
            Action::StepInside => self.tabs.send(SessionCommand::StepInside),
            Action::StepOutside => self.tabs.send(SessionCommand::StepOutside),
            Action::Nudge([x, y])
                if let (Some(selection), None) = (selection, &self.tools.floating) =>
            {
                let moved = selection.shifted(Point { x: x.into(), y: y.into() });
                self.tabs.send(SessionCommand::MoveSelection(moved.corner()));
            }
            Action::Identify => self.work_on_a_copy(CopyTask::Identify(selection)),

            // Control
            Action::RunOrPause => self.tabs.send(SessionCommand::RunOrPause),
            Action::Step => self.tabs.send(SessionCommand::Step(1.into())),
            Action::LongStep => {
                let generations = self.action_states().long_step();
                self.tabs.send(SessionCommand::TakeAStride(generations));
            }
            Action::SetStep => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::Step))),
            Action::RunFor => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::RunFor))),
            Action::GoTo => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::GoTo))),
            Action::StepBack => self.tabs.send(SessionCommand::StepBack),
            Action::Reset => {
                self.tabs.send(SessionCommand::Reset);
                self.tabs.shown_mut().view.return_to_the_first_view();
            }
            Action::Faster => self.change_speed(1),
            Action::Slower => self.change_speed(-1),
            Action::Verify => self.work_on_a_copy(CopyTask::Verify),

            // Discover
            Action::Census => {
                analysis::Census::check(world.rule)?;
                self.tabs.send(SessionCommand::Pause);
                self.work_on_a_copy(CopyTask::Census);
            }
            Action::Search => self.gallery.show_search(world.rule)?,
            Action::OpenSearch => self.ask_for_path(FileAction::OpenSearch),
            Action::RuleWall => {
                self.tabs.send(SessionCommand::Pause);
                let selector = self.host.selector.clone();
                let wall = RuleWall::new(
                    world.rule,
                    RuleChoice::Nearby,
                    selector,
                    self.preferences.palette(),
                );
                self.ask(Dialog::Wall(wall.into()));
            }

            // View, Colours and Help
            Action::Fit => {
                let Tab { worker, view, .. } = self.tabs.shown_mut();
                view.request_fit(worker, FitReason::Asked);
            }
            Action::FitSelection => {
                if let Some(selection) = selection {
                    self.preferences.stop_following();
                    self.tabs.shown_mut().view.pane.camera.fit(selection);
                }
            }
            Action::GoToOrigin | Action::Zoom(_) | Action::SetScale(_) | Action::Nudge(_) => {
                self.tabs.shown_mut().view.pane.perform(action)
            }
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Colour(colouring) => self.preferences.colouring = colouring,
            Action::NextColouring => self.preferences.colouring = self.preferences.colouring.next(),
            Action::Theme(name) => self.preferences.theme = name.into(),
            Action::NextTheme => self.preferences.next_theme(),
            Action::Help(page) => self.ask(Dialog::Help(page)),
        }
        Ok(())
    }

    /// Makes a world in a new tab. If it is empty, the drawing tool is taken too.
    fn create(&mut self, setup: Setup) {
        if setup.fill.is_none() {
            self.tools.tool = Tool::Draw;
        }
        self.load(setup);
    }

    /// Makes the shown world run in steps of so many generations.
    fn set_step(&mut self, step: Count) {
        self.tabs.send(SessionCommand::SetSpeed(self.state().speed.with_step(step)));
    }

    fn change_speed(&mut self, settings: isize) {
        let SessionState { speed, world, .. } = self.state();
        let fastest = *Speed::settings(world.is_unbounded()).end();
        let setting = speed.setting.saturating_add_signed(settings).min(fastest);
        self.tabs.send(SessionCommand::SetSpeed(Speed { setting, ..speed.clone() }));
    }

    fn toggle(&mut self, toggle: ViewOption) {
        self.preferences.toggle(toggle);
        if toggle == ViewOption::FullScreen {
            self.requests.full_screen = Some(self.preferences.is_on(toggle));
        }
    }

    /// Escape cancels the first of these that there is.
    fn cancel_one_thing(&mut self) {
        if self.tools.has_gesture() {
            self.tools.cancel_gesture();
        } else if self.tools.floating.is_some() {
            self.tools.floating = None;
        } else if self.state().progress.is_some() {
            self.tabs.send(SessionCommand::Pause);
        } else if self.banner.message().is_some() {
            self.banner.dismiss_message();
        } else if self.state().is_running {
            self.tabs.send(SessionCommand::Pause);
        } else {
            self.tabs.send(SessionCommand::Select(None));
        }
    }

    /// Puts a clip under the pointer, and clears the banner for the choices that go with it.
    fn stamp(&mut self, clip: Clip) {
        let floating = self.tools.floating.insert(FloatingClip::new(clip));
        // An empty world has nothing to keep in view, so it makes room for a large clip.
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        if worker.state.is_empty() {
            view.pane.camera.make_room_for(&floating.rect().into());
        }
        self.banner.dismiss_message();
        self.banner.dismiss_welcome();
    }

    fn visit(&mut self, object: BigRect) {
        self.preferences.stop_following();
        self.banner.dismiss_welcome();
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        view.pane.camera.fit(object.grown(AROUND_AN_OBJECT));
        worker.send(SessionCommand::Select(object.near()));
    }
}
