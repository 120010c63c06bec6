//! `search`, the fates that `identify` finds, and the census of a sweep.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ended, Folder};

const LEXICON: &str = "/usr/share/golly/Help/Lexicon";
const PATTERNS: &str = "/usr/share/golly/Patterns";

pub fn search(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("search --json {arguments}")).expect(0).json()
}

fn count_of(report: &Value, name: &str) -> f64 {
    let census = report["census"].as_array().unwrap();
    census.iter().find(|find| find["name"] == name).unwrap()["count"].as_f64().unwrap()
}

/// Each tolerance is about four standard errors of 20,000 soups.
#[test]
fn life_soups_leave_catagolues_proportions_and_each_sample_has_its_object() {
    let folder = Folder::new();
    let report = search(&folder, "--soups 20000 --seed k_test --report finds.html");
    let objects = report["objects"].as_f64().unwrap();
    assert!((objects / 20_000.0 - 21.84).abs() < 0.8, "{objects}");
    for (name, share) in
        [("block", 0.309), ("blinker", 0.287), ("beehive", 0.164), ("glider", 0.088)]
    {
        assert!((count_of(&report, name) / objects - share).abs() < 0.004, "{name}");
    }

    // Hashlife runs the samples, and the census of a world finds the same objects in them.
    for find in report["census"].as_array().unwrap().iter().rev().take(5) {
        let soup = find["samples"][0].as_str().unwrap();
        let ash = folder.report(&format!("{soup} --engine hashlife --generations 32768 --census"));
        assert!(
            ash["census"].as_array().unwrap().iter().any(|own| own["apgcode"] == find["apgcode"]),
            "{find}"
        );
    }
    let longest = &report["longest_lived"][0];
    let end = folder.report(&format!(
        "{} --generations {}",
        longest["soup"].as_str().unwrap(),
        longest["lifespan"]
    ));
    assert_eq!(end["population"], longest["final_population"]);

    let page = folder.read("finds.html");
    assert!(page.contains("<animate") && !page.contains("<script") && !page.contains("http"));
    assert!(page.find("xq4_6frc").unwrap() < page.find("xq4_153").unwrap());
}

#[test]
fn the_findings_do_not_depend_on_the_threads_or_on_where_a_search_was_stopped() {
    let folder = Folder::new();
    let flags = "--rule B3/S2-i34q --symmetry D2_+1 --seed a";
    let whole = search(&folder, &format!("{flags} --soups 600"));
    for (threads, soups) in [("1", 7), ("5", 350), ("3", 600)] {
        let mut command =
            folder.command(&format!("search --json {flags} --soups {soups} --checkpoint c.json"));
        let report = Ended::of(command.env("RAYON_NUM_THREADS", threads)).expect(0).json();
        assert_eq!(report == whole, soups == 600);
    }
    let saved = folder.read("c.json");
    for (arguments, cause) in
        [("--soups 700", "another search"), (&format!("{flags} --soups 5"), "600 soups already")]
    {
        assert!(
            folder
                .run(&format!("search --checkpoint c.json {arguments}"))
                .expect(2)
                .err
                .contains(cause)
        );
    }
    assert_eq!(folder.read("c.json"), saved);
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_search_goes_on_with_the_same_command() {
    use crate::support::{Running, eventually};

    let folder = Folder::new();
    let mut notes = Vec::new();
    for _ in 0..2 {
        let log = fs::File::create(folder.path("log")).unwrap();
        let mut running = Running::start(
            folder
                .command("search --soups 1000000000")
                .stdout(std::process::Stdio::null())
                .stderr(log),
        );
        // Its threads start once it catches signals.
        let threads = format!("/proc/{}/task", running.0.id());
        let is_locked = || {
            fs::read_dir(folder.path("state/teralife/searches")).is_ok_and(|mut files| {
                files.any(|file| file.unwrap().path().extension().unwrap() == "lock")
            })
        };
        let count = || fs::read_dir(&threads).unwrap().count();
        eventually("a search", || {
            (is_locked() && count() > 1 + std::thread::available_parallelism().unwrap().get())
                .then_some(())
        });
        assert_eq!(running.end_with("INT"), Some(1));
        notes.push(folder.read("log"));
    }
    let done = notes[0].split("after ").nth(1).unwrap().split(" of").next().unwrap();
    assert!(notes[1].contains(&format!("going on from {done} soup")), "{notes:?}");
}

#[test]
fn a_checkpoint_of_version_1_is_kept_and_its_soups_are_counted_again() {
    let folder = Folder::new();
    // Were its findings added to, this count would show.
    let old = include_str!("../fixtures/search-v1.json").replace(":165,", ":9165,");
    folder.write("c.json", &old);
    let ended = folder.run("search --json --soups 40 --checkpoint c.json").expect(0);
    assert_eq!(ended.json(), search(&folder, "--soups 40 --seed k_v1"));
    assert!(ended.err.contains("20 soups of seed k_v1 another way"), "{}", ended.err);
    assert_eq!(folder.read("c.old.json"), old);
    assert!(folder.read("c.json").starts_with(r#"{"teralife_search":3,"#));
}

#[test]
fn a_checkpoint_of_version_2_goes_on() {
    let folder = Folder::new();
    folder.write("c.json", include_str!("../fixtures/search-v2.json"));
    let flags = "--rule B3-e/S23 --soups 40";
    let ended = folder.run(&format!("search --json {flags} --checkpoint c.json")).expect(0);
    assert!(ended.err.contains("going on from 10 soups"), "{}", ended.err);
    assert_eq!(ended.json(), search(&folder, &format!("{flags} --seed k_demo")));
}

#[test]
fn a_checkpoint_of_version_2_that_lacks_its_escaped_ships_is_kept_and_counted_again() {
    let folder = Folder::new();
    let old = include_str!("../fixtures/search-v2-exploded.json");
    folder.write("c.json", old);
    let flags = "--rule Seeds --soups 10";
    let found = search(&folder, &format!("{flags} --checkpoint c.json"));
    assert_eq!(found, search(&folder, &format!("{flags} --seed k_v2")));
    assert_ne!(found["escaped"], json!([]));
    assert_eq!(folder.read("c.old.json"), old);
}

/// The code is Catagolue's.
#[test]
fn a_soup_that_grows_has_its_switch_engine_and_its_ash_counted() {
    let folder = Folder::new();
    let code = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
    // The seventh soup of this root is k_test95146.
    let before = search(&folder, "--seed k_test9514 --soups 6");
    let report = search(&folder, "--seed k_test9514 --soups 7 --report finds.html");
    let census = report["census"].as_array().unwrap();
    let engine = census.iter().find(|find| find["apgcode"] == code).unwrap();
    assert_eq!([&engine["count"], &engine["period"]], [1, 144]);
    assert_eq!(engine["samples"], report["growing"]["samples"]);
    assert_eq!([&report["settled"], &report["growing"]["count"]], [6, 1]);
    assert!(folder.read("finds.html").contains(code));

    // The engine lays only blocks, so a census of the world has the same number of anything else.
    let world = folder.report("soup:C1:k_test95146 --generations 40000 --census");
    for name in ["blinker", "beehive"] {
        assert_eq!(count_of(&report, name) - count_of(&before, name), count_of(&world, name));
    }
    assert!(folder.run(&format!("identify {code}")).expect(2).err.contains("sample soups"));
}

/// The soup `k_demo505` has the common puffer and a ship of period 14, and `k_a41` has two puffers that
/// are nine rows apart.
#[test]
fn what_flies_with_a_puffer_leaves_its_code_alone() {
    let folder = Folder::new();
    let count = |report: &Value, prefix: &str| {
        let finds = report["census"].as_array().unwrap().iter();
        let own = finds.filter(|find| find["apgcode"].as_str().unwrap().starts_with(prefix));
        own.map(|find| find["count"].as_u64().unwrap()).sum::<u64>()
    };
    let report = search(&folder, "--rule B3-e/S23 --seed k_demo50 --soups 6");
    assert_eq!([count(&report, "yl295_1_234_"), count(&report, "xq14_36s")], [1, 1]);
    let soups = |count: u32| {
        search(&folder, &format!("--rule B3/S23-a4i --symmetry D2_+1 --seed k_a4 --soups {count}"))
    };
    assert_eq!(count(&soups(2), "yl60_1_3_") - count(&soups(1), "yl60_1_3_"), 2);
}

/// The populations are those of lifelib 2.5.6, which apgluxe is built on.
#[test]
fn an_id_names_the_soup_that_apgluxe_runs() {
    let folder = Folder::new();
    let population = |soup: &str, rule: &str, generations: u32| {
        let run = format!("soup:{soup} --rule {rule} --generations {generations} --engine sparse");
        folder.report(&run)["population"].as_u64().unwrap()
    };
    for (symmetry, expected) in [
        ("C1", 115),
        ("C2_4", 232),
        ("D2_x", 72),
        ("D2_xo", 68),
        ("D4_x4", 370),
        ("8x32", 112),
        ("C3_1", 345),
        ("C6", 510),
        ("D6_1", 216),
        ("D6_1o", 192),
        ("D12", 432),
    ] {
        assert_eq!(population(&format!("{symmetry}:k_abc1"), "B2/S34H", 4), expected, "{symmetry}");
    }
    for (soup, expected) in [("G2_2:k_abc1", 94), ("C2_2:l_abc1", 122), ("H4_+2:k_abc1", 356)] {
        assert_eq!(population(soup, "Life", 30), expected, "{soup}");
    }
    // The search runs the soup that its name opens.
    let report = search(&folder, "--rule B2/S34H --symmetry C3_1 --seed k_abc --soups 3");
    let longest = &report["longest_lived"][0];
    let soup = longest["soup"].as_str().unwrap();
    let found = folder.run(&format!("identify {soup} --rule B2/S34H --json")).expect(0).json();
    assert_eq!(found["lifespan"], longest["lifespan"]);
}

/// The periods and speeds are those that the files' comments state.
#[test]
fn gollys_guns_puffers_and_bugs_have_their_stated_periods() {
    let folder = Folder::new();
    for (file, fate, period, speed) in [
        ("Life/Guns/gun-p165mwss.rle", "gun", 165, None),
        ("Life/Guns/vacuum-cleaner.rle", "gun", 46, None),
        // Its Corderships are eaten, far away.
        ("Life/Guns/p690-PT-Cordership-gun.rle", "settles", 690, None),
        ("Life/Puffers/c4-diagonal-puffer.rle", "puffer", 4284, Some("c/4 diagonal")),
        ("Life/Puffers/puffer-2c5.rle", "puffer", 10150, Some("2c/5 orthogonal")),
        ("Life/Rakes/c2-Cordership-rake.rle", "puffer", 240, Some("c/2 orthogonal")),
        ("Life/Rakes/weekender-distaff.rle.gz", "puffer", 16982, Some("2c/7 orthogonal")),
        ("Larger-than-Life/Bosco.mcl", "settles", 166, None),
    ] {
        let found = folder.run(&format!("identify {PATTERNS}/{file} --json")).expect(0).json();
        assert_eq!(
            [&found["fate"], &found["fate_period"], &found["fate_speed"]],
            [&json!(fate), &json!(period), &json!(speed)],
            "{file}"
        );
    }
}

#[test]
fn a_ship_of_a_range_rule_is_identified_and_opens_by_its_apgcode() {
    let folder = Folder::new();
    let identify = |what: &str| folder.run(&format!("identify {what} --json")).expect(0).json();
    let ship = identify(&format!("{PATTERNS}/Larger-than-Life/Butterfly.rle"));
    assert_eq!(
        [&ship["speed"], &ship["population_range"]],
        [&json!("9c/31 orthogonal"), &json!([37, 370])]
    );
    let [code, rule] = ["apgcode", "rule"].map(|key| ship[key].as_str().unwrap());
    assert_eq!(identify(&format!("{code} --rule {rule}"))["apgcode"], code);
}

#[test]
fn an_explosive_rule_is_said_to_be_so_and_stops() {
    let folder = Folder::new();
    let ended = folder.run("search --rule B2/S --soups 1000000 --json").expect(0);
    let report = ended.json();
    assert_eq!(
        [&report["soups"], &report["explosive"], &report["exploded"]["count"]],
        [&json!(100), &json!(true), &json!(100)]
    );
    assert!(ended.err.contains("is explosive"), "{}", ended.err);
    assert_eq!(search(&folder, "--rule B2/S --soups 110 --keep-going")["soups"], 110);
}

#[test]
fn a_find_of_a_generations_rule_opens_by_its_apgcode() {
    let folder = Folder::new();
    let report = search(&folder, "--rule 345/2/4 --soups 30 --seed a");
    let ship =
        report["census"].as_array().unwrap().iter().find(|find| find["speed"].is_string()).unwrap();
    let code = ship["apgcode"].as_str().unwrap();
    let found = folder.run(&format!("identify {code} --rule 345/2/4 --json")).expect(0).json();
    assert_eq!(
        [&found["emits"][0]["apgcode"], &found["speed"]],
        [&ship["apgcode"], &ship["speed"]]
    );
    assert!(folder.run(&format!("identify {code}")).expect(2).err.contains("Generations rule"));
}

#[test]
fn a_bad_search_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("mine.json", "{}");
    for (arguments, cause) in [
        ("search --rule Bosco", "nearest neighbours"),
        ("search --symmetry C3", "D8_1"),
        ("search --soups 0", "from 1"),
        ("search --seed a:b", "letters"),
        ("search --report finds.rle", ".html"),
        ("search --checkpoint mine.json", "no search's checkpoint"),
        ("identify soup:C9:a", "no symmetry"),
        ("identify soup:D12:a", "hexagonal rule"),
        ("search --symmetry C6", "hexagonal rule"),
        ("identify soup:C1", "soup:C1:k_abc123"),
    ] {
        let said = folder.run(arguments).expect(2).err;
        assert!(said.contains(cause), "{arguments}: {said}");
    }
    assert_eq!(folder.read("mine.json"), "{}");
}

#[test]
fn a_sweeps_census_is_the_sum_of_its_runs_even_if_its_file_has_them() {
    let folder = Folder::new();
    let runs = [1, 2].map(|seed| {
        folder.report(&format!("--size 100 --seed {seed} --generations 3000 --census --engine cpu"))
    });
    for _ in 0..2 {
        let sweep = folder
            .run("sweep --size 100 --runs 2 --generations 3000 --census --output runs.csv --json")
            .expect(0)
            .json();
        assert_eq!(
            count_of(&sweep, "block"),
            runs.iter().map(|run| count_of(run, "block")).sum::<f64>()
        );
        assert_eq!(sweep["census"], sweep["summary"][0]["census"]);
        assert_eq!(folder.read("runs.csv").lines().count(), 3);
    }
}

/// Each entry of the Life Lexicon that has a pattern: its name, the note after that, and the pattern.
fn lexicon() -> Vec<[String; 3]> {
    let files = fs::read_dir(LEXICON)
        .expect("this test needs Golly's Life Lexicon, which scripts/test installs");
    let text = String::from_iter(files.map(|file| {
        String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned()
    }));
    let entries = text.split("<p><a name=").filter_map(|entry| {
        let (name, rest) = entry.split_once("<b>")?.1.split_once("</b>")?;
        let note = rest
            .strip_prefix(" (")
            .and_then(|rest| rest.split_once(')'))
            .map_or("", |(note, _)| note);
        let pattern = rest.split_once("lexpatt:\">")?.1.split_once("</a>")?.0;
        Some([name, note, pattern].map(String::from))
    });
    entries.collect()
}

#[test]
fn the_lexicons_periods_lifespans_and_guns_are_found() {
    let (folder, mut checked) = (Folder::new(), [0; 3]);
    for [name, note, pattern] in lexicon() {
        let number_in = |text: &str, before: &str, after: &str| {
            text.strip_prefix(before)?.strip_suffix(after)?.parse::<u64>().ok()
        };
        let claims = [
            number_in(&note, "p", ""),
            number_in(&note, "stabilizes at time ", ""),
            number_in(&name, "p", " gun"),
        ];
        // The p256 gun is shown with a snake, which turns every second glider into a boat.
        if claims == [None; 3] || name == "p256 gun" {
            continue;
        }
        folder.write("entry.cells", &pattern);
        let found = folder.run("identify entry.cells --json").expect(0).json();
        let (claim, figure, value) = match claims {
            [_, _, Some(period)] => (2, &found["fate_period"], period),
            [_, Some(lifespan), _] => (1, &found["lifespan"], lifespan),
            // Reflectors are shown with a glider, and do not repeat as a whole.
            [Some(period), ..] if found["period"].is_u64() => (0, &found["period"], period),
            _ => continue,
        };
        assert_eq!(figure, value, "{name}");
        assert_eq!(found["fate"], if claim == 2 { "gun" } else { "settles" }, "{name}");
        checked[claim] += 1;
    }
    assert!(checked[0] > 250 && checked[1] >= 15 && checked[2] >= 12, "{checked:?}");

    let entries = lexicon();
    for (name, fate, period) in [
        ("infinite growth", "puffer", json!(288)),
        ("time bomb", "puffer", json!(384)),
        ("p256 gun", "gun", json!(512)),
        ("Noah's ark", "puffer", json!(1344)),
        ("blinker puffer", "puffer", json!(8)),
        ("wickstretcher", "grows", Value::Null),
        ("space rake", "puffer", json!(20)),
        ("spacefiller", "grows", Value::Null),
        ("sawtooth", "unknown", Value::Null),
    ] {
        folder.write("entry.cells", &entries.iter().find(|entry| entry[0] == name).unwrap()[2]);
        let found = folder.run("identify entry.cells --json").expect(0).json();
        assert_eq!(
            [&found["fate"], &found["fate_period"], &found["proved"]],
            [&json!(fate), &period, &json!(false)],
            "{name}"
        );
    }
}
