//! Golly's rule files: a table of transitions or a tree, with colours and names for the states.

mod finder;
mod legend;
mod source;
mod transitions;
mod tree;

pub use finder::RuleFinder;
pub use legend::Legend;
pub use source::RuleSource;
pub use transitions::{Field, Symmetry, Transition, TransitionTable};
pub use tree::RuleTree;

use super::Rule;
use super::decision_tree::DecisionTree;
use super::extension::{self, Definition, Extension, StateRule};
use super::row_search::MAX_ROWS;
use crate::util::format;
use crate::{Error, Result};

/// The most bytes in a rule file. The largest of Golly's has 60 kB.
pub const MAX_BYTES: usize = 16 << 20;

/// What is wrong with a rule file, and on which line.
#[derive(Debug)]
pub(super) struct LineError {
    pub line: usize,
    pub reason: String,
}

/// A line that starts with `@`, and the lines up to the next such.
#[derive(Clone, Copy, Debug)]
struct Section<'a> {
    /// The line that starts with `@`.
    heading: &'a str,
    body: &'a str,
    /// The number of the body's first line.
    body_line: usize,
}

impl<'a> Section<'a> {
    /// The heading's first word, such as `@TABLE`.
    fn keyword(self) -> &'a str {
        self.heading.split_whitespace().next().unwrap_or_default()
    }

    fn is(self, keyword: &str) -> bool {
        self.keyword().eq_ignore_ascii_case(keyword)
    }

    /// The number of the heading's line. In a file that has no headings, it is the first line's.
    fn line(self) -> usize {
        (self.body_line - 1).max(1)
    }

    /// The numbered lines of the body that hold more than a comment, without their comments.
    fn lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.body.lines().map(|line| line.split('#').next().unwrap_or("").trim());
        (self.body_line..).zip(lines).filter(|(_, line)| !line.is_empty())
    }
}

/// The text of one rule, divided into sections.
#[derive(Clone, Debug)]
struct RuleFile<'a> {
    /// How messages name the file.
    source: &'a str,
    sections: Vec<Section<'a>>,
}

impl<'a> RuleFile<'a> {
    /// Divides a text into what comes before its first section, and its rules, each of which starts
    /// at `@RULE`. The text starts at `first_line` of its file.
    fn split(text: &'a str, source: &'a str, first_line: usize) -> (&'a str, Vec<Self>) {
        let mut starts = Vec::new();
        let mut offset = 0;
        for (number, line) in (first_line..).zip(text.split_inclusive('\n')) {
            let heading = line.trim_start();
            if heading.starts_with('@') {
                starts.push((offset + line.len() - heading.len(), number));
            }
            offset += line.len();
        }
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([text.len()]);
        let mut files: Vec<Self> = Vec::new();
        for (&(start, line), end) in starts.iter().zip(ends) {
            let section = &text[start..end];
            let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
            let section = Section { heading, body, body_line: line + 1 };
            match files.last_mut() {
                Some(file) if !section.is("@RULE") => file.sections.push(section),
                _ => files.push(Self { source, sections: vec![section] }),
            }
        }
        let preamble = starts.first().map_or(text, |&(start, _)| &text[..start]);
        (preamble, files)
    }

    /// The word after `@RULE`.
    fn name(&self) -> Option<&'a str> {
        self.section("@RULE")?.heading.split_whitespace().nth(1)
    }

    fn section(&self, heading: &str) -> Option<Section<'a>> {
        self.sections.iter().copied().find(|section| section.is(heading))
    }

    /// The first table or tree.
    fn definition(&self) -> Option<Section<'a>> {
        self.sections.iter().copied().find(|section| section.is("@TABLE") || section.is("@TREE"))
    }

    /// Takes another file's colours and names: in place of its own, or only where it has none.
    fn take_legend(&mut self, other: &Self, replaces: bool) {
        for heading in ["@COLORS", "@NAMES"] {
            if let Some(section) = other.section(heading)
                && (replaces || self.section(heading).is_none())
            {
                self.sections.retain(|own| !own.is(heading));
                self.sections.push(section);
            }
        }
    }

    /// The file as it is saved with a world: headed by this name, with plain line ends.
    fn text(&self, name: &str) -> String {
        let mut text = format!("@RULE {name}\n");
        for section in &self.sections {
            let heading = (!section.is("@RULE")).then_some(section.heading);
            let lines = heading.into_iter().chain(section.body.trim_end().lines());
            text.extend(lines.flat_map(|line| [line.trim_end(), "\n"]));
            text.push('\n');
        }
        text.truncate(text.trim_end().len());
        text + "\n"
    }

    /// As [`RuleFile::text`], with only the lines that the rule is made from.
    fn text_without_comments(&self, name: &str) -> String {
        let mut text = format!("@RULE {name}\n");
        let sections = [self.definition(), self.section("@COLORS"), self.section("@NAMES")];
        for section in sections.into_iter().flatten() {
            let lines =
                std::iter::once(section.keyword()).chain(section.lines().map(|(_, line)| line));
            text.extend(lines.flat_map(|line| [line, "\n"]));
        }
        text
    }

    /// Parses and compiles the rule, unless that was done before.
    fn rule(&self, name: &str) -> Result<Rule> {
        // In a pattern's header or after `@RULE`, these characters would end the name.
        let name = &name.replace([':', ',', ';', ' ', '\t'], "_");
        let text = match extension::keeps_comments() {
            true => self.text(name),
            false => self.text_without_comments(name),
        };
        Rule::intern(text.clone(), || {
            let rule = self.compile(name, text).map_err(|LineError { line, reason }| {
                let name = format::quoted(name);
                Error::Input(format!("rule {name} in {}, line {line}: {reason}", self.source))
            })?;
            Ok(Extension::States(rule))
        })
    }

    fn compile(&self, name: &str, text: String) -> std::result::Result<StateRule, LineError> {
        let Some(section) = self.definition() else {
            let reason = "it has neither a @TABLE nor a @TREE".into();
            return Err(LineError { line: self.sections[0].line(), reason });
        };
        let legend =
            |states| Legend::parse(states, self.section("@COLORS"), self.section("@NAMES"));
        let of_tree = |tree: DecisionTree, definition| {
            StateRule::new(name.into(), Some(text.clone()), definition, &tree, legend(tree.states))
                .map_err(|reason| LineError { line: section.line(), reason })
        };
        if !section.is("@TABLE") {
            let tree = RuleTree::parse(section)?;
            return of_tree(DecisionTree::of_tree(&tree), Definition::Tree(tree));
        }
        let table = TransitionTable::parse(section)?;
        let compiled = DecisionTree::of_table(&table)
            .and_then(|tree| of_tree(tree, Definition::Table(table.clone())));
        compiled.or_else(|LineError { line, reason }| {
            let legend = legend(table.states);
            let reason = format!("{reason}, and has too many rows to search: over {MAX_ROWS}");
            StateRule::of_rows(name.into(), text.clone(), table, legend)
                .ok_or(LineError { line, reason })
        })
    }
}
