//! Which generation is saved, what an export leaves alone, and what is offered at the next start.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::session::Meant;

/// Three cells that are a block from generation 1 on.
const CORNER: &str = "x = 2, y = 2, rule = B3/S23\n2o$o!\n";

struct Desk(tempfile::TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn autosaves(&self) -> AutosaveFolder {
        AutosaveFolder(self.path("state"))
    }

    fn open(&self, name: &str) -> App {
        let setup = Setup::new().pattern(self.path(name)).engine(EngineKind::Cpu);
        app_with_autosaves(setup, Some(self.autosaves()))
    }

    /// Autosaves as the window does when it has closed.
    fn leave(&self, app: App) {
        for Leaving { mut session, was_shown } in app.into_state().into_sessions().unwrap() {
            session.autosave_at_the_end(&self.autosaves(), was_shown).unwrap();
        }
    }
}

fn generation_and_population(path: &Path) -> [u64; 2] {
    let mut life = Setup::new().pattern(path).engine(EngineKind::Cpu).build().unwrap();
    [life.generation(), life.population().unwrap()]
}

fn draw_a_far_cell(app: &mut App) {
    let stroke = SessionCommand::BeginStroke { at: Point { x: 9, y: 9 }, ink: None, pen: 1 };
    app.state_mut().tab.worker.send(stroke);
    settle(app);
}

#[test]
fn a_stepped_world_asks_which_generation_and_enter_keeps_the_design() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let (mut app, saved) =
        (desk.open("corner.rle"), || generation_and_population(&desk.path("corner.rle")));
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    type_at_once(&mut app, "^s");
    assert_shows(&app, "Save which generation?");
    type_at_once(&mut app, "\n");
    assert_eq!(saved(), [0, 4]);
    assert!(app.state().title().unwrap().starts_with("corner.rle - teralife | generation 16 "));

    type_at_once(&mut app, "^s");
    click(&mut app, "Save the present generation");
    assert_eq!(saved(), [16, 4]);
    type_at_once(&mut app, "^s");
    assert!(app.state().dialog.is_none() && saved() == [16, 4]);

    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    type_at_once(&mut app, "^q\n\n");
    assert!(app.state().requests.quit);
    assert_eq!(saved(), [16, 5]);
}

#[test]
fn a_generation_before_the_last_edit_does_not_count_as_saving_it() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let mut app = desk.open("corner.rle");
    press(&mut app, Modifiers::NONE, Key::Tab);
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Backspace);
    type_at_once(&mut app, "^s");
    click(&mut app, "Save the present generation");
    assert_mentions(&app, "not the design, which is generation 16");
    assert!(app.state().state().has_unsaved_edits);
    type_at_once(&mut app, "^s\n");
    assert_eq!(generation_and_population(&desk.path("corner.rle")), [16, 5]);
    assert!(!app.state().state().has_unsaved_edits);
}

#[test]
fn an_edit_to_the_ash_does_not_cost_the_file_s_design() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let mut app = desk.open("corner.rle");
    press(&mut app, Modifiers::NONE, Key::Tab);
    for _ in 0..3 {
        draw_a_far_cell(&mut app);
        type_at_once(&mut app, "^s");
    }
    assert_eq!(generation_and_population(&desk.path("corner.rle")), [16, 5]);
    assert_eq!(fs::read_to_string(desk.path("corner.old.rle")).unwrap(), CORNER);
    assert!(!desk.path("corner.old2.rle").exists());
}

#[test]
fn a_snapshot_leaves_the_design_unsaved() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let mut app = desk.open("corner.rle");
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    app.state_mut()
        .use_path(file_action::FileAction::Save(Meant::Snapshot), desk.path("ash.rle"))
        .unwrap();
    settle(&mut app);
    assert_eq!(generation_and_population(&desk.path("ash.rle")), [16, 4]);
    assert_eq!(app.state().tab.name(), "corner.rle*");
}

#[test]
fn quitting_does_not_promise_an_autosave_that_has_failed() {
    // A file has the folder's name.
    let desk = Desk::with(&[("corner.rle", CORNER), ("state", "")]);
    let mut app = desk.open("corner.rle");
    draw_a_far_cell(&mut app);
    while app.state().message.is_none() {
        app.step();
    }
    assert!(app.state().message.as_ref().unwrap().text.contains("could not be autosaved"));
    type_at_once(&mut app, "^q");
    assert_mentions(&app, "will be lost unless you save it");
}

#[test]
fn an_export_neither_replaces_the_world_s_file_nor_counts_as_saving() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let own = desk.path("corner.rle");
    let mut app = app_of(Setup::new().pattern(&own).max_age(9).engine(EngineKind::Cpu));
    draw_a_far_cell(&mut app);
    assert_eq!(
        crate::window::life_ui::saving::path_that_holds_all(
            app.state().state(),
            own.clone(),
            Meant::Design
        ),
        desk.path("corner.tlife")
    );
    let mut save_in = |name: &str| {
        app.state_mut()
            .use_path(file_action::FileAction::Save(Meant::Design), desk.path(name))
            .unwrap();
        settle(&mut app);
        (app.state().message.as_ref().unwrap().text.clone(), app.state().tab.name())
    };
    let (refusal, name) = save_in("corner.rle");
    assert!(refusal.contains("cannot replace") && name == "corner.rle*", "{refusal}");
    let (export, name) = save_in("other.rle");
    assert!(export.starts_with("Exported") && name == "corner.rle*", "{export}");
    assert_eq!(save_in("corner.tlife").1, "corner.tlife");
    assert_eq!(fs::read_to_string(own).unwrap(), CORNER);
}

#[test]
fn unsaved_work_outlasts_other_visits_and_comes_back_with_its_history_and_its_file() {
    let desk = Desk::with(&[("corner.rle", CORNER), ("other.rle", "3o!")]);
    let mut app = desk.open("corner.rle");
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    type_at_once(&mut app, "^q");
    click(&mut app, "Don't save");
    desk.leave(app);
    for _ in 0..3 {
        let app = desk.open("other.rle");
        assert_mentions(&app, "Unsaved work was kept: 'corner.rle', ");
        desk.leave(app);
    }

    let mut app = desk.open("other.rle");
    click(&mut app, "Continue it");
    let mut title_after = |keys| {
        type_at_once(&mut app, keys);
        app.state().title().unwrap()
    };
    assert!(title_after("").starts_with("corner.rle* - teralife | generation 16 | population 4 "));
    assert!(title_after("^z^z").contains("generation 0 | population 3 "));
    assert!(title_after("^y^y^r").contains("generation 0 | population 4 "));
    assert!(title_after("^s").starts_with("corner.rle - "));
    assert_eq!(generation_and_population(&desk.path("corner.rle")), [0, 4]);
    desk.leave(app);
    assert_eq!(Offer::find(&desk.autosaves()).unsaved_work().count(), 0);
}

#[test]
fn continued_work_asks_before_it_replaces_a_file_that_has_changed() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let mut app = desk.open("corner.rle");
    draw_a_far_cell(&mut app);
    desk.leave(app);
    fs::write(desk.path("corner.rle"), "5o!").unwrap();
    let mut app = desk.open("corner.rle");
    type_at_once(&mut app, "c");
    type_at_once(&mut app, "^s\n");
    assert_mentions(&app, "has changed since");
    assert_eq!(generation_and_population(&desk.path("corner.rle")), [0, 5]);
}

#[test]
fn the_world_that_was_shown_is_autosaved_though_another_tab_was_asked_about() {
    let desk = Desk::with(&[("corner.rle", CORNER), ("long.rle", "9o!")]);
    let mut app = desk.open("corner.rle");
    draw_a_far_cell(&mut app);
    app.state_mut().open(desk.path("long.rle"));
    settle(&mut app);
    type_at_once(&mut app, "^q");
    click(&mut app, "Don't save");
    desk.leave(app);
    let kept = ["last", "last-2"]
        .map(|name| generation_and_population(&desk.path(&format!("state/{name}.tlife"))));
    assert_eq!(kept, [[0, 9], [0, 4]]);
}

#[test]
fn work_is_discarded_only_on_purpose() {
    let desk = Desk::with(&[("corner.rle", CORNER)]);
    let unsaved = || Offer::find(&desk.autosaves()).unsaved_work().count();
    let edited = || {
        let mut app = desk.open("corner.rle");
        draw_a_far_cell(&mut app);
        app
    };
    desk.leave(edited());
    desk.leave(edited());
    let mut app = edited();
    type_at_once(&mut app, "^q");
    click(&mut app, "Discard it");
    desk.leave(app);
    assert_eq!(unsaved(), 2);

    let mut app = desk.open("corner.rle");
    click(&mut app, "Discard…");
    type_at_once(&mut app, "\n");
    assert_eq!(unsaved(), 2);
    click(&mut app, "Discard");
    assert_eq!(unsaved(), 0);
}
