//! Reads a view's cells close up, and from afar how full its blocks are.

use std::ops::Range;

use super::pixel_blocks::{PixelBlocks, shown_cells};
use super::table::BlockTable;
use super::unbounded::{cells_of_squares, shares_of_squares};
use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Cells, Point, ones};

/// What a view has in each block. Where there is no cell, a block is as if its cells were dead.
pub enum ViewSample<Pixel> {
    /// Each block is one cell, and this is its colour.
    Cells(BlockTable<Pixel>),
    /// The share of each block's cells that are not dead, from 0 to 1.
    Shares(BlockTable<f32>),
}

/// Gives single cells their colours.
pub trait CellPainter: Copy + Sync {
    type Pixel: Copy + Send;

    /// The colour of a dead cell.
    fn dead(&self) -> Self::Pixel;

    /// The colour of the cell at `at`, which is not dead.
    fn occupied(&self, cells: &Cells, at: Point) -> Self::Pixel;

    /// May colour the dead cells of a row that begins at `start`. The other cells are painted next.
    fn paint_trails(&self, _start: Point, _row: &mut [Self::Pixel]) {}

    /// A painter that uses no recorded ages. Those are looked up by a cell's coordinates, so there are
    /// none for cells whose coordinates are past 64 bits.
    fn without_ages(self) -> Self;
}

pub struct ViewSampler<P> {
    pub painter: P,
    /// Whether single cells past a grid show what lies across its edges.
    pub wraps: bool,
    /// Whether a grid's shares are those of its dead cells.
    pub inverted: bool,
}

/// A rectangle of a grid's blocks, and its place in a table.
struct TablePart {
    blocks: Blocks,
    left: usize,
    top: usize,
}

impl<P: CellPainter> ViewSampler<P> {
    pub fn sample(
        &self,
        world: &mut dyn CellReader,
        blocks: &PixelBlocks,
    ) -> Result<ViewSample<P::Pixel>> {
        match blocks {
            PixelBlocks::Grid(blocks) => {
                let all_columns = 0..blocks.across;
                let all_rows = 0..blocks.down;
                self.sample_ranges(world, *blocks, &[all_columns], &[all_rows])
            }
            PixelBlocks::Unbounded(squares) => self.sample_squares(world, squares),
        }
    }

    /// Samples only some ranges of the columns and of the rows of a grid's blocks, such as those on
    /// either side of a torus's seam. The table has the ranges one after another.
    pub fn sample_ranges(
        &self,
        world: &mut dyn CellReader,
        blocks: Blocks,
        columns: &[Range<u32>],
        rows: &[Range<u32>],
    ) -> Result<ViewSample<P::Pixel>> {
        let width = columns.iter().map(Range::len).sum();
        let height = rows.iter().map(Range::len).sum();
        let parts = table_parts(blocks, columns, rows);
        if blocks.side == 1 {
            let mut table = BlockTable::filled(self.painter.dead(), width, height);
            parts.iter().try_for_each(|part| self.read_cells(world, part, &mut table))?;
            Ok(ViewSample::Cells(table))
        } else {
            let mut table = BlockTable::filled(0.0, width, height);
            parts.iter().try_for_each(|part| self.read_shares(world, part, &mut table))?;
            Ok(ViewSample::Shares(table))
        }
    }

    /// Samples an unbounded world.
    pub fn sample_squares(
        &self,
        world: &mut dyn CellReader,
        squares: &Squares,
    ) -> Result<ViewSample<P::Pixel>> {
        let width = squares.across as usize;
        if squares.level > 0 {
            let values = shares_of_squares(world, squares)?;
            return Ok(ViewSample::Shares(BlockTable { values, width }));
        }
        let cells = cells_of_squares(world, squares)?;
        let mut table = BlockTable::filled(self.painter.dead(), width, squares.down as usize);
        match squares.rect().near() {
            Some(rect) => paint(&cells.moved_to(rect.corner()), self.painter, &mut table, 0, 0),
            None => paint(&cells, self.painter.without_ages(), &mut table, 0, 0),
        }
        Ok(ViewSample::Cells(table))
    }

    fn read_cells(
        &self,
        world: &mut dyn CellReader,
        part: &TablePart,
        table: &mut BlockTable<P::Pixel>,
    ) -> Result<()> {
        let Some(shown) = shown_cells(part.blocks, world.world().space, self.wraps) else {
            return Ok(());
        };
        let cells = if self.wraps { world.read_around(shown)? } else { world.read(shown)? };
        let [column, row] = part.blocks.place_of(shown.corner());
        paint(&cells, self.painter, table, part.left + column as usize, part.top + row as usize);
        Ok(())
    }

    /// A block that straddles the grid's edge gets the share of its part that is on the grid.
    fn read_shares(
        &self,
        world: &mut dyn CellReader,
        &TablePart { blocks, left, top }: &TablePart,
        table: &mut BlockTable<f32>,
    ) -> Result<()> {
        let grid = world.world().space.rect();
        let widths =
            lengths_within(grid.left..grid.right(), blocks.corner.x, blocks.side, blocks.across);
        let heights =
            lengths_within(grid.top..grid.bottom(), blocks.corner.y, blocks.side, blocks.down);
        let counts = world.count_blocks(blocks)?;
        let inverted = self.inverted;
        table.fill_rows(left..left + widths.len(), top..top + heights.len(), |row, shares| {
            let height = heights[row];
            let counts = &counts[row * widths.len()..];
            for ((share, &count), &width) in shares.iter_mut().zip(counts).zip(&widths) {
                let area = width * height;
                if area > 0 {
                    let counted = if inverted { area - count } else { count };
                    *share = counted as f32 / area as f32;
                }
            }
        });
        Ok(())
    }
}

/// A part for each pair of a range of columns and a range of rows.
fn table_parts(all: Blocks, columns: &[Range<u32>], rows: &[Range<u32>]) -> Vec<TablePart> {
    let mut parts = Vec::new();
    let mut top = 0;
    for rows in rows {
        let mut left = 0;
        for columns in columns {
            let blocks = Blocks {
                corner: all.block(columns.start, rows.start).corner(),
                side: all.side,
                across: columns.len() as u32,
                down: rows.len() as u32,
            };
            parts.push(TablePart { blocks, left, top });
            left += columns.len();
        }
        top += rows.len();
    }
    parts
}

/// How many cells of each block lie within the grid, along one axis. There are `count` blocks, and the
/// first begins at the cell `start`.
fn lengths_within(grid: Range<i64>, start: i64, side: u32, count: u32) -> Vec<u64> {
    let side = i64::from(side);
    let length = |index: u32| {
        let block_start = start + i64::from(index) * side;
        let overlap = (block_start + side).min(grid.end) - block_start.max(grid.start);
        overlap.max(0) as u64
    };
    (0..count).map(length).collect()
}

/// Paints some cells into a table whose values are all dead so far. Their top-left cell goes at column
/// `left` and row `top`.
fn paint<P: CellPainter>(
    cells: &Cells,
    painter: P,
    table: &mut BlockTable<P::Pixel>,
    left: usize,
    top: usize,
) {
    const WORD_CELLS: usize = u64::BITS as usize;
    let rect = cells.rect();
    let columns = left..left + rect.width as usize;
    let rows = top..top + rect.height as usize;
    table.fill_rows(columns, rows, |row, pixels| {
        let y = rect.top + row as i64;
        painter.paint_trails(Point { x: rect.left, y }, pixels);
        for (x, pixels) in (rect.left..).step_by(WORD_CELLS).zip(pixels.chunks_mut(WORD_CELLS)) {
            for bit in ones(cells.occupied_bits(Point { x, y })) {
                pixels[bit as usize] = painter.occupied(cells, Point { x: x + bit, y });
            }
        }
    });
}
