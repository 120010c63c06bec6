//! Counts a tile's cells in each generation of a pass, while its rows are in the first-level cache.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::activity::{BAND_ROWS, MAX_TILE_ROWS};
use super::scratch::{MAX_PASS_LENGTH, layer_start, sheet_start};
use super::tile::{Row, STREAM_WORDS, STREAMS};
use super::vector::load;
use crate::engine::{Counting, GenerationCounts};
use crate::grid::ones;

const BANDS: usize = (MAX_TILE_ROWS / BAND_ROWS) as usize;

/// The counts of each generation of a pass.
pub type PassCounts = [GenerationCounts; MAX_PASS_LENGTH as usize];

/// For each band of a tile, its counts in the last pass that stepped it.
///
/// A band is skipped if all near it is as it was one pass ago. It then goes through the same generations
/// again, and so keeps its counts.
pub struct TileCounts {
    counting: Counting,
    /// Empty until a band has been stepped.
    bands: Vec<PassCounts>,
    /// The bands whose counts are valid. The others have no cells.
    pub counted_bands: u64,
}

impl TileCounts {
    pub fn new(counting: Counting) -> Self {
        Self { counting, bands: Vec::new(), counted_bands: 0 }
    }

    /// Sets the counts of some bands to 0, before they are stepped.
    pub fn begin(&mut self, bands: u64) {
        self.bands.resize(BANDS, PassCounts::default());
        ones(bands).for_each(|band| self.bands[band as usize] = PassCounts::default());
        self.counted_bands |= bands;
    }

    /// Adds the counts of all its bands to a total.
    pub fn add_to(&self, total: &mut PassCounts) {
        for band in ones(self.counted_bands) {
            total.iter_mut().zip(self.bands[band as usize]).for_each(|(total, own)| *total += own);
        }
    }

    /// Counts some rows of the scratch buffer, which have just been stepped.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, buffer: &[Row], stepped: SteppedRows<'_>) {
        let SteppedRows { rows, first_in_tile, generation, layers, own_cells } = stepped;
        let now = &buffer[sheet_start(generation)..];
        let before = &buffer[sheet_start(generation - 1)..];
        let mut row = rows.start;
        while row < rows.end {
            let y = first_in_tile + (row - rows.start) as u32;
            let in_band = row..rows.end.min(row + (BAND_ROWS - y % BAND_ROWS) as usize);
            let counts = &mut self.bands[(y / BAND_ROWS) as usize][generation - 1];
            counts.population += if layers == 1 {
                count_cells(
                    simd,
                    own_cells,
                    &now[in_band.clone()],
                    #[inline(always)]
                    |row, _, word| load(simd, row, word),
                )
            } else {
                count_cells(
                    simd,
                    own_cells,
                    &now[in_band.clone()],
                    #[inline(always)]
                    |_, index, word| {
                        let mut occupied = S::u64s::splat(simd, 0);
                        for layer in 0..layers {
                            occupied |= load(simd, &now[layer_start(layer) + row + index], word);
                        }
                        occupied
                    },
                )
            };
            if self.counting == Counting::PopulationAndTurnover {
                let now = &now[in_band.clone()];
                let before = &before[in_band.clone()];
                counts.turnover.births += count_alive_only_in(simd, own_cells, now, before);
                counts.turnover.deaths += count_alive_only_in(simd, own_cells, before, now);
            }
            row = in_band.end;
        }
    }
}

/// Some of a tile's own rows in the scratch buffer.
pub struct SteppedRows<'a> {
    /// Their places in a sheet.
    pub rows: Range<usize>,
    /// Which of the tile's rows the first of them is.
    pub first_in_tile: u32,
    /// Their generation within the pass, from 1.
    pub generation: usize,
    pub layers: usize,
    /// A mask of a row's cells without the halo.
    pub own_cells: &'a Row,
}

/// The number of `own_cells` that are set in some vectors. `cells` gives the vector for a row, its index
/// among the rows, and a word of it.
#[inline(always)]
fn count_cells<S: Simd>(
    simd: S,
    own_cells: &Row,
    rows: &[Row],
    cells: impl Fn(&Row, usize, usize) -> S::u64s,
) -> u64 {
    let mut sums = S::u64s::splat(simd, 0);
    for (index, row) in rows.iter().enumerate() {
        for vector in 0..STREAMS * STREAM_WORDS / S::u64s::LEN {
            let word = vector * S::u64s::LEN;
            sums += (cells(row, index, word) & load(simd, own_cells, word)).count_ones();
        }
    }
    sums.reduce_sum()
}

#[inline(always)]
fn count_alive_only_in<S: Simd>(simd: S, own_cells: &Row, rows: &[Row], others: &[Row]) -> u64 {
    count_cells(
        simd,
        own_cells,
        rows,
        #[inline(always)]
        |row, index, word| load(simd, row, word) & !load(simd, &others[index], word),
    )
}
