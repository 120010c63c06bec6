//! A hash of a world's cells. Unlike the digest, it covers their ages too.

use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::texel::place_hash;
use crate::grid::{Cells, Point, Rect};

pub fn fingerprint(cells: &mut dyn CellReader) -> Result<u64> {
    if let Some(tree) = cells.tree()? {
        return Ok(tree.fingerprint());
    }
    let (world, [high, mut low]) = (cells.world(), cells.tally()?.hashes);
    if world.rule.max_age().is_some() {
        for rect in cells.occupied()?.rects() {
            low = low.wrapping_add(hash_of_ages(&cells.read(rect)?, world.space.rect()));
        }
    }
    Ok(u64::from(high) << 32 | u64::from(low))
}

/// A sum over the grid's words of 64 cells, so it does not depend on how the world is cut up.
fn hash_of_ages(cells: &Cells, grid: Rect) -> u32 {
    let rect = cells.rect();
    let mut sum = 0u32;
    for y in rect.top..rect.bottom() {
        for x in (rect.left - (rect.left - grid.left) % 64..rect.right()).step_by(64) {
            for plane in 1..cells.layers() {
                let word = cells.bits(plane, Point { x, y });
                if word != 0 {
                    let key = [word as u32, (word >> 32) as u32];
                    sum = sum.wrapping_add(
                        place_hash(key, (x as u32).wrapping_add(plane as u32), y as u32)[0],
                    );
                }
            }
        }
    }
    sum
}
