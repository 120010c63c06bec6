//! What is kept of a world's cells when it takes another rule.

use super::{Cell, Cells};

/// A way to convert cells. Whatever it does not name becomes dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// This many layers, from the first. One layer is just the cells of state 1.
    Layers(usize),
    /// The states that a rule with so many has. Live cells lose their ages.
    States(u16),
    /// The odd states, as state 1. They are the live cells of a History or Super rule.
    OddStates,
    /// The cells that equal this cell, as state 1. It must not be the dead cell.
    Alike(Cell),
}

impl Kept {
    /// One layer of what is kept of 64 cells. They have `layers` layers, and `word_of` gives each one.
    pub fn word(self, layer: usize, layers: usize, word_of: impl Fn(usize) -> u64) -> u64 {
        match self {
            Self::Layers(kept) if layer < kept => word_of(layer),
            Self::States(_) if layer == 0 => word_of(0),
            Self::States(states) if layer < layers => {
                // A state from 2 up has its number less one in the counter.
                let is_missing = counters_above(states - 2, layers, &word_of);
                word_of(layer) & !word_of(0) & !is_missing
            }
            Self::OddStates if layer == 0 => {
                // A state from 2 up has its number less one in the counter, so the odd states have
                // a counter that is even and not zero.
                let higher_digits = (2..layers).fold(0, |any, layer| any | word_of(layer));
                let lowest_digit = word_of(1);
                word_of(0) | (higher_digits & !lowest_digit)
            }
            Self::Alike(cell) if layer == 0 => (0..layers).fold(!0, |alike, layer| {
                alike & if cell.in_layer(layer) { word_of(layer) } else { !word_of(layer) }
            }),
            Self::Layers(_) | Self::States(_) | Self::OddStates | Self::Alike(_) => 0,
        }
    }

    /// What is kept of some cells, as cells with this many layers.
    pub fn of(self, cells: &Cells, layers: usize) -> Cells {
        let rect = cells.rect();
        let mut kept = Cells::new(rect, layers);
        for at in rect.word_starts() {
            for layer in 0..layers {
                let word = self.word(layer, cells.layers(), |layer| cells.bits(layer, at));
                kept.blend(layer, at, !0, word);
            }
        }
        kept
    }
}

/// Which of 64 cells have a counter that is more than `limit`.
fn counters_above(limit: u16, layers: usize, word_of: impl Fn(usize) -> u64) -> u64 {
    if limit >> (layers - 1) != 0 {
        return 0;
    }
    // From the lowest digit up, each digit that differs from the limit's overrules those before it.
    (1..layers).fold(0, |above, layer| {
        if limit >> (layer - 1) & 1 == 1 { above & word_of(layer) } else { above | word_of(layer) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Point, Rect};

    #[test]
    fn only_the_states_that_a_rule_has_are_kept() {
        let rect = Rect::new(Point::default(), 256, 1);
        let states = Vec::from_iter(0..=255);
        let cells = Cells::from_states(rect, 9, &states);
        for count in 2..=256 {
            let mut kept = [0; 256];
            Kept::States(count).of(&cells, 9).copy_states_to(&mut kept);
            let expected = states.iter().map(|&state| state * u8::from(u16::from(state) < count));
            assert_eq!(kept.to_vec(), Vec::from_iter(expected), "{count}");
        }
    }

    #[test]
    fn odd_states_become_state_1_and_even_ones_die() {
        let rect = Rect::new(Point::default(), 26, 1);
        let states = Vec::from_iter(0..26);
        let mut kept = [0; 26];
        Kept::OddStates.of(&Cells::from_states(rect, 6, &states), 2).copy_states_to(&mut kept);
        assert_eq!(kept.to_vec(), Vec::from_iter(states.iter().map(|state| state % 2)));
    }
}
