//! The ring of cells just outside a grid with twisted edges.
//!
//! An engine fills the ring from the grid's outermost cells, steps one generation with the ring as
//! their neighbours, and fills it again.

use crate::grid::{Point, Size, Topology};

/// The cells of the ring in one generation.
#[derive(Clone, Debug)]
pub struct Ring {
    /// The size of the grid inside it.
    size: Size,
    /// Each cell's bits, with layer 0 lowest. The row above the grid comes first, with its corners.
    /// Then come the row below with its corners, the column to the west, and the column to the
    /// east.
    pub cells: Vec<u32>,
}

impl Ring {
    /// `cells` has the cell at each of the grid's [`Ring::sources`].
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

    /// The cells in each of its two rows, with the corners.
    fn row_length(&self) -> usize {
        self.size.width() as usize + 2
    }

    /// Its cells from column -1 on, if `y` is the row just above the grid or the row just below.
    pub fn row(&self, y: i64) -> Option<&[u32]> {
        let length = self.row_length();
        match y {
            -1 => Some(&self.cells[..length]),
            _ if y == i64::from(self.size.height()) => Some(&self.cells[length..][..length]),
            _ => None,
        }
    }

    /// The cells to the west and the east of a row of the grid.
    pub fn beside(&self, y: i64) -> [u32; 2] {
        let west = 2 * self.row_length() + y as usize;
        let east = west + self.size.height() as usize;
        [self.cells[west], self.cells[east]]
    }
}
