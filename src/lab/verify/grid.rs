//! Checks a grid against a checker on the CPU.
//!
//! The run goes in rounds. In each, the world and the checker step the same generations, and every
//! cell is compared. Where the checker is the CPU engine, the reference checks that in turn, in
//! some [`patches`].

use super::fault::{Evidence, Fault, REFERENCE};
use super::grid_checker::{GridChecker, STRIDE};
use super::trace::trace;
use super::verdict::{CheckerReach, Verdict};
use crate::Result;
use crate::engine::comparison::first_difference;
use crate::engine::patches;
use crate::engine::{Engine, GridSpec};
use crate::grid::{Cell, Cells, Point, Rect};
use crate::simulation::{Runner, Simulation};
use crate::util::count::JsonCount;
use crate::util::format;

/// A run has about so many rounds, and more if they would be longer than `LONGEST_ROUND`
/// generations.
const ROUNDS: u64 = 8;
const LONGEST_ROUND: u64 = 16 * STRIDE;

/// Steps a new simulation, comparing it at intervals, until the end or the first difference.
pub fn run(
    simulation: &mut Simulation,
    grid: GridSpec,
    generations: u64,
    runner: &mut Runner,
) -> Result<Verdict> {
    let checker = GridChecker::choose(simulation, grid, generations)?;
    let mut engine = checker.engine(simulation)?;
    simulation.start().load(&mut *engine)?;
    simulation.prepare(generations)?;

    let first = simulation.generation();
    let round_length = (generations / ROUNDS).next_multiple_of(STRIDE).clamp(STRIDE, LONGEST_ROUND);
    let mut comparisons = 0;
    let mut patch_count = 0;
    let mut last_match = None;
    // The generations of the rounds that have matched, and of the next. The first round steps none.
    let mut done = 0;
    let mut span = 0;
    let fault = loop {
        runner.step(simulation, span)?;

        // The checker stops `tail` generations short, where the reference takes its patches from
        // it.
        let tail = span.min(patches::depth(simulation.world(), STRIDE));
        runner.step_checker(&mut *engine, first + done, span - tail)?;
        let predictions = if checker == GridChecker::CpuEngine && tail > 0 {
            patches::predict(grid, &simulation.reader().partition(), &mut *engine, tail, done)?
        } else {
            Vec::new()
        };
        runner.step_checker(&mut *engine, first + done + span - tail, tail)?;

        comparisons += 1;
        patch_count += predictions.len() as u64;
        if let Some(at) = first_difference(simulation.reader(), &mut *engine)? {
            break Some(trace(simulation, checker, engine, at, first + done)?);
        }
        if let Some((at, expected)) = patches::first_wrong(&predictions, &mut *engine)? {
            break Some(fault_in_patch(simulation, engine, at, expected)?);
        }
        done += span;
        last_match = Some(first + done);
        if done >= generations {
            break None;
        }
        span = round_length.min(generations - done);
    };

    let reach = CheckerReach {
        engine: checker.backend(simulation).name(),
        generation: last_match.map(|generation| JsonCount(generation.into())),
    };
    let compared = describe(checker, comparisons, patch_count);
    Ok(Verdict { compared, checkers: vec![reach], is_complete: true, fault })
}

/// What was compared, in words.
fn describe(checker: GridChecker, comparisons: u64, patch_count: u64) -> String {
    let mut compared = format!(
        "every cell matches {} at {} generations, the first and last among them",
        checker.title(),
        format::grouped(comparisons)
    );
    if patch_count > 0 {
        compared += &format!(
            "; {} patches, at seams and at random, match {REFERENCE}",
            format::grouped(patch_count)
        );
    }
    compared
}

/// Records a cell on which the world and its checker agree with each other, and not with the
/// reference. The expected state that is saved is the checker's, with that one cell corrected.
fn fault_in_patch(
    simulation: &mut Simulation,
    mut checker: Box<dyn Engine>,
    at: Point,
    expected: Cell,
) -> Result<Fault> {
    let mut correction = Cells::new(Rect::new(at, 1, 1), simulation.rule().layers());
    correction.set(at, expected);
    checker.write(&correction)?;
    let start = simulation.start().clone();
    let generation = simulation.generation().into();
    Evidence::new(&start, REFERENCE).record(
        simulation.reader(),
        &mut *checker,
        generation,
        at.into(),
    )
}
