//! The groups of `teralife bench` that run on the plane.

use std::io::Write;

use super::BenchFlags;
use crate::Result;
use crate::cli::{note, tell};
use crate::lab::bench::{CHAOS_SIDE, ChaosRow, PlaneBench, PlaneRow, mean_ratio, time_chaos};
use crate::util::format;

/// The groups that are timed beside Golly.
pub const PLANE_GROUPS: [&str; 3] = ["plane", "hashlife", "loops"];

/// `None` if a result is wrong.
pub fn time_the_plane(flags: &BenchFlags) -> Result<Option<Vec<PlaneRow>>> {
    let is_default = flags.only.is_empty() && flags.max_size >= 1024;
    let is_wanted = |group: &&str| flags.names(group) || (is_default && *group == "plane");
    let mut all = Vec::new();
    let mut out = flags.tables();
    for group in PLANE_GROUPS.into_iter().filter(is_wanted) {
        let bench = PlaneBench::new(flags.patterns.clone())?;
        let mut rows = Vec::new();
        if !bench.has_patterns() {
            note(
                "Golly's patterns were not found, and are left out; --patterns names their folder",
            );
        }
        writeln!(
            out,
            "{:32}{:>6}  {:10}{:>8}{:>12}  ratio",
            "pattern on the plane", "gens", "program", "seconds", "memory"
        )?;
        for case in bench.cases(group)? {
            let Some(results) = bench.run(&case)? else {
                tell(
                    "error",
                    format!(
                        "the programs disagree on the population of {}, so no time is given",
                        case.name
                    ),
                );
                return Ok(None);
            };
            for (index, row) in results.iter().enumerate() {
                let ratio = if index == 0 {
                    String::new()
                } else {
                    format!("  {:.1}x as long", row.times_teralife)
                };
                let generations = format!("2^{}", row.generations.0.0.bits() - 1);
                let memory = format::bytes(row.peak_bytes);
                writeln!(
                    out,
                    "{:32}{generations:>6}  {:10}{:8.3}{memory:>12}{ratio}",
                    row.pattern, row.program, row.seconds
                )?;
            }
            rows.extend(results);
        }
        for program in ["HashLife", "RuleLoader", "lifelib"] {
            let Some(ratio) = mean_ratio(&rows, program) else { continue };
            writeln!(
                out,
                "{program} takes {ratio:.1}x as long on Golly's patterns, by the geometric mean"
            )?;
        }
        writeln!(out)?;
        all.extend(rows);
    }
    Ok(Some(all))
}

/// `None` if a result is wrong.
pub fn time_the_chaos(flags: &BenchFlags) -> Result<Option<Vec<ChaosRow>>> {
    if !flags.wants("chaos") || flags.max_size < CHAOS_SIDE {
        return Ok(Some(Vec::new()));
    }
    let Some(rows) = time_chaos()? else {
        tell("error", "the engines disagree on the plane, so no time is given");
        return Ok(None);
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
    Ok(Some(rows))
}
