//! Reads what is in view from any engine, on the CPU. Everything that the shader does not draw is
//! drawn from this.
//!
//! The view is a rectangle of square blocks of cells, each about a pixel in size. Close up, a block is
//! one cell, and a [`CellPainter`] gives its colour. From afar, the sample has the share of each
//! block's cells that are not dead.
//!
//! The window and the pictures colour a sample differently, and so each does that for itself. The
//! window's pixels fall between blocks, and blend four of them in full colour. A picture's pixel is
//! exactly one block, and one byte.

mod pixel_blocks;
mod sample;
mod states;
mod table;
mod unbounded;

pub use pixel_blocks::PixelBlocks;
pub use sample::{CellPainter, ViewSample, ViewSampler};
pub use states::{StateChoice, states_of_blocks};
pub use table::BlockTable;
pub use unbounded::shares_of_squares;
