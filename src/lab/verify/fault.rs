//! A wrong cell, and the saving of both states of the world for whoever looks into it.

use std::fmt;
use std::io;
use std::path::PathBuf;

use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{BigPoint, Cell, Point, Rect};
use crate::pattern::Output;
use crate::simulation::{SaveData, Start};
use crate::util::{files, format};
use crate::{Count, Result};

/// What a sentence calls the reference.
pub const REFERENCE: &str = "the reference stepper";

/// A wrong cell.
#[derive(Debug)]
pub struct Fault {
    generation: Count,
    at: BigPoint,
    found: Cell,
    expected: Cell,
    /// What a sentence calls the checker that expected another cell.
    checker: &'static str,
    /// The folder that has both states, or why there is none.
    evidence: Result<PathBuf>,
    /// The extension of the files in it.
    extension: &'static str,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { generation, at, checker, extension, .. } = self;
        let found = in_words(self.found);
        let expected = in_words(self.expected);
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

fn in_words(cell: Cell) -> String {
    match (cell.state(), cell.age()) {
        (0, _) => "dead".into(),
        (1, 1) => "alive".into(),
        (1, age) => format!("alive at age {age}"),
        (state, _) => format!("in state {state}"),
    }
}

/// Saves the found and expected states of a fault in a temporary folder, which is kept.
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

    /// Saves both states, in place of any that it saved before, and describes the cell `at` which
    /// they differ.
    pub fn record(
        &self,
        world: &mut dyn CellReader,
        checker: &mut dyn CellReader,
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
        let evidence = save(world, "found").and(save(checker, "expected"));
        let found = cell(world)?;
        let expected = cell(checker)?;
        Ok(Fault { generation, at, found, expected, checker: self.checker, evidence, extension })
    }
}
