//! Sorts a pattern's cells into those that lie close together.

use std::ops::Range;

use super::disjoint_sets::{DisjointSets, spans};
use super::sparse_cell::{ROW, SparseCell};

/// The greatest reach that cells can be clustered by.
const MAX_REACH: usize = 4;

/// Sets of cells that are linked by short steps. They are in the order of their first cells.
pub struct Clusters {
    /// Each cluster's cells in turn, in reading order.
    pub cells: Vec<SparseCell>,
    /// Where each cluster ends in `cells`.
    ends: Vec<usize>,
}

impl Clusters {
    /// Clusters cells that are in reading order. A step goes at most `reach` across and `reach`
    /// down.
    ///
    /// Each cell is joined to the earlier cells within reach, which are in its own row and the
    /// `reach` rows above. One cursor follows along each of those rows, so the cost is linear in
    /// the number of cells.
    #[inline]
    pub fn of(cells: &[SparseCell], reach: i64) -> Self {
        let mut sets = DisjointSets::new(cells.len());
        // For this row and each one above, the first cell that may be within reach.
        let mut cursors = [0; MAX_REACH + 1];
        for (index, cell) in cells.iter().enumerate() {
            for (rows_up, cursor) in (0..).zip(&mut cursors[..=reach as usize]) {
                let above = cell.key - rows_up * ROW;
                while cells[*cursor].key < above - reach {
                    *cursor += 1;
                }
                for other in (*cursor..index).take_while(|&other| cells[other].key <= above + reach)
                {
                    sets.join(index, other);
                }
            }
        }
        let (cells, ends) = sets.sort_by_set(cells);
        Self { cells, ends }
    }

    /// Where each cluster lies in `cells`.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        spans(&self.ends)
    }

    /// Each cluster's cells.
    pub fn iter(&self) -> impl Iterator<Item = &[SparseCell]> {
        self.spans().map(|span| &self.cells[span])
    }
}
