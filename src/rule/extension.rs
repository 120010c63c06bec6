//! Keeps the rules that a truth table cannot express: range rules, and rules of many states.
//!
//! Such a rule can take megabytes, but a [`Rule`] is a small value that is copied freely. So the
//! large part, its *extension*, is in a registry, and the `Rule` has only its number. A rule that
//! is given twice is compiled and kept once, and the two `Rule`s are equal.
//!
//! How long an extension is kept depends on the [`RuleOwner`] that asks for it. Usually that is the
//! process, which keeps it for ever, so the `Rule` is always valid. A server cannot afford that. A
//! visitor's extension is freed with its last [`RuleHold`], and the `Rule` must not be used after
//! that. Every `Start` has a hold on its rule, so a world, and each step of its undo, keeps its own
//! rule valid.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

use super::budget::{Charge, RuleBudget};
use super::neighbourhood::Neighbourhood;
use super::range::rule::RangeRule;
use super::state_rule::{Definition, StateRule};
use super::truth_table::TruthTable;
use super::value::{ExtensionKind, ExtensionTag, Rule};
use crate::Result;

/// An estimate of the memory that a rule's text and its parsed form take, for each byte of the text.
const BYTES_PER_TEXT_BYTE: usize = 8;

#[derive(Clone)]
pub(super) enum Extension {
    Range(Arc<RangeRule>),
    States(Arc<StateRule>),
}

impl Extension {
    /// The rule that refers to this extension by `id`.
    fn rule(&self, id: NonZeroU64) -> Rule {
        let (states, is_hexagonal, births_on_zero) = match self {
            Self::Range(rule) => {
                (rule.states().into(), rule.is_hexagonal(), rule.lives_among_equals(0))
            }
            Self::States(rule) => (rule.states(), rule.is_hexagonal(), rule.births_on_zero()),
        };
        let neighbourhood =
            if is_hexagonal { Neighbourhood::Hexagonal } else { Neighbourhood::Moore };
        Rule {
            extension: Some(ExtensionTag { id, kind: self.kind(), births_on_zero }),
            ..Rule::of_table(TruthTable::default(), neighbourhood, states)
        }
    }

    fn kind(&self) -> ExtensionKind {
        match self {
            Self::Range(rule) => ExtensionKind::Range(rule.range() as u16),
            Self::States(rule) => match rule.definition {
                Definition::Table(_) | Definition::Tree(_) => ExtensionKind::File,
                Definition::History(_) | Definition::Super(_) => ExtensionKind::Markings,
                Definition::Investigator(_) => ExtensionKind::Investigator,
            },
        }
    }

    /// An estimate of its memory, given the text that it was made from.
    fn bytes(&self, text: &str) -> usize {
        let compiled = match self {
            Self::Range(_) => 0,
            Self::States(rule) => size_of_val(&rule.lookup.entries[..]),
        };
        size_of::<Registered>()
            + size_of::<StateRule>()
            + BYTES_PER_TEXT_BYTE * text.len()
            + compiled
    }
}

/// A range rule's spelling, or any other rule's name.
impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(rule) => write!(f, "{rule}"),
            Self::States(rule) => f.write_str(&rule.name),
        }
    }
}

/// An extension that is in the registry. It takes itself out when it is dropped, so it must never
/// be dropped by a thread that has the registry locked.
struct Registered {
    id: NonZeroU64,
    /// The rule's spelling, or its file's text.
    text: Arc<str>,
    extension: Extension,
    /// The value that refers to this extension.
    rule: Rule,
    /// Is completed when the process takes a reference that it never drops.
    kept_for_ever: Once,
    /// Its share of a server's budget, if a visitor was the first to give it.
    _charge: Option<Charge>,
}

impl Drop for Registered {
    fn drop(&mut self) {
        let mut registry = Registry::write();
        registry.by_id.remove(&self.id);
        // Another thread may have given the same text again since the last hold went.
        if registry.by_text.get(&self.text) == Some(&self.id) {
            registry.by_text.remove(&self.text);
        }
    }
}

/// Finds every extension that exists. It keeps none of them alive.
struct Registry {
    by_id: BTreeMap<NonZeroU64, Weak<Registered>>,
    by_text: BTreeMap<Arc<str>, NonZeroU64>,
    next_id: NonZeroU64,
}

static REGISTRY: RwLock<Registry> = RwLock::new(Registry {
    by_id: BTreeMap::new(),
    by_text: BTreeMap::new(),
    next_id: NonZeroU64::MIN,
});

impl Registry {
    fn read() -> RwLockReadGuard<'static, Self> {
        REGISTRY.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write() -> RwLockWriteGuard<'static, Self> {
        REGISTRY.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_id(&self, id: NonZeroU64) -> Option<Arc<Registered>> {
        self.by_id.get(&id)?.upgrade()
    }

    fn with_text(&self, text: &str) -> Option<Arc<Registered>> {
        self.with_id(*self.by_text.get(text)?)
    }

    /// Adds an extension, unless another thread has added the same while this one was compiling.
    fn add(
        &mut self,
        text: Arc<str>,
        extension: Extension,
        budget: Option<&RuleBudget>,
    ) -> Arc<Registered> {
        if let Some(known) = self.with_text(&text) {
            return known;
        }
        let id = self.next_id;
        self.next_id = id.saturating_add(1);
        let registered = Arc::new(Registered {
            id,
            rule: extension.rule(id),
            kept_for_ever: Once::new(),
            _charge: budget.map(|budget| budget.charge(extension.bytes(&text))),
            text: text.clone(),
            extension,
        });
        self.by_id.insert(id, Arc::downgrade(&registered));
        self.by_text.insert(text, id);
        registered
    }
}

/// Keeps a visitor's rule valid for as long as this, or a clone of it, exists.
#[derive(Clone)]
pub struct RuleHold(Option<Arc<Registered>>);

impl fmt::Debug for RuleHold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RuleHold").field(&self.0.as_ref().map(|held| held.id)).finish()
    }
}

impl Rule {
    /// A hold on the rule, which must still be valid.
    pub(crate) fn hold(&self) -> RuleHold {
        RuleHold(self.registered())
    }

    /// An estimate of the memory that the rule's extension takes, or 0 if it has none.
    pub(crate) fn extension_bytes(&self) -> usize {
        self.registered().map_or(0, |registered| registered.extension.bytes(&registered.text))
    }

    pub(super) fn extension(&self) -> Option<Extension> {
        self.registered().map(|registered| registered.extension.clone())
    }

    fn registered(&self) -> Option<Arc<Registered>> {
        let id = self.extension?.id;
        let registered = Registry::read().with_id(id);
        Some(registered.expect("a visitor's rule is used only while something has a hold on it"))
    }
}

/// On whose behalf rules are made, which decides how long they are kept.
#[derive(Clone, Debug, Default)]
pub(super) enum RuleOwner {
    /// Each rule is kept until the process ends.
    #[default]
    Process,
    /// Each rule counts against a budget, and is kept only while something has a hold on it.
    Visitor {
        budget: RuleBudget,
        /// A hold on every rule that this owner or a clone of it has asked for.
        holds: Arc<Mutex<Vec<RuleHold>>>,
    },
}

impl RuleOwner {
    pub fn visitor(budget: &RuleBudget) -> Self {
        Self::Visitor { budget: budget.clone(), holds: Arc::default() }
    }

    /// Whether a rule file is kept with its comments. A visitor's is kept without them, so that
    /// copies of one table take its room only once, and no visitor sees another's comments.
    pub fn keeps_comments(&self) -> bool {
        matches!(self, Self::Process)
    }

    /// The rule with this spelling or this file's text. `compile` is called only if the rule is not
    /// in memory already.
    pub fn rule(
        &self,
        text: Arc<str>,
        compile: impl FnOnce() -> Result<Extension>,
    ) -> Result<Rule> {
        let known = Registry::read().with_text(&text);
        let registered = match known {
            Some(known) => known,
            None => {
                self.budget().map_or(Ok(()), RuleBudget::check_has_room)?;
                let extension = compile()?;
                Registry::write().add(text, extension, self.budget())
            }
        };
        self.keep(&registered);
        Ok(registered.rule)
    }

    fn budget(&self) -> Option<&RuleBudget> {
        match self {
            Self::Process => None,
            Self::Visitor { budget, .. } => Some(budget),
        }
    }

    fn keep(&self, registered: &Arc<Registered>) {
        match self {
            Self::Process => {
                registered.kept_for_ever.call_once(|| std::mem::forget(registered.clone()));
            }
            Self::Visitor { holds, .. } => {
                let hold = RuleHold(Some(registered.clone()));
                holds.lock().unwrap_or_else(PoisonError::into_inner).push(hold);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::{RuleAccess, RuleFinder};

    /// A rule file. Each test has its own names, since all tests share the registry.
    fn table(name: &str, comment: &str) -> Option<String> {
        let headers = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none";
        Some(format!("@RULE {name}\n{comment}\n@TABLE\n{headers}\n0,1,0,0,0,2 # {comment}\n"))
    }

    /// Gives a rule as a visitor does, and keeps only a hold on it.
    fn give(budget: &RuleBudget, name: &str, text: Option<String>) -> Result<(Rule, RuleHold)> {
        let finder = RuleAccess::visitor(budget).finder();
        finder.stored_rule(name, text).map(|rule| (rule, rule.hold()))
    }

    #[test]
    fn a_visitors_rule_is_freed_with_its_last_hold_and_its_room_comes_back() {
        for (name, text) in [
            ("Freed", table("Freed", "")),
            ("R7,C3,S11-13,B17,N+", None),
            ("B2-ak/S1e4qHistory", None),
        ] {
            let budget = RuleBudget::new(0);
            let (rule, first) = give(&budget, name, text.clone()).unwrap();
            let (again, second) = give(&budget, name, text).unwrap();
            assert_eq!(rule, again);
            let extension = Arc::downgrade(first.0.as_ref().unwrap());

            drop(first);
            let refusal = give(&budget, "Waiting", table("Waiting", "")).unwrap_err();
            assert!(refusal.to_string().contains("no room for another rule"), "{refusal}");

            drop(second);
            assert_eq!(extension.strong_count(), 0, "{name}");
            give(&budget, "Waiting", table("Waiting", "")).unwrap();
        }
    }

    #[test]
    fn two_visitors_share_a_table_and_neither_sees_the_comments() {
        let budget = RuleBudget::new(0);
        let (first, _hold) = give(&budget, "Shared", table("Shared", "private one")).unwrap();
        let (second, _hold) = give(&budget, "Shared", table("Shared", "private two")).unwrap();
        assert_eq!(first, second);
        assert!(!second.file_text().unwrap().contains("private"));
    }

    #[test]
    fn a_rule_that_the_process_asks_for_outlasts_the_visitor_who_gave_it_first() {
        let spelling = "R6,C4,S9-14,B19,NX";
        let (visitors, hold) = give(&RuleBudget::new(0), spelling, None).unwrap();
        let own = RuleFinder::stored(spelling, None).unwrap();
        assert_eq!(own, visitors);
        drop(hold);
        assert_eq!(own.to_string(), spelling);
    }

    #[test]
    fn checking_a_spelling_keeps_nothing() {
        let spelling = "R6,C5,S9-14,B19,NX";
        spelling.parse::<crate::rule::GivenRule>().unwrap();
        let known = Registry::read().with_text(spelling);
        assert!(known.is_none());
    }
}
