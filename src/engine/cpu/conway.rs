//! One generation of Conway's rule on a block of rows, with all its working in registers.

use fearless_simd::prelude::*;

use super::board::{Row, STREAM};
use super::vector::{four_cells, has_ternary, load, store, ternary, two_sums};
use crate::rule::life::{self, Sum};

/// Steps the first `words` of each stream. `from` has one more row than `to` at each end.
#[inline(always)]
pub fn step<S: Simd>(simd: S, from: &[Row], to: &mut [Row], words: usize) {
    for word in (0..STREAM).step_by(S::u64s::LEN).filter(|&word| word < words) {
        walk::<S, 0>(simd, from, to, word);
        walk::<S, 1>(simd, from, to, word);
    }
}

/// Walks down a vector of two streams, two rows at a time: as much as sixteen registers hold.
#[inline(always)]
fn walk<S: Simd, const HALF: usize>(simd: S, from: &[Row], to: &mut [Row], word: usize) {
    let word = word.min(STREAM - S::u64s::LEN);
    let mut above = two_sums(simd, four_cells::<S, HALF>(simd, &from[0], word));
    let mut upper = two_sums(simd, four_cells::<S, HALF>(simd, &from[1], word));
    let (pairs, odd) = to.as_chunks_mut::<2>();
    for (to, from) in pairs.iter_mut().zip(from[1..].windows(3).step_by(2)) {
        let lower = two_sums(simd, four_cells::<S, HALF>(simd, &from[1], word));
        for k in 0..2 {
            let at = (2 * HALF + k) * STREAM + word;
            let alive = load(simd, &from[0], at);
            store::<S>(&mut to[0], at, next(simd, [upper[k], lower[k], above[k]], alive));
        }
        let below = two_sums(simd, four_cells::<S, HALF>(simd, &from[2], word));
        for k in 0..2 {
            let at = (2 * HALF + k) * STREAM + word;
            let alive = load(simd, &from[1], at);
            store::<S>(&mut to[1], at, next(simd, [upper[k], lower[k], below[k]], alive));
        }
        (above, upper) = (lower, below);
    }
    if let ([to], [.., own, last]) = (odd, from) {
        let lower = two_sums(simd, four_cells::<S, HALF>(simd, last, word));
        for k in 0..2 {
            let at = (2 * HALF + k) * STREAM + word;
            store::<S>(to, at, next(simd, [upper[k], lower[k], above[k]], load(simd, own, at)));
        }
    }
}

/// A cell's next state from the sums of three rows, its own among the first two.
#[inline(always)]
fn next<S: Simd>(simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
    if has_ternary(simd) {
        next_by_ternary(simd, sums, alive)
    } else {
        life::next(life::pair(sums[0], sums[1]), sums[2], alive)
    }
}

/// The same in six three-input gates a cell, found by the same kind of search as [`life::next`].
#[inline(always)]
fn next_by_ternary<S: Simd>(simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
    let [[low_1, high_1], [low_2, high_2], [low_3, high_3]] = sums;
    // These four depend on the first two rows alone, and so serve two cells.
    let lows_agree = !(low_1 ^ low_2);
    let lean = ternary::<S, 0x6a>(simd, [low_2, low_1, high_2]);
    let tilt = ternary::<S, 0x36>(simd, [lean, high_1, lean]);
    let mixed = ternary::<S, 0x7e>(simd, [high_1, high_2, tilt]);

    let by_highs = ternary::<S, 0x2c>(simd, [mixed, high_3, tilt]);
    let by_lows = ternary::<S, 0x34>(simd, [lows_agree, low_3, alive]);
    let by_self = ternary::<S, 0x7b>(simd, [high_3, alive, tilt]);
    ternary::<S, 0x18>(simd, [by_lows, by_highs, by_self])
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::super::vector::{levels, ternary_sum};
    use super::*;

    #[inline(always)]
    fn lives<S: Simd>(simd: S, block: u64, rows: [u64; 3]) -> bool {
        let cell = |index: u64| S::u64s::splat(simd, block >> index & 1);
        let sums =
            rows.map(|row| ternary_sum(simd, [0, 1, 2].map(|column| cell(3 * row + column))));
        next_by_ternary(simd, sums, cell(4))[0] & 1 == 1
    }

    /// Any processor can check the AVX-512 circuit, since `ternary` has a portable form.
    #[test]
    fn the_ternary_circuit_follows_conways_rule() {
        for (level, block) in levels().into_iter().flat_map(|l| (0..512u64).map(move |b| (l, b))) {
            let expected = block.count_ones() == 3 || (block.count_ones() == 4 && block & 16 != 0);
            for rows in [[0, 1, 2], [1, 2, 0]] {
                assert_eq!(dispatch!(level, simd => lives(simd, block, rows)), expected);
            }
        }
    }
}
