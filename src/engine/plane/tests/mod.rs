//! The plane's engines against the reference.

mod streams;
mod tables;

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;

use super::engine::PlaneEngine;
use super::{AlgorithmChoice, Background, LeafStepper};
use crate::Count;
use crate::engine::cpu::levels;
use crate::engine::reference::Reference;
use crate::engine::{CellReader, CellReaderExt, Engine, EngineExt, SlabBackend};
use crate::grid::{BigPoint, Cell, Cells, Edges, Fill, Point, Rect};
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::testing::{self, placeless_cells};

const AUTO: AlgorithmChoice = AlgorithmChoice::Auto(None);
/// A budget that no test comes near.
const AMPLE: u64 = 1 << 30;

fn on_a_grid() -> AlgorithmChoice {
    AlgorithmChoice::Dense(Arc::new(SlabBackend::cpu()))
}

fn all_algorithms() -> [AlgorithmChoice; 5] {
    [AlgorithmChoice::Sparse, AlgorithmChoice::Hashlife, AlgorithmChoice::Stream, on_a_grid(), AUTO]
}

fn soup(rule: Rule, rect: Rect, seed: u64) -> Cells {
    let mut cells = Cells::new(rect, rule.layers());
    let mut random = fastrand::Rng::with_seed(seed);
    rect.points().filter(|_| random.bool()).for_each(|at| cells.set(at, Cell::ALIVE));
    cells
}

fn engine_with(cells: &Cells, rule: Rule, algorithm: AlgorithmChoice, budget: u64) -> PlaneEngine {
    let mut engine = PlaneEngine::new(testing::plane(rule), algorithm, budget);
    // Every batch is shared, so that even these small patterns are stepped by several threads.
    engine.hashlife.least_shared_results = 0;
    engine.write(cells).unwrap();
    engine
}

/// What the reference makes of some stored cells of generation `first`, after more generations. The
/// rectangle that it returns is large enough to have no cell at its edge.
fn future(cells: &Cells, rule: Rule, first: u64, generations: u64) -> Cells {
    let reach = generations as i64 + 1;
    let mut literal = cells.cropped(cells.rect().grown(2 * reach));
    Background::at(rule, &first.into()).exchange(rule, &mut literal);
    let mut later =
        Reference::future(&literal, rule, generations).unwrap().cropped(cells.rect().grown(reach));
    Background::at(rule, &(first + generations).into()).exchange(rule, &mut later);
    later
}

fn assert_has_only(engine: &mut PlaneEngine, cells: &Cells) {
    assert_eq!(engine.read(cells.rect()).unwrap().first_difference(cells), None);
    assert_eq!(engine.population().unwrap(), cells.occupied().count() as u64);
}

proptest! {
    #![proptest_config(testing::cases(60))]

    #[test]
    fn every_rule_steps_as_the_reference_does_on_every_instruction_set(
        rule in testing::any_rule(),
        (x, y) in (-70..40i64, -70..40i64),
        first in 0..300u64,
        steps in prop::collection::vec(1..40u64, 1..4),
        seed: u64,
    ) {
        let cells = soup(rule, Rect::new(Point { x, y }, 37, 21), seed);
        let expected = future(&cells, rule, first, steps.iter().sum());
        for algorithm in all_algorithms() {
            for level in levels() {
                let mut engine = engine_with(&cells, rule, algorithm.clone(), AMPLE);
                engine.stepper = Some(LeafStepper::on(rule, level));
                engine.set_generation(&first.into());
                steps.iter().for_each(|&generations| engine.step(generations).unwrap());
                assert_has_only(&mut engine, &expected);
            }
        }
    }

    #[test]
    fn births_and_deaths_are_the_references(rule in testing::any_rule(), seed: u64) {
        let cells = soup(rule, Rect::centred(40, 40), seed);
        let now = future(&cells, rule, 0, 6);
        let before = future(&cells, rule, 0, 5).cropped(now.rect());
        let alive_only_in = |cells: &Cells, other: &Cells| {
            cells.alive().filter(|&at| !other.get(at).is_alive()).count() as u64
        };
        for algorithm in all_algorithms() {
            let mut engine = engine_with(&cells, rule, algorithm, AMPLE);
            engine.step(5).unwrap();
            engine.step(1).unwrap();
            let turnover = engine.turnover().unwrap();
            prop_assert_eq!(turnover.births, alive_only_in(&now, &before));
            prop_assert_eq!(turnover.deaths, alive_only_in(&before, &now));
        }
    }
}

/// Steps in calls that are given almost no time, and now and then fewer generations than are left.
/// Between calls it often counts the cells, which flushes them.
fn step_with_interruptions(engine: &mut PlaneEngine, mut left: u64, random: &mut fastrand::Rng) {
    while left > 0 {
        let wanted = if random.u8(..8) == 0 { random.u64(1..=left) } else { left };
        left -= engine.advance(wanted, Duration::from_micros(random.u64(..200))).unwrap();
        if random.bool() {
            engine.population().unwrap();
        }
    }
}

proptest! {
    #![proptest_config(testing::cases(12))]

    #[test]
    fn collections_interruptions_and_edits_at_random_moments_change_no_cell(
        rule in prop::sample::select(vec!["B3/S23", "B36/S23", "345/2/4", "B017/S1", "B2-a/S12", "1/03/3"]),
        seed: u64,
    ) {
        let rule = rule.parse().unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        let cells = soup(rule, Rect::centred(150, 150), seed);
        let edit = soup(rule, Rect::centred(9, 70), !seed);
        let mut expected = future(&cells, rule, 0, 100);
        expected.paste(&edit);
        let expected = future(&expected, rule, 100, 90);
        let budgets = [
            (AlgorithmChoice::Hashlife, 0),
            (AlgorithmChoice::Stream, 0),
            (AUTO, 150_000),
            (AUTO, AMPLE),
            (AlgorithmChoice::Sparse, 900_000),
            (on_a_grid(), AMPLE),
        ];
        for (algorithm, budget) in budgets {
            let mut engine = engine_with(&cells, rule, algorithm, budget);
            step_with_interruptions(&mut engine, 100, &mut random);
            engine.write(&edit).unwrap();
            step_with_interruptions(&mut engine, 90, &mut random);
            assert_has_only(&mut engine, &expected);
        }
    }
}

fn glider() -> Cells {
    let mut cells = Cells::new(Rect::spanning(0..3, 0..3), 1);
    [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
        .into_iter()
        .for_each(|(x, y)| cells.set(Point { x, y }, Cell::ALIVE));
    cells
}

#[test]
fn a_glider_goes_a_quarter_of_2_to_the_1000_cells() {
    let mut engine = engine_with(&glider(), Rule::default(), AUTO, 1 << 20);
    let mut left = Count::power_of_two(1000);
    while !left.is_zero() {
        left = &left - &engine.advance_by(&left, Duration::from_millis(10)).unwrap();
    }
    let distance = num_bigint::BigInt::from(1) << 998u32;
    let there = BigPoint { x: distance.clone(), y: distance };
    let tree = engine.tree().unwrap().unwrap();
    assert_eq!(tree.read(&there, glider().rect()), glider());
    assert_eq!(tree.population(), 5);
}

#[test]
fn the_store_keeps_to_its_budget_and_the_cells_are_the_same() {
    let cells = soup(Rule::default(), Rect::centred(256, 256), 1);
    let bytes_and_digest = |algorithm, budget| {
        let mut engine = engine_with(&cells, Rule::default(), algorithm, budget);
        for _ in 0..64 {
            engine.step(64).unwrap();
            engine.population().unwrap();
        }
        let tree = engine.tree().unwrap().unwrap();
        (tree.store.bytes(), tree.digest())
    };
    const BUDGET: u64 = 1 << 20;
    let (ample_bytes, expected) = bytes_and_digest(AlgorithmChoice::Hashlife, AMPLE);
    assert!(ample_bytes > 4 * BUDGET, "{ample_bytes}");
    for algorithm in [AlgorithmChoice::Hashlife, AlgorithmChoice::Sparse] {
        let (bytes, digest) = bytes_and_digest(algorithm, BUDGET);
        assert!(bytes < BUDGET * 5 / 4, "{bytes}");
        assert_eq!(digest, expected);
    }
}

/// What bgolly makes of some cells in so many generations: the cells within their bounds, moved
/// to (0, 0).
fn future_by_bgolly(cells: &Cells, rule: Rule, algorithm: &str, generations: u64) -> Option<Cells> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    if let Some(text) = rule.file_text() {
        std::fs::write(path(&format!("{rule}.rule")), &*text).unwrap();
    }
    let mut start =
        Setup::new().rule(rule).edges(Edges::None).fill(Fill::Cells(0)).build().unwrap();
    start.write(cells).unwrap();
    start.save(path("start.rle")).unwrap();
    let last = generations.to_string();
    let flags =
        ["-q", "-q", "-s", "./", "-a", algorithm, "-m", &last, "-o", "end.rle", "start.rle"];
    let output = Command::new("bgolly").args(flags).current_dir(folder.path()).output();
    let output = output.expect("this test needs bgolly, which scripts/test installs");
    assert!(output.status.success(), "{rule}: {output:?}");
    placeless_cells(Setup::new().pattern(path("end.rle")).build().unwrap().reader())
}
