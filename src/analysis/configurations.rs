//! Visits the configuration, which is the 3x3 cells, around every place that is on or beside a
//! pattern's cell.
//!
//! The cells are first turned into a list of *triples*, in reading order: three cells side by side,
//! of which at least one is the pattern's. A configuration is three triples, one above another. So
//! three cursors go through that one list, a row apart, and merge it with itself.

use super::sparse_cell::{Key, ROW, point};
use super::sparse_pattern::SparsePattern;
use crate::grid::Point;

/// The 3x3 cells around one place. Each set of cells has the bits of [`crate::rule::compass`].
pub struct LocalConfiguration {
    /// The place of the middle cell.
    pub at: Point,
    /// The cells that differ from the background.
    pub occupied: usize,
    /// The occupied cells that are in state 1.
    pub alive: usize,
    /// For each row from the top, the index in the pattern of its first occupied cell, if it has
    /// any.
    pub first_indices: [usize; 3],
}

/// Three cells side by side. In each set of cells, bit 0 is the one on the right.
#[derive(Clone, Copy)]
struct CellTriple {
    /// The position of the middle cell.
    key: Key,
    occupied: u8,
    alive: u8,
    /// The index in the pattern of the first occupied cell.
    first_index: u32,
}

/// Visits, in reading order, every configuration that has any of a pattern's cells.
pub fn for_each_configuration(pattern: &SparsePattern, mut visit: impl FnMut(LocalConfiguration)) {
    let mut triples = triples(pattern);
    // A cursor that comes to this last triple stays there, since it is past every cell.
    triples.push(CellTriple { key: Key::MAX - ROW, occupied: 0, alive: 0, first_index: 0 });
    // The next triples to serve as a top, a middle and a bottom row. The top row's cursor ends
    // last.
    let mut cursors = [0; 3];
    while cursors[0] + 1 < triples.len() {
        // The middle of the configuration that each cursor's triple would be a row of.
        let middles = [0, 1, 2].map(|row| triples[cursors[row]].key + (1 - row as i64) * ROW);
        let middle = middles[0].min(middles[1]).min(middles[2]);
        let mut configuration =
            LocalConfiguration { at: point(middle), occupied: 0, alive: 0, first_indices: [0; 3] };
        for row in (0..3).filter(|&row| middles[row] == middle) {
            let triple = triples[cursors[row]];
            // The top row has the highest three bits.
            let shift = 3 * (2 - row);
            configuration.occupied |= usize::from(triple.occupied) << shift;
            configuration.alive |= usize::from(triple.alive) << shift;
            configuration.first_indices[row] = triple.first_index as usize;
            cursors[row] += 1;
        }
        visit(configuration);
    }
}

fn triples(pattern: &SparsePattern) -> Vec<CellTriple> {
    let mut triples: Vec<CellTriple> = Vec::with_capacity(3 * pattern.population() + 1);
    for (first_index, cell) in (0..).zip(pattern.sorted_cells()) {
        // A cell is in three triples. The cells before it may have added the first two already.
        let leftmost = cell.key - 1;
        let first_new = triples.last().map_or(leftmost, |last| (last.key + 1).max(leftmost));
        let empty = |key| CellTriple { key, occupied: 0, alive: 0, first_index };
        triples.extend((first_new..=cell.key + 1).map(empty));
        let end = triples.len();
        for (bit, triple) in triples[end - 3..].iter_mut().enumerate() {
            triple.occupied |= 1 << bit;
            triple.alive |= u8::from(cell.value == 1) << bit;
        }
    }
    triples
}
