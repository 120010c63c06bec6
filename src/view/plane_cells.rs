//! What an unbounded world has in some squares, read from wherever its cells are just now.

use crate::Result;
use crate::engine::{CellReader, CellReaderExt, PlacedGrid};
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Cells, Point, Rect};
use crate::util::threads::prelude::*;

/// The rows of squares that one thread takes from a tree at a time.
const BAND: u32 = 128;
/// A grid counts squares of up to this level. Its counts of larger ones would pass 32 bits.
const MAX_GRID_LEVEL: u32 = 15;

/// The cells of some squares of level 0, and whether they have their own coordinates. If those are
/// past 64 bits, their corner is (0, 0).
pub fn cells(world: &mut dyn CellReader, squares: &Squares) -> Result<(Cells, bool)> {
    let place = squares.rect();
    let rect = Rect::new(Point::default(), squares.across.into(), squares.down.into());
    let cells = world.read_from(&place.corner, rect)?;
    Ok(match place.near() {
        Some(near) => (cells.moved_to(near.corner()), true),
        None => (cells, false),
    })
}

/// The share of each square's cells that are not dead, from level 1 up.
pub fn densities(world: &mut dyn CellReader, squares: &Squares) -> Result<Vec<f32>> {
    if let Some(grid) = world.unbounded().and_then(|world| world.placed_grid())
        && let Some(blocks) = blocks_on(&grid, squares)
    {
        let area = (blocks.side * blocks.side) as f32;
        let counts = grid.cells.count_blocks(blocks)?;
        return Ok(counts.into_iter().map(|count| count as f32 / area).collect());
    }
    let width = squares.across as usize;
    let mut shares = vec![0.0; squares.count()];
    if let Some(tree) = world.tree()? {
        shares.par_chunks_mut(BAND as usize * width).enumerate().for_each(|(band, shares)| {
            let rows = squares.rows(band as u32 * BAND, (shares.len() / width) as u32);
            tree.add_densities(&rows, shares);
        });
    }
    Ok(shares)
}

/// The squares as blocks of a grid, if it can count them.
fn blocks_on(grid: &PlacedGrid<'_>, squares: &Squares) -> Option<Blocks> {
    let rect = grid.locate(&squares.rect())?;
    (squares.level <= MAX_GRID_LEVEL).then(|| Blocks::over(rect, 1 << squares.level))
}
