//! Finds the ships that are leaving a pattern that has not settled.
//!
//! A ship is *leaving* if there is a direction in which it moves, and in which it lies beyond every
//! cell that is still active. There must also be no object in its way.
//!
//! Splitting all of an exploding pattern would cost far more than running it has. So it is peeled
//! from each of eight directions: the outermost cluster of cells is stepped alone, and then the next,
//! until one does not repeat. That one is the *front* of the active cells. The clusters behind it are
//! never stepped.

use std::collections::BinaryHeap;

use super::clusters::Clusters;
use super::object::{Course, Object, REACH};
use super::period::shape::{PeriodLimits, period_in_passes};
use super::sparse_cell::SparseCell;
use super::sparse_pattern::SparsePattern;
use super::splitter::{SplitEffort, Splitter};
use super::velocity::Velocity;
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::grid::Point;

/// Cells this close are in one cluster. It is more than [`REACH`], so that a ship's sparks are in its
/// cluster. A leaving ship is also further than this beyond the front.
const GAP: i64 = 2 * REACH;
/// A cluster is stepped for at most so many passes, which finds every period up to that number.
const MOST_PASSES: u64 = 64;
/// A cluster with more cells is taken to be active, and is not stepped.
const MAX_CLUSTER_CELLS: usize = 400;
/// A cluster is taken to be active once it has so many times its first population, and
/// `SPARE_CELLS` more. Most fronts do so within a few passes.
const MAX_GROWTH: u64 = 3;
const SPARE_CELLS: u64 = 32;
/// A cluster is also taken to be active once it has spread this far, as ships that part do.
const MAX_SPREAD: i64 = 96;

/// The directions from which a pattern is peeled. The diagonals are needed for an explosion in the
/// shape of a diamond.
const DIRECTIONS: [Point; 8] = [
    Point { x: 1, y: 0 },
    Point { x: 1, y: 1 },
    Point { x: 0, y: 1 },
    Point { x: -1, y: 1 },
    Point { x: -1, y: 0 },
    Point { x: -1, y: -1 },
    Point { x: 0, y: -1 },
    Point { x: 1, y: -1 },
];

/// The ships that are leaving a pattern now.
pub fn leaving_ships(pattern: &SparsePattern, splitter: &mut Splitter) -> Vec<Object> {
    let clusters = Clusters::of(pattern.sorted_cells(), GAP);
    let mut peeling = Peeling {
        pattern,
        clusters: clusters.iter().map(PeeledCluster::new).collect(),
        plane: SmallPlane::new(LeafStepper::new(pattern.rule)),
    };
    for direction in DIRECTIONS {
        peeling.peel_from(direction);
    }

    let courses = Vec::from_iter(peeling.clusters.iter().filter_map(PeeledCluster::course));
    let has_a_clear_way = |ship: Course| {
        let mut others = courses.iter();
        others.all(|other| ship.velocity.keeps_pace_with(other.velocity) || !ship.may_meet(other))
    };
    let mut ships = Vec::new();
    for cluster in &peeling.clusters {
        if cluster.is_beyond_a_front && cluster.course().is_some_and(has_a_clear_way) {
            let cells = pattern.with_sorted(cluster.cells.to_vec());
            let split = splitter.split(&cells, SplitEffort::for_periods_to(MOST_PASSES));
            ships.extend(split.into_only_objects().unwrap_or_default());
        }
    }
    ships
}

/// How far a place lies in a direction, or how far a movement goes in it.
fn along(direction: Point, at: Point) -> i64 {
    direction.x * at.x + direction.y * at.y
}

/// What a cluster does when it is stepped alone.
#[derive(Clone, Copy)]
enum ClusterTrial {
    NotStepped,
    Repeats(Course),
    Active,
}

struct PeeledCluster<'a> {
    /// In reading order. There is at least one.
    cells: &'a [SparseCell],
    trial: ClusterTrial,
    /// Whether it moves in some direction, and lies beyond the front in that.
    is_beyond_a_front: bool,
}

impl<'a> PeeledCluster<'a> {
    fn new(cells: &'a [SparseCell]) -> Self {
        Self { cells, trial: ClusterTrial::NotStepped, is_beyond_a_front: false }
    }

    /// `None` unless it is known to repeat.
    fn course(&self) -> Option<Course> {
        match self.trial {
            ClusterTrial::Repeats(course) => Some(course),
            ClusterTrial::NotStepped | ClusterTrial::Active => None,
        }
    }

    /// How far its furthest cell lies in a direction.
    fn furthest(&self, direction: Point) -> i64 {
        self.cells.iter().map(|cell| along(direction, cell.at())).fold(i64::MIN, i64::max)
    }
}

/// One pattern's clusters, while they are being peeled.
struct Peeling<'a> {
    pattern: &'a SparsePattern,
    clusters: Vec<PeeledCluster<'a>>,
    /// For stepping a cluster alone.
    plane: SmallPlane,
}

impl Peeling<'_> {
    /// Finds the front in one direction, and marks the clusters that move on beyond it.
    fn peel_from(&mut self, direction: Point) {
        let distances = self.clusters.iter().map(|cluster| cluster.furthest(direction));
        let mut outermost_first = BinaryHeap::from_iter(distances.zip(0..));
        let mut moving_outwards = Vec::new();
        // If every cluster repeats, there is no front.
        let mut front = i64::MIN;
        while let Some((distance, index)) = outermost_first.pop() {
            let Some(course) = self.course_of(index) else {
                front = distance;
                break;
            };
            if along(direction, course.velocity.travel) > 0 {
                moving_outwards.push(index);
            }
        }
        for index in moving_outwards {
            let cluster = &mut self.clusters[index];
            let rear = -cluster.furthest(direction.negated());
            cluster.is_beyond_a_front |= rear > front + GAP;
        }
    }

    /// The course of a cluster that repeats. It is stepped the first time that this is asked.
    fn course_of(&mut self, index: usize) -> Option<Course> {
        if let PeeledCluster { cells, trial: ClusterTrial::NotStepped, .. } = self.clusters[index] {
            self.clusters[index].trial =
                self.step_alone(cells).map_or(ClusterTrial::Active, ClusterTrial::Repeats);
        }
        self.clusters[index].course()
    }

    fn step_alone(&mut self, cells: &[SparseCell]) -> Option<Course> {
        if cells.len() > MAX_CLUSTER_CELLS {
            return None;
        }
        let first = self.pattern.with_sorted(cells.to_vec());
        let population = MAX_GROWTH * cells.len() as u64 + SPARE_CELLS;
        let limits = PeriodLimits { passes: MOST_PASSES, side: MAX_SPREAD, population };
        let passes = period_in_passes(&first, &mut self.plane, limits)?;
        let travel = first.with_cells_of(&self.plane).travel_from(&first)?;
        Some(Course {
            // This phase's bounds, with a cell to spare, stand in for those of all its phases.
            hull: first.bounds()?.grown(1),
            velocity: Velocity { period: passes * SmallPlane::PASS, travel },
        })
    }
}
