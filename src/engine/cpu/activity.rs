//! Where the CPU engine's cells are, where they change, and so which rows a pass must step.
//!
//! A tile is tracked in *bands* of 16 rows. A set of its bands is a 64-bit mask.

use std::ops::Range;

use super::tile::{GROUP, Row, STREAM};
use super::tile_grid::TileGrid;
use crate::engine::tiling::overlap;
use crate::grid::Edges;

/// Rows in a band.
pub const BAND: u32 = 16;
/// The most rows in a tile.
pub const MAX_TILE_ROWS: u32 = BAND * u64::BITS;

/// The bands that have any of these rows of a tile.
pub fn bands_of(rows: Range<u32>) -> u64 {
    (!0 << (rows.start / BAND)) & (!0 >> (63 - (rows.end - 1) / BAND))
}

/// The rows of each unbroken run of bands, in a tile of this height.
pub fn runs(mut bands: u64, height: usize) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (bands != 0).then(|| bands.trailing_zeros())?;
        let end = first + (bands >> first).trailing_ones();
        bands &= u64::MAX.unbounded_shl(end);
        Some(first * BAND..(end * BAND).min(height as u32))
    })
}

/// The bands of a tile that have a cell of some kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    pub anywhere: u64,
    /// Those that have one within 32 cells of the tile's west side, and of its east side.
    sides: [u64; 2],
}

impl Marks {
    /// Marks these bands across the tile's whole width.
    pub fn across(bands: u64) -> Self {
        Self { anywhere: bands, sides: [bands; 2] }
    }

    pub fn add(&mut self, other: Self) {
        self.anywhere |= other.anywhere;
        self.sides = [0, 1].map(|side| self.sides[side] | other.sides[side]);
    }

    /// Takes `found`'s marks in these bands, and keeps its own elsewhere.
    pub fn replace(&mut self, bands: u64, found: Self) {
        self.anywhere &= !bands;
        self.sides = self.sides.map(|side| side & !bands);
        self.add(found);
    }

    /// Marks a band, given the columns of its marked cells in a tile of this width.
    #[inline(always)]
    pub fn record(&mut self, band: u32, columns: Columns, width: u32) {
        let groups: [u8; 64] = bytemuck::cast(columns.0);
        let last = width.div_ceil(GROUP) as usize;
        // The last group may be a part of one, so the one before it is near the side too.
        let east = groups[last] | if width.is_multiple_of(GROUP) { 0 } else { groups[last - 1] };
        self.anywhere |= u64::from(columns.0 != [0; STREAM]) << band;
        self.sides[0] |= u64::from(groups[1] != 0) << band;
        self.sides[1] |= u64::from(east != 0) << band;
    }
}

/// The streams of some rows, merged into one: a byte is not zero if its group has a cell.
#[derive(Clone, Copy, Default)]
pub struct Columns([u64; STREAM]);

impl Columns {
    /// Adds the cells in which two rows differ.
    #[inline(always)]
    pub fn add_difference(&mut self, a: &Row, b: &Row) {
        for (a, b) in a.0.chunks(STREAM).zip(b.0.chunks(STREAM)) {
            (0..STREAM).for_each(|word| self.0[word] |= a[word] ^ b[word]);
        }
    }
}

/// Which bands of a tile are occupied, and which have changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    /// The cells that may be other than dead.
    pub occupied: Marks,
    /// The cells that may differ from what they were a period ago.
    pub changed: Marks,
}

/// For each tile, the bands that are within `reach` cells of a marked one.
pub fn near(grid: &TileGrid, marks: impl Iterator<Item = Marks>, reach: u32) -> Vec<u64> {
    let (tiling, size, edges) = (grid.tiling, grid.world.size, grid.world.edges);
    let mut near = vec![0; tiling.count()];
    for (tile, marks) in marks.enumerate().filter(|(_, marks)| marks.anywhere != 0) {
        let (columns, rows) = tiling.extent(tile);
        let sides = if reach <= GROUP { marks.sides } else { [marks.anywhere; 2] };
        let spread = [
            (marks.anywhere, columns.clone(), 0),
            (sides[0], columns.start..columns.start + 1, reach),
            (sides[1], columns.end - 1..columns.end, reach),
        ];
        for (bands, columns, sideways) in spread {
            for run in runs(bands, rows.len()) {
                let run = rows.start + run.start..rows.start + run.end;
                for rows in grown(run, reach, size.height(), edges) {
                    let columns = grown(columns.clone(), sideways, size.width(), edges);
                    for tile in columns.flat_map(|columns| tiling.covering(columns, rows.clone())) {
                        let own = tiling.extent(tile).1;
                        let shared = overlap(&own, &rows);
                        near[tile] |= bands_of(shared.start - own.start..shared.end - own.start);
                    }
                }
            }
        }
    }
    near
}

/// The pieces of an axis that are within `margin` of a range on it.
fn grown(
    range: Range<u32>,
    margin: u32,
    length: u32,
    edges: Edges,
) -> impl Iterator<Item = Range<u32>> {
    let past = [margin.saturating_sub(range.start), (range.end + margin).saturating_sub(length)];
    let [before, after] = if edges.repeats() { past } else { [0, 0] };
    let on_grid = range.start.saturating_sub(margin)..(range.end + margin).min(length);
    [on_grid, length.saturating_sub(before)..length, 0..after.min(length)]
        .into_iter()
        .filter(|piece| !piece.is_empty())
}
