//! `teralife sweep`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::{Value, json};

use super::flags::{grid_engine, stability};
use super::progress::Progress;
use super::{Outcome, check_apart, note, print_json};
use crate::Result;
use crate::analysis::Census;
use crate::engine::{EngineChoice, EngineKind};
use crate::grid::{Edges, Size};
use crate::lab::experiment::{Chart, Stability, Summary, Sweep, SweepResults};
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::simulation::fields::{age, density, from_one, whole_number};
use crate::util::error::refuse;
use crate::util::{atomic_file, format};

const EXAMPLES: &str = "\
Examples:
  teralife sweep --density 5%..70%:5% --runs 100 --generations 5000 --plot ash.svg
  teralife sweep --size 32,64,128 --seed 1..1000 --until-stable --output runs.csv

A LIST has values and ranges, with commas between. A range is FIRST..LAST or
FIRST..LAST:STEP, and includes both ends.";

/// The most values in a range.
const MAX_VALUES: u64 = 1_000_000;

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
    /// Such as B3/S23,HighLife
    #[arg(
        long,
        alias = "rules",
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "B3/S23"
    )]
    rule: Vec<Rule>,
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
    /// The final density, with error bars
    #[arg(long, help_heading = "Results", value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Count the objects that the runs end with, for each row of the summary
    #[arg(long, help_heading = "Results")]
    census: bool,
    /// Write the summary as one JSON object
    #[arg(long, help_heading = "Results")]
    json: bool,
}

pub fn run(flags: SweepFlags) -> Result<Outcome> {
    let seeds = flags.runs.map_or(flags.seed, |runs| vec![format!("1..{runs}")]);
    let mut seen = HashSet::new();
    let sweep = Sweep {
        common: Setup {
            edges: flags.edges,
            max_age: flags.max_age,
            engine: EngineChoice {
                kind: flags.engine,
                adapters: Vec::from_iter(flags.adapter),
                ..EngineChoice::default()
            },
            ..Setup::new()
        },
        sizes: list("--size", &flags.size, sizes)?,
        rules: flags.rule.into_iter().filter(|&rule| seen.insert(rule)).collect(),
        densities: list("--density", &flags.density, densities)?,
        seeds: list("--seed", &seeds, |text| range(text, whole_number, 1))?,
        generations: flags.generations.unwrap_or(Stability::DEFAULT_CAP),
        until_stable: flags.until_stable,
        census: flags.census,
    };
    check_apart([&flags.output, &flags.summary, &flags.plot])?;
    if [&flags.output, &flags.summary].into_iter().flatten().any(|path| path.as_os_str() == "-") {
        refuse!(
            "a sweep's --output and --summary are files; --json puts the summary on standard output"
        );
    }
    flags.summary.as_deref().map(atomic_file::check).transpose()?;
    flags.plot.as_deref().map(Chart::check).transpose()?;

    let (progress, clock) = (Progress::counting(sweep.check()? as u64, "runs"), Instant::now());
    let SweepResults { rows, censuses, updates } =
        sweep.run(flags.output.as_deref(), |done| progress.show(done))?;
    let (seconds, summary) =
        (clock.elapsed().as_secs_f64(), Summary::new(&rows, sweep.seeds.len()));
    progress.clear();
    flags.summary.map(|path| summary.save(&path)).transpose()?;
    flags.plot.map(|path| summary.chart().save(&path)).transpose()?;
    if flags.json {
        let rate = updates / seconds;
        let mut report = json!({ "runs": rows.len(), "seconds": seconds, "cell_updates_per_second": rate, "summary": summary });
        let add = |to: &mut Value, census: &Census| {
            (to["census"], to["other_cells"]) = (json!(census.objects), json!(census.other_cells));
        };
        censuses
            .iter()
            .enumerate()
            .for_each(|(row, census)| add(&mut report["summary"][row], census));
        if flags.census {
            add(&mut report, &Census::sum(censuses));
        }
        print_json(&report)?;
    } else {
        write!(io::stdout(), "{summary}")?;
        for (label, census) in summary.labels().zip(censuses) {
            write!(io::stdout(), "\n{label}\n{census}")?;
        }
        note(format!(
            "{seconds:.1} s in all, at {} cell updates a second",
            format::scaled(updates / seconds)
        ));
    }
    Ok(Outcome::Done)
}

/// A flag's values, each once, in order.
fn list<T: ToString>(
    flag: &str,
    items: &[String],
    expand: impl Fn(&str) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    for item in items {
        let more = expand(item.trim())
            .or_else(|error| refuse!("{flag} {}: {error}", format::quoted(item)))?;
        values.extend(more.into_iter().filter(|value| seen.insert(value.to_string())));
    }
    Ok(values)
}

fn range(text: &str, number: impl Fn(&str) -> Result<u64>, usual_step: u64) -> Result<Vec<u64>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![number(text)?]) };
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let (first, last) = (number(first)?, number(last.trim_start_matches('='))?);
    match step.map_or(Ok(usual_step), number)? {
        0 => refuse!("a step must be more than 0"),
        _ if last < first => refuse!("a range goes from low to high"),
        step if (last - first) / step >= MAX_VALUES => {
            refuse!("a range is limited to {MAX_VALUES} values")
        }
        step => Ok((first..=last).step_by(step as usize).collect()),
    }
}

/// Counts in integers, so that 0.1..0.3:0.1 ends on exactly 0.3.
fn densities(text: &str) -> Result<Vec<f64>> {
    const PARTS: f64 = 1e12;
    let parts = range(
        text,
        |text| density(text).map(|value| (value * PARTS).round() as u64),
        (0.05 * PARTS) as u64,
    )?;
    Ok(parts.into_iter().map(|parts| parts as f64 / PARTS).collect())
}

fn sizes(text: &str) -> Result<Vec<Size>> {
    let sides = match text.split_once("..") {
        None => return Ok(vec![text.parse()?]),
        Some((first, last)) if !last.contains(':') => {
            let (first, last) = (from_one(first)?, from_one(last)?);
            if last < first {
                refuse!("a range goes from low to high");
            }
            std::iter::successors(Some(first), |side| {
                side.checked_mul(2).filter(|&side| side <= last)
            })
            .collect()
        }
        Some(_) => range(text, from_one, 1)?,
    };
    sides.into_iter().map(|side| Size::checked(side, side)).collect()
}
