//! The groups of `teralife bench` that share one table: those on grids, and the balls.

use std::fmt;
use std::io::Write;

use super::flags::BenchFlags;
use crate::cli::note;
use crate::engine::SlabBackend;
use crate::gpu::Gpu;
use crate::lab::bench::{BallsRow, Bench, BenchComparison, BenchRow, cases, time_balls};
use crate::util::format;
use crate::{Error, Result};

/// One line of the table.
#[derive(Default)]
pub struct TableLine<'a> {
    group: &'a str,
    world: &'a str,
    rule: &'a str,
    side: &'a str,
    generations: &'a str,
    engine: &'a str,
    seconds: &'a str,
    rate: &'a str,
    ratio: &'a str,
}

pub const HEADINGS: TableLine = TableLine {
    group: "group",
    world: "world",
    rule: "rule",
    side: "side",
    generations: "gens",
    engine: "engine",
    seconds: "seconds",
    rate: "cells/s",
    ratio: "ratio",
};

impl fmt::Display for TableLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { group, world, rule, side, generations, engine, seconds, rate, ratio } = self;
        let line = format!(
            "{group:9}{world:7}{rule:13}{side:>9}{generations:>6}  {engine:10}{seconds:>7}{rate:>8}  {ratio}"
        );
        f.write_str(line.trim_end())
    }
}

/// Times each case on a grid, and writes its lines of the table as it goes.
pub fn time_the_grids(flags: &BenchFlags, gpu: Option<Gpu>) -> Result<Vec<BenchRow>> {
    let mut bench = Bench::new(gpu.map(|gpu| SlabBackend::gpus(vec![gpu])));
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
            return Err(Error::Mismatch(format!(
                "the engines disagree on {case}, so no rate is given; run `teralife --verify`"
            )));
        };
        for row in &results {
            writeln!(flags.tables(), "{}", grid_line(row))?;
        }
        rows.extend(results);
    }
    Ok(rows)
}

/// Times the balls, if they are wanted and there is an adapter, and writes their lines of the table.
pub fn time_the_balls(flags: &BenchFlags, gpu: Option<&Gpu>) -> Result<Vec<BallsRow>> {
    let Some(gpu) = gpu.filter(|_| flags.wants("balls")) else { return Ok(Vec::new()) };
    let Some(rows) = time_balls(gpu, flags.max_size)? else {
        return Err(Error::Mismatch(
            "the balls differ from the reference's, so no rate is given; run `teralife balls --verify`"
                .into(),
        ));
    };
    for row in &rows {
        writeln!(flags.tables(), "{}", balls_line(row))?;
    }
    Ok(rows)
}

fn grid_line(row: &BenchRow) -> String {
    let side = match row.height {
        Some(height) => format!("{}x{height}", row.side),
        None => row.side.to_string(),
    };
    let is_stepped = row.generations > 0;
    let rate = if is_stepped { format::scaled(row.cell_updates_per_second) } else { String::new() };
    let line = TableLine {
        group: row.group,
        world: row.world,
        // A range rule is too long for its column, so only its range is shown. Twisted edges are
        // timed under Life alone, and are shown in its place.
        rule: row.edges.as_deref().unwrap_or(row.rule.split(',').next().unwrap_or_default()),
        side: &side,
        generations: &row.generations.to_string(),
        engine: row.engine,
        seconds: &format!("{:.3}", row.seconds),
        rate: &rate,
        ratio: &row.comparison.map(describe).unwrap_or_default(),
    };
    line.to_string()
}

fn describe(comparison: BenchComparison) -> String {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    match comparison {
        BenchComparison::TimesQuicklife(times) => format!("{times:.1}x QuickLife"),
        BenchComparison::TimesBgolly(times) => format!("{times:.1}x bgolly"),
        BenchComparison::TimesFreshSoup(times) => format!("{times:.1}x a fresh soup"),
        BenchComparison::ShareOfLife(share) => format!("{} of Life", percent(share)),
        BenchComparison::ShareOfNoSkipping(share) => {
            format!("{} of the rate with no skipping", percent(share))
        }
        BenchComparison::ShareOfOneSlab(share) => {
            format!("{} of one slab's rate, in 8", percent(share))
        }
        BenchComparison::ShareOfATorus(share) => format!("{} of a torus's rate", percent(share)),
        BenchComparison::ShareOfTheLimit(share) => {
            format!("{} of the processor's limit", percent(share))
        }
        BenchComparison::TimesStepping(times) => format!("{times:.1}x as long as with no counting"),
        BenchComparison::Bytes(bytes) => format!("{} of cells", format::bytes(bytes)),
    }
}

fn balls_line(row: &BallsRow) -> String {
    let ratio = match (row.times_reference, row.times_a_tenth) {
        (Some(times), _) => format!("{times:.0}x the all-pairs reference"),
        (_, Some(times)) => format!("{times:.1}x the time of a tenth as many"),
        _ => String::new(),
    };
    let line = TableLine {
        group: "balls",
        world: "gas",
        // Balls have no rule, so that column has their number.
        rule: &format::grouped(row.count),
        generations: "1",
        engine: row.engine,
        seconds: &format!("{:.4}", row.seconds_a_step),
        ratio: &ratio,
        ..TableLine::default()
    };
    line.to_string()
}
