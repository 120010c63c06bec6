//! A rule that gives each configuration of states a new state: a `.rule` file, or a History, Super
//! or Investigator rule.

use std::sync::Arc;

use super::decision_tree::DecisionTree;
use super::digest;
use super::file::legend::Legend;
use super::file::transitions::TransitionTable;
use super::file::tree::RuleTree;
use super::lookup::Lookup;
use super::parsed::Parsed;
use super::state_circuit::Conditions;
use super::value::Rule;

pub struct StateRule {
    pub name: String,
    /// Its `.rule` file. History, Super and Investigator rules have none.
    pub text: Option<Arc<str>>,
    /// What the reference stepper works from.
    pub definition: Definition,
    /// What the other engines work from.
    pub lookup: Arc<Lookup>,
    pub legend: Arc<Legend>,
    /// Stands for what the rule does. See [`digest`].
    pub(super) digest: u64,
    /// What its circuit is made from, if it is small enough to have one.
    pub(super) conditions: Option<Conditions>,
}

/// A rule of many states as it was given.
pub enum Definition {
    Table(TransitionTable),
    Tree(RuleTree),
    /// This two-state rule, with History's markings.
    History(Rule),
    /// This two-state rule, with Super's markings.
    Super(Rule),
    /// This two-state rule, among cells that do not evolve.
    Investigator(Rule),
}

impl Definition {
    /// The two-state rule that it adds states to, if it is not from a file.
    pub(super) fn base(&self) -> Option<Rule> {
        match *self {
            Self::Table(_) | Self::Tree(_) => None,
            Self::History(base) | Self::Super(base) | Self::Investigator(base) => Some(base),
        }
    }
}

impl StateRule {
    /// `tree` must do what the definition says. Fails if its lookup would be too large.
    pub(super) fn of_tree(
        name: String,
        text: Option<Arc<str>>,
        definition: Definition,
        tree: &DecisionTree,
        legend: Legend,
    ) -> Parsed<Self> {
        let lookup = Lookup::of_tree(tree)?;
        Ok(Self {
            name,
            text,
            definition,
            digest: digest::of_tree(tree),
            conditions: Conditions::of(tree, &lookup),
            lookup: lookup.into(),
            legend: legend.into(),
        })
    }

    /// For a table that is too large for a decision tree. `None` if it has too many rows as well.
    pub(super) fn of_rows(
        name: String,
        text: Arc<str>,
        table: TransitionTable,
        legend: Legend,
    ) -> Option<Self> {
        let lookup = super::row_search::lookup_of(&table)?;
        Some(Self {
            name,
            text: Some(text),
            digest: digest::of_rows(table.inputs, &lookup),
            definition: Definition::Table(table),
            conditions: None,
            lookup: lookup.into(),
            legend: legend.into(),
        })
    }

    pub(super) fn states(&self) -> usize {
        self.lookup.states as usize
    }

    pub(super) fn births_on_zero(&self) -> bool {
        self.lookup.next(|_| 0) != 0
    }

    pub(super) fn is_hexagonal(&self) -> bool {
        match &self.definition {
            Definition::Table(table) => table.is_hexagonal(),
            other => other.base().is_some_and(|base| base.is_hexagonal()),
        }
    }
}
