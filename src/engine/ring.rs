//! The ring of cells just outside a grid with twisted edges.
//!
//! An engine fills the ring from the grid's outermost cells, steps one generation with the ring as
//! their neighbours, and fills it again.

use crate::grid::{Point, Size, Topology};

/// Each cell's bits, with plane 0 lowest: the row above the grid with its corners, the row below, the
/// column to the west, and the column to the east.
#[derive(Clone, Debug)]
pub struct Ring {
    size: Size,
    pub cells: Vec<u32>,
}

impl Ring {
    pub fn new(size: Size, cells: Vec<u32>) -> Self {
        Self { size, cells }
    }

    /// The column and row of the grid's cell that each cell of the ring shows.
    pub fn sources(topology: Topology) -> Vec<[u32; 2]> {
        let grid = topology.size.rect();
        let row = |y| (grid.left - 1..=grid.right()).map(move |x| Point { x, y });
        let column = |x| (grid.top..grid.bottom()).map(move |y| Point { x, y });
        let ring = row(grid.top - 1)
            .chain(row(grid.bottom()))
            .chain(column(grid.left - 1))
            .chain(column(grid.right()));
        let seen = ring.filter_map(|at| topology.seen_at(at));
        seen.map(|at| [(at.x - grid.left) as u32, (at.y - grid.top) as u32]).collect()
    }

    /// The row above the grid (-1) or below it, from column -1.
    pub fn row(&self, y: i64) -> Option<&[u32]> {
        let length = self.size.width() as usize + 2;
        let side = [-1, self.size.height().into()].iter().position(|&row| row == y)?;
        Some(&self.cells[side * length..][..length])
    }

    /// The cells to the west and the east of a row of the grid.
    pub fn beside(&self, y: i64) -> [u32; 2] {
        let west = 2 * (self.size.width() as usize + 2) + y as usize;
        [self.cells[west], self.cells[west + self.size.height() as usize]]
    }
}
