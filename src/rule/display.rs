//! Writes a rule in the plainest notation that can express it, as Golly reads it.

use std::fmt;

use base64::Engine;

use super::compass::CENTRE;
use super::parse::BASE64;
use super::{Neighbourhood, Notation, Rule};

/// The canonical spelling. A maximum age is not included.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.extension, self.notation) {
            (Some(extension), _) => return write!(f, "{}", extension.0),
            (_, Some(Notation::Wolfram(number))) => return write!(f, "W{number}"),
            _ => {}
        }
        let suffix = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::Hexagonal => "H",
            Neighbourhood::VonNeumann => "V",
        };
        match (self.counts(0).zip(self.counts(CENTRE)), self.states()) {
            (Some((birth, survival)), 2) => write!(f, "B{birth}/S{survival}{suffix}"),
            (Some((birth, survival)), states) => write!(f, "{survival}/{birth}/{states}{suffix}"),
            (None, 2) => write!(f, "MAP{}", self.map()),
            (None, states) => write!(f, "MAP{}/{states}", self.map()),
        }
    }
}

impl Rule {
    /// The counts, with their letters, at which a cell lives; `None` if that notation cannot
    /// express the rule.
    fn counts(&self, centre: usize) -> Option<String> {
        let mut by_count: [[Vec<usize>; 2]; 9] = Default::default();
        for block in self.neighbourhood.blocks().filter(|block| block & CENTRE == centre) {
            by_count[self.neighbours(block)][usize::from(self.lives(block))].push(block);
        }
        (0..).zip(by_count).map(|(count, blocks)| self.one_count(count, blocks)).collect()
    }

    /// The text for one count, such as `2`, `2a` or `2-a`, given its blocks that die and that live.
    fn one_count(&self, count: usize, [dying, living]: [Vec<usize>; 2]) -> Option<String> {
        if living.is_empty() || dying.is_empty() {
            return Some(if living.is_empty() { String::new() } else { count.to_string() });
        }
        let [with, without] = [living, dying].map(|blocks| -> String {
            let present = |&letter: &char| {
                blocks.iter().any(|&b| self.neighbourhood.letter(b) == Some(letter))
            };
            self.neighbourhood.letters(count).chars().filter(present).collect()
        });
        if !self.has_letters() || with.chars().any(|c| without.contains(c)) {
            None
        } else if with.len() <= without.len() + 1 {
            Some(format!("{count}{with}"))
        } else {
            Some(format!("{count}-{without}"))
        }
    }

    /// The base64 of a MAP rule.
    fn map(&self) -> String {
        let bits: Vec<bool> = self.neighbourhood.blocks().map(|block| self.lives(block)).collect();
        let byte = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        BASE64.encode(bits.chunks(8).map(byte).collect::<Vec<u8>>())
    }
}
