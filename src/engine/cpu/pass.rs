//! Steps some rows of one tile by up to 32 generations.
//!
//! The rows are copied to a scratch area with a halo of their neighbours' cells. A block of rows
//! then goes through every generation while it is in the first-level cache, one row further up each
//! time, since a row needs the one below it from the generation before.

use std::cell::RefCell;
use std::num::Wrapping;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::activity::{Activity, BAND, Columns, runs};
use super::range::{RangeSums, Table, Total};
use super::scratch::{self, BLOCK, SHEET};
use super::stepper::Stepper;
use super::tile::{GROUP, Row, STREAM, TILE_WIDTH, Tile};
use super::tile_grid::TileGrid;
use crate::engine::ring::Ring;

/// What the passes over all tiles have in common.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub grid: &'a TileGrid,
    pub stepper: &'a Stepper,
    pub level: Level,
    pub length: u32,
}

impl PassContext<'_> {
    /// Writes some bands of a tile to `next` as they will be after the pass, and returns where
    /// those bands then have cells, and where they have changed.
    pub fn step(self, tile: usize, bands: u64, next: &mut Tile) -> Activity {
        thread_local!(static SCRATCH: RefCell<Vec<Row>> = const { RefCell::new(Vec::new()) });
        SCRATCH.with_borrow_mut(|buffer| {
            let needed = scratch::plane(self.grid.layers) + self.stepper.working_rows();
            buffer.resize(buffer.len().max(needed), Row::default());
            next.allocate();
            let mut found = Activity::default();
            for rows in runs(bands, self.grid.tiling.extent(tile).1.len()) {
                let pass = Pass::new(self.grid, tile, rows, self.length as usize);
                let (stepper, found) = (self.stepper, &mut found);
                match stepper {
                    Stepper::Range(sums, _) if sums.is_narrow() => dispatch!(self.level, simd => {
                        pass.run_range::<_, Wrapping<u16>>(simd, stepper, sums, buffer, next, found)
                    }),
                    Stepper::Range(sums, _) => dispatch!(self.level, simd => {
                        pass.run_range::<_, Wrapping<u32>>(simd, stepper, sums, buffer, next, found)
                    }),
                    _ => {
                        dispatch!(self.level, simd => pass.run(simd, stepper, buffer, next, found))
                    }
                }
            }
            found
        })
    }
}

/// The pass over one run of a tile's rows. Its rows are counted from the top of the halo.
struct Pass<'a> {
    grid: &'a TileGrid,
    tile: usize,
    length: usize,
    columns: Range<u32>,
    /// The tile's rows that it steps.
    own_rows: Range<u32>,
    /// The world's row of row 0.
    top: i64,
    rows: usize,
    /// The rows in a block. With several layers, fewer fit the first-level cache.
    block_rows: usize,
    /// The rows that are inside the world. Unless the edges repeat, the halo may lie outside it.
    rows_inside: Range<usize>,
    /// A mask of a row's cells that are inside the world, or `None` if all are.
    cells_inside: Option<Row>,
    /// A mask of a row's cells without the halo.
    own_cells: Row,
}

impl<'a> Pass<'a> {
    fn new(grid: &'a TileGrid, tile: usize, own_rows: Range<u32>, length: usize) -> Self {
        let (columns, tile_rows) = grid.tiling.extent(tile);
        let top = i64::from(tile_rows.start + own_rows.start) - length as i64;
        let (rows, size) = (own_rows.len() + 2 * length, grid.world.size);
        let on_grid = (-top).max(0) as usize..(i64::from(size.height()) - top) as usize;
        let near_an_edge = columns.start == 0 || columns.end + GROUP > size.width();
        let on_grid_cells =
            GROUP.saturating_sub(columns.start)..GROUP + size.width() - columns.start;
        let (rows_inside, cells_inside) = if grid.world.edges.repeats() {
            (0..rows, None)
        } else {
            (on_grid, near_an_edge.then(|| Row::mask(on_grid_cells)))
        };
        Self {
            rows_inside,
            cells_inside,
            own_cells: Row::mask(GROUP..GROUP + columns.len() as u32),
            block_rows: if grid.layers == 1 { BLOCK } else { BLOCK / 2 },
            grid,
            tile,
            length,
            columns,
            own_rows,
            top,
            rows,
        }
    }

    /// Runs the pass in the thread's scratch `buffer`, and writes the rows to `next`.
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        stepper: &Stepper,
        buffer: &mut [Row],
        next: &mut Tile,
        found: &mut Activity,
    ) {
        let working = scratch::plane(self.grid.layers);
        let words = (self.columns.len() + 2 * GROUP as usize).div_ceil(4 * 64);
        let mut band = Default::default();
        for start in (0..self.rows).step_by(self.block_rows) {
            // The rows of this block at a generation. Each generation loses a row at each end.
            let block = |generation: usize| {
                let end = (start + self.block_rows).min(self.rows).saturating_sub(generation);
                start.saturating_sub(generation).max(generation)..end
            };
            for row in block(0) {
                self.fetch(row, buffer);
                if let Some(ring) = &self.grid.ring {
                    self.fetch_ring(ring, row, buffer);
                }
            }
            for generation in 1..=self.length {
                self.prefetch(start + generation - 1, next);
                let rows = block(generation);
                let rows =
                    rows.start.max(self.rows_inside.start)..rows.end.min(self.rows_inside.end);
                if rows.is_empty() {
                    continue;
                }
                stepper.step(simd, buffer, working, generation, rows.clone(), words);
                if let Some(inside) = &self.cells_inside {
                    // Only a lookup sees its neighbours' other layers.
                    let layers =
                        if matches!(stepper, Stepper::Lookup(_)) { self.grid.layers } else { 1 };
                    for plane in 0..layers {
                        let sheet =
                            &mut buffer[scratch::plane(plane) + scratch::sheet(generation)..];
                        sheet[rows.clone()].iter_mut().for_each(|row| row.keep(inside));
                    }
                }
            }
            for row in block(self.length) {
                self.write_row(row, buffer, next, &mut band, found);
            }
        }
    }

    /// The pass of a range rule, which is one generation long.
    #[inline(always)]
    fn run_range<S: Simd, T: Total>(
        &self,
        simd: S,
        stepper: &Stepper,
        sums: &RangeSums,
        buffer: &mut [Row],
        next: &mut Tile,
        found: &mut Activity,
    ) {
        let working = scratch::plane(self.grid.layers);
        let range = sums.range() as i64;
        let (buffer, kept) =
            buffer.split_at_mut(working + stepper.working_rows() - sums.working_rows());
        let groups = self.columns.len().div_ceil(GROUP as usize);
        let mut table = Table::<T>::new(sums, groups, self.grid.layers, kept);
        let mut band = Default::default();
        for row in 1 - 2 * range..=self.own_rows.len() as i64 {
            self.fetch_wide(self.top + row + range, sums, &mut table);
            table.add_row();
            if let Ok(row @ 1..) = usize::try_from(row) {
                self.fetch(row, buffer);
                buffer[working] = table.verdict(&buffer[row]);
                stepper.step(simd, buffer, working, 1, row..row + 1, STREAM);
                self.write_row(row, buffer, next, &mut band, found);
            }
        }
    }

    /// Copies a row of the world, with the halo that a range rule needs, into a table's input.
    #[inline(always)]
    fn fetch_wide<T: Total>(&self, y: i64, sums: &RangeSums, table: &mut Table<'_, T>) {
        let height = i64::from(self.grid.world.size.height());
        let (halo, width) = (sums.halo, self.columns.len());
        let whole = width / GROUP as usize;
        for plane in 0..sums.layers_read(self.grid.layers) {
            if !self.grid.world.edges.repeats() && !(0..height).contains(&y) {
                (0..4).for_each(|stream| table.input(plane, stream).fill(0));
                continue;
            }
            let line = self.grid.line(plane, y.rem_euclid(height) as u32);
            let own = line.tiles[(self.columns.start / TILE_WIDTH) as usize].get(line.index);
            for (stream, bytes) in own.streams().iter().enumerate() {
                table.input(plane, stream)[halo..][..whole].copy_from_slice(&bytes[1..=whole]);
            }
            for group in (0..halo).chain(halo + whole..2 * halo + width.div_ceil(GROUP as usize)) {
                let x =
                    i64::from(self.columns.start) + (group as i64 - halo as i64) * i64::from(GROUP);
                let bytes = self.grid.group_from(line, x);
                (0..4).for_each(|stream| table.input(plane, stream)[group] = bytes[stream]);
            }
        }
    }

    /// Adds the cells across twisted edges to a row that has been fetched.
    fn fetch_ring(&self, ring: &Ring, row: usize, buffer: &mut [Row]) {
        let y = self.top + row as i64 + i64::from(self.grid.part.first_row)
            - i64::from(self.grid.own_rows.start);
        let mut add = |from_west: usize, cell: u32| {
            for plane in 0..self.grid.layers {
                buffer[scratch::plane(plane) + row]
                    .add(GROUP as usize - 1 + from_west, cell >> plane & 1);
            }
        };
        let (left, width) = (self.columns.start as usize, self.columns.len());
        if let Some(cells) = ring.row(y) {
            cells[left..][..width + 2].iter().enumerate().for_each(|(x, &cell)| add(x, cell));
        } else if (0..self.grid.part.whole.height().into()).contains(&y) {
            let [west, east] = ring.beside(y);
            add(0, if left == 0 { west } else { 0 });
            add(width + 1, if self.columns.end == self.grid.world.size.width() { east } else { 0 });
        }
    }

    /// Prefetches, for a row of the block that is being stepped, the row a block below, which is
    /// fetched next, and the line of `next` that this row's output is written to.
    #[inline(always)]
    fn prefetch(&self, row: usize, next: &Tile) {
        let y = self.own_rows.start as usize + row;
        let layers = self.grid.layers;
        for plane in 0..layers {
            self.grid.tiles[self.tile]
                .prefetch((y + self.block_rows).saturating_sub(self.length) * layers + plane);
            next.prefetch(y.saturating_sub(2 * self.length) * layers + plane);
        }
    }

    /// Copies a row and its halo into the scratch area.
    #[inline(always)]
    fn fetch(&self, row: usize, buffer: &mut [Row]) {
        let y = (self.top + row as i64).rem_euclid(self.grid.world.size.height().into()) as u32;
        let width = self.columns.len() as u32;
        for plane in 0..self.grid.layers {
            let at = scratch::plane(plane) + row;
            if !self.rows_inside.contains(&row) {
                (buffer[at], buffer[at + SHEET]) = Default::default();
                continue;
            }
            let (copy, line) = (&mut buffer[at], self.grid.line(plane, y));
            *copy = line.tiles[(self.columns.start / TILE_WIDTH) as usize].get(line.index);
            let west = i64::from(self.columns.start) - i64::from(GROUP);
            copy.set_group(0, self.grid.group_from(line, west));
            for group in width / GROUP + 1..=width.div_ceil(GROUP) + 1 {
                copy.set_group(group, self.grid.group_from(line, west + i64::from(group * GROUP)));
            }
        }
    }

    /// Copies a finished row out without its halo. `band` gathers the columns that are occupied and
    /// those that changed, and is recorded in `found` at the end of each band.
    #[inline(always)]
    fn write_row(
        &self,
        row: usize,
        buffer: &[Row],
        next: &mut Tile,
        band: &mut [Columns; 2],
        found: &mut Activity,
    ) {
        let y = self.own_rows.start + (row - self.length) as u32;
        for plane in 0..self.grid.layers {
            let line = y as usize * self.grid.layers + plane;
            let mut done = buffer[scratch::plane(plane) + scratch::sheet(self.length) + row];
            done.keep(&self.own_cells);
            band[0].add_difference(&done, &Row::default());
            band[1].add_difference(&done, &self.grid.tiles[self.tile].get(line));
            next.set(line, &done);
        }
        if (y + 1).is_multiple_of(BAND) || y + 1 == self.own_rows.end {
            let [occupied, changed] = std::mem::take(band);
            found.occupied.record(y / BAND, occupied, self.columns.len() as u32);
            found.changed.record(y / BAND, changed, self.columns.len() as u32);
        }
    }
}
