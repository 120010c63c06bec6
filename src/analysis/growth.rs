//! Takes the census of a soup that grows linearly: what grows, and the ash.
//!
//! A *grower* is a gun, a puffer or a wickstretcher that works alone. What it makes in each period
//! is no ash, since there is as much of that as one waits for. The census has three steps:
//!
//! 1. The cells that are in no object are *active*. They are grouped with what lies near them, and
//!    each group is stepped alone. The growers are the groups that still gain cells.
//! 2. The rest of the soup is split into objects. Those that are part of a grower, or that a grower
//!    makes in every period, are taken out. What is left is the ash.
//! 3. Each grower is named by its [`growth_code`].

use rustc_hash::FxHashSet;

use super::change::likely_travels;
use super::clusters::Clusters;
use super::disjoint_sets::DisjointSets;
use super::growth_code;
use super::object::{Object, REACH, cells_of, ships_escape};
use super::population_log::LinearTrend;
use super::sparse_cell::SparseCell;
use super::sparse_pattern::SparsePattern;
use super::splitter::{Split, SplitEffort, Splitter};
use super::velocity::Velocity;
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::grid::{Point, Rect};
use crate::pattern::apgcode::growth_period;

/// Active cells are tried together with all that lies within each of these distances in turn.
const DISTANCES: [i64; 4] = [2, 8, 32, 128];
/// A group that passes this many times its soup's population is exploding without the rest.
const MAX_POPULATION_FACTOR: u64 = 16;
/// The fewest generations that a code is made from.
const LEAST_RUN: u64 = 256;
/// A grower's period is not known until it is found, so runs of these multiples of the shortest are
/// tried.
const RUN_MULTIPLES: [u64; 3] = [1, 4, 16];

/// The census of a soup that grows linearly.
pub struct Growth {
    /// The [`growth_code`] of each grower.
    pub codes: Vec<String>,
    pub ash: Vec<Object>,
}

impl Growth {
    /// The census of a soup that has these cells now. `None` if no grower can be named, or the ash
    /// has yet to settle.
    pub fn of(now: &SparsePattern, trend: LinearTrend, splitter: &mut Splitter) -> Option<Self> {
        let mut tester = GrowthTester::new(now, trend);
        let growers = tester.growers(&splitter.split(now, SplitEffort::QUICK));
        let inactive =
            growers.iter().fold(now.clone(), |rest, grower| rest.without(&grower.active));
        let effort = SplitEffort::for_periods_to(trend.period / SmallPlane::PASS);
        let mut ash = splitter.split(&inactive, effort).objects;

        let mut codes = Vec::new();
        for grower in growers {
            let cells = grower.cells();
            let code = tester.code_of(&cells)?;
            let Some(velocity) = grower.velocity(growth_period(&code)?) else {
                codes.push(code);
                continue;
            };
            let parts = grower.independent_parts(velocity);
            remove_from_ash(&mut ash, now, &parts, velocity);
            if parts == [cells] {
                codes.push(code);
            } else {
                codes.extend(parts.iter().filter_map(|part| tester.code_of(part)));
            }
        }
        (!codes.is_empty() && ships_escape(&ash)).then_some(Self { codes, ash })
    }
}

/// Removes the objects that are in the `parts` of a grower, and those that it makes in every
/// period.
fn remove_from_ash(
    ash: &mut Vec<Object>,
    soup: &SparsePattern,
    parts: &[SparsePattern],
    grower: Velocity,
) {
    let a_period_later = soup.after(grower.period);
    ash.retain(|object| {
        let cells = object.phase(0);
        if grower.keeps_pace_with(object.velocity()) {
            !parts.iter().any(|part| part.contains(&cells))
        } else {
            // Seen from the grower, what it makes in every period has another in its place a period
            // later.
            !a_period_later.contains(&cells.shifted(grower.travel))
        }
    });
}

/// Active cells, and the objects near them. It may be a grower.
struct ActiveGroup {
    active: SparsePattern,
    objects: Vec<Object>,
}

impl ActiveGroup {
    /// Groups each of a split's leftovers with the leftovers and objects within a distance of it.
    fn all_in(split: &Split, distance: i64) -> Vec<Self> {
        // The leftovers are numbered first, and then the objects.
        let leftover_count = split.leftovers.len();
        let leftover_bounds = split.leftovers.iter().filter_map(SparsePattern::bounds);
        let bounds: Vec<Rect> =
            leftover_bounds.chain(split.objects.iter().map(Object::hull)).collect();
        let mut sets = DisjointSets::new(bounds.len());
        for leftover in 0..leftover_count {
            let near = bounds[leftover].grown(distance);
            for other in
                (0..bounds.len()).filter(|&other| near.intersection(bounds[other]).is_some())
            {
                sets.join(leftover, other);
            }
        }
        let group = |members: Vec<usize>| {
            let (leftovers, objects) =
                members.split_at(members.partition_point(|&member| member < leftover_count));
            // A set with no leftover is a lone object.
            let first = &split.leftovers[*leftovers.first()?];
            let cells =
                leftovers.iter().flat_map(|&leftover| split.leftovers[leftover].sorted_cells());
            let objects =
                objects.iter().map(|&member| split.objects[member - leftover_count].clone());
            Some(Self { active: first.with_unsorted(cells.copied()), objects: objects.collect() })
        };
        sets.into_sets().into_iter().filter_map(group).collect()
    }

    fn cells(&self) -> SparsePattern {
        self.active.union(&cells_of(&self.objects, &self.active))
    }

    /// How its active cells repeat, given the period of its population. A wickstretcher's do not
    /// repeat.
    fn velocity(&self, growth_period: u64) -> Option<Velocity> {
        let cells = self.cells();
        // After one period of its population, it may be mirrored or turned.
        let most_turns = u64::from(cells.rule.grid_symmetries() / 2);
        (1..=most_turns).find_map(|turns| {
            let period = turns * growth_period;
            let later = cells.after(period);
            let has_moved_by =
                |&travel: &Point| later.contains(&self.active.clone().shifted(travel));
            let travel = likely_travels(&cells, &later).into_iter().find(has_moved_by)?;
            Some(Velocity { period, travel })
        })
    }

    /// The growers in it that never come within reach of each other, without the ash beside them.
    fn independent_parts(&self, velocity: Velocity) -> Vec<SparsePattern> {
        let cells = self.cells();
        let footprint_of = |cell: &SparseCell| SparseCell { value: 1, ..*cell };
        // Every place that has a cell at some time, as a camera that moves with the group sees
        // them.
        let mut footprints = FxHashSet::default();
        for (generation, phase) in (0..=velocity.period as i64).zip(cells.generations()) {
            let seen = phase.shifted(velocity.offset(generation, 1).negated());
            footprints.extend(seen.sorted_cells().iter().map(footprint_of));
        }
        let footprints = cells.with_unsorted(footprints.into_iter());

        let mut parts = Vec::new();
        for cluster in Clusters::of(footprints.sorted_cells(), REACH).iter() {
            let is_inside = |cell: &SparseCell| cluster.binary_search(&footprint_of(cell)).is_ok();
            if self.active.sorted_cells().iter().any(is_inside) {
                parts.push(cells.filtered(is_inside));
            }
        }
        parts
    }
}

/// Steps parts of one soup alone, to see how they grow.
struct GrowthTester {
    /// How the whole soup grows.
    trend: LinearTrend,
    /// The whole soup, a period of that trend on.
    soup_later: SparsePattern,
    plane: SmallPlane,
}

impl GrowthTester {
    fn new(soup: &SparsePattern, trend: LinearTrend) -> Self {
        let plane = SmallPlane::new(LeafStepper::new(soup.rule));
        Self { trend, soup_later: soup.after(trend.period), plane }
    }

    /// The smallest groups that together grow as the soup does. If what they make is partly
    /// destroyed, none do, and the largest groups that grow are taken.
    fn growers(&mut self, split: &Split) -> Vec<ActiveGroup> {
        let mut growers = Vec::new();
        for distance in DISTANCES {
            growers.clear();
            let mut gain_of_all = 0;
            for group in ActiveGroup::all_in(split, distance) {
                if let Some(gain) = self.gain_alone(&group.cells()).filter(|&gain| gain > 0) {
                    gain_of_all += gain;
                    growers.push(group);
                }
            }
            if gain_of_all == self.trend.gain {
                break;
            }
        }
        growers
    }

    /// What some cells gain in their second period alone. `None` if they lose cells, or if they do
    /// not do in their first period what they do in the soup.
    fn gain_alone(&mut self, cells: &SparsePattern) -> Option<u64> {
        cells.load_into(&mut self.plane);
        let after_one_period = self.step(self.trend.period)?.pop()?;
        if !self.soup_later.contains(&cells.with_cells_of(&self.plane)) {
            return None;
        }
        let after_two_periods = self.step(self.trend.period)?.pop()?;
        after_two_periods.checked_sub(after_one_period)
    }

    /// Steps the plane for so many generations, and lists its population after each pass. `None` if
    /// it explodes.
    fn step(&mut self, generations: u64) -> Option<Vec<u64>> {
        let limit = MAX_POPULATION_FACTOR * self.soup_later.population() as u64;
        let passes = (0..generations.div_ceil(SmallPlane::PASS)).map(|_| {
            self.plane.pass();
            Some(self.plane.population()).filter(|&population| population <= limit)
        });
        passes.collect()
    }

    fn code_of(&mut self, grower: &SparsePattern) -> Option<String> {
        let shortest = (self.trend.period / 2).max(LEAST_RUN);
        RUN_MULTIPLES.into_iter().find_map(|multiple| {
            let populations = self.population_of_each_generation(grower, multiple * shortest)?;
            growth_code::of_populations(&populations)
        })
    }

    /// The populations in a run of so many generations. `None` if it explodes.
    fn population_of_each_generation(
        &mut self,
        cells: &SparsePattern,
        generations: u64,
    ) -> Option<Vec<u64>> {
        // A pass steps several generations, so each of those starts a run of its own.
        let mut runs = Vec::new();
        for start in cells.generations().take(SmallPlane::PASS as usize) {
            start.load_into(&mut self.plane);
            let mut populations = self.step(generations)?;
            // Where the background flashes, Catagolue counts only the even generations.
            if start.is_full != cells.is_full {
                populations.fill(0);
            }
            runs.push(populations);
        }
        let in_turn = (0..runs[0].len()).flat_map(|pass| runs.iter().map(move |run| run[pass]));
        Some(in_turn.collect())
    }
}
