//! A rectangle of equal squares that line up with a tree's nodes, such as the pixels of a distant view.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::tree::TREE_ORIGIN;
use crate::grid::{BigPoint, BigRect, Point, Space};

/// Squares of side 2^`level` in reading order, which lie where the nodes of that level do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Squares {
    /// The place of the top-left square.
    pub(super) first: BigPoint,
    pub level: u32,
    pub across: u32,
    pub down: u32,
}

/// The place of the square of a level that has a cell.
fn place_of(cell: &BigPoint, level: u32) -> BigPoint {
    cell.minus(TREE_ORIGIN).map(|at| at >> level)
}

impl Squares {
    /// `across` by `down` squares, of which the first has this cell.
    pub fn from_cell(cell: &BigPoint, level: u32, [across, down]: [u32; 2]) -> Self {
        Self { first: place_of(cell, level), level, across, down }
    }

    /// The fewest squares that have all of a rectangle, but at most `u32::MAX` each way.
    pub fn over(rect: &BigRect, level: u32) -> Self {
        let first = place_of(&rect.corner, level);
        let last = place_of(&rect.end.map(|at| at - 1), level);
        let count =
            |first: &BigInt, last: &BigInt| (last - first + 1u8).to_u32().unwrap_or(u32::MAX);
        Self { across: count(&first.x, &last.x), down: count(&first.y, &last.y), first, level }
    }

    pub fn count(&self) -> usize {
        self.across as usize * self.down as usize
    }

    /// The cells that the squares have.
    pub fn rect(&self) -> BigRect {
        let corner_of = |place: &BigPoint| place.map(|at| at << self.level).plus(TREE_ORIGIN);
        let end = self.first.plus(Point { x: self.across.into(), y: self.down.into() });
        BigRect { corner: corner_of(&self.first), end: corner_of(&end) }
    }

    /// These squares, with one more on every side.
    pub fn grown(&self) -> Self {
        Self {
            first: self.first.map(|at| at - 1),
            across: self.across + 2,
            down: self.down + 2,
            level: self.level,
        }
    }

    /// `down` of its rows, from row `top` on.
    pub fn rows(&self, top: u32, down: u32) -> Self {
        Self { first: self.first.plus(Point { x: 0, y: top.into() }), down, ..*self }
    }

    /// Its columns and its rows that have any of a space's cells.
    pub fn within(&self, space: Space) -> [Range<u32>; 2] {
        let whole = Self::over(&space.rect().into(), self.level);
        let offset = whole.first.minus(&self.first);
        let overlap = |start: BigInt, length: u32, count: u32| {
            let clamped =
                |at: BigInt| at.clamp(BigInt::ZERO, count.into()).to_u32().unwrap_or(count);
            let end = &start + length;
            clamped(start)..clamped(end)
        };
        let [width, height] = space.sides();
        let columns = match width {
            Some(_) => overlap(offset.x, whole.across, self.across),
            None => 0..self.across,
        };
        let rows = match height {
            Some(_) => overlap(offset.y, whole.down, self.down),
            None => 0..self.down,
        };
        [columns, rows]
    }

    /// A square's position in reading order, if it is one of these.
    pub(super) fn index(&self, column: i128, row: i128) -> Option<usize> {
        let is_within =
            (0..self.across.into()).contains(&column) && (0..self.down.into()).contains(&row);
        is_within.then(|| row as usize * self.across as usize + column as usize)
    }
}
