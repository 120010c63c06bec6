//! Whatever stops a run, each of its files is whole and true, and no earlier file is lost to a worse one.

use std::process::Stdio;

use crate::support::{Folder, Running, eventually, shell};

/// A soup under this rule never settles.
const ENDLESS: &str = "--size 512 --seed 1 --rule B34/S34 --engine cpu";

/// Starts a run, and waits until its file of statistics has so many lines.
fn start(folder: &Folder, arguments: &str, stats: &str, lines: usize) -> Running {
    let run = Running::start(
        folder.command(&format!("run {arguments}")).stdout(Stdio::null()).stderr(Stdio::null()),
    );
    eventually("rows", || {
        std::fs::read_to_string(folder.path(stats))
            .ok()
            .filter(|text| text.lines().count() >= lines)
    });
    run
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

#[test]
fn a_search_that_is_stopped_leaves_its_files_and_the_same_command_goes_on() {
    let folder = Folder::new();
    let run = format!(
        "{ENDLESS} --until-stable --stats k.csv --checkpoint k.tlife --record k.gif --scale 1/16"
    );
    assert_eq!(start(&folder, &run, "k.csv", 20).end_with("TERM"), Some(1));
    let stopped = folder.report("k.tlife --generations 0")["generation"].as_u64().unwrap();
    folder.report(&format!(
        "{ENDLESS} --generations {stopped} --stats a.csv --record a.gif --scale 1/16"
    ));
    assert_eq!(folder.read("k.csv"), folder.read("a.csv"));
    assert!(bytes(&folder, "k.gif") == bytes(&folder, "a.gif"));

    let last = stopped + 50;
    let again = folder.run(&format!("run {run} --generations {last} --json")).expect(0);
    assert!(again.err.contains(&format!("going on from generation {stopped}")), "{}", again.err);
    let unbroken = folder.report(&format!("{ENDLESS} --generations {last} --stats b.csv"));
    assert_eq!(
        (&again.json()["digest"], folder.read("k.csv")),
        (&unbroken["digest"], folder.read("b.csv"))
    );
    assert!(bytes(&folder, "k.old.gif") == bytes(&folder, "a.gif"));
}

#[test]
fn a_searchs_files_end_at_the_first_repeat() {
    let (folder, world) = (Folder::new(), "--size 40 --seed 1");
    for (every, kind) in [(1, "gif"), (7, "png")] {
        let files = |name| {
            format!(
                "--stats {name}.csv --every {every} --births-and-deaths --record {name}.{kind} --frame-step {every}"
            )
        };
        let last =
            &folder.report(&format!("{world} --until-stable {}", files("found")))["generation"];
        folder.report(&format!("{world} --generations {last} {}", files("known")));
        assert_eq!(folder.read("found.csv"), folder.read("known.csv"));
        assert!(
            bytes(&folder, &format!("found.{kind}")) == bytes(&folder, &format!("known.{kind}")),
            "{kind}"
        );
        let piped = folder.run(&format!(
            "run {world} --until-stable --stats - --every {every} --births-and-deaths"
        ));
        assert_eq!(piped.out, folder.read("known.csv"));
    }
}

#[test]
fn a_checkpoint_is_one_processs_and_another_runs_is_kept() {
    let folder = Folder::new();
    let run = "--size 512 --rule B34/S34 --checkpoint L.tlife --stats L.csv";
    let mut first = start(&folder, &format!("{run} --generations 1000000000"), "L.csv", 20);
    assert!(
        folder.run(&format!("run {run} --generations 5")).expect(2).err.contains("another process")
    );
    assert!(
        folder
            .run("run glider --generations 5 --stats L.csv")
            .expect(2)
            .err
            .contains("another process")
    );
    first.end_with("TERM");
    let stopped = folder.report("L.tlife --generations 0");

    // It had no --seed, so its own is taken over.
    let further = folder
        .report(&format!("{run} --generations {}", stopped["generation"].as_u64().unwrap() + 9));
    assert_eq!(further["seed"], stopped["seed"]);
    for (kept, other) in [
        ("L.old.tlife", "--seed 2 --generations 99999"),
        ("L.old2.tlife", "--seed 2 --generations 3"),
    ] {
        let before = bytes(&folder, "L.tlife");
        let ended = folder.run(&format!("run --size 64 --checkpoint L.tlife {other}")).expect(0);
        assert!(ended.err.contains(kept) && bytes(&folder, kept) == before, "{}", ended.err);
    }
    assert!(!folder.path("L.tlife.lock").exists());
}

#[test]
fn another_runs_statistics_are_refused_and_a_spreadsheets_are_continued() {
    let folder = Folder::new();
    folder.report("--size 64 --seed 1 --generations 250 --stats whole.csv --every 10");
    folder.report(
        "--size 64 --seed 1 --generations 100 --stats A.csv --every 10 --checkpoint A.tlife",
    );
    for every in [10, 7] {
        folder
            .report(&format!("--size 64 --seed 2 --generations 300 --stats B.csv --every {every}"));
        let before = folder.read("B.csv");
        assert!(
            folder
                .run("run A.tlife --generations 5 --stats B.csv")
                .expect(2)
                .err
                .contains("not of this run")
        );
        assert_eq!(folder.read("B.csv"), before);
    }
    let saved_again = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("A.csv", saved_again(folder.read("A.csv")).trim_end());
    folder.report("A.tlife --generations 150 --stats A.csv --every 10");
    assert_eq!(folder.read("A.csv"), saved_again(folder.read("whole.csv")));
}

#[test]
fn a_checkpoint_of_the_first_release_goes_on_and_keeps_rows_that_it_cannot_vouch_for() {
    let folder = Folder::new();
    folder.write("c.tlife", include_bytes!("../fixtures/checkpoint-v1.tlife"));
    let world = "--size 32 --seed 1 --every 10";
    folder.report(&format!("{world} --generations 20 --stats s.csv"));
    let (earlier, unbroken) = (
        folder.read("s.csv"),
        folder.report(&format!("{world} --generations 50 --stats whole.csv")),
    );
    // It is at generation 25, where there is no row to check.
    assert_eq!(
        folder.report("c.tlife --generations 25 --stats s.csv --every 10")["digest"],
        unbroken["digest"]
    );
    assert_eq!(
        [folder.read("s.csv"), folder.read("s.old.csv")],
        [folder.read("whole.csv"), earlier]
    );
}

#[test]
fn a_resumed_run_keeps_the_first_part_of_its_plot_and_tells_of_missing_rows() {
    let folder = Folder::new();
    folder.report(
        "--size 64 --seed 1 --generations 50 --stats s.csv --plot p.svg --checkpoint c.tlife",
    );
    let first_part = folder.read("p.svg");
    folder.report("c.tlife --generations 50 --plot p.svg --checkpoint c.tlife");
    assert_eq!(folder.read("p.old.svg"), first_part);
    let ended = folder.run("run c.tlife --generations 5 --stats s.csv").expect(0);
    assert!(ended.err.contains("no rows between generations 50 and 100"), "{}", ended.err);
}

#[test]
fn earlier_files_outlive_a_full_disk_a_kill_and_a_signal() {
    let folder = Folder::new();
    let files = "--stats s.csv --record f.gif --scale 1/8";
    folder.report(&format!("--size 64 --seed 5 --generations 9 {files}"));
    let (animation, rows) = (bytes(&folder, "f.gif"), folder.read("s.csv"));
    let endless = format!("{ENDLESS} --generations 999999999");

    // A limit on the size of files fails a write part of the way, as a full disk does.
    shell(&folder, &format!("trap '' XFSZ; ulimit -f 9; teralife run {endless} --record f.gif"))
        .expect(1);
    let full =
        shell(&folder, &format!("trap '' XFSZ; ulimit -f 9; teralife run {endless} --stats s.csv"))
            .expect(1);
    assert!(full.err.contains("s.old.csv") && folder.read("s.old.csv") == rows, "{}", full.err);
    assert!(folder.read("s.csv").ends_with('\n'));

    start(&folder, &format!("{endless} --stats k.csv --record f.gif"), "k.csv", 9).end_with("KILL");
    assert!(bytes(&folder, "f.gif") == animation);
    start(&folder, &format!("{endless} --stats t.csv --record f.gif"), "t.csv", 9).end_with("TERM");
    assert!(bytes(&folder, "f.old.gif") == animation && bytes(&folder, "f.gif") != animation);

    // A run that ends replaces its files, as it was told to.
    folder.report(&format!("--size 64 --seed 6 --generations 9 {files}"));
    assert!(!folder.path("s.old2.csv").exists() && !folder.path("f.old2.gif").exists());
}

#[test]
fn a_reader_that_leaves_ends_only_its_own_output() {
    let (folder, world) = (Folder::new(), "--size 64 --seed 1 --generations 50000");
    shell(
        &folder,
        &format!("set -o pipefail; teralife run {world} --stats - --output out.rle | head -2"),
    )
    .expect(0);
    assert_eq!(folder.report("out.rle --generations 0")["digest"], folder.report(world)["digest"]);
}

#[test]
fn a_file_that_the_shell_has_opened_is_added_to_and_a_link_is_followed() {
    let folder = Folder::new();
    let rle = folder.run("run glider --generations 0 --output -").out;
    for (output, redirection) in
        [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/5", "5>>")]
    {
        folder.write("log", "earlier\n");
        for flag in ["--output", "--stats"] {
            shell(&folder, &format!("teralife run glider --engine cpu --generations 0 {flag} {output} {redirection} log")).expect(0);
        }
        let log = folder.read("log");
        assert!(
            log.starts_with("earlier\n") && log.contains(&rle) && log.contains("\n0,5,"),
            "{log}"
        );
    }

    shell(&folder, "umask 022; mkdir in; ln -s in/real.rle link.rle; teralife run glider --generations 0 --output link.rle").expect(0);
    assert!(folder.path("link.rle").is_symlink() && folder.read("in/real.rle") == rle);
    assert_eq!(shell(&folder, "stat -c %a in/real.rle").out, "644\n");
}

#[test]
fn a_sweep_does_not_trust_a_rounded_density() {
    let folder = Folder::new();
    let summary = || {
        folder
            .run("sweep --size 30 --runs 3 --generations 20 --output r.csv --json")
            .expect(0)
            .json()["summary"]
            .take()
    };
    let exact = summary();
    let round = |(number, line): (usize, &str)| {
        let mut fields: Vec<_> = line.split(',').collect();
        fields[11] = if number == 0 { fields[11] } else { "0.2" };
        fields.join(",") + "\r\n"
    };
    folder.write("r.csv", folder.read("r.csv").lines().enumerate().map(round).collect::<String>());
    assert_eq!(summary(), exact);
}

#[test]
fn a_signal_ends_the_census_of_a_run_that_keeps_statistics() {
    let folder = Folder::new();
    let run = "--size 16384 --seed 1 --engine cpu --generations 1 --census --stats k.csv";
    assert_eq!(start(&folder, run, "k.csv", 3).end_with("TERM"), Some(1));
    assert_eq!(folder.read("k.csv").lines().count(), 3);
}
