//! A sweep's means and standard errors over its seeds.

use std::path::Path;
use std::{fmt, io};

use serde::Serialize;

use super::Chart;
use super::sweep_csv::{RunResults, SweepRow};
use crate::Result;
use crate::util::files;

/// The runs that differ in their seeds alone. The field names are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    width: u32,
    height: u32,
    rule: String,
    density: f64,
    runs: usize,
    final_density_mean: Option<f64>,
    final_density_stderr: Option<f64>,
    /// The number of runs that settled. The next two fields need all to have, since the quickest
    /// alone would give too low a mean.
    settled: usize,
    stable_since_mean: Option<f64>,
    stable_since_stderr: Option<f64>,
    /// If some runs did not settle, a lower bound on the mean generation of the first repeat. There
    /// is none on `stable_since`, since the period of such a run may be of any length.
    first_repeat_mean_at_least: Option<f64>,
}

#[derive(Serialize)]
pub struct Summary(Vec<Group>);

/// The mean and its standard error, if there are enough values.
fn mean_and_stderr(values: &[f64]) -> (Option<f64>, Option<f64>) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    ((count > 0.0).then_some(mean), (count > 1.0).then(|| (squares / (count - 1.0) / count).sqrt()))
}

/// The generation of a run's first repeat, or one that it is known to come after.
fn least_first_repeat(results: &RunResults) -> f64 {
    let found = results.stable_since.zip(results.period).map(|(since, period)| since + period);
    found.unwrap_or(results.generation) as f64
}

impl Summary {
    /// Each `seeds` consecutive rows form a group.
    pub fn new(rows: &[SweepRow], seeds: usize) -> Self {
        let group = |rows: &[SweepRow]| {
            let densities: Vec<_> = rows.iter().map(|(_, results)| results.final_density).collect();
            let times: Vec<_> =
                rows.iter().filter_map(|(_, results)| Some(results.stable_since? as f64)).collect();
            let (final_density_mean, final_density_stderr) = mean_and_stderr(&densities);
            let settings = &rows[0].0;
            let runs = rows.len();
            let settled = times.len();
            let (stable_since_mean, stable_since_stderr) =
                if settled == runs { mean_and_stderr(&times) } else { (None, None) };
            let first_repeat_mean_at_least = (settled < runs && settings.until_stable.is_some())
                .then(|| {
                    rows.iter().map(|row| least_first_repeat(&row.1)).sum::<f64>() / runs as f64
                });
            Group {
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
        };
        Self(rows.chunks(seeds).map(group).collect())
    }

    /// What sets each group apart.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|Group { width, height, rule, density, .. }| {
            format!("{rule} on {width}x{height} from density {density}")
        })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        files::replace(path, |out| {
            let mut table = csv::Writer::from_writer(out);
            self.0.iter().try_for_each(|group| table.serialize(group)).map_err(io::Error::from)?;
            Ok(table.flush()?)
        })
    }

    /// The final density against the first density, or against the size if only that varies.
    pub fn chart(&self) -> Chart {
        let first = &self.0[0];
        let by_size = self.0.iter().all(|group| group.density == first.density)
            && self.0.iter().any(|group| group.width != first.width);
        let mut series: Vec<(String, Vec<[f64; 3]>)> = Vec::new();
        for group in &self.0 {
            let (x, name) = match by_size {
                true => {
                    (group.width.into(), format!("{} from density {}", group.rule, group.density))
                }
                false => {
                    (group.density, format!("{} on {}x{}", group.rule, group.width, group.height))
                }
            };
            let point = [
                x,
                group.final_density_mean.unwrap_or(0.0),
                group.final_density_stderr.unwrap_or(0.0),
            ];
            match series.last_mut() {
                Some((last, points)) if *last == name => points.push(point),
                _ => series.push((name, vec![point])),
            }
        }
        for (_, points) in &mut series {
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        let title = match &series[..] {
            [(name, _)] => format!("{name}: mean and standard error of {} soups", first.runs),
            _ => format!("Mean and standard error of {} soups", first.runs),
        };
        Chart {
            title,
            axes: [if by_size { "width" } else { "first density" }, "final density"],
            is_logarithmic: by_size,
            series,
        }
    }
}

/// A human-readable table.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |mean: Option<f64>, error: Option<f64>, places: usize| match (mean, error) {
            (Some(mean), Some(error)) => format!("{mean:.places$} ± {error:.places$}"),
            _ => mean.map(|mean| format!("{mean:.places$}")).unwrap_or_default(),
        };
        let was_waited_for =
            |group: &Group| group.settled > 0 || group.first_repeat_mean_at_least.is_some();
        let shows_settling = self.0.iter().any(was_waited_for);
        let rules = self.0.iter().map(|group| group.rule.len()).fold(4, usize::max);
        let more = if shows_settling { "        settled  stable since" } else { "" };
        writeln!(
            f,
            "{:12} {:rules$} {:>8} {:>6}  final density{more}",
            "size", "rule", "density", "runs"
        )?;
        for group in &self.0 {
            let Group { rule, density, runs, settled, .. } = group;
            let size = format!("{}x{}", group.width, group.height);
            write!(
                f,
                "{size:12} {rule:rules$} {density:8} {runs:6}  {}",
                shown(group.final_density_mean, group.final_density_stderr, 6)
            )?;
            if shows_settling {
                let since = match group.first_repeat_mean_at_least {
                    Some(bound) => {
                        format!("unknown; the mean first repeat is after {}", bound.floor())
                    }
                    None => shown(group.stable_since_mean, group.stable_since_stderr, 0),
                };
                write!(f, " {settled:8}  {since}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
