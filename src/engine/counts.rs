//! What an engine can count within its passes.

use std::ops::AddAssign;

use crate::grid::Turnover;

/// What an engine counts in each generation while it steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Counting {
    Population,
    PopulationAndTurnover,
}

/// What was counted in one generation. The turnover is zero unless it was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GenerationCounts {
    pub population: u64,
    pub turnover: Turnover,
}

impl AddAssign for GenerationCounts {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.population += other.population;
        self.turnover.births += other.turnover.births;
        self.turnover.deaths += other.turnover.deaths;
    }
}
