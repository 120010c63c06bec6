//! A range rule's count as a few terms of running sums, whatever the neighbourhood's area.
//!
//! Let `P` be the running sum of the cells' values along each row, and `S` the running sum of `P`
//! down each column. A weighted sum of cells is a sum of `P` at the places where the weight changes
//! along a row, and a sum of `S` at the corners of those places. A square has four corners.

use super::{Counts, RangeRule};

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
    /// The same for a live cell's survival.
    pub survival: Vec<[i64; 2]>,
}

impl RangeRule {
    pub fn sum(&self) -> RangeSum {
        let base = self.value(0);
        let values: Vec<i32> =
            (0..self.states).map(|state| self.value(state as u8) - base).collect();
        let [least, most] = [values.iter().min(), values.iter().max()].map(|v| *v.unwrap_or(&0));
        let totals = self.offsets().fold([0, 0], |[low, high], (x, y)| {
            let ends = [least, most].map(|value| i64::from(value * self.shape_weight(x, y)));
            [low + ends[0].min(ends[1]), high + ends[0].max(ends[1])]
        });
        let of_empty_space = i64::from(base) * self.weights().sum::<i64>();
        let extra_centre = i64::from((self.shape_weight(0, 0) - self.weight(0, 0)) * values[1]);
        let spans = |counts: &Counts, shift: i64| {
            let shifted = counts.iter().map(|span| [span.start() + shift, span.end() + shift]);
            let reached = shifted.map(|[low, high]| [low.max(totals[0]), high.min(totals[1])]);
            reached.filter(|[low, high]| low <= high).collect()
        };
        RangeSum {
            range: self.range(),
            across: self.across_terms().collect(),
            corners: self.corner_terms().collect(),
            totals,
            birth: spans(&self.birth, -of_empty_space),
            survival: spans(&self.survival, extra_centre - of_empty_space),
            values: (!self.shape.multipliers().is_empty()).then_some(values),
        }
    }

    pub(super) fn across_terms(&self) -> impl Iterator<Item = Term> {
        self.terms(|x, y| self.change_across(x, y))
    }

    pub(super) fn corner_terms(&self) -> impl Iterator<Item = Term> {
        self.terms(|x, y| self.change_across(x, y) - self.change_across(x, y + 1))
    }

    fn terms(&self, factor: impl Fn(i32, i32) -> i32) -> impl Iterator<Item = Term> {
        let span = -self.range - 1..=self.range;
        let offsets = span.clone().flat_map(move |y| span.clone().map(move |x| (x, y)));
        offsets.map(move |(x, y)| Term { x, y, factor: factor(x, y) }).filter(|t| t.factor != 0)
    }

    fn change_across(&self, x: i32, y: i32) -> i32 {
        self.shape_weight(x, y) - self.shape_weight(x + 1, y)
    }

    /// The weight with no hole at the centre, which would add four corners.
    fn shape_weight(&self, x: i32, y: i32) -> i32 {
        self.shape.weight(self.range, x, y)
    }
}
