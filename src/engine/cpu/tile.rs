//! How the CPU engine keeps one tile's cells.
//!
//! A tile's row is four streams of 512 bits, interleaved as a texel is: the row's cell `x` is bit
//! `x / 4` of stream `x % 4`. One byte of each stream thus makes a *group* of 32 cells. Groups 1 to
//! 62 are the tile's own. Groups 0 and 63 are empty, with room for the halo that a pass needs.

use std::array;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::grid::texel::{CELLS, Texels};
use crate::util::prefetch::prefetch;

const _: () =
    assert!(cfg!(target_endian = "little"), "groups are the bytes of little-endian words");

/// Cells in a group.
pub const GROUP: u32 = 32;
/// Cells across a tile.
pub const TILE_WIDTH: u32 = 62 * GROUP;
/// Words in a stream.
pub const STREAM: usize = 8;
/// The texels that a tile's row overlaps. Tiles meet in the middle of every other texel.
pub const TILE_TEXELS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u64; 4 * STREAM]);

impl Row {
    /// The row with these cells set, counted from the start of its halo.
    pub fn mask(cells: Range<u32>) -> Self {
        Self(array::from_fn(|index| {
            let (stream, word) = ((index / STREAM) as u32, (index % STREAM) as u32);
            let before =
                |x: u32| (1u128 << ((x + 3 - stream) / 4).saturating_sub(64 * word).min(64)) - 1;
            (before(cells.end) & !before(cells.start)) as u64
        }))
    }

    #[inline(always)]
    pub fn keep(&mut self, mask: &Self) {
        self.0.iter_mut().zip(mask.0).for_each(|(word, mask)| *word &= mask);
    }

    #[inline(always)]
    pub fn streams(&self) -> &[[u8; 64]; 4] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn streams_mut(&mut self) -> &mut [[u8; 64]; 4] {
        bytemuck::cast_mut(self)
    }

    #[inline(always)]
    fn group(&self, group: u32) -> [u8; 4] {
        self.streams().each_ref().map(|stream| stream[group as usize])
    }

    #[inline(always)]
    pub fn set_group(&mut self, group: u32, bytes: [u8; 4]) {
        let streams = self.streams_mut().iter_mut();
        streams.zip(bytes).for_each(|(stream, byte)| stream[group as usize] = byte);
    }

    /// Adds a bit to a cell, counted from the start of the halo.
    pub fn add(&mut self, cell: usize, bit: u32) {
        self.0[cell % 4 * STREAM + cell / 256] |= u64::from(bit) << (cell / 4 % 64);
    }

    /// The row of a tile that begins at cell `left`, as the texels from the one that has that cell.
    /// What lies in other tiles is dead.
    #[inline(always)]
    pub fn to_texels(self, left: u32) -> Texels<TILE_TEXELS> {
        let mut words = [[0u8; 64]; 4];
        for (words, stream) in words.iter_mut().zip(self.streams()) {
            words[(left % CELLS / GROUP) as usize..][..62].copy_from_slice(&stream[1..63]);
        }
        bytemuck::cast(words)
    }

    /// The inverse of [`Row::to_texels`].
    #[inline(always)]
    pub fn from_texels(texels: &Texels<TILE_TEXELS>, left: u32) -> Self {
        let (mut row, words) = (Self::default(), bytemuck::cast_ref::<_, [[u8; 64]; 4]>(texels));
        for (stream, words) in row.streams_mut().iter_mut().zip(words) {
            stream[1..63].copy_from_slice(&words[(left % CELLS / GROUP) as usize..][..62]);
        }
        row
    }
}

/// A tile's *lines*: each plane of its first row, then each of its second, and so on.
///
/// An empty tile may be unallocated, and reads as dead. A narrow one uses only the first words of
/// each stream, so several of its lines lie side by side in one [`Row`].
#[derive(Clone)]
pub struct Tile {
    lines: usize,
    /// The words of a stream that a line takes: a power of two.
    words: usize,
    rows: Vec<Row>,
    /// In a wide tile, copies of each line's first and last group. The tiles on either side read
    /// their halos from these, and so leave the rows out of their caches.
    sides: Vec<[[u8; 4]; 2]>,
}

impl Tile {
    pub fn new(width: u32, lines: usize) -> Self {
        Self { lines, words: Self::words_for(width), rows: Vec::new(), sides: Vec::new() }
    }

    fn words_for(width: u32) -> usize {
        (width + GROUP).div_ceil(4 * 64).next_power_of_two() as usize
    }

    /// The memory that each line of a tile of this width takes.
    pub fn line_bytes(width: u32) -> u64 {
        let words = Self::words_for(width);
        ((4 * words + words / STREAM) * size_of::<u64>()) as u64
    }

    pub fn is_allocated(&self) -> bool {
        !self.rows.is_empty()
    }

    pub fn allocate(&mut self) {
        self.rows.resize((self.lines * self.words).div_ceil(STREAM), Row::default());
        self.sides.resize(self.words / STREAM * self.lines, Default::default());
    }

    pub fn release(&mut self) {
        self.rows = Vec::new();
        self.sides = Vec::new();
    }

    /// The row that has a line, and the line's first word in each stream.
    #[inline(always)]
    fn locate(&self, line: usize) -> (usize, usize) {
        (line * self.words / STREAM, line * self.words % STREAM)
    }

    #[inline(always)]
    pub fn get(&self, line: usize) -> Row {
        let (index, first) = self.locate(line);
        let Some(stored) = self.rows.get(index) else { return Row::default() };
        if self.words == STREAM {
            return *stored;
        }
        let mut row = Row::default();
        for word in 0..self.words {
            (0..4).for_each(|k| row.0[k * STREAM + word] = stored.0[k * STREAM + first + word]);
        }
        row
    }

    /// The tile must be allocated.
    #[inline(always)]
    pub fn set(&mut self, line: usize, row: &Row) {
        let (index, first) = self.locate(line);
        let stored = &mut self.rows[index];
        if self.words == STREAM {
            self.sides[line] = [row.group(1), row.group(62)];
            *stored = *row;
            return;
        }
        for word in 0..self.words {
            (0..4).for_each(|k| stored.0[k * STREAM + first + word] = row.0[k * STREAM + word]);
        }
    }

    /// One of its own groups.
    #[inline(always)]
    pub fn group(&self, line: usize, group: u32) -> [u8; 4] {
        let (index, first) = self.locate(line);
        match (self.sides.get(line), group) {
            (Some(&[west, _]), 1) => west,
            (Some(&[_, east]), 62) => east,
            _ => self.rows.get(index).map_or([0; 4], |row| row.group(8 * first as u32 + group)),
        }
    }

    /// Asks for a line to be brought into the cache, if the tile has it.
    #[inline(always)]
    pub fn prefetch(&self, line: usize) {
        if let Some(row) = self.rows.get(self.locate(line).0) {
            row.streams().iter().for_each(prefetch);
        }
    }

    /// Exchanges some lines with another tile of the same shape. They begin at a multiple of 8, and
    /// end at one or with the tile.
    pub fn swap_lines(&mut self, other: &mut Self, lines: Range<usize>) {
        let rows = self.locate(lines.start).0..(lines.end * self.words).div_ceil(STREAM);
        self.rows[rows.clone()].swap_with_slice(&mut other.rows[rows]);
        if self.words == STREAM {
            self.sides[lines.clone()].swap_with_slice(&mut other.sides[lines]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_takes_the_memory_that_is_allowed_for_it_and_a_thin_one_little() {
        for (width, bytes) in [(1, 32), (224, 32), (225, 64), (992, 128), (TILE_WIDTH, 264)] {
            let mut tile = Tile::new(width, 64);
            tile.allocate();
            assert_eq!(size_of_val(&tile.rows[..]) + size_of_val(&tile.sides[..]), 64 * bytes);
            assert_eq!(Tile::line_bytes(width), bytes as u64);
        }
    }
}
