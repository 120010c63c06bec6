//! Rules: their notations, their truth tables, and the forms in which the engines run them.
//!
//! A *configuration* is a cell and the eight around it. Under a two-state rule it is a number, with
//! a [`compass`] bit for each live cell, and that number is a row of the rule's truth table.
//!
//! | files | job |
//! |---|---|
//! | `value`, `properties`, `family` | the type [`Rule`], and what can be asked of it |
//! | `extension`, `budget` | what a truth table cannot express, and how long it stays in memory |
//! | `parse`, `display`, `map`, `hensel`, `suffix`, `list` | reading and writing a rule's spelling |
//! | `given`, `access`, `finder`, `names`, `unsupported` | from what a user typed to a rule, or to the reason why there is none |
//! | `compile`, `table_logic`, `synthesis`, `life`, `cover` | from a truth table to a `circuit` |
//! | `file`, `ending`, `history`, `investigator` | rules of many states, each of which becomes a `state_rule` |
//! | `decision_tree`, `lookup`, `row_search`, `state_circuit` | from a rule of many states to what the engines run |
//! | `range` | rules that reach past the nearest neighbours |

mod access;
mod base_rule;
mod budget;
pub mod circuit;
pub mod compass;
mod compile;
pub mod cover;
mod decision_tree;
mod digest;
mod display;
mod ending;
mod extension;
mod family;
pub mod file;
mod finder;
mod given;
mod hensel;
mod history;
mod imitation;
mod investigator;
pub mod life;
pub mod list;
pub mod lookup;
mod map;
mod names;
mod neighbourhood;
mod parse;
mod parsed;
mod properties;
mod range;
mod row_search;
mod state_circuit;
mod state_rule;
mod suffix;
mod synthesis;
mod table_logic;
mod table_tree;
mod truth_table;
mod unsupported;
mod value;

pub use access::RuleAccess;
pub use budget::RuleBudget;
pub use compile::with_hasty_circuits;
pub use extension::RuleHold;
pub use family::Family;
pub use file::legend::Legend;
pub use file::source::RuleSource;
pub use finder::RuleFinder;
pub use given::GivenRule;
pub use history::BOUNDARY;
pub use lookup::Lookup;
pub use names::{BUILT_IN, NAMED};
pub use properties::Method;
pub use range::rule::RangeRule;
pub use range::sum::{RangeSum, Term};
pub use state_rule::Definition;
pub use suffix::{Grid, RuleText};
pub use table_logic::ByTotal;
pub use value::Rule;
