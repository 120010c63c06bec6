//! The outcome of a verification, and the saving of both states where they differ.

use std::fmt;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{BigPoint, Cell, Point, Rect};
use crate::pattern::Output;
use crate::simulation::{SaveData, Start};
use crate::util::count::JsonCount;
use crate::util::files;
use crate::util::format;
use crate::{Count, Result};

pub const REFERENCE: &str = "the reference stepper";

/// How a verification went.
#[derive(Debug)]
pub struct Verdict {
    /// What was compared, in words.
    pub compared: String,
    /// How far each checker came.
    pub checkers: Vec<Reach>,
    /// Whether every generation was also stepped by other code than that which stepped the world.
    pub is_complete: bool,
    pub fault: Option<Fault>,
}

impl Verdict {
    pub fn is_verified(&self) -> bool {
        self.is_complete && self.fault.is_none()
    }
}

/// A checker, and the last generation at which it matched every cell. The keys are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    pub engine: &'static str,
    /// `None` if it matched at none.
    pub generation: Option<JsonCount>,
}

/// A wrong cell.
#[derive(Debug)]
pub struct Fault {
    generation: Count,
    at: BigPoint,
    found: Cell,
    expected: Cell,
    checker: &'static str,
    /// The folder that has both states, or why there is none.
    evidence: Result<PathBuf>,
    /// The extension of the files in it.
    extension: &'static str,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { generation, at, checker, extension, .. } = self;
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
                "the two states are found.{extension} and expected.{extension} in {}",
                format::path(folder)
            ),
            Err(error) => write!(f, "the two states could not be saved: {error}"),
        }
    }
}

/// Saves the found and expected states of a fault in a temporary folder.
pub struct Evidence<'a> {
    start: &'a Start,
    checker: &'static str,
    folder: io::Result<PathBuf>,
}

impl<'a> Evidence<'a> {
    pub fn new(start: &'a Start, checker: &'static str) -> Self {
        let folder = files::temporary_folder("teralife-verify-");
        Self { start, checker, folder: folder.map(files::TemporaryFolder::keep) }
    }

    /// Saves both states, and describes the cell `at` which they differ.
    pub fn record(
        &self,
        subject: &mut dyn CellReader,
        other: &mut dyn CellReader,
        generation: Count,
        at: BigPoint,
    ) -> Result<Fault> {
        let extension = if self.start.world().is_unbounded() { "mc" } else { "rle" };
        let cell = |engine: &mut dyn CellReader| {
            engine.read_from(&at, Rect::centred(1, 1)).map(|cells| cells.get(Point::default()))
        };
        let save = |engine: &mut dyn CellReader, name: &str| {
            let folder = self.folder.as_ref().map_err(|error| io::Error::from(error.kind()))?;
            let output = Output::new(&folder.join(name).with_extension(extension))?;
            SaveData::of(engine, self.start, &generation, |data| data.save(&output))?;
            Ok(folder.clone())
        };
        let evidence = save(subject, "found").and(save(other, "expected"));
        let (found, expected) = (cell(subject)?, cell(other)?);
        Ok(Fault { generation, at, found, expected, checker: self.checker, evidence, extension })
    }
}
