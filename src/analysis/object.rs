//! An object at a place, and whether two objects can ever meet.
//!
//! An *object* is a still life, an oscillator or a spaceship that cannot be split into smaller
//! ones.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::cycle::Cycle;
use super::sparse_pattern::SparsePattern;
use super::velocity::Velocity;
use crate::grid::{Point, Rect};

/// Cells that are further apart than this share no neighbour, and so cannot act together.
pub const REACH: i64 = 2;

/// One phase and orientation of an object, whose first cell is at (0, 0). All its copies share it.
pub struct ObjectShape {
    pub cycle: Cycle,
    pub apgcode: String,
    pub name: Option<&'static str>,
    /// A rectangle that holds the cells of every phase, if it moves with the object at a steady
    /// speed.
    hull: Rect,
}

impl ObjectShape {
    /// `None` if the cycle has no apgcode.
    pub fn new(cycle: Cycle) -> Option<Self> {
        let (apgcode, name) = cycle.names()?;
        let mut hull = cycle.hull();
        // A cycle's hull rounds a ship's offsets down, so the true ones may be up to a cell
        // greater.
        if cycle.moves() {
            hull = hull.including(Some(hull.shifted(Point { x: -1, y: -1 })));
        }
        Some(Self { cycle, apgcode, name, hull })
    }
}

/// One copy of an object.
#[derive(Clone)]
pub struct Object {
    pub shape: Arc<ObjectShape>,
    /// The place of its first cell in reading order.
    pub at: Point,
}

impl Object {
    /// Its cycle, with the first cell at (0, 0).
    pub fn cycle(&self) -> &Cycle {
        &self.shape.cycle
    }

    /// Its cycle, at its place.
    pub fn placed_cycle(&self) -> Cycle {
        self.cycle().clone().shifted(self.at)
    }

    pub fn velocity(&self) -> Velocity {
        self.cycle().velocity()
    }

    pub fn hull(&self) -> Rect {
        self.shape.hull.shifted(self.at)
    }

    /// The places of its cells now.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.cycle().first().points().map(|point| point.plus(self.at))
    }

    /// Its cells, where they are so many generations from now. A negative number gives an earlier
    /// phase.
    pub fn phase(&self, generation: i64) -> SparsePattern {
        self.cycle().phase(generation).shifted(self.at)
    }

    pub fn course(&self) -> Course {
        Course { hull: self.hull(), velocity: self.velocity() }
    }
}

/// The cells of some objects, under a pattern's rule and on its background.
pub fn cells_of(objects: &[Object], pattern: &SparsePattern) -> SparsePattern {
    let cells = objects.iter().flat_map(|object| object.phase(0).sorted_cells().to_vec());
    pattern.with_unsorted(cells)
}

/// A rectangle that moves at a steady speed, and always holds all the cells of a cycle.
#[derive(Clone, Copy)]
pub struct Course {
    pub hull: Rect,
    pub velocity: Velocity,
}

impl Course {
    /// Whether the two hulls are within reach of each other, now or at any later time.
    ///
    /// Along each axis they overlap during one interval of time. They meet if both intervals have a
    /// time in common that is not in the past.
    pub fn may_meet(&self, other: &Self) -> bool {
        let own = self.hull.grown(REACH - 1);
        let others = other.hull;
        let drift = self.velocity.drift_of(other.velocity);
        // Most are apart along an axis, and do not close the gap. That takes no division to see.
        let stay_apart = (others.left > own.right()) & (drift.x >= 0)
            | (others.right() < own.left) & (drift.x <= 0)
            | (others.top > own.bottom()) & (drift.y >= 0)
            | (others.bottom() < own.top) & (drift.y <= 0);
        if stay_apart {
            return false;
        }
        let across = times_within(own.left - others.right()..=own.right() - others.left, drift.x);
        let down = times_within(own.top - others.bottom()..=own.bottom() - others.top, drift.y);
        let (Some(across), Some(down)) = (across, down) else { return false };
        let start = across.start().max(*down.start()).max(0.0);
        let end = across.end().min(*down.end());
        start <= end
    }
}

/// The times at which something that is at 0 now, and moves by `drift` in each unit of time, is
/// within `places`. `None` if it never is.
fn times_within(places: RangeInclusive<i64>, drift: i64) -> Option<RangeInclusive<f64>> {
    if drift == 0 {
        return places.contains(&0).then_some(f64::NEG_INFINITY..=f64::INFINITY);
    }
    let at_start = *places.start() as f64 / drift as f64;
    let at_end = *places.end() as f64 / drift as f64;
    Some(at_start.min(at_end)..=at_start.max(at_end))
}

/// Whether no ship will ever come near an object of another velocity.
pub fn ships_escape(objects: &[Object]) -> bool {
    let mut ships = objects.iter().filter(|object| object.cycle().moves()).map(Object::course);
    ships.all(|ship| {
        let mut others = objects.iter().map(Object::course);
        others.all(|other| ship.velocity.keeps_pace_with(other.velocity) || !ship.may_meet(&other))
    })
}
