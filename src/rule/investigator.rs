//! Investigator rules: a two-state rule among fixed cells that act on their neighbours. Only states 0
//! and 1 evolve.

use super::base_rule::{ConfigurationReader, StateStyle};
use super::decision_tree::DecisionTree;
use super::value::Rule;

const DEAD: u8 = 0;
const ALIVE: u8 = 1;

/// The name and colour of each state. An "on" state counts as a live neighbour, and an "off" one does not.
pub const STATES: [StateStyle; 21] = [
    ("dead", 0),
    ("alive", 0x4ade80),
    ("kills, on", 0xf87171),
    ("kills, off", 0x991b1b),
    ("fixed, on", 0xf1f5f9),
    ("fixed, off", 0x6b7280),
    ("kills and blinks, on", 0xfdba74),
    ("kills and blinks, off", 0x9a3412),
    ("gives birth, on", 0x93c5fd),
    ("gives birth, off", 0x1e40af),
    ("blinks, on", 0xfef08a),
    ("blinks, off", 0x854d0e),
    ("gives birth and blinks, on", 0x67e8f9),
    ("gives birth and blinks, off", 0x155e75),
    ("kills and gives birth, off", 0x7e22ce),
    ("on, but causes no birth alone", 0xc4b5fd),
    ("kills, on, but causes no birth alone", 0xf0abfc),
    ("on for dead cells", 0x0f766e),
    ("on for live cells", 0x5eead4),
    ("blinks, on for dead cells", 0x9d174d),
    ("blinks, on for live cells", 0xfda4af),
];

/// The states that kill a live neighbour.
const KILLING: [u8; 6] = [2, 3, 6, 7, 14, 16];
/// The states that make a dead neighbour alive.
const GIVING_BIRTH: [u8; 5] = [8, 9, 12, 13, 14];
/// The states beside which a cell is born only if it is beside state 1 too.
const NEEDING_A_PARENT: [u8; 2] = [15, 16];
/// The states that count as alive for any neighbour.
const ON: [u8; 9] = [1, 2, 4, 6, 8, 10, 12, 15, 16];
/// The states that count as alive only for a dead neighbour.
const ON_FOR_DEAD: [u8; 2] = [17, 19];
/// The states that count as alive only for a live neighbour.
const ON_FOR_LIVE: [u8; 2] = [18, 20];
/// The pairs of states that change into each other at every generation.
const BLINKING: [(u8, u8); 4] = [(6, 7), (10, 11), (12, 13), (19, 20)];

/// The decision tree of a two-state rule with Investigator's further states.
pub fn tree(base: &Rule) -> DecisionTree {
    let inputs = base.neighbourhood.inputs();
    let reader = ConfigurationReader::new(base, inputs);
    let read = |mut summary: InvestigatorSummary, level, state| {
        let is_on = if level == 0 {
            summary.centre = state;
            state == ALIVE
        } else {
            summary.add_neighbour(state);
            summary.sees_as_alive(state)
        };
        summary.configuration = reader.read(summary.configuration, level, is_on);
        summary
    };
    DecisionTree::of_summaries(STATES.len(), inputs, read, |summary| summary.next_state(base))
}

/// As much of the cells read so far as can affect the centre's next state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct InvestigatorSummary {
    centre: u8,
    /// The cells that count as alive, as a row of the base rule's table.
    configuration: usize,
    /// Whether a neighbour kills the centre, or gives birth to it.
    is_forced_to_change: bool,
    /// Whether the centre is dead, and beside one of [`NEEDING_A_PARENT`].
    needs_a_parent: bool,
    /// Whether the centre is dead, and beside a cell in state 1.
    has_a_parent: bool,
}

impl InvestigatorSummary {
    fn add_neighbour(&mut self, state: u8) {
        match self.centre {
            DEAD => {
                self.is_forced_to_change |= GIVING_BIRTH.contains(&state);
                self.needs_a_parent |= NEEDING_A_PARENT.contains(&state);
                self.has_a_parent |= state == ALIVE;
            }
            ALIVE => self.is_forced_to_change |= KILLING.contains(&state),
            _ => {}
        }
    }

    /// Whether a neighbour in this state counts as alive for the centre.
    fn sees_as_alive(self, state: u8) -> bool {
        match self.centre {
            DEAD => ON.contains(&state) || ON_FOR_DEAD.contains(&state),
            ALIVE => ON.contains(&state) || ON_FOR_LIVE.contains(&state),
            _ => false,
        }
    }

    fn next_state(self, base: &Rule) -> u8 {
        match self.centre {
            DEAD if self.is_forced_to_change => ALIVE,
            ALIVE if self.is_forced_to_change => DEAD,
            DEAD if self.needs_a_parent && !self.has_a_parent => DEAD,
            DEAD | ALIVE => base.lives(self.configuration).into(),
            fixed => after_blinking(fixed),
        }
    }
}

/// The other state of a pair that blinks. Any other state stays as it is.
fn after_blinking(state: u8) -> u8 {
    let mut both_ways =
        BLINKING.into_iter().flat_map(|(first, second)| [(first, second), (second, first)]);
    both_ways.find(|&(from, _)| from == state).map_or(state, |(_, to)| to)
}
