//! Finds when a pattern first became what it ends as.

use super::cycle::Cycle;
use super::sparse_pattern::SparsePattern;

/// The first generation at which a pattern is just its final objects.
pub struct Lifespan {
    pub generation: u64,
    /// The population at that generation.
    pub population: u64,
}

impl Lifespan {
    /// The lifespan of a pattern that has become the first phases of these cycles at generation
    /// `end`. `step` gives a pattern so many generations on.
    ///
    /// Each cycle can be run backwards, which says what the pattern must be at any generation if it
    /// has settled by then. A pattern that has settled stays so, and the first such generation is
    /// found by bisection.
    pub fn of(
        start: &SparsePattern,
        end: u64,
        cycles: &[Cycle],
        mut step: impl FnMut(&SparsePattern, u64) -> SparsePattern,
    ) -> Self {
        let has_settled = |pattern: &SparsePattern, generation: u64| {
            let mut cells_of_cycles = 0;
            for cycle in cycles {
                let phase = cycle.phase(generation as i64 - end as i64);
                if !pattern.contains(&phase) {
                    return false;
                }
                cells_of_cycles += phase.population();
            }
            cells_of_cycles == pattern.population()
        };
        if has_settled(start, 0) {
            return Self { generation: 0, population: start.population() as u64 };
        }
        // The pattern has not settled at `low`, and has at `high`.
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
