//! Measures the processor's limit: the rate that Life would have if only its gates took any time.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::vector::{MAJORITY, XOR_OF_THREE, has_ternary, ternary};
use crate::util::threads::{self, prelude::*};
use crate::util::time::Instant;

/// Life's instructions for a vector of cells: 16 gates of two inputs, and three for each of the two
/// shifts that four vectors need.
const TWO_INPUT_INSTRUCTIONS: f64 = 17.5;
/// With AVX-512, it takes 8 gates. A shift is counted as one instruction for each vector.
const THREE_INPUT_INSTRUCTIONS: f64 = 9.0;

/// The turns of the loop that is timed. They take some tens of milliseconds.
const TURNS: u32 = 1 << 24;
/// The vectors that the loop changes. With this many, no gate waits for an earlier one's result.
const VECTORS: usize = 14;

/// The cell updates a second, on all cores.
pub fn limit_of_the_processor() -> f64 {
    let level = Level::new();
    let start = Instant::now();
    let on_one_core = |_| dispatch!(level, simd => updates_worth_of_gates(simd));
    let updates: f64 = (0..threads::count()).into_par_iter().with_max_len(1).map(on_one_core).sum();
    updates / start.elapsed().as_secs_f64()
}

/// Runs many gates, and returns the cell updates for which Life needs as many instructions.
#[inline(always)]
fn updates_worth_of_gates<S: Simd>(simd: S) -> f64 {
    let gates = run_gates(simd);
    let instructions =
        if has_ternary(simd) { THREE_INPUT_INSTRUCTIONS } else { TWO_INPUT_INSTRUCTIONS };
    gates / instructions * (S::u64s::LEN as f64 * f64::from(u64::BITS))
}

/// Changes each of some vectors again and again, and returns the number of gates. The gates' other
/// inputs never change, which is the case that a processor runs the fastest.
#[inline(always)]
fn run_gates<S: Simd>(simd: S) -> f64 {
    let mut vectors = black_box([S::u64s::splat(simd, 0); VECTORS]);
    let [first, second, third, fourth] = black_box([S::u64s::splat(simd, 0); 4]);
    for _ in 0..TURNS {
        for vector in &mut vectors {
            *vector = if has_ternary(simd) {
                ternary::<S, { MAJORITY as i32 }>(simd, [*vector, first, second])
            } else {
                *vector | first
            };
        }
        for vector in &mut vectors {
            *vector = if has_ternary(simd) {
                ternary::<S, { XOR_OF_THREE as i32 }>(simd, [*vector, third, fourth])
            } else {
                *vector ^ second
            };
        }
    }
    black_box(vectors);
    f64::from(TURNS) * (2 * VECTORS) as f64
}
