//! Steps a tile of 48x48 cells by 8 generations, as a patch whose rim comes from the eight tiles
//! around it.
//!
//! A tile is stored as that patch, with an empty rim. Under a rule that only counts neighbours, its
//! rows stay in the order in which the vector lanes take them.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::patch::{Method, PatchPlane, PatchStepper, SIDE, step_banded, step_interleaved};
use super::totalistic::{Conway, Counting, Kernel};

/// The generations of a step, and the cells of the rim.
pub const TILE_DEPTH: usize = 8;
pub const TILE_SIDE: usize = SIDE - 2 * TILE_DEPTH;
const COLUMNS: u64 = !0 >> (2 * TILE_DEPTH) << TILE_DEPTH;

/// One plane of a tile.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct TilePlane(pub PatchPlane);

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
    pub fn reach_of(columns: [u64; 3]) -> u32 {
        let (west, east) = ((1 << (2 * TILE_DEPTH)) - 1, !0 << TILE_SIDE);
        let [top, any, bottom] = columns.map(|columns| {
            u32::from(columns & west != 0)
                | u32::from(columns != 0) << 1
                | u32::from(columns & east != 0) << 2
        });
        top | any << 3 | bottom << 6
    }
}

/// The word that holds a row of a patch, when so many lanes each take an equal run of rows.
#[inline(always)]
fn word_of(row: usize, lanes: usize) -> usize {
    row % (SIDE / lanes) * lanes + row / (SIDE / lanes)
}

impl PatchStepper {
    /// The word of a [`TilePlane`] that holds each of the tile's rows.
    pub fn tile_rows(&self) -> [usize; TILE_SIDE] {
        let lanes = match self.method {
            Method::Counting(_) => dispatch!(self.level, simd => lanes(simd)),
            _ => 1,
        };
        std::array::from_fn(|y| word_of(TILE_DEPTH + y, lanes))
    }

    /// Steps the middle one of nine tiles into `next`. `around` has the place of each one's first
    /// plane in `tiles`. If `is_full`, the tiles hold the complement of the live cells.
    pub fn step_tile(
        &self,
        tiles: &[TilePlane],
        around: &[u32; 9],
        is_full: bool,
        next: &mut [TilePlane],
    ) -> TileChange {
        dispatch!(self.level, simd => match &self.method {
            Method::Counting(Kernel::Conway) => step_counting(simd, &Conway, tiles, around, next),
            Method::Counting(Kernel::Other(rule)) => step_counting(simd, rule, tiles, around, next),
            Method::Banded(stepper) => {
                let patch: &mut [PatchPlane] = bytemuck::cast_slice_mut(next);
                let background = if is_full { !0 } else { 0 };
                for (plane, words) in patch.iter_mut().enumerate() {
                    *words = join(&tiles[plane..], around, 1).map(|word| word ^ background);
                }
                step_banded(simd, stepper, patch, TILE_DEPTH, TILE_DEPTH..SIDE - TILE_DEPTH);
                patch.as_flattened_mut().iter_mut().for_each(|word| *word ^= background);
                trim(patch, &tiles[around[4] as usize..], 1)
            }
            Method::Lookup(_) => unreachable!("a rule table is not stepped in small tiles"),
        })
    }
}

fn lanes<S: Simd>(_: S) -> usize {
    S::u64s::LEN
}

#[inline(always)]
fn step_counting<S: Simd>(
    simd: S,
    rule: &impl Counting,
    tiles: &[TilePlane],
    around: &[u32; 9],
    next: &mut [TilePlane],
) -> TileChange {
    let mut patch = [join(tiles, around, S::u64s::LEN)];
    step_interleaved(simd, rule, &mut patch[0], TILE_DEPTH);
    let change = trim(&mut patch, &tiles[around[4] as usize..], S::u64s::LEN);
    next[0].0 = patch[0];
    change
}

/// The middle tile with its rim.
#[inline(always)]
fn join(tiles: &[TilePlane], around: &[u32; 9], lanes: usize) -> PatchPlane {
    let planes = around.map(|place| &tiles[place as usize].0);
    let across = |west: usize, word: usize| {
        planes[west][word] >> TILE_SIDE
            | planes[west + 1][word]
            | planes[west + 2][word] << TILE_SIDE
    };
    let mut patch = [0; SIDE];
    for (word, cells) in patch.iter_mut().enumerate() {
        *cells = across(3, word);
    }
    for row in 0..TILE_DEPTH {
        patch[word_of(row, lanes)] = across(0, word_of(row + TILE_SIDE, lanes));
        patch[word_of(SIDE - TILE_DEPTH + row, lanes)] =
            across(6, word_of(TILE_DEPTH + row, lanes));
    }
    patch
}

/// Empties the rim of a stepped patch, and compares it with the tile as it was.
#[inline(always)]
fn trim(patch: &mut [PatchPlane], before: &[TilePlane], lanes: usize) -> TileChange {
    let rows_from = |first: usize, count: usize| {
        let mut mask = [0; SIDE];
        (first..first + count).for_each(|row| mask[word_of(row, lanes)] = COLUMNS);
        mask
    };
    let masks = [
        rows_from(TILE_DEPTH, TILE_DEPTH),
        rows_from(TILE_DEPTH, TILE_SIDE),
        rows_from(TILE_SIDE, TILE_DEPTH),
    ];
    let (mut occupied, mut changed) = ([0; SIDE], [0; SIDE]);
    for (words, before) in patch.iter_mut().zip(before) {
        for word in 0..SIDE {
            words[word] &= masks[1][word];
            occupied[word] |= words[word];
            changed[word] |= words[word] ^ before.0[word];
        }
    }
    let (mut columns, mut population) = ([0; 3], 0);
    for word in 0..SIDE {
        population += u64::from(occupied[word].count_ones());
        for (columns, mask) in columns.iter_mut().zip(&masks) {
            *columns |= changed[word] & mask[word];
        }
    }
    TileChange { reach: TileChange::reach_of(columns), population: population as u32 }
}
