//! The layout of a thread's scratch rows: each plane's even and odd generation, then the stepper's
//! temporaries.

use super::activity::MAX_TILE_ROWS;
use super::tile::GROUP;

/// The most generations in a pass: the halo's width.
pub const DEPTH: u32 = GROUP;
/// The most rows that go through all the generations of a pass together.
pub const BLOCK: usize = 32;
/// The rows of one generation of a plane. The 8 extra rows keep a row's two generations from being
/// a multiple of 4 KiB apart, which would make loads wait on stores that they do not depend on.
pub const SHEET: usize = (MAX_TILE_ROWS + 2 * DEPTH) as usize + 8;

/// Where a plane's even generation begins. The 4 extra rows spread the layers over the cache sets.
pub const fn plane(plane: usize) -> usize {
    plane * (2 * SHEET + 4)
}

/// Where a generation begins in each plane.
pub fn sheet(generation: usize) -> usize {
    generation % 2 * SHEET
}
