//! `teralife bench --only kernels`.

use std::io::Write;

use crate::cli::note;
use crate::engine::gpu::candidates;
use crate::gpu::Gpu;
use crate::lab::bench::{KERNEL_SIDES, KernelBench, KernelRow, strip_heights};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The width of the column of names.
const NAME_WIDTH: usize = 45;
/// The width of each column of rates.
const RATE_WIDTH: usize = 8;

const LEGEND: &str = "\
In a name, d is the generations in a pass, l the invocations in a workgroup, and h the rows in a strip.
docs/gpu.md explains the rest. TERALIFE_KERNEL=NAME makes a run use that kernel.";

/// Times the kernels at each size, and writes a table for each as it goes.
pub fn time_the_kernels(gpu: &Gpu, max_side: u32, out: &mut dyn Write) -> Result<Vec<KernelRow>> {
    let [smallest, ..] = KERNEL_SIDES;
    if max_side < smallest {
        refuse!("the kernels are timed at sides from {smallest} up; use a larger --max-size");
    }
    let mut rows = Vec::new();
    for side in KERNEL_SIDES.into_iter().filter(|&side| side <= max_side) {
        match time_one_size(gpu, side, out) {
            Err(why) if matches!(why.cause(), Error::Limit(_)) => {
                note(format!("left out {side}x{side}: {}", why.cause()));
            }
            more => rows.extend(more?),
        }
    }
    writeln!(out, "{LEGEND}")?;
    Ok(rows)
}

fn time_one_size(gpu: &Gpu, side: u32, out: &mut dyn Write) -> Result<Vec<KernelRow>> {
    let bench = KernelBench::new(gpu, side)?;
    writeln!(out, "Cell updates a second at {side}x{side}, by the rows in a strip")?;
    write!(out, "{:NAME_WIDTH$}", "kernel")?;
    for strip_rows in strip_heights() {
        write!(out, "{strip_rows:RATE_WIDTH$}")?;
    }
    writeln!(out)?;

    let mut rows = Vec::new();
    for shape in candidates(gpu) {
        let timed: Result<Vec<_>> = strip_heights().map(|rows| bench.run(shape, rows)).collect();
        let timed = match timed {
            // The driver has refused the kernel, and the device still works.
            Err(why) if why.is_device_failure() && gpu.check().is_ok() => {
                note(format!("left out {shape}: {}", why.cause()));
                continue;
            }
            timed => timed?,
        };
        write!(out, "{:NAME_WIDTH$}", shape.to_string())?;
        for row in &timed {
            let rate = row.cell_updates_per_second.map_or("WRONG".into(), format::scaled);
            write!(out, "{rate:>RATE_WIDTH$}")?;
        }
        writeln!(out)?;
        rows.extend(timed);
    }
    write_summary(&rows, out)?;
    Ok(rows)
}

/// Names the fastest kernel, and compares the one that an ordinary run uses with it.
fn write_summary(rows: &[KernelRow], out: &mut dyn Write) -> Result<()> {
    let rated = || rows.iter().filter_map(|row| Some((row, row.cell_updates_per_second?)));
    if let Some((fastest, best)) = rated().max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        writeln!(out, "The fastest is {}, at {}.", fastest.kernel, format::scaled(best))?;
        if let Some((chosen, rate)) = rated().find(|(row, _)| row.chosen) {
            let share = 100.0 * rate / best;
            writeln!(out, "An ordinary run uses {}, at {share:.0}% of that.", chosen.kernel)?;
        }
    }
    Ok(writeln!(out)?)
}
