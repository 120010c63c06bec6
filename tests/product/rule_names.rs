//! A rule table is known by what it does, whatever it is called.

use crate::support::{Ended, Folder};

/// A table in which every cell takes the state of the one to its west, or else to its east.
fn drift(name: &str, is_eastward: bool) -> String {
    let new_state = if is_eastward { 'b' } else { 'c' };
    format!(
        "@RULE {name}\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n\
         var a={{0,1}}\nvar b={{a}}\nvar c={{a}}\na,b,c,{new_state}\n"
    )
}

/// Where a run leaves a lone cell.
#[track_caller]
fn column(folder: &Folder, arguments: &str) -> String {
    let rle = folder.run(&format!("run {arguments} --output -")).expect(0).out;
    assert!(rle.contains("\no!"), "{arguments}: {rle}");
    rle.split(['=', ',']).nth(1).unwrap().into()
}

#[test]
fn a_table_with_a_built_in_rule_s_name_is_used_and_is_saved() {
    for name in ["Life", "W30", "B3S23", "LifeHistory", "HighLife"] {
        let folder = Folder::new();
        folder.write(&format!("{name}.rule"), drift(name, true));
        folder.write("named.rle", format!("x = 1, y = 1, rule = {name}\no!"));
        folder.write("spelled.rle", "x = 1, y = 1, rule = B3/S23\no!");
        assert_eq!(column(&folder, &format!("spelled.rle --rule {name} --generations 3")), "3");
        assert_eq!(folder.report("spelled.rle --generations 1")["population"], 0);
        let files = ["out.tlife", "out.rle", "out.mc"];
        for file in files {
            folder.report(&format!("named.rle --generations 2 --output {file}"));
        }
        std::fs::remove_file(folder.path(&format!("{name}.rule"))).unwrap();
        for file in files {
            assert_eq!(
                column(&folder, &format!("{file} --generations 3")),
                "5",
                "{name} in {file}"
            );
        }
    }
}

#[test]
fn a_name_that_would_end_a_header_s_rule_is_saved_as_one_that_does_not() {
    let folder = Folder::new();
    folder.write("odd.rule", drift("a:b,", true));
    folder.write("cell.rle", "o!");
    for file in ["out.rle", "out.mc", "out.tlife"] {
        folder.report(&format!("cell.rle --rule odd.rule --generations 2 --output {file}"));
        assert_eq!(column(&folder, &format!("{file} --generations 3")), "5", "{file}");
    }
}

#[test]
fn golly_s_tables_of_built_in_rules_leave_those_in_use() {
    let folder = Folder::new();
    for rule in ["Life", "LifeHistory"] {
        let mut command =
            folder.command(&format!("run block --rule {rule} --generations 1 --census --json"));
        let ended = Ended::of(command.env("TERALIFE_RULES", "/usr/share/golly/Rules")).expect(0);
        assert_eq!((ended.json()["census"][0]["name"].as_str(), &*ended.err), (Some("block"), ""));
    }
}

#[test]
fn a_checkpoint_goes_on_under_a_reworded_table_and_not_under_a_changed_one() {
    let folder = Folder::new();
    folder.write("cell.rle", "o!");
    let run = |table: String, generations: u32| {
        folder.write("my.rule", table);
        let arguments =
            format!("run cell.rle --rule my.rule --generations {generations} --checkpoint c.tlife");
        (folder.run(&arguments).expect(0).err, column(&folder, "c.tlife --generations 0"))
    };
    run(drift("Drift", true), 2);
    let reworded =
        drift("Wind", true).replace("a,b,c,b", "# Each cell blows east.\na,0,c,0\na,1,c,1");
    let (notes, column) = run(reworded, 5);
    assert!(notes.contains("going on from generation 2") && column == "5", "{notes}");
    let (notes, column) = run(drift("Wind", false), 7);
    assert!(notes.contains("another rule") && column == "-7", "{notes}");
}

#[test]
fn a_sweep_does_not_reuse_the_rows_of_a_table_that_has_changed() {
    let folder = Folder::new();
    let sweep = |rule: &str, flags: &str| {
        let arguments =
            format!("sweep --rule {rule} --size 16 --runs 2 --generations 3 --json {flags}");
        let mut ended = folder.run(&arguments).expect(0);
        (ended.json()["summary"].take(), std::mem::take(&mut ended.err))
    };
    let rows = || folder.read("r.csv").lines().count() - 1;
    sweep("B3/S23", "--output r.csv");
    folder.write("Mine.rule", drift("Mine", true));
    let (drifting, _) = sweep("Mine", "--output r.csv");

    folder.write("Mine.rule", drift("Mine", true) + "# A comment\n");
    assert_eq!((sweep("./Mine.rule", "--output r.csv").0, rows()), (drifting.clone(), 4));
    folder.write("Mine.rule", drift("Mine", true).replace("a,b,c,b", "a,b,c,0"));
    let (dying, notes) = sweep("Mine", "--output r.csv");
    assert!(dying[0]["final_density_mean"] == 0.0 && dying != drifting && rows() == 6);
    assert!(notes.contains("another table_digest"), "{notes}");
    assert_eq!((sweep("B3/S23", "--output r.csv").0, rows()), (sweep("B3/S23", "").0, 6));
}

/// The digest in the fixture must stay that of the built-in table.
#[test]
fn a_stored_sweep_of_a_table_is_not_run_again() {
    let (folder, stored) = (Folder::new(), include_str!("../fixtures/sweep-v2.csv"));
    folder.write("r.csv", stored);
    folder
        .run("sweep --rule B3/S23,WireWorld --size 16 --runs 2 --generations 3 --output r.csv")
        .expect(0);
    assert_eq!(folder.read("r.csv"), stored);
}

#[test]
fn a_sweep_s_list_may_have_range_rules_and_paths() {
    let folder = Folder::new();
    folder.write("Mine.rule", drift("Mine", true));
    let rules = ["R2,C2,S6-9,B7-8,NN", "B3/S23", "R2,C0,M1,S6..11,B7..9,NM", "Mine"];
    let list = rules.join(",") + ".rule";
    let sweep =
        format!("sweep --rule {list} --size 16 --runs 1 --generations 3 --output r.csv --json");
    // The second sweep reads the first's rows back.
    for _ in 0..2 {
        let report = folder.run(&sweep).expect(0).json();
        let rows = report["summary"].as_array().unwrap();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["rule"])), rules);
        assert_eq!(folder.read("r.csv").lines().count(), 1 + rules.len());
    }
}
