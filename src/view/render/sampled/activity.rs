//! Where a world has changed lately, in blocks of 32x32 cells, as `trails.wgsl` keeps it on a GPU.

use crate::Result;
use crate::engine::CellReader;
use crate::grid::texel::mix;
use crate::grid::{Point, Region, Size};

const SIDE: u32 = 32;
/// The heat of a block that has just changed. It loses a quarter each time that it has not.
const HOTTEST: u8 = 15;

pub struct Activity {
    size: Size,
    /// For each block, in reading order.
    hashes: Vec<u32>,
    heats: Vec<u8>,
}

impl Activity {
    /// The activity of a world now, given any earlier record of it.
    pub fn after(earlier: Option<Self>, cells: &mut dyn CellReader) -> Result<Self> {
        let (size, hashes) = (cells.world().size, hashes(cells)?);
        let heat = |((now, before), heat): ((&u32, u32), u8)| {
            if *now == before { heat * 3 / 4 } else { HOTTEST }
        };
        let heats = match earlier {
            Some(earlier) => {
                hashes.iter().zip(earlier.hashes).zip(earlier.heats).map(heat).collect()
            }
            None => vec![0; hashes.len()],
        };
        Ok(Self { size, hashes, heats })
    }

    /// From 0 to 1: the greatest heat under a pixel that is 2^`level` cells wide, about this column
    /// and row.
    #[inline]
    pub fn heat(&self, [x, y]: [u32; 2], level: u32) -> f32 {
        let reach = ((1 << level) / 2u32).saturating_sub(1);
        let blocks = |cell: u32, length: u32| {
            (cell.saturating_sub(reach) / SIDE) as usize
                ..=((cell + reach).min(length - 1) / SIDE) as usize
        };
        let across = self.size.width().div_ceil(SIDE) as usize;
        let rows = blocks(y, self.size.height()).map(|row| &self.heats[row * across..]);
        let hottest = rows.flat_map(|row| &row[blocks(x, self.size.width())]).max();
        f32::from(hottest.copied().unwrap_or(0)) / f32::from(HOTTEST)
    }
}

/// A hash of each block's live cells, which is 0 for an empty one.
fn hashes(cells: &mut dyn CellReader) -> Result<Vec<u32>> {
    let size = cells.world().size;
    let across = size.width().div_ceil(SIDE) as usize;
    let mut hashes = vec![0u32; across * size.height().div_ceil(SIDE) as usize];
    for rect in Region::covering(cells.occupied_rects()?, size.rect()).rects() {
        let (piece, (columns, rows)) = (cells.read(rect)?, size.indices(rect));
        for (y, row) in (rect.top..).zip(rows) {
            let first = (row / SIDE) as usize * across + (columns.start / SIDE) as usize;
            for (x, hash) in
                (rect.left..rect.right()).step_by(SIDE as usize).zip(&mut hashes[first..])
            {
                let word = piece.bits(0, Point { x, y }) as u32;
                *hash = hash.wrapping_add(mix(mix(word).wrapping_mul(2 * row + 1)));
            }
        }
    }
    Ok(hashes)
}
