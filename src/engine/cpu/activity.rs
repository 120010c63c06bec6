//! Where the CPU engine's cells are, where they change, and so which rows a pass must step.
//!
//! A tile is tracked in *bands* of 16 rows. A set of its bands is a 64-bit mask, with the top band
//! in the lowest bit.

use std::ops::Range;

use super::tile::{GROUP_CELLS, ROW_GROUPS, Row, STREAM_WORDS};
use super::tile_grid::TileGrid;
use crate::engine::GridSpec;
use crate::engine::tiling::{Tiling, overlap};
use crate::grid::Edges;

pub const BAND_ROWS: u32 = 16;
/// The most rows in a tile: as many bands as a mask has bits.
pub const MAX_TILE_ROWS: u32 = BAND_ROWS * u64::BITS;

/// The bands that have any of these rows of a tile. There must be at least one row.
pub fn bands_of(rows: Range<u32>) -> u64 {
    let first = rows.start / BAND_ROWS;
    let last = (rows.end - 1) / BAND_ROWS;
    (u64::MAX << first) & (u64::MAX >> (u64::BITS - 1 - last))
}

/// Every band that a tile has.
pub fn all_bands(grid: &TileGrid, tile: usize) -> u64 {
    bands_of(0..grid.tiling.rows(tile).len() as u32)
}

/// The rows of each unbroken run of bands, in a tile of this height.
pub fn runs(mut bands: u64, height: usize) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        if bands == 0 {
            return None;
        }
        let first = bands.trailing_zeros();
        let end = first + (bands >> first).trailing_ones();
        bands &= u64::MAX.unbounded_shl(end);
        Some(first * BAND_ROWS..(end * BAND_ROWS).min(height as u32))
    })
}

/// The bands of a tile that have a marked cell. A cell is marked for being occupied, or for having
/// changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct BandMarks {
    pub anywhere: u64,
    /// The bands that have a marked cell within 32 cells of the tile's west side.
    west: u64,
    /// The bands that have a marked cell within 32 cells of the tile's east side.
    east: u64,
}

impl BandMarks {
    /// Marks these bands across the tile's whole width.
    pub fn across(bands: u64) -> Self {
        Self { anywhere: bands, west: bands, east: bands }
    }

    pub fn add(&mut self, other: Self) {
        self.anywhere |= other.anywhere;
        self.west |= other.west;
        self.east |= other.east;
    }

    /// Takes `found`'s marks in these bands, and keeps its own elsewhere.
    pub fn replace(&mut self, bands: u64, found: Self) {
        self.anywhere &= !bands;
        self.west &= !bands;
        self.east &= !bands;
        self.add(found);
    }

    /// Marks a band, given its marked groups in a tile of this width.
    #[inline(always)]
    pub fn record(&mut self, band: u32, marked: GroupMarks, width: u32) {
        let groups: [u8; ROW_GROUPS] = bytemuck::cast(marked.0);
        let last = width.div_ceil(GROUP_CELLS) as usize;
        // If the last group is only partly in the tile, the one before it is near the side too.
        let east =
            groups[last] | if width.is_multiple_of(GROUP_CELLS) { 0 } else { groups[last - 1] };
        self.anywhere |= u64::from(marked.0 != [0; STREAM_WORDS]) << band;
        self.west |= u64::from(groups[1] != 0) << band;
        self.east |= u64::from(east != 0) << band;
    }
}

/// The groups in which some rows have a marked cell. It is all their streams merged into one, so a
/// byte is not zero if its group has such a cell.
#[derive(Clone, Copy, Default)]
pub struct GroupMarks([u64; STREAM_WORDS]);

impl GroupMarks {
    /// Marks the cells in which two rows differ.
    #[inline(always)]
    pub fn add_difference(&mut self, a: &Row, b: &Row) {
        for (a, b) in a.0.chunks(STREAM_WORDS).zip(b.0.chunks(STREAM_WORDS)) {
            for word in 0..STREAM_WORDS {
                self.0[word] |= a[word] ^ b[word];
            }
        }
    }
}

/// Which bands of a tile are occupied, and which have changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileActivity {
    /// Where cells may be other than dead.
    pub occupied: BandMarks,
    /// Where cells may differ from what they were one period ago. The schedule keeps that period.
    pub changed: BandMarks,
}

/// For each tile, the bands that are within `reach` cells of a marked cell. `marks` has an item for
/// each tile.
pub fn bands_near(grid: &TileGrid, marks: impl Iterator<Item = BandMarks>, reach: u32) -> Vec<u64> {
    let GridSpec { size, edges, .. } = grid.world;
    let tiling = grid.tiling;
    let mut near = vec![0; tiling.count()];
    for (tile, marks) in marks.enumerate().filter(|(_, marks)| marks.anywhere != 0) {
        let tile_columns = tiling.columns(tile);
        let tile_rows = tiling.rows(tile);
        // Adds all that is within `reach` above or below some of this tile's bands, and within
        // `sideways` of some of its columns.
        let mut spread = |bands: u64, columns: Range<u32>, sideways: u32| {
            for run in runs(bands, tile_rows.len()) {
                let run = tile_rows.start + run.start..tile_rows.start + run.end;
                for rows in grown(run, reach, size.height(), edges) {
                    for columns in grown(columns.clone(), sideways, size.width(), edges) {
                        add_bands_under(&mut near, tiling, columns, rows.clone());
                    }
                }
            }
        };
        // The marks for the sides cover only one group. With a longer reach, any mark may cross.
        let marks = if reach <= GROUP_CELLS { marks } else { BandMarks::across(marks.anywhere) };
        spread(marks.anywhere, tile_columns.clone(), 0);
        spread(marks.west, tile_columns.start..tile_columns.start + 1, reach);
        spread(marks.east, tile_columns.end - 1..tile_columns.end, reach);
    }
    near
}

/// Adds to each tile's mask the bands that have any of these cells.
fn add_bands_under(masks: &mut [u64], tiling: Tiling, columns: Range<u32>, rows: Range<u32>) {
    for tile in tiling.covering(columns, rows.clone()) {
        let tile_rows = tiling.rows(tile);
        let shared = overlap(&tile_rows, &rows);
        masks[tile] |= bands_of(shared.start - tile_rows.start..shared.end - tile_rows.start);
    }
}

/// The pieces of an axis that are within `margin` of a range on it. On a torus, what passes one end
/// of the axis comes in at the other.
fn grown(
    range: Range<u32>,
    margin: u32,
    length: u32,
    edges: Edges,
) -> impl Iterator<Item = Range<u32>> {
    let on_grid = range.start.saturating_sub(margin)..(range.end + margin).min(length);
    let (past_the_start, past_the_end) = if edges.repeats() {
        (margin.saturating_sub(range.start), (range.end + margin).saturating_sub(length))
    } else {
        (0, 0)
    };
    [on_grid, length.saturating_sub(past_the_start)..length, 0..past_the_end.min(length)]
        .into_iter()
        .filter(|piece| !piece.is_empty())
}
