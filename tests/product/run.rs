//! `teralife run` and the other commands, when all goes well.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{ENGINES, Ended, Folder, without_adapters};

#[test]
fn published_populations_are_reproduced() {
    let folder = Folder::new();
    for engine in ENGINES {
        let pentomino =
            folder.report(&format!("r-pentomino --size 1024 --generations 1103 --engine {engine}"));
        assert_eq!(pentomino["population"], 116);
        let acorn = folder.report(&format!("acorn --generations 5206 --engine {engine}"));
        assert_eq!(acorn["population"], 633);
    }
}

#[test]
fn a_glider_on_33_by_35_is_home_after_4620_and_not_before() {
    let folder = Folder::new();
    for engine in ENGINES {
        let digest = |generations| {
            folder.report(&format!(
                "glider --size 33x35 --generations {generations} --engine {engine}"
            ))["digest"]
                .take()
        };
        assert_eq!(digest(4620), digest(0));
        assert!(
            [4 * 33, 4 * 35, 4616].into_iter().all(|generations| digest(generations) != digest(0))
        );
    }
}

#[test]
fn the_report_has_the_promised_keys() {
    let mut report = Folder::new().report(
        "--size 37x11 --cells 123 --seed 5 --rule 23/36 --edges dead --generations 0 --engine gpu",
    );
    assert!(report["adapter"].take().is_string() && report["seconds"].take().is_number());
    assert_eq!(report["digest"].take().as_str().map(str::len), Some(16));
    let expected = json!({
        "width": 37, "height": 11, "rule": "B36/S23", "edges": "dead", "seed": 5, "generation": 0,
        "population": 123, "digest": null, "engine": "gpu", "adapter": null, "seconds": null,
        "cell_updates_per_second": 0.0, "slabs": 1, "ranks": 1, "bounds": [-18, -5, 37, 11],
    });
    assert_eq!(report, expected);
}

/// People keep seeds and digests, so neither may ever change. The file is this soup, saved.
#[test]
fn a_seed_gives_the_same_soup_and_digest_in_every_release() {
    let folder = Folder::new();
    folder.write("kept.rle", include_str!("../fixtures/soup-seed-7.rle"));
    for engine in ENGINES {
        for world in ["kept.rle", "--size 150x6 --seed 7 --density 30%"] {
            assert_eq!(
                folder.report(&format!("{world} --generations 0 --engine {engine}"))["digest"],
                "a9ce1e182d5d8f89"
            );
        }
    }
}

#[test]
fn a_random_seed_is_printed_and_makes_the_soup_again() {
    let folder = Folder::new();
    let first = folder.run("run --size 99 --generations 3 --json").expect(0);
    let seed = &first.json()["seed"];
    assert!(first.err.contains(&format!("--seed {seed}")));
    assert_eq!(
        folder.report(&format!("--size 99 --generations 3 --seed {seed}"))["digest"],
        first.json()["digest"]
    );
}

#[test]
fn print_writes_the_board_and_nothing_else() {
    let printed = Folder::new().run("run glider --size 5x4 --generations 0 --print").expect(0);
    assert_eq!(printed.out, "     \n  O  \n   O \n OOO \n");
}

#[test]
fn a_flag_beats_the_file_and_the_file_beats_the_default() {
    let folder = Folder::new();
    folder.write("a.rle", "#CXRLE Gen=7\nx = 3, y = 1, rule = B36/S23:P30,20\n3o!");
    folder.write("wide.rle", "3000o!");
    folder.write("klein.rle", "x = 1, y = 1, rule = NoSuchRule:Q9,9\no!");
    for (arguments, expected) in [
        ("a.rle", json!([30, 20, "B36/S23", "dead", 8])),
        ("a.rle --size 9 --edges torus", json!([9, 9, "B36/S23", "torus", 8])),
        ("a.rle --rule Seeds", json!([30, 20, "B2/S", "dead", 8])),
        ("a.rle --rule Life:T8,0", json!([8, null, "B3/S23", "torus", 8])),
        ("wide.rle", json!([null, null, "B3/S23", "none", 1])),
        ("wide.rle --edges torus", json!([6000, 4096, "B3/S23", "torus", 1])),
        ("klein.rle --rule Life:T9", json!([9, 9, "B3/S23", "torus", 1])),
    ] {
        let report = folder.report(&format!("{arguments} --generations 1"));
        assert_eq!(
            json!(["width", "height", "rule", "edges", "generation"].map(|key| &report[key])),
            expected
        );
    }
}

#[test]
fn a_saved_run_goes_on_as_an_unbroken_one() {
    let folder = Folder::new();
    for rule in ["Life", "B03/S23", "345/2/4"] {
        let world = format!("--size 301x77 --seed 1 --rule {rule}");
        folder.report(&format!("{world} --generations 13 --output half.rle --engine gpu"));
        assert!(folder.read("half.rle").lines().all(|line| line.len() <= 70));
        let (resumed, unbroken) = (
            folder.report("half.rle --generations 20"),
            folder.report(&format!("{world} --generations 33")),
        );
        assert_eq!(
            [&resumed["digest"], &resumed["generation"]],
            [&unbroken["digest"], &unbroken["generation"]]
        );
    }
}

#[test]
fn a_pattern_can_be_piped_in_and_out() {
    let folder = Folder::new();
    let mut command = folder.command("run - --size 8 --generations 1 --output -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"OOO").unwrap();
    let saved = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(saved, "#CXRLE Pos=0,-1 Gen=1\nx = 1, y = 3, rule = B3/S23:T8,8\no$o$o!\n");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("run --seed 1 --engine cpu --generations 0 --print");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn with_no_driver_the_cpu_engine_runs_and_the_shader_says_what_to_install() {
    let folder = Folder::new();
    let ran =
        Ended::of(without_adapters(&mut folder.command("run --size 600 --generations 4 --json")))
            .expect(0);
    assert!(ran.json()["engine"] == "cpu" && ran.err.contains("no hardware GPU"));
    let refused = Ended::of(without_adapters(&mut folder.command("--verify"))).expect(1);
    assert!(refused.err.contains("mesa-vulkan-drivers") && refused.err.contains("libegl1"));
}

#[test]
fn with_no_display_bare_teralife_says_so_and_gives_a_demonstration() {
    let ran = Folder::new().run("").expect(0);
    assert!(ran.err.contains("no display") && ran.err.contains("apt install"), "{ran:?}");
    assert!(ran.out.contains("generation  1000"));
}

#[test]
fn the_lists_name_what_the_flags_take() {
    let folder = Folder::new();
    assert!(
        folder.run("patterns").expect(0).out.lines().any(|line| line.starts_with("gosper-gun"))
    );
    let adapters = folder.run("adapters").expect(0).out;
    assert!(adapters.contains("OpenGL"), "this test needs an OpenGL adapter");
    assert_eq!(folder.report("glider --size 9 --generations 4 --adapter opengl")["population"], 5);
}

#[test]
fn a_large_world_is_tuned_for_once_and_matches_the_cpu_engine() {
    let folder = Folder::new();
    let digest = |engine: &str| {
        folder.report(&format!("--size 65536x1100 --seed 1 --generations 277 --engine {engine}"))["digest"].take()
    };
    let written =
        || folder.path("cache/teralife/kernels.json").metadata().unwrap().modified().unwrap();
    let (first, tuned) = (digest("gpu"), written());
    assert_eq!([digest("gpu"), digest("cpu")], [first.clone(), first]);
    assert_eq!(written(), tuned);
}

#[test]
fn the_benchmark_reports_checked_rates() {
    let bench =
        Folder::new().run("bench --only sizes,baseline --max-size 1024 --json").expect(0).json();
    let rows = bench["results"].as_array().unwrap();
    let engines: Vec<_> = rows.iter().map(|row| row["engine"].as_str().unwrap()).collect();
    assert_eq!(engines, ["gpu", "cpu", "gpu", "cpu", "gpu", "cpu", "baseline"]);
    assert!(rows[4..].iter().all(|row| row["digest"] == rows[4]["digest"]));
}

/// A glider stands in for each giant.
#[test]
fn the_benchmark_times_the_giants_of_a_folder_beside_golly_and_names_any_that_is_missing() {
    let folder = Folder::new();
    assert!(folder.run("bench --only giants").expect(2).err.contains("--giants"));
    let bench = "bench --only giants --giants . --json";
    for name in ["waterbear", "pi", "caterpillar", "centipede", "gemini"] {
        assert!(folder.run(bench).expect(2).err.contains(&format!("{name}.mc.gz")));
        folder.run(&format!("run glider --generations 0 --output {name}.mc.gz")).expect(0);
    }
    folder.write("0hd-demonoid-p438852.mc.gz", "<html>");
    let damaged = folder.run("bench --only streams --giants .").expect(1);
    assert!(damaged.err.contains("no pattern"), "{}", damaged.err);
    let report = folder.run(bench).expect(0).json();
    let rows = report["plane"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["population"] == 5 && row["group"] == "giants"));
    assert_eq!(rows.iter().filter(|row| row["program"] == "HashLife").count(), 5);
}

#[test]
fn the_kernel_benchmark_times_every_shape_from_8_rows_up_and_checks_each() {
    let (folder, arguments) = (Folder::new(), "bench --only kernels --max-size 4096 --json");
    // This one writes nothing in strips of more than 1024 rows, and so is wrong at one height.
    let shader = include_str!("../../shaders/step.wgsl");
    let wrong = shader
        .replace("< strip.written_rows", "< strip.written_rows * u32(world.strip_rows <= 1024u)");
    folder.write("wrong.wgsl", wrong);
    let mut command = folder.command(arguments);
    let bench = Ended::of(command.env("TERALIFE_STEP_SHADER", "wrong.wgsl")).expect(3).json();
    let rows = bench["kernels"].as_array().unwrap();
    let heights = Vec::from_iter(rows.iter().map(|row| row["strip_rows"].as_u64().unwrap()));
    assert_eq!(heights, [8, 16, 32, 64, 128, 256, 512, 1024, 2048].repeat(3));
    for row in rows {
        assert_eq!(row["cell_updates_per_second"].is_null(), row["strip_rows"] == 2048, "{row}");
    }
    assert_eq!(rows.iter().filter(|row| row["chosen"] == true).count(), 1);
}

#[test]
fn the_benchmark_compares_ash_with_a_fresh_soup_and_gives_a_thin_worlds_memory() {
    let bench = Folder::new().run("bench --only ash,thin --max-size 4096 --json").expect(0).json();
    let rows = bench["results"].as_array().unwrap();
    let worlds: Vec<_> =
        rows.iter().step_by(2).map(|row| (row["side"].as_u64(), row["height"].as_u64())).collect();
    assert_eq!(
        worlds,
        [(Some(4096), None), (Some(1), Some(1_000_000)), (Some(1_000_000), Some(1))]
    );
    assert!(rows[..2].iter().all(|row| row["times_fresh_soup"].is_f64()));
    assert!(rows[2..].iter().all(|row| row["bytes"].as_u64().unwrap() < 100 << 20));
}

#[test]
fn every_command_has_examples_in_its_help_and_is_completed() {
    let folder = Folder::new();
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| folder.run(&format!("completions {shell}")).expect(0).out);
    for command in [
        "",
        "run",
        "term",
        "serve",
        "identify",
        "search",
        "sweep",
        "balls",
        "bench",
        "patterns",
        "adapters",
        "completions",
    ] {
        assert!(
            folder.run(&format!("{command} --help")).expect(0).out.contains("Examples:\n"),
            "{command}"
        );
        assert!(
            scripts
                .iter()
                .all(|script| script.contains(command) && script.contains("until-stable"))
        );
    }
}
