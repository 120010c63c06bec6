//! What every command shares in reporting and saving.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use super::remedy::with_flags;
use crate::session::{AutosaveFolder, ClosingSession};
use crate::simulation::{Setup, Start};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Error, Result};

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
        let path = &files::link_target(path);
        // A file that does not exist yet has no canonical path.
        let full_path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if !seen.insert(full_path) {
            refuse!("{} is named twice; give each result a file of its own", format::path(path));
        }
    }
    Ok(())
}

/// The notes with which a run begins. They include a random seed, so that it is known even if the
/// run is killed.
pub fn opening_notes(start: &Start, setup: &Setup) -> Vec<String> {
    let seed = match (start.header.seed, setup.seed) {
        _ if !start.is_soup() => setup.seed.map(|_| "--seed does nothing with a pattern".into()),
        (Some(seed), None) => Some(format!("--seed {seed} makes this soup again")),
        _ => None,
    };
    let memory = match setup.engine.memory {
        Some(_) if !start.world().is_unbounded() => {
            Some("--memory is for the plane, and does nothing on a grid".into())
        }
        // Less than a megabyte is probably a number that has lost its unit.
        Some(few @ ..1_000_000) => Some(format!(
            "--memory is only {}; a unit may follow it, as in 2GiB",
            format::bytes(few)
        )),
        _ => None,
    };
    start.notes.iter().cloned().chain(seed).chain(memory).collect()
}

/// Autosaves the worlds when the window or the terminal closes, if there are any.
pub fn autosave(sessions: Vec<ClosingSession>) -> Result<Outcome> {
    let mut failures = Failures::default();
    for ClosingSession { mut session, was_shown } in sessions {
        let what = if was_shown { "the world" } else { "unsaved work" };
        let folder = AutosaveFolder::usual();
        match folder.and_then(|folder| session.autosave_at_the_end(&folder, was_shown)) {
            Ok(path) => note(format!("{what} is autosaved in {}", format::path(&path))),
            Err(error) if session.has_unsaved_edits() => failures.add(error),
            Err(error) => note(format!("the world was not autosaved: {error}")),
        }
    }
    failures.into_result().map(|()| Outcome::Done)
}

/// Collects the errors in writing several results, so that one failure does not cost the others.
#[derive(Default)]
pub struct Failures(Vec<Error>);

impl Failures {
    pub fn add(&mut self, error: Error) {
        self.0.push(error);
    }

    /// Returns a result's value, or keeps its error and returns `None`.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(error)).ok()
    }

    pub fn extend(&mut self, errors: Vec<Error>) {
        self.0.extend(errors);
    }

    pub fn has_any_but_a_closed_pipe(&self) -> bool {
        !self.0.iter().all(Error::is_broken_pipe)
    }

    /// Returns the last error, and prints the others. A closed pipe is returned only if there is no
    /// other error, since it ends the program quietly.
    pub fn into_result(mut self) -> Result<()> {
        if self.has_any_but_a_closed_pipe() {
            self.0.retain(|error| !error.is_broken_pipe());
        }
        let last = self.0.pop();
        for error in self.0.into_iter().filter(|error| !error.is_broken_pipe()) {
            tell("error", with_flags(error));
        }
        last.map_or(Ok(()), Err)
    }
}

/// The error for something that needs a cargo feature that this build lacks.
#[cfg(not(all(feature = "mpi", feature = "window")))]
pub fn built_without(feature: &str) -> crate::Error {
    crate::Error::Input(format!(
        "this teralife was built without {feature}; build it with `--features {feature}`"
    ))
}
