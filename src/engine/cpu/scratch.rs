//! The layout of a thread's scratch buffer, in which a pass steps its rows.
//!
//! The buffer is a slice of [`Row`](super::tile::Row)s. Each layer has two *sheets* of them, one
//! for the even generations and one for the odd. After the last layer come the *working rows*,
//! which a stepper uses for its temporaries:
//!
//! ```text
//! | layer 0: even sheet, odd sheet | layer 1: even sheet, odd sheet | ... | working rows |
//! ```

use super::activity::MAX_TILE_ROWS;
use super::tile::GROUP_CELLS;

/// The most generations in a pass. Each generation spoils one more cell of the halo, which is one
/// group wide.
pub const MAX_PASS_LENGTH: u32 = GROUP_CELLS;
/// The most rows that go through all the generations of a pass together, in the first-level cache.
pub const BATCH_ROWS: usize = 32;

/// Keeps a row's two generations from being a multiple of 4 KiB apart, which would make loads wait
/// on stores that they do not depend on.
const SHEET_PADDING: usize = 8;
/// Spreads the layers over the cache's sets.
const LAYER_PADDING: usize = 4;

/// The rows of a sheet: the tallest tile, with a halo above and below.
pub const SHEET_ROWS: usize = (MAX_TILE_ROWS + 2 * MAX_PASS_LENGTH) as usize + SHEET_PADDING;

/// Where a layer begins in the buffer. One past the last layer gives the start of the working rows.
pub const fn layer_start(layer: usize) -> usize {
    layer * (2 * SHEET_ROWS + LAYER_PADDING)
}

/// Where a generation's sheet begins in each layer.
pub fn sheet_start(generation: usize) -> usize {
    generation % 2 * SHEET_ROWS
}

/// Where in the buffer a step of one generation reads and writes, in rows.
#[derive(Clone, Copy)]
pub struct ScratchOffsets {
    /// The start, in each layer, of the sheet that is read.
    pub from: usize,
    /// The start, in each layer, of the sheet that is written.
    pub to: usize,
    /// The first working row.
    pub working: usize,
}
