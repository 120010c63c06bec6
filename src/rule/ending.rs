//! The words that may follow a two-state *base* rule, and that give it more states, as in
//! `LifeHistory` and `B36/S23Super`.

use super::base_rule::StateStyle;
use super::file::legend::Legend;
use super::history::{self, Markings};
use super::investigator;
use super::parsed::Parsed;
use super::state_rule::{Definition, StateRule};
use super::value::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleEnding {
    History,
    Super,
    Investigator,
}

impl RuleEnding {
    /// The text before an ending, and that ending, if the text has one in any case.
    pub fn split_off(text: &str) -> Option<(&str, Self)> {
        [Self::History, Self::Super, Self::Investigator].into_iter().find_map(|ending| {
            let start = text.len().checked_sub(ending.word().len())?;
            let (base, last) = text.split_at_checked(start)?;
            last.eq_ignore_ascii_case(ending.word()).then_some((base, ending))
        })
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    /// The name of the rule that has this ending after `base`.
    pub fn name_after(self, base: Rule) -> String {
        let base = if base == Rule::default() { "Life".into() } else { base.to_string() };
        base + self.word()
    }

    /// Compiles the rule that has this ending after `base`, which is a plain rule with no birth on
    /// zero.
    pub fn compile(self, base: Rule) -> Parsed<StateRule> {
        let marked = |markings: Markings| {
            (markings.states(), history::tree(&base, markings, base.neighbourhood.inputs()))
        };
        let (definition, (states, tree)) = match self {
            Self::History => (Definition::History(base), marked(Markings::History)),
            Self::Super => (Definition::Super(base), marked(Markings::Super)),
            Self::Investigator => (
                Definition::Investigator(base),
                (&investigator::STATES[..], investigator::tree(&base)),
            ),
        };
        StateRule::of_tree(self.name_after(base), None, definition, &tree, legend(states))
    }
}

fn legend(states: &[StateStyle]) -> Legend {
    let colour = |&(_, rgb): &StateStyle| {
        let [_, red, green, blue] = rgb.to_be_bytes();
        [red, green, blue]
    };
    Legend {
        colours: states[1..].iter().map(colour).collect(),
        background: None,
        names: states.iter().map(|&(name, _)| name.into()).collect(),
    }
}
