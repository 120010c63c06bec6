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
    /// Each *run* of cells that are linked within a row is joined to the cells within its reach, in the
    /// `reach` rows above. One cursor follows along each of those rows, so the cost is linear in
    /// the number of cells.
    #[inline]
    pub fn of(cells: &[SparseCell], reach: i64) -> Self {
        let mut sets = DisjointSets::new(cells.len());
        // For each row above, the first cell that may be within reach.
        let mut cursors = [0; MAX_REACH];
        for run in runs(cells, reach) {
            let first = cells[run.start].key;
            let last = cells[run.end - 1].key;
            sets.join_new(run.clone());
            for (rows_up, cursor) in (1..).zip(&mut cursors[..reach as usize]) {
                while cells[*cursor].key < first - rows_up * ROW - reach {
                    *cursor += 1;
                }
                let is_within_reach =
                    |&other: &usize| cells[other].key <= last - rows_up * ROW + reach;
                for other in (*cursor..).take_while(is_within_reach) {
                    // The rest of a run above is in the same set as its first cell.
                    if other == *cursor || cells[other].key - cells[other - 1].key > reach {
                        sets.join(run.start, other);
                    }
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

/// Where each run of some cells lies among them.
fn runs(cells: &[SparseCell], reach: i64) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    cells.chunk_by(move |cell, next| next.key - cell.key <= reach).map(move |run| {
        end += run.len();
        end - run.len()..end
    })
}
