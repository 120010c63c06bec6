//! Traces a difference between a grid and its checker back to the first generation that shows it.

use super::fault::{Evidence, Fault};
use super::grid_checker::{GridChecker, STRIDE};
use crate::Result;
use crate::engine::comparison::first_difference;
use crate::engine::{Engine, EngineExt, Snapshot};
use crate::grid::Point;
use crate::simulation::Simulation;

/// Given that the simulation differs from the checker's `engine` now, `at` this cell, and did not
/// at generation `last_good`, finds the earliest difference that can be reproduced. A difference
/// that cannot be, as from failing hardware, is reported as it was seen.
pub fn trace(
    simulation: &mut Simulation,
    checker: GridChecker,
    mut engine: Box<dyn Engine>,
    at: Point,
    last_good: u64,
) -> Result<Fault> {
    let start = simulation.start().clone();
    let seen_at = simulation.generation();
    let evidence = Evidence::new(&start, checker.title());
    let seen = evidence.record(simulation.reader(), &mut *engine, seen_at.into(), at.into())?;
    if seen_at == last_good {
        return Ok(seen);
    }

    // The checker starts again. There may be memory for only one at a time.
    drop(engine);
    let mut engine = checker.engine(simulation)?;
    start.load(&mut *engine)?;
    engine.step(last_good - start.header.generation.saturating_u64())?;
    let fault = match reproduce(simulation, &mut *engine, last_good, seen_at)? {
        Some(at) => {
            let generation = simulation.generation().into();
            evidence.record(simulation.reader(), &mut *engine, generation, at.into())?
        }
        None => seen,
    };
    // The run's report is of the generation at which the difference was first seen.
    simulation.step(seen_at - simulation.generation())?;
    Ok(fault)
}

/// Steps both from generation `last_good`, at which the checker is, a stride at a time. If they
/// differ by generation `end`, this leaves both at the first generation that differs, and returns
/// the cell.
fn reproduce(
    simulation: &mut Simulation,
    checker: &mut dyn Engine,
    last_good: u64,
    end: u64,
) -> Result<Option<Point>> {
    for from in (last_good..end).step_by(STRIDE as usize) {
        let good = checker.snapshot()?;
        let stride = STRIDE.min(end - from);
        if replay(simulation, checker, from, &good, stride)?.is_none() {
            continue;
        }
        // A fault may lie in the kernel for one length of step alone, so each length is run as one
        // step.
        for length in 1..=stride {
            if let Some(at) = replay(simulation, checker, from, &good, length)? {
                return Ok(Some(at));
            }
        }
        break;
    }
    Ok(None)
}

/// Steps both from a `good` snapshot of generation `from`, and gives the first cell in which they
/// then differ.
fn replay(
    simulation: &mut Simulation,
    checker: &mut dyn Engine,
    from: u64,
    good: &Snapshot,
    generations: u64,
) -> Result<Option<Point>> {
    simulation.restore(from.into(), good)?;
    simulation.step(generations)?;
    checker.restore(good)?;
    checker.step(generations)?;
    first_difference(simulation.reader(), checker)
}
