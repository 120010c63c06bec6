//! The controls, clicked and typed at with no window.

mod discovery;

use std::sync::{Arc, mpsc};

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, OutputCommand, PointerButton, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::*;
use crate::engine::EngineKind;
use crate::grid::{Edges, Point, Rect, Size};
use crate::simulation::Setup;
use crate::window::actions::Picture;

type App = Harness<'static, LifeUi>;

fn app(pattern: &str) -> App {
    app_of(
        Setup::new()
            .pattern_text(pattern)
            .size(Size::new(200, 200).unwrap())
            .engine(EngineKind::Cpu),
    )
}

fn app_of(setup: Setup) -> App {
    let host = Host {
        selector: setup.selector(),
        screen: None,
        waker: Arc::new(|| {}),
        preferences: PreferenceFile::default(),
    };
    let life_ui = LifeUi::new(
        FirstWorld { start: setup.start().unwrap(), file: None, is_default: false, autosave: None },
        false,
        host,
    );
    let mut app = Harness::builder()
        .with_size([1280.0, 800.0])
        .build_ui_state(|ui, life_ui: &mut LifeUi| life_ui.show(ui), life_ui);
    settle(&mut app);
    app
}

/// Shows frames until the worker and any task have nothing left to do.
fn settle(app: &mut App) {
    let is_busy = |app: &App| {
        let status = app.state().status();
        status.is_stale
            || status.is_waiting
            || !app.state().keyboard.queue.is_empty()
            || app.state().state().is_running
    };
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

fn choose(app: &mut App, menu: &str, item: &str) {
    click(app, menu);
    app.get_by_label_contains(item).click();
    settle(app);
}

fn press(app: &mut App, modifiers: Modifiers, key: Key) {
    app.key_press_modifiers(modifiers, key);
    settle(app);
}

fn retype(app: &mut App, field: &str, text: &str) {
    app.get_by_role_and_label(Role::TextInput, field).focus();
    press(app, Modifiers::COMMAND, Key::A);
    app.event(Event::Text(text.into()));
    settle(app);
}

/// Drags between the middles of two cells.
fn drag(app: &mut App, button: PointerButton, [from, to]: [(i64, i64); 2]) {
    let [from, to] = [from, to]
        .map(|(x, y)| app.state().tab.main.area_of(Rect::new(Point { x, y }, 1, 1)).center());
    let button =
        |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)]
        .into_iter()
        .for_each(|event| app.event(event));
    settle(app);
}

/// Some label is exactly this text.
#[track_caller]
fn assert_shows(app: &App, text: &str) {
    assert!(app.query_all_by_label(text).next().is_some(), "no {text:?} in {:#?}", app.root());
}

/// Some label has this text in it.
#[track_caller]
fn assert_mentions(app: &App, text: &str) {
    assert!(
        app.query_all_by_label_contains(text).next().is_some(),
        "no {text:?} in {:#?}",
        app.root()
    );
}

#[test]
fn buttons_and_keys_step_rewind_and_reset() {
    let mut app = app("b2o$2o$bo!");
    click(&mut app, "Step");
    press(&mut app, Modifiers::NONE, Key::Space);
    assert_shows(&app, "Population 7");
    press(&mut app, Modifiers::NONE, Key::Tab);
    press(&mut app, Modifiers::NONE, Key::Backspace);
    assert_shows(&app, "Generation 17");
    choose(&mut app, "Control", "Run for");
    click(&mut app, "Run them");
    assert_shows(&app, "Generation 1,017");
    press(&mut app, Modifiers::COMMAND, Key::R);
    assert_shows(&app, "Population 5");
}

#[test]
fn the_new_world_form_shows_faults_in_place_and_makes_the_world() {
    let mut app = app("o!");
    choose(&mut app, "File", "New world");
    retype(&mut app, "Rule", "B9");
    assert_mentions(&app, "never 9");
    assert!(app.get_by_label("Create").accesskit_node().is_disabled());
    retype(&mut app, "Rule", "HighLife");
    retype(&mut app, "Size", "100000000");
    assert_mentions(&app, "the largest square that fits");
    retype(&mut app, "Size", "30x20");
    assert_mentions(&app, "It needs");
    app.get_by_label("by number of cells").click();
    settle(&mut app);
    retype(&mut app, "Number", "123");
    click(&mut app, "Create");
    assert_shows(&app, "Population 123");
    assert_mentions(&app, "30x20 torus  ·  B36/S23");
}

#[test]
fn drawing_erasing_cutting_and_undoing() {
    let mut app = app("2o$2o!");
    drag(&mut app, PointerButton::Primary, [(-3, 2), (3, 2)]);
    assert_shows(&app, "Population 4");
    click(&mut app, "Fit");
    click(&mut app, "Draw");
    drag(&mut app, PointerButton::Primary, [(-3, 2), (3, 2)]);
    assert_shows(&app, "Population 11");
    assert_shows(&app, "Cell (3, 2)");
    click(&mut app, "Erase");
    drag(&mut app, PointerButton::Primary, [(2, 2), (4, 2)]);
    drag(&mut app, PointerButton::Middle, [(-1, 2), (0, 2)]);
    click(&mut app, "Select");
    drag(&mut app, PointerButton::Primary, [(0, 0), (1, 2)]);
    app.event(Event::Cut);
    let copied = OutputCommand::CopyText("x = 2, y = 3, rule = B3/S23\no2$2o!\n".into());
    let was_copied = (0..10_000).any(|_| {
        app.step();
        app.output().platform_output.commands.contains(&copied)
    });
    assert!(was_copied);
    settle(&mut app);
    assert_shows(&app, "Population 6");
    for population in ["Population 9", "Population 11", "Population 4"] {
        press(&mut app, Modifiers::COMMAND, Key::Z);
        assert_shows(&app, population);
    }
}

#[test]
fn pasting_a_post_offers_its_rule_and_bad_text_changes_nothing() {
    let mut app = app("2o$2o!");
    app.event(Event::Paste("x = 1, y = 1\no?!".into()));
    settle(&mut app);
    assert_mentions(&app, "the clipboard: line 2, column 2");
    app.event(Event::Paste("Look:\nx = 3, y = 1, rule = B36/S23\n3o!".into()));
    settle(&mut app);
    click(&mut app, "Switch to its rule, 'B36/S23'");
    press(&mut app, Modifiers::SHIFT, Key::Period);
    drag(&mut app, PointerButton::Primary, [(4, 0), (4, 0)]);
    assert_mentions(&app, "B36/S23");
    assert_eq!(
        app.state().state().population_history.bounds.as_ref().and_then(|bounds| bounds.near()),
        Some(Rect::spanning(-1..5, -1..2))
    );
}

#[test]
fn a_pattern_opens_in_a_tab_and_leaving_asks_about_each_unsaved_one() {
    let mut app = app("2o$2o!");
    press(&mut app, Modifiers::COMMAND, Key::A);
    press(&mut app, Modifiers::NONE, Key::Delete);
    click(&mut app, "Patterns");
    app.event(Event::Text("gosper gun".into()));
    app.get_by_label("Open in a tab").click();
    settle(&mut app);
    assert!(app.query_by_label("glider").is_none());
    click(&mut app, "gosper-gun");
    assert_shows(&app, "Population 36");
    assert!(app.state().title().unwrap().starts_with("gosper-gun - teralife"));
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert_shows(&app, "Untitled has work that is in no file.");
    click(&mut app, "Cancel");
    assert_shows(&app, "Untitled*");
    press(&mut app, Modifiers::COMMAND, Key::W);
    click(&mut app, "Don't save");
    assert_shows(&app, "Population 36");
    assert!(!app.state().requests.quit);
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(app.state().requests.quit);
}

/// Types keys that all arrive in one frame. `^` is Ctrl with the next letter, and a line ends with Enter.
fn type_at_once(app: &mut App, keys: &str) {
    let key = |key, modifiers| Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    let mut letters = keys.chars();
    while let Some(letter) = letters.next() {
        let (own, modifiers) = match letter {
            '^' => (Key::from_name(&letters.next().unwrap().to_string()), Modifiers::COMMAND),
            '\n' => (Some(Key::Enter), Modifiers::NONE),
            _ => (Key::from_name(&letter.to_string()), Modifiers::NONE),
        };
        let events = own.into_iter().flat_map(|own| {
            [
                key(own, modifiers),
                Event::Key {
                    key: own,
                    physical_key: None,
                    pressed: false,
                    repeat: false,
                    modifiers,
                },
            ]
        });
        let mut events = Vec::from_iter(events);
        if !"^\n".contains(letter) {
            events.insert(events.len().min(1), Event::Text(letter.into()));
        }
        app.input_mut().events.extend(events);
    }
    settle(app);
}

#[test]
fn keys_that_come_at_once_each_reach_the_dialog_or_the_world_that_they_were_typed_for() {
    let mut app = app_of(Setup::new().pattern("acorn").interactive());
    type_at_once(&mut app, "^g5206\n^j40, -12\n");
    assert_shows(&app, "Population 633");
    let (camera, samples) =
        (&app.state().tab.main.camera, &app.state().state().population_history.samples);
    assert!(Rect::spanning(39..42, -13..-10).contains(camera.cell_at(camera.middle())));
    assert!(samples.len() > 100 && app.state().preferences == Preferences::default());
    type_at_once(&mut app, "^j1,000\n");
    assert_shows(&app, "Generation 1,000");
}

#[test]
fn the_status_line_changes_the_rule_and_the_edges_and_that_is_undone() {
    let mut app = app("2o$2o!");
    app.get_by_label_contains("200x200 torus").click();
    settle(&mut app);
    app.get_by_label("none: the plane").click();
    retype(&mut app, "Rule", "Seeds");
    click(&mut app, "Change");
    press(&mut app, Modifiers::NONE, Key::Space);
    assert_mentions(&app, "plane  ·  B2/S");
    assert_shows(&app, "Population 8");
    type_at_once(&mut app, "^z^z");
    assert_mentions(&app, "200x200 torus  ·  B3/S23");
    assert_shows(&app, "Population 4");
    assert_eq!(app.state().tab.images.main.as_ref().unwrap().camera.topology().edges, Edges::Torus);
}

fn bounds(app: &App) -> Option<Rect> {
    app.state().state().population_history.bounds.as_ref()?.near()
}

#[test]
fn a_stamp_is_stepped_and_placed_and_a_selection_is_dragged_and_nudged() {
    let mut app = app_of(Setup::new().pattern_text(".").interactive());
    type_at_once(&mut app, "^pblinker\n ");
    drag(&mut app, PointerButton::Primary, [(4, 0), (4, 0)]);
    assert_eq!(bounds(&app), Some(Rect::spanning(4..5, -1..2)));
    click(&mut app, "Select");
    drag(&mut app, PointerButton::Primary, [(2, -3), (6, 3)]);
    drag(&mut app, PointerButton::Primary, [(3, 0), (-7, 2)]);
    press(&mut app, Modifiers::NONE, Key::ArrowUp);
    assert_eq!(bounds(&app), Some(Rect::spanning(-6..-5, 0..3)));
    click(&mut app, "Box");
    drag(&mut app, PointerButton::Primary, [(0, 0), (4, 3)]);
    click(&mut app, "Line");
    drag(&mut app, PointerButton::Primary, [(0, 6), (5, 11)]);
    assert_shows(&app, "Population 23");
}

#[test]
fn saving_asks_before_it_replaces_another_file_and_keeps_credit_true() {
    let (mut app, folder) = (app("o!"), tempfile::tempdir().unwrap());
    let [theirs, mine] = ["theirs.rle", "mine.rle"].map(|name| folder.path().join(name));
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    std::fs::write(&theirs, "#N Pair\n#O Someone\n2o!").and(std::fs::write(&mine, "kept")).unwrap();
    app.state_mut().open(theirs.clone());
    settle(&mut app);
    type_at_once(&mut app, "^ax");
    assert!(app.state().title().unwrap().starts_with("theirs.rle* - "));
    type_at_once(&mut app, "^s");
    assert!(
        read(&theirs).contains("#O Someone\n")
            && app.state().title().unwrap().starts_with("theirs.rle - ")
    );
    type_at_once(&mut app, "x");
    app.state_mut().dialog = Some(Dialog::Question(
        dialog::Question::Path(tasks::FileAction::Save),
        mine.display().to_string(),
    ));
    type_at_once(&mut app, "\n\n");
    assert_eq!(read(&mine), "kept");
    click(&mut app, "Replace");
    assert!(
        read(&mine).contains("#C Built from Pair, by Someone\n") && !read(&mine).contains("#O")
    );
    assert_eq!(app.state().preferences.recent_files, [mine.clone(), theirs.clone()]);

    app.state_mut().open(theirs);
    settle(&mut app);
    type_at_once(&mut app, "^iMine\n");
    app.state_mut().use_path(tasks::FileAction::Save, mine.clone()).unwrap();
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(read(&mine).contains("#N Mine\n"));
    assert_shows(&app, "earlier mine.rle has work that is in no file.");
}

#[test]
fn a_picture_has_the_colouring_that_is_on_the_screen() {
    let (mut app, folder) = (app("2o$2o!"), tempfile::tempdir().unwrap());
    type_at_once(&mut app, "2");
    type_at_once(&mut app, "^g200\n^a");
    let path = folder.path().join("old.png");
    app.state_mut().use_path(tasks::FileAction::Export(Picture::Still), path.clone()).unwrap();
    settle(&mut app);
    let mut png =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let row = (0..8).map(|_| png.next_row().unwrap().unwrap().data().to_vec()).last().unwrap();
    assert_eq!(row[24..27], Palette::DARK.ageing[1]);
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> std::result::Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_file_opens_and_a_bad_one_leaves_the_world_as_it_was() {
    let mut app = app("2o$2o!");
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, [part, population]) in [
        ("x = 1, y = 1\n?", ["line 2, column 1", "Population 4"]),
        ("3o!", ["plane", "Population 3"]),
    ] {
        std::fs::write(&file, text).unwrap();
        app.input_mut().dropped_files.push(Arc::new(Dropped(file.path().into())));
        settle(&mut app);
        assert_mentions(&app, part);
        assert_shows(&app, population);
    }
}

#[test]
fn the_view_jumps_by_the_minimap_follows_a_ship_and_zooms_by_a_pinch() {
    let mut app = app("bo$2bo$3o!");
    let middle =
        |app: &App| app.state().tab.main.camera.cell_at(app.state().tab.main.camera.middle());
    let map = app.get_by_label("Map of the world").rect();
    app.drag_at(map.lerp_inside(egui::vec2(0.75, 0.25)));
    app.drop_at(map.lerp_inside(egui::vec2(0.75, 0.25)));
    settle(&mut app);
    assert!(Rect::spanning(47..54, -53..-46).contains(middle(&app)), "{}", middle(&app));

    press(&mut app, Modifiers::NONE, Key::T);
    press(&mut app, Modifiers::NONE, Key::Tab);
    assert_eq!(middle(&app), Point { x: 4, y: 4 });

    app.hover_at(pos2(300.0, 300.0));
    app.event(Event::Zoom(0.5));
    settle(&mut app);
    assert_eq!(app.state().tab.main.camera.pixels_a_cell(), 32.0);
}

#[test]
fn on_the_plane_the_view_follows_growth_and_edits_are_undone_at_any_generation() {
    let mut app = app_of(Setup::new().pattern("gosper-gun").interactive());
    let first_view = app.state().tab.main.camera.clone();
    press(&mut app, Modifiers::NONE, Key::T);
    app.state_mut().tab.worker.send(Command::Step("3e30".parse().unwrap()));
    settle(&mut app);
    assert_shows(&app, "Generation 3.000e30");
    let bounds = app.state().state().population_history.bounds.clone().unwrap();
    assert!(app.state().tab.main.camera.exactly_seen().contains(&bounds));

    let population = |app: &App| {
        app.state().state().population_history.latest.clone().unwrap()[1].wrapping_u64()
    };
    let before = population(&app);
    app.state_mut().tab.main.camera = first_view;
    settle(&mut app);
    assert!(!app.state().is_shown(Toggle::Follow));
    click(&mut app, "Draw");
    drag(&mut app, PointerButton::Primary, [(-9, -8), (-7, -8)]);
    press(&mut app, Modifiers::NONE, Key::Space);
    press(&mut app, Modifiers::NONE, Key::Backspace);
    assert_eq!(population(&app), before + 3);
    (0..3).for_each(|_| press(&mut app, Modifiers::COMMAND, Key::Z));
    assert_eq!(population(&app), before);
    press(&mut app, Modifiers::COMMAND, Key::Z);
    assert_shows(&app, "Population 36");
}

#[test]
fn verify_and_the_list_of_keys_are_in_the_menus() {
    let mut app = app("b2o$2o$bo!");
    choose(&mut app, "Control", "Verify");
    assert_mentions(&app, "Verified 256 generations from 0");
    press(&mut app, Modifiers::SHIFT, Key::Questionmark);
    assert_mentions(&app, "Flip left to right");
}

#[test]
fn a_selection_is_identified_and_exported() {
    let mut app = app("bo7b2o$2bo6b2o$3o!");
    click(&mut app, "Select");
    drag(&mut app, PointerButton::Primary, [(-6, -2), (-2, 2)]);
    press(&mut app, Modifiers::NONE, Key::I);
    assert_mentions(&app, "It is a c/4 diagonal spaceship of period 4, the glider: xq4_153");

    let folder = tempfile::tempdir().unwrap();
    for (picture, frames) in
        [(Picture::Still, None), (Picture::Loop, Some(4)), (Picture::Animation, Some(201))]
    {
        let path = folder.path().join("glider.png");
        app.state_mut().use_path(tasks::FileAction::Export(picture), path.clone()).unwrap();
        settle(&mut app);
        let png = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()))
            .read_info()
            .unwrap();
        assert_eq!(png.info().animation_control.map(|control| control.num_frames), frames);
    }
}

#[test]
fn the_form_reads_numbers_and_a_rules_suffix_as_the_flags_do() {
    let mut app = app("o!");
    choose(&mut app, "File", "New world");
    retype(&mut app, "Seed", "1,2");
    assert_mentions(&app, "write a whole number");
    retype(&mut app, "Seed", "1,200");
    retype(&mut app, "Rule", "B36/S23:P30,20");
    click(&mut app, "Create");
    assert_shows(&app, "30x20 dead  ·  B36/S23  ·  seed 1200  ·  cpu engine");
}

#[test]
fn the_controls_answer_while_the_worker_is_held_up_and_it_then_catches_up() {
    let mut app = app("o!");
    let start =
        Setup::new().pattern("r-pentomino").size(Size::new(200, 200).unwrap()).start().unwrap();
    let (life_ui, (release, held)) = (app.state_mut(), mpsc::channel::<()>());
    let (state, selector) = (SessionState::before_loading(&start), life_ui.host.selector.clone());
    life_ui.tab.worker = Worker::spawn(state, None, life_ui.host.waker.clone(), move || {
        held.recv().unwrap_err();
        new_session(start, &selector)
    });
    let before = life_ui.tab.main.camera.pixels_a_cell();
    for key in [Key::Space, Key::Tab, Key::Space, Key::Backspace, Key::Plus, Key::OpenBracket] {
        app.key_press(key);
    }
    while app.query_by_label("Loading the world…").is_none() {
        app.step();
    }
    app.run_steps(3);
    assert!(app.query_all_by_label("Speed: 60 gen/s").next().is_some());
    assert_eq!(app.state().tab.main.camera.pixels_a_cell(), before / 2.0);
    assert_shows(&app, "Generation 0");

    drop(release);
    settle(&mut app);
    assert_shows(&app, "Generation 17");
}

#[test]
fn saving_on_the_way_out_writes_the_edits_and_then_quits() {
    let (mut app, folder) = (app("2o$2o!"), tempfile::tempdir().unwrap());
    click(&mut app, "Draw");
    drag(&mut app, PointerButton::Primary, [(2, 2), (2, 2)]);
    let path = folder.path().join("edited.rle");
    app.state_mut().use_path(tasks::FileAction::Save, path.clone()).unwrap();
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(app.state().requests.quit);
    assert_eq!(
        Setup::new().pattern(path).engine(EngineKind::Cpu).build().unwrap().population().unwrap(),
        5
    );
}
