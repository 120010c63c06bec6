//! Where the rules of a world may come from.

use std::path::PathBuf;

use super::budget::RuleBudget;
use super::extension::RuleOwner;
use super::file::source::RuleSource;
use super::finder::RuleFinder;

/// Says which files a rule may be read from, and how long it is kept. The default reads the usual
/// folders, and keeps each rule until the process ends.
#[derive(Clone, Debug)]
pub struct RuleAccess {
    /// The folders to look in before the usual ones, or `None` if no file may be read.
    folders: Option<Vec<PathBuf>>,
    /// Rule files that were handed over. They come before any folder.
    sources: Vec<RuleSource>,
    owner: RuleOwner,
}

impl Default for RuleAccess {
    fn default() -> Self {
        Self::with_folders(Vec::new())
    }
}

impl RuleAccess {
    /// Looks in these folders first, and then in the usual ones.
    pub fn with_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders: Some(folders), sources: Vec::new(), owner: RuleOwner::Process }
    }

    /// A rule must come from the program, or from the pattern's own text.
    pub fn without_files() -> Self {
        Self { folders: None, sources: Vec::new(), owner: RuleOwner::Process }
    }

    /// For one request to a server. No file is read. A rule that is found counts against the budget,
    /// and is valid only while this value, one of its finders or a [hold](super::RuleHold) exists.
    pub fn visitor(budget: &RuleBudget) -> Self {
        Self { folders: None, sources: Vec::new(), owner: RuleOwner::visitor(budget) }
    }

    /// Looks first in these rule files.
    pub fn with_sources(self, sources: Vec<RuleSource>) -> Self {
        Self { sources, ..self }
    }

    pub fn finder(&self) -> RuleFinder {
        let finder = match &self.folders {
            Some(folders) => RuleFinder::in_folders(folders),
            None => RuleFinder::default(),
        };
        let finder = finder.owned_by(self.owner.clone());
        if self.sources.is_empty() { finder } else { finder.with_sources(self.sources.clone()) }
    }
}
