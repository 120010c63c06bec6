//! Steps a world of up to 256 columns, which would fill only an eighth of a tile's vectors.
//!
//! A stream of such a row is one word, whose ends meet by a rotation, so it needs no halo. The
//! world is cut into up to eight bands of equal height, and those lie side by side in the words of
//! a [`Row`]: word `b` of each stream is from band `b`. One vector operation then steps every band.

use std::mem;

use fearless_simd::prelude::*;

use super::tile::{CpuTile, Row, STREAM_WORDS, STREAMS, WORD_CELLS};
use super::tile_grid::TileGrid;
use super::totalistic::{RowLayout, TotalisticStepper};
use super::vector::load;
use crate::engine::GridSpec;

/// The bits at the start of each of a tile's streams that belong to its halo.
const HALO_BITS: u32 = 8;

/// Whether a world [fits the layout](fits_the_layout), and its rule only counts neighbours.
pub fn has_a_narrow_kernel(world: GridSpec) -> bool {
    fits_the_layout(world) && TotalisticStepper::for_rule(world.rule).is_some()
}

/// Whether a world is narrow, its edges are not twisted, and a cell is just alive or dead.
fn fits_the_layout(world: GridSpec) -> bool {
    let width = world.size.width() as usize;
    let is_narrow = width <= WORD_CELLS && width.is_multiple_of(STREAMS);
    is_narrow && world.rule.is_plain() && !world.edges.is_twisted()
}

/// How a narrow world lies in rows while it is stepped.
#[derive(Clone, Copy)]
pub struct NarrowLayout {
    /// 1, 2, 4 or 8: the most that divides the height.
    bands: usize,
    band_rows: usize,
    /// A mask of the bits of a word that hold cells.
    own_bits: u64,
    /// The index of the last of those bits.
    last_bit: u32,
    /// All ones on a torus, and otherwise zero.
    wraps: u64,
}

impl NarrowLayout {
    /// The most generations that the engine steps in one call, which it does without timing them.
    pub const MAX_GENERATIONS: u64 = 4096;

    /// `None` unless the grid is one tile, and [fits the layout](fits_the_layout).
    pub fn of(grid: &TileGrid) -> Option<Self> {
        let width = grid.world.size.width() as usize;
        let height = grid.world.size.height() as usize;
        if grid.tiles.len() > 1 || !fits_the_layout(grid.world) {
            return None;
        }
        let bands = STREAM_WORDS.min(1 << height.trailing_zeros());
        let bits = (width / STREAMS) as u32;
        Some(Self {
            bands,
            band_rows: height / bands,
            own_bits: u64::MAX >> (u64::BITS - bits),
            last_bit: bits - 1,
            wraps: if grid.world.edges.repeats() { u64::MAX } else { 0 },
        })
    }

    /// Writes the world's one tile, as it will be after `generations`, to `next`.
    #[inline(always)]
    pub fn run<S: Simd>(
        self,
        simd: S,
        stepper: &TotalisticStepper,
        generations: u64,
        tile: &CpuTile,
        next: &mut CpuTile,
    ) {
        // Each of the two sheets has a row above the bands and a row below them.
        let rows = self.band_rows;
        let mut sheets = vec![Row::default(); 2 * (rows + 2)];
        let (mut from, mut to) = sheets.split_at_mut(rows + 2);
        self.copy_in(tile, &mut from[1..=rows]);
        for _ in 0..generations {
            self.join_bands(from);
            stepper.step(simd, self, from, &mut to[1..=rows], self.bands);
            mem::swap(&mut from, &mut to);
        }
        self.copy_out(&from[1..=rows], next);
    }

    /// Lays a tile's bands side by side in `rows`, without the halo.
    #[inline(always)]
    fn copy_in(self, tile: &CpuTile, rows: &mut [Row]) {
        for band in 0..self.bands {
            for (y, row) in (band * self.band_rows..).zip(&mut *rows) {
                let Row(words) = tile.get(y);
                for start in (0..STREAMS).map(|stream| stream * STREAM_WORDS) {
                    row.0[start + band] =
                        words[start] >> HALO_BITS | words[start + 1] << (u64::BITS - HALO_BITS);
                }
            }
        }
    }

    /// The inverse of [`Self::copy_in`].
    #[inline(always)]
    fn copy_out(self, rows: &[Row], tile: &mut CpuTile) {
        tile.allocate();
        for band in 0..self.bands {
            for (y, row) in (band * self.band_rows..).zip(rows) {
                let Row(mut words) = Row::default();
                for start in (0..STREAMS).map(|stream| stream * STREAM_WORDS) {
                    let word = row.0[start + band] & self.own_bits;
                    words[start] = word << HALO_BITS;
                    words[start + 1] = word >> (u64::BITS - HALO_BITS);
                }
                tile.set(y, &Row(words));
            }
        }
    }

    /// Fills a sheet's first and last row. Above each band goes the last row of the band before it,
    /// and below each band goes the first row of the band after it.
    #[inline(always)]
    fn join_bands(self, sheet: &mut [Row]) {
        const WORDS: usize = STREAMS * STREAM_WORDS;
        let top = sheet[1].0;
        let bottom = sheet[self.band_rows].0;
        let last_band = self.bands - 1;
        let [above, .., below] = sheet else { return };
        above.0[1..].copy_from_slice(&bottom[..WORDS - 1]);
        below.0[..WORDS - 1].copy_from_slice(&top[1..]);
        // The first band and the last meet across the world's edge.
        for start in (0..STREAMS).map(|stream| stream * STREAM_WORDS) {
            above.0[start] = bottom[start + last_band] & self.wraps;
            below.0[start + last_band] = top[start] & self.wraps;
        }
    }
}

/// The bits past the last cell hold garbage, which never reaches a real cell.
impl RowLayout for NarrowLayout {
    #[inline(always)]
    fn four_cells<S: Simd, const HALF: usize>(
        self,
        simd: S,
        row: &Row,
        word: usize,
    ) -> [S::u64s; 4] {
        let first = load(simd, row, word);
        let second = load(simd, row, STREAM_WORDS + word);
        let third = load(simd, row, 2 * STREAM_WORDS + word);
        let fourth = load(simd, row, 3 * STREAM_WORDS + word);
        // On a torus, this keeps the one bit that comes round from the other end of the word.
        let carried = S::u64s::splat(simd, self.wraps & 1);
        if HALF == 0 {
            let west = (fourth << 1) | ((fourth >> self.last_bit) & carried);
            [west, first, second, third]
        } else {
            let shifted = (first & S::u64s::splat(simd, self.own_bits)) >> 1;
            let east = shifted | ((first & carried) << self.last_bit);
            [second, third, fourth, east]
        }
    }
}
