//! Rules that a table of 3x3 blocks of live cells cannot express.
//!
//! Each is made once and kept until the process ends, so that a [`Rule`] stays a small value that
//! is copied freely.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::decision_tree::DecisionTree;
use super::file::{Legend, RuleTree, TransitionTable};
use super::lookup::{self, Lookup};
use super::state_circuit::Conditions;
use super::{Neighbourhood, Parsed, RangeRule, Rule, TruthTable};
use crate::Result;

/// Every extension so far, by its spelling or its file's text.
static INTERNED: Mutex<BTreeMap<String, Interned>> = Mutex::new(BTreeMap::new());
static INTERNED_BYTES: AtomicUsize = AtomicUsize::new(0);

pub(super) enum Extension {
    Range(RangeRule),
    States(StateRule),
}

/// A rule that gives each 3x3 block of states a new state.
pub struct StateRule {
    pub name: String,
    /// Its `.rule` file. History and Super rules have none.
    pub text: Option<String>,
    pub definition: Definition,
    pub lookup: Lookup,
    pub legend: Legend,
    /// What its circuit is made from, if it is small enough to have one.
    pub(super) conditions: Option<Conditions>,
}

/// A rule of many states as it was given.
pub enum Definition {
    Table(TransitionTable),
    Tree(RuleTree),
    /// This two-state rule, with markings.
    History(Rule),
    Super(Rule),
}

impl StateRule {
    /// For a table that is too large for a decision tree.
    pub(super) fn of_rows(
        name: String,
        text: String,
        table: TransitionTable,
        legend: Legend,
    ) -> Option<Self> {
        let lookup = Lookup::of_rows(&table)?;
        Some(Self {
            name,
            text: Some(text),
            definition: Definition::Table(table),
            lookup,
            legend,
            conditions: None,
        })
    }

    pub(super) fn new(
        name: String,
        text: Option<String>,
        definition: Definition,
        tree: &DecisionTree,
        legend: Legend,
    ) -> Parsed<Self> {
        let lookup = Lookup::new(tree)?;
        let conditions =
            lookup::sees_only_live_neighbours(tree).then(|| Conditions::of(&lookup)).flatten();
        Ok(Self { name, text, definition, lookup, legend, conditions })
    }
}

/// An extension that lives as long as the process. Equal ones have the same address.
#[derive(Clone, Copy)]
pub(super) struct Interned(pub &'static Extension);

impl PartialEq for Interned {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Interned {}

impl Hash for Interned {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

impl fmt::Debug for Interned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.0, f)
    }
}

/// A range rule's spelling, or any other's name.
impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(rule) => write!(f, "{rule}"),
            Self::States(rule) => f.write_str(&rule.name),
        }
    }
}

impl Rule {
    /// The rule with this key, which `make` makes the first time.
    pub(super) fn intern(key: String, make: impl FnOnce() -> Result<Extension>) -> Result<Self> {
        let all = || INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&key).copied();
        let interned = match known {
            Some(interned) => interned,
            None => {
                let extension = make()?;
                INTERNED_BYTES.fetch_add(extension.bytes(key.len()), Ordering::Relaxed);
                *all().entry(key).or_insert_with(|| Interned(Box::leak(Box::new(extension))))
            }
        };
        let (states, is_hexagonal) = match interned.0 {
            Extension::Range(rule) => (rule.states(), rule.is_hexagonal()),
            Extension::States(rule) => (rule.lookup.states as u16, rule.definition.is_hexagonal()),
        };
        let neighbourhood =
            if is_hexagonal { Neighbourhood::Hexagonal } else { Neighbourhood::Moore };
        let plain = Self::of_table(TruthTable::default(), neighbourhood, (states - 2) as u8);
        Ok(Self { extension: Some(interned), ..plain })
    }

    /// About how much memory all the extensions so far take.
    pub(super) fn interned_bytes() -> usize {
        INTERNED_BYTES.load(Ordering::Relaxed)
    }
}

impl Extension {
    /// An estimate of its memory. The parsed form takes a few times as much as the text.
    fn bytes(&self, text: usize) -> usize {
        let entries = match self {
            Self::Range(_) => 0,
            Self::States(rule) => size_of_val(&rule.lookup.entries[..]),
        };
        size_of::<Self>() + 8 * text + entries
    }
}

impl Definition {
    fn is_hexagonal(&self) -> bool {
        match self {
            Self::Table(table) => table.is_hexagonal(),
            Self::Tree(_) => false,
            Self::History(base) | Self::Super(base) => base.is_hexagonal(),
        }
    }
}
