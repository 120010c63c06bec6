//! A run that meets a limit or a full disk keeps all that it can.

use crate::support::{Ended, Folder, shell};

/// A limit on the size of files fails a write part of the way, as a full disk does. This one is 2 KiB.
fn with_a_full_disk(folder: &Folder, arguments: &str) -> Ended {
    shell(folder, &format!("trap '' XFSZ; ulimit -f 2; teralife {arguments}")).expect(1)
}

#[test]
fn a_run_that_meets_a_limit_keeps_its_last_good_generation_and_names_it() {
    let folder = Folder::new();
    folder.write("out.rle", "earlier");
    let world = "--size 64 --seed 1 --edges none --rule B2/S --engine cpu";
    let run = format!("run {world} --memory 2MiB --generations 100000 --output out.rle");
    let notes = folder.run(&run).expect(2).err;
    let kept = folder.report("out.rle --generations 0");
    let generation = kept["generation"].as_u64().unwrap();
    assert!(
        generation > 0 && notes.contains(&format!("generation {generation} is kept in out.rle")),
        "{notes}"
    );
    assert_eq!(
        kept["digest"],
        folder.report(&format!("{world} --generations {generation}"))["digest"]
    );
    assert_eq!(folder.read("out.old.rle"), "earlier");
}

#[test]
fn each_result_of_a_run_is_written_whatever_became_of_the_others() {
    let (folder, world) = (Folder::new(), "--size 32 --seed 1 --generations 3000 --engine cpu");
    let expected = folder.report(world)["digest"].take();
    for (flag, name) in
        [("--plot", "p.svg"), ("--record", "r.gif"), ("--stats", "s.csv"), ("--record", "r.png")]
    {
        let ended = with_a_full_disk(
            &folder,
            &format!("run {world} {flag} {name} --output out.rle --json"),
        );
        assert!(ended.err.contains(&format!("error: writing {name}")), "{}", ended.err);
        assert_eq!(ended.json()["digest"], expected);
        assert_eq!(folder.report("out.rle --generations 0")["digest"], expected);
        std::fs::remove_file(folder.path("out.rle")).unwrap();
    }
    let ended = with_a_full_disk(
        &folder,
        "run --size 512 --seed 1 --generations 2 --engine cpu --output big.rle --json",
    );
    assert_eq!(ended.json()["generation"], 2);
}

#[test]
fn a_search_and_a_sweep_print_their_findings_though_a_file_fails() {
    let folder = Folder::new();
    let search = "search --soups 50 --seed k_a --json";
    let found = with_a_full_disk(&folder, &format!("{search} --report r.html")).json();
    assert_eq!(found["census"], folder.run(search).expect(0).json()["census"]);
    assert!(found["census"][0]["count"].as_u64() > Some(0));

    let sweep = "sweep --size 16 --runs 2 --generations 3 --json --plot p.svg --summary s.csv";
    assert_eq!(with_a_full_disk(&folder, sweep).json()["runs"], 2);
    assert_eq!(folder.read("s.csv").lines().count(), 2);
    let sweep = "sweep --size 16 --runs 90 --generations 3 --json --output rows.csv";
    assert_eq!(with_a_full_disk(&folder, sweep).json()["runs"], 90);
}

#[test]
fn the_default_memory_keeps_within_a_limit_on_the_address_space() {
    let folder = Folder::new();
    let limited =
        |arguments: &str| shell(&folder, &format!("ulimit -v 600000; teralife run {arguments}"));
    // With no limit, HashLife's tables would map more than that for this soup.
    let soup = "--size 4096 --seed 1 --edges none --generations 3000 --json";
    let found = limited(&format!("{soup} --engine hashlife")).expect(0).json();
    assert_eq!(
        found["digest"],
        folder.run(&format!("run {soup} --engine cpu")).expect(0).json()["digest"]
    );
    let refusal = limited("--size 65536 --generations 1").expect(2).err;
    assert!(refusal.contains("largest square"), "{refusal}");
}

#[test]
fn a_world_that_fits_the_memory_can_be_saved_as_macrocell() {
    let folder = Folder::new();
    // Its two million nodes of 8x8 and 16x16 cells all differ. A map of them all would not fit.
    let soup = "--size 10240 --seed 1 --edges none --generations 0 --json --output soup.mc";
    let limited = format!("ulimit -v 320000; RAYON_NUM_THREADS=2 teralife run {soup}");
    let saved = shell(&folder, &limited).expect(0).json();
    let reopened = folder.run("run soup.mc --generations 0 --json").expect(0).json();
    assert_eq!(reopened["digest"], saved["digest"]);
}
