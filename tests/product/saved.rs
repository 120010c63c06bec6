//! `.tlife` files, as patterns and as output.

use serde_json::json;

use crate::support::{ENGINES, Folder};

#[test]
fn a_saved_world_goes_on_as_if_it_had_never_stopped() {
    let folder = Folder::new();
    for world in ["--max-age 7 --edges dead", "--rule 345/2/4", "--rule B017/S1"] {
        let world = format!("--size 301x77 --seed 5 {world}");
        let unbroken = folder.report(&format!("{world} --generations 30 --engine cpu"));
        folder.report(&format!("{world} --generations 11 --engine cpu --output half.tlife"));
        for engine in ENGINES {
            let resumed = folder.report(&format!("half.tlife --generations 19 --engine {engine}"));
            for key in
                ["width", "height", "rule", "edges", "max_age", "seed", "generation", "digest"]
            {
                assert_eq!(resumed[key], unbroken[key], "{key} of {world}");
            }
        }
    }
}

#[test]
fn version_1_opens_whole() {
    let folder = Folder::new();
    folder.write("v1.tlife", include_bytes!("../fixtures/world-v1.tlife"));
    let soup = "--size 70x20 --seed 7 --density 20% --rule B36/S23 --edges dead --max-age 9";
    for (more, all) in [(0, 12), (20, 32)] {
        let opened = folder.report(&format!("v1.tlife --generations {more} --engine cpu"));
        let made = folder.report(&format!("{soup} --generations {all} --engine cpu --verify"));
        assert_eq!((&opened["digest"], &opened["seed"]), (&made["digest"], &7.into()));
    }
}

#[test]
fn a_flag_beats_the_saved_world() {
    let folder = Folder::new();
    folder.report("block --size 9 --max-age 5 --generations 3 --output block.tlife");
    assert_eq!(folder.report("block.tlife --generations 2")["population"], 0);
    let changed = folder.report("block.tlife --generations 2 --max-age 3 --size 500 --edges dead");
    assert_eq!((&changed["population"], &changed["width"]), (&4.into(), &500.into()));
    assert!(folder.run("run block.tlife --generations 0 --size 1").expect(2).err.contains("2x2"));
}

#[test]
fn a_cut_damaged_or_newer_file_is_refused_by_name() {
    let (folder, whole) = (Folder::new(), include_bytes!("../fixtures/world-v1.tlife"));
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..3].to_vec(), "cut short"),
        (whole[..whole.len() - 24].to_vec(), "cut short"),
        (with(400, !whole[400]), "damaged"),
        (with(8, 5), "version 5"),
    ] {
        folder.write("bad.tlife", bytes);
        let refusal = folder.run("run bad.tlife --generations 0").expect(2).err;
        assert!(refusal.contains("bad.tlife") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn cells_far_apart_are_saved_counted_and_found_stable_with_nothing_between_them() {
    let folder = Folder::new();
    // A block in each corner, and a blinker between the upper two.
    let rows = "2o8996b2o$2o4497b3o4496b2o8997$2o8996b2o$2o8996b2o!";
    folder.write("far.rle", format!("x = 9000, y = 9000, rule = B3/S23:P9000,9000\n{rows}"));
    let report = folder.report("far.rle --until-stable --census --engine cpu");
    assert_eq!([&report["period"], &report["stable_since"], &report["other_cells"]], [2, 0, 0]);
    assert_eq!([0, 1].map(|kind| &report["census"][kind]["count"]), [4, 1]);
    for name in ["a.rle", "a.mc", "a.tlife", "a.cells", "a.lif", "a.l106"] {
        folder.report(&format!("far.rle --generations 0 --engine cpu --output {name}"));
        let again =
            folder.report(&format!("{name} --size 9000 --edges dead --generations 0 --engine cpu"));
        assert_eq!(again["digest"], report["digest"], "{name}");
    }
    assert!(folder.read("a.rle").replace('\n', "").ends_with(rows));
}

/// Version 0.1 saved these from a glider at (2046, -70000), which moves a cell in four generations.
#[test]
fn a_file_from_a_default_torus_keeps_its_cells_at_their_coordinates() {
    let folder = Folder::new();
    folder.write("inside.tlife", include_bytes!("../fixtures/default-torus-v1.tlife"));
    folder.write("wrapped.tlife", include_bytes!("../fixtures/default-torus-wrapped-v1.tlife"));
    let facts = |arguments: &str| {
        let report = folder.report(arguments);
        json!(["edges", "width", "generation", "population", "bounds"].map(|key| &report[key]))
    };
    assert_eq!(
        facts("inside.tlife --generations 39900"),
        json!(["none", null, 40_000, 5, [2046 + 10_000, -70_000 + 10_000, 3, 3]])
    );
    assert_eq!(
        facts("wrapped.tlife --generations 0"),
        json!(["torus", 4096, 8400, 5, [2046 + 2100 - 4096, -70_000 + 2100 + 17 * 4096, 3, 3]])
    );
}

/// Version 0.1 saved it at generation 7, when all the torus around the pattern was alive.
#[test]
fn a_file_from_a_default_torus_under_birth_on_zero_goes_on_as_on_the_plane() {
    let folder = Folder::new();
    folder.write("old.tlife", include_bytes!("../fixtures/default-torus-b0-v1.tlife"));
    assert_eq!(
        folder.report("old.tlife --generations 13")["digest"],
        folder.report("r-pentomino --rule B017/S1 --generations 20")["digest"]
    );
}

/// Version 0.1 left it after `run acorn --generations 1000 --checkpoint old.tlife`.
#[test]
fn a_checkpoint_from_a_default_torus_goes_on_there_or_on_the_plane() {
    let folder = Folder::new();
    for (arguments, unbroken) in [
        ("acorn --edges torus --generations 2000", "acorn --edges torus --generations 2000"),
        ("old.tlife --generations 1000", "acorn --generations 2000"),
    ] {
        folder.write("old.tlife", include_bytes!("../fixtures/default-torus-checkpoint-v1.tlife"));
        let resumed = folder.report(&format!("{arguments} --checkpoint old.tlife"));
        assert_eq!(resumed["digest"], folder.report(unbroken)["digest"]);
        assert!(!folder.path("old.old.tlife").exists());
    }
}

/// Its glider is at (99, -1). In 80 generations it goes once around the tube.
#[test]
fn a_stored_tube_opens() {
    let folder = Folder::new();
    folder.write("tube.tlife", include_bytes!("../fixtures/tube-v3.tlife"));
    let report = folder.report("tube.tlife --generations 80");
    assert_eq!((&report["grid"], &report["bounds"]), (&json!(":T0,20"), &json!([119, -1, 3, 3])));
}

#[test]
fn a_rule_that_lacks_a_saved_state_is_refused_and_one_that_has_them_all_keeps_them() {
    let folder = Folder::new();
    folder.write("wire.rle", "x = 4, y = 1, rule = WireWorld\nBA2C!");
    folder.write("pulse.rle", "x = 2, y = 1, rule = WireWorld\nBA!");
    for space in ["--size 200", ""] {
        for name in ["wire", "pulse"] {
            folder.report(&format!("{name}.rle {space} --generations 0 --output {name}.tlife"));
        }
        let refusal = folder.run("run wire.tlife --rule /2/3 --generations 0").expect(2).err;
        assert!(refusal.contains("a cell is in state 3"), "{refusal}");
        folder.report("pulse.tlife --rule /2/3 --generations 0 --output a.rle");
        assert!(folder.read("a.rle").contains("\nBA!"));
    }
}
