//! The groups of `teralife bench` that run on the plane.

use std::io::Write;

use super::flags::BenchFlags;
use crate::cli::note;
use crate::lab::bench::{
    CHAOS_SIDE, ChaosRow, PlaneBench, PlaneCase, PlaneRow, mean_ratio, time_chaos,
};
use crate::util::count::JsonCount;
use crate::util::format;
use crate::{Count, Error, Result};

/// The groups that are timed beside Golly and lifelib.
pub const PLANE_GROUPS: [&str; 5] = ["plane", "hashlife", "loops", "giants", "streams"];

/// By default the group `plane` runs only if its soup, which has this side, is within `--max-size`.
const SOUP_SIDE: u32 = 1024;

pub fn time_the_plane(flags: &BenchFlags) -> Result<Vec<PlaneRow>> {
    let is_wanted = |&group: &&str| {
        let runs_by_default = match group {
            "plane" => flags.max_size >= SOUP_SIDE,
            "giants" | "streams" => flags.giants.is_some(),
            _ => false,
        };
        flags.names(group) || (flags.only.is_empty() && runs_by_default)
    };
    let groups = Vec::from_iter(PLANE_GROUPS.into_iter().filter(is_wanted));
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let bench = PlaneBench::new(flags.patterns.clone(), flags.giants.clone())?;
    // A missing pattern is refused before anything is timed.
    let cases_by_group =
        groups.iter().map(|group| bench.cases(group)).collect::<Result<Vec<_>>>()?;
    let mut rows = Vec::new();
    for (group, cases) in groups.into_iter().zip(cases_by_group) {
        rows.extend(time_one_group(flags, &bench, group, cases)?);
    }
    Ok(rows)
}

/// Times each pattern of a group with each program, and writes the table as it goes.
fn time_one_group(
    flags: &BenchFlags,
    bench: &PlaneBench,
    group: &str,
    cases: Vec<PlaneCase>,
) -> Result<Vec<PlaneRow>> {
    if !bench.has_gollys_patterns() && !["giants", "streams"].contains(&group) {
        note("Golly's patterns were not found, and are left out; --patterns names their folder");
    }
    let mut out = flags.tables();
    writeln!(
        out,
        "{:32}{:>6}  {:10}{:>8}{:>12}  ratio",
        "pattern on the plane", "gens", "program", "seconds", "memory"
    )?;
    let mut rows = Vec::new();
    for case in cases {
        let Some(results) = bench.run(&case)? else {
            return Err(Error::Mismatch(format!(
                "the programs disagree on the population of {}, so no time is given",
                case.name
            )));
        };
        for (index, row) in results.iter().enumerate() {
            // The first row is teralife's, with which the others are compared.
            write_row(&mut out, row, index > 0)?;
        }
        rows.extend(results);
    }
    for program in ["HashLife", "RuleLoader", "lifelib", "StreamLife"] {
        let Some(ratio) = mean_ratio(&rows, program) else { continue };
        writeln!(out, "{program} takes {ratio:.1}x as long, by the geometric mean")?;
    }
    writeln!(out)?;
    Ok(rows)
}

fn write_row(out: &mut dyn Write, row: &PlaneRow, is_a_peer: bool) -> Result<()> {
    let PlaneRow { pattern, program, seconds, .. } = row;
    // Every case runs for a power of two.
    let JsonCount(Count(generations)) = &row.generations;
    let generations = format!("2^{}", generations.bits() - 1);
    let memory = format::bytes(row.peak_bytes);
    write!(out, "{pattern:32}{generations:>6}  {program:10}{seconds:8.3}{memory:>12}")?;
    if is_a_peer {
        write!(out, "  {:.1}x as long", row.times_teralife)?;
    }
    Ok(writeln!(out)?)
}

pub fn time_the_chaos(flags: &BenchFlags) -> Result<Vec<ChaosRow>> {
    if !flags.wants("chaos") || flags.max_size < CHAOS_SIDE {
        return Ok(Vec::new());
    }
    let Some(rows) = time_chaos()? else {
        let why = "the engines disagree on the plane, so no time is given";
        return Err(Error::Mismatch(why.into()));
    };
    let mut out = flags.tables();
    writeln!(out, "{:10}{:>6}{:>10}{:>10}  ratio", "chaos", "gens", "plane", "torus")?;
    for ChaosRow { pattern, generations, plane_seconds, torus_seconds, times_torus } in &rows {
        writeln!(
            out,
            "{pattern:10}{generations:6}{plane_seconds:8.3} s{torus_seconds:8.3} s  \
             {times_torus:.2}x as long as on a torus"
        )?;
    }
    writeln!(out)?;
    Ok(rows)
}
