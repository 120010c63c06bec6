//! What every command shares in reporting and saving.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::Result;
use crate::session::{Autosave, Session};
use crate::simulation::{Setup, Start};
use crate::util::error::refuse;
use crate::util::format;

/// How a command ended, if not in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// `--verify`, `bench` or `adapters --check` found a wrong cell.
    Difference,
}

/// Writes to standard error. A failure to write is ignored.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

pub fn note(message: impl Display) {
    tell("note", message);
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value).map_err(io::Error::from)?)?)
}

/// Refuses to write two things to one file.
pub fn check_apart<'a>(paths: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths.into_iter().flatten() {
        let path = &crate::util::atomic_file::target(path);
        if !seen.insert(path.canonicalize().or_else(|_| std::path::absolute(path))?) {
            refuse!("{} is named twice; give each result a file of its own", format::path(path));
        }
    }
    Ok(())
}

/// The notes with which a run begins. They include a random seed, so that it is known even if the
/// run is killed.
pub fn opening_notes(start: &Start, setup: &Setup) -> Vec<String> {
    let seed = match (start.seed, setup.seed) {
        _ if !start.is_soup() => setup.seed.map(|_| "--seed does nothing with a pattern".into()),
        (Some(seed), None) => Some(format!("--seed {seed} makes this soup again")),
        _ => None,
    };
    let memory = match setup.engine.memory {
        Some(_) if !start.world.is_unbounded() => {
            Some("--memory is for the plane, and does nothing on a grid".into())
        }
        Some(few @ ..1_000_000) => Some(format!(
            "--memory is only {}; a unit may follow it, as in 2GiB",
            format::bytes(few)
        )),
        _ => None,
    };
    start.notes.iter().cloned().chain(seed).chain(memory).collect()
}

/// Autosaves the worlds when the window or the terminal closes, if there are any.
pub fn autosave(mut sessions: Vec<Session>) -> Result<Outcome> {
    if !sessions.is_empty() {
        match Autosave::save(&mut sessions) {
            Ok(path) => note(format!("the world is autosaved in {}", format::path(&path))),
            Err(error) if sessions.iter().any(Session::has_unsaved_edits) => return Err(error),
            Err(error) => note(format!("the world was not autosaved: {error}")),
        }
    }
    Ok(Outcome::Done)
}

/// The error for something that needs a cargo feature that this build lacks.
#[cfg(not(all(feature = "mpi", feature = "window")))]
pub fn built_without(feature: &str) -> crate::Error {
    crate::Error::Input(format!(
        "this teralife was built without {feature}; build it with `--features {feature}`"
    ))
}
