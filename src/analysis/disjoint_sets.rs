//! A union-find over the numbers from 0.
//!
//! The root of each set is its least number. So the sets have an order that does not depend on how
//! they were joined, and one pass can number them.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct DisjointSets {
    /// Each number's parent, which is never greater than the number. A root is its own parent.
    parents: Vec<usize>,
}

impl DisjointSets {
    /// So many numbers, each in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    /// So many numbers, all in one set.
    pub fn joined(count: usize) -> Self {
        Self { parents: vec![0; count] }
    }

    /// The least number in a number's set. The path to that is halved on the way.
    pub fn root(&mut self, mut number: usize) -> usize {
        while self.parents[number] != number {
            self.parents[number] = self.parents[self.parents[number]];
            number = self.parents[number];
        }
        number
    }

    /// Joins the sets of two numbers. Returns whether they were apart.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Makes one set of some numbers, each of which is in a set of its own.
    pub fn join_new(&mut self, numbers: Range<usize>) {
        self.parents[numbers.clone()].fill(numbers.start);
    }

    /// How many sets there are.
    pub fn count(&self) -> usize {
        self.parents.iter().enumerate().filter(|&(number, &parent)| parent == number).count()
    }

    /// For each number, the index of its set. The sets are counted from 0, in the order of their
    /// roots.
    pub fn into_set_indices(self) -> Vec<usize> {
        // Each parent is replaced by its set's index, which happens before its children look at it.
        let mut indices = self.parents;
        let mut sets = 0;
        for number in 0..indices.len() {
            let parent = indices[number];
            if parent == number {
                indices[number] = sets;
                sets += 1;
            } else {
                indices[number] = indices[parent];
            }
        }
        indices
    }

    /// Given an item for each number, puts the items of each set together, and otherwise keeps
    /// their order. Returns them, and where each set ends.
    pub fn sort_by_set<T: Copy>(self, items: &[T]) -> (Vec<T>, Vec<usize>) {
        // A counting sort. Each set's cursor is first its size, then its start, and at last its
        // end.
        let mut cursors = vec![0; self.count()];
        let sets = self.into_set_indices();
        for &set in &sets {
            cursors[set] += 1;
        }
        let mut start = 0;
        for cursor in &mut cursors {
            let size = *cursor;
            *cursor = start;
            start += size;
        }
        let mut sorted = items.to_vec();
        for (&item, &set) in items.iter().zip(&sets) {
            sorted[cursors[set]] = item;
            cursors[set] += 1;
        }
        (sorted, cursors)
    }

    /// The numbers of each set, the least first.
    pub fn into_sets(self) -> Vec<Vec<usize>> {
        let numbers = Vec::from_iter(0..self.parents.len());
        let (sorted, ends) = self.sort_by_set(&numbers);
        spans(&ends).map(|span| sorted[span].to_vec()).collect()
    }
}

/// The spans that follow one another from 0, and have these ends.
pub fn spans(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(ends.iter().copied());
    starts.zip(ends).map(|(start, &end)| start..end)
}
