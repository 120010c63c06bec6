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
fn a_click_on_the_wall_opens_that_soup_and_leaves_the_drawing_alone() {
    let mut app = app("2o$2o!");
    app.key_press(Key::W);
    // HighLife is one of the few rules of counts that are one change from Conway's and stay small.
    await_label(&mut app, "B36/S23");
    click(&mut app, "B36/S23");
    assert!(tab(&app).name().starts_with("soup:"));
    let rules = app.state().tabs.iter().map(|tab| tab.worker.state.world.rule.to_string());
    assert_eq!(Vec::from_iter(rules), ["B3/S23", "B36/S23"]);
}

#[test]
fn a_card_is_copied_saved_as_a_gif_and_opened_alone() {
    let mut app = app("2o20b3o$2o!");
    press(&mut app, Modifiers::SHIFT, Key::C);
    let from_the_menu = |app: &mut App, item| {
        app.get_by_role_and_label(Role::Button, "blinker").click_secondary();
        settle(app);
        app.get_by_label(item).click();
    };
    from_the_menu(&mut app, "Copy as RLE");
    assert_eq!(copied_text(&mut app), "x = 1, y = 3, rule = B3/S23\no$o$o!\n");

    from_the_menu(&mut app, "Save as a GIF…");
    settle(&mut app);
    let folder = tempfile::tempdir().unwrap();
    type_a_path(&mut app, &folder.path().join("b.gif"));
    assert_mentions(&app, "which has 2 frames");

    from_the_menu(&mut app, "Open alone");
    settle(&mut app);
    assert_shows(&app, "Population 3");
}

#[test]
fn a_saved_search_goes_on_from_where_it_was_closed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.json");
    let saved =
        || -> serde_json::Value { serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap() };
    let soups = |checkpoint: &serde_json::Value| {
        checkpoint["rules"][0]["findings"]["soups"].as_u64().unwrap()
    };
    let mut app = app("o!");
    app.key_press_modifiers(Modifiers::SHIFT, Key::S);
    await_label(&mut app, "glider");
    click(&mut app, "Save the search…");
    type_a_path(&mut app, &folder.path().join("mine"));
    assert_mentions(&app, "Kept in mine.json");
    click(&mut app, "Close");
    let first = saved();
    assert!(soups(&first) > 0);

    app.state_mut().open(path.clone());
    await_label(&mut app, "soups left");
    let as_it_was_opened = format!("{} soups left", crate::util::format::grouped(soups(&first)));
    while app.query_all_by_label_contains(&as_it_was_opened).next().is_some() {
        app.step();
    }
    click(&mut app, "Close");
    assert!(soups(&saved()) > soups(&first) && saved()["seed"] == first["seed"]);
}
