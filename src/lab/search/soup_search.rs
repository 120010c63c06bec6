//! Which soups a search runs, and under what rule.

use serde::{Deserialize, Serialize};

use super::settings::SearchSettings;
use crate::analysis::{Census, SparsePattern};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Error, Result};

/// Some settings, and a rule that can be searched with them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "SearchJson", try_from = "SearchJson")]
pub struct SoupSearch {
    pub settings: SearchSettings,
    /// A pattern with no cells, which has the rule.
    empty: SparsePattern,
}

impl SoupSearch {
    pub fn new(rule: Rule, settings: SearchSettings) -> Result<Self> {
        if Census::check(rule).is_err() {
            refuse!("a search needs {}, which {rule} is not", Census::RULES);
        }
        settings.kind.symmetry().check(rule)?;
        Ok(Self { settings, empty: SparsePattern::empty(rule, &Count::ZERO)? })
    }

    pub fn rule(&self) -> Rule {
        self.empty.rule
    }

    /// The cells of the soup with this number.
    pub(super) fn soup(&self, soup: u64) -> SparsePattern {
        self.empty.with_live(self.settings.kind.soup(&self.settings.id(soup), self.rule()))
    }
}

/// A search as it is sent to another process.
#[derive(Serialize, Deserialize)]
struct SearchJson {
    rule: String,
    settings: SearchSettings,
}

impl From<SoupSearch> for SearchJson {
    fn from(search: SoupSearch) -> Self {
        Self { rule: search.rule().to_string(), settings: search.settings }
    }
}

impl TryFrom<SearchJson> for SoupSearch {
    type Error = Error;

    fn try_from(json: SearchJson) -> Result<Self> {
        Self::new(json.rule.parse()?, json.settings)
    }
}
