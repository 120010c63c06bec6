//! Counts a tile grid's cells in place. Ghost rows are not counted.

use std::array;
use std::ops::Range;

use super::activity::runs;
use super::tile::{GROUP, Row, STREAM, TILE_TEXELS, TILE_WIDTH, Tile};
use super::tile_grid::TileGrid;
use crate::engine::tiling::overlap;
use crate::grid::texel::{self, CELLS};
use crate::grid::{Blocks, Rect, Size, Tally, Turnover};

impl TileGrid {
    /// The own rows among some bands of a tile, each with the index of its first line.
    fn rows_in(&self, tile: usize, bands: u64) -> impl Iterator<Item = (u32, usize)> {
        let rows = self.tiling.extent(tile).1;
        let own = move |run: Range<u32>| {
            overlap(&(rows.start + run.start..rows.start + run.end), &self.own_rows)
        };
        runs(bands, rows.len())
            .flat_map(own)
            .map(move |y| (y, (y - rows.start) as usize * self.layers))
    }

    /// The cells that are not dead, in some bands of a tile.
    #[inline(always)]
    pub fn population(&self, tile: usize, bands: u64) -> u64 {
        let mut population = 0;
        for (_, line) in self.rows_in(tile, bands) {
            let mut occupied = self.tiles[tile].get(line);
            for plane in 1..self.layers {
                let plane = self.tiles[tile].get(line + plane);
                occupied = Row(array::from_fn(|word| occupied.0[word] | plane.0[word]));
            }
            population += occupied.0.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        }
        population
    }

    /// The bounds of the cells in some bands of a tile, in an engine of this size.
    #[inline(always)]
    pub fn bounds(&self, tile: usize, bands: u64, size: Size) -> Option<Rect> {
        let mut union = Row::default();
        let mut rows = None;
        for (y, first) in self.rows_in(tile, bands) {
            for line in first..first + self.layers {
                let own = self.tiles[tile].get(line);
                union = Row(array::from_fn(|word| union.0[word] | own.0[word]));
                if own.0.iter().fold(0, |any, word| any | word) != 0 {
                    rows = Some([rows.map_or(y, |[top, _]: [u32; 2]| top), y]);
                }
            }
        }
        let words = (0..).zip(union.0).filter(|&(_, word)| word != 0);
        let columns = words.flat_map(|(index, word): (u32, u64)| {
            [word.trailing_zeros(), word.ilog2()]
                .map(|bit| 4 * (index % STREAM as u32 * 64 + bit) + index / STREAM as u32)
        });
        let at = |x: u32, y: u32| {
            size.point(self.tiling.extent(tile).0.start + x - GROUP, y - self.own_rows.start)
        };
        let [top, bottom] = rows?;
        Some(Rect::between(at(columns.clone().min()?, top), at(columns.max()?, bottom)))
    }

    /// The births and deaths in some bands of a tile since `before`.
    #[inline(always)]
    pub fn turnover(&self, tile: usize, bands: u64, before: &Tile) -> Turnover {
        let mut turnover = Turnover::default();
        for (_, line) in self.rows_in(tile, bands) {
            let (before, now) = (before.get(line), self.tiles[tile].get(line));
            let words =
                before.0.iter().zip(&now.0).map(|(&before, &now)| Turnover::between(before, now));
            turnover = [turnover, words.sum()].into_iter().sum();
        }
        turnover
    }

    /// The tally of the texels that begin in some bands of a tile, in an engine of this size.
    #[inline(always)]
    pub fn tally(&self, tile: usize, bands: u64, size: Size) -> Tally {
        let mut tally = Tally::default();
        let columns = self.tiling.extent(tile).0;
        let column = columns.start / CELLS;
        let begins_in_a_texel = !columns.start.is_multiple_of(CELLS);
        let east =
            (columns.end < size.width() && !begins_in_a_texel).then(|| &self.tiles[tile + 1]);
        let mut layers = vec![[[0; TILE_TEXELS]; 4]; self.layers];
        for (y, first) in self.rows_in(tile, bands) {
            for (line, texels) in (first..).zip(&mut layers) {
                *texels = self.tiles[tile].get(line).to_texels(columns.start);
                if begins_in_a_texel {
                    texels.iter_mut().for_each(|words| words[0] = 0);
                }
                if let Some(east) = east {
                    let (low, high) = (east.group(line, 1), east.group(line, 2));
                    for (k, words) in texels.iter_mut().enumerate() {
                        words[TILE_TEXELS - 1] |= u32::from_le_bytes([0, 0, low[k], high[k]]);
                    }
                }
            }
            let corner = size.point(column * CELLS, y - self.own_rows.start);
            tally.count(corner, column, self.row_in_whole(y), &layers);
        }
        tally
    }

    /// Adds up the live cells of one row of aligned blocks, in an engine of this size.
    #[inline(always)]
    pub fn count_blocks(&self, size: Size, blocks: Blocks, row: u32, counts: &mut [u64]) {
        let strip = blocks.block(0, row).including(Some(blocks.block(blocks.across - 1, row)));
        let Some(on_grid) = strip.intersection(size.rect()) else { return };
        let (columns, rows) = size.indices(on_grid);
        let counts = &mut counts[blocks.place_of(on_grid.corner())[0] as usize..];
        // All the groups of a tile's row are counted at once, a part of each at a time.
        let part = blocks.side.min(GROUP);
        let first_tile = columns.start / TILE_WIDTH * TILE_WIDTH;
        for left in (first_tile..columns.end).step_by(TILE_WIDTH as usize) {
            let line = |y| {
                let line = self.line(0, self.own_rows.start + y);
                (&line.tiles[(left / TILE_WIDTH) as usize], line.index)
            };
            let lines: Vec<_> =
                rows.clone().map(line).filter(|(tile, _)| tile.is_allocated()).collect();
            for offset in (0..GROUP).step_by(part as usize).filter(|_| !lines.is_empty()) {
                let masks = texel::from_plain(((1 << part) - 1) << offset);
                let mut sums = [0u32; 64];
                for &(tile, index) in &lines {
                    let mut cells = tile.get(index);
                    for plane in 1..self.layers {
                        cells
                            .0
                            .iter_mut()
                            .zip(tile.get(index + plane).0)
                            .for_each(|(word, more)| *word |= more);
                    }
                    let mut in_row = [0u8; 64];
                    for (stream, mask) in cells.streams().iter().zip(masks) {
                        for (sum, byte) in in_row.iter_mut().zip(stream) {
                            *sum += (byte & mask as u8).count_ones() as u8;
                        }
                    }
                    sums.iter_mut().zip(in_row).for_each(|(sum, more)| *sum += u32::from(more));
                }
                for (x, &sum) in (left + offset..).step_by(GROUP as usize).zip(&sums[1..63]) {
                    if columns.contains(&x) {
                        counts[((x - columns.start) >> blocks.side.ilog2()) as usize] +=
                            u64::from(sum);
                    }
                }
            }
        }
    }
}
