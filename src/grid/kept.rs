//! What is kept of a world's cells when it takes another rule.

use super::{Cell, Cells};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// The first so many layers. Plane 0 alone is the cells of state 1.
    Layers(usize),
    /// The odd states, as state 1. They are the live cells of a History or Super rule.
    OddStates,
    /// The cells that are just like this one, which is not dead, as state 1.
    Alike(Cell),
}

impl Kept {
    /// One plane of what is kept of 64 cells, given a word for each of their `layers`.
    pub fn word(self, plane: usize, layers: usize, word_of: impl Fn(usize) -> u64) -> u64 {
        match self {
            Self::Layers(kept) if plane < kept => word_of(plane),
            Self::OddStates if plane == 0 => {
                // A state from 2 up has its number less one in the counter, so the odd states have
                // a counter that is even and not zero.
                let higher_digits = (2..layers).fold(0, |any, plane| any | word_of(plane));
                word_of(0) | higher_digits & !word_of(1)
            }
            Self::Alike(cell) if plane == 0 => (0..layers).fold(!0, |alike, plane| {
                alike & if cell.in_layer(plane) { word_of(plane) } else { !word_of(plane) }
            }),
            Self::Layers(_) | Self::OddStates | Self::Alike(_) => 0,
        }
    }

    /// What is kept of some cells, in so many layers.
    pub fn of(self, cells: &Cells, layers: usize) -> Cells {
        let rect = cells.rect();
        let mut kept = Cells::new(rect, layers);
        for at in rect.word_starts() {
            for plane in 0..layers {
                let word = self.word(plane, cells.layers(), |plane| cells.bits(plane, at));
                kept.blend(plane, at, !0, word);
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Point, Rect};

    #[test]
    fn odd_states_become_state_1_and_even_ones_die() {
        let rect = Rect::new(Point::default(), 26, 1);
        let states = Vec::from_iter(0..26);
        let mut kept = [0; 26];
        Kept::OddStates.of(&Cells::from_states(rect, 6, &states), 2).copy_states_to(&mut kept);
        assert_eq!(kept.to_vec(), Vec::from_iter(states.iter().map(|state| state % 2)));
    }
}
