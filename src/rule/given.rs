//! A rule as a user types it. A name can be resolved only once the pattern and the folders are known.

use std::path::PathBuf;
use std::str::FromStr;

use super::{Grid, RuleFinder, RuleSource, RuleText, parse, suffix};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GivenRule {
    Known(RuleText),
    Named(String, Option<Grid>),
    /// The path of a rule file.
    File(PathBuf, Option<Grid>),
}

impl GivenRule {
    pub fn resolve(&self, finder: &RuleFinder) -> Result<RuleText> {
        let (rule, grid) = match self {
            Self::Known(known) => return Ok(*known),
            Self::Named(name, grid) => (finder.rule(name)?, *grid),
            Self::File(path, grid) => (finder.rule_in_file(path)?, *grid),
        };
        Ok(RuleText { rule, grid })
    }

    pub fn grid(&self) -> Option<Grid> {
        match self {
            Self::Known(RuleText { grid, .. }) | Self::Named(_, grid) | Self::File(_, grid) => {
                *grid
            }
        }
    }
}

impl FromStr for GivenRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A path may have a colon of its own, as after a drive's letter.
        for path in [text, text.rsplit_once(':').map_or(text, |(path, _)| path)] {
            if RuleSource::has_extension(path) {
                return Ok(Self::File(path.into(), suffix::split(&text[path.len()..]).1?));
            }
        }
        let (name, grid) = suffix::split(text);
        // A rule file may have a name that spells a rule too, as `Life` and `W30` do.
        let can_be_a_name = match parse::spelled(name) {
            Ok(_) => !name.contains('/'),
            Err(_) => parse::looks_like_a_name(name),
        };
        if can_be_a_name && !name.contains(',') {
            return Ok(Self::Named(name.into(), grid?));
        }
        text.parse().map(Self::Known)
    }
}
