//! Steps a tile of 48x48 cells by 8 generations, as a patch whose *rim* of 8 cells comes from the
//! eight tiles around it.
//!
//! A tile is stored as that patch, with an empty rim. Its rows stay in the lane order of
//! [`step_in_lane_order`], so they need no reordering for a step.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::patch::{PatchMethod, PatchStepper, step_banded, step_in_lane_order};
use super::patch_layout::{PATCH_SIDE, PatchLayer};
use super::stepper::Stepper;
use super::totalistic::{Conway, TotalisticRule, TotalisticStepper};

/// The generations of a step, and so the width of the rim.
pub const TILE_DEPTH: usize = 8;
pub const TILE_SIDE: usize = PATCH_SIDE - 2 * TILE_DEPTH;

/// The rows of the patch that are the tile's own.
const OWN_ROWS: Range<usize> = TILE_DEPTH..PATCH_SIDE - TILE_DEPTH;
/// A mask of the columns of the patch that are the tile's own.
const OWN_COLUMNS: u64 = u64::MAX >> (2 * TILE_DEPTH) << TILE_DEPTH;

/// The index of the middle one of 3x3 tiles in reading order.
const CENTRE: usize = 4;
/// A bit for each of the other eight.
const ALL_AROUND: u32 = 0b111_101_111;

/// One layer of a tile.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct TileLayer(pub PatchLayer);

/// What a step did to a tile.
#[derive(Clone, Copy)]
pub struct TileChange {
    /// A bit for each of the 3x3 tiles around it, in reading order, whose patch has a cell that
    /// changed.
    pub reach: u32,
    /// A bit for each of the eight tiles around it that it may have *touched*: that had one of its live
    /// cells as a neighbour, in any generation from which the step went on.
    pub touches: u32,
    /// The cells of the tile that are not dead after the step.
    pub population: u32,
}

impl TileChange {
    /// The [`reach`](Self::reach) of some changes. They are given as three masks of the patch's
    /// columns: those with a change in the tile's top 8 rows, in any row, and in its bottom 8 rows.
    #[inline(always)]
    pub fn reach_of([top, any, bottom]: [u64; 3]) -> u32 {
        // The columns that are in the patch of the tile to the west, and of the tile to the east.
        const WEST: u64 = (1 << (2 * TILE_DEPTH)) - 1;
        const EAST: u64 = u64::MAX << TILE_SIDE;
        directions([top, any, bottom], WEST, EAST)
    }
}

/// A bit for each of 3x3 tiles in reading order. Each row of tiles has a mask of columns. Its middle
/// tile is named if that has any column, and those at its sides if it has any of `west` or of `east`.
#[inline(always)]
fn directions([top, middle, bottom]: [u64; 3], west: u64, east: u64) -> u32 {
    let row_of_tiles = |columns: u64| {
        u32::from(columns & west != 0)
            | u32::from(columns != 0) << 1
            | u32::from(columns & east != 0) << 2
    };
    row_of_tiles(top) | row_of_tiles(middle) << 3 | row_of_tiles(bottom) << 6
}

/// The vectors in a patch, which is also the number of rows that each lane has.
#[inline(always)]
fn vector_count<S: Simd>() -> usize {
    PATCH_SIDE / S::u64s::LEN
}

/// The word that holds a row of a patch in lane order.
#[inline(always)]
fn word_of<S: Simd>(_: S, row: usize) -> usize {
    let vector = row % vector_count::<S>();
    let lane = row / vector_count::<S>();
    vector * S::u64s::LEN + lane
}

impl PatchStepper {
    /// The word of a [`TileLayer`] that holds each of the tile's rows.
    pub fn tile_rows(&self) -> [usize; TILE_SIDE] {
        dispatch!(self.level, simd => std::array::from_fn(|y| word_of(simd, TILE_DEPTH + y)))
    }

    /// Steps the middle one of 3x3 tiles into `next`. `tiles` has all the layers of one tile after
    /// another, and `around` has the numbers of the nine, in reading order. If `is_full`, the tiles
    /// hold the complement of the live cells.
    #[inline]
    pub fn step_tile(
        &self,
        tiles: &[TileLayer],
        around: &[u32; 9],
        is_full: bool,
        next: &mut [TileLayer],
    ) -> TileChange {
        match &self.method {
            PatchMethod::Totalistic(TotalisticStepper::Conway) => {
                dispatch!(self.level, simd => step_totalistic(simd, &Conway, tiles, around, next))
            }
            PatchMethod::Totalistic(TotalisticStepper::Other(rule)) => {
                dispatch!(self.level, simd => step_totalistic(simd, rule, tiles, around, next))
            }
            PatchMethod::Banded(stepper) => {
                dispatch!(self.level, simd => step_any(simd, stepper, tiles, around, is_full, next))
            }
            PatchMethod::Lookup(_) => unreachable!("a rule table is not stepped in small tiles"),
        }
    }
}

/// Steps a tile of one layer, without taking its rows out of lane order.
#[inline(always)]
fn step_totalistic<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    tiles: &[TileLayer],
    around: &[u32; 9],
    next: &mut [TileLayer],
) -> TileChange {
    let mut patch = with_rim(simd, |place| &tiles[around[place] as usize]);
    let mut ever_alive = EverAlive::new(simd);
    for _ in 0..TILE_DEPTH {
        ever_alive.add(simd, &patch);
        step_in_lane_order(simd, rule, &mut patch.0, 1);
    }
    next[0] = patch;
    let change = trim_and_compare(simd, &mut next[..1], &tiles[around[CENTRE] as usize..][..1]);
    TileChange { touches: ever_alive.touches(simd), ..change }
}

/// The cells of a patch that have been alive in any of some generations, as far as its touches need.
struct EverAlive<S: Simd> {
    /// The vectors that have the tile's first row and its last.
    top: S::u64s,
    bottom: S::u64s,
    /// Each [`TILE_DEPTH`] vectors, merged into one. Each lane of that is all rim or all the tile's own.
    merged: [S::u64s; PATCH_SIDE / TILE_DEPTH],
}

impl<S: Simd> EverAlive<S> {
    const TOP: usize = OWN_ROWS.start;
    const BOTTOM: usize = OWN_ROWS.end - 1;

    #[inline(always)]
    fn new(simd: S) -> Self {
        let none = S::u64s::splat(simd, 0);
        Self { top: none, bottom: none, merged: [none; _] }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, patch: &TileLayer) {
        self.top |= load(simd, patch, Self::TOP % vector_count::<S>());
        self.bottom |= load(simd, patch, Self::BOTTOM % vector_count::<S>());
        for vector in 0..vector_count::<S>() {
            self.merged[vector / TILE_DEPTH] |= load(simd, patch, vector);
        }
    }

    #[inline(always)]
    fn touches(&self, simd: S) -> u32 {
        let mut any = S::u64s::splat(simd, 0);
        for (index, vector) in (0..vector_count::<S>()).step_by(TILE_DEPTH).enumerate() {
            any |= self.merged[index] & in_rows(simd, vector, OWN_ROWS, OWN_COLUMNS);
        }
        let top = self.top[Self::TOP / vector_count::<S>()] & OWN_COLUMNS;
        let bottom = self.bottom[Self::BOTTOM / vector_count::<S>()] & OWN_COLUMNS;
        let first_column = 1 << TILE_DEPTH;
        let last_column = first_column << (TILE_SIDE - 1);
        directions([top, of_all_lanes::<S>(any), bottom], first_column, last_column) & ALL_AROUND
    }
}

#[inline(always)]
fn of_all_lanes<S: Simd>(words: S::u64s) -> u64 {
    words.as_slice().iter().fold(0, |any, word| any | word)
}

/// Steps a tile under any circuit. For that, `next` holds the patch with its rows in plain order,
/// and with the background taken out.
#[inline(always)]
fn step_any<S: Simd>(
    simd: S,
    stepper: &Stepper,
    tiles: &[TileLayer],
    around: &[u32; 9],
    is_full: bool,
    next: &mut [TileLayer],
) -> TileChange {
    let layers = next.len();
    let background = if is_full { u64::MAX } else { 0 };
    for (layer, rows) in next.iter_mut().enumerate() {
        let patch = with_rim(simd, |place| &tiles[around[place] as usize * layers + layer]);
        (0..PATCH_SIDE).for_each(|row| rows.0[row] = patch.0[word_of(simd, row)] ^ background);
    }
    step_banded(simd, stepper, bytemuck::cast_slice_mut(next), TILE_DEPTH, OWN_ROWS);
    for patch in next.iter_mut() {
        let rows = patch.0;
        (0..PATCH_SIDE).for_each(|row| patch.0[word_of(simd, row)] = rows[row] ^ background);
    }
    trim_and_compare(simd, next, &tiles[around[CENTRE] as usize * layers..][..layers])
}

#[inline(always)]
fn load<S: Simd>(simd: S, layer: &TileLayer, vector: usize) -> S::u64s {
    S::u64s::from_slice(simd, &layer.0[vector * S::u64s::LEN..][..S::u64s::LEN])
}

#[inline(always)]
fn store<S: Simd>(layer: &mut TileLayer, vector: usize, words: S::u64s) {
    words.store_slice(&mut layer.0[vector * S::u64s::LEN..][..S::u64s::LEN]);
}

/// One vector of a patch that has `word` in each of these rows, and 0 in the rest.
#[inline(always)]
fn in_rows<S: Simd>(simd: S, vector: usize, rows: Range<usize>, word: u64) -> S::u64s {
    let has = |lane: usize| rows.contains(&(lane * vector_count::<S>() + vector));
    S::u64s::from_fn(simd, |lane| if has(lane) { u64::MAX } else { 0 }) & S::u64s::splat(simd, word)
}

/// The middle one of 3x3 tiles, with its rim. `tile` gives each of the nine, in reading order.
#[inline(always)]
fn with_rim<'a, S: Simd>(simd: S, tile: impl Fn(usize) -> &'a TileLayer) -> TileLayer {
    let north = [tile(0), tile(1), tile(2)];
    let [west, own, east] = [tile(3), tile(4), tile(5)];
    let south = [tile(6), tile(7), tile(8)];
    // One row of the middle one of three tiles, with its rim on each side.
    let joined_row = |[west, middle, east]: [&TileLayer; 3], row: usize| {
        let word = word_of(simd, row);
        west.0[word] >> TILE_SIDE | middle.0[word] | east.0[word] << TILE_SIDE
    };
    let mut patch = TileLayer([0; PATCH_SIDE]);
    for vector in 0..vector_count::<S>() {
        let side = TILE_SIDE as u32;
        let mut words = load(simd, west, vector) >> side
            | load(simd, own, vector)
            | load(simd, east, vector) << side;
        // The top of the rim is the first lane of the first vectors.
        if vector < TILE_DEPTH {
            let cells = joined_row(north, TILE_SIDE + vector);
            words |= in_rows(simd, vector, 0..OWN_ROWS.start, cells);
        }
        // The bottom of the rim is the last lane of the last vectors.
        if let Some(row) = (vector + TILE_DEPTH).checked_sub(vector_count::<S>()) {
            let cells = joined_row(south, TILE_DEPTH + row);
            words |= in_rows(simd, vector, OWN_ROWS.end..PATCH_SIDE, cells);
        }
        store::<S>(&mut patch, vector, words);
    }
    patch
}

/// Empties the rim of a stepped patch, and compares what is left with the tile as it was `before`.
#[inline(always)]
fn trim_and_compare<S: Simd>(simd: S, patch: &mut [TileLayer], before: &[TileLayer]) -> TileChange {
    let none = S::u64s::splat(simd, 0);
    // The columns that have changed near the top, in any row, and near the bottom.
    let (mut top, mut any, mut bottom) = (none, none, none);
    let mut population = none;
    for vector in 0..vector_count::<S>() {
        let mut occupied = none;
        let mut changed = none;
        for (layer, before) in patch.iter_mut().zip(before) {
            let words = load(simd, layer, vector) & in_rows(simd, vector, OWN_ROWS, OWN_COLUMNS);
            store::<S>(layer, vector, words);
            occupied |= words;
            changed |= words ^ load(simd, before, vector);
        }
        top |= changed & in_rows(simd, vector, 0..2 * TILE_DEPTH, u64::MAX);
        any |= changed;
        bottom |= changed & in_rows(simd, vector, TILE_SIDE..PATCH_SIDE, u64::MAX);
        population += occupied.count_ones();
    }
    TileChange {
        reach: TileChange::reach_of([
            of_all_lanes::<S>(top),
            of_all_lanes::<S>(any),
            of_all_lanes::<S>(bottom),
        ]),
        touches: ALL_AROUND,
        population: population.reduce_sum() as u32,
    }
}
