//! Moving the view: the minimap, following a pattern, and zooming.

use egui::pos2;

use super::*;

#[test]
fn the_view_jumps_by_the_minimap_follows_a_ship_and_zooms_by_a_pinch() {
    let mut app = app("bo$2bo$3o!");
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
    assert_eq!(camera(&app).pixels_a_cell(), 32.0);
}

#[test]
fn on_the_plane_the_view_follows_growth_and_edits_are_undone_at_any_generation() {
    let mut app = app_of(Setup::new().pattern("gosper-gun"));
    let first_view = camera(&app).clone();
    press(&mut app, Modifiers::NONE, Key::T);
    app.state_mut().tabs.send(SessionCommand::Step("3e30".parse().unwrap()));
    settle(&mut app);
    assert_shows(&app, "Generation 3.000e30");
    let bounds = world(&app).population_series.bounds.clone().unwrap();
    assert!(camera(&app).exactly_seen().contains(&bounds));

    let population =
        |app: &App| world(app).population_series.latest.clone().unwrap().population.wrapping_u64();
    let before = population(&app);
    app.state_mut().tabs.shown_mut().view.pane.camera = first_view;
    settle(&mut app);
    assert!(!app.state().preferences.is_on(ViewOption::Follow));
    click(&mut app, "Draw");
    drag(&mut app, PointerButton::Primary, [(-9, -8), (-7, -8)]);
    press(&mut app, Modifiers::NONE, Key::Space);
    press(&mut app, Modifiers::NONE, Key::Backspace);
    assert_eq!(population(&app), before + 3);
    for _ in 0..3 {
        press(&mut app, Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(population(&app), before);
    press(&mut app, Modifiers::COMMAND, Key::Z);
    assert_shows(&app, "Population 36");
}

#[test]
fn a_growing_pattern_is_kept_in_sight_until_the_view_is_moved_and_reset_brings_the_view_back() {
    let mut app = app_of(Setup::new().pattern("acorn"));
    let first_view = camera(&app).clone();
    let sees_all = |app: &App| camera(app).exactly_seen().contains(&bounds(app).unwrap().into());
    type_at_once(&mut app, "^g2000\n");
    assert!(sees_all(&app));
    type_at_once(&mut app, "^r");
    assert_eq!(*camera(&app), first_view);
    assert_eq!(world(&app).generations, 0.into()..=0.into());

    type_at_once(&mut app, "[");
    let moved_view = camera(&app).clone();
    type_at_once(&mut app, "^g2000\n");
    assert_eq!(*camera(&app), moved_view);
    type_at_once(&mut app, "f^r");
    assert_eq!(*camera(&app), moved_view);
}

#[test]
fn a_panel_that_opens_leaves_the_zoom_alone() {
    let mut app = app_of(Setup::new().pattern("gosper-gun"));
    let before = camera(&app).clone();
    press(&mut app, Modifiers::SHIFT, Key::C);
    assert!(camera(&app).viewport() < before.viewport());
    assert_eq!(camera(&app).pixels_a_cell(), before.pixels_a_cell());
}
