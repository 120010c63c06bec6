//! `.tlife`, the format that holds all of a world. `docs/formats.md` gives its layout.
//!
//! A `header` is followed by the cells in *chunks*, each compressed by itself and followed by a
//! checksum. A grid's chunks are `rectangles` of cells, and an unbounded world's are the nodes of its
//! `tree`. Messages call a chunk a block.

mod checksum;
mod compression;
mod file;
mod header;
mod rectangles;
mod states;
mod tree;
mod world_header;

#[cfg(test)]
mod tests;

pub use compression::{pack, unpack};
pub use file::{TlifeFile, read_part, write, write_part, write_tree};
pub use header::{AutosaveHeader, DefaultTorus, RunTarget, TlifeExtras, read_header};
pub use tree::{pack_tree, unpack_tree};
pub use world_header::WorldHeader;
