//! Takes the census of a soup that grows linearly: what grows, and the ash.
//!
//! A *grower* is a gun, a puffer or a wickstretcher that works alone. What it makes in each period is
//! no ash, since there is as much of that as one waits for.

use rustc_hash::FxHashSet;

use super::change::likely_travels;
use super::clusters::Clusters;
use super::disjoint_sets::DisjointSets;
use super::object::{Object, REACH, cells_of, ships_escape};
use super::sparse_pattern::{Entry, key};
use super::splitter::{Effort, Split, Splitter};
use super::velocity::Velocity;
use super::{SparsePattern, growth_code};
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::grid::Rect;
use crate::pattern::apgcode::growth_period;

/// Cells that are in no object are tried together with all that lies within each of these in turn.
const DISTANCES: [i64; 4] = [2, 8, 32, 128];
/// A piece that passes this many times its soup's population is exploding without the rest.
const MAX_POPULATION_FACTOR: u64 = 16;
/// The fewest generations that a code is made from.
const LEAST_RUN: u64 = 256;

/// How a soup's population rises.
#[derive(Clone, Copy)]
pub struct LinearTrend {
    /// A whole number of passes.
    pub period: u64,
    /// What it has gained in the last period, and will in each that follows.
    pub gain: u64,
}

pub struct Growth {
    /// The [`growth_code`] of each grower.
    pub codes: Vec<String>,
    pub ash: Vec<Object>,
}

impl Growth {
    /// `None` if no grower can be named, or the ash has yet to settle.
    pub fn of(now: &SparsePattern, trend: LinearTrend, splitter: &mut Splitter) -> Option<Self> {
        let mut soup = Soup {
            later: now.after(trend.period),
            trend,
            plane: SmallPlane::new(LeafStepper::new(now.rule)),
        };
        let growers = soup.growers(&splitter.split(now, Effort::QUICK));
        let rest = growers.iter().fold(now.clone(), |rest, grower| rest.without(&grower.active));
        let mut ash = splitter.split(&rest, Effort::of(trend.period / SmallPlane::PASS)).objects;
        let mut codes = Vec::new();
        for grower in growers {
            let cells = grower.cells();
            let code = soup.code_of(&cells)?;
            let Some(velocity) = grower.velocity(growth_period(&code)?) else {
                codes.push(code);
                continue;
            };
            let parts = grower.independent_parts(velocity);
            let later = now.after(velocity.period);
            ash.retain(|object| {
                let own = object.phase(0);
                if velocity.keeps_pace_with(object.cycle().velocity()) {
                    !parts.iter().any(|part| part.contains(&own))
                } else {
                    // What is made in every period has the next one in its place a period later.
                    !later.contains(&own.shifted(velocity.travel))
                }
            });
            if parts == [cells] {
                codes.push(code);
            } else {
                codes.extend(parts.iter().filter_map(|part| soup.code_of(part)));
            }
        }
        (!codes.is_empty() && ships_escape(&ash)).then_some(Self { codes, ash })
    }
}

/// Cells that are in no object, and the objects near them.
struct Group {
    active: SparsePattern,
    objects: Vec<Object>,
}

impl Group {
    fn cells(&self) -> SparsePattern {
        self.active.union(&cells_of(&self.objects, &self.active))
    }

    /// How its active cells repeat, given the period of its population. A wickstretcher's do not.
    fn velocity(&self, growth_period: u64) -> Option<Velocity> {
        let cells = self.cells();
        // After a period of its population, it may be mirrored or turned.
        let most_turns = u64::from(cells.rule.grid_symmetries() / 2);
        (1..=most_turns).map(|turns| turns * growth_period).find_map(|period| {
            let later = cells.after(period);
            let mut travels = likely_travels(&cells, &later).into_iter();
            let travel = travels.find(|&by| later.contains(&self.active.clone().shifted(by)))?;
            Some(Velocity { period, travel })
        })
    }

    /// The growers in it that never come within reach of each other, without the ash beside them.
    fn independent_parts(&self, velocity: Velocity) -> Vec<SparsePattern> {
        let cells = self.cells();
        // Every place that has a cell at some time, as a camera that moves with it sees them.
        let mut envelope = FxHashSet::default();
        for (generation, phase) in (0..=velocity.period as i64).zip(cells.generations()) {
            let back = velocity.offset(generation, 1).negated();
            envelope.extend(phase.points().map(|at| key(at.plus(back))));
        }
        let envelope = cells.with_unsorted(envelope.into_iter().map(|place| (place, 1)));
        let part_in = |cluster: &[Entry]| {
            let is_inside = |cell: &&Entry| cluster.binary_search(&(cell.0, 1)).is_ok();
            let is_active = self.active.entries().iter().any(|cell| is_inside(&cell));
            is_active
                .then(|| cells.with(cells.entries().iter().filter(is_inside).copied().collect()))
        };
        Clusters::of(envelope.entries(), REACH).iter().filter_map(part_in).collect()
    }
}

struct Soup {
    trend: LinearTrend,
    /// Its cells a period of that trend on.
    later: SparsePattern,
    plane: SmallPlane,
}

impl Soup {
    /// The smallest groups that together grow as the soup does. If what they make is partly destroyed,
    /// none do, and the largest groups that grow are taken.
    fn growers(&mut self, split: &Split) -> Vec<Group> {
        let mut growers = Vec::new();
        for distance in DISTANCES {
            growers.clear();
            let mut gain_of_all = 0;
            for group in groups(split, distance) {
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

    /// What some cells gain in their second period alone, if their first is as it is in the soup.
    fn gain_alone(&mut self, cells: &SparsePattern) -> Option<u64> {
        cells.load_into(&mut self.plane);
        let first = self.populations_of_passes(self.trend.period)?.pop()?;
        if !self.later.contains(&cells.with_cells_of(&self.plane)) {
            return None;
        }
        self.populations_of_passes(self.trend.period)?.pop()?.checked_sub(first)
    }

    /// Steps the plane for so many generations, and lists its population after each pass.
    fn populations_of_passes(&mut self, generations: u64) -> Option<Vec<u64>> {
        let limit = MAX_POPULATION_FACTOR * self.later.population() as u64;
        let passes = (0..generations.div_ceil(SmallPlane::PASS)).map(|_| {
            self.plane.pass();
            Some(self.plane.population()).filter(|&population| population <= limit)
        });
        passes.collect()
    }

    /// The growth period is not known until it is found, so longer and longer runs are tried.
    fn code_of(&mut self, grower: &SparsePattern) -> Option<String> {
        let shortest = (self.trend.period / 2).max(LEAST_RUN);
        [1, 4, 16].into_iter().find_map(|times| {
            growth_code::of_populations(&self.populations(grower, times * shortest)?)
        })
    }

    /// The population of each generation in a run of so many.
    fn populations(&mut self, cells: &SparsePattern, generations: u64) -> Option<Vec<u64>> {
        // A pass steps several generations, so each of those starts a run of its own.
        let mut runs = Vec::new();
        for start in cells.generations().take(SmallPlane::PASS as usize) {
            start.load_into(&mut self.plane);
            let mut populations = self.populations_of_passes(generations)?;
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

/// Groups each piece that is no object with the pieces and objects within a distance of it.
fn groups(split: &Split, distance: i64) -> Vec<Group> {
    let pieces = split.others.len();
    let bounds = split.others.iter().filter_map(SparsePattern::bounds);
    let bounds: Vec<Rect> = bounds.chain(split.objects.iter().map(Object::hull)).collect();
    let mut sets = DisjointSets::new(bounds.len());
    for piece in 0..pieces {
        let near = bounds[piece].grown(distance);
        for other in (0..bounds.len()).filter(|&other| near.intersection(bounds[other]).is_some()) {
            sets.join(piece, other);
        }
    }
    let group = |members: Vec<usize>| {
        let (own_pieces, objects) = members.split_at(members.partition_point(|&at| at < pieces));
        let cells = own_pieces.iter().flat_map(|&piece| split.others[piece].entries());
        Some(Group {
            active: split.others[*own_pieces.first()?].with_unsorted(cells.copied()),
            objects: objects.iter().map(|&at| split.objects[at - pieces].clone()).collect(),
        })
    };
    sets.sets(&Vec::from_iter(0..bounds.len())).into_iter().filter_map(group).collect()
}
