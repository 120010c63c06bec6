//! Runs a pattern on the plane until it has settled into objects, or is seen to grow.
//!
//! The population after each pass says when a census is worth trying. The pattern has settled if
//! every cell is then in an object, and no two objects will ever meet.

use super::SparsePattern;
use super::object::{Object, ships_escape};
use super::splitter::{Effort, Split, Splitter};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::rule::Rule;

/// A census is tried when the population has been the same for this many passes, and for twice as many,
/// and so on.
const STEADY_PASSES: u64 = 3;
/// The fewest passes between two searches for a period in the populations.
const CHECK_PASSES: usize = 32;
/// Growth counts as linear only after this many passes.
const LINEAR_PASSES: usize = 512;
const MAX_TILES: usize = 1 << 17;

/// When a pattern is given up. None of it depends on the clock.
#[derive(Clone, Copy)]
pub struct Budget {
    pub generations: u64,
    pub population: u64,
    /// As [`SmallPlane::work`].
    pub work: u64,
    /// Whether linear growth ends the run.
    pub ends_linear_growth: bool,
}

pub enum RunEnd {
    Settles(Vec<Object>),
    /// Its population has long gained the same in each `period`.
    GrowsLinearly {
        period: u64,
    },
    /// It has passed the budget's population.
    Explodes,
    Unsettled,
}

pub struct Follower {
    plane: SmallPlane,
    splitter: Splitter,
    /// At the start, and after each pass.
    populations: Vec<u64>,
}

impl Follower {
    /// The rule must have apgcodes.
    pub fn new(rule: Rule) -> Self {
        Self {
            plane: SmallPlane::new(LeafStepper::new(rule)),
            splitter: Splitter::new(rule),
            populations: Vec::new(),
        }
    }

    pub fn follow(&mut self, start: &SparsePattern, budget: Budget) -> RunEnd {
        start.load_into(&mut self.plane);
        self.populations.clear();
        self.populations.push(self.plane.population());
        let (mut steady, mut next_check) = (0, CHECK_PASSES);
        while self.generation() < budget.generations
            && self.plane.work() < budget.work
            && self.plane.tile_count() < MAX_TILES
        {
            self.plane.pass();
            let (population, passes) = (self.plane.population(), self.populations.len());
            if population > budget.population {
                return RunEnd::Explodes;
            }
            steady = if population == self.populations[passes - 1] { steady + 1 } else { 0 };
            self.populations.push(population);
            let is_steady =
                steady % STEADY_PASSES == 0 && (steady / STEADY_PASSES).is_power_of_two();
            let mut effort =
                (is_steady || (steady == 1 && self.plane.is_at_rest())).then(|| Effort::of(steady));
            if passes == next_check {
                next_check += CHECK_PASSES.max(passes / 8);
                match trend(&self.populations) {
                    Some((_, 0)) => effort = Some(Effort::of(passes as u64 / 2)),
                    Some((lag, _)) if budget.ends_linear_growth => {
                        return RunEnd::GrowsLinearly { period: lag as u64 * SmallPlane::PASS };
                    }
                    _ => {}
                }
            }
            if let Some(effort) = effort
                && let split = self.splitter.split(&start.with_cells_of(&self.plane), effort)
                && split.others.is_empty()
                && split.is_checked
                && ships_escape(&split.objects)
            {
                return RunEnd::Settles(split.objects);
            }
        }
        RunEnd::Unsettled
    }

    /// How far the last pattern was followed.
    pub fn generation(&self) -> u64 {
        (self.populations.len() as u64 - 1) * SmallPlane::PASS
    }

    /// Whether the last pattern's population was still rising by much.
    pub(super) fn was_growing(&self) -> bool {
        let (early, late) = self.populations.split_at(self.populations.len() / 4 + 1);
        late.iter().max() > early.iter().max().map(|most| most + most / 2 + 100).as_ref()
    }

    /// The last pattern's objects and other cells, so many generations after it was followed.
    pub(super) fn split_after(&mut self, start: &SparsePattern, generations: u64) -> Split {
        let mut plane = self.plane.clone();
        (0..generations / SmallPlane::PASS).for_each(|_| plane.pass());
        let later = start.with_cells_of(&plane).after(generations % SmallPlane::PASS);
        self.splitter.split(&later, Effort::of(0))
    }

    /// The first generation at which the last pattern was just the objects that it settled into, and
    /// its population then.
    pub fn lifespan(&self, start: &SparsePattern, objects: &[Object]) -> (u64, u64) {
        let has_settled = |pattern: &SparsePattern, generation: u64| {
            let mut count = 0;
            let has_all = objects.iter().all(|object| {
                let earlier = object.earlier(self.generation() - generation);
                count += earlier.population();
                earlier.entries().iter().all(|cell| pattern.entries().binary_search(cell).is_ok())
            });
            has_all && count == pattern.population()
        };
        // It had not settled before pass `low`, and had at pass `high`.
        let (mut low, mut high, mut at_low) =
            (0, self.generation() / SmallPlane::PASS, self.plane.clone());
        start.load_into(&mut at_low);
        while high - low > 1 {
            let (middle, mut plane) = (low.midpoint(high), at_low.clone());
            (low..middle).for_each(|_| plane.pass());
            match has_settled(&start.with_cells_of(&plane), middle * SmallPlane::PASS) {
                true => high = middle,
                false => (low, at_low) = (middle, plane),
            }
        }
        let last_pass = (low * SmallPlane::PASS..=high * SmallPlane::PASS)
            .zip(start.with_cells_of(&at_low).generations());
        let mut settled =
            last_pass.filter(|(generation, pattern)| has_settled(pattern, *generation));
        let (generation, pattern) = settled.next().expect("it has settled by the last of them");
        (generation, pattern.population() as u64)
    }
}

/// The shortest lag at which the latest populations repeat or have long risen by one amount, and
/// that amount.
fn trend(populations: &[u64]) -> Option<(usize, u64)> {
    let count = populations.len();
    (1..=count / 3).find_map(|lag| {
        let gain = |index: usize| populations[index].checked_sub(populations[index - lag]);
        let last = gain(count - 1)?;
        let length = match last {
            0 => (2 * lag).max(16),
            _ if count < LINEAR_PASSES => return None,
            _ => (3 * lag).max(count / 2),
        };
        let first = count.checked_sub(length).filter(|&first| first >= lag)?;
        (first..count).all(|index| gain(index) == Some(last)).then_some((lag, last))
    })
}
