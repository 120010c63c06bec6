//! Traces a difference back to its first generation, and saves both states.

use std::fmt;
use std::io;
use std::path::PathBuf;

use super::{Checker, STRIDE, first_difference};
use crate::Result;
use crate::engine::{CellReader, Engine, Snapshot};
use crate::grid::{Cell, Cells, Point, Rect};
use crate::pattern::Output;
use crate::simulation::{SaveData, Simulation, Start};
use crate::util::format;

/// A wrong cell.
#[derive(Debug)]
pub struct Fault {
    generation: u64,
    at: Point,
    found: Cell,
    expected: Cell,
    checker: Checker,
    /// The folder that has both states, or why there is none.
    evidence: Result<PathBuf>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { generation, at, checker, .. } = self;
        let [found, expected] =
            [self.found, self.expected].map(|cell| match (cell.state(), cell.age()) {
                (0, _) => "dead".into(),
                (1, 1) => "alive".into(),
                (1, age) => format!("alive at age {age}"),
                (state, _) => format!("in state {state}"),
            });
        writeln!(
            f,
            "at generation {generation}, cell {at} is {found}, and {checker} has it {expected}"
        )?;
        match &self.evidence {
            Ok(folder) => write!(
                f,
                "the two states are found.rle and expected.rle in {}",
                format::path(folder)
            ),
            Err(error) => write!(f, "the two states could not be saved: {error}"),
        }
    }
}

/// Given a difference now, and none at generation `last_good`, finds the earliest that can be
/// reproduced. One that cannot, as from failing hardware, is reported as it was seen.
pub fn trace(
    simulation: &mut Simulation,
    checker: Checker,
    mut other: Box<dyn Engine>,
    at: Point,
    last_good: u64,
) -> Result<Fault> {
    let (start, generation) = (simulation.start().clone(), simulation.generation());
    let evidence = Evidence::new(&start, checker);
    let seen = evidence.record(simulation.cells(), &mut *other, generation, at)?;
    if generation == last_good {
        return Ok(seen);
    }

    drop(other);
    let mut other = checker.engine(simulation)?;
    start.load(&mut *other)?;
    other.step(last_good - start.generation)?;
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
                        from + length,
                        at,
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
pub fn in_patch(
    simulation: &mut Simulation,
    mut other: Box<dyn Engine>,
    at: Point,
    expected: Cell,
) -> Result<Fault> {
    let mut correction = Cells::new(Rect::new(at, 1, 1), simulation.rule().planes());
    correction.set(at, expected);
    other.write(&correction)?;
    let (start, generation) = (simulation.start().clone(), simulation.generation());
    Evidence::new(&start, Checker::Reference).record(
        simulation.cells(),
        &mut *other,
        generation,
        at,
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
    simulation.restore(from, good)?;
    simulation.step(generations)?;
    other.restore(good)?;
    other.step(generations)?;
    first_difference(simulation.cells(), other)
}

/// Saves the found and expected states of a fault in a temporary folder.
struct Evidence<'a> {
    start: &'a Start,
    checker: Checker,
    folder: io::Result<PathBuf>,
}

impl<'a> Evidence<'a> {
    fn new(start: &'a Start, checker: Checker) -> Self {
        let folder = tempfile::Builder::new().prefix("teralife-verify-").tempdir();
        Self { start, checker, folder: folder.map(tempfile::TempDir::keep) }
    }

    fn record(
        &self,
        subject: &mut dyn CellReader,
        other: &mut dyn CellReader,
        generation: u64,
        at: Point,
    ) -> Result<Fault> {
        let cell = |engine: &mut dyn CellReader| {
            engine.read(Rect::new(at, 1, 1)).map(|cells| cells.get(at))
        };
        let save = |engine: &mut dyn CellReader, name: &str| {
            let folder = self.folder.as_ref().map_err(|error| io::Error::from(error.kind()))?;
            let output = Output::new(&folder.join(name))?;
            SaveData::of(engine, self.start, generation, |data| data.save(&output))?;
            Ok(folder.clone())
        };
        let evidence = save(subject, "found.rle").and(save(other, "expected.rle"));
        let (found, expected) = (cell(subject)?, cell(other)?);
        Ok(Fault { generation, at, found, expected, checker: self.checker, evidence })
    }
}
