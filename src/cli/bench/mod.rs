//! `teralife bench`: runs the groups that are asked for, and prints their tables or one JSON object.

mod flags;
mod grids;
mod kernels;
mod plane;

use std::io::{self, Write};

use super::devices::open_a_gpu;
use super::{Outcome, note, tell};
use crate::engine::{Backend, SlabBackend};
use crate::gpu::{self, Gpu};
use crate::lab::bench::{BallsRow, BenchRow, ChaosRow, KernelRow, PlaneRow, SoupsRow, time_soups};
use crate::util::format;
use crate::{Error, Result};
pub use flags::BenchFlags;
use grids::{HEADINGS, time_the_balls, time_the_grids};
use kernels::time_the_kernels;
use plane::{PLANE_GROUPS, time_the_chaos, time_the_plane};

/// The JSON keys are a stable interface.
#[derive(serde::Serialize)]
struct BenchReport {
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
    match time_and_report(flags) {
        Err(wrong @ Error::Mismatch(_)) => {
            tell("error", wrong);
            Ok(Outcome::Difference)
        }
        ended => ended.map(|()| Outcome::Done),
    }
}

/// A wrong result ends the benchmark with an [`Error::Mismatch`].
fn time_and_report(flags: &BenchFlags) -> Result<()> {
    let plane = time_the_plane(flags)?;
    let chaos = time_the_chaos(flags)?;
    let search = time_the_search(flags)?;

    let gpu = open_gpu(flags)?;
    let adapter = gpu.as_ref().map(|gpu| gpu::describe(&gpu.info));
    let cpu = SlabBackend::cpu().describe();
    let has_shared_table = has_shared_table(flags);
    let mut tables = flags.tables();
    if has_shared_table || flags.names("kernels") {
        writeln!(tables, "gpu: {}\ncpu: {cpu}\n", adapter.as_deref().unwrap_or("none"))?;
    }
    let kernels = match &gpu {
        Some(gpu) if flags.names("kernels") => time_the_kernels(gpu, flags.max_size, &mut tables)?,
        _ => Vec::new(),
    };
    let has_a_wrong_kernel = kernels.iter().any(|row| row.cell_updates_per_second.is_none());

    if has_shared_table {
        writeln!(tables, "{HEADINGS}")?;
    }
    let results = time_the_grids(flags, gpu.clone())?;
    let balls = time_the_balls(flags, gpu.as_ref())?;
    if has_shared_table {
        writeln!(
            tables,
            "\nEach time is the best of up to three. Every result was checked against another engine's."
        )?;
    }

    if flags.json {
        let version = env!("CARGO_PKG_VERSION");
        let report =
            BenchReport { adapter, balls, chaos, cpu, kernels, plane, results, search, version };
        let json = serde_json::to_string_pretty(&report).map_err(io::Error::from)?;
        writeln!(io::stdout(), "{json}")?;
    }
    if has_a_wrong_kernel {
        let why = "some kernels compute wrong cells here; run `teralife adapters --check`";
        return Err(Error::Mismatch(why.into()));
    }
    Ok(())
}

/// Whether any group is wanted that has no table of its own.
fn has_shared_table(flags: &BenchFlags) -> bool {
    let has_own_table =
        |group| ["chaos", "search", "kernels"].contains(&group) || PLANE_GROUPS.contains(&group);
    flags.only.is_empty() || flags.only.iter().any(|group| !has_own_table(group))
}

/// With no adapter that works, the benchmark goes on without one, unless it is to time the kernels.
fn open_gpu(flags: &BenchFlags) -> Result<Option<Gpu>> {
    match open_a_gpu(flags.adapter.clone()) {
        Err(error) if error.is_device_failure() && !flags.names("kernels") => {
            note(format!("timing the cpu engine alone: {}", error.cause()));
            Ok(None)
        }
        opened => opened.map(Some),
    }
}

/// `None` if the group is not wanted.
fn time_the_search(flags: &BenchFlags) -> Result<Option<SoupsRow>> {
    if !flags.wants("search") {
        return Ok(None);
    }
    let row = time_soups(flags.max_size)?;
    let mut out = flags.tables();
    writeln!(
        out,
        "search: {} Life soups a second on one core, with {:.2} objects each",
        format::grouped(row.soups_per_second as u64),
        row.objects_a_soup
    )?;
    writeln!(
        out,
        "A soup takes as long as {:.1} million updates by the cpu engine, at {} a second on one core.",
        row.cell_updates_a_soup / 1e6,
        format::scaled(row.cell_updates_per_second)
    )?;
    writeln!(
        out,
        "A quick scan of {} under {} takes {:.1} s on {}.\n",
        format::counted(row.scan.soups, "soup"),
        format::counted(row.scan.rules as u64, "rule"),
        row.scan.seconds,
        format::counted(row.scan.threads as u64, "thread")
    )?;
    Ok(Some(row))
}
