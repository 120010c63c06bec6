//! The flags for what is measured and kept during a run.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};

use super::flags::stability;
use super::note;
use crate::Result;
use crate::lab::experiment::{Chart, Checkpoint, Every, StatsPlan};
use crate::simulation::Stability;
use crate::simulation::fields::duration;
use crate::util::files;

/// The time between checkpoints, unless `--checkpoint-every` says. The flag's help repeats it.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(60);

#[derive(Args, Default)]
#[command(next_help_heading = "Experiments", group = ArgGroup::new("logging").multiple(true))]
pub struct WatchFlags {
    /// Log generation, population and density; - for standard output
    #[arg(long, value_name = "FILE.csv", group = "logging")]
    pub stats: Option<PathBuf>,
    /// Plot the density, or on the plane the population
    #[arg(long, value_name = "FILE.svg", group = "logging")]
    pub plot: Option<PathBuf>,
    /// The generations between rows, or log for ten rows to each power of ten [default: 1]
    #[arg(long, value_name = "N|log", requires = "logging", allow_negative_numbers = true)]
    every: Option<Every>,
    /// Also log the births and deaths of each row's own generation
    #[arg(long, requires = "stats")]
    births_and_deaths: bool,
    /// Stop when the world has settled, or with =population when that repeats
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, default_missing_value = "world", value_parser = stability())]
    pub until_stable: Option<Stability>,
    /// Count the objects at the end
    #[arg(long, conflicts_with = "print")]
    pub census: bool,
    /// Save the run from time to time, and on Ctrl+C or SIGTERM; the same command goes on from there
    #[arg(long, value_name = "FILE.tlife")]
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints, as 60s, 0.5s or 2h [default: 60s]
    #[arg(long, value_name = "TIME", requires = "checkpoint", allow_hyphen_values = true, value_parser = duration)]
    checkpoint_every: Option<Duration>,
}

impl WatchFlags {
    pub fn logs_to_stdout(&self) -> bool {
        self.stats.as_ref().is_some_and(|path| path.as_os_str() == "-")
    }

    /// Whether any of these flags names a file.
    pub fn writes_files(&self) -> bool {
        self.stats.is_some() || self.plot.is_some() || self.checkpoint.is_some()
    }

    /// What to log, if anything. It refuses a file that could not be written. `has_other_results`
    /// says whether the run is asked for anything that these flags do not name.
    pub fn stats_plan(&self, has_other_results: bool) -> Result<Option<StatsPlan>> {
        if let Some(path) = &self.stats
            && !self.logs_to_stdout()
        {
            files::check_writable(path)?;
        }
        if let Some(path) = &self.plot {
            Chart::check(path)?;
        }
        Ok((self.stats.is_some() || self.plot.is_some()).then(|| StatsPlan {
            csv: self.stats.clone(),
            plot: self.plot.clone(),
            every: self.every.clone().unwrap_or(Every::Multiple(1.into())),
            turnover: self.births_and_deaths,
            has_other_results: has_other_results
                || self.plot.is_some()
                || self.checkpoint.is_some(),
            can_be_resumed: self.checkpoint.is_some(),
            warn: note,
        }))
    }

    pub fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let every = self.checkpoint_every.unwrap_or(CHECKPOINT_EVERY);
        self.checkpoint.as_deref().map(|path| Checkpoint::new(path, every, note)).transpose()
    }
}
