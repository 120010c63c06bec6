//! Cuts a world into tiles, and says which cells a pass may skip.
//!
//! A *pass* steps some fixed number of generations. If the last pass left a cell and all near it as
//! they were, another pass of the same length will leave that cell as it is too. This holds until a
//! change has had time to reach the cell, and a change travels by at most the rule's range in each
//! generation.
//!
//! So passes whose length is a multiple of 6 skip empty space, still lifes, blinkers and pulsars.
//! After a pass of a different length, only empty space can be skipped.

use std::ops::Range;

use super::GridSpec;
use crate::grid::Size;

/// The most passes that one call counts for a world in which nothing changes. With no limit, a
/// world that is run flat out would soon pass the last generation that can be counted.
pub const PASSES_AT_REST: u64 = 1024;

/// The cells that a pass has to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// Those near a cell that changed in the last pass of this length.
    NearChanges,
    /// Those near a cell that is not dead.
    NearCells,
    /// Every cell.
    Everywhere,
}

impl Wake {
    /// The fewest cells that a pass over this world can step.
    ///
    /// `knows_changes` says that the last pass had the same length, and recorded what it changed.
    pub fn of(world: GridSpec, knows_changes: bool) -> Self {
        if world.edges.is_twisted() {
            // Across a twisted edge, a cell's neighbours are not near it.
            Self::Everywhere
        } else if knows_changes {
            Self::NearChanges
        } else if world.rule.births_on_zero() {
            Self::Everywhere
        } else {
            Self::NearCells
        }
    }
}

/// Tiles in reading order. Those of the last column and row may be smaller than the rest.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The size of the grid that is cut up.
    size: Size,
    /// The cells across a whole tile.
    pub width: u32,
    /// The cells down a whole tile.
    pub height: u32,
    /// The tiles across the grid.
    pub across: u32,
    /// The tiles down the grid.
    pub down: u32,
}

impl Tiling {
    /// Tiles of this many cells across and down.
    pub fn new(size: Size, width: u32, height: u32) -> Self {
        let across = size.width().div_ceil(width);
        let down = size.height().div_ceil(height);
        Self { size, width, height, across, down }
    }

    pub fn count(&self) -> usize {
        self.across as usize * self.down as usize
    }

    /// The tile that has the cell in this column and row.
    pub fn at(&self, column: u32, row: u32) -> usize {
        (row / self.height) as usize * self.across as usize + (column / self.width) as usize
    }

    /// The columns of a tile's cells.
    pub fn columns(&self, tile: usize) -> Range<u32> {
        let left = tile as u32 % self.across * self.width;
        left..(left + self.width).min(self.size.width())
    }

    /// The rows of a tile's cells.
    pub fn rows(&self, tile: usize) -> Range<u32> {
        let top = tile as u32 / self.across * self.height;
        top..(top + self.height).min(self.size.height())
    }

    /// The tiles that have any of these cells. Neither range may be empty.
    pub fn covering(
        &self,
        columns: Range<u32>,
        rows: Range<u32>,
    ) -> impl Iterator<Item = usize> + use<> {
        let tiling = *self;
        let rows_of_tiles = rows.start / self.height..=(rows.end - 1) / self.height;
        rows_of_tiles.flat_map(move |row_of_tiles| {
            let top = row_of_tiles * tiling.height;
            tiling.at(columns.start, top)..=tiling.at(columns.end - 1, top)
        })
    }
}

/// What two ranges share, which may be empty.
pub fn overlap(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}
