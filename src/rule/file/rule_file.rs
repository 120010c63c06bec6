//! The text of one rule, and how it is compiled.

use std::sync::Arc;

use super::legend::Legend;
use super::section::{FileSection, LineError};
use super::transitions::TransitionTable;
use super::tree::RuleTree;
use crate::Result;
use crate::rule::decision_tree::DecisionTree;
use crate::rule::extension::{Extension, RuleOwner};
use crate::rule::row_search::MAX_ROWS;
use crate::rule::state_rule::{Definition, StateRule};
use crate::rule::table_tree;
use crate::rule::value::Rule;
use crate::util::error::refuse;
use crate::util::format;

/// The sections that say how states are shown.
const LEGEND_KEYWORDS: [&str; 2] = ["@COLORS", "@NAMES"];

/// In a pattern's header or after `@RULE`, these characters would end a name.
const NAME_ENDERS: [char; 5] = [':', ',', ';', ' ', '\t'];

#[derive(Clone, Debug)]
pub struct RuleFile<'a> {
    /// How messages name the file.
    pub label: &'a str,
    /// There is at least one. Only the first can be `@RULE`.
    pub sections: Vec<FileSection<'a>>,
}

impl<'a> RuleFile<'a> {
    /// Groups a text's sections into rules. Each `@RULE` starts another.
    pub fn group(sections: Vec<FileSection<'a>>, label: &'a str) -> Vec<Self> {
        let groups = sections.chunk_by(|_, next| !next.is("@RULE"));
        groups.map(|sections| Self { label, sections: sections.to_vec() }).collect()
    }

    /// The word after `@RULE`.
    pub fn name(&self) -> Option<&'a str> {
        self.section("@RULE")?.heading.split_whitespace().nth(1)
    }

    fn section(&self, keyword: &str) -> Option<FileSection<'a>> {
        self.sections.iter().copied().find(|section| section.is(keyword))
    }

    /// The first table or tree.
    pub fn definition(&self) -> Option<FileSection<'a>> {
        self.sections.iter().copied().find(|section| section.is("@TABLE") || section.is("@TREE"))
    }

    /// Takes another file's colours and names in place of its own.
    pub fn replace_legend(&mut self, other: &Self) {
        for keyword in LEGEND_KEYWORDS {
            if let Some(section) = other.section(keyword) {
                self.sections.retain(|own| !own.is(keyword));
                self.sections.push(section);
            }
        }
    }

    /// Takes another file's colours and names where it has none of its own.
    pub fn complete_legend(&mut self, other: &Self) {
        for keyword in LEGEND_KEYWORDS {
            if self.section(keyword).is_none() {
                self.sections.extend(other.section(keyword));
            }
        }
    }

    /// The whole file as it is saved with a world: headed by this name, with plain line ends.
    fn text(&self, name: &str) -> String {
        let mut text = format!("@RULE {name}\n");
        for section in &self.sections {
            if !section.is("@RULE") {
                push_line(&mut text, section.heading);
            }
            section.body.trim_end().lines().for_each(|line| push_line(&mut text, line));
            text.push('\n');
        }
        text.truncate(text.trim_end().len());
        text + "\n"
    }

    /// Only the lines that the rule is made from, headed by this name.
    fn text_without_comments(&self, name: &str) -> String {
        let mut text = format!("@RULE {name}\n");
        let legend = LEGEND_KEYWORDS.into_iter().filter_map(|keyword| self.section(keyword));
        for section in self.definition().into_iter().chain(legend) {
            push_line(&mut text, section.keyword());
            section.lines().for_each(|(_, line)| push_line(&mut text, line));
        }
        text
    }

    /// The rule under this name. It is parsed and compiled unless it is in memory already.
    pub(in crate::rule) fn rule(&self, name: &str, owner: &RuleOwner) -> Result<Rule> {
        let name = &name.replace(NAME_ENDERS, "_");
        let text =
            if owner.keeps_comments() { self.text(name) } else { self.text_without_comments(name) };
        let text = Arc::<str>::from(text);
        owner.rule(text.clone(), || match self.compile(name, text) {
            Ok(rule) => Ok(Extension::States(Arc::new(rule))),
            Err(LineError { line, reason }) => {
                refuse!("rule {} in {}, line {line}: {reason}", format::quoted(name), self.label)
            }
        })
    }

    fn compile(&self, name: &str, text: Arc<str>) -> std::result::Result<StateRule, LineError> {
        let Some(section) = self.definition() else {
            let reason = "it has neither a @TABLE nor a @TREE".into();
            return Err(LineError { line: self.sections[0].line(), reason });
        };
        let of_tree = |tree: DecisionTree, definition| {
            let legend = self.legend(tree.states);
            StateRule::of_tree(name.into(), Some(text.clone()), definition, &tree, legend)
                .map_err(|reason| LineError { line: section.line(), reason })
        };
        if section.is("@TREE") {
            let tree = RuleTree::parse(section)?;
            return of_tree(DecisionTree::of_rule_tree(&tree), Definition::Tree(tree));
        }

        let table = TransitionTable::parse(section)?;
        let as_a_tree = table_tree::compile(&table)
            .and_then(|tree| of_tree(tree, Definition::Table(table.clone())));
        let Err(LineError { line, reason }) = as_a_tree else { return as_a_tree };
        // The table is too large for a tree, so its rows are searched at each cell.
        let legend = self.legend(table.states);
        let reason = format!("{reason}, and has too many rows to search: over {MAX_ROWS}");
        StateRule::of_rows(name.into(), text, table, legend).ok_or(LineError { line, reason })
    }

    fn legend(&self, states: usize) -> Legend {
        Legend::parse(states, self.section("@COLORS"), self.section("@NAMES"))
    }
}

fn push_line(text: &mut String, line: &str) {
    text.push_str(line.trim_end());
    text.push('\n');
}
