//! `teralife bench`.

use std::io::{self, Write};

use super::{Outcome, note, tell};
use crate::engine::{Backend, EngineChoice, EngineKind, SlabBackend};
use crate::lab::bench::{BallsRow, Bench, BenchRow, Comparison, cases, time_balls};
use crate::util::format;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct BenchFlags {
    /// Run only these groups
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = crate::lab::bench::GROUPS)]
    pub only: Vec<String>,
    /// Leave out worlds that are larger than a square of this side
    #[arg(long, value_name = "SIDE", default_value_t = 65536)]
    pub max_size: u32,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Write the results as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn run(flags: &BenchFlags) -> Result<Outcome> {
    let adapters = Vec::from_iter(flags.adapter.clone());
    let shader = match (EngineChoice { kind: EngineKind::Gpu, adapters, slabs: None }).open_gpus(0)
    {
        Err(error) if error.is_device_failure() => {
            note(format!("timing the cpu engine alone: {error}"));
            None
        }
        opened => opened?,
    };
    let mut out = io::stdout();
    let (cpu, gpu) = (SlabBackend::cpu().describe(), shader.as_ref().map(Backend::describe));
    if !flags.json {
        writeln!(out, "gpu: {}\ncpu: {cpu}\n", gpu.as_deref().unwrap_or("none"))?;
        writeln!(
            out,
            "{}",
            line(
                ["group", "world", "rule", "side", "gens", "engine", "seconds", "cells/s", "ratio"]
                    .map(String::from)
            )
        )?;
    }
    let mut rows = Vec::new();
    let wants_balls = flags.only.is_empty() || flags.only.iter().any(|group| group == "balls");
    let device = shader.as_ref().and_then(Backend::gpu).filter(|_| wants_balls).cloned();
    let mut bench = Bench::new(shader);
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
            return Ok(Outcome::Difference);
        };
        if !flags.json {
            results.iter().try_for_each(|row| writeln!(out, "{}", line(columns(row))))?;
        }
        rows.extend(results);
    }
    let Some(balls) =
        device.map_or(Ok(Some(Vec::new())), |gpu| time_balls(&gpu, flags.max_size))?
    else {
        tell(
            "error",
            "the balls differ from the reference's, so no rate is given; run `teralife balls --verify`",
        );
        return Ok(Outcome::Difference);
    };
    if flags.json {
        let version = env!("CARGO_PKG_VERSION");
        writeln!(
            out,
            "{:#}",
            serde_json::json!({ "version": version, "adapter": gpu, "cpu": cpu, "results": rows, "balls": balls })
        )?;
    } else {
        balls.iter().try_for_each(|row| writeln!(out, "{}", line(balls_columns(row))))?;
        writeln!(
            out,
            "\nEach time is the best of up to three. Every result was checked against another engine's."
        )?;
    }
    Ok(Outcome::Done)
}

fn columns(row: &BenchRow) -> [String; 9] {
    let ratio = match row.comparison {
        Some(Comparison::TimesQuicklife(times)) => format!("{times:.1}x QuickLife"),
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
    let (seconds, rate) = (
        format!("{:.3}", row.seconds),
        if row.generations == 0 {
            String::new()
        } else {
            format::scaled(row.cell_updates_per_second)
        },
    );
    let (side, generations) = (
        row.height.map_or(row.side.to_string(), |height| format!("{}x{height}", row.side)),
        row.generations.to_string(),
    );
    [
        row.group.into(),
        row.world.into(),
        row.rule.clone(),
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
    let (count, seconds) = (format::grouped(row.count), format!("{:.4}", row.seconds_a_step));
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
