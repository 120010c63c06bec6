//! The form for a new world, and for another rule or grid.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::grid::Edges;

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
    assert_eq!(tab(&app).view.images.main.as_ref().unwrap().camera.space().edges(), Edges::Torus);
}
