//! The command line: flags become checked settings, and one front end is started.

mod adapters;
mod balls;
mod bench;
mod flags;
mod identify;
mod lists;
mod pictures;
mod progress;
mod report;
mod run;
mod serve;
mod sweep;
mod term;
mod watch;
mod window;

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::session::{Autosave, Session};
use crate::simulation::{Setup, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};
use flags::{Cli, Command};

/// How a command ended, if not in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Done,
    /// `--verify`, `bench` or `adapters --check` found a wrong cell.
    Difference,
}

/// Runs the `teralife` command. Call it before any thread is started.
pub fn main() -> ExitCode {
    silence_wayland();
    crate::gpu::silence_caught_panics();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => return fail(Error::Input(flags::brief(&error))),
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
        Some(Command::Term(flags)) => term::run(*flags),
        Some(Command::Serve(flags)) => serve::run(*flags),
        Some(Command::Identify(flags)) => identify::run(*flags),
        Some(Command::Sweep(flags)) => sweep::run(*flags),
        Some(Command::Balls(flags)) => balls::run(*flags),
        Some(Command::Bench(flags)) => bench::run(&flags),
        Some(Command::Patterns) => lists::patterns(),
        Some(Command::Adapters(flags)) => adapters::run(&flags),
        Some(Command::Completions { shell }) => lists::completions(shell),
        None if cli.verify => run::run(cli.into_verification()),
        None => window::open(cli),
    }
}

fn fail(error: Error) -> ExitCode {
    if matches!(&error, Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe) {
        // The reader has all that it wants.
        return ExitCode::SUCCESS;
    }
    tell("error", &error);
    ExitCode::from(if matches!(error, Error::Input(_) | Error::Limit(_)) { 2 } else { 1 })
}

/// Writes to standard error. If that is closed, there is nobody to tell.
fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

fn note(message: impl Display) {
    tell("note", message);
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value).map_err(io::Error::from)?)?)
}

/// Refuses to write two things to one file.
fn check_apart<'a>(paths: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths.into_iter().flatten() {
        let path = &crate::util::atomic_file::target(path);
        if !seen.insert(path.canonicalize().or_else(|_| std::path::absolute(path))?) {
            refuse!("{} is named twice; give each result a file of its own", format::path(path));
        }
    }
    Ok(())
}

/// The notes with which a run begins. A random seed is among them, in case the run never ends.
fn introduction(start: &Start, setup: &Setup) -> Vec<String> {
    let seed = match (start.seed(), setup.seed) {
        _ if !start.is_soup() => setup.seed.map(|_| "--seed does nothing with a pattern".into()),
        (Some(seed), None) => Some(format!("--seed {seed} makes this soup again")),
        _ => None,
    };
    start.notes.iter().cloned().chain(seed).collect()
}

/// Keeps the world that the window or the terminal has left, if there is one.
fn keep(session: Option<Session>) -> Result<Outcome> {
    if let Some(mut session) = session {
        match Autosave::keep(&mut session) {
            Ok(path) => note(format!("the world is kept in {}", format::path(&path))),
            Err(error) if session.has_unsaved_edits() => return Err(error),
            Err(error) => note(format!("the world was not kept: {error}")),
        }
    }
    Ok(Outcome::Done)
}

/// While adapters are sought, libwayland prints an error of its own if this is not set.
#[allow(unsafe_code)]
fn silence_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet, so none can be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}
