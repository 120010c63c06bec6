//! Statistics, periods, `identify`, the census and `sweep`.

use serde_json::{Value, json};

use crate::support::{ENGINES, Folder};

fn table(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split(',').collect()).collect()
}

#[test]
fn statistics_follow_the_r_pentomino_on_both_engines() {
    let folder = Folder::new();
    for engine in ENGINES {
        folder.report(&format!("r-pentomino --size 100 --generations 5 --every 2 --stats s.csv --births-and-deaths --engine {engine}"));
        // From a separate stepper of a few lines. The populations are 5, 6, 7, 9, 8 and 9.
        let rows = "0,5,0.0005,0,0\n2,7,0.0007,3,2\n4,8,0.0008,2,3\n5,9,0.0009,3,2\n";
        assert_eq!(
            folder.read("s.csv"),
            format!("generation,population,density,births,deaths\n{rows}")
        );
    }
}

/// On a grid the engines count within their passes. The plane's sparse engine stops for each row.
#[test]
fn close_rows_on_a_grid_are_those_of_a_run_that_stops_for_each() {
    let folder = Folder::new();
    let rows = |world: &str| {
        let run =
            format!("run acorn {world} --generations 200 --every 3 --births-and-deaths --stats -");
        let without_density = |row: &str| {
            let fields = Vec::from_iter(row.split(','));
            [fields[0], fields[1], fields[3], fields[4]].join(",")
        };
        Vec::from_iter(folder.run(&run).expect(0).out.lines().map(without_density))
    };
    let expected = rows("--engine sparse");
    assert_eq!(expected.len(), 69);
    for world in ["--engine cpu", "--engine gpu", "--engine cpu --slabs 3", "--edges klein"] {
        assert_eq!(rows(&format!("--size 300 {world}")), expected, "{world}");
    }
}

#[test]
fn logarithmic_rows_are_ten_to_a_power_of_ten_and_are_plotted() {
    let folder = Folder::new();
    let report = folder.report("r-pentomino --size 1024 --generations 1103 --every log --stats s.csv --plot s.svg --engine cpu");
    let text = folder.read("s.csv");
    let generations: Vec<_> = table(&text).iter().map(|row| row[0]).collect();
    assert_eq!(
        generations[1..].join(" "),
        "0 1 2 3 4 5 6 8 10 13 16 20 25 32 40 50 63 79 100 126 158 200 251 316 398 501 631 794 1000 1103"
    );
    assert!(text.contains("\n1103,116,") && report["population"] == 116);
    assert!(folder.read("s.svg").contains("<polyline"));
}

#[test]
fn known_patterns_settle_when_they_are_known_to() {
    let folder = Folder::new();
    for (flags, expected) in [
        ("pulsar --size 32 --until-stable --engine gpu --verify", json!([3, 0, 3])),
        ("diehard --size 128 --until-stable --stats s.csv", json!([1, 130, 131])),
        ("--size 9 --cells 0 --until-stable population", json!([1, 0, 1000])),
        ("glider --size 51x34 --until-stable", json!([408, 0, 408])),
        ("glider --size 51x34 --until-stable --generations 300", json!([null, null, 300])),
        ("r-pentomino --size 1500 --until-stable=population", json!([1, 1103, 2103])),
    ] {
        let report = folder.report(flags);
        assert_eq!(
            json!([report["period"], report["stable_since"], report["generation"]]),
            expected,
            "{flags}"
        );
    }
    assert_eq!(folder.read("s.csv").lines().count(), 1 + 132);
}

#[test]
fn patterns_are_identified_as_the_literature_has_them() {
    let folder = Folder::new();
    folder.write("up.rle", "3o$o$bo!");
    folder.write("preblock.rle", "2o$o!");
    folder.write("brain.rle", "x = 2, y = 2, rule = /2/3\n2A$2B!");
    for (pattern, expected) in [
        ("glider", json!(["spaceship", 4, 1, 1, "c/4 diagonal", "xq4_153", 0])),
        ("up.rle", json!(["spaceship", 4, -1, -1, "c/4 diagonal", "xq4_153", 0])),
        ("brain.rle", json!(["spaceship", 1, 0, -1, "c orthogonal", "xq1_03_3", 0])),
        ("pentadecathlon", json!(["oscillator", 15, 0, 0, null, "xp15_4r4z4r4", 0])),
        ("preblock.rle", json!(["still life", 1, 0, 0, null, "xs4_33", 1])),
        ("diehard", json!(["dies out", null, 0, 0, null, null, 130])),
        ("gosper-gun", json!(["none", null, 0, 0, null, null, null])),
    ] {
        let found = folder.run(&format!("identify {pattern} --json")).expect(0).json();
        let keys = ["kind", "period", "dx", "dy", "speed", "apgcode", "stable_since"];
        assert_eq!(Value::from_iter(keys.map(|key| found[key].clone())), expected, "{pattern}");
    }
    assert!(folder.run("identify lwss").expect(0).out.contains("c/2 orthogonal"));
}

#[test]
fn the_r_pentominos_census_is_the_published_one() {
    let report = Folder::new().report("r-pentomino --size 1024 --generations 1200 --census");
    let objects = report["census"].as_array().unwrap().iter();
    let mut found: Vec<_> = objects
        .map(|object| format!("{} {}", object["count"], object["name"].as_str().unwrap()))
        .collect();
    found.sort();
    assert_eq!(found.join(", "), "1 boat, 1 loaf, 1 ship, 4 beehive, 4 blinker, 6 glider, 8 block");
    assert_eq!(report["other_cells"], 0);
}

#[test]
fn a_sweep_plots_the_settling_time_if_it_waits_for_that() {
    let folder = Folder::new();
    let sweep = "sweep --size 8..32 --runs 3 --plot time.svg --plot-of settling-time";
    folder.run(&format!("{sweep} --until-stable")).expect(0);
    let plot = folder.read("time.svg");
    for label in ["width (log scale)", "settling time in generations (log scale)", "20", "100"] {
        assert!(plot.lines().any(|line| line == label), "{label}");
    }
    folder.run(&format!("{sweep} --generations 9")).expect(2);
    assert_eq!(folder.read("time.svg"), plot);
}

#[test]
fn a_sweep_goes_on_from_half_a_row_and_any_row_can_be_replayed() {
    let folder = Folder::new();
    let sweep = "sweep --density 0.1..0.3:0.1 --size 24,20x30 --rule Life,B36/S23 --runs 3 --until-stable --output runs.csv --summary s.csv --plot s.svg";
    folder.run(sweep).expect(0);
    let (whole, summary) = (folder.read("runs.csv"), folder.read("s.csv"));
    assert_eq!((whole.lines().count(), summary.lines().count()), (1 + 36, 1 + 12));

    let cut = whole[..whole.len() / 2].rfind('\n').unwrap();
    folder.write("runs.csv", &whole[..cut + 20]);
    folder.run(sweep).expect(0);
    let resumed = folder.read("runs.csv");
    assert!(resumed.starts_with(&whole[..cut]) && resumed.lines().count() == 1 + 36);
    assert_eq!(folder.read("s.csv"), summary);

    for row in table(&resumed).iter().skip(1).step_by(7) {
        let [width, height, rule, _, _, density, seed, ..] = row[..] else { panic!("{row:?}") };
        let report = folder.report(&format!("--size {width}x{height} --rule {rule} --density {density} --seed {seed} --until-stable --engine cpu"));
        assert_eq!(
            (report["digest"].as_str().unwrap(), &*report["stable_since"].to_string()),
            (row[14], row[13])
        );
    }
}

#[test]
fn the_runs_of_an_ensemble_end_as_each_does_alone() {
    let folder = Folder::new();
    for (engine, shared) in [("cpu", "--edges dead"), ("gpu", "--max-age 5"), ("auto", "")] {
        let shared = format!("--generations 33 {shared}");
        let rules = if engine == "gpu" { "Life,B2-a/S12" } else { "Life,345/2/4" };
        let lists = format!("--density 0.2,0.7 --size 9,130x20 --rule {rules}");
        // The second sweep's ensembles have gaps, where the file has rows already.
        for seeds in ["3..30:3", "1..30"] {
            let own = format!("--seed {seeds} --engine {engine} --output {engine}.csv");
            folder.run(&format!("sweep {lists} {shared} {own}")).expect(0);
        }
        let text = folder.read(&format!("{engine}.csv"));
        let rows = table(&text);
        assert_eq!(rows.len(), 1 + 8 * 30);
        for row in rows.iter().skip(1).step_by(13) {
            let [width, height, rule, _, _, density, seed, ..] = row[..] else { panic!("{row:?}") };
            let alone = folder.report(&format!("--size {width}x{height} --rule {rule} --density {density} --seed {seed} {shared} --engine cpu"));
            assert_eq!(alone["digest"], row[14], "{row:?}");
            assert_eq!(alone["population"].to_string(), row[10], "{row:?}");
        }
    }
}

#[test]
fn a_version_1_sweep_is_summed_up_without_being_run_again() {
    let folder = Folder::new();
    // Its final densities are made up: 0.1, 0.2 and 0.6.
    folder.write("runs.csv", include_str!("../fixtures/sweep-v1.csv"));
    let report = folder
        .run("sweep --size 10 --runs 3 --generations 5 --output runs.csv --json")
        .expect(0)
        .json();
    let [mean, error] = ["final_density_mean", "final_density_stderr"]
        .map(|key| report["summary"][0][key].as_f64().unwrap());
    assert!(
        (mean - 0.3).abs() < 1e-12 && (error - (0.07f64 / 3.0).sqrt()).abs() < 1e-12,
        "{report}"
    );
}

#[test]
fn a_half_full_soup_settles_to_the_published_density() {
    let report = Folder::new()
        .run("sweep --density 50% --runs 100 --generations 15000 --json")
        .expect(0)
        .json();
    assert!(
        (report["summary"][0]["final_density_mean"].as_f64().unwrap() - 0.0287).abs() < 0.0005,
        "{report}"
    );
}

#[test]
fn bad_experiments_are_refused_before_any_file_is_touched() {
    let folder = Folder::new();
    folder.write("mine.csv", "my,own\n");
    for (arguments, cause) in [
        ("run --size 8 --stats mine.csv", "--generations"),
        ("run --generations 1 --stats mine.csv --every 0", "from 1 up"),
        ("run --generations 1 --stats mine.csv --plot p.png", ".svg"),
        ("run --generations 1 --stats mine.csv --census --rule WireWorld", "two-state"),
        ("run --generations 1 --stats mine.csv --record r.gif --scale 9", "past the limit"),
        ("run --generations 1 --record r.png --output r.png", "named twice"),
        ("run mine.csv --generations 1 --stats mine.csv", "named twice"),
        ("run --size 9 --edges dead --generations 1 --output p.png --region 50,50,5", "outside"),
        ("sweep --generations 1 --summary -", "are files"),
        ("run --generations 1 --checkpoint c.rle", ".tlife"),
        ("run --generations 1 --output p.png --scale 1.5", "whole pixels"),
        ("run acorn --follow --record r.gif", "does not repeat"),
        ("sweep --generations 1 --output mine.csv", "not a sweep's file"),
        ("sweep --generations 1 --density 0.5..0.1", "low to high"),
        ("sweep --generations 1 --runs 1000000 --size 8,9", "past the limit"),
    ] {
        let refusal = folder.run(arguments).expect(2).err;
        assert!(refusal.contains(cause), "{arguments}: {refusal}");
    }
    assert!(folder.read("mine.csv") == "my,own\n" && !folder.path("r.gif").exists());
}

#[test]
fn a_sweep_gives_no_mean_settling_time_unless_every_run_settled() {
    let folder = Folder::new();
    let summary = |cap: u32| {
        let sweep = format!(
            "sweep --size 64 --runs 12 --until-stable --generations {cap} --json --output {cap}.csv"
        );
        folder.run(&sweep).expect(0).json()["summary"][0].take()
    };
    let (short, long) = (summary(900), summary(100_000));
    assert!((1..12).contains(&short["settled"].as_u64().unwrap()), "{short}");
    assert!(short["stable_since_mean"].is_null() && short["stable_since_stderr"].is_null());
    assert!(long["stable_since_mean"].is_f64() && long["first_repeat_mean_at_least"].is_null());
    // A run that settles ends at its first repeat.
    let ends = folder.read("100000.csv");
    let ends =
        ends.lines().skip(1).map(|row| row.split(',').nth(9).unwrap().parse::<f64>().unwrap());
    let expected = ends.map(|end| end.min(900.0)).sum::<f64>() / 12.0;
    assert!((short["first_repeat_mean_at_least"].as_f64().unwrap() - expected).abs() < 1e-6);
}

#[test]
fn identify_says_that_its_answer_is_for_the_plane_if_the_file_has_edges() {
    let folder = Folder::new();
    for file in ["torus.rle", "torus.tlife"] {
        folder.run(&format!("run block --size 16 --generations 0 --output {file}")).expect(0);
        assert!(folder.run(&format!("identify {file}")).expect(0).out.contains("--until-stable"));
    }
    assert!(folder.run("identify block --json").expect(0).json().get("note").is_none());
}
