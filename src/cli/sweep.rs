//! `teralife sweep`.

use std::io::{self, Write};
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use clap::builder::TypedValueParser;
use serde_json::{Value, json};

use super::flags::{grid_engine, one_of, stability};
use super::progress::Progress;
use super::{Failures, Outcome, check_apart, note, print_json};
use crate::Result;
use crate::analysis::Census;
use crate::engine::{EngineChoice, EngineKind};
use crate::grid::Edges;
use crate::lab::experiment::{Chart, Sweep, SweepPlot, SweepResults, SweepSummary, value_list};
use crate::rule::Rule;
use crate::simulation::fields::{age, from_one, whole_number};
use crate::simulation::{Setup, Stability};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::{files, format};

const EXAMPLES: &str = "\
Examples:
  teralife sweep --density 5%..70%:5% --runs 100 --until-stable --plot ash.svg
  teralife sweep --size 32,64,128 --seed 1..1000 --until-stable --output runs.csv
  teralife sweep --size 8..128 --until-stable --plot time.svg --plot-of settling-time

A LIST has values and ranges, with commas between. A range is FIRST..LAST or
FIRST..LAST:STEP, and includes both ends.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SweepFlags {
    /// Each cell's chance to start alive; a range's usual step is 0.05
    #[arg(
        long,
        alias = "densities",
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "0.3"
    )]
    density: Vec<String>,
    /// Such as 256 or 300x200; a range's sides double unless it has a step
    #[arg(
        long,
        alias = "sizes",
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "256"
    )]
    size: Vec<String>,
    /// Such as B3/S23,HighLife; each is a spelling, a name or a rule file's path
    #[arg(long, alias = "rules", value_name = "LIST", default_value = "B3/S23", value_parser = rules)]
    rule: Vec<RuleList>,
    /// The seeds to run with each combination of the others
    #[arg(
        long,
        alias = "seeds",
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "1..10"
    )]
    seed: Vec<String>,
    /// The same as --seed 1..N
    #[arg(long, value_name = "N", conflicts_with = "seed", value_parser = from_one)]
    runs: Option<u64>,
    /// The generations of each run; with --until-stable, the most [default then: 1000000]
    #[arg(long, value_name = "N", required_unless_present = "until_stable", allow_negative_numbers = true, value_parser = whole_number)]
    generations: Option<u64>,
    /// End each run when this repeats
    #[arg(long, value_name = "WHAT", num_args = 0..=1, default_missing_value = "world", value_parser = stability())]
    until_stable: Option<Stability>,
    /// What lies past the last cell [default: torus]
    #[arg(long, value_name = "torus|dead")]
    edges: Option<Edges>,
    /// A cell lives at most N generations, from 1 to 255
    #[arg(long, value_name = "N", value_parser = age)]
    max_age: Option<NonZeroU8>,
    /// auto runs worlds of up to 2048x2048 one to a core
    #[arg(long, default_value = "auto", value_parser = grid_engine())]
    engine: EngineKind,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// A CSV row for each run; the runs that it already has are not made again
    #[arg(long, help_heading = "Results", value_name = "FILE.csv")]
    output: Option<PathBuf>,
    /// The means and standard errors over the seeds, as CSV
    #[arg(long, help_heading = "Results", value_name = "FILE.csv")]
    summary: Option<PathBuf>,
    /// The means over the seeds, with error bars
    #[arg(long, help_heading = "Results", value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// What the plot shows
    #[arg(long, help_heading = "Results", value_name = "WHAT", default_value = "final-density", requires = "plot", value_parser = sweep_plot())]
    plot_of: SweepPlot,
    /// Count the objects that the runs end with, for each row of the summary
    #[arg(long, help_heading = "Results")]
    census: bool,
    /// Write the summary as one JSON object
    #[arg(long, help_heading = "Results")]
    json: bool,
}

/// The rules of one `--rule`.
#[derive(Clone)]
struct RuleList(Vec<Rule>);

impl SweepFlags {
    fn sweep(&self) -> Result<Sweep> {
        let seeds = match self.runs {
            Some(runs) => vec![format!("1..{runs}")],
            None => self.seed.clone(),
        };
        let engine = EngineChoice {
            kind: self.engine,
            adapters: Vec::from_iter(self.adapter.clone()),
            ..EngineChoice::default()
        };
        let sweep = Sweep {
            common: Setup { edges: self.edges, max_age: self.max_age, engine, ..Setup::new() },
            until_stable: self.until_stable,
            census: self.census,
            ..Sweep::new(self.generations.unwrap_or(Stability::DEFAULT_CAP))
        };
        Ok(sweep
            .sizes(value_list::parse("--size", &self.size, value_list::sizes)?)
            .rules(self.rule.iter().flat_map(|list| list.0.clone()))
            .densities(value_list::parse("--density", &self.density, value_list::densities)?)
            .seeds(value_list::parse("--seed", &seeds, value_list::seeds)?))
    }

    /// Refuses, before the sweep, a file that could not be written.
    fn check_files(&self) -> Result<()> {
        check_apart([&self.output, &self.summary, &self.plot])?;
        if self.output.iter().chain(&self.summary).any(|path| path.as_os_str() == "-") {
            refuse!(
                "a sweep's --output and --summary are files; --json puts the summary on standard output"
            );
        }
        if let Some(path) = &self.summary {
            files::check_writable(path)?;
        }
        if let Some(path) = &self.plot {
            Chart::check(path)?;
        }
        if self.plot_of == SweepPlot::SettlingTime && self.until_stable.is_none() {
            refuse!("a plot of the settling time needs --until-stable");
        }
        Ok(())
    }
}

pub fn run(flags: SweepFlags) -> Result<Outcome> {
    let sweep = flags.sweep()?;
    flags.check_files()?;

    let progress = Progress::counting(sweep.check()? as u64, "runs");
    let interrupt = Interrupt::catch()?;
    let clock = Instant::now();
    let SweepResults { rows, censuses, updates, failure } =
        sweep.run_with(flags.output.as_deref(), &interrupt, note, |done| progress.show(done))?;
    let seconds = clock.elapsed().as_secs_f64();
    let summary = SweepSummary::new(&rows, sweep.seeds.len());
    progress.clear();

    let mut failures = Failures::default();
    failures.extend(Vec::from_iter(failure));
    if let Some(path) = &flags.summary {
        failures.check(summary.save(path));
    }
    if let Some(path) = &flags.plot {
        failures.check(flags.plot_of.chart(summary.groups()).and_then(|chart| chart.save(path)));
    }
    let rate = updates / seconds;
    if flags.json {
        let mut report = json!({
            "runs": rows.len(),
            "seconds": seconds,
            "cell_updates_per_second": rate,
            "summary": summary,
        });
        for (row, census) in censuses.iter().enumerate() {
            add_census(&mut report["summary"][row], census);
        }
        if flags.census {
            add_census(&mut report, &Census::sum(censuses));
        }
        failures.check(print_json(&report));
    } else {
        failures.check(print_tables(&summary, &censuses));
        note(format!("{seconds:.1} s in all, at {} cell updates a second", format::scaled(rate)));
    }
    failures.into_result().map(|()| Outcome::Done)
}

fn add_census(object: &mut Value, census: &Census) {
    object["census"] = json!(census.objects);
    object["other_cells"] = json!(census.other_cells);
}

fn rules(text: &str) -> Result<RuleList> {
    value_list::rules(text).map(RuleList)
}

fn sweep_plot() -> impl TypedValueParser<Value = SweepPlot> {
    let helps = [
        (SweepPlot::FinalDensity, "The share of the cells that are left"),
        (SweepPlot::SettlingTime, "The generation at which runs settle, on logarithmic axes"),
    ];
    one_of(helps.map(|(plot, help)| (plot, plot.name(), Some(help))))
}

fn print_tables(summary: &SweepSummary, censuses: &[Census]) -> Result<()> {
    write!(io::stdout(), "{summary}")?;
    for (label, census) in summary.labels().zip(censuses) {
        write!(io::stdout(), "\n{label}\n{census}")?;
    }
    Ok(())
}
