//! Sorts a pattern's cells into those that lie close together.

use std::ops::Range;

use super::disjoint_sets::{DisjointSets, spans};
use super::sparse_pattern::{Entry, ROW};

/// The greatest reach that cells can be clustered by.
const MAX_REACH: usize = 4;

/// Sets of cells that are linked by short steps.
pub struct Clusters {
    /// Each cluster's cells in turn, in reading order.
    pub cells: Vec<Entry>,
    ends: Vec<usize>,
}

impl Clusters {
    /// The cells are in reading order. A step goes at most `reach` across and `reach` down.
    #[inline]
    pub fn of(cells: &[Entry], reach: i64) -> Self {
        let mut sets = DisjointSets::new(cells.len());
        // For this row and each one above, the first cell that may be within reach.
        let mut cursors = [0; MAX_REACH + 1];
        for (index, &(key, _)) in cells.iter().enumerate() {
            for (up, cursor) in (0..).zip(&mut cursors[..=reach as usize]) {
                let above = key - up * ROW;
                while cells[*cursor].0 < above - reach {
                    *cursor += 1;
                }
                for other in (*cursor..index).take_while(|&other| cells[other].0 <= above + reach) {
                    sets.join(index, other);
                }
            }
        }
        let (cells, ends) = sets.sort(cells);
        Self { cells, ends }
    }

    /// Where each cluster lies in `cells`.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        spans(&self.ends)
    }

    /// Each cluster's cells, in the order of their first cells.
    pub fn iter(&self) -> impl Iterator<Item = &[Entry]> {
        self.spans().map(|span| &self.cells[span])
    }
}
