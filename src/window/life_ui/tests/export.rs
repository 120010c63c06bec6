//! Pictures and animations.

use super::*;
use crate::view::palette::Palette;

#[test]
fn a_picture_has_the_colouring_that_is_on_the_screen() {
    let mut app = app("2o$2o!");
    let folder = tempfile::tempdir().unwrap();
    type_at_once(&mut app, "o");
    type_at_once(&mut app, "^g200\n^a");
    let path = folder.path().join("old.png");
    app.state_mut().use_path(FileAction::Export(ExportKind::Still), path.clone()).unwrap();
    settle(&mut app);
    let mut png =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    // Pixel (8, 7) is in one of the block's cells.
    let row = (0..8).map(|_| png.next_row().unwrap().unwrap().data().to_vec()).last().unwrap();
    assert_eq!(row[24..27], Palette::DARK.ageing[1]);
}

#[test]
fn a_selection_is_identified_and_exported() {
    let mut app = app("bo7b2o$2bo6b2o$3o!");
    click(&mut app, "Select");
    drag(&mut app, PointerButton::Primary, [(-6, -2), (-2, 2)]);
    press(&mut app, Modifiers::NONE, Key::I);
    assert_mentions(&app, "It is a c/4 diagonal spaceship of period 4, the glider: xq4_153");

    let folder = tempfile::tempdir().unwrap();
    for (picture, frames) in [(ExportKind::Still, None), (ExportKind::Animation, Some(201))] {
        let path = folder.path().join("glider.png");
        app.state_mut().use_path(FileAction::Export(picture), path.clone()).unwrap();
        settle(&mut app);
        let png = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()))
            .read_info()
            .unwrap();
        assert_eq!(png.info().animation_control.map(|control| control.num_frames), frames);
    }
}

#[test]
fn a_loop_needs_a_selection_in_a_world_of_several_objects() {
    let mut app = app("bo7b2o$2bo6b2o$3o!");
    choose(&mut app, "File", "Export one period");
    assert_mentions(&app, "Select the ship or the oscillator");
    click(&mut app, "Select");
    drag(&mut app, PointerButton::Primary, [(2, -2), (6, 2)]);
    choose(&mut app, "File", "Export one period");
    assert_mentions(&app, "the selection is neither");

    drag(&mut app, PointerButton::Primary, [(-6, -2), (-2, 2)]);
    choose(&mut app, "File", "Export one period");
    let folder = tempfile::tempdir().unwrap();
    type_a_path(&mut app, &folder.path().join("glider"));
    assert_mentions(&app, "glider.gif, which has 4 frames");
}

#[test]
fn from_afar_a_pattern_on_the_plane_is_lit_unless_density_is_chosen() {
    // Blocks that are 16 cells apart are far too few to be bright by their density.
    let row = "2o14b".repeat(255) + "2o$";
    let mut app = app_of(Setup::new().pattern_text((row.repeat(2) + "14$").repeat(256) + "!"));
    let folder = tempfile::tempdir().unwrap();
    let bright_pixels = |app: &mut App| {
        let path = folder.path().join("far.png");
        app.state_mut().use_path(FileAction::Export(ExportKind::Still), path.clone()).unwrap();
        settle(app);
        let mut png = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()));
        png.set_transformations(png::Transformations::EXPAND);
        let mut png = png.read_info().unwrap();
        let mut pixels = vec![0; png.output_buffer_size().unwrap()];
        png.next_frame(&mut pixels).unwrap();
        pixels.chunks(3).filter(|pixel| pixel[0] > 200).count()
    };
    type_at_once(&mut app, "[[[");
    assert!(bright_pixels(&mut app) > 1000);
    choose(&mut app, "Colours", "Shade by density");
    assert!(bright_pixels(&mut app) < 10);
}
