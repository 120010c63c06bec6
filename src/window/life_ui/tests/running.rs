//! Stepping, rewinding, and keys that come faster than the worker or a dialog can take them.

use std::sync::mpsc;

use super::*;
use crate::window::worker::Worker;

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
fn keys_that_come_at_once_each_reach_the_dialog_or_the_world_that_they_were_typed_for() {
    let mut app = app_of(Setup::new().pattern("acorn"));
    type_at_once(&mut app, "^g5206\n^j40, -12\n");
    assert_shows(&app, "Population 633");
    assert!(Rect::spanning(39..42, -13..-10).contains(middle(&app)));
    assert!(world(&app).population_series.samples.len() > 100);
    assert_eq!(app.state().preferences, Preferences::default());
    type_at_once(&mut app, "^j1,000\n");
    assert_shows(&app, "Generation 1,000");
    type_at_once(&mut app, "^j5,206\n");
    assert_shows(&app, "Generation 5,206");
}

#[test]
fn a_run_is_shown_and_paused_only_at_whole_steps_and_a_new_tab_has_the_usual_speed() {
    let mut app = app_of(Setup::new().pattern("acorn").size(Size::new(2048, 2048).unwrap()));
    press(&mut app, Modifiers::SHIFT, Key::T);
    type_at_once(&mut app, "997\n");
    press(&mut app, Modifiers::NONE, Key::Tab);
    assert_shows(&app, "Generation 997");
    type_at_once(&mut app, "========");
    assert_shows(&app, "Speed: flat out");
    app.key_press(Key::Enter);
    while world(&app).generation.saturating_u64() < 20_000 {
        app.step();
        assert_eq!(world(&app).generation.saturating_u64() % 997, 0);
    }
    press(&mut app, Modifiers::NONE, Key::Enter);
    assert_eq!(world(&app).generation.saturating_u64() % 997, 0);
    press(&mut app, Modifiers::COMMAND, Key::N);
    assert_shows(&app, "Speed: 30 gen/s");
    assert_shows(&app, "Step 16");

    press(&mut app, Modifiers::SHIFT, Key::T);
    type_at_once(&mut app, "46");
    click(&mut app, "Only for Tab");
    assert_shows(&app, "Step 46");
    assert_shows(&app, "Speed: 30 gen/s");
}

#[test]
fn verify_and_the_list_of_keys_are_in_the_menus() {
    let mut app = app("b2o$2o$bo!");
    choose(&mut app, "Control", "Verify");
    assert_mentions(&app, "Verified. The next 256 generations");
    press(&mut app, Modifiers::SHIFT, Key::Questionmark);
    assert_mentions(&app, "Flip left to right");
    app.get_by_label("About teralife").click();
    settle(&mut app);
    assert_mentions(&app, env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_controls_answer_while_the_worker_is_held_up_and_it_then_catches_up() {
    let mut app = app("o!");
    let start =
        Setup::new().pattern("r-pentomino").size(Size::new(200, 200).unwrap()).start().unwrap();
    let (release, held) = mpsc::channel::<()>();
    let state = SessionState::before_loading(&start);
    let make_session = app.state().host.session_maker();
    let worker = Worker::spawn(state, None, app.state().host.waker.clone(), move || {
        held.recv().unwrap_err();
        make_session(start)
    });
    app.state_mut().tabs.shown_mut().worker = worker;
    let before = camera(&app).pixels_a_cell();
    for key in [Key::Space, Key::Tab, Key::Space, Key::Backspace, Key::Plus, Key::OpenBracket] {
        app.key_press(key);
    }
    while app.query_by_label("Loading the world…").is_none() {
        app.step();
    }
    app.run_steps(3);
    assert!(app.query_all_by_label("Speed: 60 gen/s").next().is_some());
    assert_eq!(camera(&app).pixels_a_cell(), before / 2.0);
    assert_shows(&app, "Generation 0");

    drop(release);
    settle(&mut app);
    assert_shows(&app, "Generation 17");
}
