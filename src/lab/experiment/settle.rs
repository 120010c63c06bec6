//! Finds when a world, or its population, begins to repeat.
//!
//! For a world, fingerprints are taken until two match. The period is then the least divisor of
//! their gap after which the cells are equal, and the first generation of the cycle is found by
//! bisection. On the plane, a world whose ships escape never repeats, and `settle_proof` finds
//! when it has settled.

use std::collections::{HashMap, VecDeque};

use super::fingerprint;
use super::settle_proof::SettleProof;
use crate::analysis::Settling;
use crate::engine::plane::Background;
use crate::engine::{CellReaderExt, Snapshot};
use crate::simulation::{Runner, Simulation};
use crate::{Count, Error, Result};

/// The generations between fingerprints: enough that they cost little beside the stepping.
const STRIDE: u64 = 60;
/// Fingerprints taken every stride match only after a common multiple of the period and the stride.
/// So there are dense runs too, in which `STRIDE` consecutive generations are fingerprinted: first at
/// this time, and then at each fourfold of it. Any period is then found within one more stride.
const FIRST_DENSE_RUN: u64 = 64 * STRIDE;
/// A population is periodic when it has repeated for `WINDOW` generations, with a period of up to
/// `LONGEST_POPULATION_PERIOD`.
const WINDOW: u64 = 1000;
const LONGEST_POPULATION_PERIOD: usize = 250;

/// What has to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    /// Every cell. On the plane, each object, once no two can ever meet.
    World,
    /// The number of cells, which gliders going round a torus do not change.
    Population,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled {
    pub period: u64,
    /// The generations from the search's start to the first that comes again a period later.
    pub since: u64,
}

impl Stability {
    /// The most generations to wait, unless another number is given.
    pub const DEFAULT_CAP: u64 = 1_000_000;

    pub fn name(self) -> &'static str {
        match self {
            Self::World => "world",
            Self::Population => "population",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::World, Self::Population].into_iter().find(|stability| stability.name() == name)
    }

    /// Steps a new simulation until it has settled, or by `cap` generations. Watchers see each
    /// generation once and in order, but may see some past the end. The last step is a single
    /// generation.
    pub fn seek(
        self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        cap: u64,
    ) -> Result<Option<Settled>> {
        simulation.generation_after(&cap.into())?;
        runner.step(simulation, 0)?;
        match self {
            Self::World => PeriodSearch::new(simulation, runner, cap).run(),
            Self::Population => seek_population_period(simulation, runner, cap),
        }
    }
}

fn seek_population_period(
    simulation: &mut Simulation,
    runner: &mut Runner,
    cap: u64,
) -> Result<Option<Settled>> {
    // The latest populations, newest first, and for how long each period has held.
    let mut recent = VecDeque::new();
    let mut streaks = [0; LONGEST_POPULATION_PERIOD];
    for time in 0..=cap {
        runner.step(simulation, if time == 0 { 0 } else { 1 })?;
        let population = simulation.cells().exact_population()?;
        for (streak, earlier) in streaks.iter_mut().zip(&recent) {
            *streak = if *earlier == population { *streak + 1 } else { 0 };
        }
        if let Some((period, _)) = (1..).zip(streaks).find(|&(_, streak)| streak >= WINDOW) {
            return Ok(Some(Settled { period, since: time - (WINDOW + period - 1) }));
        }

        recent.truncate(LONGEST_POPULATION_PERIOD - 1);
        recent.push_front(population);
    }
    Ok(None)
}

/// Times are generations from the search's start, so that it can step past generation `u64::MAX`.
struct PeriodSearch<'a, 'b> {
    simulation: &'a mut Simulation,
    runner: &'a mut Runner<'b>,
    first: Count,
    cap: u64,
    now: u64,
    /// The latest time that the watchers have seen.
    furthest: u64,
    /// The time of each fingerprint.
    seen: HashMap<u64, u64>,
    proof: SettleProof,
}

/// A time, and the cells then.
type TimedSnapshot = (u64, Snapshot);

impl<'a, 'b> PeriodSearch<'a, 'b> {
    fn new(simulation: &'a mut Simulation, runner: &'a mut Runner<'b>, cap: u64) -> Self {
        let first = simulation.exact_generation().clone();
        let (seen, proof) = Default::default();
        Self { simulation, runner, first, cap, now: 0, furthest: 0, seen, proof }
    }

    /// Leaves the world at its first repeat, or else at the cap.
    fn run(&mut self) -> Result<Option<Settled>> {
        let mut found = self
            .fingerprint_until(self.cap, |now| if is_in_a_dense_run(now) { 1 } else { STRIDE })?;
        // A repeat by the cap may lie between strides. If so, one of the next `STRIDE` generations
        // matches a stored fingerprint.
        if found.is_none() {
            let at_the_cap = self.snapshot()?;
            let beyond = self
                .go_to(self.cap.saturating_add(1))
                .and_then(|()| self.fingerprint_until(self.cap.saturating_add(STRIDE), |_| 1));
            found = beyond
                .as_ref()
                .ok()
                .and_then(|found| found.filter(|at| at.since + at.period <= self.cap));
            if found.is_none() {
                self.return_to(&at_the_cap)?;
            }
            beyond?;
        }
        Ok(found)
    }

    /// Takes a fingerprint now, and after each step up to time `last`.
    fn fingerprint_until(
        &mut self,
        last: u64,
        step: impl Fn(u64) -> u64,
    ) -> Result<Option<Settled>> {
        loop {
            let now = self.now;
            let hash = fingerprint(self.simulation.cells())? ^ u64::from(self.background_at(now).0);
            let earlier = self.seen.insert(hash, now);
            // The proof goes first, since it leaves out a History rule's markings, as `identify` does.
            if (earlier.is_some() || now == self.cap || self.proof.is_due(now))
                && let Some(settled) = self.prove()?
            {
                return Ok(Some(settled));
            }
            if let Some(earlier) = earlier
                && let Some(settled) = self.confirm(earlier)?
            {
                return Ok(Some(settled));
            }
            if now == last {
                return Ok(None);
            }
            self.go_to(now.saturating_add(step(now)).min(last))?;
        }
    }

    /// Goes to a period after the world has settled, if that is proved and is within the cap.
    fn prove(&mut self) -> Result<Option<Settled>> {
        let found = self.proof.look(self.simulation, self.now)?;
        let Some(Settling { since, period }) =
            found.filter(|found| found.since.saturating_add(found.period) <= self.cap)
        else {
            return Ok(None);
        };
        let end = since + period;
        if end > self.now {
            self.go_to(end - 1)?;
            return self.go_to(end).map(|()| Some(Settled { period, since }));
        }
        let present = self.snapshot()?;
        self.simulation.restart()?;
        self.now = 0;
        if let Err(signal) = self.step_unwatched(end - 1).and_then(|()| self.step_unwatched(end)) {
            self.return_to(&present)?;
            return Err(signal);
        }
        Ok(Some(Settled { period, since }))
    }

    /// Steps forwards. The watchers see only generations that they have not seen, up to the cap.
    fn go_to(&mut self, time: u64) -> Result<()> {
        self.step_unwatched(time.min(self.furthest))?;
        if self.now < time.min(self.cap) {
            self.runner.step(self.simulation, time.min(self.cap) - self.now)?;
            self.now = time.min(self.cap);
            self.furthest = self.now;
        }
        self.step_unwatched(time)
    }

    fn step_unwatched(&mut self, time: u64) -> Result<()> {
        while self.now < time {
            if self.runner.interrupt.is_requested() {
                return Err(Error::Interrupted(format!(
                    "stopped by a signal at generation {}",
                    &self.first + self.furthest
                )));
            }
            self.now += self.runner.advance_unwatched(self.simulation, time - self.now)?;
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Result<TimedSnapshot> {
        Ok((self.now, self.simulation.snapshot()?))
    }

    fn return_to(&mut self, (time, snapshot): &TimedSnapshot) -> Result<()> {
        self.now = *time;
        self.simulation.restore(&self.first + *time, snapshot)
    }

    fn background_at(&self, time: u64) -> Background {
        Background::stored_in(self.simulation.world(), &(&self.first + time))
    }

    /// Whether the world is now as it was at an earlier time.
    fn repeats(&mut self, (time, snapshot): &TimedSnapshot) -> Result<bool> {
        Ok(self.background_at(*time) == self.background_at(self.now)
            && snapshot.matches(self.simulation.cells())?)
    }

    /// Goes to the first repeat, given an earlier time with this fingerprint. If they matched by
    /// chance, or if a signal comes, the world is put back to where the watchers last saw it.
    fn confirm(&mut self, earlier: u64) -> Result<Option<Settled>> {
        let start = self.snapshot()?;
        let settled = self.period_dividing(&start, start.0 - earlier).and_then(|period| {
            let Some(period) = period else { return Ok(None) };
            let since = self.first_to_recur(soonest_start(earlier, start.0), earlier, period)?;
            Ok(Some(Settled { period, since }))
        });
        if !matches!(settled, Ok(Some(_))) {
            self.return_to(&start)?;
        }
        settled
    }

    /// The least divisor of `gap` after which every cell is as it is now, at the `start`.
    fn period_dividing(&mut self, start: &TimedSnapshot, gap: u64) -> Result<Option<u64>> {
        let small: Vec<_> =
            (1..=gap.isqrt()).filter(|&period| gap.is_multiple_of(period)).collect();
        for period in small.iter().copied().chain(small.iter().rev().map(|period| gap / period)) {
            self.step_unwatched(start.0 + period)?;
            if self.repeats(start)? {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }

    /// Bisects for the first time whose cells recur a period later, and steps to that recurrence.
    /// The world is kept at `low` and a period later, so that the period is stepped only once.
    fn first_to_recur(&mut self, mut low: u64, mut high: u64, period: u64) -> Result<u64> {
        self.simulation.restart()?;
        self.now = 0;
        self.step_unwatched(low)?;
        let mut early = self.snapshot()?;
        self.step_unwatched(low + period - 1)?;
        // One generation short of a period later, so that the search can end with a single step.
        let mut late = self.snapshot()?;
        while low < high {
            let middle = low.midpoint(high);
            self.return_to(&early)?;
            self.step_unwatched(middle)?;
            let candidate = self.snapshot()?;
            self.return_to(&late)?;
            self.step_unwatched(middle + period)?;
            if self.repeats(&candidate)? {
                high = middle;
            } else {
                low = middle + 1;
                early = candidate;
                late = self.snapshot()?;
            }
        }
        self.return_to(&late)?;
        self.step_unwatched(low + period)?;
        Ok(low)
    }
}

fn dense_run_starts() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_DENSE_RUN), |start| start.checked_mul(4))
}

fn is_in_a_dense_run(time: u64) -> bool {
    dense_run_starts().take_while(|&start| start <= time).any(|start| time - start < STRIDE)
}

/// A lower bound on when the cycle began, given the first two fingerprints to match. Had it begun
/// sooner, an earlier pair would have matched.
fn soonest_start(earlier: u64, later: u64) -> u64 {
    if earlier.is_multiple_of(STRIDE) && later.is_multiple_of(STRIDE) {
        return earlier.saturating_sub(STRIDE);
    }
    dense_run_starts()
        .take_while(|&start| start <= earlier.saturating_sub(2 * STRIDE))
        .last()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::EngineKind;
    use crate::engine::reference::Reference;
    use crate::engine::{CellReader, EngineExt};
    use crate::simulation::Setup;
    use crate::{Size, testing};

    #[test]
    fn a_long_period_is_found_in_a_few_times_its_length() {
        let mut life =
            Setup::new().pattern("glider").size(Size::new(59, 61).unwrap()).build().unwrap();
        let mut runner = Runner::default();
        let found = Stability::World.seek(&mut life, &mut runner, 1_000_000).unwrap();
        assert_eq!(found, Some(Settled { period: 4 * 59 * 61, since: 0 }));
        assert!(runner.stepped < 5 * 4 * 59 * 61, "{}", runner.stepped);
    }

    #[test]
    fn a_blinker_has_period_2_at_the_last_generations_that_can_be_counted() {
        for left in [0, 1, 2, 3, 59, 61, 100] {
            let first = u64::MAX - left;
            let text = format!("#CXRLE Gen={first}\nx = 3, y = 1\n3o!");
            let mut life =
                Setup::new().pattern_text(text).size(Size::new(9, 9).unwrap()).build().unwrap();
            let found = Stability::World.seek(&mut life, &mut Runner::default(), left).unwrap();
            assert_eq!(found, (left >= 2).then_some(Settled { period: 2, since: 0 }));
            assert_eq!(life.generation(), first + left.min(2));
        }
    }

    proptest! {
        #![proptest_config(testing::cases(60))]

        #[test]
        fn the_first_repeat_is_that_of_a_list_of_every_generation(
            (width, height) in (3..22u32, 3..22u32),
            (rule, max_age) in prop::sample::select(vec![("B3/S23", 0), ("B3/S23", 9), ("/2/3", 0), ("B017/S1", 0)]),
            seed: u64,
            cap in prop_oneof![0..3000u64, 3800..9000u64],
        ) {
            let setup = Setup::new().size(Size::new(width, height).unwrap()).rule(rule.parse().unwrap());
            let mut life = setup.max_age(max_age).seed(seed).engine(EngineKind::Cpu).build().unwrap();
            let (mut reference, grid, mut seen) = (Reference::new(life.world().grid().unwrap()), life.size().rect(), HashMap::new());
            life.start().load(&mut reference).unwrap();
            let expected = (0..=cap).find_map(|now| {
                let since = seen.insert(reference.read(grid).unwrap().bytes(grid.top..grid.bottom()).to_vec(), now);
                reference.step(1).unwrap();
                since.map(|since| Settled { period: now - since, since })
            });

            prop_assert_eq!(Stability::World.seek(&mut life, &mut Runner::default(), cap).unwrap(), expected);
            prop_assert_eq!(life.generation(), expected.map_or(cap, |at| at.since + at.period));
            for (cap, found) in expected.into_iter().flat_map(|at| [(at.since + at.period, Some(at)), (at.since + at.period - 1, None)]) {
                life.restart().unwrap();
                prop_assert_eq!((Stability::World.seek(&mut life, &mut Runner::default(), cap).unwrap(), life.generation()), (found, cap));
            }
        }
    }
}
