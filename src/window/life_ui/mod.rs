//! The controls around a world. This is plain egui: it runs the same in a window and in a test.

mod bars;
mod canvas;
mod dialogs;
mod export;
mod library;
mod new_world;
mod overlays;
mod panels;
mod perform;
mod tasks;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use egui::{Event, Ui};

use super::actions::{Action, Toggle, Tool};
use super::pane::Pane;
use super::scene::WindowRequests;
use super::theme;
use crate::Result;
use crate::session::{Autosave, Clip, Session, Speedometer};
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::render::{Colouring, Look};
use canvas::{Fit, Gesture};
use dialogs::Dialog;
use tasks::Tasks;

/// A line for the user, which stays until it is dismissed or replaced.
struct Message {
    text: String,
    is_error: bool,
}

pub struct LifeUi {
    pub session: Session,
    pub speedometer: Speedometer,
    pub colouring: Colouring,
    pub requests: WindowRequests,
    /// How many worlds have been on the desk.
    pub worlds: u64,
    pub main: Pane,
    pub minimap: Option<Pane>,

    shown: HashSet<Toggle>,
    tool: Tool,
    gesture: Option<Gesture>,
    /// What is about to be pasted.
    floating: Option<Clip>,

    /// Whether the view is to fit the pattern, once the pane's size is known.
    fit: Option<Fit>,
    /// The camera as the last fit left it.
    fitted: Option<(Camera, Fit)>,
    shows_welcome: bool,
    /// The last visit's world, while it is on offer.
    autosave: Option<Autosave>,
    dialog: Option<Dialog>,
    message: Option<Message>,
    tasks: Tasks,
}

impl LifeUi {
    pub fn new(session: Session, autosave: Option<Autosave>) -> Self {
        let mut life_ui = Self {
            main: Self::pane_for(&session),
            session,
            speedometer: Speedometer::default(),
            colouring: Colouring::default(),
            requests: WindowRequests::default(),
            worlds: 0,
            minimap: None,

            shown: [Toggle::Grid, Toggle::Minimap, Toggle::Steady].into(),
            tool: Tool::default(),
            gesture: None,
            floating: None,

            fit: Some(Fit::First),
            fitted: None,
            shows_welcome: true,
            autosave,
            dialog: None,
            message: None,
            tasks: Tasks::default(),
        };
        life_ui.tell_notes();
        life_ui
    }

    /// The session to keep. A soup that was only glanced at does not displace the world on offer.
    pub fn into_session(self) -> Option<Session> {
        Some(self.session).filter(|session| self.autosave.is_none() || session.changes() > 0)
    }

    fn pane_for(session: &Session) -> Pane {
        let world = session.simulation().world();
        Pane::new(world.size, world.edges)
    }

    /// Puts another world on the desk.
    fn replace(&mut self, mut session: Session, keep_view: bool) {
        session.pace.set(self.session.pace.setting());
        if !keep_view {
            (self.main, self.fit, self.floating) =
                (Self::pane_for(&session), Some(Fit::First), None);
        }
        (self.session, self.gesture, self.message, self.autosave) = (session, None, None, None);
        (self.worlds, self.speedometer) = (self.worlds + 1, Speedometer::default());
        self.tell_notes();
    }

    fn tell_notes(&mut self) {
        if let notes @ [_, ..] = self.session.simulation().notes() {
            self.tell(notes.join("\n"));
        }
    }

    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, ui: &mut Ui) {
        theme::apply(ui, &self.palette());
        self.attempt(Self::collect_tasks);
        self.read_keys(ui.ctx());
        self.top_bar(ui);
        self.bottom_bar(ui);
        let area = ui.available_rect_before_wrap();
        self.attempt(|life_ui| life_ui.canvas(ui, area));
        self.attempt(|life_ui| life_ui.overlays(ui, area));
        self.panels(ui.ctx(), area);
        self.dialogs(ui.ctx());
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
                Event::Cut => Some(Action::Cut),
                Event::Copy => Some(Action::Copy),
                Event::Paste(text) => {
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
    pub fn attempt(&mut self, act: impl FnOnce(&mut Self) -> Result<()>) {
        let Err(error) = act(self) else { return };
        if self.session.simulation().backend().gpu().is_some_and(|gpu| gpu.check().is_err()) {
            self.requests.device_failure = Some(error);
        } else {
            self.message = Some(Message { text: error.to_string(), is_error: true });
        }
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    fn is_shown(&self, toggle: Toggle) -> bool {
        self.shown.contains(&toggle)
    }

    pub fn is_following(&self) -> bool {
        self.is_shown(Toggle::Follow)
    }

    fn palette(&self) -> Palette {
        if self.is_shown(Toggle::Light) { Palette::LIGHT } else { Palette::DARK }
    }

    pub fn look(&self) -> Look {
        let simulation = self.session.simulation();
        let is_full = simulation.rule().is_stored_complemented(simulation.generation());
        Look {
            palette: self.palette(),
            grid: self.is_shown(Toggle::Grid),
            inverted: is_full && self.is_shown(Toggle::Steady),
        }
    }

    /// The rate in words.
    pub fn rate(&self) -> String {
        match self.speedometer.rate() {
            _ if !self.session.is_running() => "paused".into(),
            None => "running".into(),
            Some(rate) => {
                let updates = rate * self.session.simulation().size().area() as f64;
                format!(
                    "{} gen/s, {} cells/s",
                    crate::util::format::scaled(rate),
                    crate::util::format::scaled(updates).trim_end()
                )
            }
        }
    }
}
