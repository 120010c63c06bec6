//! History and Super patterns keep their marks and walls, and are analysed by their live cells.

use serde_json::json;

use crate::support::Folder;

/// A file with a glider that flies to the south-east, and a wall so many cells along its diagonal
/// and so many to the east of that.
fn glider_and_wall(along: u32, aside: u32) -> String {
    format!("x = 0, y = 0, rule = LifeHistory\n.A$2.A$3A{}${}.F!", along - 2, along + aside)
}

#[test]
fn a_file_keeps_every_state_and_under_life_it_has_its_live_cells() {
    let folder = Folder::new();
    folder.write("h.rle", "x = 3, y = 1, rule = LifeHistory\nACA!");
    for engine in ["auto", "gpu", "cpu"] {
        let after = |flags: &str| {
            folder
                .report(&format!("h.rle --generations 1 --engine {engine} --output a.rle {flags}"));
            folder.read("a.rle")
        };
        assert!(after("").contains("LifeHistory\n.A$BCB$.A!"));
        assert!(after("--rule Life").contains("B3/S23\no$o$o!"));
    }
}

#[test]
fn converting_a_file_onto_itself_changes_no_mark() {
    let folder = Folder::new();
    folder.write("h.rle", "x = 6, y = 1, rule = LifeHistory\nABCDEF!");
    for step in ["h.rle --output h.rle", "h.rle --output h.tlife", "h.tlife --output h.rle"] {
        folder.report(&format!("{step} --generations 0"));
        assert!(folder.read("h.rle").contains("LifeHistory\nABCDEF!"), "{step}");
    }
    let printed = folder.run("run h.rle --generations 0 --print").expect(0).out;
    assert_eq!(printed.trim_end(), "O O O");
    assert_eq!(folder.report("h.tlife --rule Life --generations 0")["population"], 3);
}

#[test]
fn a_pattern_is_identified_and_counted_by_its_live_cells() {
    let folder = Folder::new();
    for rule in ["LifeHistory", "LifeSuper"] {
        folder.write("h.rle", format!("x = 9, y = 3, rule = {rule}\n.C$2.A5.D$AEA2B!"));
        assert_eq!(folder.run("identify h.rle --json").expect(0).json()["apgcode"], "xq4_153");
        let census = folder.report("h.rle --generations 50 --census --output a.apg");
        assert_eq!(
            census["census"],
            json!([{ "apgcode": "xq4_153", "name": "glider", "count": 1 }])
        );
        assert!(folder.read("a.apg").contains("xq4_153"));
    }
    let settled = folder.report("r-pentomino --rule LifeHistory --until-stable");
    assert_eq!(settled["stable_since"], 1103);
}

#[test]
fn a_wall_is_refused_only_where_it_would_matter() {
    let folder = Folder::new();
    for along in [10, 100_000] {
        folder.write("beside.rle", glider_and_wall(along, 9));
        assert_eq!(folder.run("identify beside.rle --json").expect(0).json()["name"], "glider");
        folder.write("ahead.rle", glider_and_wall(along, 0));
        assert!(folder.run("identify ahead.rle").expect(2).err.contains("walls"));
    }
    // The wall kills the block's nearer cells.
    folder.write("block.rle", "x = 3, y = 2, rule = LifeHistory\n2AF$2A!");
    assert!(folder.run("run block.rle --generations 0 --census").expect(2).err.contains("walls"));
}
