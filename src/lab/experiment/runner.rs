//! Steps a simulation, stops at each generation that a watcher needs, and times the stepping alone.

use std::time::Duration;

use crate::engine::TIME_SLICE;
use crate::simulation::Simulation;
use crate::util::interrupt::Interrupt;
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// An observer that is called at some generations of a run.
pub trait Watcher {
    /// The next generation after this one that stepping must not pass.
    fn next_stop(&self, _generation: &Count) -> Option<Count> {
        None
    }

    /// Whether it wants to see this generation, now.
    fn is_due(&self, generation: &Count) -> bool;

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()>;

    /// Called when the run has completed or been interrupted.
    fn finish(self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()>;
}

pub struct Runner<'a> {
    pub watchers: Vec<Box<dyn Watcher>>,
    pub interrupt: Interrupt,
    /// Called with the generation after each time slice.
    pub progress: &'a dyn Fn(&Count),
    /// The generations stepped so far, up to `u64::MAX`, and the time that they took.
    pub stepped: u64,
    pub stepping: Duration,
}

impl Default for Runner<'_> {
    fn default() -> Self {
        Self {
            watchers: Vec::new(),
            interrupt: Interrupt::default(),
            progress: &|_| {},
            stepped: 0,
            stepping: Duration::ZERO,
        }
    }
}

impl Runner<'_> {
    /// Steps exactly this many generations, unless a signal comes.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        generations: impl Into<Count>,
    ) -> Result<()> {
        let last = simulation.generation_after(&generations.into())?;
        loop {
            let first = simulation.exact_generation().clone();
            for watcher in self.watchers.iter_mut().filter(|watcher| watcher.is_due(&first)) {
                watcher.observe(simulation)?;
            }
            if first == last {
                return Ok(());
            }
            if self.interrupt.is_requested() {
                return Err(Error::Interrupted(format!(
                    "stopped by a signal at generation {first}"
                )));
            }
            let stop = self
                .watchers
                .iter()
                .filter_map(|watcher| watcher.next_stop(&first))
                .fold(last.clone(), Count::min);
            simulation.prepare((&stop - &first).saturating_u64())?;
            let clock = Instant::now();
            let ran = self.run_towards(simulation, &stop);
            self.stepping += clock.elapsed();
            self.stepped = self
                .stepped
                .saturating_add((simulation.exact_generation() - &first).saturating_u64());
            ran?;
        }
    }

    /// A time slice of stepping that no watcher sees. It may go past generation `u64::MAX`.
    pub fn advance_unwatched(
        &mut self,
        simulation: &mut Simulation,
        generations: u64,
    ) -> Result<u64> {
        simulation.prepare(generations)?;
        let clock = Instant::now();
        let done = simulation.look_ahead(&generations.into(), TIME_SLICE)?.saturating_u64();
        if done == generations {
            simulation.finish()?;
        }
        self.stepping += clock.elapsed();
        self.stepped = self.stepped.saturating_add(done);
        (self.progress)(simulation.exact_generation());
        Ok(done)
    }

    /// Steps until `stop`, a signal, or a watcher that is due.
    fn run_towards(&self, simulation: &mut Simulation, stop: &Count) -> Result<()> {
        loop {
            simulation.advance(&(stop - simulation.exact_generation()), TIME_SLICE)?;
            let now = simulation.exact_generation();
            (self.progress)(now);
            if now == stop
                || self.interrupt.is_requested()
                || self.watchers.iter().any(|watcher| watcher.is_due(now))
            {
                return simulation.finish();
            }
        }
    }

    /// Lets every watcher finish, even if one fails, and returns the errors.
    #[must_use]
    pub fn finish(&mut self, simulation: &mut Simulation, is_complete: bool) -> Vec<Error> {
        self.watchers
            .drain(..)
            .filter_map(|watcher| watcher.finish(simulation, is_complete).err())
            .collect()
    }
}
