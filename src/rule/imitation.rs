//! Tells whether a `.rule` file does just what a spelled rule does.

use super::compass::bit_of;
use super::digest;
use super::history::{self, Markings};
use super::state_rule::{Definition, StateRule};
use super::truth_table::TruthTable;
use super::value::Rule;

/// Whether `file`, which is a table or a tree, gives every cell the state that `spelled` does.
pub fn imitates(file: Rule, spelled: Rule) -> bool {
    if file.states() != spelled.states() {
        return false;
    }
    let Some(file) = file.state_rule() else { return false };
    match spelled.state_rule().as_deref().map(|rule| &rule.definition) {
        Some(Definition::History(base)) => has_markings(&file, base, Markings::History),
        Some(Definition::Super(base)) => has_markings(&file, base, Markings::Super),
        _ => spelled.is_plain() && has_truth_table(&file, &spelled),
    }
}

fn has_truth_table(file: &StateRule, rule: &Rule) -> bool {
    (0..TruthTable::ROWS).all(|configuration| {
        let next = file.lookup.next(|index| u8::from(configuration & bit_of(index) != 0));
        next == u8::from(rule.lives(configuration))
    })
}

/// Whether a file is the table of a two-state rule with these markings. There are too many
/// configurations to try, so the rule's tree is built to read cells in the table's order, and the
/// two trees' digests are compared.
fn has_markings(file: &StateRule, base: &Rule, markings: Markings) -> bool {
    let Definition::Table(table) = &file.definition else { return false };
    let inputs = base.neighbourhood.inputs();
    let reads_the_same_cells = table.inputs.len() == inputs.len()
        && inputs.iter().all(|index| table.inputs.contains(index));
    if !reads_the_same_cells {
        return false;
    }
    file.digest == digest::of_tree(&history::tree(base, markings, table.inputs))
}
