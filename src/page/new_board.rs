//! What the page's script sends to get a new board: settings, and any files.

use serde::Deserialize;

use super::error::{PageError, RequestResult};
use super::limits::BoardLimits;
use super::pattern_field::source_of_bytes;
use super::query::QueryParams;
use crate::pattern::Source;
use crate::rule::{RuleAccess, RuleSource};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The header of a message. The bytes of its files follow it, one file after another.
#[derive(Deserialize)]
pub struct NewBoardRequest {
    /// Names and values, as in an address.
    pub settings: Vec<(String, String)>,
    /// At most one pattern, and any number of rule files.
    #[serde(default)]
    files: Vec<SentFile>,
    /// Which pattern is meant, if the file is an archive.
    member: Option<String>,
}

#[derive(Deserialize)]
struct SentFile {
    name: String,
    length: usize,
}

pub enum NewBoard {
    Described(Box<QueryParams>),
    /// The file is an archive of these patterns, and the visitor has yet to choose one.
    OneOf(Vec<String>),
}

impl NewBoardRequest {
    /// `bytes` are those of the files.
    pub fn read(
        &self,
        bytes: &[u8],
        limits: &BoardLimits,
        rules: RuleAccess,
    ) -> RequestResult<NewBoard> {
        let in_pattern_field = |error: Error| PageError::from(error).in_field("pattern");
        let (pattern, rule_files) = self.sources(bytes).map_err(in_pattern_field)?;
        if let Some(pattern) = &pattern {
            let choices = pattern.choices().map_err(in_pattern_field)?;
            if !choices.is_empty() {
                return Ok(NewBoard::OneOf(choices));
            }
        }
        let rules = rules.with_sources(rule_files);
        let query = QueryParams::read(&self.settings, pattern, limits, &rules)?;
        Ok(NewBoard::Described(query.into()))
    }

    /// The pattern, if one was sent, and the rule files.
    fn sources(&self, mut bytes: &[u8]) -> Result<(Option<Source>, Vec<RuleSource>)> {
        let mut pattern = None;
        let mut rule_files = Vec::new();
        for SentFile { name, length } in &self.files {
            let Some(contents) = bytes.split_off(..*length) else {
                refuse!("{} has not arrived whole", format::quoted(name))
            };
            if RuleSource::has_extension(name) {
                rule_files.push(RuleSource::of_file(name, format::printable(name), contents)?);
            } else {
                pattern = Some(source_of_bytes(contents).with_member(self.member.clone()));
            }
        }
        Ok((pattern, rule_files))
    }
}
