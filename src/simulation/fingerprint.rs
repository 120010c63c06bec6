//! A hash of a world's cells. Unlike the digest, it covers their ages too. A checkpoint stores it in
//! its run's name, so it must never change.

use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::texel::place_hash;
use crate::grid::{Cells, Point, Rect};

pub fn fingerprint(cells: &mut dyn CellReader) -> Result<u64> {
    if let Some(tree) = cells.tree()? {
        return Ok(tree.fingerprint());
    }
    let world = cells.world();
    let [high, mut low] = cells.tally()?.hashes;
    if world.rule.max_age().is_some() {
        for rect in cells.occupied()?.rects() {
            low = low.wrapping_add(hash_of_ages(&cells.read(rect)?, world.space.rect()));
        }
    }
    Ok(u64::from(high) << 32 | u64::from(low))
}

/// Hashes the layers above the first, which hold the ages. It is a sum over words of 64 cells that are
/// aligned to the grid's left edge, so it does not depend on how the world is cut into rectangles.
fn hash_of_ages(cells: &Cells, grid: Rect) -> u32 {
    let rect = cells.rect();
    let aligned_left = rect.left - (rect.left - grid.left) % 64;
    let mut sum = 0u32;
    for y in rect.top..rect.bottom() {
        for x in (aligned_left..rect.right()).step_by(64) {
            for layer in 1..cells.layers() {
                let word = cells.bits(layer, Point { x, y });
                if word != 0 {
                    let halves = [word as u32, (word >> 32) as u32];
                    // The layer is added to x, so that equal words in two layers hash differently.
                    let column = (x as u32).wrapping_add(layer as u32);
                    sum = sum.wrapping_add(place_hash(halves, column, y as u32)[0]);
                }
            }
        }
    }
    sum
}
