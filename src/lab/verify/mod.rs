//! Steps a world and a checker on the CPU, and compares them.

pub mod adapter;
mod fault;
mod patches;

use std::fmt;

use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::host_bytes_needed;
use crate::engine::reference::Reference;
use crate::engine::{CellReader, Engine, WorldSpec};
use crate::grid::Point;
use crate::grid::capacity;
use crate::lab::experiment::Runner;
use crate::simulation::Simulation;
use crate::util::{format, memory};
pub use fault::Fault;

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
    fn engine(self, simulation: &Simulation) -> Result<Box<dyn Engine>> {
        let world = simulation.world();
        Ok(match self {
            Self::Reference => Box::new(Reference::new(world)),
            Self::CpuEngine => simulation.backend().on_cpu().engine(world)?,
        })
    }
}

impl fmt::Display for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reference => "the reference stepper",
            Self::CpuEngine => "the cpu engine",
        })
    }
}

/// How a verification went.
#[derive(Debug)]
pub struct Verdict {
    checker: Checker,
    comparisons: u64,
    patches: u64,

    pub fault: Option<Fault>,
}

/// What was compared.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (comparisons, patches) =
            (format::grouped(self.comparisons), format::grouped(self.patches));
        write!(
            f,
            "every cell matches {} at {comparisons} generations, the first and last among them",
            self.checker
        )?;
        if self.patches > 0 {
            write!(f, "; {patches} patches, at seams and at random, match the reference stepper")?;
        }
        Ok(())
    }
}

/// Steps a new simulation, comparing it at intervals, until the end or the first difference.
pub fn run(simulation: &mut Simulation, generations: u64, runner: &mut Runner) -> Result<Verdict> {
    let checker = choose_checker(simulation, generations)?;
    let mut other = checker.engine(simulation)?;
    simulation.start().load(&mut *other)?;
    simulation.prepare(generations)?;

    let mut verdict = Verdict { checker, comparisons: 0, patches: 0, fault: None };
    let interval = (generations / 8).next_multiple_of(STRIDE).clamp(STRIDE, 16 * STRIDE);
    let (first, mut done, mut span) = (simulation.generation(), 0, 0);
    loop {
        runner.step(simulation, span)?;

        let tail = span.min(STRIDE);
        other.step_reporting(span - tail, &mut |more| (runner.progress)(first + done + more))?;
        let patches = match checker {
            Checker::CpuEngine if tail > 0 => {
                patches::predict(simulation.cells(), &mut *other, tail, done)?
            }
            _ => Vec::new(),
        };
        other.step_reporting(tail, &mut |more| {
            (runner.progress)(first + done + span - tail + more)
        })?;

        verdict.comparisons += 1;
        verdict.patches += patches.len() as u64;
        if let Some(at) = first_difference(simulation.cells(), &mut *other)? {
            verdict.fault = Some(fault::trace(simulation, checker, other, at, first + done)?);
        } else if let Some((at, expected)) = patches::first_wrong(&patches, &mut *other)? {
            verdict.fault = Some(fault::in_patch(simulation, other, at, expected)?);
        } else if done + span < generations {
            done += span;
            span = interval.min(generations - done);
            continue;
        }
        return Ok(verdict);
    }
}

fn choose_checker(simulation: &Simulation, generations: u64) -> Result<Checker> {
    let WorldSpec { size, rule, .. } = simulation.world();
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

/// The first cell in reading order on which two engines disagree.
pub fn first_difference(
    one: &mut dyn CellReader,
    other: &mut dyn CellReader,
) -> Result<Option<Point>> {
    for band in one.world().size.rect().bands() {
        let (ones, others) = rayon::join(|| one.read(band), || other.read(band));
        if let Some(at) = ones?.first_difference(&others?) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}
