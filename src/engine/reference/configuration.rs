//! A cell and the eight around it, under a rule of many states.

use crate::rule::Rule;

/// The states of 3x3 cells, in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateConfiguration(pub [u8; 9]);

impl StateConfiguration {
    pub fn centre(self) -> u8 {
        self.0[4]
    }

    /// The states of the cells that are the centre's neighbours under a two-state rule. A hexagonal
    /// rule, for example, leaves out two corners.
    pub fn neighbours(self, rule: &Rule) -> Vec<u8> {
        // In a row of the rule's table, the north-west cell is the highest of nine bits.
        let is_a_neighbour = |&at: &usize| rule.neighbours(1 << (8 - at)) == 1;
        (0..9).filter(is_a_neighbour).map(|at| self.0[at]).collect()
    }

    /// Whether a two-state rule has the centre alive next, given which states count as alive.
    pub fn lives_under(self, rule: &Rule, counts_as_alive: impl Fn(u8) -> bool) -> bool {
        let bits = self.0.map(|state| usize::from(counts_as_alive(state)));
        rule.lives(bits.into_iter().fold(0, |row, bit| 2 * row + bit))
    }
}
