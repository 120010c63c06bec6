//! Rule files, History rules, twisted grids, and the files that come with them: MCell, zip and PNG.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::support::{ENGINES, Ended, Folder};

/// Every cell takes the state of its west neighbour.
const DRIFT: &str = "@RULE Drift
@TABLE
n_states:3
neighborhood:oneDimensional
symmetries:none
var a={0,1,2}
var b={a}
var c={a}
a,b,c,b
@COLORS
0 0 0 40
1 255 0 0
2 0 255 0
";
const PATTERN: &str = "x = 3, y = 1, rule = Drift\nA.B!\n";

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The RLE that a run ends with.
fn ending(folder: &Folder, arguments: &str) -> String {
    folder.report(&format!("{arguments} --output end.rle"));
    folder.read("end.rle")
}

fn assert_drifts(folder: &Folder, arguments: &str) {
    let end = ending(folder, &format!("{arguments} --generations 5 --verify"));
    assert!(end.contains("Pos=4,0") && end.contains("\nA.B!"), "{arguments}: {end}");
}

#[test]
fn a_rule_is_found_in_each_place_and_a_missing_one_says_where_it_was_sought() {
    let folder = Folder::new();
    folder.write("p.rle", PATTERN);
    let refusal = folder.run("run p.rle --generations 1").expect(2).err;
    assert!(
        refusal.contains("Drift.rule") && refusal.contains("/usr/share/golly/Rules"),
        "{refusal}"
    );

    std::fs::create_dir(folder.path("mine")).unwrap();
    folder.write("mine/Drift.rule", DRIFT);
    folder.write("mine/p.rle", PATTERN);
    folder.write("after.rle", format!("{PATTERN}\n{DRIFT}"));
    folder.write("before.rle", format!("{DRIFT}\n{PATTERN}").replace('\n', "\r\n"));
    folder.write(
        "p.zip",
        archive(&[
            ("a/p.rle", PATTERN.as_bytes()),
            ("Drift.rule", DRIFT.as_bytes()),
            ("__MACOSX/._p.rle", b"\0"),
        ]),
    );
    for arguments in [
        "p.rle --rules mine",
        "p.rle --rule mine/Drift.rule",
        "mine/p.rle",
        "after.rle",
        "before.rle",
        "p.zip",
    ] {
        assert_drifts(&folder, arguments);
    }
    Ended::of(folder.command("run p.rle --generations 1").env("TERALIFE_RULES", "mine")).expect(0);
    for engine in ["gpu", "cpu", "sparse", "hashlife"] {
        assert_drifts(&folder, &format!("after.rle --engine {engine}"));
    }
}

/// [`DRIFT`] as a `.tree` file. It reads north, west, east, south and the centre.
const DRIFT_TREE: &str = "num_states=3\nnum_neighbors=4\nnum_nodes=11
1 0 0 0\n1 1 1 1\n1 2 2 2\n2 0 0 0\n2 1 1 1\n2 2 2 2\n3 3 3 3\n3 4 4 4\n3 5 5 5\n4 6 7 8\n5 9 9 9\n";

#[test]
fn every_kind_of_rule_file_is_read_in_every_place() {
    let table = DRIFT.split('@').nth(2).unwrap().replace("TABLE", "# Drift");
    let utf16 = format!("\u{feff}{DRIFT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, Vec<u8>); 6] = [
        ("Drift.table", table.clone().into()),
        ("Drift.TABLE", table.replace('\n', "\r").into()),
        ("Drift.tree", DRIFT_TREE.into()),
        ("Drift.RULE", format!("\u{feff}{DRIFT}").into()),
        ("Drift.rule", [DRIFT.replace('\n', "\r").as_bytes(), b"# Caf\xe9\r"].concat()),
        ("Drift.rule", utf16),
    ];
    for (name, bytes) in files {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("mine")).unwrap();
        folder.write(&format!("mine/{name}"), &bytes);
        folder.write("mine/p.rle", PATTERN);
        folder.write("p.rle", PATTERN);
        folder.write("p.zip", archive(&[("p.rle", PATTERN.as_bytes()), (name, &bytes)]));
        let by_path = format!("p.rle --rule mine/{name}");
        for arguments in ["mine/p.rle", "p.rle --rules mine", "p.zip", &by_path] {
            assert_drifts(&folder, arguments);
        }
        // What was saved has the rule's text.
        assert!(ending(&folder, "end.rle --generations 1").contains("Pos=5,0"), "{name}");
    }
}

#[test]
fn a_fault_in_a_table_file_has_its_own_line_s_number() {
    let folder = Folder::new();
    folder.write("Bad.table", "n_states:2\rneighborhood:Moore\rsymmetries:none\r0,1\r");
    let refusal = folder.run("run --rule Bad --generations 1").expect(2).err;
    assert!(refusal.contains("Bad.table, line 4"), "{refusal}");
    folder.write(
        "Bad.table",
        b"n_states:2\nneighborhood:Moore\nsymmetries:none\nvar \xe9={0}\nvar \xe8={1}",
    );
    let refusal = folder.run("run --rule Bad --generations 1").expect(2).err;
    assert!(refusal.contains("line 5") && refusal.contains("UTF-8"), "{refusal}");
}

#[test]
fn in_an_archive_the_rule_nearest_to_the_pattern_is_used() {
    let folder = Folder::new();
    let westward = DRIFT.replace("a,b,c,b", "a,b,c,c");
    for (nearest, other) in [
        ("m/n/Drift.rule", "a/Drift.rule"),
        ("m/n/Drift.rule", "z/Drift.rule"),
        ("m/n/Drift.rule", "m/n/old/Drift.rule"),
        ("m/n/Drift.rule", "m/n/Drift_old.rule"),
        ("m/n/Drift.rule", "m/n/Drift.table"),
        ("m/Rules/Drift.rule", "z/Rules/Drift.rule"),
    ] {
        let members = [("m/n/p.rle", PATTERN), (nearest, DRIFT), (other, &westward)];
        folder.write("p.zip", archive(&members.map(|(name, text)| (name, text.as_bytes()))));
        assert_drifts(&folder, "p.zip");
    }
}

/// A lone cell weighs 4 at its own place, and 5 with `M1`.
#[test]
fn the_gaussian_neighbourhood_with_m1_counts_a_live_centre_once_more() {
    let folder = Folder::new();
    folder.write("cell.rle", "o!");
    for (centre_and_survival, population) in [("M0,S4..4", 1), ("M1,S4..4", 0), ("M1,S5..5", 1)] {
        for engine in ENGINES {
            let rule = format!("R1,C0,{centre_and_survival},B9..9,NG:T8,8");
            let run = format!("cell.rle --rule {rule} --generations 1 --engine {engine} --verify");
            assert_eq!(folder.report(&run)["population"], population, "{rule}");
        }
    }
}

#[test]
fn investigator_s_fixed_cells_act_on_their_neighbours() {
    let folder = Folder::new();
    for (cells, next) in [
        // State 3 kills the block's nearer cells.
        ("2AC$2A!", "A.C$A!"),
        // State 9 gives birth all round, and states 10 and 11 blink.
        ("I2.JK!", "3A$AIA.KJ$3A!"),
        // State 4 counts as alive. So does 15, but it needs a live cell to cause a birth.
        ("3D!", ".A$3D$.A!"),
        ("3O!", "3O!"),
        ("OAO!", ".A$OAO$.A!"),
        // State 17 counts only for dead cells, and 18 only for live ones.
        ("QAQ!", ".A$Q.Q$.A!"),
        ("RAR!", "RAR!"),
    ] {
        folder.write("p.rle", format!("x = 0, y = 0, rule = LifeInvestigator\n{cells}"));
        for engine in ["cpu", "sparse", "hashlife"] {
            let end = ending(&folder, &format!("p.rle --generations 1 --engine {engine}"));
            assert!(end.ends_with(&format!("Investigator\n{next}\n")), "{cells}: {end}");
        }
    }
    // Its odd states are not live cells, so no plain rule can stand in for it.
    folder.run("run p.rle --rule Life --generations 1").expect(2);
    folder.run("run p.rle --generations 1 --census").expect(2);
}

#[test]
fn a_saved_world_carries_its_rule_and_its_grid() {
    let folder = Folder::new();
    folder.write("Drift.rule", DRIFT);
    let rules = [
        "Drift:K30*+1,20",
        "Drift:T30+7,20",
        "LifeHistory:S20",
        "B36/S23Super:C30,20",
        "Bosco:P40,30",
        "B36/S23Investigator:T30,20",
    ];
    let digest = |arguments: &str| folder.report(arguments)["digest"].clone();
    let expected = rules.map(|rule| digest(&format!("--rule {rule} --seed 1 --generations 30")));
    let extensions = ["tlife", "rle", "mc"];
    for (index, rule) in rules.iter().enumerate() {
        for extension in extensions {
            folder.report(&format!(
                "--rule {rule} --seed 1 --generations 10 --output {index}.{extension}"
            ));
        }
    }
    // The world's own rule comes before another of the same name.
    folder.write("Drift.rule", DRIFT.replace("a,b,c,b", "a,b,c,c"));
    for (index, expected) in expected.iter().enumerate() {
        for extension in extensions {
            assert_eq!(
                &digest(&format!("{index}.{extension} --generations 20")),
                expected,
                "{index}.{extension}"
            );
        }
    }
}

#[test]
fn a_stored_world_with_a_table_and_twisted_edges_opens() {
    let folder = Folder::new();
    folder.write("old.tlife", include_bytes!("../fixtures/table-v2.tlife"));
    // Its one cell leaves by the east side of a Klein bottle, from the top row to the bottom one.
    let end = ending(&folder, "old.tlife --generations 1");
    assert!(end.contains("Pos=-3,1") && end.contains("rule = Drift:K6,4*\nB!"), "{end}");
}

#[test]
fn an_archive_of_several_patterns_asks_for_one() {
    let folder = Folder::new();
    folder.write(
        "two.zip",
        archive(&[
            ("a.rle", b"3o!"),
            ("more/b.rle", b"5o!"),
            ("../out.rle", b"o!"),
            ("run.py", b""),
        ]),
    );
    let refusal = folder.run("run two.zip").expect(2).err;
    assert!(
        refusal.contains("two.zip/a.rle") && refusal.contains("two.zip/more/b.rle"),
        "{refusal}"
    );
    for (name, population) in [("a.rle", 3), ("more/b.rle", 5), ("b.rle", 5)] {
        assert_eq!(
            folder.report(&format!("two.zip/{name} --generations 0"))["population"],
            population
        );
    }
    folder.write("script.zip", archive(&[("make.lua", b"os.exit()")]));
    assert!(folder.run("run script.zip").expect(2).err.contains("scripts are never run"));
}

#[test]
fn what_would_expand_too_far_is_refused() {
    let folder = Folder::new();
    let spaces = vec![b' '; 40 << 20];
    folder.write("pattern.zip", archive(&[("p.rle", &spaces)]));
    folder.write("rule.zip", archive(&[("p.rle", b"o!"), ("R.rule", &spaces)]));
    let mut picture = Vec::new();
    let mut writer = png::Encoder::new(&mut picture, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    folder.write("large.png", picture);
    for name in ["pattern.zip", "rule.zip", "large.png"] {
        let refusal = folder.run(&format!("run {name}")).expect(2).err;
        assert!(refusal.contains("limit"), "{refusal}");
    }
}

#[test]
fn a_picture_comes_back_as_its_cells() {
    let folder = Folder::new();
    folder.write("Drift.rule", DRIFT);
    folder.write("p.rle", PATTERN);
    for (source, flags, cells) in [
        ("glider", "", "bo$2bo$3o!"),
        ("glider --palette light", "", "bo$2bo$3o!"),
        ("p.rle", "--rule Drift", "A.B!"),
    ] {
        folder.report(&format!("{source} --size 12 --generations 0 --scale 1 --output p.png"));
        let end = ending(&folder, &format!("p.png {flags} --generations 0"));
        assert!(end.contains(cells), "{source}: {end}");
    }
}

#[test]
fn mcell_gives_its_board_and_a_state_that_the_rule_lacks_is_one() {
    let folder = Folder::new();
    folder.write("p.mcl", "#MCell 4.20\r\n#GAME Generations\r\n#RULE /2/3\r\n#BOARD 10x8\r\n#WRAP 1\r\n#D Words\r\n#L 2.AB2\r\n#L $2.aCA\r\n");
    let end = ending(&folder, "p.mcl --generations 0");
    assert!(
        end.contains("Pos=-1,-1") && end.contains("#C Words") && end.contains(":T10,8\nAB2$2A!"),
        "{end}"
    );
}

#[test]
fn impossible_rules_and_grids_are_refused_by_name() {
    let folder = Folder::new();
    folder.write("Bad.rule", DRIFT.replace("Drift", "Bad").replace("a,b,c,b", "a,b,d,b"));
    for (arguments, cause) in [
        ("--rule Bad.rule", "line 9"),
        ("--rule Hutton32", "von Neumann"),
        ("--rule R2,C2,S2,B3,NL", "triangular"),
        ("--rule Bosco:K20,20", "plain torus"),
        ("--rule Bosco --size 9", "at least 10 cells"),
        ("--rule Bosco --engine hashlife", "hashlife cannot"),
        ("glider --rule Life:T0,20 --engine hashlife", "tube 20 high"),
        ("--edges sphere --size 20x30", "square"),
    ] {
        let refusal = folder.run(&format!("run {arguments} --generations 1")).expect(2).err;
        assert!(refusal.contains(cause), "{arguments}: {refusal}");
    }
}

#[test]
fn a_run_does_not_log_over_its_archive_or_its_rule_file() {
    let folder = Folder::new();
    folder.write("Drift.rule", DRIFT);
    folder.write("p.zip", archive(&[("p.rle", PATTERN.as_bytes())]));
    for input in ["p.zip", "Drift.rule"] {
        let run = format!("run p.zip/p.rle --rule Drift.rule --generations 1 --stats {input}");
        assert!(folder.run(&run).expect(2).err.contains("named twice"));
    }
}
