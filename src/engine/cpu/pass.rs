//! Steps some rows of one tile by up to 32 generations.
//!
//! The rows are copied to the thread's scratch buffer, with a halo of their neighbours' cells on
//! all four sides. Each generation spoils the outermost cells that are left, so the halo above and
//! below is as deep as the pass is long.
//!
//! A *batch* of rows goes through every generation while it is in the first-level cache. A row
//! needs the row below it from the generation before, and the next batch has not been stepped yet.
//! So the batch moves up by one row with each generation, and the next batch takes the rows that it
//! leaves.

use std::cell::RefCell;
use std::mem;
use std::num::Wrapping;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::activity::{BAND_ROWS, GroupMarks, TileActivity, runs};
use super::pass_counts::{SteppedRows, TileCounts};
use super::range::{SummedArea, SummedAreaPlan, Total, TotalWidth};
use super::scratch::{BATCH_ROWS, SHEET_ROWS, layer_start, sheet_start};
use super::stepper::Stepper;
use super::tile::{CpuTile, GROUP_CELLS, Row, STREAM_WORDS, STREAMS, WORD_CELLS};
use super::tile_grid::{StoredGroup, TileGrid};
use crate::grid::Edges;

/// What all the tiles of one pass have in common.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub grid: &'a TileGrid,
    pub stepper: &'a Stepper,
    pub level: Level,
    /// The generations in the pass.
    pub length: u32,
}

impl PassContext<'_> {
    /// Writes some bands of a tile to `next` as they will be after the pass, and returns where
    /// those bands then have cells, and where they have changed.
    pub fn step(
        self,
        tile: usize,
        bands: u64,
        next: &mut CpuTile,
        counts: Option<&mut TileCounts>,
    ) -> TileActivity {
        thread_local!(static SCRATCH: RefCell<Vec<Row>> = const { RefCell::new(Vec::new()) });
        SCRATCH.with_borrow_mut(|buffer| {
            let stepper = self.stepper;
            let needed = layer_start(self.grid.layers) + stepper.working_rows();
            buffer.resize(buffer.len().max(needed), Row::default());
            next.allocate();
            let mut output = PassOutput { next, counts, found: TileActivity::default() };
            if let Some(counts) = &mut output.counts {
                counts.begin(bands);
            }
            for rows in runs(bands, self.grid.tiling.rows(tile).len()) {
                let pass = TilePass::new(self.grid, tile, rows, self.length as usize);
                let output = &mut output;
                let Stepper::Range(plan, _) = stepper else {
                    dispatch!(self.level, simd => pass.run(simd, stepper, buffer, output));
                    continue;
                };
                match plan.total_width() {
                    TotalWidth::Bits8 => dispatch!(self.level, simd => {
                        pass.run_range::<_, Wrapping<u8>>(simd, stepper, plan, buffer, output)
                    }),
                    TotalWidth::Bits16 => dispatch!(self.level, simd => {
                        pass.run_range::<_, Wrapping<u16>>(simd, stepper, plan, buffer, output)
                    }),
                    TotalWidth::Bits32 => dispatch!(self.level, simd => {
                        pass.run_range::<_, Wrapping<u32>>(simd, stepper, plan, buffer, output)
                    }),
                }
            }
            output.found
        })
    }
}

/// Where the results of a pass over a tile go.
struct PassOutput<'a> {
    next: &'a mut CpuTile,
    /// It is `Some` if the generations are counted.
    counts: Option<&'a mut TileCounts>,
    found: TileActivity,
}

/// What the finished rows of the current band have shown so far.
#[derive(Default)]
struct BandSoFar {
    occupied: GroupMarks,
    changed: GroupMarks,
}

/// The pass over one run of a tile's rows. A `row` in its methods is counted from the top of the
/// halo, as it is in a sheet.
struct TilePass<'a> {
    grid: &'a TileGrid,
    tile: usize,
    /// The generations in the pass, and so the rows of halo above and below.
    length: usize,
    /// The tile's columns in the grid.
    columns: Range<u32>,
    /// The rows that it steps, counted from the top of the tile.
    own_rows: Range<u32>,
    /// The grid's row that is row 0. It may lie above the grid.
    top: i64,
    /// The number of rows, with the halo.
    row_count: usize,
    /// The rows in a batch. With several layers, fewer fit the first-level cache.
    batch_rows: usize,
    /// The rows that are inside the world. Past a dead edge, the halo lies outside it.
    rows_inside: Range<usize>,
    /// A mask of a row's cells that are inside the world, or `None` if all are.
    cells_inside: Option<Row>,
    /// A mask of a row's cells without the halo.
    own_cells: Row,
    /// The rows of the whole tile.
    tile_height: usize,
    /// `None` if the halo of the tile's rows has to be pieced together.
    sides: Option<TileSides<'a>>,
}

/// Where the halo on each side of a tile's rows is stored.
#[derive(Clone, Copy)]
struct TileSides<'a> {
    west: StoredGroup<'a>,
    east: StoredGroup<'a>,
    /// The group of a row that is its eastern halo.
    east_halo: u32,
}

impl<'a> TileSides<'a> {
    fn of(grid: &'a TileGrid, tile: usize) -> Option<Self> {
        let columns = grid.tiling.columns(tile);
        let tiles = grid.line(0, grid.tiling.rows(tile).start).tiles;
        Some(Self {
            west: grid.stored_group(tiles, i64::from(columns.start) - i64::from(GROUP_CELLS))?,
            east: grid.stored_group(tiles, columns.end.into())?,
            east_halo: columns.len() as u32 / GROUP_CELLS + 1,
        })
    }
}

impl<'a> TilePass<'a> {
    fn new(grid: &'a TileGrid, tile: usize, own_rows: Range<u32>, length: usize) -> Self {
        let size = grid.world.size;
        let columns = grid.tiling.columns(tile);
        let top = i64::from(grid.tiling.rows(tile).start + own_rows.start) - length as i64;
        let row_count = own_rows.len() + 2 * length;
        let (rows_inside, cells_inside) = if grid.world.edges != Edges::Dead {
            (0..row_count, None)
        } else {
            let rows = (-top).max(0) as usize..(i64::from(size.height()) - top) as usize;
            let is_near_an_edge = columns.start == 0 || columns.end + GROUP_CELLS > size.width();
            // The grid's first and last columns, counted from the start of the halo.
            let cells = GROUP_CELLS.saturating_sub(columns.start)
                ..GROUP_CELLS + size.width() - columns.start;
            (rows, is_near_an_edge.then(|| Row::mask(cells)))
        };
        Self {
            rows_inside,
            cells_inside,
            own_cells: Row::mask(GROUP_CELLS..GROUP_CELLS + columns.len() as u32),
            tile_height: grid.tiling.rows(tile).len(),
            sides: TileSides::of(grid, tile),
            batch_rows: if grid.layers == 1 { BATCH_ROWS } else { BATCH_ROWS / 2 },
            grid,
            tile,
            length,
            columns,
            own_rows,
            top,
            row_count,
        }
    }

    /// Runs the pass in the thread's scratch `buffer`.
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        stepper: &Stepper,
        buffer: &mut [Row],
        output: &mut PassOutput<'_>,
    ) {
        let working = layer_start(self.grid.layers);
        let words = (self.columns.len() + 2 * GROUP_CELLS as usize).div_ceil(WORD_CELLS);
        let mut band = BandSoFar::default();
        for start in (0..self.row_count).step_by(self.batch_rows) {
            // The rows of this batch at a generation. The pass loses a row at each end each time.
            let batch = |generation: usize| {
                let end = (start + self.batch_rows).min(self.row_count).saturating_sub(generation);
                start.saturating_sub(generation).max(generation)..end
            };
            for row in batch(0) {
                self.fetch(row, buffer);
                if self.grid.world.edges.is_twisted() {
                    self.fetch_border(row, buffer);
                }
            }
            for generation in 1..=self.length {
                self.prefetch(start + generation - 1, output.next);
                let rows = batch(generation);
                let rows =
                    rows.start.max(self.rows_inside.start)..rows.end.min(self.rows_inside.end);
                if rows.is_empty() {
                    continue;
                }
                stepper.step(simd, buffer, working, generation, rows.clone(), words);
                self.count(simd, buffer, generation, rows.clone(), output);
                if let Some(inside) = &self.cells_inside {
                    // Cells past a dead edge are killed again. Only a lookup sees more of its
                    // neighbours than layer 0.
                    let layers =
                        if matches!(stepper, Stepper::Lookup(_)) { self.grid.layers } else { 1 };
                    for layer in 0..layers {
                        let sheet = &mut buffer[layer_start(layer) + sheet_start(generation)..];
                        sheet[rows.clone()].iter_mut().for_each(|row| row.keep(inside));
                    }
                }
            }
            for row in batch(self.length) {
                self.write_row(row, buffer, &mut band, output);
            }
        }
    }

    /// Runs the pass of a range rule, which is one generation long.
    ///
    /// The summed-area table must reach `range` rows above and below a row before that row can be
    /// stepped. So the first turns of the loop only add rows to the table.
    #[inline(always)]
    fn run_range<S: Simd, T: Total>(
        &self,
        simd: S,
        stepper: &Stepper,
        plan: &SummedAreaPlan,
        buffer: &mut [Row],
        output: &mut PassOutput<'_>,
    ) {
        let working = layer_start(self.grid.layers);
        let range = plan.range() as i64;
        // The table takes the last of the working rows.
        let (buffer, table_rows) =
            buffer.split_at_mut(working + stepper.working_rows() - plan.working_rows());
        let groups = self.columns.len().div_ceil(GROUP_CELLS as usize);
        let mut table = SummedArea::<T>::new(plan, groups, self.grid.layers, table_rows);
        let mut band = BandSoFar::default();
        for row in 1 - 2 * range..=self.own_rows.len() as i64 {
            self.fetch_for_table(self.top + row + range, plan, &mut table);
            table.add_row();
            if let Ok(row @ 1..) = usize::try_from(row) {
                self.fetch(row, buffer);
                buffer[working] = table.verdict(&buffer[row]);
                stepper.step(simd, buffer, working, 1, row..row + 1, STREAM_WORDS);
                self.count(simd, buffer, 1, row..row + 1, output);
                self.write_row(row, buffer, &mut band, output);
            }
        }
    }

    /// Copies the grid's row `y` into a table's input, with the wide halo that a range rule needs.
    #[inline(always)]
    fn fetch_for_table<T: Total>(
        &self,
        y: i64,
        plan: &SummedAreaPlan,
        table: &mut SummedArea<'_, T>,
    ) {
        let height = i64::from(self.grid.world.size.height());
        let halo = plan.halo_groups;
        let whole_groups = self.columns.len() / GROUP_CELLS as usize;
        let all_groups = 2 * halo + self.columns.len().div_ceil(GROUP_CELLS as usize);
        for layer in 0..plan.layers_read(self.grid.layers) {
            if !self.grid.world.edges.repeats() && !(0..height).contains(&y) {
                (0..STREAMS).for_each(|stream| table.input(layer, stream).fill(0));
                continue;
            }
            let line = self.grid.line(layer, y.rem_euclid(height) as u32);
            let own = line.tile_at(self.columns.start).get(line.index);
            for (stream, bytes) in own.streams().iter().enumerate() {
                table.input(layer, stream)[halo..][..whole_groups]
                    .copy_from_slice(&bytes[1..=whole_groups]);
            }
            // The halo on each side, and a last group that is only partly in the tile.
            for group in (0..halo).chain(halo + whole_groups..all_groups) {
                let x = i64::from(self.columns.start)
                    + (group as i64 - halo as i64) * i64::from(GROUP_CELLS);
                let bytes = self.grid.group_from(line, x);
                (0..STREAMS).for_each(|stream| table.input(layer, stream)[group] = bytes[stream]);
            }
        }
    }

    /// Adds the cells across twisted edges to a row that has been fetched.
    fn fetch_border(&self, row: usize, buffer: &mut [Row]) {
        let part = self.grid.part;
        let y =
            self.top + row as i64 + i64::from(part.first_row) - i64::from(self.grid.own_rows.start);
        let is_row_on_grid = (0..part.whole.height().into()).contains(&y);
        let width = self.columns.len() as u32;
        let last_group = width.div_ceil(GROUP_CELLS) + 1;
        // Within the grid's rows, only the groups at the ends can reach past its sides.
        let eastern_groups = if is_row_on_grid { width / GROUP_CELLS + 1 } else { 1 }..=last_group;
        for layer in 0..self.grid.layers {
            let copy = &mut buffer[layer_start(layer) + row];
            if !is_row_on_grid {
                *copy = Row::default();
            }
            for group in [0].into_iter().chain(eastern_groups.clone()) {
                let x =
                    i64::from(self.columns.start + group * GROUP_CELLS) - i64::from(GROUP_CELLS);
                let is_on_grid = is_row_on_grid
                    && x >= 0
                    && x + i64::from(GROUP_CELLS) <= part.whole.width().into();
                if !is_on_grid {
                    copy.add_to_group(
                        group,
                        self.grid.border_group(layer, x, y, self.length as u32),
                    );
                }
            }
        }
    }

    /// Counts those of some rows that are the tile's own, if the generations are counted.
    #[inline(always)]
    fn count<S: Simd>(
        &self,
        simd: S,
        buffer: &[Row],
        generation: usize,
        rows: Range<usize>,
        output: &mut PassOutput<'_>,
    ) {
        let Some(counts) = &mut output.counts else { return };
        let rows = rows.start.max(self.length)..rows.end.min(self.length + self.own_rows.len());
        let stepped = SteppedRows {
            first_in_tile: self.own_rows.start + (rows.start - self.length) as u32,
            rows,
            generation,
            layers: self.grid.layers,
            own_cells: &self.own_cells,
        };
        simd.vectorize(
            #[inline(always)]
            || counts.count(simd, buffer, stepped),
        );
    }

    /// Prefetches two lines for a row of the current batch: the line one batch further down, which
    /// is fetched next, and the line of `next` that this row's output is written to.
    #[inline(always)]
    fn prefetch(&self, row: usize, next: &CpuTile) {
        let y = self.own_rows.start as usize + row;
        let layers = self.grid.layers;
        let row_to_fetch = (y + self.batch_rows).saturating_sub(self.length);
        let row_to_write = y.saturating_sub(2 * self.length);
        for layer in 0..layers {
            self.grid.tiles[self.tile].prefetch(row_to_fetch * layers + layer);
            next.prefetch(row_to_write * layers + layer);
        }
    }

    /// Copies a row, with its halo to the west and the east, into the even sheet of each layer.
    #[inline(always)]
    fn fetch(&self, row: usize, buffer: &mut [Row]) {
        let row_in_tile = (self.own_rows.start as usize + row).wrapping_sub(self.length);
        match self.sides {
            Some(sides) if row_in_tile < self.tile_height => {
                for layer in 0..self.grid.layers {
                    let line = row_in_tile * self.grid.layers + layer;
                    let copy = &mut buffer[layer_start(layer) + row];
                    self.grid.tiles[self.tile].copy_line(line, copy);
                    copy.set_group(0, sides.west.get(line));
                    copy.set_group(sides.east_halo, sides.east.get(line));
                }
            }
            _ => self.fetch_anywhere(row, buffer),
        }
    }

    /// [`Self::fetch`] for any row of any tile. It finds each part of the row afresh.
    #[inline(never)]
    fn fetch_anywhere(&self, row: usize, buffer: &mut [Row]) {
        let y = (self.top + row as i64).rem_euclid(self.grid.world.size.height().into()) as u32;
        let width = self.columns.len() as u32;
        for layer in 0..self.grid.layers {
            let at = layer_start(layer) + row;
            if !self.rows_inside.contains(&row) {
                // The row is never stepped, so it must be dead in the odd sheet too.
                (buffer[at], buffer[at + SHEET_ROWS]) = Default::default();
                continue;
            }
            let copy = &mut buffer[at];
            let line = self.grid.line(layer, y);
            line.tile_at(self.columns.start).copy_line(line.index, copy);
            let west = i64::from(self.columns.start) - i64::from(GROUP_CELLS);
            copy.set_group(0, self.grid.group_from(line, west));
            // The eastern halo, after any group that is only partly in the tile.
            for group in width / GROUP_CELLS + 1..=width.div_ceil(GROUP_CELLS) + 1 {
                let x = west + i64::from(group * GROUP_CELLS);
                copy.set_group(group, self.grid.group_from(line, x));
            }
        }
    }

    /// Copies a finished row to `next`, without its halo, and adds what it shows to `band`. After
    /// the last row of a band, `band` is recorded in `found` and emptied.
    #[inline(always)]
    fn write_row(
        &self,
        row: usize,
        buffer: &[Row],
        band: &mut BandSoFar,
        PassOutput { next, found, .. }: &mut PassOutput<'_>,
    ) {
        let y = self.own_rows.start + (row - self.length) as u32;
        for layer in 0..self.grid.layers {
            let line = y as usize * self.grid.layers + layer;
            let mut done = buffer[layer_start(layer) + sheet_start(self.length) + row];
            done.keep(&self.own_cells);
            band.occupied.add_difference(&done, &Row::default());
            band.changed.add_difference(&done, &self.grid.tiles[self.tile].get(line));
            next.set(line, &done);
        }
        if (y + 1).is_multiple_of(BAND_ROWS) || y + 1 == self.own_rows.end {
            let BandSoFar { occupied, changed } = mem::take(band);
            found.occupied.record(y / BAND_ROWS, occupied, self.columns.len() as u32);
            found.changed.record(y / BAND_ROWS, changed, self.columns.len() as u32);
        }
    }
}
