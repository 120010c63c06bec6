//! A view of a world as squares of cells, each of which becomes one pixel.

use super::{Cells, Point, Rect, Size};

/// Squares in reading order. They may reach past the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Blocks {
    pub corner: Point,
    /// Cells along a block's side.
    pub side: u32,
    pub across: u32,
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

    /// Whether no block straddles a texel or a part of one, so that engines can count them in place.
    pub fn is_aligned(self, size: Size) -> bool {
        let from_the_left = self.corner.x - size.rect().left;
        self.side.is_power_of_two()
            && self.side < 1 << 16
            && from_the_left % i64::from(self.side) == 0
    }

    /// Adds the cells that are not dead, which lie within the blocks, to each block's count.
    pub fn add(self, cells: &Cells, counts: &mut [u64]) {
        let rect = cells.rect();
        for y in (rect.top..rect.bottom()).filter(|&y| !cells.is_blank_row(y)) {
            let [first, row] = self.place_of(Point { x: rect.left, y });
            let counts = &mut counts[row as usize * self.across as usize..];
            for column in first..self.across {
                let block = self.block(column, row);
                let word = |x| {
                    cells.occupied_bits(Point { x, y }) & !0 >> (64 - (block.right() - x).min(64))
                };
                let starts = (block.left..block.right().min(rect.right())).step_by(64);
                counts[column as usize] +=
                    starts.map(|x| u64::from(word(x).count_ones())).sum::<u64>();
            }
        }
    }
}
