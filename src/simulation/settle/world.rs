//! Runs a simulation to the first generation at which its cells repeat.
//!
//! The search for a [world's period](crate::analysis::period::world) takes fingerprints until two
//! match. The period is then the least divisor of their gap after which the cells are equal, and
//! the first generation of the cycle is found by bisection. On the plane, a world whose ships
//! escape never repeats, and a [`SettleProof`] finds when it has settled.

use super::proof::SettleProof;
use super::rewinding_run::{RewindingRun, TimedSnapshot};
use crate::Result;
use crate::analysis::period::Settled;
use crate::analysis::period::world::{
    OPEN_STRIDE, WorldPeriodSearch, divisors, soonest_start_of_cycle,
};
use crate::simulation::{Runner, Simulation};

/// Leaves the world at its first repeat, or else at the cap.
pub fn seek_repeat(
    simulation: &mut Simulation,
    runner: &mut Runner,
    cap: u64,
) -> Result<Option<Settled>> {
    let mut search = RepeatSearch {
        run: RewindingRun::new(simulation, runner, cap),
        cap,
        fingerprints: WorldPeriodSearch::open_ended(),
        proof: SettleProof::default(),
    };
    match search.look_until(cap, WorldPeriodSearch::next_step)? {
        Some(settled) => Ok(Some(settled)),
        None => search.look_past_the_cap(),
    }
}

struct RepeatSearch<'a, 'b> {
    run: RewindingRun<'a, 'b>,
    /// Only a repeat by this time counts.
    cap: u64,
    fingerprints: WorldPeriodSearch,
    proof: SettleProof,
}

impl RepeatSearch<'_, '_> {
    /// Looks for a repeat now, and after each step up to time `last`. `next_step` gives the length
    /// of the step from a time.
    fn look_until(
        &mut self,
        last: u64,
        next_step: impl Fn(&WorldPeriodSearch, u64) -> u64,
    ) -> Result<Option<Settled>> {
        loop {
            let now = self.run.now();
            if let Some(settled) = self.look()? {
                return Ok(Some(settled));
            }
            if now == last {
                return Ok(None);
            }
            let next = now.saturating_add(next_step(&self.fingerprints, now));
            self.run.step_to(next.min(last))?;
        }
    }

    /// A repeat by the cap may lie between two strides. If so, some generation of the stride after
    /// the cap matches a fingerprint that was taken. If none does, or on an error, the world is put
    /// back at the cap.
    fn look_past_the_cap(&mut self) -> Result<Option<Settled>> {
        let cap = self.cap;
        let at_the_cap = self.run.snapshot()?;
        let found = self
            .run
            .step_to(cap.saturating_add(1))
            .and_then(|()| self.look_until(cap.saturating_add(OPEN_STRIDE), |_, _| 1))
            .map(|found| found.filter(|settled| settled.since + settled.period <= cap));
        self.return_unless_found(found, &at_the_cap)
    }

    fn return_unless_found(
        &mut self,
        found: Result<Option<Settled>>,
        snapshot: &TimedSnapshot,
    ) -> Result<Option<Settled>> {
        if !matches!(found, Ok(Some(_))) {
            self.run.return_to(snapshot)?;
        }
        found
    }

    /// Takes a fingerprint. If the world has settled, this goes to its first repeat.
    fn look(&mut self) -> Result<Option<Settled>> {
        let now = self.run.now();
        let earlier_match = self.fingerprints.record(now, self.run.fingerprint()?);
        // The proof goes first, since it leaves out a History rule's markings, as `identify` does.
        let is_time_for_a_proof =
            earlier_match.is_some() || now == self.cap || self.proof.is_due(now);
        if is_time_for_a_proof && let Some(settled) = self.prove()? {
            return Ok(Some(settled));
        }
        match earlier_match {
            Some(earlier) => self.confirm(earlier),
            None => Ok(None),
        }
    }

    /// Goes to a period after the world has settled, if that is proved and is within the cap.
    fn prove(&mut self) -> Result<Option<Settled>> {
        let now = self.run.now();
        let Some(settled) = self.proof.attempt(self.run.simulation, now)? else { return Ok(None) };
        let end = settled.since.saturating_add(settled.period);
        if end > self.cap {
            return Ok(None);
        }
        // Either way, the last step is a single generation.
        if end > now {
            self.run.step_to(end - 1)?;
            self.run.step_to(end)?;
            return Ok(Some(settled));
        }
        let present = self.run.snapshot()?;
        self.run.restart()?;
        let replayed =
            self.run.step_unwatched_to(end - 1).and_then(|()| self.run.step_unwatched_to(end));
        self.return_unless_found(replayed.map(|()| Some(settled)), &present)
    }

    /// Goes to the first repeat, given an earlier time that had the present fingerprint. If they
    /// matched by chance, or if a signal comes, the world is put back to where the watchers last
    /// saw it.
    fn confirm(&mut self, earlier: u64) -> Result<Option<Settled>> {
        let present = self.run.snapshot()?;
        let found = self.first_repeat(earlier, &present);
        self.return_unless_found(found, &present)
    }

    fn first_repeat(&mut self, earlier: u64, present: &TimedSnapshot) -> Result<Option<Settled>> {
        for period in divisors(present.time - earlier) {
            self.run.step_unwatched_to(present.time + period)?;
            if self.run.matches(present)? {
                let soonest = soonest_start_of_cycle(earlier, present.time);
                let since = self.first_to_recur(soonest, earlier, period)?;
                return Ok(Some(Settled { period, since }));
            }
        }
        Ok(None)
    }

    /// Bisects for the first time whose cells recur a period later, and steps to that recurrence.
    /// That time is no sooner than `low`, and no later than `high`.
    fn first_to_recur(&mut self, mut low: u64, mut high: u64, period: u64) -> Result<u64> {
        let run = &mut self.run;
        // Two snapshots move up with `low`, about a period apart, so that a whole period is stepped
        // only once. The later is one generation short, so that the search can end with a single
        // step.
        run.restart()?;
        run.step_unwatched_to(low)?;
        let mut early = run.snapshot()?;
        run.step_unwatched_to(low + period - 1)?;
        let mut late = run.snapshot()?;
        while low < high {
            let middle = low.midpoint(high);
            run.return_to(&early)?;
            run.step_unwatched_to(middle)?;
            let at_middle = run.snapshot()?;
            run.return_to(&late)?;
            run.step_unwatched_to(middle + period)?;
            if run.matches(&at_middle)? {
                high = middle;
            } else {
                low = middle + 1;
                early = at_middle;
                late = run.snapshot()?;
            }
        }
        run.return_to(&late)?;
        run.step_unwatched_to(low + period)?;
        Ok(low)
    }
}
