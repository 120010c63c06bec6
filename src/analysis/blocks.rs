//! The 3x3 blocks that have any of a pattern's cells.

use super::sparse_pattern::{Key, ROW, SparsePattern, point};
use crate::grid::Point;

/// Its sets of cells have the bits of [`crate::rule::compass`].
pub struct Block {
    pub at: Point,
    pub occupied: usize,
    /// Those in state 1.
    pub alive: usize,
    /// For each of its rows, the index in the pattern of the first occupied cell.
    pub firsts: [usize; 3],
}

/// Three cells side by side, centred on a key, of which some are in the pattern.
#[derive(Clone, Copy)]
struct Line {
    key: Key,
    occupied: u8,
    alive: u8,
    first: u32,
}

/// Merges the lines with themselves, a row up and a row down, into blocks in reading order.
pub fn each_block(sparse: &SparsePattern, mut visit: impl FnMut(Block)) {
    let mut lines = lines(sparse);
    lines.push(Line { key: Key::MAX - ROW, occupied: 0, alive: 0, first: 0 });
    let mut cursors = [0; 3];
    while cursors[0] + 1 < lines.len() {
        let centres = [0, 1, 2].map(|row| lines[cursors[row]].key + (1 - row as i64) * ROW);
        let centre = centres[0].min(centres[1]).min(centres[2]);
        let mut block = Block { at: point(centre), occupied: 0, alive: 0, firsts: [0; 3] };
        for row in (0..3).filter(|&row| centres[row] == centre) {
            let line = lines[cursors[row]];
            block.occupied |= usize::from(line.occupied) << (6 - 3 * row);
            block.alive |= usize::from(line.alive) << (6 - 3 * row);
            block.firsts[row] = line.first as usize;
            cursors[row] += 1;
        }
        visit(block);
    }
}

fn lines(sparse: &SparsePattern) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::with_capacity(3 * sparse.population() + 1);
    for (first, &(key, state)) in (0..).zip(sparse.entries()) {
        let fresh = lines.last().map_or(key - 1, |last| (last.key + 1).max(key - 1));
        lines.extend((fresh..=key + 1).map(|key| Line { key, occupied: 0, alive: 0, first }));
        let end = lines.len();
        for (place, line) in lines[end - 3..].iter_mut().enumerate() {
            line.occupied |= 1 << place;
            line.alive |= u8::from(state == 1) << place;
        }
    }
    lines
}
