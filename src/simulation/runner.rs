//! Steps a simulation that no user is playing with.
//!
//! An engine works for one time slice at each call, and [`step_in_slices`] is the loop around that.
//! The library's `step` methods are that loop alone. A [`Runner`] adds what a long run needs:
//! watchers, signals, progress and timing. A world that a user plays with has a session instead.

use std::ops::ControlFlow;
use std::time::Duration;

use super::world::Simulation;
use crate::engine::{Engine, TIME_SLICE};
use crate::util::interrupt::Interrupt;
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// Steps to generation `last`, unless `after_slice` breaks first, and then waits for the engine.
pub(super) fn step_in_slices(
    simulation: &mut Simulation,
    last: &Count,
    mut after_slice: impl FnMut(&mut Simulation) -> ControlFlow<()>,
) -> Result<()> {
    while simulation.exact_generation() < last {
        let left = last - simulation.exact_generation();
        simulation.advance(&left, TIME_SLICE)?;
        if after_slice(simulation).is_break() {
            break;
        }
    }
    simulation.finish()
}

/// Looks at some generations of a run: for statistics, an animation or a checkpoint.
pub trait Watcher {
    /// The next generation after this one that stepping must not pass. A watcher that goes by the
    /// clock has none.
    fn next_stop(&self, _generation: &Count) -> Option<Count> {
        None
    }

    /// Whether it wants to observe this generation, now.
    fn is_due(&self, generation: &Count) -> bool;

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()>;

    /// Completes its file. `is_complete` is false if the run has stopped short of its end.
    fn finish(self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()>;
}

/// Steps a simulation, stops wherever a watcher must look, and times the stepping alone.
pub struct Runner<'a> {
    pub watchers: Vec<Box<dyn Watcher>>,
    /// Once this is requested, stepping ends after the present time slice.
    pub interrupt: Interrupt,
    /// Called with the generation after each time slice.
    pub progress: &'a dyn Fn(&Count),
    /// The generations stepped so far, up to `u64::MAX`. One that is stepped twice counts twice.
    pub stepped: u64,
    /// The time that those generations took, without compiling and without the watchers' work.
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
    /// Steps exactly this many generations, unless it is interrupted. The watchers may observe the
    /// first and the last, so a step of 0 shows them the present one.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        generations: impl Into<Count>,
    ) -> Result<()> {
        let last = simulation.generation_after(&generations.into())?;
        loop {
            let now = simulation.exact_generation().clone();
            for watcher in self.watchers.iter_mut().filter(|watcher| watcher.is_due(&now)) {
                watcher.observe(simulation)?;
            }
            if now == last {
                return Ok(());
            }
            if self.interrupt.is_requested() {
                return Err(Error::Interrupted(format!("stopped by a signal at generation {now}")));
            }
            let stops = self.watchers.iter().filter_map(|watcher| watcher.next_stop(&now));
            let stop = stops.fold(last.clone(), Count::min);
            self.step_towards(simulation, &stop)?;
        }
    }

    /// Steps until generation `stop`, an interrupt, or a watcher that has become due.
    fn step_towards(&mut self, simulation: &mut Simulation, stop: &Count) -> Result<()> {
        let first = simulation.exact_generation().clone();
        simulation.prepare((stop - &first).saturating_u64())?;
        let clock = Instant::now();
        let outcome = step_in_slices(simulation, stop, |simulation| {
            let now = simulation.exact_generation();
            (self.progress)(now);
            let must_pause = self.interrupt.is_requested()
                || self.watchers.iter().any(|watcher| watcher.is_due(now));
            if must_pause { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        // The generations before a failure count too: they decide whether the world is worth keeping.
        self.count((simulation.exact_generation() - &first).saturating_u64(), clock);
        outcome
    }

    /// Steps for one time slice that no watcher sees, and returns how many of these generations it
    /// completed. It may go past the world's last generation.
    pub fn advance_unwatched(
        &mut self,
        simulation: &mut Simulation,
        generations: u64,
    ) -> Result<u64> {
        simulation.prepare(generations)?;
        let clock = Instant::now();
        let done = simulation.advance(&generations.into(), TIME_SLICE)?.saturating_u64();
        if done == generations {
            simulation.finish()?;
        }
        self.count(done, clock);
        // No watcher will ask for these.
        simulation.take_counts()?;
        (self.progress)(simulation.exact_generation());
        Ok(done)
    }

    /// Steps a verifier's second engine on from generation `first`. That shows as progress, but is
    /// neither watched nor timed.
    pub fn step_checker(
        &self,
        checker: &mut dyn Engine,
        first: u64,
        generations: u64,
    ) -> Result<()> {
        let mut done = 0;
        while done < generations {
            done += checker.advance(generations - done, TIME_SLICE)?;
            (self.progress)(&(first + done).into());
        }
        checker.finish()
    }

    fn count(&mut self, generations: u64, began: Instant) {
        self.stepping += began.elapsed();
        self.stepped = self.stepped.saturating_add(generations);
    }

    /// Removes the watchers and lets each finish, even if another fails. Returns their errors.
    #[must_use]
    pub fn finish(&mut self, simulation: &mut Simulation, is_complete: bool) -> Vec<Error> {
        self.watchers
            .drain(..)
            .filter_map(|watcher| watcher.finish(simulation, is_complete).err())
            .collect()
    }
}
