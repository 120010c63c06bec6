//! Runs a pattern on the plane until it has settled into objects, or is seen to grow.
//!
//! The population after each pass says when a census is worth trying. The pattern has settled if
//! every cell is then in an object, and no two objects will ever meet.

use super::SparsePattern;
use super::growth::{Growth, LinearTrend};
use super::lifespan::Lifespan;
use super::object::{Object, ships_escape};
use super::splitter::{Effort, Splitter};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::rule::Rule;

/// A census is tried when the population has been the same for this many passes, and for twice as many,
/// and so on.
const STEADY_PASSES: u64 = 3;
/// The fewest passes between two searches for a period in the populations.
const CHECK_PASSES: usize = 32;
/// Growth counts as linear only after this many passes.
const LINEAR_PASSES: usize = 512;
/// A puffer or two may gain so many cells in a generation.
const SLOW_GROWTH: u64 = 2;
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
    GrowsLinearly(LinearTrend),
    /// It has passed the budget's population, and not as a puffer would.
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
    /// The rule must have a census.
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
        self.go_on(start, budget)
    }

    /// Follows the last pattern further. Linear growth ends the run only once that is twice as long.
    pub fn go_on(&mut self, start: &SparsePattern, budget: Budget) -> RunEnd {
        let passes_before = self.populations.len();
        let mut next_check = passes_before.next_multiple_of(CHECK_PASSES);
        let mut steady = 0;
        while self.generation() < budget.generations
            && self.plane.work() < budget.work
            && self.plane.tile_count() < MAX_TILES
        {
            self.plane.pass();
            let (population, passes) = (self.plane.population(), self.populations.len());
            if population > budget.population && !self.grows_slowly_and_evenly() {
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
                if repeat(&self.populations) {
                    effort = Some(Effort::of(passes as u64 / 2));
                } else if budget.ends_linear_growth
                    && passes >= 2 * passes_before
                    && let Some(trend) = linear_trend(&self.populations)
                {
                    return RunEnd::GrowsLinearly(trend);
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

    /// Whether the population has risen as a puffer's does, by about as much in each of the last three
    /// sixths of the run. Its exact period takes long to show if ships of other periods fly with it.
    fn grows_slowly_and_evenly(&self) -> bool {
        let last = self.populations.len() - 1;
        let at = |sixths_ago: usize| self.populations[last - sixths_ago * last / 6];
        let mut gains =
            [0, 1, 2].map(|sixths_ago| at(sixths_ago).saturating_sub(at(sixths_ago + 1)));
        gains.sort_unstable();
        let [least, _, most] = gains;
        last >= LINEAR_PASSES
            && at(0) <= SLOW_GROWTH * self.generation()
            && most < least + least / 4
    }

    /// How far the last pattern was followed.
    pub fn generation(&self) -> u64 {
        (self.populations.len() as u64 - 1) * SmallPlane::PASS
    }

    /// The census of a pattern that has been seen to grow linearly. `None` if that cannot be taken yet.
    pub fn growth(&mut self, start: &SparsePattern, trend: LinearTrend) -> Option<Growth> {
        Growth::of(&start.with_cells_of(&self.plane), trend, &mut self.splitter)
    }

    /// When the last pattern became the objects that it settled into.
    pub fn lifespan(&self, start: &SparsePattern, objects: &[Object]) -> Lifespan {
        let cycles = Vec::from_iter(objects.iter().map(Object::placed_cycle));
        let mut plane = SmallPlane::new(LeafStepper::new(start.rule));
        Lifespan::of(start, self.generation(), &cycles, |pattern, generations| {
            pattern.load_into(&mut plane);
            (0..generations / SmallPlane::PASS).for_each(|_| plane.pass());
            pattern.with_cells_of(&plane).after(generations % SmallPlane::PASS)
        })
    }
}

/// Whether the latest populations repeat.
fn repeat(populations: &[u64]) -> bool {
    let count = populations.len();
    (1..=count / 3).any(|lag| {
        let first = count.saturating_sub((2 * lag).max(16));
        first >= lag && (first..count).all(|pass| populations[pass] == populations[pass - lag])
    })
}

/// The shortest period in which the populations have long gained what they did in the period before.
/// The gain need not be the same from every pass, since what is made may oscillate.
fn linear_trend(populations: &[u64]) -> Option<LinearTrend> {
    let count = populations.len();
    if count < LINEAR_PASSES {
        return None;
    }
    (1..=count / 4).find_map(|lag| {
        let gain = |pass: usize| populations[pass].saturating_sub(populations[pass - lag]);
        let is_steady = |pass: usize| gain(pass) > 0 && gain(pass) == gain(pass - lag);
        let trend = LinearTrend { period: lag as u64 * SmallPlane::PASS, gain: gain(count - 1) };
        (count / 2..count).rev().all(is_steady).then_some(trend)
    })
}
