//! Steps a patch of 64x64 cells by up to 16 generations, after which its middle 32x32 are right.
//! The plane's engines do all their stepping here.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::patch_layout::{MIDDLE, PATCH_DEPTH, PATCH_SIDE, PatchLayer, mask_of, reaching};
use super::patch_lookup;
use super::scratch::{layer_start, sheet_start};
use super::stepper::Stepper;
use super::tile::{Row, STREAMS};
use super::totalistic::{Conway, TotalisticRule, TotalisticStepper};
use super::vector::sum;
use crate::grid::texel;
use crate::rule::life::Sum;
use crate::rule::{Lookup, Rule};

/// Steps patches under one rule, which must not be a range rule.
pub struct PatchStepper {
    pub(super) level: Level,
    pub(super) method: PatchMethod,
}

pub(super) enum PatchMethod {
    /// A two-state rule that only counts neighbours, and under which empty space stays empty.
    Totalistic(TotalisticStepper),
    /// Any other circuit, by a grid's stepper: see [`step_banded`].
    Banded(Stepper),
    /// A rule of many states, a cell at a time.
    Lookup(Arc<Lookup>),
}

impl PatchStepper {
    pub fn new(rule: Rule, level: Level) -> Self {
        let method = match TotalisticStepper::for_rule(rule) {
            Some(totalistic) if rule.is_plain() && !rule.births_on_zero() => {
                PatchMethod::Totalistic(totalistic)
            }
            _ => match Stepper::new(rule, level) {
                Stepper::Lookup(lookup) => PatchMethod::Lookup(lookup),
                Stepper::Range(..) => unreachable!("a range rule is not stepped in patches"),
                stepper => PatchMethod::Banded(stepper),
            },
        };
        Self { level, method }
    }

    /// The vector instructions that it uses.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Steps a patch in place by up to [`PATCH_DEPTH`] generations. Only its middle is then right.
    pub fn step(&self, layers: &mut [PatchLayer], generations: u32) {
        self.step_for_rows(layers, generations as usize, MIDDLE);
    }

    /// Steps a patch in place, after which all is right but a rim of one cell for each generation.
    /// The rule must be a circuit.
    pub fn step_whole(&self, layers: &mut [PatchLayer], generations: usize) {
        self.step_for_rows(layers, generations, generations..PATCH_SIDE - generations);
    }

    fn step_for_rows(&self, layers: &mut [PatchLayer], generations: usize, wanted: Range<usize>) {
        dispatch!(self.level, simd => match &self.method {
            PatchMethod::Totalistic(TotalisticStepper::Conway) => {
                step_totalistic(simd, &Conway, &mut layers[0], generations, wanted)
            }
            PatchMethod::Totalistic(TotalisticStepper::Other(rule)) => {
                step_totalistic(simd, rule, &mut layers[0], generations, wanted)
            }
            PatchMethod::Banded(stepper) => step_banded(simd, stepper, layers, generations, wanted),
            PatchMethod::Lookup(lookup) => patch_lookup::step(lookup, layers, generations),
        });
    }
}

/// Steps only the rows that can both have cells and affect the `wanted` rows. They are found
/// again halfway, when fewer can affect those.
#[inline(always)]
fn step_totalistic<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    rows: &mut PatchLayer,
    mut remaining: usize,
    wanted: Range<usize>,
) {
    while remaining > 0 {
        let length = remaining.min(PATCH_DEPTH as usize / 2);
        let needed = reaching(wanted.clone(), remaining);
        let mut occupied_rows = 0u64;
        for (y, &row) in rows.iter().enumerate() {
            occupied_rows |= u64::from(row != 0) << y;
        }
        occupied_rows &= mask_of(&needed);
        if occupied_rows == 0 {
            return;
        }
        // Cells spread by at most one row in each generation.
        let top =
            (occupied_rows.trailing_zeros() as usize).saturating_sub(length).max(needed.start);
        let bottom = (occupied_rows.ilog2() as usize + 1 + length).min(needed.end);
        // The rows are stepped two vectors at a time.
        let count = (bottom - top).next_multiple_of(2 * S::u64s::LEN);
        let top = top.min(PATCH_SIDE - count);
        step_rows(simd, rule, &mut rows[top..top + count], length);
        remaining -= length;
    }
}

/// Steps some rows as if all around them were dead, by putting them in lane order and back.
#[inline(always)]
fn step_rows<S: Simd>(simd: S, rule: &impl TotalisticRule, rows: &mut [u64], generations: usize) {
    let lanes = S::u64s::LEN;
    let rows_per_lane = rows.len() / lanes;
    let mut words = [0; PATCH_SIDE];
    let words = &mut words[..rows.len()];
    for (index, vector) in words.chunks_exact_mut(lanes).enumerate() {
        S::u64s::from_fn(simd, |lane| rows[lane * rows_per_lane + index]).store_slice(vector);
    }
    step_in_lane_order(simd, rule, words, generations);
    for (index, vector) in words.chunks_exact(lanes).enumerate() {
        for (lane, &word) in vector.iter().enumerate() {
            rows[lane * rows_per_lane + index] = word;
        }
    }
}

/// Steps an even number of vectors of rows, as if all around them were dead.
///
/// The rows are in *lane order*: each lane has an equal run of them, so the row below any row is in
/// the same lane of the next vector. Only at the ends of the runs is a neighbour in another lane.
#[inline(always)]
pub(super) fn step_in_lane_order<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    words: &mut [u64],
    generations: usize,
) {
    let lanes = S::u64s::LEN;
    for _ in 0..generations {
        let mut first = S::u64s::from_slice(simd, &words[..lanes]);
        let last = S::u64s::from_slice(simd, &words[words.len() - lanes..]);
        // Each turn steps two vectors, `first` and `second`, whose sums are `upper` and `lower`.
        let mut upper = row_sums(simd, first);
        let below_the_last =
            [upper[0].shift_elements_left::<1>(0), upper[1].shift_elements_left::<1>(0)];
        let [low, high] = row_sums(simd, last);
        let mut above = [low.shift_elements_right::<1>(0), high.shift_elements_right::<1>(0)];
        let mut rest = &mut *words;
        while let Some((pair, after)) = rest.split_at_mut_checked(2 * lanes) {
            let second = S::u64s::from_slice(simd, &pair[lanes..]);
            let lower = row_sums(simd, second);
            let mut third = second;
            let mut below = below_the_last;
            if let Some(words) = after.get(..lanes) {
                third = S::u64s::from_slice(simd, words);
                below = row_sums(simd, third);
            }
            rule.lives(simd, [upper, lower, above], first).store_slice(&mut pair[..lanes]);
            rule.lives(simd, [upper, lower, below], second).store_slice(&mut pair[lanes..]);
            (above, upper) = (lower, below);
            first = third;
            rest = after;
        }
    }
}

/// Each cell's sum with its two neighbours in the row.
#[inline(always)]
fn row_sums<S: Simd>(simd: S, cells: S::u64s) -> Sum<S::u64s> {
    sum(simd, [cells << 1, cells >> 1, cells])
}

/// The rows in each band of a patch.
const BAND_ROWS: usize = 4;
const BANDS: usize = PATCH_SIDE / BAND_ROWS;
/// The words of each stream that the bands take, at 16 bits each.
const BAND_WORDS: usize = BANDS / 4;

/// A scratch row as its four streams, of which each band has 16 bits. The bands fill the first
/// half.
#[inline(always)]
fn band_streams(row: &mut Row) -> &mut [[u16; 2 * BANDS]; STREAMS] {
    bytemuck::cast_mut(row)
}

/// Steps a patch with a grid's [`Stepper`]. Only the `wanted_rows` are copied back.
///
/// A `Stepper` takes rows that are far wider than a patch. So the patch is cut into 16 bands, which
/// lie side by side in rows 1 to 4 of a sheet. Each band's ends meet its neighbours' wrongly, but
/// that spoils no more cells than the patch's edges do anyway.
#[inline(always)]
pub(super) fn step_banded<S: Simd>(
    simd: S,
    stepper: &Stepper,
    layers: &mut [PatchLayer],
    generations: usize,
    wanted_rows: Range<usize>,
) {
    thread_local!(static SCRATCH: RefCell<Vec<Row>> = const { RefCell::new(Vec::new()) });
    let mut buffer = SCRATCH.take();
    let working = layer_start(layers.len());
    buffer.resize(buffer.len().max(working + stepper.working_rows()), Row::default());
    for (layer, rows) in layers.iter().enumerate() {
        for (y, &row) in rows.iter().enumerate() {
            let parts: [u16; STREAMS] = bytemuck::cast(texel::interleave(row));
            let streams = band_streams(&mut buffer[layer_start(layer) + 1 + y % BAND_ROWS]);
            for (stream, part) in streams.iter_mut().zip(parts) {
                stream[y / BAND_ROWS] = part;
            }
        }
    }
    for generation in 1..=generations {
        // Above each band goes the last row of the band before it, and below each band goes the
        // first row of the band after it.
        let [above, first, .., last, below] =
            &mut buffer[sheet_start(generation - 1)..][..BAND_ROWS + 2]
        else {
            unreachable!("a band has several rows")
        };
        for stream in 0..STREAMS {
            band_streams(above)[stream][1..=BANDS]
                .copy_from_slice(&band_streams(last)[stream][..BANDS]);
            band_streams(below)[stream][..BANDS]
                .copy_from_slice(&band_streams(first)[stream][1..=BANDS]);
        }
        stepper.step(simd, &mut buffer, working, generation, 1..BAND_ROWS + 1, BAND_WORDS);
    }
    for (layer, rows) in layers.iter_mut().enumerate() {
        let first_row = layer_start(layer) + sheet_start(generations) + 1;
        for y in wanted_rows.clone() {
            let streams = band_streams(&mut buffer[first_row + y % BAND_ROWS]);
            let parts = streams.each_ref().map(|stream| stream[y / BAND_ROWS]);
            rows[y] = texel::deinterleave(bytemuck::cast(parts));
        }
    }
    SCRATCH.set(buffer);
}
