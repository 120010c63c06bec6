//! The controls around a world. This is plain egui: it runs the same in a window and in a test.

mod bars;
mod canvas;
mod dialog;
mod dialogs;
mod export;
mod files;
mod image;
mod library;
mod new_world;
mod overlays;
mod panels;
mod pen;
mod perform;
mod tasks;
mod widgets;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use egui::Ui;

use super::actions::{Action, Toggle, Tool};
use super::pane::Pane;
use super::scene::{Status, WindowRequests};
use super::theme;
use super::worker::{Command, Event, SessionState, Wait, Waker, Worker};
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::gpu::Gpu;
use crate::grid::Point;
use crate::session::{Autosave, Clip, Pace, SPEEDS, Session};
use crate::simulation::{Simulation, Start};
use crate::util::format;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::render::Colouring;
use crate::{Error, Result};
use dialog::Dialog;
use image::Images;
use tasks::Tasks;

/// What the controls need from the window around them.
pub struct Host {
    /// Gives new worlds their engines.
    pub selector: EngineSelector,
    /// The device that shows the images.
    pub screen: Option<Gpu>,
    pub waker: Waker,
}

/// A line for the user, which stays until it is dismissed or replaced.
struct Message {
    text: String,
    is_error: bool,
}

/// Why the view is to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fit {
    First,
    Asked,
}

/// What the left button is doing, other than panning.
#[derive(Clone, Copy, Debug)]
enum Gesture {
    Stroke { last: Point },
    Select { anchor: Point, has_moved: bool },
}

pub struct LifeUi {
    host: Host,
    worker: Worker,
    /// What the last frame said that the worker was held up by.
    wait: Option<Wait>,
    pub requests: WindowRequests,

    main: Pane,
    minimap: Option<Pane>,
    images: Images,
    colouring: Colouring,
    shown: HashSet<Toggle>,
    /// Why the view is to fit the pattern, once the worker has found its bounds.
    fit: Option<Fit>,
    /// The camera as the last fit left it.
    fitted: Option<(Camera, Fit)>,

    tool: Tool,
    /// The state that is drawn, if the rule has it.
    pen: u8,
    gesture: Option<Gesture>,
    /// What is about to be pasted.
    floating: Option<Clip>,

    shows_welcome: bool,
    /// The last visit's world, while it is on offer.
    autosave: Option<Autosave>,
    dialog: Option<Dialog>,
    message: Option<Message>,
    tasks: Tasks,
}

impl LifeUi {
    /// The world is loaded in the background.
    pub fn new(start: Start, running: bool, autosave: Option<Autosave>, host: Host) -> Self {
        let (state, notes, selector) =
            (SessionState::before_loading(&start), start.notes.clone(), host.selector.clone());
        let load = move || new_session(start, &selector);
        let mut life_ui = Self {
            main: Pane::new(state.world.topology()),
            worker: Worker::spawn(state, host.screen.clone(), host.waker.clone(), load),
            host,
            wait: None,
            requests: WindowRequests::default(),
            minimap: None,
            images: Images::default(),
            colouring: Colouring::default(),
            shown: [Toggle::Grid, Toggle::Minimap, Toggle::Steady].into(),
            fit: None,
            fitted: None,
            tool: Tool::default(),
            pen: 1,
            gesture: None,
            floating: None,
            shows_welcome: true,
            autosave,
            dialog: None,
            message: None,
            tasks: Tasks::default(),
        };
        life_ui.request_fit(Fit::First);
        life_ui.tell_notes(&notes);
        if running {
            life_ui.worker.send(Command::RunOrPause);
        }
        life_ui
    }

    /// Shows another world, at the same speed, or flat out if that is less.
    fn replace(&mut self, session: Session, keeps_view: bool) {
        let (state, speed) = (SessionState::of(&session), self.state().speed);
        (self.gesture, self.message, self.autosave) = (None, None, None);
        self.tell_notes(session.simulation().notes());
        self.worker =
            Worker::spawn(state, self.host.screen.clone(), self.host.waker.clone(), || Ok(session));
        self.worker.send(Command::SetSpeed(speed.min(SPEEDS.len())));
        if !keeps_view {
            (self.main, self.floating) = (Pane::new(self.state().world.topology()), None);
            self.images = Images::default();
            self.request_fit(Fit::First);
        }
    }

    /// The session to autosave. A soup that was never edited does not displace the world on offer.
    pub fn into_session(self) -> Result<Option<Session>> {
        let session = self.worker.into_session()?;
        Ok(Some(session).filter(|session| self.autosave.is_none() || session.edit_count() > 0))
    }

    /// Drops everything that is on a device, or that belongs to the egui context.
    pub fn release_device(&mut self) {
        let on_cpu = EngineChoice { kind: EngineKind::Cpu, ..EngineChoice::default() };
        (self.host.selector, self.host.screen) = (EngineSelector::new(on_cpu), None);
        self.images = Images::default();
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Library(_)));
        self.tasks.abandon_loading();
        self.worker.release_device();
    }

    pub fn resume(&mut self, selector: EngineSelector, screen: &Gpu) {
        self.worker.resume(selector.clone(), screen.clone());
        (self.host.selector, self.host.screen) = (selector, Some(screen.clone()));
        self.tell("The graphics device was lost, or teralife met a fault. The world has been recovered, with all edits.");
    }

    fn state(&self) -> &SessionState {
        &self.worker.state
    }

    pub fn status(&self) -> Status {
        Status {
            is_stale: self.worker.has_news()
                || self.tasks.is_finished()
                || self.worker.long_wait() != self.wait,
            is_behind: self.state().is_behind && self.worker.is_caught_up(),
            is_waiting: self.worker.is_busy() || self.tasks.kind().is_some(),
            next_due: None,
        }
    }

    pub fn textures(&self) -> Vec<&wgpu::TextureView> {
        self.images.native_textures()
    }

    pub fn title(&self) -> Option<String> {
        let state = self.state();
        let [generation, population] = state.population_history.latest.as_ref()?;
        let (population, rate, speed) =
            (population.brief(), self.rate(), Pace::describe(state.speed));
        // A paused world's title waits for its count, so that it is never of another generation.
        (state.is_running || (self.worker.is_caught_up() && *generation == state.generation)).then(
            || {
                format!(
                    "teralife | generation {} | population {population} | {rate} (speed: {speed})",
                    generation.short()
                )
            },
        )
    }

    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui) {
        theme::apply(ui, &self.palette());
        self.wait = self.worker.long_wait();
        self.worker.poll().into_iter().for_each(|event| self.handle_event(ui.ctx(), event));
        self.attempt(Self::collect_task);
        self.close_after_saving();
        self.read_keys(ui.ctx());
        self.top_bar(ui);
        self.bottom_bar(ui);
        let area = ui.available_rect_before_wrap();
        self.attempt(|life_ui| life_ui.handle_pointer(ui, area));
        self.panels(ui.ctx(), area);
        self.show_world(ui, area);
        self.dialogs(ui.ctx());
    }

    fn handle_event(&mut self, context: &egui::Context, event: Event) {
        match event {
            Event::Error(error) => self.tell_error(error),
            Event::DeviceFailure(error) => self.requests.device_failure = Some(error),
            Event::LoadFailure => self.requests.quit = true,
            Event::ColouringRefused(error) => {
                self.colouring = Colouring::State;
                self.tell_error(error);
            }
            Event::Clipboard(text) => context.copy_text(text),
            Event::WorldCopied(copy) => self.attempt(|life_ui| life_ui.use_copy(copy)),
        }
    }

    fn read_keys(&mut self, context: &egui::Context) {
        let (events, dropped) =
            context.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        if let Some(file) = dropped.first() {
            self.open(file.path().into());
        }
        if self.dialog.is_some() || egui::Popup::is_any_open(context) {
            return;
        }
        // Tab and the arrows belong to the world here, not to the buttons.
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        for event in events {
            let action = match event {
                egui::Event::Cut => Some(Action::Cut),
                egui::Event::Copy => Some(Action::Copy),
                egui::Event::Paste(text) => {
                    self.attempt(|life_ui| life_ui.begin_paste(&text));
                    None
                }
                other => Action::of_event(&other),
            };
            if let Some(action) = action {
                self.perform(context, action);
            }
        }
    }

    /// Does something that may fail. If it does, the user is told, and the world is as it was.
    fn attempt(&mut self, act: impl FnOnce(&mut Self) -> Result<()>) {
        act(self).unwrap_or_else(|error| self.tell_error(error));
    }

    fn tell_error(&mut self, error: Error) {
        self.message = Some(Message { text: widgets::error_text(error), is_error: true });
    }

    fn tell(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    fn tell_notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.tell(notes.join("\n"));
        }
    }

    fn is_shown(&self, toggle: Toggle) -> bool {
        self.shown.contains(&toggle)
    }

    fn palette(&self) -> Palette {
        if self.is_shown(Toggle::Light) { Palette::LIGHT } else { Palette::DARK }
    }

    /// The measured speed, in words.
    fn rate(&self) -> String {
        match self.state().rate {
            _ if !self.state().is_running => "paused".into(),
            None => "running".into(),
            Some(rate) if self.state().world.is_plane() => {
                format!("{} gen/s", format::scaled(rate))
            }
            Some(rate) => {
                let updates = rate * self.state().world.size.area() as f64;
                format!(
                    "{} gen/s, {} cells/s",
                    format::scaled(rate),
                    format::scaled(updates).trim_end()
                )
            }
        }
    }
}

fn new_session(start: Start, selector: &EngineSelector) -> Result<Session> {
    let backend = selector.select(start.world)?;
    Simulation::new(start, backend).map(Session::new)
}
