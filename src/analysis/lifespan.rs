//! Finds when a pattern first became what it ends as.

use super::{Cycle, SparsePattern};

/// The first generation at which a pattern is just its final objects.
pub struct Lifespan {
    pub generation: u64,
    pub population: u64,
}

impl Lifespan {
    /// At generation `end`, the pattern has become the first phases of these cycles. `step` gives a
    /// pattern so many generations on.
    pub fn of(
        start: &SparsePattern,
        end: u64,
        cycles: &[Cycle],
        mut step: impl FnMut(&SparsePattern, u64) -> SparsePattern,
    ) -> Self {
        let has_settled = |pattern: &SparsePattern, generation: u64| {
            let mut population = 0;
            let has_all = cycles.iter().all(|cycle| {
                let then = cycle.phase(generation as i64 - end as i64);
                population += then.population();
                pattern.contains(&then)
            });
            has_all && population == pattern.population()
        };
        if has_settled(start, 0) {
            return Self { generation: 0, population: start.population() as u64 };
        }
        // It has not settled at `low`, and has at `high`.
        let (mut low, mut high) = (0, end);
        let mut at_low = start.clone();
        while high - low > 1 {
            let middle = low.midpoint(high);
            let at_middle = step(&at_low, middle - low);
            if has_settled(&at_middle, middle) {
                high = middle;
            } else {
                low = middle;
                at_low = at_middle;
            }
        }
        Self { generation: high, population: at_low.after(1).population() as u64 }
    }
}
