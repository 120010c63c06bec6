//! Steps a world beside other engines and the reference stepper, and compares them.
//!
//! A *checker* is an engine that steps the same world from the same start, and must get the same
//! cells.

pub mod adapter;
mod fault;
mod grid;
mod grid_checker;
mod plane;
mod plane_checker;
mod trace;
mod verdict;

use crate::simulation::{Runner, Simulation, Start};
use crate::{Count, Result};
pub use fault::Fault;
pub use verdict::{CheckerReach, Verdict};

/// Steps a new simulation, comparing it at intervals, until the end or the first difference.
pub fn run(
    simulation: &mut Simulation,
    generations: &Count,
    runner: &mut Runner,
) -> Result<Verdict> {
    let last = simulation.generation_after(generations)?;
    match simulation.world().grid() {
        Some(grid) => grid::run(simulation, grid, generations.saturating_u64(), runner),
        None => plane::run(simulation, &last, runner),
    }
}

/// Whether a run in an unbounded world is sure to stay within a grid that any GPU can step.
pub fn stays_small(start: &Start, generations: &Count) -> bool {
    const LONGEST_SIDE: u64 = 1 << 15;
    // In a generation, each side may move out by the range.
    let growth =
        generations.saturating_u64().saturating_mul(2 * u64::from(start.world().rule.range()));
    start.longer_side().saturating_add(growth) <= LONGEST_SIDE
}
