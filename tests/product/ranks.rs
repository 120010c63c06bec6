//! Worlds that are shared among ranks, under the real `mpirun`.

use std::fs::File;
use std::process::Command;

use crate::support::{Ended, Folder, Running, TERALIFE, eventually, signal};

fn mpirun(folder: &Folder, ranks: u32, arguments: &str) -> Command {
    command_on_ranks(folder, ranks, "run", arguments)
}

fn command_on_ranks(folder: &Folder, ranks: u32, name: &str, arguments: &str) -> Command {
    let mut command = folder.program("mpirun");
    command.args([
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "--mca",
        "btl",
        "self,vader",
    ]);
    command.args([
        "--mca",
        "mpi_yield_when_idle",
        "1",
        "-n",
        &ranks.to_string(),
        TERALIFE,
        name,
        "--mpi",
    ]);
    command.args(arguments.split_whitespace());
    command
}

fn report(folder: &Folder, ranks: u32, arguments: &str) -> serde_json::Value {
    Ended::of(&mut mpirun(folder, ranks, &format!("--json {arguments}"))).expect(0).json()
}

#[test]
fn every_result_is_the_same_on_any_number_of_ranks() {
    let folder = Folder::new();
    for (ranks, world, flags) in [
        (3, "--size 301x200 --cells 20000", "--engine gpu --verify"),
        (4, "--size 130x5 --rule 345/2/4", "--engine cpu"),
        (3, "--size 77x50 --edges dead --max-age 9", "--engine cpu --slabs 2 --verify"),
        (2, "--size 64x3 --rule B017/S1", "--engine cpu"),
        (1, "gosper-gun --size 60x41", "--engine cpu"),
        (4, "gosper-gun --size 60x41 --edges dead", "--engine cpu"),
    ] {
        let files = |name: &str| {
            format!(
                "--stats {name}.csv --every 40 --births-and-deaths --checkpoint {name}.tlife --output {name}.png --scale 1/4"
            )
        };
        let alone = folder
            .report(&format!("{world} --seed 1 --generations 150 --engine cpu {}", files("alone")));
        let shared = report(
            &folder,
            ranks,
            &format!("{world} --seed 1 --generations 150 {flags} {}", files("shared")),
        );
        assert_eq!(
            (&shared["digest"], &shared["ranks"]),
            (&alone["digest"], &ranks.into()),
            "{world}"
        );
        for kind in ["csv", "tlife", "png"] {
            let [alone, shared] = ["alone", "shared"]
                .map(|name| std::fs::read(folder.path(&format!("{name}.{kind}"))).unwrap());
            assert!(alone == shared, "the {kind} of {world}");
        }
    }
}

#[test]
fn the_plane_is_shared_among_ranks_as_it_grows() {
    let report = report(&Folder::new(), 2, "r-pentomino --generations 1103 --engine cpu");
    assert_eq!([&report["population"], &report["ranks"]], [116, 2]);
    assert_eq!(report["edges"], "none");
}

#[test]
fn a_large_world_is_verified_by_a_witness_that_is_shared_too() {
    let ended = Ended::of(&mut mpirun(&Folder::new(), 2, "--size 3000 --generations 128 --verify"))
        .expect(0);
    assert!(
        ended.out.contains("matches the cpu engine") && ended.out.contains("on 2 ranks"),
        "{}",
        ended.out
    );
}

#[test]
fn a_refusal_is_said_once_and_ends_every_rank() {
    let ended = Ended::of(&mut mpirun(&Folder::new(), 3, "--size 9x2 --generations 1")).expect(2);
    assert_eq!(ended.err.matches("too few rows").count(), 1, "{}", ended.err);
}

#[cfg(target_os = "linux")]
#[test]
fn a_rank_that_dies_ends_the_job_and_its_checkpoint_goes_on_with_other_ranks() {
    for (how, message) in [("KILL", "exited on signal 9"), ("TERM", "stopped by a signal")] {
        let (folder, world) = (Folder::new(), "--size 2000 --seed 1 --engine cpu");
        let mut command = mpirun(
            &folder,
            2,
            &format!("{world} --generations 9999999 --checkpoint c.tlife --checkpoint-every 0.1"),
        );
        let log = File::create(folder.path("log")).unwrap();
        let mut job = Running::start(command.stdout(log.try_clone().unwrap()).stderr(log));
        eventually("a checkpoint", || folder.path("c.tlife").exists().then_some(()));
        let ranks =
            std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", job.0.id())).unwrap();
        signal(ranks.split_whitespace().last().unwrap().parse().unwrap(), how);
        assert!(!job.0.wait().unwrap().success());
        assert!(folder.read("log").contains(message), "{}", folder.read("log"));

        let resumed = report(&folder, 3, "c.tlife --generations 100 --engine cpu");
        assert_eq!(
            resumed["digest"],
            folder.report(&format!("{world} --generations {}", resumed["generation"]))["digest"]
        );
    }
}

#[test]
fn a_search_finds_the_same_on_any_number_of_ranks() {
    let folder = Folder::new();
    for flags in [
        "--soups 1001 --seed a --json",
        "--rule B3/S23..B37/S0238,Seeds --soups 130 --soup-size 6 --effort quick --seed a --json",
    ] {
        let alone = folder.run(&format!("search {flags}")).expect(0).json();
        for ranks in [1, 3] {
            assert_eq!(
                Ended::of(&mut command_on_ranks(&folder, ranks, "search", flags)).expect(0).json(),
                alone
            );
        }
    }
}
