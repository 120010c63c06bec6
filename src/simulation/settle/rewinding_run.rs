//! A run that can go back and step the same generations again, while its watchers see each only
//! once.

use crate::engine::Snapshot;
use crate::engine::plane::Background;
use crate::simulation::fingerprint::fingerprint;
use crate::simulation::{Runner, Simulation};
use crate::{Count, Error, Result};

/// A *time* is a number of generations from the run's start. Counting so lets it look past
/// generation `u64::MAX`.
pub struct RewindingRun<'a, 'b> {
    pub simulation: &'a mut Simulation,
    runner: &'a mut Runner<'b>,
    /// The generation at time 0.
    first_generation: Count,
    /// The watchers see no time past this.
    cap: u64,
    /// The time of the simulation's cells.
    now: u64,
    /// The latest time that the watchers have seen.
    last_watched: u64,
}

/// The cells at one time.
pub struct TimedSnapshot {
    pub time: u64,
    cells: Snapshot,
}

impl<'a, 'b> RewindingRun<'a, 'b> {
    /// The simulation must be at its start.
    pub fn new(simulation: &'a mut Simulation, runner: &'a mut Runner<'b>, cap: u64) -> Self {
        let first_generation = simulation.exact_generation().clone();
        Self { simulation, runner, first_generation, cap, now: 0, last_watched: 0 }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Steps forwards to a time. The watchers see the generations that they have not seen, up to
    /// the cap.
    pub fn step_to(&mut self, time: u64) -> Result<()> {
        self.step_unwatched_to(time.min(self.last_watched))?;
        let watched_end = time.min(self.cap);
        if self.now < watched_end {
            self.runner.step(self.simulation, watched_end - self.now)?;
            self.now = watched_end;
            self.last_watched = watched_end;
        }
        self.step_unwatched_to(time)
    }

    /// Steps forwards to a time, and shows the watchers nothing.
    pub fn step_unwatched_to(&mut self, time: u64) -> Result<()> {
        while self.now < time {
            if self.runner.interrupt.is_requested() {
                let generation = &self.first_generation + self.last_watched;
                return Err(Error::Interrupted(format!(
                    "stopped by a signal at generation {generation}"
                )));
            }
            self.now += self.runner.advance_unwatched(self.simulation, time - self.now)?;
        }
        Ok(())
    }

    /// Goes back to time 0.
    pub fn restart(&mut self) -> Result<()> {
        self.simulation.restart()?;
        self.now = 0;
        Ok(())
    }

    pub fn snapshot(&mut self) -> Result<TimedSnapshot> {
        Ok(TimedSnapshot { time: self.now, cells: self.simulation.snapshot()? })
    }

    pub fn return_to(&mut self, snapshot: &TimedSnapshot) -> Result<()> {
        self.now = snapshot.time;
        self.simulation.restore(&self.first_generation + snapshot.time, &snapshot.cells)
    }

    /// Whether the world is now just as it was in a snapshot.
    pub fn matches(&mut self, snapshot: &TimedSnapshot) -> Result<bool> {
        let has_its_background = self.background_at(snapshot.time) == self.background_at(self.now);
        Ok(has_its_background && snapshot.cells.matches(self.simulation.reader())?)
    }

    /// A hash of the cells and the background now.
    pub fn fingerprint(&mut self) -> Result<u64> {
        Ok(fingerprint(self.simulation.reader())? ^ u64::from(self.background_at(self.now).0))
    }

    fn background_at(&self, time: u64) -> Background {
        Background::stored_in(self.simulation.world(), &(&self.first_generation + time))
    }
}
