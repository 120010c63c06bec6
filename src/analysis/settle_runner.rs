//! Runs a pattern on the plane until it has settled into objects, or is seen to grow.
//!
//! A pattern has settled if every cell is in an object, and no two objects will ever meet. Proving
//! that takes a census, which costs far more than a pass of the small plane. So a census is tried
//! only when the populations suggest it:
//!
//! - when the population has been the same for some passes. A pass is a multiple of the commonest
//!   periods, so this is how most soups end;
//! - when a search, which is made more rarely, finds a longer period in the populations. If it
//!   finds none, the populations are searched for linear growth.

use super::escape::leaving_ships;
use super::growth::Growth;
use super::lifespan::Lifespan;
use super::object::{Object, cells_of, ships_escape};
use super::population_log::{LinearTrend, PopulationLog};
use super::sparse_pattern::SparsePattern;
use super::splitter::{SplitEffort, Splitter};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::rule::Rule;

/// A census is tried when the population has been the same for so many passes, and for twice as
/// many, and so on.
const STEADY_PASSES: u64 = 3;
/// The populations are searched for a period each time the run has grown by 1/`SEARCH_SPACING` of
/// its length, or by `LEAST_PASSES_BETWEEN_SEARCHES` if that is more.
const SEARCH_SPACING: usize = 8;
const LEAST_PASSES_BETWEEN_SEARCHES: usize = 32;
/// A run is given up when the small plane has so many tiles, which bounds its memory.
const MAX_TILES: usize = 1 << 17;
/// A ship has escaped if it is leaving both before and after so many passes. That rules out a spark
/// that has a ship's shape for a moment, and a ship that is about to be overtaken.
const ESCAPE_PASSES: u64 = 4;

/// When a pattern is given up. None of it depends on the clock, so a run always ends in the same
/// way.
#[derive(Clone, Copy)]
pub struct RunBudget {
    pub generations: u64,
    /// A pattern that passes this population has exploded, unless it grows as a puffer does.
    pub population: u64,
    /// How many times a tile of the small plane may be stepped.
    pub work: u64,
    /// Whether linear growth ends the run.
    pub ends_linear_growth: bool,
}

/// How a run ended.
pub enum RunEnd {
    /// The pattern is now just these objects, which never meet. That is proved.
    Settles(Vec<Object>),
    GrowsLinearly(LinearTrend),
    /// The pattern has passed the budget's population, and not as a puffer would.
    Explodes,
    /// The budget's generations or work ran out first.
    Unsettled,
}

/// Runs patterns of one rule, one after another. It remembers the objects that it has met.
///
/// The methods that take a `start` must be given the pattern that was last [run](Self::run).
pub struct SettleRunner {
    plane: SmallPlane,
    splitter: Splitter,
    populations: PopulationLog,
}

impl SettleRunner {
    /// The rule must have a census.
    pub fn new(rule: Rule) -> Self {
        Self {
            plane: SmallPlane::new(LeafStepper::new(rule)),
            splitter: Splitter::new(rule),
            populations: PopulationLog::new(),
        }
    }

    pub fn run(&mut self, start: &SparsePattern, budget: RunBudget) -> RunEnd {
        start.load_into(&mut self.plane);
        self.populations.restart(self.plane.population());
        self.resume(start, budget)
    }

    /// Runs the last pattern further. Linear growth ends the run only once the run is twice as long
    /// as now.
    pub fn resume(&mut self, start: &SparsePattern, budget: RunBudget) -> RunEnd {
        let first_pass = self.populations.passes() + 1;
        let mut next_search = first_pass.next_multiple_of(LEAST_PASSES_BETWEEN_SEARCHES);
        // The passes in a row that have left the population as it was.
        let mut steady_passes = 0;
        while self.is_within(budget) {
            self.plane.pass();
            let population = self.plane.population();
            if population > budget.population && !self.populations.grows_slowly_and_evenly() {
                return RunEnd::Explodes;
            }
            steady_passes =
                if population == self.populations.latest() { steady_passes + 1 } else { 0 };
            self.populations.record(population);
            let mut census_effort = self.effort_when_steady(steady_passes);

            let passes = self.populations.passes();
            if passes == next_search {
                next_search += (passes / SEARCH_SPACING).max(LEAST_PASSES_BETWEEN_SEARCHES);
                let growth_ends_the_run = budget.ends_linear_growth && passes >= 2 * first_pass;
                if self.populations.repeats() {
                    census_effort = Some(SplitEffort::for_periods_to(passes as u64 / 2));
                } else if growth_ends_the_run && let Some(trend) = self.populations.linear_trend() {
                    return RunEnd::GrowsLinearly(trend);
                }
            }

            let Some(effort) = census_effort else { continue };
            if let Some(objects) = self.settled_objects(start, effort) {
                return RunEnd::Settles(objects);
            }
        }
        RunEnd::Unsettled
    }

    fn is_within(&self, budget: RunBudget) -> bool {
        self.generation() < budget.generations
            && self.plane.work() < budget.work
            && self.plane.tile_count() < MAX_TILES
    }

    /// The effort for a census, if one is due when the population has been the same for so many
    /// passes.
    fn effort_when_steady(&self, steady_passes: u64) -> Option<SplitEffort> {
        let has_just_come_to_rest = steady_passes == 1 && self.plane.is_at_rest();
        let is_due = steady_passes.is_multiple_of(STEADY_PASSES)
            && (steady_passes / STEADY_PASSES).is_power_of_two();
        (has_just_come_to_rest || is_due).then(|| SplitEffort::for_periods_to(steady_passes))
    }

    /// Takes a census. Returns the objects if it proves that the pattern has settled.
    fn settled_objects(
        &mut self,
        start: &SparsePattern,
        effort: SplitEffort,
    ) -> Option<Vec<Object>> {
        let now = start.with_cells_of(&self.plane);
        let objects = self.splitter.split(&now, effort).into_only_objects()?;
        ships_escape(&objects).then_some(objects)
    }

    /// How far the last pattern was run.
    pub fn generation(&self) -> u64 {
        self.populations.generation()
    }

    /// The census of the last pattern, whose run ended in linear growth. `None` if that cannot be
    /// taken yet.
    pub fn growth(&mut self, start: &SparsePattern, trend: LinearTrend) -> Option<Growth> {
        Growth::of(&start.with_cells_of(&self.plane), trend, &mut self.splitter)
    }

    /// The ships that have left the last pattern, whose run ended before it settled. This steps the
    /// pattern a little further, and the ships are where they are then. It cannot be resumed.
    pub fn escaped_ships(&mut self, start: &SparsePattern) -> Vec<Object> {
        let earlier = leaving_ships(&start.with_cells_of(&self.plane), &mut self.splitter);
        if earlier.is_empty() {
            return earlier;
        }
        for _ in 0..ESCAPE_PASSES {
            self.plane.pass();
            self.populations.record(self.plane.population());
        }
        let mut ships = leaving_ships(&start.with_cells_of(&self.plane), &mut self.splitter);
        let earlier_cells = cells_of(&earlier, start);
        let generations = (ESCAPE_PASSES * SmallPlane::PASS) as i64;
        ships.retain(|ship| earlier_cells.contains(&ship.phase(-generations)));
        ships
    }

    /// When the last pattern became the objects that it settled into.
    pub fn lifespan(&self, start: &SparsePattern, objects: &[Object]) -> Lifespan {
        let cycles = Vec::from_iter(objects.iter().map(Object::placed_cycle));
        let mut plane = SmallPlane::new(LeafStepper::new(start.rule));
        let step = |pattern: &SparsePattern, generations: u64| {
            pattern.load_into(&mut plane);
            for _ in 0..generations / SmallPlane::PASS {
                plane.pass();
            }
            pattern.with_cells_of(&plane).after(generations % SmallPlane::PASS)
        };
        Lifespan::of(start, self.generation(), &cycles, step)
    }
}
