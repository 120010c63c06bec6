//! Drawing, selecting and cutting.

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
    assert_eq!(copied_text(&mut app), "x = 2, y = 3, rule = B3/S23\no2$2o!\n");
    settle(&mut app);
    assert_shows(&app, "Population 6");
    for population in ["Population 9", "Population 11", "Population 4"] {
        press(&mut app, Modifiers::COMMAND, Key::Z);
        assert_shows(&app, population);
    }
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

#[test]
fn gollys_keys_select_undo_redo_deselect_and_set_the_scale() {
    let mut app = app_of(Setup::new().pattern_text("3o!"));
    type_at_once(&mut app, "a");
    assert_shows(&app, "Selected 3x1");
    press(&mut app, Modifiers::NONE, Key::Delete);
    assert_shows(&app, "Population 0");
    type_at_once(&mut app, "z");
    assert_shows(&app, "Population 3");
    press(&mut app, Modifiers::SHIFT, Key::Z);
    assert_shows(&app, "Population 0");
    type_at_once(&mut app, "k");
    assert_eq!(world(&app).selection, None);
    for (key, scale) in [("1", 1), ("2", 2), ("4", 4), ("8", 8), ("6", 16), ("3", 32)] {
        type_at_once(&mut app, key);
        assert_shows(&app, &format!("Scale 1:{scale}"));
    }
}

#[test]
fn a_picked_state_is_drawn_and_the_status_line_says_what_is_under_the_pointer() {
    let mut app = app_of(Setup::new().pattern_text("x = 3, y = 1, rule = WireWorld\nABC!"));
    press(&mut app, Modifiers::NONE, Key::F3);
    drag(&mut app, PointerButton::Primary, [(1, 0); 2]);
    assert_mentions(&app, "state 3");
    drag(&mut app, PointerButton::Primary, [(0, 2); 2]);
    assert_shows(&app, "Cell (0, 2)");
    assert_mentions(&app, "state 3");
    press(&mut app, Modifiers::NONE, Key::Comma);
    drag(&mut app, PointerButton::Primary, [(1, 2); 2]);
    assert_mentions(&app, "state 2");
}
