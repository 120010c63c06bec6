//! Reads the rules that `--rule` and `--rules-from` give.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Result;
use crate::lab::experiment::value_list::rule_with_no_grid;
use crate::lab::search::SoupScan;
use crate::rule::{Rule, RuleAccess, RuleFinder, list};
use crate::util::error::refuse;
use crate::util::{format, text};

/// A file of rules is at most this long, which leaves 1 KiB for each of the most rules.
const MAX_FILE_BYTES: usize = SoupScan::MAX_RULES * 1024;

/// The rules of some lists and then those of a file, in order. With neither, it is Conway's.
pub fn read_rules(lists: &[String], file: Option<&Path>) -> Result<Vec<Rule>> {
    if lists.is_empty() && file.is_none() {
        return Ok(vec![Rule::default()]);
    }
    let mut reader = RuleListReader { finder: RuleAccess::default().finder(), rules: Vec::new() };
    for list in lists {
        reader.add_list(list).or_else(|error| refuse!("--rule: {error}"))?;
    }
    if let Some(path) = file {
        reader.add_file(path)?;
    }
    Ok(reader.rules)
}

struct RuleListReader {
    finder: RuleFinder,
    /// The rules so far.
    rules: Vec<Rule>,
}

impl RuleListReader {
    /// Each line is a list, unless it is empty. A comment runs from `#` to the line's end.
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let is_stdin = path == Path::new("-");
        let label = if is_stdin { "standard input".into() } else { format::path(path) };
        let text =
            if is_stdin { read_text(io::stdin()) } else { File::open(path).and_then(read_text) };
        let text = text.or_else(|error| refuse!("cannot read {label}: {error}"))?;
        let earlier_rules = self.rules.len();
        for (number, line) in (1..).zip(text.lines()) {
            let list = line.split_once('#').map_or(line, |(list, _comment)| list).trim();
            if !list.is_empty() {
                self.add_list(list).or_else(|error| refuse!("{label}, line {number}: {error}"))?;
            }
        }
        if self.rules.len() == earlier_rules {
            refuse!("{label} has no rule");
        }
        Ok(())
    }

    fn add_list(&mut self, list: &str) -> Result<()> {
        for item in list::split(list) {
            match list::ends_of_span(&item) {
                Some([least, greatest]) => {
                    let span =
                        self.rule(least)?.rules_up_to(self.rule(greatest)?, SoupScan::MAX_RULES);
                    self.rules.extend(span?);
                }
                None => self.rules.push(self.rule(&item)?),
            }
            SoupScan::check_rule_count(self.rules.len())?;
        }
        Ok(())
    }

    /// Reads a spelling, a name or a rule file's path.
    fn rule(&self, text: &str) -> Result<Rule> {
        rule_with_no_grid(text, &self.finder, "a search's soups are on the unbounded plane")
    }
}

fn read_text(source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        let limit = format::bytes(MAX_FILE_BYTES as u64);
        return Err(io::Error::other(format!("a list of rules is limited to {limit}")));
    }
    text::read_to_string(&bytes[..])
}
