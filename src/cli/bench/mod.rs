//! `teralife bench`.

mod kernels;
mod plane;

use std::io::{self, Write};
use std::path::PathBuf;

use super::devices::open_a_gpu;
use super::{Outcome, note, tell};
use crate::engine::{Backend, SlabBackend};
use crate::gpu::{self, Gpu};
use crate::lab::bench::{
    BallsRow, Bench, BenchRow, ChaosRow, Comparison, KernelRow, PlaneRow, SoupsRow, cases,
    time_balls, time_soups,
};
use crate::util::format;
use crate::{Error, Result};
use plane::{PLANE_GROUPS, time_the_chaos, time_the_plane};

#[derive(clap::Args)]
pub struct BenchFlags {
    /// Run only these groups [default: all but kernels, hashlife and loops, which take minutes]
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = crate::lab::bench::GROUPS)]
    pub only: Vec<String>,
    /// Leave out worlds that are larger than a square of this side
    #[arg(long, value_name = "SIDE", default_value_t = 65536)]
    pub max_size: u32,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Golly's Patterns folder, for the groups plane, hashlife and loops [default: where its package puts it]
    #[arg(long, value_name = "FOLDER")]
    pub patterns: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long)]
    pub json: bool,
}

impl BenchFlags {
    /// Whether to run a group that runs by default.
    fn wants(&self, group: &str) -> bool {
        self.only.is_empty() || self.names(group)
    }

    fn names(&self, group: &str) -> bool {
        self.only.iter().any(|only| only == group)
    }

    /// Where tables go: nowhere, if the results are to be JSON.
    fn tables(&self) -> Box<dyn Write> {
        if self.json { Box::new(io::sink()) } else { Box::new(io::stdout()) }
    }
}

/// The JSON keys are a stable interface.
#[derive(serde::Serialize)]
struct Report {
    adapter: Option<String>,
    balls: Vec<BallsRow>,
    chaos: Vec<ChaosRow>,
    cpu: String,
    kernels: Vec<KernelRow>,
    plane: Vec<PlaneRow>,
    results: Vec<BenchRow>,
    search: Option<SoupsRow>,
    version: &'static str,
}

pub fn run(flags: &BenchFlags) -> Result<Outcome> {
    let Some(plane) = time_the_plane(flags)? else { return Ok(Outcome::Difference) };
    let Some(chaos) = time_the_chaos(flags)? else { return Ok(Outcome::Difference) };
    let search = time_the_search(flags)?;
    let gpu = open_gpu(flags)?;
    let mut out = io::stdout();
    let cpu = SlabBackend::cpu().describe();
    let adapter = gpu.as_ref().map(|gpu| gpu::describe(&gpu.info));
    let has_own_table =
        |group| ["chaos", "search", "kernels"].contains(&group) || PLANE_GROUPS.contains(&group);
    let has_grids = flags.only.is_empty() || flags.only.iter().any(|group| !has_own_table(group));
    if has_grids || flags.names("kernels") {
        writeln!(flags.tables(), "gpu: {}\ncpu: {cpu}\n", adapter.as_deref().unwrap_or("none"))?;
    }
    let kernels = match gpu.as_ref().filter(|_| flags.names("kernels")) {
        Some(gpu) => kernels::time_the_kernels(gpu, flags.max_size, &mut flags.tables())?,
        None => Vec::new(),
    };
    let has_a_wrong_kernel = kernels.iter().any(|row| row.cell_updates_per_second.is_none());
    if !flags.json && has_grids {
        let headings =
            ["group", "world", "rule", "side", "gens", "engine", "seconds", "cells/s", "ratio"];
        writeln!(out, "{}", line(headings.map(String::from)))?;
    }
    let mut bench = Bench::new(gpu.clone().map(|gpu| SlabBackend::gpus(vec![gpu])));
    let Some(rows) = time_the_grids(flags, &mut bench)? else { return Ok(Outcome::Difference) };
    let balls = match gpu.filter(|_| flags.wants("balls")) {
        Some(gpu) => time_balls(&gpu, flags.max_size)?,
        None => Some(Vec::new()),
    };
    let Some(balls) = balls else {
        tell(
            "error",
            "the balls differ from the reference's, so no rate is given; run `teralife balls --verify`",
        );
        return Ok(Outcome::Difference);
    };
    if flags.json {
        let report = Report {
            adapter,
            balls,
            chaos,
            cpu,
            kernels,
            plane,
            results: rows,
            search,
            version: env!("CARGO_PKG_VERSION"),
        };
        writeln!(out, "{}", serde_json::to_string_pretty(&report).map_err(io::Error::from)?)?;
    } else if has_grids {
        for row in &balls {
            writeln!(out, "{}", line(balls_columns(row)))?;
        }
        writeln!(
            out,
            "\nEach time is the best of up to three. Every result was checked against another engine's."
        )?;
    }
    if has_a_wrong_kernel {
        tell("error", "some kernels compute wrong cells here; run `teralife adapters --check`");
        return Ok(Outcome::Difference);
    }
    Ok(Outcome::Done)
}

/// `None`, with a note, if there is no adapter that works. The kernels cannot be timed without one.
fn open_gpu(flags: &BenchFlags) -> Result<Option<Gpu>> {
    match open_a_gpu(flags.adapter.clone()) {
        Err(error) if error.is_device_failure() && !flags.names("kernels") => {
            note(format!("timing the cpu engine alone: {}", error.cause()));
            Ok(None)
        }
        opened => opened.map(Some),
    }
}

/// `None` if a result is wrong.
fn time_the_grids(flags: &BenchFlags, bench: &mut Bench) -> Result<Option<Vec<BenchRow>>> {
    let mut rows = Vec::new();
    for case in cases(&flags.only, flags.max_size) {
        let results = match bench.run(&case) {
            Err(why) if matches!(why.cause(), Error::Limit(_)) => {
                note(format!("left out: {}", why.cause()));
                continue;
            }
            results => results?,
        };
        let Some(results) = results else {
            tell(
                "error",
                format!(
                    "the engines disagree on {case}, so no rate is given; run `teralife --verify`"
                ),
            );
            return Ok(None);
        };
        if !flags.json {
            for row in &results {
                writeln!(io::stdout(), "{}", line(columns(row)))?;
            }
        }
        rows.extend(results);
    }
    Ok(Some(rows))
}

/// `None` if the group is not wanted.
fn time_the_search(flags: &BenchFlags) -> Result<Option<SoupsRow>> {
    let row = flags.wants("search").then(|| time_soups(flags.max_size)).transpose()?;
    if let Some(row) = row.as_ref().filter(|_| !flags.json) {
        writeln!(
            io::stdout(),
            "search: {} Life soups a second on one core, with {:.2} objects each\nA soup takes as long as {:.1} million updates by the cpu engine, at {} a second on one core.\n",
            format::grouped(row.soups_per_second as u64),
            row.objects_a_soup,
            row.cell_updates_a_soup / 1e6,
            format::scaled(row.cell_updates_per_second)
        )?;
    }
    Ok(row)
}

fn columns(row: &BenchRow) -> [String; 9] {
    let ratio = match row.comparison {
        Some(Comparison::TimesQuicklife(times)) => format!("{times:.1}x QuickLife"),
        Some(Comparison::TimesBgolly(times)) => format!("{times:.1}x bgolly"),
        Some(Comparison::TimesFreshSoup(times)) => format!("{times:.1}x a fresh soup"),
        Some(Comparison::ShareOfLife(share)) => format!("{:.0}% of Life", 100.0 * share),
        Some(Comparison::ShareOfNoSkipping(share)) => {
            format!("{:.0}% of the rate with no skipping", 100.0 * share)
        }
        Some(Comparison::ShareOfOneSlab(share)) => {
            format!("{:.0}% of one slab's rate, in 8", 100.0 * share)
        }
        Some(Comparison::Bytes(bytes)) => format!("{} of cells", format::bytes(bytes)),
        None => String::new(),
    };
    let seconds = format!("{:.3}", row.seconds);
    let rate = if row.generations == 0 {
        String::new()
    } else {
        format::scaled(row.cell_updates_per_second)
    };
    let side = row.height.map_or(row.side.to_string(), |height| format!("{}x{height}", row.side));
    let generations = row.generations.to_string();
    [
        row.group.into(),
        row.world.into(),
        row.rule.split(',').next().unwrap_or_default().into(),
        side,
        generations,
        row.engine.into(),
        seconds,
        rate,
        ratio,
    ]
}

fn balls_columns(row: &BallsRow) -> [String; 9] {
    let ratio = match (row.times_reference, row.times_a_tenth) {
        (Some(times), _) => format!("{times:.0}x the all-pairs reference"),
        (_, Some(times)) => format!("{times:.1}x the time of a tenth as many"),
        _ => String::new(),
    };
    let count = format::grouped(row.count);
    let seconds = format!("{:.4}", row.seconds_a_step);
    ["balls", "gas", &count, "", "1", row.engine, &seconds, "", &ratio].map(String::from)
}

fn line(
    [group, world, rule, side, generations, engine, seconds, rate, ratio]: [String; 9],
) -> String {
    let line = format!(
        "{group:9}{world:7}{rule:13}{side:>9}{generations:>6}  {engine:10}{seconds:>7}{rate:>8}  {ratio}"
    );
    line.trim_end().into()
}
