//! Saves a long run from time to time. A save replaces the last one atomically.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{LastRow, Stability};
use crate::pattern::tlife::{self, RunTarget, WorldHeader};
use crate::pattern::{FileFormat, Output, Source};
use crate::simulation::{Simulation, Watcher};
use crate::util::count::JsonCount;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::files::Lock;
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// This many failed saves in a row end the run. Fewer do not, since a disk may be full only
/// briefly.
const MAX_FAILURES: u32 = 3;

pub struct Checkpoint {
    pub path: PathBuf,
    output: Output,
    _lock: Option<Lock>,
    every: Duration,
    goal: RunTarget,
    last_row: LastRow,
    /// When the last attempt ended, and at which generation.
    attempted_at: Instant,
    attempted_generation: Count,
    /// The saves in a row that have failed.
    failures: u32,
    warn: fn(String),
}

impl Checkpoint {
    /// Locks the file, which no other process may then use as its checkpoint.
    pub fn new(path: &Path, every: Duration, warn: fn(String)) -> Result<Self> {
        let output = Output::new(path)?;
        if output.format != FileFormat::Tlife {
            refuse!("only .tlife holds all of a world; end the checkpoint's name in that");
        }
        Ok(Self {
            path: path.into(),
            output,
            _lock: (!files::is_stream(path)).then(|| Lock::take(path, "checkpoint")).transpose()?,
            every,
            goal: RunTarget::default(),
            last_row: LastRow::default(),
            attempted_at: Instant::now(),
            attempted_generation: Count::ZERO,
            failures: 0,
            warn,
        })
    }

    /// The header and goal of the existing file, if it is a checkpoint.
    pub fn earlier(&self) -> Option<(WorldHeader, RunTarget)> {
        if !self.path.is_file() {
            return None;
        }
        let (header, extras) = tlife::read_header(&Source::file(&self.path).ok()?).ok()?;
        Some((header, extras.goal?))
    }

    /// Renames any existing file, with a warning.
    pub fn keep_earlier(&self, why: &str) -> Result<()> {
        if let Some(aside) =
            files::move_aside(&self.path).map_err(|error| Error::writing(&self.path, error))?
        {
            (self.warn)(format!("{why}; {}", files::kept_as(&self.path, &aside)));
        }
        Ok(())
    }

    /// Sets the run's name and its goal: it ends at this generation, or sooner if something
    /// repeats.
    pub fn towards(
        self,
        run: String,
        generation: Count,
        stability: Option<Stability>,
        last_row: LastRow,
    ) -> Self {
        let goal = RunTarget {
            generation: JsonCount(generation),
            until_stable: stability.map(|stability| stability.name().into()),
            run: Some(run),
            last_row: None,
        };
        Self { goal, last_row, ..self }
    }

    fn save(&self, simulation: &mut Simulation) -> Result<()> {
        let last_row = self.last_row.borrow().clone().map(|row| row.map(JsonCount));
        let goal = RunTarget { last_row, ..self.goal.clone() };
        simulation.with_save_data(|data| data.for_checkpoint(goal).save(&self.output)).map(drop)
    }
}

impl Watcher for Checkpoint {
    fn is_due(&self, generation: &Count) -> bool {
        *generation > self.attempted_generation && self.attempted_at.elapsed() >= self.every
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        match self.save(simulation) {
            Ok(()) => self.failures = 0,
            Err(error) if self.failures + 1 >= MAX_FAILURES => return Err(error),
            Err(error) => {
                self.failures += 1;
                (self.warn)(format!(
                    "{error}; the last checkpoint is as it was, and the run goes on"
                ));
            }
        }
        self.attempted_at = Instant::now();
        self.attempted_generation = simulation.exact_generation().clone();
        Ok(())
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        if is_complete {
            self.goal.generation = JsonCount(simulation.exact_generation().clone());
            self.goal.until_stable = None;
        }
        self.save(simulation)
    }
}
