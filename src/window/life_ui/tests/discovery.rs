//! The gallery and the wall of rules.

use super::*;

/// Shows frames until a widget is there. A running search or wall never settles.
fn await_label(app: &mut App, part: &str) {
    while app.query_all_by_label_contains(part).next().is_none() {
        app.step();
    }
}

#[test]
fn a_census_goes_to_each_object_in_turn_and_stamps_one() {
    let mut app = app("2o20b2o20b3o$2o20b2o!");
    press(&mut app, Modifiers::SHIFT, Key::C);
    assert_mentions(&app, "3 objects of 2 kinds");
    let mut middles = Vec::new();
    for number in [1, 2, 1] {
        click(&mut app, "block");
        assert_mentions(&app, &format!("block {number} of 2"));
        middles.push(world(&app).selection.unwrap().middle().x);
    }
    assert_eq!([middles[1] - middles[0], middles[2] - middles[0]], [22, 0]);

    app.get_by_label("stamps it").click();
    click(&mut app, "blinker");
    drag(&mut app, PointerButton::Primary, [(middles[0], 8); 2]);
    click(&mut app, "Count again");
    assert_mentions(&app, "4 objects of 2 kinds");

    app.get_by_label("goes to the next").click();
    press(&mut app, Modifiers::NONE, Key::Space);
    click(&mut app, "block");
    assert_mentions(&app, "Generation 1 has");
}

#[test]
fn a_search_fills_the_gallery_and_a_click_opens_the_soup_of_a_find() {
    let mut app = app("o!");
    app.key_press_modifiers(Modifiers::SHIFT, Key::S);
    await_label(&mut app, "glider");
    app.get_by_label("Pause").click();
    await_label(&mut app, "Go on");
    click(&mut app, "Ships");
    click(&mut app, "glider");
    assert!(tab(&app).name().starts_with("soup:C1:k_"));

    // A census of that soup does not end the search.
    press(&mut app, Modifiers::SHIFT, Key::C);
    assert_mentions(&app, "Generation 0 has");
    press(&mut app, Modifiers::SHIFT, Key::S);
    assert_mentions(&app, "Go on");
}

#[test]
fn a_click_on_the_wall_takes_that_rule_and_undo_brings_the_last_back() {
    let mut app = app("2o$2o!");
    app.key_press(Key::W);
    // HighLife is one of the few rules of counts that are one change from Conway's and stay small.
    await_label(&mut app, "B36/S23");
    click(&mut app, "B36/S23");
    assert_eq!(world(&app).world.rule.to_string(), "B36/S23");
    press(&mut app, Modifiers::COMMAND, Key::Z);
    assert_eq!(world(&app).world.rule.to_string(), "B3/S23");
}
