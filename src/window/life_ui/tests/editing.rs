//! Drawing, selecting, cutting and pasting.

use egui::OutputCommand;

use super::*;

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
    assert_eq!(bounds(&app), Some(Rect::spanning(-1..5, -1..2)));
}

#[test]
fn a_stamp_is_stepped_and_placed_and_a_selection_is_dragged_and_nudged() {
    let mut app = app_of(Setup::new().pattern_text("."));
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
