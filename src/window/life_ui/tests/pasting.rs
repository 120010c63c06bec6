//! Copying, and what a paste does to the world's rule.

use super::*;

const CIRCUIT: &str = "x = 4, y = 1, rule = WireWorld\nBA2C!";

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
    assert_eq!(bounds(&app), Some(Rect::spanning(-1..5, -1..2)));
}

#[test]
fn an_empty_world_takes_the_pasted_rule_unless_it_is_told_to_keep_its_own() {
    for (keeps, rule, population) in [(false, "WireWorld", 4), (true, "B3/S23", 1)] {
        let mut app = app_of(Setup::new().pattern_text("."));
        paste(&mut app, CIRCUIT);
        if keeps {
            click(&mut app, "Keep 'B3/S23'");
            assert_mentions(&app, "no state for 3 of its cells");
        }
        let life_ui = app.state_mut();
        let previewed = life_ui.tools.floating.as_mut().unwrap().prepared(life_ui.tabs.state());
        assert_eq!(previewed.cells().tree.population(), Count::from(population));
        drag(&mut app, PointerButton::Primary, [(0, 0); 2]);
        assert_shows(&app, &format!("Population {population}"));
        assert_eq!(world(&app).world.rule.to_string(), rule);
    }
}

#[test]
fn the_clipboard_is_opened_in_a_tab_and_a_new_plane_keeps_its_rule() {
    let mut app = app("2o$2o!");
    press(&mut app, Modifiers::COMMAND | Modifiers::SHIFT, Key::O);
    paste(&mut app, CIRCUIT);
    assert_shows(&app, "Population 4");
    assert_mentions(&app, "plane  ·  WireWorld");
    press(&mut app, Modifiers::COMMAND, Key::N);
    assert_shows(&app, "Population 0");
    assert_mentions(&app, "plane  ·  WireWorld");
    assert_eq!(app.state().tabs.iter().count(), 3);

    // Under this rule the form offers no soup at first.
    press(&mut app, Modifiers::COMMAND | Modifiers::SHIFT, Key::N);
    click(&mut app, "Create");
    assert_shows(&app, "Population 0");
}
