//! The unbounded plane, from the command line.

use serde_json::json;

use crate::support::Folder;

const ENGINES: [&str; 6] = ["auto", "sparse", "hashlife", "stream", "cpu", "gpu"];

/// The JSON report as text, since its numbers may be past what a `Value` holds.
fn on_the_plane(folder: &Folder, arguments: &str) -> String {
    folder.run(&format!("run --edges none --json {arguments}")).expect(0).out
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part} in {text}");
}

/// The populations are LifeWiki's.
#[test]
fn methuselahs_end_as_published_with_one_digest_on_every_engine() {
    let folder = Folder::new();
    for (pattern, generations, population) in [("acorn", 5206, 633), ("r-pentomino", 1103, 116)] {
        let reports = ENGINES.map(|engine| {
            folder.report(&format!(
                "{pattern} --generations {generations} --engine {engine} --verify"
            ))
        });
        for report in &reports {
            assert_eq!(
                (&report["population"], &report["digest"]),
                (&population.into(), &reports[0]["digest"])
            );
            assert!(
                report["width"].is_null()
                    && report["edges"] == "none"
                    && report["verified"] == true
            );
        }
    }
}

/// The gun has 36 cells, and adds a glider of 5 every 30 generations.
#[test]
fn counts_past_64_bits_are_exact_in_reports_statistics_and_files() {
    let folder = Folder::new();
    let population = format!("5{}36", "0".repeat(27));
    let report = on_the_plane(
        &folder,
        "gosper-gun --generations 3e30 --stats gun.csv --every 15e29 --output gun.mc",
    );
    assert_has(&report, &format!(r#""generation":3{},"population":{population},"#, "0".repeat(30)));
    assert_eq!(
        folder.read("gun.csv").lines().last(),
        Some(&*format!("3{},{population},", "0".repeat(30)))
    );
    let world = |report: &str| report.split("engine").next().map(String::from);
    on_the_plane(&folder, "gun.mc --generations 0 --output gun.tlife");
    assert_eq!(world(&on_the_plane(&folder, "gun.tlife --generations 0")), world(&report));

    for flags in ["--output gun.rle", "--output gun.cells", "--print", "--census"] {
        assert_has(
            &folder.run(&format!("run gun.tlife --generations 0 {flags}")).expect(2).err,
            ".mc",
        );
    }
    assert!(!folder.path("gun.rle").exists());
}

#[test]
fn version_2_of_tlife_opens_whole() {
    let folder = Folder::new();
    folder.write("v2.tlife", include_bytes!("../fixtures/plane-v2.tlife"));
    let opened = folder.run("run v2.tlife --generations 4 --json").expect(0).out;
    let (generation, place) = ((1u128 << 70) + 4, 1u128 << 68);
    assert_has(
        &opened,
        &format!(
            r#""max_age":9,"seed":null,"generation":{generation},"population":5,"bounds":[{place},{place},3,3]"#
        ),
    );
}

#[test]
fn a_soup_is_the_patch_that_it_is_on_a_torus() {
    let folder = Folder::new();
    let printed = |edges| {
        folder
            .run(&format!("run --size 131x70 --seed 3 --generations 0 --print --edges {edges}"))
            .expect(0)
            .out
    };
    assert_eq!(printed("none"), printed("torus"));
}

/// The acorn's gliders would meet on any torus of a usual size.
#[test]
fn a_pattern_is_on_the_plane_unless_it_is_given_a_grid() {
    let folder = Folder::new();
    let ended = folder.run("run acorn --generations 30000 --json --output a.rle").expect(0);
    assert_eq!((&ended.json()["population"], &*ended.err), (&633.into(), ""));
    assert_has(&folder.read("a.rle"), "rule = B3/S23\n");
    for (flags, edges) in [("--size 99", "torus"), ("--edges dead", "dead")] {
        assert_eq!(folder.report(&format!("acorn --generations 0 {flags}"))["edges"], edges);
    }

    folder.write("off.rle", "#CXRLE Pos=2046,-70000\nx = 3, y = 1\n3o!");
    for engine in ENGINES {
        let report = folder.report(&format!("off.rle --generations 100 --engine {engine}"));
        assert_eq!(report["bounds"], json!([2046, -70000, 3, 1]));
    }
}

/// A glider moves one cell each way in four generations.
#[test]
fn a_side_of_0_is_unbounded_and_is_saved_as_it_came() {
    let folder = Folder::new();
    folder.write("tube.rle", "x = 3, y = 3, rule = B3/S23:T0,20\nbo$2bo$3o!");
    for engine in ["auto", "cpu", "gpu"] {
        let report = folder.report(&format!("tube.rle --generations 20000 --engine {engine}"));
        assert_eq!(report["bounds"], json!([4999, -1, 3, 3]));
    }
    for suffix in [":T0,20", ":P30,0"] {
        for name in ["a.rle", "a.mc", "a.tlife"] {
            folder.report(&format!("lwss --rule Life{suffix} --generations 8 --output {name}"));
            assert_eq!(folder.report(&format!("{name} --generations 0"))["grid"], suffix);
        }
    }
}

#[test]
fn a_run_stops_when_its_pattern_has_settled() {
    let folder = Folder::new();
    for (pattern, since, population) in [("acorn", 5206, 633), ("r-pentomino", 1103, 116)] {
        let report = folder.report(&format!("{pattern} --until-stable"));
        assert_eq!([&report["stable_since"], &report["population"]], [since, population]);
    }
    assert_eq!(folder.report("pulsar --until-stable")["period"], 3);
    let gun = folder.report("gosper-gun --until-stable --generations 20000");
    assert!(gun["stable_since"].is_null() && gun["generation"] == 20_000, "{gun}");
}

#[test]
fn verify_says_how_far_each_checker_came() {
    let folder = Folder::new();
    let verdict = |arguments: &str| {
        let report = folder.report(&format!("{arguments} --verify"));
        json!([report["engine"], report["verified"], report["checkers"]])
    };
    let reached = |engine, generation| json!({ "engine": engine, "generation": generation });
    assert_eq!(
        verdict("gosper-gun --generations 300"),
        json!(["gpu", true, [reached("sparse", 300), reached("hashlife", 300)]])
    );
    assert_eq!(
        verdict("--rule Bosco --size 40 --seed 1 --edges none --engine cpu --generations 9"),
        json!(["cpu", true, [reached("reference", 9)]])
    );

    // Only hashlife can go so far, and it is no independent check of itself.
    let far = folder.report("gosper-gun --generations 2^60 --verify");
    let [sparse, hashlife] = [0, 1].map(|index| far["checkers"][index]["generation"].as_u64());
    assert!(
        far["verified"] == false && sparse < Some(1 << 60) && hashlife == Some(1 << 60),
        "{far}"
    );
}

#[test]
fn experiments_and_pictures_work_on_the_plane() {
    let folder = Folder::new();
    let settled = folder.report("r-pentomino --until-stable=population --census");
    assert_eq!(settled["stable_since"], 1103);
    let count_of = |name: &str| {
        settled["census"].as_array().unwrap().iter().find(|object| object["name"] == name).unwrap()
            ["count"]
            .clone()
    };
    assert_eq!([count_of("glider"), count_of("block")], [6, 8]);

    folder.report(
        "gosper-gun --generations 2^80 --output a.png --record a.gif --frame-step 2^78 --plot a.svg --every log",
    );
    let picture =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(folder.path("a.png")).unwrap()))
            .read_info()
            .unwrap();
    assert!((1024..=2049).contains(&picture.info().width));
    assert_has(&folder.read("a.svg"), "population");
}

#[test]
fn a_checkpoint_on_the_plane_goes_on_to_the_same_world() {
    let folder = Folder::new();
    let run = |flags: &str| {
        folder.run(&format!("run --size 99 --seed 1 --edges none --json {flags}")).expect(0)
    };
    let keeping = "--checkpoint a.tlife --stats a.csv --every 2^69";
    run(&format!("{keeping} --generations 2^70"));
    let resumed = run(&format!("{keeping} --generations 2^71"));
    assert_has(&resumed.err, "going on from generation 1180591620717411303424");
    assert_eq!(resumed.json()["digest"], run("--generations 2^71").json()["digest"]);
    assert_eq!(folder.read("a.csv").lines().count(), 6);
}

#[test]
fn what_does_not_suit_the_world_is_refused_with_a_remedy() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("run glider --size 9 --engine hashlife --generations 1", "--edges none"),
        ("run glider --size 9 --generations 2^70", "--edges none"),
        ("run glider --generations 2^10001", "2^10000"),
        ("run glider --generations 1 --memory lots", "2GB"),
        (
            "run --size 2000 --edges none --engine sparse --memory 100KiB --generations 99",
            "hashlife",
        ),
        ("run glider --generations 2^70 --stats -", "--every log"),
        ("run glider --generations 2^70 --record a.gif", "--frame-step"),
        ("sweep --edges none --generations 1", "bounded"),
    ] {
        assert_has(&folder.run(flags).expect(2).err, cause);
    }
}

#[test]
fn a_glider_across_a_seam_is_identified_as_a_glider() {
    let folder = Folder::new();
    for suffix in [":T0,20", ":T20,20"] {
        folder.report(&format!("glider --rule Life{suffix} --generations 38 --output a.rle"));
        assert_has(&folder.read("a.rle"), "y = 20,");
        assert_eq!(folder.run("identify a.rle --json").expect(0).json()["name"], "glider");
    }
}

#[test]
fn a_run_that_outgrows_its_memory_keeps_its_checkpoint() {
    let folder = Folder::new();
    let run = "--size 9 --rule Seeds --edges none --seed 1 --generations 1500";
    let stopped = folder.run(&format!("run {run} --checkpoint a.tlife --engine cpu --memory 1MiB"));
    assert_has(&stopped.expect(2).err, "is kept in a.tlife");
    let resumed = folder.run(&format!("run {run} --checkpoint a.tlife --json")).expect(0);
    assert_has(&resumed.err, "going on from generation");
    assert_eq!(resumed.json()["digest"], folder.report(run)["digest"]);
}
