//! The controls, clicked and typed at with no window. This file has what the tests share.

mod camera;
mod discovery;
mod editing;
mod export;
mod files;
mod pasting;
mod running;
mod saving;
mod world_form;

use std::path::Path;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, OutputCommand, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::file_action::FileAction;
use super::tab::Tab;
use super::{Host, LifeUi};
use crate::Count;
use crate::engine::EngineKind;
use crate::grid::{Point, Rect, Size};
use crate::session::{AutosaveFolder, AvailableAutosaves, GenerationToSave};
use crate::simulation::Setup;
use crate::view::camera::Camera;
use crate::window::actions::{ExportKind, ViewOption};
use crate::window::preferences::{PreferenceFile, Preferences};
use crate::window::request::FirstWorld;
use crate::window::worker::{SessionCommand, SessionState};

type App = Harness<'static, LifeUi>;

/// The controls, with this pattern paused on a small torus.
fn app(pattern: &str) -> App {
    app_of(
        Setup::new()
            .pattern_text(pattern)
            .size(Size::new(200, 200).unwrap())
            .engine(EngineKind::Cpu),
    )
}

fn app_of(setup: Setup) -> App {
    app_with_autosaves(setup, None)
}

fn app_with_autosaves(setup: Setup, autosaves: Option<AutosaveFolder>) -> App {
    let offer = autosaves.as_ref().map(AvailableAutosaves::find).unwrap_or_default();
    let host = Host {
        selector: setup.selector(),
        rule_access: setup.rule_access.clone(),
        screen: None,
        waker: Arc::new(|| {}),
        uses_the_systems_dialog: false,
        autosaves,
    };
    let first = FirstWorld { start: setup.start().unwrap(), is_default: false, offer };
    let life_ui = LifeUi::new(first, false, host, PreferenceFile::default());
    let mut app = Harness::builder()
        .with_size([1280.0, 800.0])
        .build_ui_state(|ui, life_ui: &mut LifeUi| life_ui.show(ui), life_ui);
    settle(&mut app);
    app
}

/// The tab that is shown.
fn tab(app: &App) -> &Tab {
    app.state().tabs.shown()
}

/// The state of the world that is shown.
fn world(app: &App) -> &SessionState {
    &tab(app).worker.state
}

fn camera(app: &App) -> &Camera {
    &tab(app).view.pane.camera
}

/// The cell in the middle of the view.
fn middle(app: &App) -> Point {
    camera(app).cell_at(camera(app).middle())
}

/// Shows frames until the worker and any task have nothing left to do.
fn settle(app: &mut App) {
    let is_busy = |app: &App| {
        let status = app.state().status();
        status.is_stale
            || status.is_waiting
            || app.state().keyboard.has_waiting_keys()
            || world(app).is_running
    };
    // A dialog needs three frames to take the keyboard, and those frames may start more work.
    app.run_steps(3);
    while is_busy(app) {
        while is_busy(app) {
            app.step();
        }
        app.run_steps(3);
    }
}

fn click(app: &mut App, label: &str) {
    app.get_by_role_and_label(Role::Button, label).click();
    settle(app);
}

/// Opens a menu, and clicks the item whose label has this text in it.
fn choose(app: &mut App, menu: &str, item: &str) {
    click(app, menu);
    app.get_by_label_contains(item).click();
    settle(app);
}

fn press(app: &mut App, modifiers: Modifiers, key: Key) {
    app.key_press_modifiers(modifiers, key);
    settle(app);
}

/// Replaces the text of the field that has this label.
fn retype(app: &mut App, field: &str, text: &str) {
    app.get_by_role_and_label(Role::TextInput, field).focus();
    press(app, Modifiers::COMMAND, Key::A);
    app.event(Event::Text(text.into()));
    settle(app);
}

/// Drags between the middles of two cells.
fn drag(app: &mut App, button: PointerButton, [from, to]: [(i64, i64); 2]) {
    let [from, to] = [from, to]
        .map(|(x, y)| tab(app).view.pane.area_of(Rect::new(Point { x, y }, 1, 1)).center());
    let button =
        |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    for event in
        [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)]
    {
        app.event(event);
    }
    settle(app);
}

/// Asserts that some label is exactly this text.
#[track_caller]
fn assert_shows(app: &App, text: &str) {
    assert!(app.query_all_by_label(text).next().is_some(), "no {text:?} in {:#?}", app.root());
}

/// Asserts that some label has this text in it.
#[track_caller]
fn assert_mentions(app: &App, text: &str) {
    assert!(
        app.query_all_by_label_contains(text).next().is_some(),
        "no {text:?} in {:#?}",
        app.root()
    );
}

/// Types keys that all arrive in one frame. `^` is Ctrl with the next letter, and `\n` is Enter.
fn type_at_once(app: &mut App, keys: &str) {
    let mut letters = keys.chars();
    while let Some(letter) = letters.next() {
        let (key, modifiers) = match letter {
            '^' => (Key::from_name(&letters.next().unwrap().to_string()), Modifiers::COMMAND),
            '\n' => (Some(Key::Enter), Modifiers::NONE),
            _ => (Key::from_name(&letter.to_string()), Modifiers::NONE),
        };
        let key_event = |pressed| {
            key.map(|key| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
        };
        let events = &mut app.input_mut().events;
        events.extend(key_event(true));
        if !"^\n".contains(letter) {
            events.push(Event::Text(letter.into()));
        }
        events.extend(key_event(false));
    }
    settle(app);
}

/// The bounds of the pattern.
fn bounds(app: &App) -> Option<Rect> {
    world(app).population_series.bounds.as_ref()?.near()
}

/// Shows frames until something has been put on the clipboard, and returns that.
fn copied_text(app: &mut App) -> String {
    loop {
        app.step();
        for command in &app.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                return text.clone();
            }
        }
    }
}

/// Gives the window this text from the clipboard.
fn paste(app: &mut App, text: &str) {
    app.event(Event::Paste(text.into()));
    settle(app);
}

/// Answers the dialog that asks for a path.
fn type_a_path(app: &mut App, path: &Path) {
    press(app, Modifiers::COMMAND, Key::A);
    app.event(Event::Text(path.to_str().unwrap().into()));
    press(app, Modifiers::NONE, Key::Enter);
}
