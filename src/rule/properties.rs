//! The questions about a [`Rule`] that may need its extension.
//!
//! Finding an extension takes a lock. Code that steps cells therefore asks once, and keeps the
//! `Arc` that it is given.

use std::num::NonZeroU8;
use std::sync::Arc;

use super::compass::{self, CENTRE};
use super::extension::Extension;
use super::file::legend::Legend;
use super::hensel;
use super::lookup::Lookup;
use super::range::rule::RangeRule;
use super::state_rule::{Definition, StateRule};
use super::truth_table::TruthTable;
use super::value::Rule;
use crate::Result;
use crate::grid::{Cells, Point};
use crate::util::error::refuse;

/// How the engines step a rule.
#[derive(Clone, Debug)]
pub enum Method {
    /// With [`Rule::circuit`], on whole words of each layer.
    Circuit,
    /// A cell at a time.
    Lookup(Arc<Lookup>),
    /// With running sums, and then [`Rule::circuit_after_verdict`].
    Range(Arc<RangeRule>),
}

impl Rule {
    /// This rule, with cells that die at this age whatever their neighbours.
    pub(crate) fn with_max_age(self, max_age: Option<NonZeroU8>) -> Result<Self> {
        let states = self.states();
        if max_age.is_some() && states > 2 {
            refuse!("a maximum age needs a two-state rule, and {self} has {states} states");
        }
        if max_age.is_some() && self.is_state_rule() {
            refuse!("a maximum age cannot be added to the rule table {self}");
        }
        Ok(Self { max_age, ..self })
    }

    /// Refuses a state of a file's cells that the rule lacks.
    pub(crate) fn check_has_state(&self, state: u8) -> Result<()> {
        let highest = self.states() - 1;
        if u16::from(state) > highest {
            refuse!(PatternsOwnRule => "a cell is in state {state}, and {self} has only states 0 to {highest}");
        }
        Ok(())
    }

    /// The Larger than Life or HROT rule that this is.
    pub(crate) fn range_rule(&self) -> Option<Arc<RangeRule>> {
        match self.extension()? {
            Extension::Range(rule) => Some(rule),
            Extension::States(_) => None,
        }
    }

    /// The table, the tree, or the History, Super or Investigator rule that this is.
    pub(crate) fn state_rule(&self) -> Option<Arc<StateRule>> {
        match self.extension()? {
            Extension::States(rule) => Some(rule),
            Extension::Range(_) => None,
        }
    }

    pub(crate) fn method(&self) -> Method {
        match self.extension() {
            Some(Extension::Range(rule)) => Method::Range(rule),
            Some(Extension::States(rule)) if rule.conditions.is_none() => {
                Method::Lookup(rule.lookup.clone())
            }
            _ => Method::Circuit,
        }
    }

    /// The text of its `.rule` file, which is saved with a world.
    pub(crate) fn file_text(&self) -> Option<Arc<str>> {
        self.state_rule()?.text.clone()
    }

    /// A number that stands for what its `.rule` file does.
    pub(crate) fn table_digest(&self) -> Option<u64> {
        self.state_rule().filter(|_| self.is_from_a_file()).map(|rule| rule.digest)
    }

    /// Whether it is the same rule, or a `.rule` file that differs only in how it is written.
    pub(crate) fn acts_as(&self, other: &Self) -> bool {
        self == other || self.table_digest().is_some_and(|own| other.table_digest() == Some(own))
    }

    /// The colours and names of its states. Only a state rule has its own.
    pub(crate) fn legend(&self) -> Option<Arc<Legend>> {
        self.state_rule().map(|rule| rule.legend.clone())
    }

    /// A state's number, and its name if it has one.
    pub(crate) fn state_label(&self, state: u8) -> String {
        self.legend().map_or(state.to_string(), |legend| legend.label(state))
    }

    /// The two-state rule that a History or Super rule is made from. Any other stays as it is.
    pub(crate) fn without_markings(self) -> Self {
        if !self.has_markings() {
            return self;
        }
        self.state_rule().and_then(|rule| rule.definition.base()).unwrap_or(self)
    }

    /// Whether a pattern that is rotated or reflected is known to behave the same.
    pub(crate) fn is_isotropic(&self) -> bool {
        if !self.has_truth_table() {
            return self.range_rule().is_some_and(|rule| rule.is_isotropic());
        }
        (0..TruthTable::ROWS).all(|configuration| {
            let centre = configuration & CENTRE;
            hensel::symmetries(configuration)
                .all(|neighbours| self.lives(neighbours | centre) == self.lives(configuration))
        })
    }

    /// How many of a cell's neighbours [count as alive](Rule::counts_as_alive). `cells` must reach
    /// as far from it as the rule's range.
    pub(crate) fn live_neighbours(&self, cells: &Cells, at: Point) -> usize {
        let extension = self.extension();
        let range = self.range() as i32;
        let offsets = (-range..=range).flat_map(|y| (-range..=range).map(move |x| (x, y)));
        offsets
            .filter(|&(x, y)| self.is_neighbour(extension.as_ref(), x, y))
            .map(|(x, y)| cells.get(Point { x: at.x + i64::from(x), y: at.y + i64::from(y) }))
            .filter(|&cell| self.counts_as_alive(cell))
            .count()
    }

    /// Whether the cell at this offset, which is within the range, is a neighbour.
    fn is_neighbour(&self, extension: Option<&Extension>, x: i32, y: i32) -> bool {
        if (x, y) == (0, 0) {
            return false;
        }
        let definition = match extension {
            Some(Extension::Range(rule)) => return rule.weight(x, y) != 0,
            Some(Extension::States(rule)) => Some(&rule.definition),
            None => None,
        };
        let index = (3 * (y + 1) + x + 1) as usize;
        let neighbourhood = match definition {
            Some(Definition::Table(table)) => return table.inputs.contains(&index),
            Some(Definition::Tree(tree)) => return tree.inputs.contains(&index),
            Some(
                Definition::History(base)
                | Definition::Super(base)
                | Definition::Investigator(base),
            ) => base.neighbourhood,
            None => self.neighbourhood,
        };
        neighbourhood.mask() & compass::bit_of(index) != 0
    }

    /// Whether a cell is born or survives when it and all its neighbours are in one state. The rule
    /// must not be a state rule.
    pub(crate) fn lives_among_equals(&self, state: u8) -> bool {
        match self.range_rule() {
            Some(rule) => rule.lives_among_equals(state),
            None => self.lives(if state == 1 { TruthTable::ROWS - 1 } else { 0 }),
        }
    }
}
