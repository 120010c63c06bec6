//! The settings of a run's statistics: which generations get a row, and where the rows go.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use num_bigint::BigUint;

use crate::engine::WorldSpec;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// Which generations get a row, beside the first and the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Every {
    /// Each multiple of this number, which is at least 1.
    Multiple(Count),
    /// Ten rows for each power of ten.
    Log,
}

impl Every {
    /// The first generation after this one that gets a row.
    pub(super) fn after(&self, generation: &Count) -> Count {
        match self {
            Self::Multiple(step) => Count((&generation.0 / &step.0 + 1u8) * &step.0),
            Self::Log => {
                // Past 1e19, the rows of the decade before that are repeated with more zeros.
                let row = |tenth: u32| {
                    let zeros = (tenth / 10).saturating_sub(18);
                    Count(
                        Count::rounded(10f64.powf(f64::from(tenth - 10 * zeros) / 10.0)).0
                            * BigUint::from(10u8).pow(zeros),
                    )
                };
                let decade = generation.to_string().len() as u32 - 1;
                (10 * decade..)
                    .map(row)
                    .find(|row| row > generation)
                    .expect("the rows grow for ever")
            }
        }
    }
}

impl FromStr for Every {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse().ok().filter(|step: &Count| !step.is_zero()) {
            Some(step) => Ok(Self::Multiple(step)),
            None if text.eq_ignore_ascii_case("log") => Ok(Self::Log),
            None => refuse!("write a number of generations from 1 up, or log"),
        }
    }
}

/// What is to be logged, and where.
#[derive(Clone, Debug)]
pub struct StatsPlan {
    pub csv: Option<PathBuf>,
    pub plot: Option<PathBuf>,
    pub every: Every,
    /// Whether the rows have births and deaths.
    pub turnover: bool,
    /// Whether the run has other results. It then goes on if the rows can no longer be written.
    pub has_other_results: bool,
    /// Whether the run has a checkpoint. A full disk then ends it after all, so that resuming it
    /// leaves no gap in the rows.
    pub can_be_resumed: bool,
    pub warn: fn(String),
}

impl StatsPlan {
    /// The rows' path, if they go to a plain file.
    pub fn file(&self) -> Option<&Path> {
        self.csv.as_deref().filter(|path| path.as_os_str() != "-" && !files::is_stream(path))
    }

    /// Whether rows that were logged can be removed again.
    pub fn can_be_truncated(&self) -> bool {
        self.csv.is_none() || self.file().is_some()
    }

    /// Refuses a run on the plane whose rows could never all be written, or be plotted.
    pub fn check(&self, world: WorldSpec, first: &Count, generations: &Count) -> Result<()> {
        match &self.every {
            Every::Multiple(step)
                if world.is_unbounded() && (&generations.0 / &step.0).bits() > 40 =>
            {
                Err(Error::Limit("the statistics would be past the limit of 2^40 rows".into())
                    .with_remedy(Remedy::FewerRows))
            }
            _ if self.plot.is_some() && (first + generations).0.bits() > 480 => {
                Err(Error::Limit("a plot is limited to generations below 2^480".into()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn header(&self) -> String {
        format!(
            "generation,population,density{}",
            if self.turnover { ",births,deaths" } else { "" }
        )
    }
}
