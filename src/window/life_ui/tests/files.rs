//! Opening and saving files, and closing tabs.

use super::*;
use crate::window::actions::Action;

const SAVE: FileAction = FileAction::Save(GenerationToSave::Design);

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
    click(&mut app, "Discard it");
    assert_shows(&app, "Population 36");
    assert!(!app.state().requests.quit);
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(app.state().requests.quit);
}

#[test]
fn saving_asks_before_it_replaces_another_file_and_keeps_credit_true() {
    let mut app = app("o!");
    let folder = tempfile::tempdir().unwrap();
    let [theirs, mine] = ["theirs.rle", "mine.rle"].map(|name| folder.path().join(name));
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    std::fs::write(&theirs, "#N Pair\n#O Someone\n2o!").unwrap();
    std::fs::write(&mine, "kept").unwrap();
    app.state_mut().open(theirs.clone());
    settle(&mut app);
    type_at_once(&mut app, "^ax");
    assert!(app.state().title().unwrap().starts_with("theirs.rle* - "));
    type_at_once(&mut app, "^s");
    assert!(read(&theirs).contains("#O Someone\n"));
    assert!(app.state().title().unwrap().starts_with("theirs.rle - "));
    type_at_once(&mut app, "x");
    choose(&mut app, "File", "Save as");
    type_a_path(&mut app, &mine);
    type_at_once(&mut app, "\n");
    assert_eq!(read(&mine), "kept");
    click(&mut app, "Replace");
    assert!(read(&mine).contains("#C Built from Pair, by Someone\n"));
    assert!(!read(&mine).contains("#O"));
    assert_eq!(app.state().preferences.recent_files, [mine.clone(), theirs.clone()]);

    app.state_mut().open(theirs);
    settle(&mut app);
    type_at_once(&mut app, "^iMine\n");
    app.state_mut().use_path(SAVE, mine.clone()).unwrap();
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(read(&mine).contains("#N Mine\n"));
    assert_shows(&app, "earlier mine.rle has work that is in no file.");
}

#[test]
fn saving_on_the_way_out_writes_the_edits_and_then_quits() {
    let mut app = app("2o$2o!");
    let folder = tempfile::tempdir().unwrap();
    click(&mut app, "Draw");
    drag(&mut app, PointerButton::Primary, [(2, 2), (2, 2)]);
    let path = folder.path().join("edited.rle");
    app.state_mut().use_path(SAVE, path.clone()).unwrap();
    press(&mut app, Modifiers::COMMAND, Key::Q);
    assert!(app.state().requests.quit);
    assert_eq!(
        Setup::new().pattern(path).engine(EngineKind::Cpu).build().unwrap().population().unwrap(),
        5
    );
}

#[test]
fn a_task_does_not_wait_for_ever_on_a_tab_that_quitting_has_left() {
    let mut app = app("2o$2o!");
    press(&mut app, Modifiers::COMMAND, Key::A);
    press(&mut app, Modifiers::NONE, Key::Delete);
    app.state_mut().load(Setup::new().pattern("glider"));
    settle(&mut app);
    // Quitting shows the first tab before the glider's worker can answer with its copy.
    let context = app.ctx.clone();
    app.state_mut().perform(&context, Action::Identify);
    app.state_mut().perform(&context, Action::Quit);
    app.run_steps(3);
    assert_shows(&app, "Untitled has work that is in no file.");
    assert!(app.state().action_states().is_enabled(Action::Save));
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
fn a_dropped_rule_file_is_offered_as_the_world_s_rule() {
    let mut app = app("o!");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Spread.table");
    std::fs::write(&path, "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n010001\n")
        .unwrap();
    app.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    settle(&mut app);
    click(&mut app, "Change");
    press(&mut app, Modifiers::NONE, Key::Space);
    assert_mentions(&app, "torus  ·  Spread");
    assert_shows(&app, "Population 5");
}

#[test]
fn an_opened_file_and_the_form_find_rules_in_the_folders_that_were_given() {
    let [rules, patterns] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";
    for name in ["Opened.table", "Typed.table"] {
        std::fs::write(rules.path().join(name), table).unwrap();
    }
    let pattern = patterns.path().join("one.rle");
    std::fs::write(&pattern, "x = 1, y = 1, rule = Opened\nA!").unwrap();
    let rule_access = crate::rule::RuleAccess::with_folders(vec![rules.path().into()]);
    let setup = Setup { rule_access, ..Setup::new() };
    let mut app = app_of(setup.pattern_text("o!").engine(EngineKind::Cpu));

    app.state_mut().open(pattern);
    settle(&mut app);
    assert_eq!(world(&app).world.rule.to_string(), "Opened");

    choose(&mut app, "File", "New world");
    retype(&mut app, "Rule", "Typed");
    click(&mut app, "Create");
    assert_eq!(world(&app).world.rule.to_string(), "Typed");
}

#[test]
fn a_search_for_gliders_finds_the_guns_and_one_from_the_built_in_patterns_finds_gollys() {
    let mut app = app("o!");
    type_at_once(&mut app, "^pglider gun");
    assert_shows(&app, "gosper-gun");
    press(&mut app, Modifiers::COMMAND, Key::A);
    type_at_once(&mut app, "metapixel-galaxy");
    assert_shows(&app, "metapixel-galaxy.mc.gz");
}

#[test]
fn a_path_with_nothing_to_open_is_asked_for_again() {
    let mut app = app("o!");
    type_at_once(&mut app, "^oacorm\n");
    assert_mentions(&app, "did you mean acorn?");
    type_a_path(&mut app, Path::new("acorn"));
    assert_shows(&app, "Population 7");
}
