//! A cell's next state under any rule of many states.

use super::configuration::StateConfiguration;
use super::markings::MarkedCell;
use super::{investigator, rule_files};
use crate::rule::Definition;

pub fn next(definition: &Definition, cells: StateConfiguration) -> u8 {
    match definition {
        Definition::Table(table) => rule_files::next_by_table(table, cells),
        Definition::Tree(tree) => rule_files::next_by_tree(tree, cells),
        Definition::History(base) => MarkedCell::new(base, cells).next_in_history(),
        Definition::Super(base) => MarkedCell::new(base, cells).next_in_super(),
        Definition::Investigator(base) => investigator::next(base, cells),
    }
}
