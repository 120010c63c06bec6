//! The part of the plane that is near some cells, however far apart those are.

use rustc_hash::FxHashSet;

use crate::grid::{Point, Rect};

/// The plane is divided into equal squares. A vicinity is those that have any of the cells, and the
/// squares beside those.
pub struct Vicinity {
    /// The side of a square, in cells.
    side: i64,
    /// Their places, counted in squares.
    squares: FxHashSet<Point>,
}

impl Vicinity {
    /// A vicinity that has every place within `distance` of a cell, and none past twice that.
    pub fn of(cells: impl Iterator<Item = Point>, distance: i64) -> Self {
        let occupied = FxHashSet::from_iter(cells.map(|at| square_of(at, distance)));
        let around = occupied.into_iter().flat_map(|at| Rect::new(at, 1, 1).grown(1).points());
        Self { side: distance, squares: around.collect() }
    }

    pub fn contains(&self, at: Point) -> bool {
        self.squares.contains(&square_of(at, self.side))
    }
}

fn square_of(at: Point, side: i64) -> Point {
    Point { x: at.x.div_euclid(side), y: at.y.div_euclid(side) }
}
