//! The nine cells of a configuration.
//!
//! A cell is named in two ways. Its *index* counts from 0 to 8 in reading order. Its *bit* is the
//! constant below, which a configuration has if the cell is alive. The bits are in the order that
//! MAP rules use.

pub const NW: usize = 256;
pub const N: usize = 128;
pub const NE: usize = 64;
pub const W: usize = 32;
pub const CENTRE: usize = 16;
pub const E: usize = 8;
pub const SW: usize = 4;
pub const S: usize = 2;
pub const SE: usize = 1;

/// The bit of the cell with this index.
pub const fn bit_of(index: usize) -> usize {
    NW >> index
}

/// The cells' indices.
pub mod index {
    pub const NW: usize = 0;
    pub const N: usize = 1;
    pub const NE: usize = 2;
    pub const W: usize = 3;
    pub const CENTRE: usize = 4;
    pub const E: usize = 5;
    pub const SW: usize = 6;
    pub const S: usize = 7;
    pub const SE: usize = 8;
}
