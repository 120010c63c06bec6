//! The *border* of a grid with twisted edges: the cells just outside it, as its own cells see them.
//!
//! They belong to the eight [copies](crate::grid::Topology::copy_at) of the grid that lie around it.
//! An engine reads the border before each pass, and steps it along with the grid, as it does a torus's
//! halo. [`GridSpec::border_depth`] says how long such a pass may be.

use std::ops::Range;

use super::GridSpec;
use crate::Result;
use crate::grid::{Cells, Rect, Topology};

/// The cells that a border is read from. Columns and rows are counted from the grid's top-left cell.
pub trait BorderSource {
    /// One layer of `count` cells from a column eastwards, the first in the lowest bit. They are at most
    /// 32, and all on the grid. Any higher bits do not matter.
    fn run(&self, layer: usize, column: u32, row: u32, count: u32) -> u32;
}

/// Reads the border of a grid.
pub struct Border<'a, Source> {
    pub topology: Topology,
    /// The cells by which it reaches past each side.
    pub depth: u32,
    pub source: &'a Source,
}

impl<Source: BorderSource> Border<'_, Source> {
    /// One layer of the 32 cells from a column eastwards, the first in the lowest bit. Those that are
    /// on the grid, or beyond the border, are dead.
    pub fn cells(&self, layer: usize, left: i64, row: i64) -> u32 {
        let Rect { width, height, .. } = self.topology.size.rect();
        let depth = i64::from(self.depth);
        if !(-depth..height + depth).contains(&row) {
            return 0;
        }
        let between_the_sides = if (0..height).contains(&row) { 0..0 } else { 0..width };
        let mut cells = 0;
        for columns in [-depth..0, between_the_sides, width..width + depth] {
            let start = columns.start.max(left);
            let end = columns.end.min(left + i64::from(u32::BITS));
            if start < end {
                cells |= self.cells_of_one_copy(layer, start..end, row) << (start - left);
            }
        }
        cells
    }

    fn cells_of_one_copy(&self, layer: usize, columns: Range<i64>, row: i64) -> u32 {
        let width = self.topology.size.width();
        let wanted = (columns.end - columns.start) as u32;
        let mut cells = 0;
        let mut found = 0;
        // Each turn reads a run of cells that does not wrap around the grid.
        while found < wanted {
            let ([x, y], copy) = self.topology.shown_at(columns.start + i64::from(found), row);
            let most = wanted - found;
            let (run, count) = match copy.eastwards {
                [1, _] => {
                    let count = most.min(width - x);
                    (self.source.run(layer, x, y, count), count)
                }
                [-1, _] => {
                    let count = most.min(x + 1);
                    let forwards = self.source.run(layer, x + 1 - count, y, count);
                    (forwards.reverse_bits() >> (u32::BITS - count), count)
                }
                // A copy that is turned shows one of the grid's columns. Those copies have no shift.
                [_, down] => {
                    let cell = |index: u32| {
                        let y = y.wrapping_add_signed(index as i32 * down as i32);
                        (self.source.run(layer, x, y, 1) & 1) << index
                    };
                    ((0..most).map(cell).sum(), most)
                }
            };
            cells |= (run & u32::MAX >> (u32::BITS - count)) << found;
            found += count;
        }
        cells
    }
}

/// The cells along the four sides of a grid, as deep as its border is. A slab reads its border from
/// these, since the cells across a twisted edge may be in another slab.
pub struct GridSides {
    pub topology: Topology,
    pub depth: u32,
    sides: Vec<Cells>,
}

impl GridSides {
    pub fn read(
        world: GridSpec,
        depth: u32,
        read: impl FnMut(Rect) -> Result<Cells>,
    ) -> Result<Self> {
        let grid = world.size.rect();
        let cells = i64::from(depth);
        let sides = [
            Rect { height: cells, ..grid },
            Rect { top: grid.bottom() - cells, height: cells, ..grid },
            Rect { width: cells, ..grid },
            Rect { left: grid.right() - cells, width: cells, ..grid },
        ];
        let sides = sides.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { topology: world.topology(), depth, sides })
    }

    pub fn border(&self) -> Border<'_, Self> {
        Border { topology: self.topology, depth: self.depth, source: self }
    }
}

impl BorderSource for GridSides {
    fn run(&self, layer: usize, column: u32, row: u32, count: u32) -> u32 {
        let first = self.topology.size.point(column, row);
        let last = self.topology.size.point(column + count - 1, row);
        let has_the_run = |side: &&Cells| side.rect().contains(first) && side.rect().contains(last);
        let side = self.sides.iter().find(has_the_run).expect("a border shows only the sides");
        side.bits(layer, first) as u32
    }
}
