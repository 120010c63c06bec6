//! Counts the neighbours of a range rule, a row of the neighbourhood at a time.

use std::ops::Range;

use crate::rule::RangeRule;

/// Cells of equal weight side by side, counted from the top left of the neighbourhood's square.
struct Run {
    row: usize,
    columns: Range<usize>,
    weight: i64,
}

pub struct Counter {
    runs: Vec<Run>,
    /// For each row with its border, the sum of the values to the left of each position.
    sums: Vec<Vec<i32>>,
    width: usize,
}

impl Counter {
    /// `rows` are the grid's states, with a border as wide as the range on every side.
    pub fn new(rule: &RangeRule, rows: impl Iterator<Item = Vec<u8>>) -> Self {
        let reach = rule.range() as i32;
        let mut runs = Vec::new();
        for (row, y) in (-reach..=reach).enumerate() {
            let weights = Vec::from_iter((-reach..=reach).map(|x| rule.weight(x, y)));
            let mut left = 0;
            for equal in weights.chunk_by(PartialEq::eq) {
                runs.push(Run { row, columns: left..left + equal.len(), weight: equal[0].into() });
                left += equal.len();
            }
        }
        runs.retain(|run| run.weight != 0);
        let running_sum = |states: Vec<u8>| {
            let mut sums = vec![0i32];
            for (x, state) in states.into_iter().enumerate() {
                sums.push(sums[x].wrapping_add(rule.value(state)));
            }
            sums
        };
        let sums: Vec<_> = rows.map(running_sum).collect();
        Self { runs, width: sums[0].len() - 1 - 2 * reach as usize, sums }
    }

    pub fn counts_of_row(&self, y: usize) -> Vec<i64> {
        let mut counts = vec![0; self.width];
        for Run { row, columns, weight } in &self.runs {
            let sums = &self.sums[y + row];
            let ends = sums[columns.start..].iter().zip(&sums[columns.end..]);
            for (count, (before, after)) in counts.iter_mut().zip(ends) {
                *count += weight * i64::from(after.wrapping_sub(*before));
            }
        }
        counts
    }
}
