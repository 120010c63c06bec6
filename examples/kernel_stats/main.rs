//! Shows what real GPUs' compilers make of each step kernel, with no GPU.
//!
//! ```text
//! pip install nvidia-cuda-nvcc nvidia-cuda-nvdisasm     # then put their bin folder on PATH
//! cargo run --release --example kernel_stats
//! ```
//!
//! A count is what doubling the depth from half adds to the main loop, per 32 useful cells and
//! generation. Every figure is a compiler's or a model's, and none is a time.

mod amd;
mod nvidia;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use teralife::internal::{HardwareKernel, hardware_kernels};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// An H100's logic instructions a second: 132 multiprocessors of 64 lanes, at 1.98 GHz.
const H100_LOGIC: f64 = 132.0 * 64.0 * 1.98e9;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    if let Some(path) = env::args().nth(1) {
        return amd::compile(&fs::read_to_string(path)?);
    }
    println!(
        "{:38}{:>16}{:>14}{:>14}",
        "on a discrete GPU", "groups at 4096", "work at 16384", "at 65536"
    );
    for kernel in hardware_kernels() {
        let [small, middling, large] = [4096, 16384, 65536].map(|side| kernel.effort(side));
        println!(
            "{:38}{:16}{:14.2}{:14.2}",
            kernel.name(),
            small.workgroups,
            middling.work,
            large.work
        );
    }

    println!("\n{:38}{:>10}{:>9}{:>14}", "AMD Navi 21", "registers", "spilled", "instructions");
    for kernel in hardware_kernels() {
        let whole = amd::statistics(&kernel.source())?;
        let each = count_a_word(kernel, |wgsl| Ok(amd::statistics(wgsl)?.instructions))?;
        println!("{:38}{:10}{:9}{each:14.1}", kernel.name(), whole.registers, whole.spilled);
    }

    println!(
        "\n{:38}{:>10}{:>9}{:>17}{:>13}{:>15}",
        "NVIDIA sm_90", "registers", "spilled", "logic and shifts", "whole loop", "bound on H100"
    );
    for kernel in hardware_kernels() {
        let whole = nvidia::statistics(&kernel.source())?;
        let each = count_a_word(kernel, |wgsl| Ok(nvidia::statistics(wgsl)?.logic))?;
        // All that the integer units do in the loop, and then all the rows and lanes of halo too.
        let in_all = f64::from(whole.integer) / (f64::from(kernel.depth()) * kernel.words_a_turn());
        let bound =
            32.0 * H100_LOGIC / (in_all * kernel.useful_lanes() * kernel.effort(65536).work);
        println!(
            "{:38}{:10}{:9}{each:17.1}{in_all:13.1}{:13.0} T",
            kernel.name(),
            whole.registers,
            whole.spilled,
            bound / 1e12
        );
    }
    Ok(())
}

/// What doubling the depth from half adds to a count of the main loop, per word and generation.
fn count_a_word(kernel: HardwareKernel, count: impl Fn(&str) -> Result<u32>) -> Result<f64> {
    let half = kernel.depth() / 2;
    let added = count(&kernel.main_loop(kernel.depth()))? - count(&kernel.main_loop(half))?;
    Ok(f64::from(added) / (f64::from(half) * kernel.words_a_turn()))
}

fn parse(wgsl: &str) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP).validate(&module)?;
    Ok((module, info))
}
