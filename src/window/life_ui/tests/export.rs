//! Pictures and animations.

use super::*;
use crate::view::palette::Palette;

#[test]
fn a_picture_has_the_colouring_that_is_on_the_screen() {
    let mut app = app("2o$2o!");
    let folder = tempfile::tempdir().unwrap();
    type_at_once(&mut app, "2");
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
    for (picture, frames) in
        [(ExportKind::Still, None), (ExportKind::Loop, Some(4)), (ExportKind::Animation, Some(201))]
    {
        let path = folder.path().join("glider.png");
        app.state_mut().use_path(FileAction::Export(picture), path.clone()).unwrap();
        settle(&mut app);
        let png = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()))
            .read_info()
            .unwrap();
        assert_eq!(png.info().animation_control.map(|control| control.num_frames), frames);
    }
}
