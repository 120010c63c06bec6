//! Steps a world of up to 256 columns, which would fill only an eighth of a tile's vectors.
//!
//! A stream of such a row is one word, whose ends meet by a rotation, so it needs no halo. The
//! world is cut into bands of rows, and the bands lie side by side in the words of a [`Row`].

use std::mem;

use fearless_simd::prelude::*;

use super::tile::{Row, STREAM, Tile};
use super::tile_grid::TileGrid;
use super::totalistic::{Kernel, RowLayout};
use super::vector::load;

#[derive(Clone, Copy)]
pub struct Narrow {
    bands: usize,
    band_rows: usize,
    /// The bits of a word that hold cells, and the index of the last such bit.
    own: u64,
    last: u32,
    /// All ones on a torus, and otherwise zero.
    wraps: u64,
}

impl Narrow {
    /// The most generations in one time slice.
    pub const SLICE: u64 = 4096;

    /// `None` unless the tile grid is narrow, and a cell is just alive or dead.
    pub fn of(grid: &TileGrid) -> Option<Self> {
        let (width, height) = (grid.world.size.width(), grid.world.size.height() as usize);
        let bands = STREAM.min(1 << height.trailing_zeros());
        let is_narrow = grid.tiles.len() == 1 && width <= 256 && width.is_multiple_of(4);
        (is_narrow && grid.world.rule.is_plain() && !grid.world.edges.is_twisted()).then(|| Self {
            bands,
            band_rows: height / bands,
            own: !0 >> (64 - width / 4),
            last: width / 4 - 1,
            wraps: if grid.world.edges.repeats() { !0 } else { 0 },
        })
    }

    /// Writes the world's one tile, as it will be after `generations`, to `next`.
    #[inline(always)]
    pub fn run<S: Simd>(
        self,
        simd: S,
        kernel: &Kernel,
        generations: u64,
        tile: &Tile,
        next: &mut Tile,
    ) {
        let rows = self.band_rows;
        let mut sheets = vec![Row::default(); 2 * (rows + 2)];
        let (mut from, mut to) = sheets.split_at_mut(rows + 2);
        // A tile's streams begin with a byte of halo.
        for band in 0..self.bands {
            for (y, row) in (band * rows..).zip(&mut from[1..=rows]) {
                let Row(words) = tile.get(y);
                for stream in (0..4).map(|k| k * STREAM) {
                    row.0[stream + band] = words[stream] >> 8 | words[stream + 1] << 56;
                }
            }
        }
        for _ in 0..generations {
            self.join_bands(from);
            kernel.step(simd, self, from, &mut to[1..=rows], self.bands);
            mem::swap(&mut from, &mut to);
        }
        next.allocate();
        for band in 0..self.bands {
            for (y, row) in (band * rows..).zip(&from[1..=rows]) {
                let Row(mut words) = Row::default();
                for stream in (0..4).map(|k| k * STREAM) {
                    let word = row.0[stream + band] & self.own;
                    (words[stream], words[stream + 1]) = (word << 8, word >> 56);
                }
                next.set(y, &Row(words));
            }
        }
    }

    /// Puts the last row of the band above over each band, and the first of the one below under it.
    #[inline(always)]
    fn join_bands(self, sheet: &mut [Row]) {
        let top = sheet[1].0;
        let bottom = sheet[self.band_rows].0;
        let last = self.bands - 1;
        let [above, .., below] = sheet else { return };
        above.0[1..].copy_from_slice(&bottom[..4 * STREAM - 1]);
        below.0[..4 * STREAM - 1].copy_from_slice(&top[1..]);
        for stream in (0..4).map(|k| k * STREAM) {
            above.0[stream] = bottom[stream + last] & self.wraps;
            below.0[stream + last] = top[stream] & self.wraps;
        }
    }
}

/// The bits past the last cell hold garbage, which never reaches a real cell.
impl RowLayout for Narrow {
    #[inline(always)]
    fn four_cells<S: Simd, const HALF: usize>(
        self,
        simd: S,
        row: &Row,
        word: usize,
    ) -> [S::u64s; 4] {
        let (first, second) = (load(simd, row, word), load(simd, row, STREAM + word));
        let (third, fourth) =
            (load(simd, row, 2 * STREAM + word), load(simd, row, 3 * STREAM + word));
        let carried = S::u64s::splat(simd, self.wraps & 1);
        if HALF == 0 {
            [(fourth << 1) | ((fourth >> self.last) & carried), first, second, third]
        } else {
            let inner = (first & S::u64s::splat(simd, self.own)) >> 1;
            [second, third, fourth, inner | ((first & carried) << self.last)]
        }
    }
}
