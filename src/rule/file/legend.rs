//! The colours and names of a rule's states.

use super::Section;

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
            Some(name) => format!("{state}: {}", crate::util::format::printable(name)),
            None => state.to_string(),
        }
    }

    /// Lines that make no sense are skipped, as are states that the rule lacks.
    pub(super) fn parse(states: usize, colours: Option<Section>, names: Option<Section>) -> Self {
        let mut legend = Self::plain(states);
        for (_, line) in colours.into_iter().flat_map(Section::lines) {
            let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
            let numbers: Vec<u8> =
                words.map_while(|word| word.parse::<u8>().ok()).take(6).collect();
            match numbers[..] {
                [r, g, b, x, y, z] => legend.colours = gradient(states, [r, g, b], [x, y, z]),
                [0, r, g, b, ..] => legend.background = Some([r, g, b]),
                [state, r, g, b, ..] if usize::from(state) < states => {
                    legend.colours[usize::from(state) - 1] = [r, g, b];
                }
                _ => {}
            }
        }
        for (_, line) in names.into_iter().flat_map(Section::lines) {
            if let Some((state, name)) = line.split_once(char::is_whitespace)
                && let Some(slot) =
                    state.parse().ok().and_then(|at: usize| legend.names.get_mut(at))
            {
                *slot = name.trim().chars().filter(|c| !c.is_control()).take(NAME_LENGTH).collect();
            }
        }
        legend
    }
}

/// Colours for the states from 1 to the last.
fn gradient(states: usize, first: [u8; 3], last: [u8; 3]) -> Vec<[u8; 3]> {
    let steps = (states - 2).max(1);
    let mix = |step: usize, a: u8, b: u8| {
        ((usize::from(a) * (steps - step) + usize::from(b) * step) / steps) as u8
    };
    (0..states - 1).map(|step| [0, 1, 2].map(|c| mix(step, first[c], last[c]))).collect()
}
