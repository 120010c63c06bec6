//! Tells whether a `.rule` file does just what a spelled rule does.

use super::history::Markings;
use super::{Definition, Rule, StateRule, TruthTable, compass, digest};

impl Rule {
    /// Whether a table or a tree gives every cell the state that this spelled rule does.
    pub(super) fn is_imitated_by(&self, other: Self) -> bool {
        let Some(file) = other.state_rule().filter(|_| other.states() == self.states()) else {
            return false;
        };
        match self.state_rule().map(|rule| &rule.definition) {
            Some(Definition::History(base)) => has_markings(file, base, Markings::History),
            Some(Definition::Super(base)) => has_markings(file, base, Markings::Super),
            _ => self.is_plain() && has_truth_table(file, self),
        }
    }
}

fn has_truth_table(file: &StateRule, rule: &Rule) -> bool {
    (0..TruthTable::ROWS).all(|block| {
        let next = file.lookup.next(|cell| u8::from(block & compass::NW >> cell != 0));
        next == u8::from(rule.lives(block))
    })
}

/// Whether a file is the table of a two-state rule with these markings.
fn has_markings(file: &StateRule, base: &Rule, markings: Markings) -> bool {
    let Definition::Table(table) = &file.definition else { return false };
    let reads_every_neighbour = base.inputs().iter().all(|cell| table.inputs.contains(cell));
    if !reads_every_neighbour || table.inputs.len() != base.inputs().len() {
        return false;
    }
    file.digest == digest::of_tree(&base.marked_tree(markings, table.states, table.inputs))
}
