//! A long run survives signals, `kill -9` and a full disk.

use std::process::Stdio;

use crate::support::{
    Ended, Folder, Running, TERALIFE, eventually, faulty_loader, stop_in_the_middle_of_a_save,
};

const RUN: &str = "--size 2048 --seed 1 --rule B3/S2-i34q --generations 6000 --engine cpu";

#[test]
fn a_run_that_is_stopped_in_any_way_goes_on_to_the_same_end() {
    let folder = Folder::new();
    let unbroken = folder.report(&format!("{RUN} --stats unbroken.csv --every 100"));
    for (signal, every) in [("INT", "1h"), ("TERM", "1h"), ("KILL", "0.01s")] {
        let (file, stats) = (format!("{signal}.tlife"), format!("{signal}.csv"));
        let kept =
            format!("--checkpoint {file} --checkpoint-every {every} --stats {stats} --every 100");
        let mut run =
            Running::start(folder.command(&format!("run {RUN} {kept}")).stdout(Stdio::null()));
        eventually("rows", || {
            std::fs::read_to_string(folder.path(&stats)).ok().filter(|text| text.contains("\n100,"))
        });
        if signal == "KILL" {
            eventually("a checkpoint", || folder.path(&file).exists().then_some(()));
            stop_in_the_middle_of_a_save(run.0.id(), &folder.path(""));
        }
        assert_eq!(run.end_with(signal), (signal != "KILL").then_some(1));
        assert!(
            folder.report(&format!("{file} --generations 0"))["generation"].as_u64().unwrap()
                < 6000
        );

        let resumed = folder.report(&format!("{file} --stats {stats} --every 100"));
        assert_eq!(
            [&resumed["generation"], &resumed["digest"]],
            [&unbroken["generation"], &unbroken["digest"]]
        );
        assert_eq!(folder.read(&stats), folder.read("unbroken.csv"));
    }
}

#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let folder = Folder::new();
    let saved = folder.report("--size 2048 --seed 1 --generations 10 --checkpoint c.tlife");
    // A limit on the size of files fails a write part of the way, as a full disk does.
    let run = format!(
        "trap '' XFSZ; ulimit -f 64; exec {TERALIFE} run c.tlife --generations 100000 --checkpoint c.tlife --checkpoint-every 1ms"
    );
    let ended = Ended::of(folder.program("sh").args(["-c", &run])).expect(1);
    assert!(ended.err.contains("error: writing c.tlife"), "{}", ended.err);
    assert_eq!(folder.report("c.tlife")["digest"], saved["digest"]);
}

#[test]
fn a_checkpoint_remembers_what_its_run_was_waiting_for() {
    let (folder, run) = (Folder::new(), "r-pentomino --size 4000 --until-stable=population");
    let mut first = Running::start(
        &mut folder.command(&format!("run {run} --checkpoint c.tlife --checkpoint-every 0")),
    );
    eventually("a checkpoint", || folder.path("c.tlife").exists().then_some(()));
    first.end_with("KILL");
    let resumed = folder.report("c.tlife --checkpoint c.tlife");
    assert!(
        resumed["stable_since"] == 1103 && resumed["stable_since_is_a_bound"].is_null(),
        "{resumed}"
    );
    assert_eq!(folder.report("c.tlife")["generation"], 2103);
    assert_eq!(folder.report("c.tlife --until-stable=population")["stable_since_is_a_bound"], true);

    folder.write("first-part.gif", "GIF89a");
    assert!(
        folder.run("run c.tlife --record first-part.gif").expect(2).err.contains("would be lost")
    );
}

#[test]
fn a_lost_device_is_an_error_and_leaves_the_last_checkpoint_whole() {
    let (folder, world) = (Folder::new(), "--size 600 --seed 1 --rule B34/S34");
    let mut command = folder.command(&format!(
        "run {world} --generations 999999999 --adapter vulkan --checkpoint c.tlife --checkpoint-every 0.1"
    ));
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut run =
        Running::start(command.env("LD_LIBRARY_PATH", faulty_loader(&folder)).stderr(log));
    eventually("a checkpoint", || folder.path("c.tlife").exists().then_some(()));
    folder.write("lose", "");
    let (status, log) = (run.0.wait().unwrap().code(), folder.read("log"));
    assert!(
        status == Some(1) && log.contains("the device was lost") && !log.contains("panicked"),
        "{log}"
    );
    let saved = folder.report("c.tlife --generations 0");
    assert_eq!(
        saved["digest"],
        folder.report(&format!("{world} --generations {}", saved["generation"]))["digest"]
    );
}
