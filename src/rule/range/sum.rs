//! A range rule's count as a few terms of running sums, whatever the neighbourhood's area.
//!
//! Let `P` be the running sum of the cells' values along each row, and `S` the running sum of `P`
//! down each column. A weighted sum of cells is a sum of `P` at the places where the weight changes
//! along a row, and a sum of `S` at the corners of those places. A square has four corners.

use super::rule::{Counts, RangeRule};

/// A running sum at an offset from the cell, and its factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub x: i32,
    pub y: i32,
    pub factor: i32,
}

/// What the engines compute for a range rule. Their *total* differs from the rule's count by an
/// amount that depends only on the cell's own state, and the spans here allow for that.
#[derive(Clone, Debug)]
pub struct RangeSum {
    pub range: u32,
    /// The total as terms of `P`. Their `x` reaches one cell further west than the range.
    pub across: Vec<Term>,
    /// The total as terms of `S`. As terms of `P`, they give its change from the row above.
    pub corners: Vec<Term>,
    /// Each state's value, or `None` if state 1 counts 1 and no other counts. State 0 counts 0.
    pub values: Option<Vec<i32>>,
    /// The least and the greatest total.
    pub totals: [i64; 2],
    /// The first and last total of each span in which a dead cell is born.
    pub birth: Vec<[i64; 2]>,
    /// The first and last total of each span in which a live cell survives.
    pub survival: Vec<[i64; 2]>,
}

/// Whether a rule has more than so many terms, of both kinds together. It stops counting there.
pub(super) fn has_more_terms_than(rule: &RangeRule, limit: usize) -> bool {
    rule.across_terms().chain(rule.corner_terms()).nth(limit).is_some()
}

impl RangeRule {
    pub fn sum(&self) -> RangeSum {
        // The total differs from the count in two ways. Values are shifted so that state 0 counts 0,
        // which takes the count of empty space off every total. And the centre has the weight that
        // continues the shape, which adds to a live cell's total.
        let dead_value = self.value(0);
        let values: Vec<i32> =
            (0..self.states).map(|state| self.value(state as u8) - dead_value).collect();
        let count_of_empty_space = i64::from(dead_value) * self.weights().sum::<i64>();
        let extra_centre = i64::from((self.shape_weight(0, 0) - self.weight(0, 0)) * values[1]);

        let [least, greatest] = self.extreme_totals(&values);
        let as_totals = |counts: &Counts, shift: i64| {
            let shifted = counts.iter().map(|span| [span.start() + shift, span.end() + shift]);
            let reachable = shifted.map(|[first, last]| [first.max(least), last.min(greatest)]);
            reachable.filter(|[first, last]| first <= last).collect()
        };
        RangeSum {
            range: self.range(),
            across: self.across_terms().collect(),
            corners: self.corner_terms().collect(),
            totals: [least, greatest],
            birth: as_totals(&self.birth, -count_of_empty_space),
            survival: as_totals(&self.survival, extra_centre - count_of_empty_space),
            values: (!self.shape.multipliers().is_empty()).then_some(values),
        }
    }

    /// The least and the greatest total of cells that have these values.
    fn extreme_totals(&self, values: &[i32]) -> [i64; 2] {
        let lowest_value = values.iter().copied().min().unwrap_or(0);
        let highest_value = values.iter().copied().max().unwrap_or(0);
        let mut least = 0;
        let mut greatest = 0;
        for (x, y) in self.offsets() {
            // A weight may be negative.
            let weight = self.shape_weight(x, y);
            least += i64::from((weight * lowest_value).min(weight * highest_value));
            greatest += i64::from((weight * lowest_value).max(weight * highest_value));
        }
        [least, greatest]
    }

    fn across_terms(&self) -> impl Iterator<Item = Term> {
        self.terms(|x, y| self.change_across(x, y))
    }

    fn corner_terms(&self) -> impl Iterator<Item = Term> {
        self.terms(|x, y| self.change_across(x, y) - self.change_across(x, y + 1))
    }

    /// A term at each offset whose factor is not 0.
    fn terms(&self, factor: impl Fn(i32, i32) -> i32) -> impl Iterator<Item = Term> {
        let span = -self.range - 1..=self.range;
        let offsets = span.clone().flat_map(move |y| span.clone().map(move |x| (x, y)));
        offsets.map(move |(x, y)| Term { x, y, factor: factor(x, y) }).filter(|t| t.factor != 0)
    }

    /// How much more a cell weighs than the one to its east.
    fn change_across(&self, x: i32, y: i32) -> i32 {
        self.shape_weight(x, y) - self.shape_weight(x + 1, y)
    }

    /// The weight with no hole at the centre, which would add four corners.
    fn shape_weight(&self, x: i32, y: i32) -> i32 {
        self.shape.weight(self.range, x, y)
    }
}
