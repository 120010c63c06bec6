//! Steps a world beside other engines and the reference stepper, and compares them.

pub mod adapter;
mod fault;
mod grid;
mod patches;
mod plane;

use crate::lab::experiment::Runner;
use crate::simulation::Simulation;
use crate::{Count, Result};
pub use fault::{Fault, Verdict};

/// Steps a new simulation, comparing it at intervals, until the end or the first difference.
pub fn run(
    simulation: &mut Simulation,
    generations: &Count,
    runner: &mut Runner,
) -> Result<Verdict> {
    let last = simulation.generation_after(generations)?;
    match simulation.world().is_plane() {
        true => plane::run(simulation, &last, runner),
        false => grid::run(simulation, generations.saturating_u64(), runner),
    }
}
