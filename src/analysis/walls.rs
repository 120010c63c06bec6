//! The walls of a History or Super pattern, which kill the live cells beside them.
//!
//! Such a pattern is analysed by its live cells, under its two-state rule. That is exact for as
//! long as no live cell is on a wall or beside one, so each result is checked for that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cycle::Cycle;
use super::sparse_pattern::SparsePattern;
use super::stepping::PlaneRun;
use super::vicinity::Vicinity;
use crate::Result;
use crate::grid::{Point, Rect};
use crate::util::error::refuse;

/// A long run is checked so many generations at a time.
const STRETCH: u64 = 256;

pub struct Walls {
    /// The places that are on a wall or beside one, which no live cell may come to.
    deadly: FxHashSet<Point>,
}

impl Walls {
    pub fn of(pattern: &SparsePattern) -> Self {
        let deadly = pattern.walls().flat_map(|wall| Rect::new(wall, 1, 1).grown(1).points());
        Self { deadly: deadly.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.deadly.is_empty()
    }

    /// Refuses a pattern that comes to a wall now, or within so many generations.
    pub fn check_run(&self, pattern: &SparsePattern, generations: u64) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        if generations <= STRETCH {
            return self.check_each_generation(pattern, generations);
        }
        // In one stretch, only the cells that are near a wall can come to one.
        let near = Vicinity::of(self.deadly.iter().copied(), STRETCH as i64);
        let mut checked = FxHashSet::default();
        let mut run = PlaneRun::new(pattern)?;
        while run.generation() < generations {
            let nearby = run.cells()?.filtered(|cell| near.contains(cell.at()));
            let stretch = STRETCH.min(generations - run.generation());
            // Near the walls a gun soon repeats, and the same cells at the same place need no
            // second check.
            let is_new = checked.insert((nearby.shape_hash(), nearby.points().next()));
            if is_new {
                self.check_each_generation(&nearby, stretch)?;
            }
            run.step(stretch)?;
        }
        Ok(())
    }

    fn check_each_generation(&self, pattern: &SparsePattern, generations: u64) -> Result<()> {
        for (_, later) in (0..=generations).zip(pattern.generations()) {
            if later.points().any(|at| self.deadly.contains(&at)) {
                return refusal();
            }
        }
        Ok(())
    }

    /// Refuses a cycle that ever comes to a wall, when it is moved by `offset`.
    pub fn check_cycle(&self, cycle: &Cycle, offset: Point) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut cells = cycle.phases().flat_map(|phase| Vec::from_iter(phase.points()));
        let meets_a_wall = if cycle.moves() {
            let furthest = self.furthest_in_each_lane(cycle.travel);
            cells.any(|at| {
                let (lane, periods) = lane_of(at.plus(offset), cycle.travel);
                furthest.get(&lane).is_some_and(|&furthest| furthest >= periods)
            })
        } else {
            cells.any(|at| self.deadly.contains(&at.plus(offset)))
        };
        if meets_a_wall { refusal() } else { Ok(()) }
    }

    /// For each [lane](lane_of) of a ship with this travel, how many periods along it the last
    /// deadly place is.
    fn furthest_in_each_lane(&self, travel: Point) -> FxHashMap<Point, i64> {
        let mut furthest = FxHashMap::default();
        for (lane, periods) in self.deadly.iter().map(|&at| lane_of(at, travel)) {
            let known = furthest.entry(lane).or_insert(periods);
            *known = periods.max(*known);
        }
        furthest
    }
}

/// A *lane* is the places that one cell of a ship has, in one phase of every period. This returns
/// the place by which a cell's lane is known, and how many periods past that the cell is.
fn lane_of(at: Point, travel: Point) -> (Point, i64) {
    let periods = if travel.x == 0 { at.y.div_euclid(travel.y) } else { at.x.div_euclid(travel.x) };
    (Point { x: at.x - periods * travel.x, y: at.y - periods * travel.y }, periods)
}

fn refusal() -> Result<()> {
    refuse!(WithoutWalls => "the pattern's live cells come beside its walls (state 6), which would change them, so it cannot be judged by its live cells")
}
