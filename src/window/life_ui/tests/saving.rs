//! Which generation is saved, what an export leaves alone, and what is offered at the next start.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::session::ClosingSession;
use crate::window::life_ui::paths;

/// Three cells that are a block from generation 1 on.
const CORNER: &str = "x = 2, y = 2, rule = B3/S23\n2o$o!\n";

/// A temporary folder with pattern files in it, and the autosaves in `state`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::write(folder.path(name), text).unwrap();
        }
        folder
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
        for ClosingSession { mut session, was_shown } in app.into_state().into_sessions().unwrap() {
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
    app.state_mut().tabs.send(stroke);
    settle(app);
}

#[test]
fn a_stepped_world_asks_which_generation_and_enter_keeps_the_design() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let mut app = folder.open("corner.rle");
    let saved = || generation_and_population(&folder.path("corner.rle"));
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
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let mut app = folder.open("corner.rle");
    press(&mut app, Modifiers::NONE, Key::Tab);
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Backspace);
    type_at_once(&mut app, "^s");
    click(&mut app, "Save the present generation");
    assert_mentions(&app, "not the design, which is generation 16");
    assert!(world(&app).has_unsaved_edits);
    type_at_once(&mut app, "^s\n");
    assert_eq!(generation_and_population(&folder.path("corner.rle")), [16, 5]);
    assert!(!world(&app).has_unsaved_edits);
}

#[test]
fn an_edit_to_the_ash_does_not_cost_the_file_s_design() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let mut app = folder.open("corner.rle");
    press(&mut app, Modifiers::NONE, Key::Tab);
    for _ in 0..3 {
        draw_a_far_cell(&mut app);
        type_at_once(&mut app, "^s");
    }
    assert_eq!(generation_and_population(&folder.path("corner.rle")), [16, 5]);
    assert_eq!(fs::read_to_string(folder.path("corner.old.rle")).unwrap(), CORNER);
    assert!(!folder.path("corner.old2.rle").exists());
}

#[test]
fn a_snapshot_leaves_the_design_unsaved() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let mut app = folder.open("corner.rle");
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    app.state_mut()
        .use_path(FileAction::Save(GenerationToSave::Snapshot), folder.path("ash.rle"))
        .unwrap();
    settle(&mut app);
    assert_eq!(generation_and_population(&folder.path("ash.rle")), [16, 4]);
    assert_eq!(tab(&app).name(), "corner.rle*");
}

#[test]
fn quitting_does_not_promise_an_autosave_that_has_failed() {
    // A file has the folder's name.
    let folder = Folder::with(&[("corner.rle", CORNER), ("state", "")]);
    let mut app = folder.open("corner.rle");
    draw_a_far_cell(&mut app);
    while app.state().banner.message().is_none() {
        app.step();
    }
    assert!(app.state().banner.message().unwrap().contains("could not be autosaved"));
    type_at_once(&mut app, "^q");
    assert_mentions(&app, "will be lost unless you save it");
}

#[test]
fn an_export_neither_replaces_the_world_s_file_nor_counts_as_saving() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let own = folder.path("corner.rle");
    let mut app = app_of(Setup::new().pattern(&own).max_age(9).engine(EngineKind::Cpu));
    draw_a_far_cell(&mut app);
    assert_eq!(
        paths::offered(world(&app), &FileAction::Save(GenerationToSave::Design)),
        folder.path("corner.tlife")
    );
    let mut save_in = |name: &str| {
        app.state_mut()
            .use_path(FileAction::Save(GenerationToSave::Design), folder.path(name))
            .unwrap();
        settle(&mut app);
        (app.state().banner.message().unwrap().to_owned(), tab(&app).name())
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
    let folder = Folder::with(&[("corner.rle", CORNER), ("other.rle", "3o!")]);
    let mut app = folder.open("corner.rle");
    draw_a_far_cell(&mut app);
    press(&mut app, Modifiers::NONE, Key::Tab);
    type_at_once(&mut app, "^q");
    click(&mut app, "Don't save");
    folder.leave(app);
    for _ in 0..3 {
        let app = folder.open("other.rle");
        assert_mentions(&app, "Unsaved work was kept: 'corner.rle', ");
        folder.leave(app);
    }

    let mut app = folder.open("other.rle");
    click(&mut app, "Continue it");
    let mut title_after = |keys| {
        type_at_once(&mut app, keys);
        app.state().title().unwrap()
    };
    assert!(title_after("").starts_with("corner.rle* - teralife | generation 16 | population 4 "));
    assert!(title_after("^z^z").contains("generation 0 | population 3 "));
    assert!(title_after("^y^y^r").contains("generation 0 | population 4 "));
    assert!(title_after("^s").starts_with("corner.rle - "));
    assert_eq!(generation_and_population(&folder.path("corner.rle")), [0, 4]);
    folder.leave(app);
    assert_eq!(AvailableAutosaves::find(&folder.autosaves()).unsaved_work().count(), 0);
}

#[test]
fn continued_work_asks_before_it_replaces_a_file_that_has_changed() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let mut app = folder.open("corner.rle");
    draw_a_far_cell(&mut app);
    folder.leave(app);
    fs::write(folder.path("corner.rle"), "5o!").unwrap();
    let mut app = folder.open("corner.rle");
    type_at_once(&mut app, "c");
    type_at_once(&mut app, "^s\n");
    assert_mentions(&app, "has changed since");
    assert_eq!(generation_and_population(&folder.path("corner.rle")), [0, 5]);
}

#[test]
fn the_world_that_was_shown_is_autosaved_though_another_tab_was_asked_about() {
    let folder = Folder::with(&[("corner.rle", CORNER), ("long.rle", "9o!")]);
    let mut app = folder.open("corner.rle");
    draw_a_far_cell(&mut app);
    app.state_mut().open(folder.path("long.rle"));
    settle(&mut app);
    type_at_once(&mut app, "^q");
    click(&mut app, "Don't save");
    folder.leave(app);
    let kept = ["last", "last-2"]
        .map(|name| generation_and_population(&folder.path(&format!("state/{name}.tlife"))));
    assert_eq!(kept, [[0, 9], [0, 4]]);
}

#[test]
fn work_is_discarded_only_on_purpose() {
    let folder = Folder::with(&[("corner.rle", CORNER)]);
    let unsaved = || AvailableAutosaves::find(&folder.autosaves()).unsaved_work().count();
    let edited = || {
        let mut app = folder.open("corner.rle");
        draw_a_far_cell(&mut app);
        app
    };
    folder.leave(edited());
    folder.leave(edited());
    let mut app = edited();
    type_at_once(&mut app, "^q");
    click(&mut app, "Discard it");
    folder.leave(app);
    assert_eq!(unsaved(), 2);

    let mut app = folder.open("corner.rle");
    click(&mut app, "Discard…");
    type_at_once(&mut app, "\n");
    assert_eq!(unsaved(), 2);
    click(&mut app, "Discard");
    assert_eq!(unsaved(), 0);
}

#[test]
fn a_bad_path_is_asked_for_again_and_one_with_no_ending_gets_one() {
    let mut app = app("2o$2o!");
    let folder = tempfile::tempdir().unwrap();
    type_at_once(&mut app, "^s");
    type_a_path(&mut app, &folder.path().join("missing").join("work"));
    assert_mentions(&app, "cannot write");
    assert_shows(&app, "Save as");
    type_a_path(&mut app, folder.path());
    assert_mentions(&app, "cannot");
    type_a_path(&mut app, &folder.path().join("work"));
    assert_eq!(tab(&app).name(), "work.rle");
}

#[test]
fn the_name_that_is_offered_for_a_file_in_another_format_can_be_saved_in() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clock.mcl");
    std::fs::write(&path, "#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L 3A\n").unwrap();
    let mut app = app_of(Setup::new().pattern(&path));
    type_at_once(&mut app, "^s");
    press(&mut app, Modifiers::NONE, Key::Enter);
    assert_eq!(tab(&app).file(), Some(folder.path().join("clock.rle").as_path()));
}
