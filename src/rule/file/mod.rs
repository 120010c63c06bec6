//! Golly's `.rule` files: a table of transitions or a tree, with colours and names for the states.

mod finder;
mod legend;
mod transitions;
mod tree;

pub use finder::RuleFinder;
pub use legend::Legend;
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
    text: &'a str,
    /// The number of its first line.
    line: usize,
}

impl<'a> Section<'a> {
    fn is(self, heading: &str) -> bool {
        self.text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(heading))
    }

    /// The numbered lines below the heading that hold more than a comment, without their comments.
    fn lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.text.lines().map(|line| line.split('#').next().unwrap_or("").trim());
        (self.line..).zip(lines).skip(1).filter(|(_, line)| !line.is_empty())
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
    /// The rules in a text, whose first line has this number in its file. Each starts at `@RULE`.
    fn split(text: &'a str, source: &'a str, first_line: usize) -> Vec<Self> {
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
            let section = Section { text: &text[start..end], line };
            match files.last_mut() {
                Some(file) if !section.is("@RULE") => file.sections.push(section),
                _ => files.push(Self { source, sections: vec![section] }),
            }
        }
        files
    }

    /// The word after `@RULE`.
    fn name(&self) -> Option<&'a str> {
        self.section("@RULE")?.text.lines().next()?.split_whitespace().nth(1)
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
            let lines = section.text.trim_end().lines().skip(section.is("@RULE").into());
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
            let heading = section.text.split_whitespace().take(1);
            let lines = heading.chain(section.lines().map(|(_, line)| line));
            text.extend(lines.flat_map(|line| [line, "\n"]));
        }
        text
    }

    /// Parses and compiles the rule, unless that was done before.
    fn rule(&self, name: &str) -> Result<Rule> {
        // In a pattern's header, these characters would end the name.
        let name = &name.replace([':', ',', ';'], "_");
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
            return Err(LineError { line: self.sections[0].line, reason });
        };
        let legend =
            |states| Legend::parse(states, self.section("@COLORS"), self.section("@NAMES"));
        let of_tree = |tree: DecisionTree, definition| {
            StateRule::new(name.into(), Some(text.clone()), definition, &tree, legend(tree.states))
                .map_err(|reason| LineError { line: section.line, reason })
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
