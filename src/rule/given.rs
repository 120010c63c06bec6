//! A rule as a user types it. It becomes a [`Rule`](super::Rule) only once the pattern and the
//! folders are known, since a name may be that of a file in either.

use std::path::PathBuf;
use std::str::FromStr;

use super::file::source::RuleSource;
use super::finder::RuleFinder;
use super::parse;
use super::suffix::{self, Grid, RuleText};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GivenRule {
    /// A rule that has been found already.
    Known(RuleText),
    /// A valid spelling, which no file can stand for.
    Spelling(String, Option<Grid>),
    /// A name, which may be that of a rule file.
    Named(String, Option<Grid>),
    /// The path of a rule file.
    File(PathBuf, Option<Grid>),
}

impl GivenRule {
    pub fn resolve(&self, finder: &RuleFinder) -> Result<RuleText> {
        let rule = match self {
            Self::Known(known) => known.rule,
            Self::Spelling(spelling, _) => finder.without_places().rule(spelling)?,
            Self::Named(name, _) => finder.rule(name)?,
            Self::File(path, _) => finder.rule_in_file(path)?,
        };
        Ok(RuleText { rule, grid: self.grid() })
    }

    /// The grid that its suffix asks for.
    pub fn grid(&self) -> Option<Grid> {
        match self {
            Self::Known(known) => known.grid,
            Self::Spelling(_, grid) | Self::Named(_, grid) | Self::File(_, grid) => *grid,
        }
    }
}

impl FromStr for GivenRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A path may have a colon of its own, as after a drive's letter.
        let before_last_colon = text.rsplit_once(':').map_or(text, |(before, _)| before);
        for path in [text, before_last_colon] {
            if RuleSource::has_extension(path) {
                return Ok(Self::File(path.into(), RuleText::grid_in(&text[path.len()..])?));
            }
        }
        let rule = suffix::before_suffix(text);
        if can_name_a_file(rule) {
            return Ok(Self::Named(rule.into(), RuleText::grid_in(text)?));
        }
        RuleFinder::check_needs_no_file(rule)?;
        Ok(Self::Spelling(rule.into(), RuleText::grid_in(text)?))
    }
}

/// A rule file may have a name that spells a rule too, as `Life` and `W30` do.
fn can_name_a_file(text: &str) -> bool {
    !text.contains(['/', ',']) && (parse::looks_like_a_name(text) || parse::spelled(text).is_ok())
}
