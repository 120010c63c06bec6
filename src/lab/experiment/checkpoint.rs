//! Saves a long run from time to time. Each save replaces the last one atomically.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::stats::LastRow;
use super::stats_file::PopulationRow;
use crate::pattern::tlife::{self, RunTarget, WorldHeader};
use crate::pattern::{FileFormat, Output, Source};
use crate::simulation::{Simulation, Stability, Watcher};
use crate::util::count::JsonCount;
use crate::util::error::refuse;
use crate::util::files::{self, Lock};
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// This many failed saves in a row end the run. Fewer do not, since a disk may be full only
/// briefly.
const MAX_FAILURES: u32 = 3;

/// The file in which a run is to be saved, and how often.
pub struct Checkpoint {
    output: Output,
    /// Keeps other processes from using the same file. A pipe or a device has no lock.
    _lock: Option<Lock>,
    /// The time between saves.
    every: Duration,
    /// Is told of a failed save that the run survives.
    warn: fn(String),
}

impl Checkpoint {
    /// Checks that the file can be written, and locks it.
    pub fn new(path: &Path, every: Duration, warn: fn(String)) -> Result<Self> {
        let output = Output::new(path)?;
        if output.format != FileFormat::Tlife {
            refuse!("only .tlife holds all of a world; end the checkpoint's name in that");
        }
        let lock =
            if files::is_stream(path) { None } else { Some(Lock::take(path, "checkpoint")?) };
        Ok(Self { output, _lock: lock, every, warn })
    }

    pub(super) fn path(&self) -> &Path {
        &self.output.path
    }

    /// The header and the goal of the file that is already at the path, if that is a checkpoint.
    pub(super) fn read_earlier_file(&self) -> Option<(WorldHeader, RunTarget)> {
        if !self.path().is_file() {
            return None;
        }
        let (header, extras) = tlife::read_header(&Source::file(self.path()).ok()?).ok()?;
        Some((header, extras.goal?))
    }

    /// Renames any file that is already at the path, and returns its new name.
    pub(super) fn move_earlier_file(&self) -> Result<Option<PathBuf>> {
        files::move_aside(self.path()).map_err(|error| Error::writing(self.path(), error))
    }

    /// The watcher for a run of this name, which ends at generation `last`, or sooner if what
    /// `until_stable` names repeats.
    pub(super) fn begin(
        self,
        run_name: &str,
        last: &Count,
        until_stable: Option<Stability>,
        last_row: LastRow,
    ) -> CheckpointSaver {
        let goal = RunTarget {
            generation: JsonCount(last.clone()),
            until_stable: until_stable.map(|stability| stability.name().into()),
            run: Some(run_name.into()),
            last_row: None,
        };
        CheckpointSaver {
            checkpoint: self,
            goal,
            last_row,
            attempted_at: Instant::now(),
            attempted_generation: Count::ZERO,
            failures: 0,
        }
    }
}

/// Saves a run's checkpoint whenever its interval has passed, and when the run ends.
pub struct CheckpointSaver {
    checkpoint: Checkpoint,
    /// What each save records of the run. Its `last_row` is filled in from the field below.
    goal: RunTarget,
    last_row: LastRow,
    /// When the last attempt to save ended.
    attempted_at: Instant,
    /// The generation of that attempt. No generation is saved twice while the run goes on.
    attempted_generation: Count,
    /// The saves in a row that have failed.
    failures: u32,
}

impl CheckpointSaver {
    fn save(&self, simulation: &mut Simulation) -> Result<()> {
        let last_row = self.last_row.borrow().clone().map(PopulationRow::into_json);
        let goal = RunTarget { last_row, ..self.goal.clone() };
        simulation
            .with_save_data(|data| data.for_checkpoint(goal).save(&self.checkpoint.output))?;
        Ok(())
    }
}

impl Watcher for CheckpointSaver {
    fn is_due(&self, generation: &Count) -> bool {
        *generation > self.attempted_generation
            && self.attempted_at.elapsed() >= self.checkpoint.every
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        match self.save(simulation) {
            Ok(()) => self.failures = 0,
            Err(error) if self.failures + 1 >= MAX_FAILURES => return Err(error),
            Err(error) => {
                self.failures += 1;
                (self.checkpoint.warn)(format!(
                    "{error}; the last checkpoint is as it was, and the run goes on"
                ));
            }
        }
        self.attempted_at = Instant::now();
        self.attempted_generation = simulation.exact_generation().clone();
        Ok(())
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        // A checkpoint that is at its own goal is how a complete run is recognised.
        if is_complete {
            self.goal.generation = JsonCount(simulation.exact_generation().clone());
            self.goal.until_stable = None;
        }
        self.save(simulation)
    }
}
