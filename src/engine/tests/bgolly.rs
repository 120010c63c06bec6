//! Random tables, range rules and twisted grids, against bgolly.

use std::fs;
use std::process::Command;

use crate::engine::EngineKind;
use crate::grid::Fill;
use crate::simulation::{Setup, fields::Field};
use crate::testing::{self, placeless_cells};

/// Has both programs step a soup, and asserts that they agree. `table` is the text of a rule called
/// `Random`, and `algorithm` is bgolly's. Returns whether any cell is left: a test whose soups all
/// died would show little.
fn check(rule: &str, table: &str, algorithm: &str, seed: u64) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("Random.rule"), table).unwrap();
    let mut setup = Setup::new().seed(seed).fill(Fill::Density(0.35)).engine(EngineKind::Cpu);
    setup
        .set(Field::Rule, &rule.replace("Random", &path("Random.rule").to_string_lossy()))
        .unwrap();
    let mut ours = setup.build().unwrap();
    ours.save(path("start.rle")).unwrap();
    let flags = ["-q", "-q", "-s", "./", "-a", algorithm, "-m", "6", "-o", "end.rle", "start.rle"];
    let output = Command::new("bgolly").args(flags).current_dir(folder.path()).output();
    let output = output.expect("this test needs bgolly, which scripts/test installs");
    assert!(output.status.success(), "{rule}: {output:?}\n{table}");
    ours.step(6).unwrap();
    let theirs = Setup::new().pattern(path("end.rle")).edges(crate::Edges::None).build();
    let our_cells = placeless_cells(ours.reader());
    assert!(our_cells == placeless_cells(theirs.unwrap().reader()), "{rule}, seed {seed}\n{table}");
    our_cells.is_some()
}

#[test]
fn random_tables_agree() {
    let leaves_cells =
        |&seed: &u64| check("Random:T41,30", &testing::random_table(seed), "RuleLoader", seed);
    assert!((0..60).filter(leaves_cells).count() > 40);
}

#[test]
fn a_table_s_last_symmetries_apply_to_all_its_transitions() {
    for (first, last) in [("rotate4", "none"), ("none", "rotate4reflect"), ("rotate8", "permute")] {
        let table = format!(
            "@RULE Random\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:{first}\n\
             0,1,1,0,1,0,0,0,0,1\nsymmetries:{last}\n1,1,0,1,0,0,0,0,0,0\n"
        );
        assert!(check("Random:T41,30", &table, "RuleLoader", 1));
    }
}

#[test]
fn random_range_rules_agree() {
    let leaves_cells = |&seed: &u64| {
        let rule = testing::random_range_rule(seed, "MNC", 20);
        let edges = ["T", "P"][seed as usize % 2];
        check(&format!("{rule}:{edges}150,61"), "", "Larger than Life", seed)
    };
    assert!((0..60).filter(leaves_cells).count() > 20);
}

#[test]
fn twisted_grids_agree() {
    for grid in
        ["T20+3,17", "T20,17-5", "K20*,17", "K20,17*", "K20*+1,17", "K21,18*+1", "C20,17", "S20"]
    {
        assert!(check(&format!("B3/S2-i34q:{grid}"), "", "QuickLife", 1));
        assert!(check(
            &format!("Random:{grid}"),
            &crate::rule::BUILT_IN[0].1.replace("WireWorld", "Random"),
            "RuleLoader",
            2
        ));
    }
}
