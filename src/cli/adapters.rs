//! `teralife adapters`.

use std::io::{self, Write};
use std::time::Instant;

use clap::Args;

use super::remedy::with_flags;
use super::{Outcome, note, tell};
use crate::Result;
use crate::gpu::{self, Gpu};
use crate::lab::verify::adapter::AdapterCheck;
use crate::util::format;

const EXAMPLES: &str = "\
Examples:
  teralife adapters
  teralife adapters --check
  teralife adapters --check --adapter intel";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct AdaptersFlags {
    /// Check every kernel, the drawing and the balls against the CPU; exit with 3 on a difference
    #[arg(long)]
    check: bool,
    /// With --check: part of an adapter's name [default: the first]
    #[arg(long, value_name = "NAME", requires = "check")]
    adapter: Option<String>,
}

pub fn run(flags: &AdaptersFlags) -> Result<Outcome> {
    let adapters = gpu::wait(gpu::find_adapters(&gpu::instance(None)));
    if flags.check {
        return check(&gpu::choose(adapters, flags.adapter.as_deref())?);
    }
    if adapters.is_empty() {
        note(format!(
            "there is no graphics adapter, so only --engine cpu can run; {}",
            gpu::how_to_install_a_driver()
        ));
    } else {
        gpu::hidden_gpu_note(&adapters).into_iter().for_each(note);
    }
    adapters.iter().try_for_each(print_name)?;
    Ok(Outcome::Done)
}

fn print_name(adapter: &wgpu::Adapter) -> Result<()> {
    let info = adapter.get_info();
    Ok(writeln!(io::stdout(), "{} (driver: {})", gpu::describe(&info), info.driver_info)?)
}

/// Runs every check on an adapter, going on past any that fails, and prints a line for each.
fn check(adapter: &wgpu::Adapter) -> Result<Outcome> {
    let clock = Instant::now();
    let mut out = io::stdout();
    print_name(adapter)?;
    let mut gpu = match gpu::wait(Gpu::open_on(adapter)) {
        Ok(gpu) => gpu,
        Err(error) => {
            tell("error", with_flags(error));
            return Ok(Outcome::Difference);
        }
    };
    match gpu.subgroup_size() {
        0 => writeln!(out, "no subgroups\n")?,
        size => writeln!(out, "subgroups of {size}\n")?,
    }
    let items = AdapterCheck::all(&gpu);
    let mut failures = 0;
    for item in &items {
        // A check may take a while, so its name is shown first.
        write!(out, "{:47}", item.name())?;
        out.flush()?;
        match item.run(&gpu) {
            Ok(compared) => writeln!(out, "ok      {compared}")?,
            Err(error) => {
                let cause = error.cause().to_string();
                writeln!(out, "FAILED  {}", cause.lines().next().unwrap_or_default())?;
                failures += 1;
            }
        }
        // A check that has lost the device must not make the later ones fail.
        if gpu.check().is_err() {
            drop(gpu);
            gpu = gpu::wait(Gpu::open_on(adapter))?;
        }
    }
    let checks = format::counted(items.len() as u64, "check");
    if failures > 0 {
        tell(
            "error",
            format!("{failures} of {checks} failed; update the driver, or use --engine cpu"),
        );
        return Ok(Outcome::Difference);
    }
    writeln!(out, "\nAll {checks} match the CPU, in {:.0} s.", clock.elapsed().as_secs_f64())?;
    Ok(Outcome::Done)
}
