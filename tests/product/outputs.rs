//! What is written opens as a world that goes on in the same way, or else it is an export.

use std::fs;

use crate::support::Folder;

/// The RLE of a run's end, without its comments and its position.
fn shape(folder: &Folder, arguments: &str) -> String {
    let rle = folder.run(&format!("run {arguments} --engine cpu --output -")).expect(0).out;
    rle.lines().filter(|line| !line.starts_with('#')).collect()
}

#[test]
fn an_export_never_replaces_the_file_that_the_world_came_from() {
    let folder = Folder::new();
    for name in ["g.rle", "g.cells", "g.lif", "g.png", "g.mc"] {
        folder.report(&format!("glider --generations 0 --output {name}"));
    }
    folder.report("wireworld-clock --generations 0 --output w.tlife");
    for (name, flags, cause) in [
        ("g.rle", "--max-age 9", "ages"),
        ("g.mc", "--max-age 9", "ages"),
        ("g.cells", "--rule HighLife", "the rule"),
        ("g.lif", "--size 20", "size and edges"),
        ("g.png", "", "picture"),
        ("w.tlife", "--rule /2/3", "state 3"),
    ] {
        let before = fs::read(folder.path(name)).unwrap();
        // It would never end, so the refusal comes before it.
        let refusal = folder
            .run(&format!("run {name} {flags} --generations 2^60 --output ./{name}"))
            .expect(2)
            .err;
        assert!(refusal.contains(cause), "{refusal}");
        assert!(fs::read(folder.path(name)).unwrap() == before, "{name}");
    }
    folder.report("g.rle --generations 4 --output g.rle");
    assert_eq!(folder.report("g.rle --generations 0")["generation"], 4);
}

#[test]
fn our_own_picture_opens_as_the_cells_that_it_shows() {
    let folder = Folder::new();
    let worlds = [
        "glider",
        "wireworld-clock",
        "--size 30x20 --seed 1 --rule 345/2/4",
        "--size 30 --seed 2 --max-age 7",
    ];
    for world in worlds {
        let expected = shape(&folder, &format!("{world} --generations 5"));
        let without_grid = |rle: &str| rle.replace(":T30,20", "").replace(":T30,30", "");
        for style in
            ["", "--grid", "--scale 1 --palette light", "--scale 5 --grid --palette phosphor"]
        {
            folder.report(&format!("{world} --generations 5 --output p.png {style}"));
            assert_eq!(
                shape(&folder, "p.png --generations 0"),
                without_grid(&expected),
                "{world} {style}"
            );
        }
    }
    folder.report("glider --generations 8 --record moving.png");
    assert_eq!(
        shape(&folder, "moving.png --generations 0"),
        "x = 3, y = 3, rule = B3/S23bo$2bo$3o!"
    );
}

#[test]
fn our_own_picture_is_refused_if_it_does_not_hold_the_cells() {
    let folder = Folder::new();
    for (world, cause) in [
        ("--size 64 --seed 1 --scale 1/2", "from afar"),
        ("--size 64 --seed 1 --rule 345/2/200", "several states"),
    ] {
        folder.report(&format!("{world} --generations 40 --output p.png"));
        let refusal = folder.run("run p.png --generations 0").expect(2).err;
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_stored_picture_opens() {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/picture-v1.png");
    let folder = Folder::new();
    fs::copy(fixture, folder.path("p.png")).unwrap();
    assert_eq!(shape(&folder, "p.png --generations 0"), "x = 3, y = 3, rule = B36/S23bo$2bo$3o!");
}

/// The live cells near the centre, from a file of literal cells.
fn live_cells(folder: &Folder, arguments: &str) -> String {
    folder.report(&format!("{arguments} --engine cpu --output literal.tlife"));
    let mut life = teralife::Setup::new()
        .pattern(folder.path("literal.tlife"))
        .engine(teralife::EngineKind::Cpu)
        .build()
        .unwrap();
    // The plane gives the cells that differ from the background, which a far cell is in.
    let background = life.cell(20, 20).unwrap();
    let mut letter = |x, y| if life.cell(x, y).unwrap() == background { '.' } else { 'O' };
    (-12..12).flat_map(|y| (-12..12).map(move |x| (x, y))).map(|(x, y)| letter(x, y)).collect()
}

#[test]
fn under_birth_on_zero_a_file_means_the_same_on_a_grid_and_on_the_plane() {
    let folder = Folder::new();
    for (rule, age) in [
        ("/0/3", ""),
        ("23/013/4", ""),
        ("B01246/S0135", "--max-age 4"),
        ("B0134/S2378", "--max-age 200"),
    ] {
        folder.write("start.rle", format!("x = 3, y = 3, rule = {rule}\nb2o$2o$bo!"));
        for generations in 0..4 {
            // Ages are not in the file, so only the cells that it is opened with are compared then.
            let more = if age.is_empty() { 3 } else { 0 };
            let files = [("plane", "--edges none"), ("grid", "--size 64")].map(|(name, space)| {
                folder.report(&format!("start.rle {age} {space} --generations {generations} --engine cpu --output {name}.rle"));
                name
            });
            let expected = live_cells(&folder, &format!("grid.rle --generations {more}"));
            assert!(expected.contains('O'), "{rule} at {generations}");
            for (name, space) in
                files.iter().flat_map(|name| [(name, "--edges none"), (name, "--size 80")])
            {
                let found =
                    live_cells(&folder, &format!("{name}.rle {space} --generations {more}"));
                assert_eq!(
                    found, expected,
                    "{rule} at {generations}, from the {name} with {space}"
                );
            }
            if age.is_empty() {
                assert_eq!(
                    live_cells(&folder, &format!("start.rle --generations {}", generations + more)),
                    expected
                );
            }
        }
    }
}

#[test]
fn a_background_that_a_maximum_age_has_changed_is_refused_and_not_misread() {
    let folder = Folder::new();
    folder.write("late.rle", "#CXRLE Pos=0,0 Gen=3\nx = 3, y = 1, rule = B0/S8\n3o!");
    folder.write("early.rle", "x = 3, y = 1, rule = B0/S8\n3o!");
    for (arguments, cause) in [
        ("late.rle --generations 0", "maximum age"),
        ("early.rle --generations 3 --output out.rle", "only .tlife"),
    ] {
        let refusal = folder.run(&format!("run {arguments} --max-age 3")).expect(2).err;
        assert!(refusal.contains(cause), "{refusal}");
    }
}
