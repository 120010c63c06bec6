//! `.tlife` files, as patterns and as output.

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
        (with(8, 3), "version 3"),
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
