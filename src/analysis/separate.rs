//! Splits a two-state pattern into the sets of cells that act on one another.
//!
//! The pattern is stepped for some generations, and two cells are joined whenever they touch, make a
//! birth together, or one prevents a birth of the other's. So a pulsar is one object, and two blocks
//! side by side are two.

use std::collections::BTreeMap;

use super::sparse_pattern::{Key, ROW, SparsePattern, key, point};
use crate::grid::{Point, Rect};
use crate::rule::compass;

/// A 3x3 block with at least one of the pattern's cells.
struct Block {
    at: Point,
    /// Those cells, as an index into the rule's table.
    alive: usize,
    /// For each of its rows, the index in the pattern of the first of them.
    firsts: [usize; 3],
}

/// Three cells side by side, centred on a key, of which some are in the pattern.
#[derive(Clone, Copy)]
struct Line {
    key: Key,
    alive: u8,
    first: u32,
}

/// The objects as they are after `generations` steps. No cell is born outside any walls.
pub fn separate(
    generations: i64,
    mut sparse: SparsePattern,
    walls: Option<Rect>,
) -> Vec<SparsePattern> {
    let mut groups = Groups((0..sparse.population()).collect());
    let mut labels = groups.0.clone();
    for _ in 0..generations {
        let (mut points, mut next_labels) = (Vec::new(), Vec::with_capacity(labels.len()));
        each_block(&sparse, |block| {
            let lives = differs_from_background(&sparse, block.alive);
            if walls.is_none_or(|walls| walls.contains(block.at))
                && (lives || block.alive.count_ones() > 1)
            {
                let label = groups.join_interacting(&sparse, &block, &labels, lives);
                next_labels.extend(lives.then_some(label));
                points.extend(lives.then_some(block.at));
            }
        });
        sparse.is_full = sparse.rule.lives(background(&sparse));
        (sparse, labels) = (sparse.with(points), next_labels);
    }
    let mut objects = BTreeMap::<usize, Vec<Point>>::new();
    for (at, label) in sparse.points().zip(labels) {
        objects.entry(groups.root(label)).or_default().push(at);
    }
    objects.into_values().map(|points| sparse.with(points)).collect()
}

/// The block of the background.
fn background(sparse: &SparsePattern) -> usize {
    if sparse.is_full { 511 } else { 0 }
}

/// Whether the centre of a block will differ from the next background.
fn differs_from_background(sparse: &SparsePattern, block: usize) -> bool {
    sparse.rule.lives(block ^ background(sparse)) != sparse.rule.lives(background(sparse))
}

/// Merges the lines with themselves, a row up and a row down, into blocks in reading order.
fn each_block(sparse: &SparsePattern, mut visit: impl FnMut(Block)) {
    let mut lines = lines(sparse);
    lines.push(Line { key: Key::MAX - ROW, alive: 0, first: 0 });
    let mut cursors = [0; 3];
    while cursors[0] + 1 < lines.len() {
        let centres = [0, 1, 2].map(|row| lines[cursors[row]].key + (1 - row as i64) * ROW);
        let centre = centres[0].min(centres[1]).min(centres[2]);
        let mut block = Block { at: point(centre), alive: 0, firsts: [0; 3] };
        for row in 0..3 {
            let (line, is_here) = (lines[cursors[row]], centres[row] == centre);
            block.alive |= usize::from(line.alive * u8::from(is_here)) << (6 - 3 * row);
            block.firsts[row] = line.first as usize;
            cursors[row] += usize::from(is_here);
        }
        visit(block);
    }
}

fn lines(sparse: &SparsePattern) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::with_capacity(3 * sparse.population() + 1);
    for (first, key) in (0..).zip(sparse.points().map(key)) {
        let fresh = lines.last().map_or(key - 1, |last| (last.key + 1).max(key - 1));
        lines.extend((fresh..=key + 1).map(|key| Line { key, alive: 0, first }));
        let end = lines.len();
        for (place, line) in lines[end - 3..].iter_mut().enumerate() {
            line.alive |= 1 << place;
        }
    }
    lines
}

/// A union-find over labels: each label's parent.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut label: usize) -> usize {
        while self.0[label] != label {
            self.0[label] = self.0[self.0[label]];
            label = self.0[label];
        }
        label
    }

    /// Joins the groups in a block if they act on one another there, and returns one of them.
    fn join_interacting(
        &mut self,
        sparse: &SparsePattern,
        block: &Block,
        labels: &[usize],
        lives: bool,
    ) -> usize {
        // Each cell's group, and its bit of the block.
        let (mut members, mut count) = ([(0, 0); 9], 0);
        for (row, &first) in block.firsts.iter().enumerate() {
            let bits = (0..3)
                .map(|column| compass::NW >> (3 * row + column))
                .filter(|bit| block.alive & bit != 0);
            for (&label, bit) in labels[first.min(labels.len())..].iter().zip(bits) {
                members[count] = (self.root(label), bit);
                count += 1;
            }
        }
        let (members, first) = (&members[..count], members[0].0);
        let alone =
            |group| members.iter().filter(|member| member.0 == group).map(|member| member.1).sum();
        if members.iter().any(|member| member.0 != first)
            && (lives
                || block.alive & compass::CENTRE != 0
                || members.iter().any(|member| differs_from_background(sparse, alone(member.0))))
        {
            members.iter().for_each(|member| self.0[member.0] = first);
        }
        first
    }
}
