//! Investigator rules: a two-state rule among fixed cells that act on their neighbours. Only states 0
//! and 1 evolve.

use super::base_rule::{BlockReader, StateStyle};
use super::decision_tree::DecisionTree;
use super::extension::Definition;
use super::{Parsed, Rule};

const DEAD: u8 = 0;
const ALIVE: u8 = 1;

/// The name and colour of each state. An "on" state counts as a live neighbour, and an "off" one does not.
const STATES: [StateStyle; 21] = [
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
/// The states that count as alive for any neighbour, for a dead one, and for a live one.
const ON: [u8; 9] = [1, 2, 4, 6, 8, 10, 12, 15, 16];
const ON_FOR_DEAD: [u8; 2] = [17, 19];
const ON_FOR_LIVE: [u8; 2] = [18, 20];
/// The pairs of states that change into each other at every generation.
const BLINKING: [(u8, u8); 4] = [(6, 7), (10, 11), (12, 13), (19, 20)];

impl Rule {
    /// This two-state rule, with Investigator's further states.
    pub(super) fn with_investigator_states(self) -> Parsed<Self> {
        let tree = || {
            let blocks = BlockReader::new(&self, self.inputs());
            let read = |summary: Summary, level, state| summary.after(&blocks, level, state);
            DecisionTree::of_summaries(STATES.len(), self.inputs(), read, |summary| {
                summary.next_state(&self)
            })
        };
        self.with_ending("Investigator", Definition::Investigator(self), &STATES, tree)
    }
}

/// As much of the cells read so far as can affect the centre's next state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Summary {
    centre: u8,
    /// The cells that count as alive, as a row of the base rule's table.
    block: usize,
    /// Whether a neighbour kills the centre, or gives birth to it.
    is_forced_to_change: bool,
    needs_a_parent: bool,
    has_a_parent: bool,
}

impl Summary {
    /// The summary once the cell of this level has been read. The first is the centre.
    fn after(mut self, blocks: &BlockReader, level: usize, state: u8) -> Self {
        let is_on = match self.centre {
            _ if level == 0 => {
                self.centre = state;
                state == ALIVE
            }
            DEAD => {
                self.is_forced_to_change |= GIVING_BIRTH.contains(&state);
                self.needs_a_parent |= NEEDING_A_PARENT.contains(&state);
                self.has_a_parent |= state == ALIVE;
                ON.contains(&state) || ON_FOR_DEAD.contains(&state)
            }
            ALIVE => {
                self.is_forced_to_change |= KILLING.contains(&state);
                ON.contains(&state) || ON_FOR_LIVE.contains(&state)
            }
            _ => false,
        };
        Self { block: blocks.read(self.block, level, is_on), ..self }
    }

    fn next_state(self, base: &Rule) -> u8 {
        match self.centre {
            DEAD if self.is_forced_to_change => ALIVE,
            ALIVE if self.is_forced_to_change => DEAD,
            DEAD if self.needs_a_parent && !self.has_a_parent => DEAD,
            DEAD | ALIVE => base.lives(self.block).into(),
            state => match BLINKING.into_iter().find(|&(a, b)| state == a || state == b) {
                Some((first, second)) if state == first => second,
                Some((first, _)) => first,
                None => state,
            },
        }
    }
}
