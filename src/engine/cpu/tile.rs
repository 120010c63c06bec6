//! How the CPU engine keeps one tile's cells.
//!
//! A tile's row is four *streams* of 512 bits, interleaved as a texel is: the row's cell `x` is bit
//! `x / 4` of stream `x % 4`. So a cell's neighbours along the row are mostly the same bit of
//! another stream, and need no shift.
//!
//! The same byte of all four streams makes a *group* of 32 adjacent cells. Groups 1 to 62 are the
//! tile's own. Groups 0 and 63 are empty, with room for the *halo*: the cells of the tiles on
//! either side that a pass needs.

use std::array;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::grid::texel::{CELLS, Texels};
use crate::util::prefetch::prefetch_for_later;

const _: () =
    assert!(cfg!(target_endian = "little"), "groups are the bytes of little-endian words");

pub const STREAMS: usize = 4;
/// The 64-bit words in a stream.
pub const STREAM_WORDS: usize = 8;
/// The cells that the same word of all four streams holds.
pub const WORD_CELLS: usize = STREAMS * 64;
pub const GROUP_CELLS: u32 = 32;
/// The groups in a row, with its halo.
pub const ROW_GROUPS: usize = 64;
/// The groups of a row that are the tile's own.
pub const OWN_GROUPS: Range<usize> = 1..ROW_GROUPS - 1;
const FIRST_GROUP: u32 = OWN_GROUPS.start as u32;
const LAST_GROUP: u32 = OWN_GROUPS.end as u32 - 1;
/// The cells across a tile.
pub const TILE_WIDTH: u32 = (LAST_GROUP - FIRST_GROUP + 1) * GROUP_CELLS;
/// The texels that a tile's row overlaps. Every other tile begins in the middle of a texel.
pub const TILE_TEXELS: usize = 16;

/// The 32 cells of a group, as its byte of each stream.
pub type GroupBytes = [u8; STREAMS];

/// One layer of a row of cells, with its halo: the four streams, one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u64; STREAMS * STREAM_WORDS]);

impl Row {
    /// The row with these cells set, counted from the start of its halo.
    pub fn mask(cells: Range<u32>) -> Self {
        Self(array::from_fn(|index| {
            let stream = (index / STREAM_WORDS) as u32;
            let word = (index % STREAM_WORDS) as u32;
            // The bits of this word whose cells are west of cell `x`.
            let west_of = |x: u32| {
                let bits_of_stream = (x + 3 - stream) / 4;
                let bits_of_word = bits_of_stream.saturating_sub(64 * word).min(64);
                (1u128 << bits_of_word) - 1
            };
            (west_of(cells.end) & !west_of(cells.start)) as u64
        }))
    }

    /// Clears the cells that are not set in `mask`.
    #[inline(always)]
    pub fn keep(&mut self, mask: &Self) {
        self.0.iter_mut().zip(mask.0).for_each(|(word, mask)| *word &= mask);
    }

    /// Each stream, as its byte of each group.
    #[inline(always)]
    pub fn streams(&self) -> &[[u8; ROW_GROUPS]; STREAMS] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn streams_mut(&mut self) -> &mut [[u8; ROW_GROUPS]; STREAMS] {
        bytemuck::cast_mut(self)
    }

    #[inline(always)]
    fn group(&self, group: u32) -> GroupBytes {
        self.streams().each_ref().map(|stream| stream[group as usize])
    }

    #[inline(always)]
    pub fn set_group(&mut self, group: u32, bytes: GroupBytes) {
        let streams = self.streams_mut().iter_mut();
        streams.zip(bytes).for_each(|(stream, byte)| stream[group as usize] = byte);
    }

    /// Sets the cells of a group that are set in `bytes`, and leaves the others.
    #[inline(always)]
    pub fn add_to_group(&mut self, group: u32, bytes: GroupBytes) {
        let streams = self.streams_mut().iter_mut();
        streams.zip(bytes).for_each(|(stream, byte)| stream[group as usize] |= byte);
    }

    /// The row as texels, in a tile that begins at column `left`. The first texel is the one that
    /// has that column, and the cells of other tiles are dead.
    #[inline(always)]
    pub fn to_texels(self, left: u32) -> Texels<TILE_TEXELS> {
        let mut words = [[0u8; ROW_GROUPS]; STREAMS];
        for (words, stream) in words.iter_mut().zip(self.streams()) {
            words[groups_before(left)..][..OWN_GROUPS.len()].copy_from_slice(&stream[OWN_GROUPS]);
        }
        bytemuck::cast(words)
    }

    /// The inverse of [`Row::to_texels`].
    #[inline(always)]
    pub fn from_texels(texels: &Texels<TILE_TEXELS>, left: u32) -> Self {
        let words: &[[u8; ROW_GROUPS]; STREAMS] = bytemuck::cast_ref(texels);
        let mut row = Self::default();
        for (stream, words) in row.streams_mut().iter_mut().zip(words) {
            stream[OWN_GROUPS].copy_from_slice(&words[groups_before(left)..][..OWN_GROUPS.len()]);
        }
        row
    }
}

/// The groups that come before a column in its texel.
#[inline(always)]
fn groups_before(column: u32) -> usize {
    (column % CELLS / GROUP_CELLS) as usize
}

/// A tile's *lines*: each layer of its first row, then each layer of its second, and so on.
///
/// An empty tile may be unallocated, and reads as dead. A narrow tile uses only the first words of
/// each stream, so several of its lines lie side by side in one [`Row`].
#[derive(Clone)]
pub struct CpuTile {
    line_count: usize,
    /// The words of a stream that a line takes: a power of two. A tile is *wide* if that is all.
    words: usize,
    /// Empty if the tile is not allocated.
    rows: Vec<Row>,
    /// In a wide tile, copies of each line's first and last group; otherwise empty. The tiles on
    /// either side read their halos from these, and so leave the rows out of their caches.
    sides: Vec<[GroupBytes; 2]>,
}

impl CpuTile {
    /// A tile that is not allocated.
    pub fn new(width: u32, line_count: usize) -> Self {
        Self { line_count, words: Self::words_for(width), rows: Vec::new(), sides: Vec::new() }
    }

    /// The words of a stream that hold this many cells after the western halo.
    fn words_for(width: u32) -> usize {
        (GROUP_CELLS + width).div_ceil(WORD_CELLS as u32).next_power_of_two() as usize
    }

    /// The memory that each line of a tile of this width takes.
    pub fn line_bytes(width: u32) -> u64 {
        let words = Self::words_for(width);
        let side_bytes = if words == STREAM_WORDS { size_of::<[GroupBytes; 2]>() } else { 0 };
        (STREAMS * words * size_of::<u64>() + side_bytes) as u64
    }

    #[inline(always)]
    fn is_wide(&self) -> bool {
        self.words == STREAM_WORDS
    }

    pub fn is_allocated(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Allocates the tile, with no cells, unless it is allocated already.
    pub fn allocate(&mut self) {
        self.rows.resize((self.line_count * self.words).div_ceil(STREAM_WORDS), Row::default());
        if self.is_wide() {
            self.sides.resize(self.line_count, Default::default());
        }
    }

    /// Frees the tile's memory, which kills its cells.
    pub fn release(&mut self) {
        self.rows = Vec::new();
        self.sides = Vec::new();
    }

    /// The index of the row that has a line, and the line's first word in each stream.
    #[inline(always)]
    fn locate(&self, line: usize) -> (usize, usize) {
        (line * self.words / STREAM_WORDS, line * self.words % STREAM_WORDS)
    }

    /// A line, as a row of its own.
    #[inline(always)]
    pub fn get(&self, line: usize) -> Row {
        let (index, first_word) = self.locate(line);
        let Some(stored) = self.rows.get(index) else { return Row::default() };
        if self.is_wide() {
            return *stored;
        }
        let mut row = Row::default();
        // Check the machine code after changing this loop. If the compiler unrolls it, every caller
        // gets its row as 32 scalars, even from a wide tile.
        for word in 0..self.words {
            (0..STREAMS).for_each(|stream| {
                row.0[stream * STREAM_WORDS + word] =
                    stored.0[stream * STREAM_WORDS + first_word + word];
            });
        }
        row
    }

    /// Replaces a row with a line. For a wide tile, that is one copy where [`Self::get`] may make two.
    #[inline(always)]
    pub fn copy_line(&self, line: usize, row: &mut Row) {
        match self.rows.get(line) {
            Some(stored) if self.is_wide() => *row = *stored,
            _ => *row = self.get(line),
        }
    }

    /// Replaces a line. The tile must be allocated.
    #[inline(always)]
    pub fn set(&mut self, line: usize, row: &Row) {
        let (index, first_word) = self.locate(line);
        let is_wide = self.is_wide();
        let stored = &mut self.rows[index];
        if is_wide {
            self.sides[line] = [row.group(FIRST_GROUP), row.group(LAST_GROUP)];
            *stored = *row;
            return;
        }
        for word in 0..self.words {
            (0..STREAMS).for_each(|stream| {
                stored.0[stream * STREAM_WORDS + first_word + word] =
                    row.0[stream * STREAM_WORDS + word];
            });
        }
    }

    /// One of a line's own groups.
    #[inline(always)]
    pub fn group(&self, line: usize, group: u32) -> GroupBytes {
        let (index, first_word) = self.locate(line);
        match (self.sides.get(line), group) {
            (Some(&[west, _]), FIRST_GROUP) => west,
            (Some(&[_, east]), LAST_GROUP) => east,
            _ => {
                let in_row = (size_of::<u64>() * first_word) as u32 + group;
                self.rows.get(index).map_or([0; STREAMS], |row| row.group(in_row))
            }
        }
    }

    /// Asks for a line to be brought into the cache, if the tile has it.
    #[inline(always)]
    pub fn prefetch(&self, line: usize) {
        let (index, _) = self.locate(line);
        if let Some(row) = self.rows.get(index) {
            row.streams().iter().for_each(prefetch_for_later);
        }
    }

    /// Exchanges some lines with another tile of the same shape. Whole [`Row`]s are exchanged, so
    /// the lines must begin at a multiple of 8, and end at a multiple of 8 or at the tile's end.
    pub fn swap_lines(&mut self, other: &mut Self, lines: Range<usize>) {
        let (first_row, _) = self.locate(lines.start);
        let rows = first_row..(lines.end * self.words).div_ceil(STREAM_WORDS);
        self.rows[rows.clone()].swap_with_slice(&mut other.rows[rows]);
        if self.is_wide() {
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
            let mut tile = CpuTile::new(width, 64);
            tile.allocate();
            assert_eq!(size_of_val(&tile.rows[..]) + size_of_val(&tile.sides[..]), 64 * bytes);
            assert_eq!(CpuTile::line_bytes(width), bytes as u64);
        }
    }
}
