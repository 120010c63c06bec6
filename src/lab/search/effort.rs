//! How long a search runs a soup before it sets it aside.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::analysis::RunBudget;
use crate::rule::with_hasty_circuits;

/// The longest-lived soup that is known in Life takes 52,513 generations.
const FULL_BUDGET: RunBudget = RunBudget {
    generations: 1 << 17,
    population: 1 << 14,
    work: 1 << 21,
    ends_linear_growth: true,
};
/// Most soups of most rules explode, and take time in proportion to this population. Half of it lets
/// too few ships get clear: of the 256 rules in which the glider works, it is then found in about 175,
/// and with this in about 200. Fewer than one soup of Life in a thousand passes any of these limits.
const QUICK_BUDGET: RunBudget = RunBudget {
    generations: 1 << 14,
    population: 1 << 11,
    work: 1 << 13,
    ends_linear_growth: false,
};
/// The quick budget's population and work are given again for each so many live cells of a soup.
const CELLS_FOR_A_QUICK_BUDGET: u64 = 256;
/// However large a soup is, it has not exploded before it has so many times its first population.
const LEAST_EXPLOSION: u64 = 4;

/// The names of the variants are part of the JSON report and of the checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchEffort {
    /// Enough for a census that can be compared with Catagolue's.
    #[default]
    Full,
    /// Enough to see what is common under a rule. A soup that grows is set aside.
    Quick,
}

impl SearchEffort {
    /// Up to so many rules get the full effort by default. An explosive rule can then take seconds.
    pub const MOST_RULES_IN_FULL: usize = 16;

    /// Its spelling in flags and in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Quick => "quick",
        }
    }

    /// The effort for so many rules, if none is asked for.
    pub fn usual_for(rules: usize) -> Self {
        if rules <= Self::MOST_RULES_IN_FULL { Self::Full } else { Self::Quick }
    }

    /// Does some work that steps cells, and spends only as long on compiling their rule as suits this
    /// effort.
    pub(super) fn stepping<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Full => work(),
            Self::Quick => with_hasty_circuits(work),
        }
    }

    /// What a soup of so many live cells may take.
    pub(super) fn budget(self, cells: u64) -> RunBudget {
        match self {
            Self::Full => {
                let population = FULL_BUDGET.population.max(LEAST_EXPLOSION * cells);
                RunBudget { population, ..FULL_BUDGET }
            }
            Self::Quick => {
                let shares = cells.div_ceil(CELLS_FOR_A_QUICK_BUDGET).max(1);
                RunBudget {
                    population: shares * QUICK_BUDGET.population,
                    work: shares * QUICK_BUDGET.work,
                    ..QUICK_BUDGET
                }
            }
        }
    }
}

impl fmt::Display for SearchEffort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
