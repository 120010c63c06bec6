//! Steps a tile of 48x48 cells by 8 generations, as a patch whose rim comes from the eight tiles
//! around it.
//!
//! A tile is stored as that patch, with an empty rim. Its rows stay in the order in which the vector
//! lanes take them.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::patch::{PatchLayer, PatchMethod, PatchStepper, SIDE, step_banded, step_interleaved};
use super::stepper::Stepper;
use super::totalistic::{Conway, Kernel, TotalisticRule};

/// The generations of a step, and the cells of the rim.
pub const TILE_DEPTH: usize = 8;
pub const TILE_SIDE: usize = SIDE - 2 * TILE_DEPTH;
const COLUMNS: u64 = !0 >> (2 * TILE_DEPTH) << TILE_DEPTH;

/// One plane of a tile.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct TileLayer(pub PatchLayer);

/// What a step did to a tile.
#[derive(Clone, Copy)]
pub struct TileChange {
    /// A bit for each of the nine tiles around it, in reading order, whose patch has changed.
    pub reach: u32,
    pub population: u32,
}

impl TileChange {
    /// The reach of changes in these columns of the top rows, of any row, and of the bottom rows.
    #[inline(always)]
    pub fn reach_of([top, any, bottom]: [u64; 3]) -> u32 {
        let (west, east) = ((1 << (2 * TILE_DEPTH)) - 1, !0 << TILE_SIDE);
        let sides = |columns: u64| {
            u32::from(columns & west != 0)
                | u32::from(columns != 0) << 1
                | u32::from(columns & east != 0) << 2
        };
        sides(top) | sides(any) << 3 | sides(bottom) << 6
    }
}

/// The word that holds a row of a patch. Each lane takes an equal run of rows.
#[inline(always)]
fn word_of<S: Simd>(_: S, row: usize) -> usize {
    let run = SIDE / S::u64s::LEN;
    row % run * S::u64s::LEN + row / run
}

impl PatchStepper {
    /// The word of a [`TileLayer`] that holds each of the tile's rows.
    pub fn tile_rows(&self) -> [usize; TILE_SIDE] {
        dispatch!(self.level, simd => std::array::from_fn(|y| word_of(simd, TILE_DEPTH + y)))
    }

    /// Steps the middle one of nine tiles into `next`. `around` has each one's number in `tiles`. If
    /// `is_full`, the tiles hold the complement of the live cells.
    #[inline]
    pub fn step_tile(
        &self,
        tiles: &[TileLayer],
        around: &[u32; 9],
        is_full: bool,
        next: &mut [TileLayer],
    ) -> TileChange {
        match &self.method {
            PatchMethod::Totalistic(Kernel::Conway) => {
                dispatch!(self.level, simd => step_totalistic(simd, &Conway, tiles, around, next))
            }
            PatchMethod::Totalistic(Kernel::Other(rule)) => {
                dispatch!(self.level, simd => step_totalistic(simd, rule, tiles, around, next))
            }
            PatchMethod::Banded(stepper) => {
                dispatch!(self.level, simd => step_any(simd, stepper, tiles, around, is_full, next))
            }
            PatchMethod::Lookup(_) => unreachable!("a rule table is not stepped in small tiles"),
        }
    }
}

#[inline(always)]
fn step_totalistic<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    tiles: &[TileLayer],
    around: &[u32; 9],
    next: &mut [TileLayer],
) -> TileChange {
    let mut patch = join(simd, |side| &tiles[around[side] as usize]);
    step_interleaved(simd, rule, &mut patch.0, TILE_DEPTH);
    next[0] = patch;
    trim(simd, &mut next[..1], &tiles[around[4] as usize..][..1])
}

#[inline(always)]
fn step_any<S: Simd>(
    simd: S,
    stepper: &Stepper,
    tiles: &[TileLayer],
    around: &[u32; 9],
    is_full: bool,
    next: &mut [TileLayer],
) -> TileChange {
    let (layers, background) = (next.len(), if is_full { !0 } else { 0 });
    for (plane, rows) in next.iter_mut().enumerate() {
        let patch = join(simd, |side| &tiles[around[side] as usize * layers + plane]);
        (0..SIDE).for_each(|row| rows.0[row] = patch.0[word_of(simd, row)] ^ background);
    }
    step_banded(
        simd,
        stepper,
        bytemuck::cast_slice_mut(next),
        TILE_DEPTH,
        TILE_DEPTH..SIDE - TILE_DEPTH,
    );
    for patch in next.iter_mut() {
        let rows = patch.0;
        (0..SIDE).for_each(|row| patch.0[word_of(simd, row)] = rows[row] ^ background);
    }
    trim(simd, next, &tiles[around[4] as usize * layers..][..layers])
}

#[inline(always)]
fn load<S: Simd>(simd: S, plane: &TileLayer, vector: usize) -> S::u64s {
    S::u64s::from_slice(simd, &plane.0[vector * S::u64s::LEN..][..S::u64s::LEN])
}

#[inline(always)]
fn store<S: Simd>(plane: &mut TileLayer, vector: usize, words: S::u64s) {
    words.store_slice(&mut plane.0[vector * S::u64s::LEN..][..S::u64s::LEN]);
}

/// A vector of a patch that has this word in some rows, and 0 in the rest.
#[inline(always)]
fn in_rows<S: Simd>(simd: S, vector: usize, rows: Range<usize>, word: u64) -> S::u64s {
    let has = |lane: usize| rows.contains(&(lane * (SIDE / S::u64s::LEN) + vector));
    S::u64s::from_fn(simd, |lane| if has(lane) { !0 } else { 0 }) & S::u64s::splat(simd, word)
}

/// The middle one of nine tiles, with its rim.
#[inline(always)]
fn join<'a, S: Simd>(simd: S, tile: impl Fn(usize) -> &'a TileLayer) -> TileLayer {
    let [north, own, south] =
        [[tile(0), tile(1), tile(2)], [tile(3), tile(4), tile(5)], [tile(6), tile(7), tile(8)]];
    let across = |[west, middle, east]: [&TileLayer; 3], row: usize| {
        let word = word_of(simd, row);
        west.0[word] >> TILE_SIDE | middle.0[word] | east.0[word] << TILE_SIDE
    };
    let mut patch = TileLayer([0; SIDE]);
    let run = SIDE / S::u64s::LEN;
    for vector in 0..run {
        let side = TILE_SIDE as u32;
        let mut words = load(simd, own[0], vector) >> side
            | load(simd, own[1], vector)
            | load(simd, own[2], vector) << side;
        if vector < TILE_DEPTH {
            words |= in_rows(simd, vector, 0..TILE_DEPTH, across(north, TILE_SIDE + vector));
        }
        if let Some(row) = (vector + TILE_DEPTH).checked_sub(run) {
            words |=
                in_rows(simd, vector, SIDE - TILE_DEPTH..SIDE, across(south, TILE_DEPTH + row));
        }
        store::<S>(&mut patch, vector, words);
    }
    patch
}

/// Empties the rim of a stepped patch, and compares it with the tile as it was.
#[inline(always)]
fn trim<S: Simd>(simd: S, patch: &mut [TileLayer], before: &[TileLayer]) -> TileChange {
    let none = S::u64s::splat(simd, 0);
    let (mut top, mut any, mut bottom, mut population) = (none, none, none, none);
    for vector in 0..SIDE / S::u64s::LEN {
        let (mut occupied, mut changed) = (none, none);
        for (plane, before) in patch.iter_mut().zip(before) {
            let words = load(simd, plane, vector)
                & in_rows(simd, vector, TILE_DEPTH..SIDE - TILE_DEPTH, COLUMNS);
            store::<S>(plane, vector, words);
            occupied |= words;
            changed |= words ^ load(simd, before, vector);
        }
        top |= changed & in_rows(simd, vector, 0..2 * TILE_DEPTH, !0);
        any |= changed;
        bottom |= changed & in_rows(simd, vector, TILE_SIDE..SIDE, !0);
        population += occupied.count_ones();
    }
    let of_all_lanes = |words: S::u64s| words.as_slice().iter().fold(0, |any, word| any | word);
    TileChange {
        reach: TileChange::reach_of([of_all_lanes(top), of_all_lanes(any), of_all_lanes(bottom)]),
        population: population.reduce_sum() as u32,
    }
}
