//! Shows what real GPUs' compilers make of each step kernel, with no GPU.
//!
//! ```text
//! pip install nvidia-cuda-nvcc nvidia-cuda-nvdisasm     # then put their bin folder on PATH
//! cargo run --release --example kernel_stats
//! ```
//!
//! Instructions are counted for each word of 32 useful cells and each generation. The main loop is
//! compiled at its depth and at half of that, and the difference leaves out the loads and stores.
//! Every figure is a compiler's or a model's, and none is a time.

mod amd;
mod nvidia;
mod wgsl;

use std::process::ExitCode;
use std::{env, fs};

use teralife::internal::{HardwareKernel, hardware_kernels};
use wgsl::Result;

/// An H100's logic instructions a second: 132 multiprocessors of 64 lanes, at 1.98 GHz.
const H100_LOGIC: f64 = 132.0 * 64.0 * 1.98e9;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    // With an argument, this is the process that `amd::statistics` starts for one shader.
    if let Some(path) = env::args().nth(1) {
        return amd::compile(&fs::read_to_string(path)?);
    }
    print_model();
    print_amd()?;
    print_nvidia()
}

/// Prints how well each kernel fills a GPU, and how much of its work is wasted on halos.
fn print_model() {
    println!(
        "{:38}{:>16}{:>14}{:>14}",
        "on a discrete GPU", "groups at 4096", "work at 16384", "at 65536"
    );
    for kernel in hardware_kernels() {
        let [small, middling, large] = [4096, 16384, 65536].map(|side| kernel.pass_cost(side));
        println!(
            "{:38}{:16}{:14.2}{:14.2}",
            kernel.name(),
            small.workgroups,
            middling.work,
            large.work
        );
    }
}

fn print_amd() -> Result<()> {
    println!("\n{:38}{:>10}{:>9}{:>14}", "AMD Navi 21", "registers", "spilled", "instructions");
    for kernel in hardware_kernels() {
        let whole = amd::statistics(&kernel.source())?;
        let each = count_a_word(kernel, |wgsl| Ok(amd::statistics(wgsl)?.instructions))?;
        println!("{:38}{:10}{:9}{each:14.1}", kernel.name(), whole.registers, whole.spilled);
    }
    Ok(())
}

fn print_nvidia() -> Result<()> {
    println!(
        "\n{:38}{:>10}{:>9}{:>17}{:>13}{:>15}",
        "NVIDIA sm_90", "registers", "spilled", "logic and shifts", "whole loop", "bound on H100"
    );
    for kernel in hardware_kernels() {
        let whole = nvidia::statistics(&kernel.source())?;
        let each = count_a_word(kernel, |wgsl| Ok(nvidia::statistics(wgsl)?.logic))?;
        // All that the integer units do in the loop, for each word and generation.
        let in_all = f64::from(whole.integer) / (f64::from(kernel.depth()) * kernel.words_a_turn());
        // `in_all` already allows for the lanes of halo, so only the rows of halo are added.
        let with_halo = in_all * kernel.useful_lanes() * kernel.pass_cost(65536).work;
        // The cell updates a second, if those units never idle.
        let bound = 32.0 * H100_LOGIC / with_halo;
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

/// The instructions for each word and generation. `count` gives those in a shader's main loop.
fn count_a_word(kernel: HardwareKernel, count: impl Fn(&str) -> Result<u32>) -> Result<f64> {
    let half = kernel.depth() / 2;
    let added = count(&kernel.main_loop(kernel.depth()))? - count(&kernel.main_loop(half))?;
    Ok(f64::from(added) / (f64::from(half) * kernel.words_a_turn()))
}
