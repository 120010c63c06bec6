//! Cuts a world into tiles, and says which of them a pass may skip.
//!
//! A pass steps some fixed number of generations. If the last pass left a tile and its neighbours as
//! they were, another of the same length will leave the tile so again: with an even length that
//! covers empty space, still lifes and blinkers. It goes on holding for as many generations as
//! a change needs to cross a neighbour. When the length changes, only empty space is sure to stay.
//! `activity.wgsl` makes the same decision on the device.

use std::ops::Range;

use crate::grid::Size;
use crate::rule::Rule;

/// What the last pass did to a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Left it empty, as it was.
    Blank,
    /// Left it as it was.
    Still,
    /// Changed it, or may have.
    Busy,
}

impl Activity {
    /// The least activity near a tile for which a pass has to step it.
    pub fn threshold(rule: Rule, same_length_as_last: bool) -> Self {
        match (same_length_as_last, rule.births_on_zero()) {
            (true, _) => Self::Busy,
            (false, false) => Self::Still,
            (false, true) => Self::Blank,
        }
    }
}

/// Tiles in reading order. Those of the last column and row may be smaller than the rest.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    size: Size,
    pub width: u32,
    pub height: u32,
    pub across: u32,
    pub down: u32,
}

impl Tiling {
    /// Tiles of this many cells across and down.
    pub fn new(size: Size, width: u32, height: u32) -> Self {
        let (across, down) = (size.width().div_ceil(width), size.height().div_ceil(height));
        Self { size, width, height, across, down }
    }

    pub fn count(&self) -> usize {
        self.across as usize * self.down as usize
    }

    /// The tile that has the cell in this column and row.
    pub fn at(&self, column: u32, row: u32) -> usize {
        (row / self.height) as usize * self.across as usize + (column / self.width) as usize
    }

    /// A tile's columns and rows of cells.
    pub fn extent(&self, tile: usize) -> (Range<u32>, Range<u32>) {
        let left = tile as u32 % self.across * self.width;
        let top = tile as u32 / self.across * self.height;
        (
            left..(left + self.width).min(self.size.width()),
            top..(top + self.height).min(self.size.height()),
        )
    }

    /// For each row of tiles that these cells reach, the tiles of it that they do.
    pub fn covering(
        &self,
        columns: Range<u32>,
        rows: Range<u32>,
    ) -> impl Iterator<Item = Range<usize>> {
        let tiling = *self;
        (rows.start / self.height..=(rows.end - 1) / self.height).map(move |row| {
            let row = row * tiling.height;
            tiling.at(columns.start, row)..tiling.at(columns.end - 1, row) + 1
        })
    }

    /// The tiles that have a cell within a full tile's width and height of this one, on a torus.
    pub fn near(&self, tile: usize) -> impl Iterator<Item = usize> {
        let along = |at: usize, count: usize| {
            let (before, after) = ((at + count - 1) % count, (at + 1) % count);
            // The last of an axis may be thin, so the one past it is near too.
            let further_back =
                if before == count - 1 { (before + count - 1) % count } else { before };
            [at, before, further_back, after, if after == count - 1 { 0 } else { after }]
        };
        let across = self.across as usize;
        let columns = along(tile % across, across);
        let rows = along(tile / across, self.down as usize);
        rows.into_iter().flat_map(move |row| columns.map(|column| row * across + column))
    }
}
