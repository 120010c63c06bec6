//! A sweep's means and standard errors over its seeds.

use std::path::Path;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::sweep_csv::{RunResults, SweepRow};
use crate::Result;
use crate::util::files;

/// The runs of a sweep that differ in their seeds alone. It serialises with the columns of
/// `teralife sweep --summary`, which are a stable interface.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeedGroup {
    /// The grid's width.
    pub width: u32,
    /// The grid's height.
    pub height: u32,
    /// The rule's canonical spelling.
    pub rule: String,
    /// Each cell's chance to start alive.
    pub density: f64,
    /// The number of seeds.
    pub runs: usize,
    /// The mean share of the cells that are not dead at the end.
    pub final_density_mean: Option<f64>,
    /// The standard error of that mean, if there are several runs.
    pub final_density_stderr: Option<f64>,
    /// The number of runs that settled.
    pub settled: usize,
    /// The mean generation at which they settled. It is given only if all did, since the quickest
    /// alone would give too low a mean.
    pub stable_since_mean: Option<f64>,
    /// The standard error of that mean, if there are several runs.
    pub stable_since_stderr: Option<f64>,
    /// If some runs did not settle, a lower bound on the mean generation of the first repeat. There
    /// is none on `stable_since`, since the period of such a run may be of any length.
    pub first_repeat_mean_at_least: Option<f64>,
}

/// A group for each combination of size, rule and density. There is at least one.
#[derive(Serialize)]
pub struct SweepSummary(Vec<SeedGroup>);

/// The mean of at least one value, and the standard error of the mean of at least two.
fn mean_and_stderr(values: &[f64]) -> (Option<f64>, Option<f64>) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let variance = squares / (count - 1.0);
    let stderr = (variance / count).sqrt();
    ((count > 0.0).then_some(mean), (count > 1.0).then_some(stderr))
}

/// The generation of a run's first repeat, or one that it is known to come after.
fn least_first_repeat(results: &RunResults) -> f64 {
    let found = results.stable_since.zip(results.period).map(|(since, period)| since + period);
    found.unwrap_or(results.generation) as f64
}

impl SeedGroup {
    fn of(rows: &[SweepRow]) -> Self {
        let settings = &rows[0].settings;
        let runs = rows.len();
        let results = || rows.iter().map(|row| &row.results);

        let densities: Vec<_> = results().map(|results| results.final_density).collect();
        let (final_density_mean, final_density_stderr) = mean_and_stderr(&densities);

        let settling_times: Vec<_> =
            results().filter_map(|results| results.stable_since).map(|at| at as f64).collect();
        let settled = settling_times.len();
        let (stable_since_mean, stable_since_stderr) =
            if settled == runs { mean_and_stderr(&settling_times) } else { (None, None) };
        let some_waited_in_vain = settled < runs && settings.until_stable.is_some();
        let first_repeat_mean_at_least = some_waited_in_vain
            .then(|| results().map(least_first_repeat).sum::<f64>() / runs as f64);

        Self {
            width: settings.width,
            height: settings.height,
            rule: settings.rule.clone(),
            density: settings.density,
            runs,
            final_density_mean,
            final_density_stderr,
            settled,
            stable_since_mean,
            stable_since_stderr,
            first_repeat_mean_at_least,
        }
    }

    /// Whether its runs were to end once they had settled.
    pub(super) fn was_waited_for(&self) -> bool {
        self.settled > 0 || self.first_repeat_mean_at_least.is_some()
    }

    /// The table's column of settling times.
    fn stable_since_in_words(&self) -> String {
        match self.first_repeat_mean_at_least {
            Some(bound) => format!("unknown; the mean first repeat is after {}", bound.floor()),
            None => plus_or_minus(self.stable_since_mean, self.stable_since_stderr, 0),
        }
    }
}

/// A mean and its standard error to so many decimal places, as far as they are known.
fn plus_or_minus(mean: Option<f64>, stderr: Option<f64>, places: usize) -> String {
    match (mean, stderr) {
        (Some(mean), Some(stderr)) => format!("{mean:.places$} ± {stderr:.places$}"),
        (Some(mean), None) => format!("{mean:.places$}"),
        (None, _) => String::new(),
    }
}

impl SweepSummary {
    /// Each `seeds` consecutive rows form a group.
    pub fn new(rows: &[SweepRow], seeds: usize) -> Self {
        Self(rows.chunks(seeds).map(SeedGroup::of).collect())
    }

    /// What sets each group apart.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|SeedGroup { width, height, rule, density, .. }| {
            format!("{rule} on {width}x{height} from density {density}")
        })
    }

    /// Writes the groups as CSV.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::replace(path, |out| {
            let mut table = csv::Writer::from_writer(out);
            self.0.iter().try_for_each(|group| table.serialize(group)).map_err(io::Error::from)?;
            Ok(table.flush()?)
        })
    }

    pub fn into_groups(self) -> Vec<SeedGroup> {
        self.0
    }

    pub fn groups(&self) -> &[SeedGroup] {
        &self.0
    }
}

/// A human-readable table.
impl fmt::Display for SweepSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shows_settling = self.0.iter().any(SeedGroup::was_waited_for);
        let rule_width = self.0.iter().map(|group| group.rule.len()).fold("rule".len(), usize::max);
        let settling_titles = if shows_settling { "        settled  stable since" } else { "" };
        writeln!(
            f,
            "{:12} {:rule_width$} {:>8} {:>6}  final density{settling_titles}",
            "size", "rule", "density", "runs"
        )?;
        for group in &self.0 {
            let SeedGroup { rule, density, runs, settled, .. } = group;
            let size = format!("{}x{}", group.width, group.height);
            let final_density =
                plus_or_minus(group.final_density_mean, group.final_density_stderr, 6);
            write!(f, "{size:12} {rule:rule_width$} {density:8} {runs:6}  {final_density}")?;
            if shows_settling {
                write!(f, " {settled:8}  {}", group.stable_since_in_words())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
