//! A union-find over the numbers from 0.

/// Each number's parent, which is never greater than it.
#[derive(Default)]
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least number in a set.
    pub fn root(&mut self, mut number: usize) -> usize {
        while self.0[number] != number {
            self.0[number] = self.0[self.0[number]];
            number = self.0[number];
        }
        number
    }

    /// Says whether they were apart.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }

    /// Whether all the numbers are in one set.
    pub fn is_one(&self) -> bool {
        self.0.iter().enumerate().skip(1).all(|(number, &parent)| parent < number)
    }

    /// Puts the items of each set together, in their order. Returns them, and where each set ends.
    pub fn sort<T: Copy>(mut self, items: &[T]) -> (Vec<T>, Vec<usize>) {
        // The sets are numbered in the order of their roots. A parent comes before its children, so
        // it has been replaced by its set's number when they look at it.
        let mut sizes = Vec::with_capacity(items.len() / 4);
        for number in 0..items.len() {
            let parent = self.0[number];
            if parent == number {
                self.0[number] = sizes.len();
                sizes.push(0);
            } else {
                self.0[number] = self.0[parent];
            }
            sizes[self.0[number]] += 1;
        }
        // A counting sort: each set's cursor goes from its start to its end.
        let mut cursors = sizes;
        let mut start = 0;
        for cursor in &mut cursors {
            start += std::mem::replace(cursor, start);
        }
        let mut sorted = items.to_vec();
        for (&item, &set) in items.iter().zip(&self.0) {
            sorted[cursors[set]] = item;
            cursors[set] += 1;
        }
        (sorted, cursors)
    }

    /// The items of each set.
    pub fn sets<T: Copy>(self, items: &[T]) -> Vec<Vec<T>> {
        let ((sorted, ends), mut start) = (self.sort(items), 0);
        ends.into_iter()
            .map(|end| sorted[std::mem::replace(&mut start, end)..end].to_vec())
            .collect()
    }
}
