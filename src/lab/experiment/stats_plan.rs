//! The settings of a run's statistics: which generations get a row, and where the rows go.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use num_bigint::BigUint;

use crate::engine::WorldSpec;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// A run on the plane may have at most 2 to this power rows.
const MAX_ROWS_EXPONENT: u64 = 40;
/// A plot's generations must be below 2 to this power.
const MAX_PLOTTED_EXPONENT: u64 = 480;
/// Logarithmic rows are computed in floating point up to the decade from 10 to this power, the last
/// that fits 64 bits. Each later decade repeats that one's rows with more zeros.
const LAST_COMPUTED_DECADE: u32 = 18;

/// Which generations get a row, beside the first and the last. A checkpoint stores the `Debug` form.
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
                let decade = generation.to_string().len() as u32 - 1;
                let mut rows = (10 * decade..).map(logarithmic_row);
                rows.find(|row| row > generation).expect("the rows grow for ever")
            }
        }
    }
}

/// 10 to the power of `tenths / 10`, rounded to a whole generation.
fn logarithmic_row(tenths: u32) -> Count {
    let zeros = (tenths / 10).saturating_sub(LAST_COMPUTED_DECADE);
    let leading_digits = Count::rounded(10f64.powf(f64::from(tenths - 10 * zeros) / 10.0));
    Count(leading_digits.0 * BigUint::from(10u8).pow(zeros))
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
    /// Where the rows go, if anywhere. `-` is standard output.
    pub csv: Option<PathBuf>,
    /// The SVG file for the plot.
    pub plot: Option<PathBuf>,
    pub every: Every,
    /// Whether the rows have births and deaths.
    pub turnover: bool,
    /// Whether the run has other results. It then goes on if the rows can no longer be written.
    pub has_other_results: bool,
    /// Whether the run has a checkpoint. A full disk then ends it after all, so that resuming it
    /// leaves no gap in the rows.
    pub can_be_resumed: bool,
    /// Is told of a failure that the run survives, and of where an earlier file was moved.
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
        if let Every::Multiple(step) = &self.every
            && world.is_unbounded()
            && (&generations.0 / &step.0).bits() > MAX_ROWS_EXPONENT
        {
            let cause =
                format!("the statistics would be past the limit of 2^{MAX_ROWS_EXPONENT} rows");
            return Err(Error::Limit(cause).with_remedy(Remedy::FewerRows));
        }
        if self.plot.is_some() && (first + generations).0.bits() > MAX_PLOTTED_EXPONENT {
            return Err(Error::Limit(format!(
                "a plot is limited to generations below 2^{MAX_PLOTTED_EXPONENT}"
            )));
        }
        Ok(())
    }

    /// The CSV file's first line.
    pub(super) fn header(&self) -> String {
        let turnover = if self.turnover { ",births,deaths" } else { "" };
        format!("generation,population,density{turnover}")
    }
}
