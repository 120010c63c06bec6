//! Counts a tile grid's cells in place. Ghost rows are not counted.
//!
//! Where a method takes a `size`, that is the size of the engine's own rows. Points and rectangles
//! are on a grid of that size.

use std::array;
use std::ops::Range;

use super::activity::runs;
use super::tile::{
    CpuTile, GROUP_CELLS, OWN_GROUPS, ROW_GROUPS, Row, STREAM_WORDS, STREAMS, TILE_TEXELS,
    TILE_WIDTH,
};
use super::tile_grid::TileGrid;
use crate::engine::tiling::overlap;
use crate::grid::texel::{self, CELLS, Texel};
use crate::grid::{Blocks, Rect, Size, Tally, Turnover};

impl TileGrid {
    /// The own rows among some bands of a tile, each with the index of its first line.
    fn rows_in(&self, tile: usize, bands: u64) -> impl Iterator<Item = (u32, usize)> {
        let rows = self.tiling.rows(tile);
        let own_part = move |run: Range<u32>| {
            overlap(&(rows.start + run.start..rows.start + run.end), &self.own_rows)
        };
        runs(bands, rows.len())
            .flat_map(own_part)
            .map(move |y| (y, (y - rows.start) as usize * self.layers))
    }

    /// The number of cells that are not dead, in some bands of a tile.
    #[inline(always)]
    pub fn population(&self, tile: usize, bands: u64) -> u64 {
        let mut population = 0;
        for (_, line) in self.rows_in(tile, bands) {
            let mut occupied = self.tiles[tile].get(line);
            for layer in 1..self.layers {
                let more = self.tiles[tile].get(line + layer);
                occupied = Row(array::from_fn(|word| occupied.0[word] | more.0[word]));
            }
            population += occupied.0.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        }
        population
    }

    /// The bounds of the cells that are not dead, in some bands of a tile.
    #[inline(always)]
    pub fn bounds(&self, tile: usize, bands: u64, size: Size) -> Option<Rect> {
        let mut union = Row::default();
        let mut top = None;
        let mut bottom = 0;
        for (y, first_line) in self.rows_in(tile, bands) {
            for line in first_line..first_line + self.layers {
                let row = self.tiles[tile].get(line);
                union = Row(array::from_fn(|word| union.0[word] | row.0[word]));
                if row.0.iter().fold(0, |any, word| any | word) != 0 {
                    top.get_or_insert(y);
                    bottom = y;
                }
            }
        }
        let top = top?;
        // The first and the last cell of each word of the union, from the start of the halo.
        let words = union.0.into_iter().enumerate().filter(|&(_, word)| word != 0);
        let columns = words.flat_map(|(index, word)| {
            let stream = (index / STREAM_WORDS) as u32;
            let first_bit = (index % STREAM_WORDS) as u32 * u64::BITS;
            [word.trailing_zeros(), word.ilog2()]
                .map(|bit| STREAMS as u32 * (first_bit + bit) + stream)
        });
        let left = self.tiling.columns(tile).start;
        let point = |x: u32, y: u32| size.point(left + x - GROUP_CELLS, y - self.own_rows.start);
        Some(Rect::between(point(columns.clone().min()?, top), point(columns.max()?, bottom)))
    }

    /// The births and deaths in some bands of a tile, whose previous state is `before`.
    #[inline(always)]
    pub fn turnover(&self, tile: usize, bands: u64, before: &CpuTile) -> Turnover {
        let mut turnover = Turnover::default();
        for (_, line) in self.rows_in(tile, bands) {
            let before = before.get(line);
            let now = self.tiles[tile].get(line);
            let words =
                before.0.iter().zip(&now.0).map(|(&before, &now)| Turnover::between(before, now));
            turnover = [turnover, words.sum()].into_iter().sum();
        }
        turnover
    }

    /// The tally of the texels that begin in some bands of a tile.
    ///
    /// A digest hashes whole texels. So where two tiles share a texel, the western tile counts all
    /// of it, and the eastern tile none.
    #[inline(always)]
    pub fn tally(&self, tile: usize, bands: u64, size: Size) -> Tally {
        let mut tally = Tally::default();
        let columns = self.tiling.columns(tile);
        let first_texel = columns.start / CELLS;
        let shares_first_texel = !columns.start.is_multiple_of(CELLS);
        let shares_last_texel = columns.end < size.width() && !shares_first_texel;
        let east = shares_last_texel.then(|| &self.tiles[tile + 1]);
        let mut layers = vec![[[0; TILE_TEXELS]; STREAMS]; self.layers];
        for (y, first_line) in self.rows_in(tile, bands) {
            for (line, texels) in (first_line..).zip(&mut layers) {
                *texels = self.tiles[tile].get(line).to_texels(columns.start);
                if shares_first_texel {
                    texels.iter_mut().for_each(|words| words[0] = 0);
                }
                if let Some(east) = east {
                    // The second half of the last texel is the eastern tile's first two groups.
                    let first = east.group(line, 1);
                    let second = east.group(line, 2);
                    for (stream, words) in texels.iter_mut().enumerate() {
                        words[TILE_TEXELS - 1] |=
                            u32::from_le_bytes([0, 0, first[stream], second[stream]]);
                    }
                }
            }
            let corner = size.point(first_texel * CELLS, y - self.own_rows.start);
            tally.count(corner, first_texel, self.row_in_whole(y), &layers);
        }
        tally
    }

    /// Adds the cells that are not dead to the `counts` of one row of aligned blocks.
    ///
    /// All the groups of a tile's row are counted at once. A block that is narrower than a group
    /// takes several turns, each of which counts one *slice* of every group.
    #[inline(always)]
    pub fn count_blocks(&self, size: Size, blocks: Blocks, row: u32, counts: &mut [u64]) {
        let strip = blocks.block(0, row).including(Some(blocks.block(blocks.across - 1, row)));
        let Some(on_grid) = strip.intersection(size.rect()) else { return };
        let (columns, rows) = size.indices(on_grid);
        let [first_block, _] = blocks.place_of(on_grid.corner());
        let counts = &mut counts[first_block as usize..];
        let slice_width = blocks.side.min(GROUP_CELLS);
        let first_left = columns.start / TILE_WIDTH * TILE_WIDTH;
        for left in (first_left..columns.end).step_by(TILE_WIDTH as usize) {
            let first_line = |y| {
                let line = self.line(0, self.own_rows.start + y);
                (line.tile_at(left), line.index)
            };
            let lines: Vec<_> =
                rows.clone().map(first_line).filter(|(tile, _)| tile.is_allocated()).collect();
            if lines.is_empty() {
                continue;
            }
            for offset in (0..GROUP_CELLS).step_by(slice_width as usize) {
                let slice = texel::from_plain(((1 << slice_width) - 1) << offset);
                let sums = self.count_in_groups(&lines, slice);
                let slice_lefts = (left + offset..).step_by(GROUP_CELLS as usize);
                for (x, &sum) in slice_lefts.zip(&sums[OWN_GROUPS]) {
                    if columns.contains(&x) {
                        let block = (x - columns.start) >> blocks.side.ilog2();
                        counts[block as usize] += u64::from(sum);
                    }
                }
            }
        }
    }

    /// For each group, the cells of some rows that are not dead and lie in `slice`. Each row is
    /// given as its tile and its first line. `slice` masks a group, in the low byte of each stream.
    #[inline(always)]
    fn count_in_groups(&self, rows: &[(&CpuTile, usize)], slice: Texel) -> [u32; ROW_GROUPS] {
        let mut sums = [0u32; ROW_GROUPS];
        for &(tile, first_line) in rows {
            let mut occupied = tile.get(first_line);
            for layer in 1..self.layers {
                let more = tile.get(first_line + layer);
                occupied.0.iter_mut().zip(more.0).for_each(|(word, more)| *word |= more);
            }
            let mut in_row = [0u8; ROW_GROUPS];
            for (stream, mask) in occupied.streams().iter().zip(slice) {
                for (sum, byte) in in_row.iter_mut().zip(stream) {
                    *sum += (byte & mask as u8).count_ones() as u8;
                }
            }
            sums.iter_mut().zip(in_row).for_each(|(sum, more)| *sum += u32::from(more));
        }
        sums
    }
}
