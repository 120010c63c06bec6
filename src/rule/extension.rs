//! Rules that a table of 3x3 blocks of live cells cannot express.
//!
//! Each is made once and kept until the process ends, so that a [`Rule`] stays a small value that
//! is copied freely.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::decision_tree::DecisionTree;
use super::digest;
use super::file::{Legend, RuleTree, TransitionTable};
use super::lookup::{self, Lookup};
use super::state_circuit::Conditions;
use super::{Neighbourhood, Parsed, RangeRule, Rule, TruthTable};
use crate::util::format;
use crate::{Error, Result};

/// Every extension so far, by its spelling or its file's text.
static INTERNED: Mutex<BTreeMap<String, Interned>> = Mutex::new(BTreeMap::new());
static INTERNED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// The most bytes that extensions may take, in a process that is given rules by strangers.
static MEMORY_LIMIT: OnceLock<usize> = OnceLock::new();

pub(super) enum Extension {
    Range(RangeRule),
    States(StateRule),
}

/// A rule that gives each 3x3 block of states a new state.
pub struct StateRule {
    pub name: String,
    /// Its `.rule` file. History, Super and Investigator rules have none.
    pub text: Option<String>,
    pub definition: Definition,
    pub lookup: Lookup,
    pub legend: Legend,
    /// Stands for what it does. See [`digest`].
    pub(super) digest: u64,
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
    /// This two-state rule, among cells that do not evolve.
    Investigator(Rule),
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
            digest: digest::of_rows(table.inputs, &lookup),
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
        let digest = digest::of_tree(tree);
        Ok(Self { name, text, definition, lookup, legend, digest, conditions })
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
                Self::check_memory_limit()?;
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

    /// From now on, rule files are kept without their comments, and a new one is refused once the
    /// rules take so many bytes. Those that are known already, and all spelled with counts, still work.
    pub(crate) fn limit_memory(bytes: usize) {
        MEMORY_LIMIT.get_or_init(|| bytes);
    }

    /// Refuses to go on if that limit has been reached.
    pub(crate) fn check_memory_limit() -> Result<()> {
        match MEMORY_LIMIT.get() {
            Some(&limit) if INTERNED_BYTES.load(Ordering::Relaxed) > limit => {
                Err(Error::Limit(format!(
                    "this server has no room for another rule of this kind: it keeps {} of them until it is restarted",
                    format::bytes(limit as u64)
                )))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a rule file is kept with its comments.
pub(super) fn keeps_comments() -> bool {
    MEMORY_LIMIT.get().is_none()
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
            Self::History(base) | Self::Super(base) | Self::Investigator(base) => {
                base.is_hexagonal()
            }
        }
    }
}
