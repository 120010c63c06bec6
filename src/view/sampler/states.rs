//! Picks one state to stand for each block of a distant view, so that a rule keeps its own colours.

use super::pixel_blocks::PixelBlocks;
use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{Blocks, Cell, Cells, Point, Region, ones};

/// A grid's states are found by reading its cells, and at most this many are read.
const MAX_READ_CELLS: i64 = 1 << 26;

/// Which of a block's cells stands for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateChoice {
    /// The first that is not dead, so that each state gets its share of the blocks.
    First,
    /// One in state 1 if there is one, such as a signal on its wire. Otherwise the first.
    LiveOrFirst,
}

/// A state for each block in reading order, which is 0 for an empty block. `None` if that would mean
/// reading too many cells.
pub fn states_of_blocks(
    world: &mut dyn CellReader,
    blocks: &PixelBlocks,
    choice: StateChoice,
) -> Result<Option<Vec<u8>>> {
    let mut states = vec![0; blocks.across() as usize * blocks.down() as usize];
    let mut offer = |index: usize, cell: Cell| {
        if states[index] == 0 || (choice == StateChoice::LiveOrFirst && cell.is_alive()) {
            states[index] = cell.state();
        }
    };
    match blocks {
        PixelBlocks::Grid(blocks) => {
            let occupied = Region::covering(world.occupied_rects()?, world.world().space.rect());
            let rects = Vec::from_iter(occupied.clipped(blocks.rect()).rects());
            if rects.iter().map(|rect| rect.width * rect.height).sum::<i64>() > MAX_READ_CELLS {
                return Ok(None);
            }
            for rect in rects {
                report_cells(&world.read(rect)?, *blocks, &mut offer);
            }
        }
        PixelBlocks::Unbounded(squares) => {
            world.tree()?.expect("the world is unbounded").report_cells(squares, offer);
        }
    }
    Ok(Some(states))
}

/// Gives `report` the first cell that is not dead, and the first live one, in each row of each block.
fn report_cells(cells: &Cells, blocks: Blocks, report: &mut impl FnMut(usize, Cell)) {
    const WORD_CELLS: i64 = u64::BITS as i64;
    let rect = cells.rect();
    let side = i64::from(blocks.side);
    for y in rect.top..rect.bottom() {
        for left in (rect.left..rect.right()).step_by(WORD_CELLS as usize) {
            let start = Point { x: left, y };
            for mut bits in [cells.occupied_bits(start), cells.bits(0, start)] {
                while let Some(bit) = ones(bits).next() {
                    let at = Point { x: left + bit, y };
                    let [column, row] = blocks.place_of(at);
                    report(row as usize * blocks.across as usize + column as usize, cells.get(at));
                    let next_block = blocks.corner.x + (i64::from(column) + 1) * side - left;
                    bits =
                        if next_block < WORD_CELLS { bits >> next_block << next_block } else { 0 };
                }
            }
        }
    }
}
