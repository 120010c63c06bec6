//! bgolly as an oracle: it opens our files in place, and agrees on what becomes of them.

use std::process::Command;

use crate::support::{ENGINES, Ended, Folder};

/// Has bgolly step `from` into `to`.
pub fn bgolly(folder: &Folder, algorithm: &str, generations: u64, from: &str, to: &str) {
    let mut command = Command::new("bgolly");
    command.args(["-q", "-q", "-a", algorithm, "-m", &generations.to_string(), "-o", to, from]);
    Ended::of(command.current_dir(folder.path(""))).expect(0);
}

/// The size and cells of an RLE file. bgolly's have no position.
pub fn shape(rle: &str) -> String {
    let mut lines = rle.lines().filter(|line| !line.starts_with('#'));
    let size = lines.next().unwrap().split(", rule").next().unwrap().to_owned();
    size + &lines.collect::<String>()
}

fn check(folder: &Folder, rule: &str, size: &str, seed: u64) {
    check_on(&ENGINES, folder, rule, size, seed, 20 + seed % 2);
}

fn check_on(
    engines: &[&str],
    folder: &Folder,
    rule: &str,
    size: &str,
    seed: u64,
    generations: u64,
) {
    let world = format!("--size {size} --seed {seed} --rule {rule}");
    let is_generations =
        folder.report(&format!("{world} --generations 2 --output start.rle"))["rule"]
            .as_str()
            .unwrap()
            .rsplit_once('/')
            .is_some_and(|(_, last)| last.trim_end_matches(['H', 'V']).parse::<u16>().is_ok());
    // bgolly's limit is a generation, not a number of steps.
    bgolly(
        folder,
        if is_generations { "Generations" } else { "QuickLife" },
        generations,
        "start.rle",
        "golly.rle",
    );
    for engine in engines {
        folder.report(&format!(
            "{world} --generations {generations} --engine {engine} --output ours.rle"
        ));
        assert!(
            shape(&folder.read("ours.rle")) == shape(&folder.read("golly.rle")),
            "{world} on {engine}"
        );
    }
}

#[test]
fn life_agrees_with_golly_on_tori_and_with_dead_edges() {
    let folder = Folder::new();
    for (seed, size) in (1..).zip(["64", "33x35", "131x7", "300x200", "3x50"]) {
        check(&folder, "Life", size, seed);
        check(&folder, "Life --edges dead", size, seed);
    }
}

#[test]
fn random_rules_of_every_family_agree_with_golly() {
    const LETTERS: [&str; 9] =
        ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""];
    const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+";
    let folder = Folder::new();
    for seed in 0..4 {
        fastrand::seed(seed);
        let some = |all: &str| String::from_iter(all.chars().filter(|_| fastrand::bool()));
        let lettered =
            || String::from_iter((1..8).map(|count| format!("{count}{}", some(LETTERS[count]))));
        // An A first leaves out birth on zero, which Golly lacks for Generations and some MAP rules.
        let map = |length| {
            String::from_iter((2..length).map(|_| char::from(*fastrand::choice(BASE64).unwrap())))
        };
        let states = [3, 7, 30, 256][seed as usize];
        for rule in [
            format!("B{}/S{}", some("12345678"), some("012345678")),
            format!(
                "B0{}/S{}{}",
                some("12345678"),
                some("01234567"),
                if seed < 2 { "8" } else { "" }
            ),
            format!("B{}/S{}H", some("0123456"), some("0123456")),
            format!("B{}/S{}V", some("01234"), some("01234")),
            format!("B{}/S{}", lettered(), lettered()),
            format!("MAPA{}A", map([86, 6][seed as usize % 2])),
            // docs/rules.md says why a hexagonal MAP is compared with dying states.
            format!("MAPA{}A/{states}", map([22, 86, 6, 22][seed as usize])),
            format!("{}/2{}/{states}", some("012345678"), some("345678")),
            format!("{}/2{}/{states}{}", some("01234"), some("34"), ["H", "V"][seed as usize % 2]),
            format!("{}/{}/{states}", lettered(), lettered()),
        ] {
            check(&folder, &rule, "47x38", seed);
            // With no memory to spare, hashlife collects all the time.
            let engines = ["sparse", "hashlife", "hashlife --memory 1", "stream"];
            check_on(&engines, &folder, &format!("{rule} --edges none"), "47x38", seed, 90 + seed);
        }
    }
}

#[test]
fn macrocells_of_the_plane_go_both_ways_past_64_bits() {
    let folder = Folder::new();
    let ours = |from: &str| folder.report(&format!("{from} --edges none"))["digest"].take();
    for (start, algorithm) in
        [("gosper-gun", "HashLife"), ("--size 40 --seed 2 --rule 12/34/3", "Generations")]
    {
        let generations = 2u128.pow(70).to_string();
        ours(&format!("{start} --generations 0 --output start.mc"));
        let flags = [
            "-q",
            "-q",
            "-a",
            algorithm,
            "-m",
            &generations,
            "-i",
            &generations,
            "-o",
            "golly.mc",
            "start.mc",
        ];
        Ended::of(folder.program("bgolly").args(flags)).expect(0);
        assert_eq!(
            ours("golly.mc --generations 0"),
            ours("start.mc --generations 2^70"),
            "{start}"
        );
    }
}

#[test]
fn golly_reads_each_format_that_we_write_and_we_read_its_macrocells() {
    let folder = Folder::new();
    let ours =
        |from: &str, to: &str| folder.report(&format!("{from} --generations 0 --output {to}"));
    let pattern = "gosper-gun --size 64";
    ours(pattern, "ours.rle");
    for name in ["a.rle.gz", "a.cells", "a.lif", "a.l106", "a.mc"] {
        ours(pattern, name);
        bgolly(&folder, "HashLife", 0, name, "golly.rle");
        assert_eq!(shape(&folder.read("golly.rle")), shape(&folder.read("ours.rle")), "{name}");
    }
    for (rule, algorithm) in [("Life", "HashLife"), ("345/2/30", "Generations")] {
        let digest = folder
            .report(&format!("--size 71x50 --seed 1 --rule {rule} --generations 9 --output a.mc"))
            ["digest"]
            .take();
        ours("a.mc", "a.rle");
        for name in ["a.mc", "a.rle"] {
            bgolly(&folder, algorithm, 9, name, "golly.mc");
            assert_eq!(ours("golly.mc", "b.rle")["digest"], digest, "{name} under {rule}");
        }
    }
}

#[test]
fn golly_opens_our_macrocell_file_under_a_table_of_two_states() {
    let folder = Folder::new();
    folder
        .report("--size 30 --seed 1 --edges none --rule Banks-I --generations 0 --output start.mc");
    let mut command = Command::new("bgolly");
    command.args([
        "-q",
        "-q",
        "-a",
        "RuleLoader",
        "-s",
        "/usr/share/golly/Rules/",
        "-m",
        "9",
        "-o",
        "golly.rle",
        "start.mc",
    ]);
    Ended::of(command.current_dir(folder.path(""))).expect(0);
    let ours = folder.run("run start.mc --generations 9 --print").expect(0).out;
    assert!(
        ours.contains('O')
            && ours == folder.run("run golly.rle --generations 0 --print").expect(0).out
    );
}

/// This bgolly has birth on zero only for the nearest neighbours, so it is given the same rule in counts.
#[test]
fn files_under_a_range_rule_with_birth_on_zero_hold_the_cells_that_golly_s_do() {
    let folder = Folder::new();
    let cells = |name: &str| shape(&folder.read(name));
    for (in_counts, as_range_rule) in
        [("B013/S12", "R1,C2,S1-2,B0-1,3"), ("B0123/S234678", "R1,C2,S2-4,6-8,B0-3")]
    {
        for grid in ["", ":T20,20"] {
            let start =
                |rule| format!("x = 7, y = 3, rule = {rule}{grid}\n2ob2obo$bo2b3o$3o2bo!\n");
            folder.write("counts.rle", start(in_counts));
            folder.write("range.rle", start(as_range_rule));
            // The second run reads what the first wrote, at an odd generation.
            for (steps, generation) in [(3, 3), (3, 6)] {
                bgolly(&folder, "QuickLife", generation, "counts.rle", "golly.rle");
                folder.report(&format!("range.rle --generations {steps} --output range.rle"));
                assert_eq!(cells("range.rle"), cells("golly.rle"), "{as_range_rule}{grid}");
            }
        }
    }
}
