//! The controls around the open worlds. This is plain egui: it runs the same in a window and in a test.
//!
//! Most files add methods to [`LifeUi`]. Start at [`LifeUi::show`], which calls them in order for each
//! frame, and at `perform.rs`, which says what each menu item and key does.

mod answers;
mod banner;
mod bars;
mod canvas;
mod closing;
mod dialogs;
mod export;
mod file_action;
mod files;
mod floating;
mod gallery;
mod gallery_panel;
mod graph;
mod image;
mod intent;
mod keyboard;
mod minimap;
mod object_card;
mod offer;
mod overlays;
mod pattern_name;
mod pen;
mod perform;
mod pointer;
mod save_steps;
mod saving;
mod snapshot_tasks;
mod tab;
mod tabs;
mod tasks;
mod widgets;

#[cfg(test)]
mod tests;

use egui::Ui;

use super::actions::{Toggle, Tool};
use super::pane::Pane;
use super::preferences::{PreferenceFile, Preferences};
use super::request::FirstWorld;
use super::scene::{SceneRequests, SceneStatus};
use super::theme;
use super::worker::{SessionCommand, SessionState, Waker, Worker, WorkerActivity, WorkerEvent};
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::session::{AutosaveFolder, Leaving, Offer, Pace, Session};
use crate::simulation::{Simulation, Start};
use crate::view::palette::Palette;
use crate::view::render::Colouring;
use crate::{Error, Result};
use closing::UnsavedChoice;
use dialogs::Dialog;
use floating::Floating;
use gallery::Gallery;
use image::Images;
use keyboard::Keyboard;
use pointer::Gesture;
use tab::Tab;
use tasks::Tasks;

/// What the controls need from the window around them.
pub struct Host {
    /// Gives new worlds their engines.
    pub selector: EngineSelector,
    /// The device that shows the images.
    pub screen: Option<Gpu>,
    pub waker: Waker,
    pub preferences: PreferenceFile,
    /// Where edits are autosaved while the window is open.
    pub autosaves: Option<AutosaveFolder>,
}

/// A line for the user, which stays until it is dismissed or replaced.
struct Message {
    text: String,
    is_error: bool,
    /// If it holds only until the next edit, the count of those so far.
    edit_count: Option<u64>,
}

pub struct LifeUi {
    host: Host,
    /// The tab that is shown, the rest in their order, and how many of those come before it.
    tab: Tab,
    other_tabs: Vec<Tab>,
    position: usize,
    /// What the last frame said that the worker was held up by.
    wait: Option<WorkerActivity>,
    pub requests: SceneRequests,
    preferences: Preferences,
    minimap: Option<Pane>,
    tool: Tool,
    /// The state that is drawn, if the rule has it.
    pen: u8,
    gesture: Option<Gesture>,
    floating: Option<Floating>,
    /// The last is shown. A census may lie over a search, which goes on.
    galleries: Vec<Gallery>,
    keyboard: Keyboard,
    shows_welcome: bool,
    /// The autosaves that have not been continued, and whether the banner offers them.
    offer: Offer,
    shows_offer: bool,
    /// The place of the tab that was shown when the user asked to quit.
    shown_at_quitting: Option<usize>,
    dialog: Option<Dialog>,
    message: Option<Message>,
    tasks: Tasks,
}

impl LifeUi {
    /// The world is loaded in the background.
    pub fn new(
        FirstWorld { start, is_default, mut offer }: FirstWorld,
        running: bool,
        host: Host,
    ) -> Self {
        let state = SessionState::before_loading(&start);
        let (selector, autosaves) = (host.selector.clone(), host.autosaves.clone());
        let worker = Worker::spawn(state, host.screen.clone(), host.waker.clone(), move || {
            new_session(start, &selector, autosaves)
        });
        // Unsaved work is offered at every start, and any other last world only in place of the soup.
        let has_unsaved_work = offer.unsaved_work().next().is_some();
        if has_unsaved_work && !is_default {
            offer.worlds.retain(|world| world.is_unsaved());
        }
        let mut life_ui = Self {
            tab: Tab { is_default, ..Tab::new(worker) },
            preferences: host.preferences.saved.clone(),
            other_tabs: Vec::new(),
            position: 0,
            host,
            wait: None,
            requests: SceneRequests::default(),
            minimap: None,
            tool: Tool::default(),
            pen: 1,
            gesture: None,
            floating: None,
            galleries: Vec::new(),
            keyboard: Keyboard::default(),
            shows_welcome: true,
            shows_offer: has_unsaved_work || (is_default && !offer.worlds.is_empty()),
            offer,
            shown_at_quitting: None,
            dialog: None,
            message: None,
            tasks: Tasks::default(),
        };
        life_ui.remember_file();
        if running {
            life_ui.tab.worker.send(SessionCommand::RunOrPause);
        }
        life_ui
    }

    /// The sessions to autosave: the one that was shown, and any other with unsaved work. The default
    /// soup does not take the place of a last world that is still being offered, unless it was edited.
    pub fn into_sessions(self) -> Result<Vec<Leaving>> {
        let shown = self.shown_at_quitting.unwrap_or(self.position);
        let mut tabs = self.other_tabs;
        tabs.insert(self.position, self.tab);
        let (mut sessions, mut failure) = (Vec::new(), None);
        for (position, tab) in tabs.into_iter().enumerate() {
            let is_passed_over = tab.is_the_untouched_soup() && self.shows_offer;
            let was_shown = position == shown
                && !is_passed_over
                && tab.unsaved_choice != Some(UnsavedChoice::Discard);
            match tab.worker.into_session() {
                Ok(session) if was_shown || session.has_unsaved_edits() => {
                    sessions.push(Leaving { session, was_shown })
                }
                Ok(_) => {}
                Err(error) => failure = Some(error),
            }
        }
        // The unsaved work is written first, in case there is not time or room for all.
        sessions.sort_by_key(|leaving| !leaving.session.has_unsaved_edits());
        failure.filter(|_| sessions.is_empty()).map_or(Ok(sessions), Err)
    }

    /// Drops everything that is on a device, or that belongs to the egui context.
    pub fn release_device(&mut self) {
        self.host.selector = EngineSelector::cpu();
        self.host.screen = None;
        self.dialog = self.dialog.take().and_then(Dialog::release_device);
        self.tasks.abandon_loading();
        for tab in self.all_tabs() {
            tab.images = Images::default();
            tab.worker.release_device();
        }
    }

    pub fn resume(&mut self, selector: EngineSelector, screen: &Gpu) {
        self.all_tabs().for_each(|tab| tab.worker.resume(selector.clone(), screen.clone()));
        self.host.selector = selector;
        self.host.screen = Some(screen.clone());
        self.tell("The graphics device was lost, or teralife met a fault. The world has been recovered, with all edits.");
    }

    fn state(&self) -> &SessionState {
        &self.tab.worker.state
    }

    pub fn status(&self) -> SceneStatus {
        SceneStatus {
            is_stale: self.dialog.as_ref().is_some_and(Dialog::has_updates)
                || self.tab.worker.has_updates()
                || self.tasks.is_finished()
                || self.tab.worker.slow_activity() != self.wait,
            is_behind: self.state().is_behind && self.tab.worker.is_caught_up(),
            is_waiting: self.tab.worker.is_busy() || self.tasks.kind().is_some(),
            next_due: None,
        }
    }

    pub fn textures(&self) -> Vec<&wgpu::TextureView> {
        self.tab.images.native_textures()
    }

    pub fn title(&self) -> Option<String> {
        let state = self.state();
        let [generation, population] = state.population_series.latest.as_ref()?;
        let population = population.brief();
        let rate = self.state().describe_rate();
        let speed = Pace::describe(state.speed);
        // A paused world's title waits for its count, so that it is never of another generation.
        let is_counted = self.tab.worker.is_caught_up() && *generation == state.generation;
        if !state.is_running && !is_counted {
            return None;
        }
        let (name, generation) = (self.tab.name(), generation.short());
        Some(format!(
            "{name} - teralife | generation {generation} | population {population} | {rate} (speed: {speed})"
        ))
    }

    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui) {
        theme::apply(ui, &self.palette());
        self.wait = self.tab.worker.slow_activity();
        for event in self.tab.worker.poll() {
            self.handle_event(ui.ctx(), event);
        }
        self.attempt(Self::collect_task);
        self.close_after_saving();
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().cloned()) {
            self.open(file.path().into());
        }
        self.read_keys(ui.ctx());
        self.top_bar(ui);
        self.tab_bar(ui);
        self.bottom_bar(ui);
        self.gallery_panel(ui);
        self.graph_panel(ui);
        let area = ui.available_rect_before_wrap();
        self.place_view(ui.ctx(), area);
        self.attempt(|life_ui| life_ui.handle_pointer(ui, area));
        self.minimap_panel(ui.ctx(), area);
        self.banner_panel(ui.ctx(), area);
        self.legend_panel(ui.ctx(), area);
        self.show_world(ui, area);
        self.dialogs(ui.ctx());
        self.host.preferences.save(self.preferences.clone());
    }

    fn handle_event(&mut self, context: &egui::Context, event: WorkerEvent) {
        match event {
            WorkerEvent::Error(error) => self.tell_error(error),
            WorkerEvent::DeviceFailure(error) => self.requests.device_failure = Some(error),
            WorkerEvent::LoadFailure => self.requests.quit = true,
            WorkerEvent::ColouringRefused(error) => {
                self.preferences.colouring = Colouring::State;
                self.tell_error(error);
            }
            WorkerEvent::Notes(notes) => self.tell_notes(&notes),
            WorkerEvent::Clipboard(text) => context.copy_text(text),
            WorkerEvent::WorldCopied(copy) => self.attempt(|life_ui| life_ui.use_copy(copy)),
            WorkerEvent::SaveJob(job) => self.attempt(|life_ui| life_ui.run_save_job(job)),
        }
    }

    /// Does something that may fail. If it does, the user is told, and the world is as it was.
    fn attempt(&mut self, act: impl FnOnce(&mut Self) -> Result<()>) {
        act(self).unwrap_or_else(|error| self.tell_error(error));
    }

    fn tell_error(&mut self, error: Error) {
        self.message =
            Some(Message { text: widgets::error_text(error), is_error: true, edit_count: None });
    }

    fn tell(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false, edit_count: None });
    }

    fn tell_notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.tell(notes.join("\n"));
        }
    }

    fn is_shown(&self, toggle: Toggle) -> bool {
        self.preferences.is_on(toggle)
    }

    fn palette(&self) -> Palette {
        self.preferences.palette()
    }
}

fn new_session(
    start: Start,
    selector: &EngineSelector,
    autosaves: Option<AutosaveFolder>,
) -> Result<Session> {
    let mut session = Session::new(Simulation::selected(start, selector)?);
    session.selector = selector.clone();
    session.sample_population();
    if let Some(folder) = autosaves {
        session.autosave_in(folder);
    }
    Ok(session)
}
