//! A distant view of a world as *blocks*: squares of cells, each of which becomes one pixel.

use super::cells::low_bits;
use super::{Cells, Point, Rect, Size};

/// A rectangle of blocks, which are counted in reading order. They may reach past the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Blocks {
    /// The top-left cell of the first block.
    pub corner: Point,
    /// Cells along a block's side.
    pub side: u32,
    /// Blocks in a row.
    pub across: u32,
    /// Rows of blocks.
    pub down: u32,
}

impl Blocks {
    /// The fewest blocks, from the rectangle's corner on, that have all of it.
    pub fn over(rect: Rect, side: u32) -> Self {
        let [across, down] =
            [rect.width, rect.height].map(|cells| (cells as u64).div_ceil(side.into()) as u32);
        Self { corner: rect.corner(), side, across, down }
    }

    pub fn count(self) -> usize {
        self.across as usize * self.down as usize
    }

    /// The cells of all the blocks.
    pub fn rect(self) -> Rect {
        let side = i64::from(self.side);
        Rect::new(self.corner, side * i64::from(self.across), side * i64::from(self.down))
    }

    /// The cells of one block.
    pub fn block(self, column: u32, row: u32) -> Rect {
        let side = i64::from(self.side);
        let offset = Point { x: side * i64::from(column), y: side * i64::from(row) };
        Rect::new(self.corner, side, side).shifted(offset)
    }

    /// The column and row of the block that has a cell.
    pub fn place_of(self, at: Point) -> [u32; 2] {
        [at.x - self.corner.x, at.y - self.corner.y]
            .map(|cells| (cells / i64::from(self.side)) as u32)
    }

    /// Whether the blocks line up with the texels of a grid of this size, so that engines can count them
    /// in place. Each block's row is then a part of one texel, or some whole texels.
    pub fn is_aligned(self, size: Size) -> bool {
        /// The count of a smaller block fits 32 bits.
        const SIDE_LIMIT: u32 = 1 << 16;
        let from_the_left = self.corner.x - size.rect().left;
        self.side.is_power_of_two()
            && self.side < SIDE_LIMIT
            && from_the_left % i64::from(self.side) == 0
    }

    /// Adds each of the cells that is not dead to its block's count. All must lie within the blocks.
    pub fn add(self, cells: &Cells, counts: &mut [u64]) {
        let rect = cells.rect();
        for y in (rect.top..rect.bottom()).filter(|&y| !cells.is_blank_row(y)) {
            let [first_column, row] = self.place_of(Point { x: rect.left, y });
            let counts = &mut counts[row as usize * self.across as usize..];
            for column in first_column..self.across {
                let block = self.block(column, row);
                for x in (block.left..block.right().min(rect.right())).step_by(64) {
                    let in_block =
                        cells.occupied_bits(Point { x, y }) & low_bits(block.right() - x);
                    counts[column as usize] += u64::from(in_block.count_ones());
                }
            }
        }
    }
}
