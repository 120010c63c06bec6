//! Finds out what a file holds, and opens autosaved worlds.

use std::path::Path;

use super::outcome::TaskOutcome;
use crate::engine::EngineSelector;
use crate::pattern::{Pattern, Source};
use crate::rule::RuleSource;
use crate::session::{Autosaved, Sampling};

/// As much of what a file holds as decides how the window opens it.
pub enum FileContents {
    /// A rule file with no pattern after its rule.
    OnlyARule,
    /// An archive, with patterns of these names to choose from.
    Patterns(Vec<String>),
    /// A saved search.
    ASearch,
    /// Anything else. Any fault in the file is reported when it is loaded.
    OnePattern,
}

impl FileContents {
    pub fn of(path: &Path) -> Self {
        if !path.is_file() {
            return Self::OnePattern;
        }
        let has_a_pattern =
            || Source::file(path).and_then(|source| Pattern::open(source, None)).is_ok();
        if path.extension().is_some_and(|ending| ending == "json") && !has_a_pattern() {
            return Self::ASearch;
        }
        if RuleSource::has_extension(&path.to_string_lossy()) && !has_a_pattern() {
            return Self::OnlyARule;
        }
        match Source::file(path).and_then(|source| source.choices()) {
            Ok(names) if !names.is_empty() => Self::Patterns(names),
            _ => Self::OnePattern,
        }
    }
}

/// Opens every world that can be opened. Any other stays on disk, and is offered at the next start.
pub fn open_autosaves(worlds: Vec<Autosaved>, selector: &EngineSelector) -> TaskOutcome {
    let mut sessions = Vec::new();
    let mut failure = None;
    for world in worlds {
        match world.open(selector) {
            Ok(mut session) => {
                session.sample_population(Sampling::ByAge);
                sessions.push(session);
            }
            Err(error) => failure = Some(error),
        }
    }
    TaskOutcome::Continued { sessions, failure }
}
