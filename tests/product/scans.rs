//! `search` with several rules, soups of other sizes, and the ships that escape.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::discovery::search;
use crate::golly::{bgolly, shape};
use crate::support::{Ended, Folder};

const GLIDER: &str = "xq4_153";
/// The ship of Seeds that the built-in patterns have.
const MOON: &str = "xq1_69";

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap()
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap()
}

fn rules_of(scan: &Value) -> Vec<&str> {
    list(scan, "rules").iter().map(|report| text(report, "rule")).collect()
}

fn find<'a>(report: &'a Value, key: &str, apgcode: &str) -> Option<&'a Value> {
    list(report, key).iter().find(|find| find["apgcode"] == apgcode)
}

/// A ship of Seeds flies at the speed of light, so nothing overtakes it.
#[test]
fn golly_finds_each_ship_that_escaped_in_its_sample_soup() {
    let folder = Folder::new();
    let report = search(&folder, "--rule Seeds --soups 60 --soup-size 8 --effort quick --seed a");
    assert_eq!(report["census"], json!([]));
    assert_eq!(find(&report, "escaped", MOON).unwrap()["speed"], "c orthogonal");
    for ship in list(&report, "escaped") {
        let apgcode = text(ship, "apgcode");
        folder.report(&format!("{apgcode} --rule Seeds --generations 0 --output ship.rle"));
        bgolly(&folder, "QuickLife", ship["period"].as_u64().unwrap(), "ship.rle", "later.rle");
        assert_eq!(shape(&folder.read("later.rle")), shape(&folder.read("ship.rle")));

        let soup = ship["samples"][0].as_str().unwrap();
        folder.report(&format!("{soup} --rule Seeds --generations 0 --output soup.rle"));
        bgolly(&folder, "QuickLife", 500, "soup.rle", "later.rle");
        let later = folder.report("later.rle --generations 0 --census");
        assert!(find(&later, "census", apgcode).is_some(), "{apgcode} in {soup}");
    }
}

/// The glider works under all 256 of these rules.
#[test]
fn small_soups_find_the_glider_under_two_of_three_rules_that_have_it() {
    let folder = Folder::new();
    let flags = "--rule B3/S23..B3678/S0235678 --soups 100 --soup-size 5 --seed a";
    let scan = search(&folder, &format!("{flags} --report ships.html"));
    assert_eq!(BTreeSet::from_iter(rules_of(&scan)).len(), 256);
    assert_eq!([&scan["soup_size"], &scan["effort"]], [&json!(5), &json!("quick")]);
    let has_glider = |report: &&Value| {
        ["census", "escaped"].iter().any(|key| find(report, key, GLIDER).is_some())
    };
    let with_glider = list(&scan, "rules").iter().filter(has_glider).count();
    assert!(3 * with_glider >= 2 * 256, "{with_glider}");

    let page = folder.read("ships.html");
    assert_eq!(page.matches(&format!("<code>{GLIDER}</code>")).count(), with_glider);
    assert!(rules_of(&scan).iter().all(|rule| page.contains(rule)));
    assert!(page.contains("<animate") && !page.contains("<script"));
}

#[test]
fn each_rule_of_a_list_gets_the_report_that_it_gets_alone() {
    let folder = Folder::new();
    let flags = "--soups 20 --seed a";
    let scan = search(&folder, &format!("--rule Seeds,Life --rule 23/3 --rule B2-a/S12 {flags}"));
    assert_eq!(rules_of(&scan), ["B2/S", "B3/S23", "B2-a/S12"]);
    for report in list(&scan, "rules") {
        assert_eq!(*report, search(&folder, &format!("--rule {} {flags}", text(report, "rule"))));
    }

    let shown = folder.run(&format!("search --rule Seeds,Life,B3/S {flags}")).expect(0).out;
    let paragraphs = Vec::from_iter(shown.split("\n\n"));
    assert!(paragraphs[0].contains("under 2 of 3 rules"), "{shown}");
    let moon = find(&scan["rules"][0], "escaped", MOON).unwrap();
    let moon_line = paragraphs[1].lines().find(|line| line.contains(&format!("{MOON} "))).unwrap();
    assert!(moon_line.ends_with(moon["samples"][0].as_str().unwrap()), "{shown}");
    assert!(paragraphs[2].starts_with("B3/S23: 20 settled") && paragraphs[2].contains("glider"));
    assert_eq!(paragraphs[3], "No ship was found\n  B3/S: 20 settled\n");
}

#[test]
fn a_scan_does_not_depend_on_the_threads_or_on_where_it_was_stopped() {
    let folder = Folder::new();
    let flags = "--soup-size 7 --effort quick --seed a --rule B3/S23..B37/S0238";
    let whole = search(&folder, &format!("{flags},Seeds --soups 130"));
    let soups = Vec::from_iter(list(&whole, "rules").iter().map(|report| &report["soups"]));
    assert_eq!([soups[0], soups[8]], [130, 100], "only an explosive rule ends early");
    // The last run adds a rule too.
    for (threads, rest) in [("1", " --soups 7"), ("5", " --soups 110"), ("3", ",Seeds --soups 130")]
    {
        let mut command =
            folder.command(&format!("search --json --checkpoint c.json {flags}{rest}"));
        let scan = Ended::of(command.env("RAYON_NUM_THREADS", threads)).expect(0).json();
        assert_eq!(scan == whole, threads == "3");
    }

    let saved = folder.read("c.json");
    for (other, cause) in [
        (format!("{flags} --soups 200"), "give --rule B2/S"),
        (flags.replace("size 7", "size 8") + ",Seeds", "--soup-size 7"),
        (flags.replace("quick", "full") + ",Seeds", "--effort quick"),
    ] {
        let said = folder.run(&format!("search --checkpoint c.json {other}")).expect(2).err;
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(folder.read("c.json"), saved);
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_scan_goes_on_with_the_same_command() {
    use std::fs::File;
    use std::process::Stdio;

    use crate::support::{Running, eventually};

    let folder = Folder::new();
    let scan = "search --rule B3/S23..B3678/S0235678 --soups 1000000000 --checkpoint c.json";
    let mut command = folder.command(scan);
    command.stdout(File::create(folder.path("out")).unwrap()).stderr(Stdio::null());
    let mut running = Running::start(&mut command);
    eventually("a checkpoint", || folder.path("c.json").exists().then_some(()));
    assert_eq!(running.end_with("INT"), Some(1));
    assert!(folder.read("out").contains("\nB3/S23: "));

    let saved: Value = serde_json::from_str(&folder.read("c.json")).unwrap();
    let soups =
        list(&saved, "rules").iter().map(|rule| rule["findings"]["soups"].as_u64().unwrap());
    let soups = soups.sum::<u64>();
    let mut command = folder.command(scan);
    command.stdout(Stdio::null()).stderr(File::create(folder.path("log")).unwrap());
    let _running = Running::start(&mut command);
    let expected = format!("going on from {soups} soups of seed {}", text(&saved, "seed"));
    eventually(&expected, || folder.read("log").replace(',', "").contains(&expected).then_some(()));
}

#[test]
fn a_checkpoint_of_version_3_goes_on() {
    let folder = Folder::new();
    folder.write("c.json", include_str!("../fixtures/search-v3.json"));
    let flags = "--rule Life,Seeds --soups 20 --soup-size 6 --effort quick";
    let ended = folder.run(&format!("search --json {flags} --checkpoint c.json")).expect(0);
    assert!(ended.err.contains("going on from 16 soups"), "{}", ended.err);
    assert_eq!(ended.json(), search(&folder, &format!("{flags} --seed k_v3")));
}

#[test]
fn rules_come_from_a_file_and_one_that_cannot_be_searched_is_skipped() {
    let folder = Folder::new();
    folder.write(
        "rules.txt",
        "\u{feff}# Some rules\r\nHighLife, Bosco # named\r\n\r\nB3/S..B3/S2\r\n",
    );
    let ended = folder.run("search --rule Life --rules-from rules.txt --soups 3 --seed a --json");
    let ended = ended.expect(0);
    let scan = ended.json();
    assert_eq!(rules_of(&scan), ["B3/S23", "B36/S23", "B3/S", "B3/S2"]);
    let [skipped] = list(&scan, "skipped") else { panic!("{scan}") };
    assert!(text(skipped, "rule").starts_with("R5,"));
    assert!(text(skipped, "reason").contains("nearest neighbours"));
    assert!(ended.err.contains("one rule is skipped"), "{}", ended.err);

    // A file gets the report of a list, however few rules it has.
    folder.write("one.txt", "Life");
    let mut command = folder.command("search --rules-from - --soups 1 --json");
    let input = std::fs::File::open(folder.path("one.txt")).unwrap();
    assert_eq!(rules_of(&Ended::of(command.stdin(input)).expect(0).json()), ["B3/S23"]);
}

#[test]
fn a_sample_of_any_size_opens_the_soup_that_was_run() {
    let folder = Folder::new();
    for (size, symmetry) in [(1, "C1"), (5, "C1"), (9, "D4_x4"), (40, "C1")] {
        let flags = format!("--soup-size {size} --symmetry {symmetry} --soups 4 --seed a");
        let longest = &search(&folder, &flags)["longest_lived"][0];
        let soup = text(longest, "soup");
        assert!(soup.starts_with(&format!("soup:{symmetry}-{size}x{size}:a")), "{soup}");
        let end = folder.report(&format!("{soup} --generations {}", longest["lifespan"]));
        assert_eq!(end["population"], longest["final_population"], "{soup}");
    }
    // The largest soups start with more cells than a small one may reach.
    assert_eq!(search(&folder, "--soup-size 256 --soups 1 --seed a --rule B3/S2")["settled"], 1);
}

#[test]
fn a_bad_list_or_size_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("typo.txt", "Life\nB3/S2x\n");
    folder.write("empty.txt", "# Nothing\n");
    for (arguments, cause) in [
        ("search --rules-from typo.txt", "typo.txt, line 2"),
        ("search --rules-from empty.txt", "has no rule"),
        ("search --rules-from missing.txt", "cannot read missing.txt"),
        ("search --rule Life,Nonesuch", "Nonesuch"),
        ("search --rule Bosco,WireWorld", "nearest neighbours"),
        ("search --rule B3/S23:T10,10", "suffix"),
        ("search --rule B36/S23..B3/S238", "that B3/S238 lacks"),
        ("search --rule B2/S..B2/S3H", "neighbourhoods"),
        ("search --rule Life..Bosco", "births and survivals"),
        ("search --rule B/S..B12345678/S012345678", "2^17 rules"),
        ("search --rule B/S..B12345/S012345678,B6/S", "at most 16,384 rules"),
        ("search --soup-size 0", "from 1"),
        ("search --soup-size 257", "1 to 256"),
        ("search --soup-size 8 --symmetry 8x32", "a size already"),
        ("identify soup:C1-5x6:a", "a square"),
    ] {
        let said = folder.run(arguments).expect(2).err;
        assert!(said.contains(cause), "{arguments}: {said}");
    }
}

#[test]
fn another_searchs_checkpoint_is_refused_with_what_differs() {
    let folder = Folder::new();
    let search = |flags: &str| folder.run(&format!("search --soups 5 --checkpoint c.json {flags}"));
    search("--rule Seeds,HighLife,Life --seed q").expect(0);
    for (flags, needed) in [
        ("--rule Seeds,HighLife,Life --soup-size 4x4", "give --soup-size 16\n"),
        ("--rule Life --seed r", "give --seed q, --rule B2/S, 1 more rule\n"),
    ] {
        let said = search(flags).expect(2).err;
        assert!(said.contains(needed), "{said}");
    }
}

#[test]
fn the_page_of_several_rules_has_an_index_of_speeds() {
    let folder = Folder::new();
    folder.run("search --rule Life,Seeds --soups 50 --seed q --report ships.html").expect(0);
    let page = folder.read("ships.html");
    assert!(
        page.contains(r##"<td>c/4 diagonal<td>4<td>1<td><a href="#rule-0">B3/S23</a>"##),
        "{page}"
    );
    assert!(page.contains(r#"<h2 id="rule-1">B2/S "#));
}
