//! One generation of a rule that only counts neighbours, with all its temporaries in registers.
//!
//! Each cell is first added to its west and east neighbours, which gives a two-bit [`Sum`]. Three
//! such sums, from the cell's row and the rows above and below, then decide whether it lives. Every
//! bit of a vector is another cell, so all the arithmetic is done with logic gates.

use fearless_simd::prelude::*;

use super::tile::{Row, STREAM_WORDS};
use super::vector::{four_cells, has_ternary, load, store, sum, ternary, two_sums};
use crate::rule::life::{self, Sum, ThreeInputs};
use crate::rule::{ByTotal, Rule};

/// A rule that only counts neighbours, as gates.
pub trait TotalisticRule {
    /// Which cells live, given the sums of three rows. The cells' own row is the first or the
    /// second.
    fn lives<S: Simd>(&self, simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s;
}

/// How the cells of a row lie in its words.
pub trait RowLayout: Copy {
    /// Four cells side by side, a vector of each, from this word on. The middle two are those of
    /// streams `2 * HALF` and `2 * HALF + 1`, and the others are their west and east neighbours.
    fn four_cells<S: Simd, const HALF: usize>(
        self,
        simd: S,
        row: &Row,
        word: usize,
    ) -> [S::u64s; 4];
}

/// A tile's rows, in which a stream runs on from each word into the next.
#[derive(Clone, Copy)]
pub struct WideLayout;

impl RowLayout for WideLayout {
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

/// Steps rows under a [`TotalisticRule`]. It is an enum so that each kind gets a loop of its own.
pub enum TotalisticStepper {
    Conway,
    Other(Polynomial),
}

impl TotalisticStepper {
    /// The stepper for a rule's births and survivals, if those depend only on a count of
    /// neighbours. It knows nothing of any dying states or ages that the rule has.
    pub fn for_rule(rule: Rule) -> Option<Self> {
        if rule.has_conways_table() {
            return Some(Self::Conway);
        }
        rule.by_total().map(|by_total| Self::Other(Polynomial::new(&by_total)))
    }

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
            for word in (0..STREAM_WORDS).step_by(S::u64s::LEN).filter(|&word| word < words) {
                walk::<S, 0>(simd, rule, layout, from, to, word);
                walk::<S, 1>(simd, rule, layout, from, to, word);
            }
        },
    );
}

/// Steps one vector of two streams, from the top row to the bottom.
///
/// Each turn steps two rows, `upper` and `lower`, which lie between the rows `above` and `below`.
/// The gates that read only `upper` and `lower` serve for both, and the last two rows' sums are the
/// next turn's first two. Two rows of two streams are as much as sixteen registers hold.
#[inline(always)]
fn walk<S: Simd, const HALF: usize>(
    simd: S,
    rule: &impl TotalisticRule,
    layout: impl RowLayout,
    from: &[Row],
    to: &mut [Row],
    word: usize,
) {
    // This changes no word that is passed. It shows the compiler that every load is in bounds.
    let word = word.min(STREAM_WORDS - S::u64s::LEN);
    // Where the vector is in each of the two streams, which `k` counts.
    let at = [2 * HALF * STREAM_WORDS + word, (2 * HALF + 1) * STREAM_WORDS + word];
    let mut above = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[0], word));
    let mut upper = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[1], word));
    let (pairs, left_over) = to.as_chunks_mut::<2>();
    // Each window is the rows `upper`, `lower` and `below`.
    for (to, from) in pairs.iter_mut().zip(from[1..].windows(3).step_by(2)) {
        let lower = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[1], word));
        let below = two_sums(simd, layout.four_cells::<S, HALF>(simd, &from[2], word));
        for k in 0..2 {
            let next_upper =
                rule.lives(simd, [upper[k], lower[k], above[k]], load(simd, &from[0], at[k]));
            let next_lower =
                rule.lives(simd, [upper[k], lower[k], below[k]], load(simd, &from[1], at[k]));
            store::<S>(&mut to[0], at[k], next_upper);
            store::<S>(&mut to[1], at[k], next_lower);
        }
        (above, upper) = (lower, below);
    }
    // An odd number of rows leaves a last one, which is `upper`.
    if let ([to], [.., own, last]) = (left_over, from) {
        let lower = two_sums(simd, layout.four_cells::<S, HALF>(simd, last, word));
        for k in 0..2 {
            let next = rule.lives(simd, [upper[k], lower[k], above[k]], load(simd, own, at[k]));
            store::<S>(to, at[k], next);
        }
    }
}

/// Any Life-like rule, as a polynomial over GF(2), in which XOR adds and AND multiplies.
///
/// Its variables are the cell and the binary digits of the *total*: the live cells among all nine
/// of its 3x3 configuration. Call the digits `ones`, `twos`, `fours` and `eights`. A total is at
/// most 9, so the polynomial is
///
/// ```text
/// f0 + f1 * twos + f2 * fours + f3 * twos * fours + f4 * eights
/// ```
///
/// where each factor `f` is a function of the cell and of `ones`.
pub struct Polynomial {
    factors: [Factor; 5],
}

/// A function of the cell and the total's lowest digit, as a polynomial in those two.
#[derive(Clone, Copy)]
struct Factor {
    /// Its constant term, as a word of zeros or of ones.
    constant: u64,
    /// A bit for each of its other terms, from the lowest: the cell, the digit, and their product.
    terms: u8,
}

impl Polynomial {
    fn new(by_total: &ByTotal) -> Self {
        // A set of variables is a number, with the cell in bit 0 and the total's digits above it.
        let lives = |variables: usize| by_total[variables % 2][variables / 2] == Some(true);
        // The coefficient of a product of variables is the parity of the rule over all their
        // subsets.
        let coefficient = |variables: usize| {
            let subsets = (0..=variables).filter(|subset| subset & !variables == 0);
            (subsets.filter(|&subset| lives(subset)).count() % 2) as u8
        };
        // `high` is the set of the total's higher digits, and `low` that of the cell and `ones`.
        let factor = |high: usize| Factor {
            constant: u64::MAX * u64::from(coefficient(4 * high)),
            terms: (1..4).map(|low| coefficient(4 * high + low) << (low - 1)).sum(),
        };
        Self { factors: std::array::from_fn(factor) }
    }
}

impl Factor {
    /// Its value, given the value of each of the eight possible [`Factor::terms`].
    #[inline(always)]
    fn value<S: Simd>(self, simd: S, by_terms: &[S::u64s; 8]) -> S::u64s {
        by_terms[usize::from(self.terms & 7)] ^ S::u64s::splat(simd, self.constant)
    }
}

impl TotalisticRule for Polynomial {
    #[inline(always)]
    fn lives<S: Simd>(&self, simd: S, [a, b, c]: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
        // The three sums' low bits are added, then their high bits, and then the two results.
        let [ones, carry] = sum(simd, [a[0], b[0], c[0]]);
        let [high, higher] = sum(simd, [a[1], b[1], c[1]]);
        let twos = carry ^ high;
        let fours = (carry & high) ^ higher;
        let eights = carry & high & higher;
        // Computing every possible factor and selecting by index takes fewer gates than masks do.
        let none = S::u64s::splat(simd, 0);
        let by_terms = [
            none,
            alive,
            ones,
            alive ^ ones,
            alive & ones,
            alive & !ones,
            !alive & ones,
            alive | ones,
        ];
        let [f0, f1, f2, f3, f4] = self.factors;
        let without_fours = f0.value(simd, &by_terms) ^ (twos & f1.value(simd, &by_terms));
        let with_fours = f2.value(simd, &by_terms) ^ (twos & f3.value(simd, &by_terms));
        without_fours ^ (fours & with_fours) ^ (eights & f4.value(simd, &by_terms))
    }
}

/// Conway's rule, in half as many gates as its polynomial takes.
pub struct Conway;

impl TotalisticRule for Conway {
    #[inline(always)]
    fn lives<S: Simd>(&self, simd: S, sums: [Sum<S::u64s>; 3], alive: S::u64s) -> S::u64s {
        if has_ternary(simd) {
            life::next_by_mixed_gates(VectorGates(simd), sums, alive)
        } else {
            life::next(life::pair(sums[0], sums[1]), sums[2], alive)
        }
    }
}

/// Three-input gates on vectors.
#[derive(Clone, Copy)]
struct VectorGates<S>(S);

impl<S: Simd> ThreeInputs<S::u64s> for VectorGates<S> {
    #[inline(always)]
    fn gate<const TABLE: i32>(self, inputs: [S::u64s; 3]) -> S::u64s {
        ternary::<S, TABLE>(self.0, inputs)
    }
}
