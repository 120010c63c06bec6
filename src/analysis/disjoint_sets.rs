//! A union-find over the numbers from 0.

/// Each number's parent, which is never greater than it.
#[derive(Clone, Default)]
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// One set of so many numbers.
    pub fn joined(count: usize) -> Self {
        Self(vec![0; count])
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

    /// How many sets there are.
    pub fn count(&self) -> usize {
        self.0.iter().enumerate().filter(|&(number, &parent)| parent == number).count()
    }

    /// The set of each number. The sets are numbered from 0, in the order of their roots.
    pub fn into_numbers(mut self) -> Vec<usize> {
        // A parent comes before its children, so it has been replaced by its set when they look at it.
        let mut sets = 0;
        for number in 0..self.0.len() {
            let parent = self.0[number];
            if parent == number {
                self.0[number] = sets;
                sets += 1;
            } else {
                self.0[number] = self.0[parent];
            }
        }
        self.0
    }

    /// Puts the items of each set together, in their order. Returns them, and where each set ends.
    pub fn sort<T: Copy>(self, items: &[T]) -> (Vec<T>, Vec<usize>) {
        // A counting sort: each set's cursor goes from its start to its end.
        let mut cursors = vec![0; self.count()];
        let sets = self.into_numbers();
        sets.iter().for_each(|&set| cursors[set] += 1);
        let mut start = 0;
        for cursor in &mut cursors {
            start += std::mem::replace(cursor, start);
        }
        let mut sorted = items.to_vec();
        for (&item, &set) in items.iter().zip(&sets) {
            sorted[cursors[set]] = item;
            cursors[set] += 1;
        }
        (sorted, cursors)
    }

    /// The items of each set.
    pub fn sets<T: Copy>(self, items: &[T]) -> Vec<Vec<T>> {
        let (sorted, ends) = self.sort(items);
        spans(&ends).map(|span| sorted[span].to_vec()).collect()
    }
}

/// The spans that follow one another from 0, and have these ends.
pub fn spans(ends: &[usize]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let starts = [0].into_iter().chain(ends.iter().copied());
    starts.zip(ends).map(|(start, &end)| start..end)
}
