//! Writes a rule in the plainest notation that can express it, as Golly reads it.

use std::fmt;

use super::compass::CENTRE;
use super::map;
use super::neighbourhood::Neighbourhood;
use super::value::{Notation, Rule};

/// The canonical spelling. A maximum age is not included.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(extension) = self.extension() {
            return write!(f, "{extension}");
        }
        if let Some(Notation::Wolfram(number)) = self.notation {
            return write!(f, "W{number}");
        }
        let suffix = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::Hexagonal => "H",
            Neighbourhood::VonNeumann => "V",
        };
        let birth = counts(self, 0);
        let survival = counts(self, CENTRE);
        match (birth.zip(survival), self.states()) {
            (Some((birth, survival)), 2) => write!(f, "B{birth}/S{survival}{suffix}"),
            (Some((birth, survival)), states) => write!(f, "{survival}/{birth}/{states}{suffix}"),
            (None, 2) => write!(f, "MAP{}", map::encode(self)),
            (None, states) => write!(f, "MAP{}/{states}", map::encode(self)),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rule")
            .field("spelling", &self.to_string())
            .field("max_age", &self.max_age)
            .finish_non_exhaustive()
    }
}

/// The counts, with their letters, at which a cell lives, such as `2-a3`. `centre` is 0 for birth,
/// and [`CENTRE`] for survival. `None` if counts and letters cannot express the rule.
fn counts(rule: &Rule, centre: usize) -> Option<String> {
    let neighbourhood = rule.neighbourhood;
    let text_for = |count| {
        let (living, dying): (Vec<usize>, Vec<usize>) = neighbourhood
            .configurations()
            .filter(|configuration| configuration & CENTRE == centre)
            .filter(|&configuration| neighbourhood.count(configuration) == count)
            .partition(|&configuration| rule.lives(configuration));
        one_count(rule, count, &living, &dying)
    };
    (0..=neighbourhood.size()).map(text_for).collect()
}

/// The text for one count, such as `2`, `2a` or `2-a`, given the configurations with that count
/// whose centre lives, and those whose centre dies.
fn one_count(rule: &Rule, count: usize, living: &[usize], dying: &[usize]) -> Option<String> {
    if living.is_empty() {
        return Some(String::new());
    }
    if dying.is_empty() {
        return Some(count.to_string());
    }
    let neighbourhood = rule.neighbourhood;
    let letters_of = |configurations: &[usize]| -> String {
        let is_among_them = |&letter: &char| {
            configurations.iter().any(|&one| neighbourhood.letter(one) == Some(letter))
        };
        neighbourhood.letters(count).chars().filter(is_among_them).collect()
    };
    let living_letters = letters_of(living);
    let dying_letters = letters_of(dying);
    let a_letter_is_in_both = living_letters.chars().any(|letter| dying_letters.contains(letter));
    if !rule.has_letters() || a_letter_is_in_both {
        return None;
    }
    let listed = format!("{count}{living_letters}");
    let excepted = format!("{count}-{dying_letters}");
    Some(if listed.len() <= excepted.len() { listed } else { excepted })
}
