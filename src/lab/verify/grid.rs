//! Checks a grid against a checker on the CPU, and traces a difference to its first generation.

use std::sync::Arc;

use super::fault::{Evidence, Fault, REFERENCE, Reach, Verdict};
use super::patches;
use crate::Result;
use crate::engine::comparison::first_difference;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::host_bytes_needed;
use crate::engine::reference::{Reference, ReferenceBackend};
use crate::engine::{Backend, Engine, EngineExt, GridSpec, Snapshot};
use crate::grid::{Cell, Cells, Point, Rect, capacity};
use crate::simulation::{Runner, Simulation};
use crate::util::count::JsonCount;
use crate::util::{format, memory};

/// The most cell updates for which the reference is the shader's checker: a few seconds' worth.
const REFERENCE_UPDATES: u64 = 1 << 30;
/// Comparisons are a multiple of this apart, so that the same kernels run as without `--verify`.
const STRIDE: u64 = 60;

/// What the world was compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Checker {
    Reference,
    /// The CPU engine for every cell, and the reference for patches.
    CpuEngine,
}

impl Checker {
    fn name(self) -> &'static str {
        match self {
            Self::Reference => REFERENCE,
            Self::CpuEngine => "the cpu engine",
        }
    }

    fn backend(self, simulation: &Simulation) -> Arc<dyn Backend> {
        match self {
            Self::Reference => Arc::new(ReferenceBackend),
            Self::CpuEngine => simulation.backend().on_cpu(),
        }
    }

    fn engine(self, simulation: &Simulation) -> Result<Box<dyn Engine>> {
        self.backend(simulation).engine(simulation.world())
    }
}

/// Steps a new simulation, comparing it at intervals, until the end or the first difference.
pub fn run(
    simulation: &mut Simulation,
    grid: GridSpec,
    generations: u64,
    runner: &mut Runner,
) -> Result<Verdict> {
    let checker = choose_checker(simulation, grid, generations)?;
    let mut other = checker.engine(simulation)?;
    simulation.start().load(&mut *other)?;
    simulation.prepare(generations)?;

    let (mut comparisons, mut patch_count) = (0, 0);
    let interval = (generations / 8).next_multiple_of(STRIDE).clamp(STRIDE, 16 * STRIDE);
    let first = simulation.generation();
    // Each round steps `span` generations, and compares. The first round steps none.
    let (mut done, mut span) = (0, 0);
    let fault = loop {
        runner.step(simulation, span)?;

        // The checker stops `tail` generations short, where the reference takes its patches from it.
        let tail = span.min(patches::depth(simulation.world(), STRIDE));
        runner.step_checker(&mut *other, first + done, span - tail)?;
        let patches = match checker {
            Checker::CpuEngine if tail > 0 => {
                patches::predict(grid, simulation.cells(), &mut *other, tail, done)?
            }
            _ => Vec::new(),
        };
        runner.step_checker(&mut *other, first + done + span - tail, tail)?;

        comparisons += 1;
        patch_count += patches.len() as u64;
        if let Some(at) = first_difference(simulation.cells(), &mut *other)? {
            break Some(trace(simulation, checker, other, at, first + done)?);
        }
        if let Some((at, expected)) = patches::first_wrong(&patches, &mut *other)? {
            break Some(fault_in_patch(simulation, other, at, expected)?);
        }
        done += span;
        if done >= generations {
            break None;
        }
        span = interval.min(generations - done);
    };
    let mut compared = format!(
        "every cell matches {} at {} generations, the first and last among them",
        checker.name(),
        format::grouped(comparisons)
    );
    if patch_count > 0 {
        compared += &format!(
            "; {} patches, at seams and at random, match {REFERENCE}",
            format::grouped(patch_count)
        );
    }
    let generation = (fault.is_none() || span > 0).then(|| JsonCount((first + done).into()));
    let checkers = vec![Reach { engine: checker.backend(simulation).name(), generation }];
    Ok(Verdict { compared, checkers, is_complete: true, fault })
}

/// The reference, unless that would take too long beside a GPU. Checks that there is memory for it.
fn choose_checker(simulation: &Simulation, grid: GridSpec, generations: u64) -> Result<Checker> {
    let GridSpec { size, rule, .. } = grid;
    let is_long = size.area().saturating_mul(generations.max(16)) > REFERENCE_UPDATES;
    let gpu = simulation.backend().gpu();
    let checker = if is_long && gpu.is_some() { Checker::CpuEngine } else { Checker::Reference };
    if checker == Checker::CpuEngine && simulation.backend().ranks() > 1 {
        // The checker is split among the ranks like the world, and each rank checks its own memory.
        return Ok(checker);
    }
    let own = |size| {
        gpu.map_or(CpuEngine::bytes_needed(size, rule), |gpu| host_bytes_needed(gpu, size, rule))
    };
    let both = |size| match checker {
        Checker::Reference => own(size) + Reference::bytes_needed(size),
        Checker::CpuEngine => own(size) + CpuEngine::bytes_needed(size, rule),
    };
    // Half of the world's own memory is taken already, and the other half is yet to be touched.
    capacity::check(
        size,
        both,
        memory::available().saturating_add(own(size) / 2),
        "memory to verify",
    )?;
    Ok(checker)
}

/// Given a difference now, and none at generation `last_good`, finds the earliest that can be
/// reproduced. One that cannot, as from failing hardware, is reported as it was seen.
fn trace(
    simulation: &mut Simulation,
    checker: Checker,
    mut other: Box<dyn Engine>,
    at: Point,
    last_good: u64,
) -> Result<Fault> {
    let (start, generation) = (simulation.start().clone(), simulation.generation());
    let evidence = Evidence::new(&start, checker.name());
    let seen = evidence.record(simulation.cells(), &mut *other, generation.into(), at.into())?;
    if generation == last_good {
        return Ok(seen);
    }

    drop(other);
    let mut other = checker.engine(simulation)?;
    start.load(&mut *other)?;
    other.step(last_good - start.header.generation.saturating_u64())?;
    let mut found = None;
    for from in (last_good..generation).step_by(STRIDE as usize) {
        let good = other.snapshot()?;
        let stride = STRIDE.min(generation - from);
        if replay(simulation, &mut *other, from, &good, stride)?.is_some() {
            // A fault may lie in one kernel alone, so each length is run as one step.
            for length in 1..=stride {
                if let Some(at) = replay(simulation, &mut *other, from, &good, length)? {
                    found = Some(evidence.record(
                        simulation.cells(),
                        &mut *other,
                        (from + length).into(),
                        at.into(),
                    )?);
                    break;
                }
            }
            break;
        }
    }
    // The report is of the generation at which the difference was first seen.
    simulation.step(generation - simulation.generation())?;
    Ok(found.unwrap_or(seen))
}

/// Records a cell on which both engines agree with each other, and not with the reference.
fn fault_in_patch(
    simulation: &mut Simulation,
    mut other: Box<dyn Engine>,
    at: Point,
    expected: Cell,
) -> Result<Fault> {
    let mut correction = Cells::new(Rect::new(at, 1, 1), simulation.rule().layers());
    correction.set(at, expected);
    other.write(&correction)?;
    let (start, generation) = (simulation.start().clone(), simulation.generation());
    Evidence::new(&start, REFERENCE).record(
        simulation.cells(),
        &mut *other,
        generation.into(),
        at.into(),
    )
}

/// Steps both from a snapshot of generation `from`, and gives their first difference.
fn replay(
    simulation: &mut Simulation,
    other: &mut dyn Engine,
    from: u64,
    good: &Snapshot,
    generations: u64,
) -> Result<Option<Point>> {
    simulation.restore(from.into(), good)?;
    simulation.step(generations)?;
    other.restore(good)?;
    other.step(generations)?;
    first_difference(simulation.cells(), other)
}
