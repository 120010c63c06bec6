//! A sweep, from Python's keyword arguments to its rows and its plot.

use std::cell::RefCell;
use std::path::PathBuf;

use serde::Serialize;

use super::building::set;
use super::experiments::stability;
use crate::lab::experiment::{
    RunResults, SeedGroup, Sweep, SweepPlot, SweepSettings, SweepSummary, value_list,
};
use crate::simulation::Stability;
use crate::util::error::refuse;
use crate::util::format;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

/// The arguments of Python's `sweep`. Each item of a list is written as in the flag of that name.
pub struct SweepRequest {
    /// The sizes, or ranges of them.
    pub sizes: Vec<String>,
    /// The rules.
    pub rules: Vec<String>,
    /// The densities, or ranges of them.
    pub densities: Vec<String>,
    /// The seeds, or ranges of them.
    pub seeds: Vec<String>,
    /// The generations of each run. `None` for the most that a run is usually waited for.
    pub generations: Option<u64>,
    /// What has to repeat for a run to end sooner, if anything.
    pub until_stable: Option<String>,
    /// The name and the text of each setting that all the runs share.
    pub settings: Vec<(String, String)>,
    /// A CSV file for the rows. The runs that it already has are not made again.
    pub output: Option<PathBuf>,
}

/// What a sweep gives back.
#[derive(Serialize)]
pub struct SweepAnswer {
    runs: Vec<FlatRow>,
    summary: SweepSummary,
    /// What the user should be told: of a GPU that cannot be used, or of a file that lacks rows.
    warnings: Vec<String>,
}

/// A run, with the columns of its row in a CSV file.
#[derive(Serialize)]
struct FlatRow {
    #[serde(flatten)]
    settings: SweepSettings,
    #[serde(flatten)]
    results: RunResults,
}

impl SweepRequest {
    fn sweep(&self) -> Result<Sweep> {
        let rules = self.rules.iter().map(|text| value_list::rules(text));
        let mut sweep = Sweep::new(self.generations.unwrap_or(Stability::DEFAULT_CAP))
            .sizes(value_list::parse("size", &self.sizes, value_list::sizes)?)
            .rules(rules.collect::<Result<Vec<_>>>()?.concat())
            .densities(value_list::parse("density", &self.densities, value_list::densities)?)
            .seeds(value_list::parse("seed", &self.seeds, value_list::seeds)?);
        sweep.until_stable = self.until_stable.as_deref().map(stability).transpose()?;
        for (name, text) in &self.settings {
            set(&mut sweep.common, name, text)?;
        }
        Ok(sweep)
    }
}

/// Runs a sweep on all cores. If its file cannot be written to the end, that is only a warning.
pub fn sweep(request: &SweepRequest, interrupt: &Interrupt) -> Result<SweepAnswer> {
    let sweep = request.sweep()?;
    let warnings = RefCell::new(Vec::new());
    let warn = |note| warnings.borrow_mut().push(note);
    let rows = sweep.run_with(request.output.as_deref(), interrupt, warn, |_| {})?.rows;
    let summary = SweepSummary::new(&rows, sweep.seeds.len());
    let runs = rows.into_iter().map(|row| FlatRow { settings: row.settings, results: row.results });
    Ok(SweepAnswer { runs: runs.collect(), summary, warnings: warnings.into_inner() })
}

/// The plot of a summary, which is given as JSON, as SVG.
pub fn sweep_plot(summary: &str, name: &str) -> Result<String> {
    let plots = [SweepPlot::FinalDensity, SweepPlot::SettlingTime];
    let Some(plot) = plots.into_iter().find(|plot| format::key(plot.name()) == format::key(name))
    else {
        refuse!("a plot is of 'final_density' or 'settling_time', not {}", format::quoted(name))
    };
    let groups: Vec<SeedGroup> = serde_json::from_str(summary)
        .map_err(|error| Error::Input(format!("the summary is not a sweep's: {error}")))?;
    plot.chart(&groups)?.into_svg()
}
