//! The colours and names of a rule's states.

use super::section::FileSection;
use crate::util::format;

/// The most characters of a state's name that are kept.
const NAME_LENGTH: usize = 60;

/// How a rule's states are shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Legend {
    /// Red, green and blue for each state from 1 up.
    pub colours: Vec<[u8; 3]>,
    /// The colour of state 0, if the rule gives one.
    pub background: Option<[u8; 3]>,
    /// A name for each state from 0 up. It is empty where the rule gives none.
    pub names: Vec<String>,
}

impl Legend {
    /// Red to yellow, as Golly shows a rule that has no colours.
    pub fn plain(states: usize) -> Self {
        let colours = gradient(states, [255, 0, 0], [255, 255, 0]);
        Self { colours, background: None, names: vec![String::new(); states] }
    }

    /// A state's number, and its name if it has one.
    pub fn label(&self, state: u8) -> String {
        match self.names.get(usize::from(state)).filter(|name| !name.is_empty()) {
            Some(name) => format!("{state}: {}", format::printable(name)),
            None => state.to_string(),
        }
    }

    /// Reads the sections `@COLORS` and `@NAMES`. Lines that make no sense are skipped, as are
    /// states that the rule lacks.
    pub(super) fn parse(
        states: usize,
        colours: Option<FileSection>,
        names: Option<FileSection>,
    ) -> Self {
        let mut legend = Self::plain(states);
        for (_, line) in colours.into_iter().flat_map(FileSection::lines) {
            legend.read_colour(line);
        }
        for (_, line) in names.into_iter().flat_map(FileSection::lines) {
            legend.read_name(line);
        }
        legend
    }

    /// Reads a state and its colour, or the two colours at the ends of a gradient.
    fn read_colour(&mut self, line: &str) {
        let states = self.names.len();
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let numbers = Vec::from_iter(words.map_while(|word| word.parse::<u8>().ok()).take(6));
        match numbers[..] {
            [r1, g1, b1, r2, g2, b2] => self.colours = gradient(states, [r1, g1, b1], [r2, g2, b2]),
            [0, r, g, b, ..] => self.background = Some([r, g, b]),
            [state, r, g, b, ..] if usize::from(state) < states => {
                self.colours[usize::from(state) - 1] = [r, g, b];
            }
            _ => {}
        }
    }

    /// Reads a state and its name.
    fn read_name(&mut self, line: &str) {
        let Some((state, name)) = line.split_once(char::is_whitespace) else { return };
        let Ok(state) = state.parse::<usize>() else { return };
        if let Some(slot) = self.names.get_mut(state) {
            *slot = name.trim().chars().filter(|c| !c.is_control()).take(NAME_LENGTH).collect();
        }
    }
}

/// Colours in even steps, for the states from 1 to the last.
fn gradient(states: usize, first: [u8; 3], last: [u8; 3]) -> Vec<[u8; 3]> {
    let steps = (states - 2).max(1);
    let colour_at = |step: usize| {
        std::array::from_fn(|channel| {
            let from_first = usize::from(first[channel]) * (steps - step);
            let from_last = usize::from(last[channel]) * step;
            ((from_first + from_last) / steps) as u8
        })
    };
    (0..states - 1).map(colour_at).collect()
}
