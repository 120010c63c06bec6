//! The command line: flags become checked settings, and one front end is started.
//!
//! Start at [`main`]. `commands` lists the commands, and each has a module with its flags and a `run`
//! function. `flags` has those that describe a world, and turns them into a `Setup`. `output` and
//! `remedy` word the notes and errors.

mod adapters;
mod balls;
mod bench;
mod commands;
mod devices;
mod flags;
mod identify;
mod lists;
mod output;
mod pictures;
mod progress;
mod remedy;
mod report;
mod run;
mod search;
#[cfg(feature = "web")]
mod serve;
mod sweep;
#[cfg(feature = "terminal")]
mod term;
mod watch;
#[cfg(feature = "window")]
mod window;

use std::process::ExitCode;

use clap::Parser;

use crate::{Error, Result};
use commands::{Cli, Command};
use output::{Failures, Outcome, check_apart, note, opening_notes, print_json, tell};

/// Runs the `teralife` command. Call it before any thread is started.
pub fn main() -> ExitCode {
    silence_wayland();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_the_heap_under_ulimit();
    crate::gpu::silence_caught_panics();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => return fail(Error::Input(commands::brief(&error))),
    };
    match dispatch(cli) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Difference) => ExitCode::from(3),
        Err(error) => fail(error),
    }
}

fn dispatch(cli: Cli) -> Result<Outcome> {
    match cli.command {
        Some(Command::Run(flags)) => run::run(*flags),
        #[cfg(feature = "terminal")]
        Some(Command::Term(flags)) => term::run(*flags),
        #[cfg(feature = "web")]
        Some(Command::Serve(flags)) => serve::run(*flags),
        Some(Command::Identify(flags)) => identify::run(*flags),
        Some(Command::Search(flags)) => search::run(*flags),
        Some(Command::Sweep(flags)) => sweep::run(*flags),
        Some(Command::Balls(flags)) => balls::run(*flags)
            .map_err(|error| remedy::without_engine_flag(error, "use a smaller --count or --size")),
        Some(Command::Bench(flags)) => bench::run(&flags)
            .map_err(|error| remedy::without_engine_flag(error, "use a smaller --max-size")),
        Some(Command::Patterns) => lists::patterns(),
        Some(Command::Adapters(flags)) => adapters::run(&flags),
        Some(Command::Completions { shell }) => lists::completions(shell),
        None if cli.verify => run::run(cli.into_verification()),
        #[cfg(feature = "window")]
        None => window::open(cli),
        #[cfg(not(feature = "window"))]
        None => Err(output::built_without("window")),
    }
}

fn fail(error: Error) -> ExitCode {
    let error = remedy::with_flags(error);
    if error.is_broken_pipe() {
        return ExitCode::SUCCESS;
    }
    tell("error", &error);
    ExitCode::from(if error.is_user_error() { 2 } else { 1 })
}

/// While adapters are sought, libwayland prints an error of its own if this is not set.
#[allow(unsafe_code)]
fn silence_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet, so none can be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

/// glibc maps a heap of 64 MiB for each thread. On many cores, those would take all that `ulimit -v` allows.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn share_the_heap_under_ulimit() {
    if crate::util::memory::unmapped() < u64::MAX {
        // SAFETY: it sets a number that the allocator reads, and no other thread exists yet.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
