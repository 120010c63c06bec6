//! An object at a place, and whether two objects can ever meet.

use std::sync::Arc;

use super::velocity::Velocity;
use super::{Cycle, SparsePattern};
use crate::grid::{Point, Rect};

/// Cells that are further apart than this share no neighbour.
pub const REACH: i64 = 2;

/// One phase and orientation of an object, whose first cell is at (0, 0).
pub struct Shape {
    pub cycle: Cycle,
    pub apgcode: String,
    pub name: Option<&'static str>,
    /// While it moves at a steady speed with the object, this has all its cells.
    hull: Rect,
}

impl Shape {
    pub fn new(cycle: Cycle) -> Option<Self> {
        let ((apgcode, name), mut hull) = (cycle.names()?, cycle.hull());
        // The offsets of a ship's phases are rounded down.
        if cycle.moves() {
            hull = hull.including(Some(hull.shifted(Point { x: -1, y: -1 })));
        }
        Some(Self { cycle, apgcode, name, hull })
    }
}

#[derive(Clone)]
pub struct Object {
    pub shape: Arc<Shape>,
    /// Its first cell.
    pub at: Point,
}

impl Object {
    pub fn cycle(&self) -> &Cycle {
        &self.shape.cycle
    }

    pub fn hull(&self) -> Rect {
        self.shape.hull.shifted(self.at)
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.cycle().first().points().map(|point| point.plus(self.at))
    }

    /// Its cycle, at its place.
    pub fn placed_cycle(&self) -> Cycle {
        self.cycle().clone().shifted(self.at)
    }

    /// As [`Cycle::phase`], at its place.
    pub fn phase(&self, generation: i64) -> SparsePattern {
        self.cycle().phase(generation).shifted(self.at)
    }

    pub fn course(&self) -> Course {
        Course { hull: self.hull(), velocity: self.cycle().velocity() }
    }
}

/// The cells of some objects, under a pattern's rule and on its background.
pub fn cells_of(objects: &[Object], pattern: &SparsePattern) -> SparsePattern {
    let cells = objects.iter().flat_map(|object| object.phase(0).entries().to_vec());
    pattern.with_unsorted(cells)
}

/// A rectangle that moves at a steady speed, and always has all the cells of a cycle.
#[derive(Clone, Copy)]
pub struct Course {
    pub hull: Rect,
    pub velocity: Velocity,
}

impl Course {
    /// Whether their hulls are within reach of each other, now or at any later time.
    pub fn may_meet(&self, other: &Self) -> bool {
        let (a, b) = (self.hull.grown(REACH - 1), other.hull);
        let spans =
            [[a.left - b.right(), a.right() - b.left], [a.top - b.bottom(), a.bottom() - b.top]];
        let (mut from, mut to) = (0.0, f64::INFINITY);
        for (span, drift) in spans.into_iter().zip(self.velocity.drift_of(other.velocity)) {
            if drift == 0 && !(span[0]..=span[1]).contains(&0) {
                return false;
            }
            if drift != 0 {
                let [start, end] = span.map(|cells| cells as f64 / drift as f64);
                (from, to) = (start.min(end).max(from), start.max(end).min(to));
            }
        }
        from <= to
    }
}

/// Whether no ship will ever come near an object of another velocity.
pub fn ships_escape(objects: &[Object]) -> bool {
    let mut ships = objects.iter().filter(|object| object.cycle().moves()).map(Object::course);
    ships.all(|ship| {
        let mut others = objects.iter().map(Object::course);
        others.all(|other| ship.velocity.keeps_pace_with(other.velocity) || !ship.may_meet(&other))
    })
}
