//! Traces a difference back to its first generation, and keeps the evidence.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{STRIDE, Witness, first_difference};
use crate::engine::Engine;
use crate::grid::{Cell, Cells, Point, Rect};
use crate::pattern::Output;
use crate::simulation::{self, Simulation};
use crate::{Result, words};

/// A wrong cell.
#[derive(Debug)]
pub struct Fault {
    generation: u64,
    at: Point,
    found: Cell,
    expected: Cell,
    witness: Witness,
    /// The folder that has both states, or why there is none.
    evidence: Result<PathBuf>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { generation, at, witness, .. } = self;
        let [found, expected] =
            [self.found, self.expected].map(|cell| match (cell.state(), cell.age()) {
                (0, _) => "dead".into(),
                (1, 1) => "alive".into(),
                (1, age) => format!("alive at age {age}"),
                (state, _) => format!("in state {state}"),
            });
        writeln!(
            f,
            "at generation {generation}, cell {at} is {found}, and {witness} has it {expected}"
        )?;
        match &self.evidence {
            Ok(folder) => write!(
                f,
                "the two states are found.rle and expected.rle in {}",
                words::path(folder)
            ),
            Err(error) => write!(f, "the two states could not be saved: {error}"),
        }
    }
}

/// Given a difference now, and none at generation `last_good`, finds the earliest that can be had
/// again. One that does not come again, as from failing hardware, is reported as it was seen.
pub fn trace(
    simulation: &mut Simulation,
    witness: Witness,
    mut other: Box<dyn Engine>,
    at: Point,
    last_good: u64,
) -> Result<Fault> {
    let (start, generation) = (simulation.start().clone(), simulation.generation());
    let folder =
        tempfile::Builder::new().prefix("teralife-verify-").tempdir().map(tempfile::TempDir::keep);
    let folder = folder.unwrap_or_default();
    let seen = record(simulation.engine(), &mut *other, witness, generation, at, &folder)?;
    if generation == last_good {
        return Ok(seen);
    }

    drop(other);
    let mut other = witness.engine(start.world)?;
    start.load(&mut *other)?;
    other.step(last_good - start.generation)?;
    let subject = simulation.engine();
    let mut found = None;
    for from in (last_good..generation).step_by(STRIDE as usize) {
        let good = other.read(start.world.size.rect())?;
        let stride = STRIDE.min(generation - from);
        if replay(subject, &mut *other, &good, stride)?.is_some() {
            // A fault may lie in one kernel alone, so each length is run as one step.
            for length in 1..=stride {
                if let Some(at) = replay(subject, &mut *other, &good, length)? {
                    found =
                        Some(record(subject, &mut *other, witness, from + length, at, &folder)?);
                    break;
                }
            }
            break;
        }
    }
    // The simulation is left at the generation that it says it is.
    subject.step(found.as_ref().map_or(0, |fault| generation - fault.generation))?;
    Ok(found.unwrap_or(seen))
}

/// Records a cell on which both engines agree with each other, and not with the reference.
pub fn in_patch(
    simulation: &mut Simulation,
    mut other: Box<dyn Engine>,
    at: Point,
    expected: Cell,
) -> Result<Fault> {
    let mut correction = Cells::new(Rect::new(at, 1, 1), simulation.rule().planes());
    correction.set(at, expected);
    other.write(&correction)?;
    let folder = tempfile::Builder::new().prefix("teralife-verify-").tempdir()?.keep();
    let generation = simulation.generation();
    record(simulation.engine(), &mut *other, Witness::Reference, generation, at, &folder)
}

fn replay(
    subject: &mut dyn Engine,
    other: &mut dyn Engine,
    good: &Cells,
    generations: u64,
) -> Result<Option<Point>> {
    subject.write(good)?;
    subject.step(generations)?;
    other.write(good)?;
    other.step(generations)?;
    first_difference(subject, other)
}

fn record(
    subject: &mut dyn Engine,
    other: &mut dyn Engine,
    witness: Witness,
    generation: u64,
    at: Point,
    folder: &Path,
) -> Result<Fault> {
    let cell =
        |engine: &mut dyn Engine| engine.read(Rect::new(at, 1, 1)).map(|cells| cells.get(at));
    let save = |engine: &mut dyn Engine, name: &str| {
        simulation::save(engine, generation, &Default::default(), &Output::new(&folder.join(name))?)
    };
    let evidence =
        save(subject, "found.rle").and(save(other, "expected.rle")).map(|_| folder.into());
    Ok(Fault { generation, at, found: cell(subject)?, expected: cell(other)?, witness, evidence })
}
