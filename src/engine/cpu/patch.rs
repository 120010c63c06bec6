//! Steps a square of 64x64 cells by up to 16 generations, after which its middle 32x32 are right.
//! The plane's engines do all their stepping here.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::stepper::{Stepper, kernel_for};
use super::tile::Row;
use super::totalistic::{Conway, Kernel, TotalisticRule};
use super::vector::sum;
use super::{patch_lookup, scratch};
use crate::grid::texel;
use crate::rule::life::Sum;
use crate::rule::{Lookup, Rule};

pub const SIDE: usize = 64;
/// The most generations in one call, and the cells around the middle.
pub const PATCH_DEPTH: u32 = 16;
pub const MIDDLE: Range<usize> = PATCH_DEPTH as usize..SIDE - PATCH_DEPTH as usize;

/// One plane of a patch: a word for each row, with the leftmost cell in its lowest bit.
pub type PatchLayer = [u64; SIDE];

pub struct PatchStepper {
    pub(super) level: Level,
    pub(super) method: PatchMethod,
}

pub(super) enum PatchMethod {
    /// A two-state rule that only counts neighbours, and under which empty space stays empty.
    Totalistic(Kernel),
    /// Any other circuit, by a grid's stepper: see [`step_banded`].
    Banded(Stepper),
    Lookup(&'static Lookup),
}

impl PatchStepper {
    pub fn new(rule: Rule, level: Level) -> Self {
        let method = match kernel_for(rule).filter(|_| rule.is_plain() && !rule.births_on_zero()) {
            Some(kernel) => PatchMethod::Totalistic(kernel),
            None => match Stepper::new(rule, level) {
                Stepper::Lookup(lookup) => PatchMethod::Lookup(lookup),
                Stepper::Range(..) => unreachable!("a range rule is not stepped in patches"),
                stepper => PatchMethod::Banded(stepper),
            },
        };
        Self { level, method }
    }

    pub fn step(&self, layers: &mut [PatchLayer], generations: u32) {
        let generations = generations as usize;
        dispatch!(self.level, simd => match &self.method {
            PatchMethod::Totalistic(Kernel::Conway) => step_totalistic(simd, &Conway, &mut layers[0], generations),
            PatchMethod::Totalistic(Kernel::Other(rule)) => step_totalistic(simd, rule, &mut layers[0], generations),
            PatchMethod::Banded(stepper) => step_banded(simd, stepper, layers, generations, MIDDLE),
            PatchMethod::Lookup(lookup) => patch_lookup::step(lookup, layers, generations),
        });
    }
}

/// Steps only the rows that can both have cells and reach the middle, and finds those again halfway.
#[inline(always)]
fn step_totalistic<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    rows: &mut PatchLayer,
    mut remaining: usize,
) {
    while remaining > 0 {
        let length = remaining.min(PATCH_DEPTH as usize / 2);
        let needed = MIDDLE.start - remaining..MIDDLE.end + remaining;
        let mut occupied = 0u64;
        for (y, &row) in rows.iter().enumerate() {
            occupied |= u64::from(row != 0) << y;
        }
        occupied &= !0 << needed.start & !0 >> (SIDE - needed.end);
        if occupied == 0 {
            return;
        }
        let top = (occupied.trailing_zeros() as usize).saturating_sub(length).max(needed.start);
        let bottom = (occupied.ilog2() as usize + 1 + length).min(needed.end);
        let count = (bottom - top).next_multiple_of(2 * S::u64s::LEN);
        let top = top.min(SIDE - count);
        step_rows(simd, rule, &mut rows[top..top + count], length);
        remaining -= length;
    }
}

/// Steps some rows as if all around them were dead. Each lane takes an equal run of them, so the
/// row below is the same lane of the next vector.
#[inline(always)]
fn step_rows<S: Simd>(simd: S, rule: &impl TotalisticRule, rows: &mut [u64], generations: usize) {
    let (lanes, run) = (S::u64s::LEN, rows.len() / S::u64s::LEN);
    let mut words = [0; SIDE];
    let words = &mut words[..rows.len()];
    for (index, vector) in words.chunks_exact_mut(lanes).enumerate() {
        S::u64s::from_fn(simd, |lane| rows[lane * run + index]).store_slice(vector);
    }
    step_interleaved(simd, rule, words, generations);
    for (index, vector) in words.chunks_exact(lanes).enumerate() {
        for (lane, &word) in vector.iter().enumerate() {
            rows[lane * run + index] = word;
        }
    }
}

/// The same for rows that are already in the order of the lanes.
#[inline(always)]
pub(super) fn step_interleaved<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    words: &mut [u64],
    generations: usize,
) {
    let lanes = S::u64s::LEN;
    for _ in 0..generations {
        let mut own = S::u64s::from_slice(simd, &words[..lanes]);
        let last = S::u64s::from_slice(simd, &words[words.len() - lanes..]);
        let past_the_last = own.shift_elements_left::<1>(0);
        let (mut above, mut upper) =
            (line(simd, last.shift_elements_right::<1>(0)), line(simd, own));
        let mut rest = &mut *words;
        while let Some((pair, after)) = rest.split_at_mut_checked(2 * lanes) {
            let second = S::u64s::from_slice(simd, &pair[lanes..]);
            let third = match after.get(..lanes) {
                Some(third) => S::u64s::from_slice(simd, third),
                None => past_the_last,
            };
            let (lower, below) = (line(simd, second), line(simd, third));
            rule.lives(simd, [upper, lower, above], own).store_slice(&mut pair[..lanes]);
            rule.lives(simd, [upper, lower, below], second).store_slice(&mut pair[lanes..]);
            (above, upper, own, rest) = (lower, below, third, after);
        }
    }
}

/// Each cell's sum with its two neighbours in the row.
#[inline(always)]
fn line<S: Simd>(simd: S, cells: S::u64s) -> Sum<S::u64s> {
    sum(simd, [cells << 1, cells >> 1, cells])
}

/// Rows in a band. The 16 bands lie side by side, to fill the wide rows that a `Stepper` takes.
const BAND: usize = 4;
const BANDS: usize = SIDE / BAND;

/// A scratch row as its four streams, of which each band has 16 bits.
#[inline(always)]
fn streams(row: &mut Row) -> &mut [[u16; 2 * BANDS]; 4] {
    bytemuck::cast_mut(row)
}

/// Steps a patch with a grid's [`Stepper`]. Only the `wanted_rows` are copied back.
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
    let working = scratch::plane(layers.len());
    buffer.resize(buffer.len().max(working + stepper.working_rows()), Row::default());
    for (plane, rows) in layers.iter().enumerate() {
        for (y, &row) in rows.iter().enumerate() {
            let parts: [u16; 4] = bytemuck::cast(texel::interleave(row));
            for (stream, part) in
                streams(&mut buffer[scratch::plane(plane) + 1 + y % BAND]).iter_mut().zip(parts)
            {
                stream[y / BAND] = part;
            }
        }
    }
    for generation in 1..=generations {
        // Above each band goes the last row of the one before it, and below it the next one's first.
        let [above, first, .., last, below] =
            &mut buffer[scratch::sheet(generation - 1)..][..BAND + 2]
        else {
            unreachable!("a band has several rows")
        };
        for stream in 0..4 {
            streams(above)[stream][1..=BANDS].copy_from_slice(&streams(last)[stream][..BANDS]);
            streams(below)[stream][..BANDS].copy_from_slice(&streams(first)[stream][1..=BANDS]);
        }
        stepper.step(simd, &mut buffer, working, generation, 1..BAND + 1, BANDS / 4);
    }
    for (plane, rows) in layers.iter_mut().enumerate() {
        for y in wanted_rows.clone() {
            let row = streams(
                &mut buffer[scratch::plane(plane) + scratch::sheet(generations) + 1 + y % BAND],
            );
            rows[y] =
                texel::deinterleave(bytemuck::cast(row.each_ref().map(|stream| stream[y / BAND])));
        }
    }
    SCRATCH.set(buffer);
}
