//! One cell of a sparse pattern, whose position is packed into a single number.

use crate::grid::Point;

/// A position as one number: `y * ROW + x`. Keys increase in reading order, and adding the key of
/// an offset moves a position by that offset.
pub type Key = i64;
/// The difference between the keys of a cell and of the cell below it.
pub const ROW: Key = 1 << 32;

pub fn key(at: Point) -> Key {
    at.y * ROW + at.x
}

pub fn point(key: Key) -> Point {
    let x = i64::from(key as i32);
    Point { x, y: (key - x) / ROW }
}

/// A cell that differs from the background. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SparseCell {
    pub key: Key,
    /// Its state, or its age under a rule with a maximum age. It is never 0.
    pub value: u8,
}

impl SparseCell {
    pub fn new(at: Point, value: u8) -> Self {
        Self { key: key(at), value }
    }

    pub fn at(self) -> Point {
        point(self.key)
    }

    /// The cell with its position counted from another cell.
    pub fn relative_to(self, origin: Self) -> Self {
        Self { key: self.key - origin.key, ..self }
    }
}
