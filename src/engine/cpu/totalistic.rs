//! One generation of a rule that only counts neighbours, with all its temporaries in registers.

use fearless_simd::prelude::*;

use super::tile::{Row, STREAM};
use super::vector::{four_cells, has_ternary, load, store, sum, ternary, two_sums};
use crate::rule::ByTotal;
use crate::rule::life::{self, Sum, ThreeInputs};

/// Says whether a cell lives from the sums of three rows, its own among the first two.
pub trait TotalisticRule {
    fn lives<S: Simd>(&self, simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s;
}

/// How the cells of a row lie in its words.
pub trait RowLayout: Copy {
    /// As [`four_cells`].
    fn four_cells<S: Simd, const HALF: usize>(
        self,
        simd: S,
        row: &Row,
        word: usize,
    ) -> [S::u64s; 4];
}

/// A tile's rows, in which a stream runs on from each word into the next.
#[derive(Clone, Copy)]
pub struct Wide;

impl RowLayout for Wide {
    #[inline(always)]
    fn four_cells<S: Simd, const HALF: usize>(
        self,
        simd: S,
        row: &Row,
        word: usize,
    ) -> [S::u64s; 4] {
        four_cells::<S, HALF>(simd, row, word)
    }
}

/// A [`TotalisticRule`]. It is an enum so that each kind gets a loop of its own.
pub enum Kernel {
    Conway,
    Other(Polynomial),
}

impl Kernel {
    /// Steps the first `words` of each stream. `from` has one more row than `to` at each end.
    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        layout: impl RowLayout,
        from: &[Row],
        to: &mut [Row],
        words: usize,
    ) {
        match self {
            Self::Conway => step(simd, &Conway, layout, from, to, words),
            Self::Other(rule) => step(simd, rule, layout, from, to, words),
        }
    }
}

#[inline(always)]
fn step<S: Simd>(
    simd: S,
    rule: &impl TotalisticRule,
    layout: impl RowLayout,
    from: &[Row],
    to: &mut [Row],
    words: usize,
) {
    // `vectorize` makes this a separate function, so that it can use all the registers.
    simd.vectorize(
        #[inline(always)]
        || {
            for word in (0..STREAM).step_by(S::u64s::LEN).filter(|&word| word < words) {
                walk::<S, 0>(simd, rule, layout, from, to, word);
                walk::<S, 1>(simd, rule, layout, from, to, word);
            }
        },
    );
}

/// Walks down a vector of two streams, two rows at a time: as much as sixteen registers hold.
#[inline(always)]
fn walk<S: Simd, const HALF: usize>(
    simd: S,
    rule: &impl TotalisticRule,
    layout: impl RowLayout,
    from: &[Row],
    to: &mut [Row],
    word: usize,
) {
    let word = word.min(STREAM - S::u64s::LEN);
    let at = [2 * HALF * STREAM + word, (2 * HALF + 1) * STREAM + word];
    let mut above = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[0], word));
    let mut upper = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[1], word));
    let (pairs, odd) = to.as_chunks_mut::<2>();
    for (to, from) in pairs.iter_mut().zip(from[1..].windows(3).step_by(2)) {
        let lower = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[1], word));
        let below = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[2], word));
        for k in 0..2 {
            let first =
                rule.lives(simd, [upper[k], lower[k], above[k]], load(simd, &from[0], at[k]));
            let second =
                rule.lives(simd, [upper[k], lower[k], below[k]], load(simd, &from[1], at[k]));
            store::<S>(&mut to[0], at[k], first);
            store::<S>(&mut to[1], at[k], second);
        }
        (above, upper) = (lower, below);
    }
    if let ([to], [.., own, last]) = (odd, from) {
        let lower = two_sums(simd, layout.four_cells::<S, HALF>(simd, last, word));
        for k in 0..2 {
            store::<S>(
                to,
                at[k],
                rule.lives(simd, [upper[k], lower[k], above[k]], load(simd, own, at[k])),
            );
        }
    }
}

/// Any Life-like rule, as a polynomial over GF(2) in the cell and the digits of its block's total.
pub struct Polynomial {
    /// The factor of each product of the higher digits: none, 2, 4, 2 and 4, and 8.
    factors: [Factor; 5],
}

/// A function of the cell and the total's lowest digit.
#[derive(Clone, Copy)]
struct Factor {
    /// A word of zeros or of ones.
    constant: u64,
    /// Bits for its other terms: the cell, the digit, and their product.
    terms: u8,
}

impl Polynomial {
    pub fn new(by_total: &ByTotal) -> Self {
        // A coefficient is the parity of the table over all the rows that its variables cover.
        let coefficient = |row: usize| {
            let covered = (0..=row).filter(|other| other & !row == 0);
            let parity =
                covered.filter(|other| by_total[other % 2][other / 2] == Some(true)).count() % 2;
            parity as u8
        };
        let factor = |high: usize| Factor {
            constant: u64::MAX * u64::from(coefficient(4 * high)),
            terms: (1..4).map(|low| coefficient(4 * high + low) << (low - 1)).sum(),
        };
        Self { factors: std::array::from_fn(factor) }
    }
}

impl Factor {
    /// Its value, given all eight functions of the cell and the digit that have no constant term.
    #[inline(always)]
    fn among<S: Simd>(self, simd: S, all: &[S::u64s; 8]) -> S::u64s {
        all[usize::from(self.terms & 7)] ^ S::u64s::splat(simd, self.constant)
    }
}

impl TotalisticRule for Polynomial {
    #[inline(always)]
    fn lives<S: Simd>(&self, simd: S, [a, b, c]: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
        let [ones, carry] = sum(simd, [a[0], b[0], c[0]]);
        let [high, higher] = sum(simd, [a[1], b[1], c[1]]);
        let (twos, fours, eights) = (carry ^ high, (carry & high) ^ higher, carry & high & higher);
        // Computing every possible factor and selecting by index takes fewer gates than masks do.
        let none = S::u64s::splat(simd, 0);
        let all = [
            none,
            alive,
            ones,
            alive ^ ones,
            alive & ones,
            alive & !ones,
            !alive & ones,
            alive | ones,
        ];
        let [by_one, by_two, by_four, by_six, by_eight] = self.factors;
        let under_four = by_one.among(simd, &all) ^ (twos & by_two.among(simd, &all));
        let from_four = by_four.among(simd, &all) ^ (twos & by_six.among(simd, &all));
        under_four ^ (fours & from_four) ^ (eights & by_eight.among(simd, &all))
    }
}

/// Conway's rule, in half of a polynomial's gates.
pub struct Conway;

impl TotalisticRule for Conway {
    #[inline(always)]
    fn lives<S: Simd>(&self, simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
        if has_ternary(simd) {
            life::next_by_three_inputs(Gates(simd), sums, alive)
        } else {
            life::next(life::pair(sums[0], sums[1]), sums[2], alive)
        }
    }
}

/// Three-input gates on vectors.
#[derive(Clone, Copy)]
struct Gates<S>(S);

impl<S: Simd> ThreeInputs<S::u64s> for Gates<S> {
    #[inline(always)]
    fn gate<const TABLE: i32>(self, inputs: [S::u64s; 3]) -> S::u64s {
        ternary::<S, TABLE>(self.0, inputs)
    }
}
