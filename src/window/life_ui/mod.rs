//! The controls around the open worlds. This is plain egui: it runs the same in a window and in a test.
//!
//! [`LifeUi`] holds the parts, and is the only code that knows them all:
//!
//! - `tabs` has the open worlds. Each has a worker, and a `view`.
//! - `panels`, `dialogs` and the `keyboard` each keep their own state, and are lent what they show.
//!   They return an [`Intent`] for whatever the user asks for.
//! - `tasks` does slow work in the background, such as loading and saving.
//!
//! Start at [`LifeUi::show`], which lays out one frame. [`LifeUi::carry_out`] says what each intent does,
//! and [`LifeUi::dispatch`] what each menu item and key does.

mod action_states;
mod closing;
mod dialogs;
mod file_action;
mod host;
mod intent;
mod keyboard;
mod panels;
mod pattern_name;
mod saving;
mod tab;
mod tabs;
mod tasks;
mod view;
mod widgets;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use egui::{Context, Ui};

use super::actions::{Action, ExportKind, Tool, ViewOption};
use super::preferences::{PreferenceFile, Preferences};
use super::request::FirstWorld;
use super::scene::{SceneRequests, SceneStatus};
use super::theme::{self, colour};
use super::worker::{SessionCommand, SessionState, WorkerActivity, WorkerEvent};
use crate::engine::{EngineSelector, WorldSpec};
use crate::gpu::Gpu;
use crate::grid::{BigRect, Fill, Point};
use crate::lab::search::RuleChoice;
use crate::session::{Clip, ClosingSession, GenerationToSave, Pace, SaveOutcome, Session};
use crate::simulation::{OwnFile, Setup};
use crate::util::count::JsonCount;
use crate::view::render::{Colouring, Look};
use crate::{Result, analysis};
use action_states::ActionStates;
use closing::CloseTarget;
use dialogs::{
    Browser, Dialog, DiscardOfferDialog, GenerationDialog, InfoDialog, MembersDialog, PromptDialog,
    PromptKind, ReplaceDialog, ReplaceReason, RuleWall, UnsavedDialog, WorldForm,
};
use file_action::{FileAction, SaveDestination};
pub use host::Host;
use intent::Intent;
use keyboard::Keyboard;
use panels::{
    AutosaveOffer, Banner, BottomBar, ColourLegend, GalleryPanel, Minimap, PasteBanner,
    PopulationGraph, StatusLine, TabBar, TopBar,
};
use tab::Tab;
use tabs::Tabs;
use tasks::{BackgroundTask, CopyTask, ExportJob, FileContents, TaskKind, TaskOutcome};
use view::{FitReason, FloatingClip, Tools};

/// The cells that are shown on each side of an object that the gallery goes to.
const AROUND_AN_OBJECT: i64 = 12;
const RECOVERED: &str = "The graphics device was lost, or teralife met a fault. \
                         The world has been recovered, with all edits.";

pub struct LifeUi {
    host: Host,
    pub requests: SceneRequests,
    preferences: Preferences,
    /// Brought up to date with `preferences` after each frame.
    preference_file: PreferenceFile,
    tabs: Tabs,
    task: BackgroundTask,
    /// What the last frame said that the shown world's worker was held up by.
    slow_activity: Option<WorkerActivity>,
    keyboard: Keyboard,
    tools: Tools,
    banner: Banner,
    offer: AutosaveOffer,
    minimap: Minimap,
    gallery: GalleryPanel,
    dialog: Option<Dialog>,
}

impl LifeUi {
    /// The first world is loaded in the background.
    pub fn new(
        first: FirstWorld,
        running: bool,
        host: Host,
        preference_file: PreferenceFile,
    ) -> Self {
        let FirstWorld { start, is_default, offer } = first;
        let mut tab = Tab::new(host.worker_that_loads(start));
        tab.is_default = is_default;
        if running {
            tab.worker.send(SessionCommand::RunOrPause);
        }
        let mut life_ui = Self {
            host,
            requests: SceneRequests::default(),
            preferences: preference_file.saved.clone(),
            preference_file,
            tabs: Tabs::new(tab),
            task: BackgroundTask::default(),
            slow_activity: None,
            keyboard: Keyboard::default(),
            tools: Tools::default(),
            banner: Banner::default(),
            offer: AutosaveOffer::new(offer, is_default),
            minimap: Minimap::default(),
            gallery: GalleryPanel::default(),
            dialog: None,
        };
        life_ui.remember_file();
        life_ui
    }

    /// Ends the workers, and returns the sessions that are to be autosaved.
    pub fn into_sessions(self) -> Result<Vec<ClosingSession>> {
        self.tabs.into_sessions(self.offer.is_shown())
    }

    /// Drops everything that is on a device, or that belongs to the egui context.
    pub fn release_device(&mut self) {
        self.host.selector = EngineSelector::cpu();
        self.host.screen = None;
        self.dialog = self.dialog.take().and_then(Dialog::release_device);
        self.task.abandon_loading();
        for tab in self.tabs.iter_mut() {
            tab.view.drop_images();
            tab.worker.release_device();
        }
    }

    /// Goes on after [`LifeUi::release_device`], on a new device.
    pub fn resume(&mut self, selector: EngineSelector, screen: &Gpu) {
        for tab in self.tabs.iter_mut() {
            tab.worker.resume(selector.clone(), screen.clone());
        }
        self.host.selector = selector;
        self.host.screen = Some(screen.clone());
        self.banner.tell(RECOVERED);
    }

    pub fn status(&self) -> SceneStatus {
        let worker = &self.tabs.shown().worker;
        SceneStatus {
            is_stale: self.dialog.as_ref().is_some_and(Dialog::has_updates)
                || worker.has_updates()
                || self.task.is_finished()
                || worker.slow_activity() != self.slow_activity,
            is_behind: worker.state.is_behind && worker.is_caught_up(),
            is_waiting: worker.is_busy() || self.task.is_under_way(),
            next_due: None,
        }
    }

    pub fn textures(&self) -> Vec<&wgpu::TextureView> {
        self.tabs.shown().view.images.native_textures()
    }

    pub fn title(&self) -> Option<String> {
        self.tabs.shown().title()
    }

    /// The state of the world that is shown.
    fn state(&self) -> &SessionState {
        self.tabs.state()
    }

    fn action_states(&self) -> ActionStates<'_> {
        ActionStates {
            state: self.state(),
            preferences: &self.preferences,
            tool: self.tools.tool,
            is_pasting: self.tools.floating.is_some(),
            has_task: self.task.is_under_way(),
            has_several_tabs: self.tabs.has_several(),
            can_continue: self.offer.has_worlds(),
        }
    }

    /// Tells the user if something has failed. The world is then as it was.
    fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.banner.tell_error(error);
        }
    }

    /// Reports a task that has failed, and calls off any closing, which may have been waiting for it.
    fn report_task(&mut self, result: Result<()>) {
        if result.is_err() {
            self.tabs.cancel_closing();
        }
        self.report(result);
    }

    // ---- One frame ----

    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        theme::apply(ui, &self.preferences.palette());
        self.hear_from_the_worker(context);
        self.hear_from_the_task();
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().cloned()) {
            self.open(file.path().into());
        }
        self.read_keys(context);
        self.show_panels(ui);
        // The view has whatever room the panels have left.
        let area = ui.available_rect_before_wrap();
        self.use_the_view(ui, area);
        self.show_floating_panels(context, area);
        self.paint_the_view(ui, area);
        self.show_dialog(context);
        self.preference_file.save(self.preferences.clone());
    }

    fn hear_from_the_worker(&mut self, context: &Context) {
        let worker = &mut self.tabs.shown_mut().worker;
        self.slow_activity = worker.slow_activity();
        for event in worker.poll() {
            match event {
                WorkerEvent::Error(error) => self.banner.tell_error(error),
                WorkerEvent::DeviceFailure(error) => self.requests.device_failure = Some(error),
                WorkerEvent::LoadFailure => self.requests.quit = true,
                WorkerEvent::ColouringRefused(error) => {
                    self.preferences.colouring = Colouring::State;
                    self.banner.tell_error(error);
                }
                WorkerEvent::Notes(notes) => self.banner.tell_notes(&notes),
                WorkerEvent::Clipboard(text) => context.copy_text(text),
                WorkerEvent::WorldCopied(copy) => {
                    let started = self.task.use_copy(copy, self.host.selector.clone());
                    self.report_task(started);
                }
                WorkerEvent::SaveJob(job) => {
                    let started = self.task.use_save_job(job);
                    self.report_task(started);
                }
            }
        }
    }

    fn hear_from_the_task(&mut self) {
        if let Some(outcome) = self.task.take_outcome() {
            let used = outcome.and_then(|outcome| self.use_outcome(outcome));
            self.report_task(used);
        }
        let is_idle = !self.task.is_under_way() && self.dialog.is_none();
        if is_idle && let Some(target) = self.tabs.close_after_saving.take() {
            self.close(target);
        }
    }

    fn read_keys(&mut self, context: &Context) {
        let are_for_the_world =
            self.keyboard.begin_frame(context, self.dialog.as_ref().map(Dialog::title));
        // If a key opens a dialog, the keys after it wait for that dialog.
        while are_for_the_world && self.dialog.is_none() && !self.is_choosing_a_file() {
            let Some(intent) = self.keyboard.next_intent() else { break };
            self.carry_out_all(context, [intent]);
        }
        if self.keyboard.has_waiting_keys() && !self.is_choosing_a_file() {
            context.request_repaint();
        }
    }

    fn is_choosing_a_file(&self) -> bool {
        self.task.kind() == Some(TaskKind::ChoosingFile)
    }

    /// Shows the bars and panels around the view, from the window's edges inwards.
    fn show_panels(&mut self, ui: &mut Ui) {
        let pen = self.tools.pen(self.state().world.rule);
        let intents = TopBar { states: self.action_states(), pen }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let is_enabled = self.action_states().is_enabled(Action::CloseTab);
        let intents = TabBar { tabs: &self.tabs, is_enabled }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let status_line = StatusLine {
            state: self.state(),
            pane: &self.tabs.shown().view.pane,
            task: self.task.kind().map(TaskKind::label),
            slow_activity: self.slow_activity,
            accent: colour(self.preferences.palette().accent),
        };
        let intents = BottomBar { states: self.action_states(), status_line }.show(ui);
        self.carry_out_all(ui.ctx(), intents);

        let intents = self.gallery.show(ui, self.tabs.state(), &self.preferences.palette());
        self.carry_out_all(ui.ctx(), intents);

        let intents =
            PopulationGraph { state: self.state(), preferences: &self.preferences }.show(ui);
        self.carry_out_all(ui.ctx(), intents);
    }

    /// Places the view, and lets the pointer work in it.
    fn use_the_view(&mut self, ui: &Ui, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        let has_a_new_grid = view.place(ui.ctx(), area, worker);
        if has_a_new_grid {
            self.tools.cancel_gesture();
        }
        let has_dialog = self.dialog.is_some();
        match self.tools.handle_pointer(
            ui,
            area,
            has_dialog,
            view,
            worker,
            self.preferences.paste_mode,
        ) {
            Ok(false) => {}
            Ok(true) => self.banner.dismiss_welcome(),
            Err(refusal) => {
                self.banner.dismiss_welcome();
                self.banner.tell_error(refusal);
            }
        }
    }

    /// Shows what floats over the view, which covers `area`.
    fn show_floating_panels(&mut self, context: &Context, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown();
        let intents = self.minimap.show(context, area, view, &worker.state, &self.preferences);
        self.carry_out_all(context, intents);

        let Tab { worker, view, .. } = self.tabs.shown();
        self.banner.note_edit_count(worker.state.edit_count);
        if self.dialog.is_none() {
            let paste = self.tools.floating.as_ref().map(|floating| PasteBanner {
                floating,
                mode: self.preferences.paste_mode,
                rule: worker.state.world.rule,
            });
            let wants_counts = self.preferences.is_on(ViewOption::NeighbourCounts);
            let advice = self.banner.advice(wants_counts, view.can_show_neighbour_counts());
            let intents = self.banner.show(context, area, paste, &mut self.offer, advice);
            self.carry_out_all(context, intents);
        }

        let legend = ColourLegend {
            colouring: self.preferences.colouring,
            palette: self.preferences.palette().for_rule(self.state().world.rule),
            camera: &self.tabs.shown().view.pane.camera,
        };
        legend.show(context, area);
    }

    /// Takes the worker's newest frame, and paints it with whatever the tools have over it.
    fn paint_the_view(&mut self, ui: &Ui, area: egui::Rect) {
        let Tab { worker, view, .. } = self.tabs.shown_mut();
        if view.is_worth_drawing() {
            if self.preferences.is_on(ViewOption::Follow) {
                let can_follow = view.make_room_for_the_pattern(&worker.state);
                if !can_follow {
                    self.preferences.stop_following();
                }
            }
            view.take_frame(ui.ctx(), worker, &self.preferences, self.minimap.camera());
        }
        view.paint(ui, area, worker.state.world.rule, &self.preferences, self.slow_activity);
        self.tools.paint(
            &ui.painter_at(area),
            &view.pane,
            &worker.state,
            &self.preferences.palette(),
        );
    }

    fn show_dialog(&mut self, context: &Context) {
        let Some(dialog) = &mut self.dialog else { return };
        let has_task = self.task.is_under_way();
        if let Some(answer) = dialog.show(context, self.tabs.shown(), &self.host, has_task) {
            self.dialog = None;
            self.carry_out_all(context, [answer]);
        }
    }

    // ---- Intents and actions ----

    /// Carries out what a panel has returned, and asks for a frame that shows the result.
    fn carry_out_all(&mut self, context: &Context, intents: impl IntoIterator<Item = Intent>) {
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
            Intent::SetLongStep(step) => self.preferences.step = JsonCount(step),
            Intent::DrawState(state) => self.tools.draw_state(state),
            Intent::Stamp(clip) => self.stamp(clip),
            Intent::StampPattern(name) => {
                self.stamp(Clip::read(name.source()?, world.rule, &self.host.rule_access)?)
            }
            Intent::StampText(text) => {
                self.stamp(Clip::parse(&text, world.rule, &self.host.rule_access)?)
            }

            Intent::CentreOn(cell) => {
                self.preferences.stop_following();
                self.tabs.shown_mut().view.pane.camera.centre_on(cell);
            }
            Intent::Visit(object) => self.visit(object),
            Intent::StartSearch(rule, symmetry) => self.gallery.start_search(rule, symmetry)?,

            Intent::Create(setup) => {
                if setup.fill.is_none() {
                    self.tools.tool = Tool::Draw;
                }
                self.load(*setup);
            }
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
            Intent::UseTypedPath(action, path) => {
                if action != FileAction::Open
                    && saving::would_replace_other_work(self.state(), &path)
                {
                    self.ask_to_replace(action, path);
                } else {
                    self.use_path(action, path)?;
                }
            }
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
        let SessionState { world, speed, selection, .. } = *self.state();
        match action {
            // File
            Action::New => self.ask(Dialog::World(WorldForm::for_a_new_world(world).into())),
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
            Action::Save => self.save(SaveDestination::OwnFile)?,
            Action::SaveAs => self.save(SaveDestination::AnotherFile)?,
            Action::Info => self.ask(Dialog::Info(InfoDialog::new(&self.state().metadata))),
            Action::Export(kind) => self.ask_for_path(FileAction::Export(kind)),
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
            Action::Cut => self.tabs.send(SessionCommand::Cut),
            Action::Copy => self.tabs.send(SessionCommand::Copy),
            Action::Paste => self.requests.clipboard = true,
            Action::NextPasteMode => self.preferences.next_paste_mode(),
            Action::ChangeWorld => {
                self.ask(Dialog::World(WorldForm::for_changing(self.state()).into()))
            }
            Action::UseTool(tool) => self.tools.tool = tool,

            // While there is a clip under the pointer, these act on the clip.
            Action::Turn(turn) if let Some(clip) = &mut self.tools.floating => clip.turn(turn),
            Action::Step if let Some(clip) = &mut self.tools.floating => clip.step(world.rule)?,
            Action::StepBack if let Some(clip) = &mut self.tools.floating => clip.step_back(),

            // Selection
            Action::SelectAll => self.tabs.send(SessionCommand::SelectAll),
            Action::Shrink => self.tabs.send(SessionCommand::ShrinkSelection),
            Action::Deselect => self.cancel_one_thing(),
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
                self.tabs.send(SessionCommand::Step(generations));
            }
            Action::SetStep => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::LongStep))),
            Action::RunFor => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::RunFor))),
            Action::GoTo => self.ask(Dialog::Prompt(PromptDialog::new(PromptKind::GoTo))),
            Action::StepBack => self.tabs.send(SessionCommand::StepBack),
            Action::Reset => self.tabs.send(SessionCommand::Reset),
            Action::Faster => {
                let fastest = *Pace::settings(world.is_unbounded()).end();
                self.tabs.send(SessionCommand::SetSpeed((speed + 1).min(fastest)));
            }
            Action::Slower => self.tabs.send(SessionCommand::SetSpeed(speed.saturating_sub(1))),
            Action::Verify => self.work_on_a_copy(CopyTask::Verify),

            // Discover
            Action::Census => {
                analysis::Census::check(world.rule)?;
                self.tabs.send(SessionCommand::Pause);
                self.work_on_a_copy(CopyTask::Census);
            }
            Action::Search => self.gallery.show_search(world.rule)?,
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
            Action::GoToOrigin | Action::Zoom(_) | Action::Nudge(_) => {
                self.tabs.shown_mut().view.pane.perform(action)
            }
            Action::Toggle(toggle) => self.toggle(toggle),
            Action::Colour(colouring) => self.preferences.colouring = colouring,
            Action::Theme(name) => self.preferences.theme = name.into(),
            Action::NextTheme => self.preferences.next_theme(),
            Action::Keys => self.ask(Dialog::Keys),
        }
        Ok(())
    }

    fn ask(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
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
        } else {
            self.tabs.send(SessionCommand::Select(None));
        }
    }

    /// Puts a clip under the pointer, and clears the banner for the choices that go with it.
    fn stamp(&mut self, clip: Clip) {
        self.tools.floating = Some(FloatingClip::new(clip));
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

    // ---- Files and background tasks ----

    fn work_on_a_copy(&mut self, task: CopyTask) {
        self.task.work_on_a_copy(task, &mut self.tabs.shown_mut().worker);
    }

    fn use_outcome(&mut self, outcome: TaskOutcome) -> Result<()> {
        match outcome {
            // Keys that came while the system's dialog was open were meant for that dialog.
            TaskOutcome::FileChosen(action, path) => {
                self.keyboard.drop_waiting_keys();
                self.use_path(action, path)?;
            }
            TaskOutcome::FileDialogCancelled => {
                self.keyboard.drop_waiting_keys();
                self.tabs.cancel_closing();
            }
            TaskOutcome::NoFileDialog(action) => {
                let offered = match action {
                    FileAction::Save(_) if self.state().file.is_some() => {
                        saving::offered_path(self.state(), action)
                    }
                    _ => PathBuf::new(),
                };
                self.ask(Dialog::Prompt(PromptDialog::for_a_path(action, &offered)));
            }
            TaskOutcome::Loaded { sessions, failure } => {
                // The first world is added last, so that it is shown.
                for session in sessions.into_iter().rev() {
                    self.add_tab(session);
                }
                self.remember_file();
                if let Some(error) = failure {
                    return Err(error);
                }
            }
            TaskOutcome::Written(file, written) => self.finish_saving(file, written),
            TaskOutcome::Counted(census) => self.gallery.show_census(*census),
            TaskOutcome::Message(text) => self.banner.tell(text),
        }
        Ok(())
    }

    /// Makes a world in the background. It gets a tab when it is ready.
    fn load(&mut self, setup: Setup) {
        if self.task.is_under_way() {
            self.banner.tell("Another job is under way; try again when it is done.");
        } else {
            self.task.load(setup, &self.host);
        }
    }

    fn open(&mut self, path: PathBuf) {
        match FileContents::of(&path) {
            FileContents::OnePattern => self.load(Setup::new().pattern(path)),
            FileContents::Patterns(members) => {
                self.ask(Dialog::Members(MembersDialog { archive: path, members }))
            }
            FileContents::OnlyARule => {
                let form = WorldForm::for_changing(self.state()).with_rule_file(&path);
                self.ask(Dialog::World(form.into()));
            }
        }
    }

    /// Puts the shown world's file first among the recent files.
    fn remember_file(&mut self) {
        if let Some(path) = self.tabs.shown().file() {
            self.preferences.add_recent_file(path);
        }
    }

    /// Asks with the system's dialog. If there is none, the task ends with [`TaskOutcome::NoFileDialog`].
    fn ask_for_path(&mut self, action: FileAction) {
        let folder = self.preferences.recent_files.first().and_then(|file| file.parent());
        self.task.choose_file(action, folder, &saving::offered_path(self.tabs.state(), action));
    }

    fn ask_to_replace(&mut self, action: FileAction, path: PathBuf) {
        let reason = if self.tabs.shown().has_file(&path) {
            ReplaceReason::ChangedOutside
        } else if self.tabs.iter().any(|tab| tab.has_file(&path)) {
            ReplaceReason::OpenInAnotherTab
        } else {
            ReplaceReason::Exists
        };
        self.ask(Dialog::Replace(ReplaceDialog { action, path, reason }));
    }

    /// Begins to open, save or export. If it cannot, any closing that was waiting for it is called off.
    fn use_path(&mut self, action: FileAction, path: PathBuf) -> Result<()> {
        let begun = match action {
            FileAction::Open => {
                self.open(path);
                Ok(())
            }
            FileAction::Save(meant) => {
                self.task.save(&path, meant, &mut self.tabs.shown_mut().worker)
            }
            FileAction::Export(kind) => self.export(kind, &path),
        };
        begun.inspect_err(|_| self.tabs.cancel_closing())
    }

    fn export(&mut self, kind: ExportKind, path: &Path) -> Result<()> {
        let Tab { worker, view, .. } = self.tabs.shown();
        if let Some(file) = &worker.state.file {
            file.check_picture(path)?;
        }
        let look = Look {
            palette: self.preferences.palette(),
            grid: self.preferences.is_on(ViewOption::Grid),
            inverted: view.images.inverted,
        };
        let camera = view.pane.camera.clone();
        let colouring = self.preferences.colouring;
        let job =
            ExportJob::new(kind, path.into(), worker.state.selection, camera, look, colouring)?;
        self.work_on_a_copy(CopyTask::Export(job.into()));
        Ok(())
    }

    /// Saves the design. If the world has been stepped away from that, it asks which generation is meant.
    fn save(&mut self, destination: SaveDestination) -> Result<()> {
        if self.state().has_left_the_design {
            self.ask(Dialog::Generation(GenerationDialog { destination }));
            return Ok(());
        }
        self.save_generation(destination, GenerationToSave::Design)
    }

    /// Saves in the world's own file, if that is meant and will do. Otherwise it asks for a path.
    fn save_generation(
        &mut self,
        destination: SaveDestination,
        meant: GenerationToSave,
    ) -> Result<()> {
        let action = FileAction::Save(meant);
        let own_file = match destination {
            SaveDestination::OwnFile => saving::usable_own_file(self.state(), meant).cloned(),
            SaveDestination::AnotherFile => None,
        };
        match own_file {
            Some(file) if file.has_changed() => self.ask_to_replace(action, file.path),
            Some(file) => self.use_path(action, file.path)?,
            None => {
                if let Some(why) = saving::why_not_the_own_file(self.state(), meant) {
                    self.banner.tell(why);
                }
                self.ask_for_path(action);
            }
        }
        Ok(())
    }

    fn finish_saving(&mut self, file: OwnFile, written: SaveOutcome) {
        let text = saving::describe(self.state(), &file.path, &written);
        self.banner.tell_until_edited(text, written.edit_count);
        if saving::leaves_unsaved_work(self.state(), &written) {
            self.tabs.cancel_closing();
        }
        self.tabs.take_file_from_others(&file.path);
        self.tabs.send(SessionCommand::NoteWritten(file, written));
        self.remember_file();
    }

    // ---- Tabs, and closing ----

    fn add_tab(&mut self, session: Session) {
        let notes = session.simulation().notes().to_vec();
        self.tabs.add(self.host.worker_for(session));
        self.forget_the_last_tab();
        self.offer.note_another_world();
        self.banner.tell_notes(&notes);
    }

    fn show_tab(&mut self, index: usize) {
        if index != self.tabs.shown_index() {
            self.tabs.show(index);
            self.forget_the_last_tab();
        }
    }

    /// Drops all that belonged to the tab that was shown before.
    fn forget_the_last_tab(&mut self) {
        self.tools.cancel_gesture();
        self.banner.dismiss_message();
        self.gallery.close_census();
        self.task.abandon_waiting_for_a_copy();
    }

    /// Closes the tab or the window, unless there is unsaved work to ask about. Each answer leads back
    /// here, until there is nothing left to ask.
    fn close(&mut self, target: CloseTarget) {
        if self.task.kind() == Some(TaskKind::Saving) {
            self.tabs.close_after_saving = Some(target);
            return;
        }
        if target == CloseTarget::Window
            && let Some(index) = self.tabs.next_to_ask_about()
        {
            self.show_tab(index);
        }
        if self.tabs.shown().needs_asking() {
            self.ask(Dialog::Unsaved(UnsavedDialog { target }));
        } else if target == CloseTarget::Tab && self.tabs.has_several() {
            self.tabs.close_shown();
            self.forget_the_last_tab();
        } else {
            self.tabs.discard_chosen_work();
            self.requests.quit = true;
        }
    }
}
