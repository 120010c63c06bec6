//! Reads squares of an unbounded world from wherever its cells are just now: in a tree, or in a grid.

use crate::Result;
use crate::engine::{CellReader, CellReaderExt, PlacedGrid};
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Cells, Point, Rect};
use crate::util::threads::prelude::*;

/// The rows of squares that one thread takes from a tree at a time.
const BAND_ROWS: u32 = 128;
/// A grid counts squares of up to this level. Its counts of larger ones would pass 32 bits.
const MAX_GRID_LEVEL: u32 = 15;

/// The cells of some squares of level 0, with their corner at (0, 0), since their own coordinates may
/// be past 64 bits.
pub fn cells_of_squares(world: &mut dyn CellReader, squares: &Squares) -> Result<Cells> {
    let rect = Rect::new(Point::default(), squares.across.into(), squares.down.into());
    world.read_from(&squares.rect().corner, rect)
}

/// The share of each square's cells that are not dead, in reading order. The level must be 1 or more.
pub fn shares_of_squares(world: &mut dyn CellReader, squares: &Squares) -> Result<Vec<f32>> {
    // Counting in the grid saves copying its cells back into the tree.
    if let Some(grid) = world.unbounded().and_then(|world| world.placed_grid())
        && let Some(blocks) = as_blocks_of(&grid, squares)
    {
        let area = (blocks.side * blocks.side) as f32;
        let counts = grid.cells.count_blocks(blocks)?;
        return Ok(counts.into_iter().map(|count| count as f32 / area).collect());
    }
    let width = squares.across as usize;
    let mut shares = vec![0.0; squares.count()];
    if let Some(tree) = world.tree()? {
        shares.par_chunks_mut(BAND_ROWS as usize * width).enumerate().for_each(|(band, shares)| {
            let rows = squares.rows(band as u32 * BAND_ROWS, (shares.len() / width) as u32);
            tree.add_densities(&rows, shares);
        });
    }
    Ok(shares)
}

/// The squares as blocks of a grid, if it can count them.
fn as_blocks_of(grid: &PlacedGrid<'_>, squares: &Squares) -> Option<Blocks> {
    let rect = grid.locate(&squares.rect())?;
    (squares.level <= MAX_GRID_LEVEL).then(|| Blocks::over(rect, 1 << squares.level))
}
