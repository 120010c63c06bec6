//! Counts the neighbours of a range rule, a row of the neighbourhood at a time.
//!
//! Each row of the neighbourhood is cut into runs of equal weight. What a run adds to a count is
//! the difference of two running sums along the grid's row, times that weight.

use std::ops::Range;

use crate::rule::RangeRule;

/// Cells of equal weight side by side, counted from the top left of the neighbourhood's square.
struct WeightedRun {
    row: usize,
    columns: Range<usize>,
    weight: i64,
}

/// The counts of every cell of a grid in one generation.
pub struct RangeCounter {
    /// The runs whose weight is not 0.
    runs: Vec<WeightedRun>,
    /// For each row with its border, the sum of the values to the left of each position. The sums
    /// may wrap around, since only their differences are used.
    sums: Vec<Vec<i32>>,
    /// The grid's width, without the border.
    width: usize,
}

impl RangeCounter {
    /// `rows` are the grid's states, with a border as wide as the range on every side.
    pub fn new(rule: &RangeRule, rows: impl Iterator<Item = Vec<u8>>) -> Self {
        let sums: Vec<_> = rows.map(|states| running_sums(rule, states)).collect();
        let bordered_width = sums[0].len() - 1;
        Self { runs: weighted_runs(rule), width: bordered_width - 2 * rule.range() as usize, sums }
    }

    /// The count of each cell in one of the grid's rows.
    pub fn counts_of_row(&self, y: usize) -> Vec<i64> {
        let mut counts = vec![0; self.width];
        for WeightedRun { row, columns, weight } in &self.runs {
            let sums = &self.sums[y + row];
            let ends = sums[columns.start..].iter().zip(&sums[columns.end..]);
            for (count, (before, after)) in counts.iter_mut().zip(ends) {
                *count += weight * i64::from(after.wrapping_sub(*before));
            }
        }
        counts
    }
}

fn weighted_runs(rule: &RangeRule) -> Vec<WeightedRun> {
    let range = rule.range() as i32;
    let mut runs = Vec::new();
    for (row, y) in (-range..=range).enumerate() {
        let weights = Vec::from_iter((-range..=range).map(|x| rule.weight(x, y)));
        let mut left = 0;
        for equal in weights.chunk_by(PartialEq::eq) {
            let right = left + equal.len();
            if equal[0] != 0 {
                runs.push(WeightedRun { row, columns: left..right, weight: equal[0].into() });
            }
            left = right;
        }
    }
    runs
}

/// The sum of the values to the left of each cell of a row, and then the sum of the whole row.
fn running_sums(rule: &RangeRule, states: Vec<u8>) -> Vec<i32> {
    let mut sums = vec![0i32];
    for (x, state) in states.into_iter().enumerate() {
        sums.push(sums[x].wrapping_add(rule.value(state)));
    }
    sums
}
