//! History and Super rules: a two-state rule whose cells carry markings. Odd states are alive.

use super::base_rule::{BlockReader, StateStyle};
use super::decision_tree::DecisionTree;
use super::extension::Definition;
use super::{Parsed, Rule};

/// The state that kills the live cells beside it.
pub const BOUNDARY: u8 = 6;

/// The name and colour of each state of a Super rule. A History rule has the first seven.
const STATES: [StateStyle; 26] = [
    ("dead", 0),
    ("alive", 0x4ade80),
    ("was alive", 0x1e3a8a),
    ("marked, alive", 0xf1f5f9),
    ("marked, dead", 0xdc2626),
    ("start, alive", 0xfacc15),
    ("boundary", 0x6b7280),
    ("second mark, alive", 0xf0abfc),
    ("second mark, dead", 0x86198f),
    ("first trail, alive", 0x67e8f9),
    ("first trail, dead", 0x155e75),
    ("second trail, alive", 0xfdba74),
    ("second trail, dead", 0x7c2d12),
    ("no trail 1", 0xbef264),
    ("label, gone next", 0x57534e),
    ("no trail 2", 0xfda4af),
    ("label, fades when touched", 0xa16207),
    ("no trail 3", 0x93c5fd),
    ("cycling label 1", 0x0f766e),
    ("no trail 4", 0xc4b5fd),
    ("cycling label 2", 0x4338ca),
    ("no trail 5", 0x5eead4),
    ("cycling label 3", 0xbe185d),
    ("no trail 6", 0xfef08a),
    ("label, cycles when touched", 0x4d7c0f),
    ("no trail 7", 0xfb7185),
];

/// Which markings a rule has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markings {
    History,
    Super,
}

impl Rule {
    /// This two-state rule, with markings on its cells.
    pub(super) fn with_markings(self, markings: Markings) -> Parsed<Self> {
        let (ending, states, definition) = match markings {
            Markings::History => ("History", 7, Definition::History(self)),
            Markings::Super => ("Super", 26, Definition::Super(self)),
        };
        let tree = || self.marked_tree(markings, states, self.inputs());
        self.with_ending(ending, definition, &STATES[..states], tree)
    }

    /// The decision tree of this two-state rule with markings. It reads [`Rule::inputs`] in the order
    /// given, in which the centre must come first.
    pub(super) fn marked_tree(
        &self,
        markings: Markings,
        states: usize,
        inputs: &'static [usize],
    ) -> DecisionTree {
        let blocks = BlockReader::new(self, inputs);
        let read = |mut summary: Summary, level: usize, state: u8| {
            summary.block = blocks.read(summary.block, level, state % 2 == 1);
            match level {
                0 => summary.centre = state,
                _ => summary.add_neighbour(state, markings),
            }
            summary
        };
        DecisionTree::of_summaries(states, inputs, read, |summary| match markings {
            Markings::Super => summary.next_super(self.lives(summary.block)),
            Markings::History => summary.next_history(self.lives(summary.block)),
        })
    }
}

/// As much of the cells read so far as can affect the centre's next state. The numbers of states in
/// its methods are indices into [`STATES`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Summary {
    centre: u8,
    /// The live cells, as a row of the base rule's table.
    block: usize,
    is_beside_boundary: bool,
    /// Whether a neighbour sets off the label at the centre.
    is_triggered: bool,
    /// A bit for each live neighbour's state. Sets that give birth alike are made equal.
    parents: u32,
}

impl Summary {
    /// The live states that leave no trail.
    const NO_TRAIL: u32 = 0x02aa_a000;

    fn add_neighbour(&mut self, state: u8, markings: Markings) {
        self.is_beside_boundary |= state == BOUNDARY;
        let is_alive = state % 2 == 1;
        self.is_triggered |= match self.centre {
            16 => is_alive || state == 14,
            18 => state == 22,
            20 => state == 18,
            22 => state == 20,
            24 => is_alive || state == 14 || state == 18,
            _ => false,
        };
        if markings == Markings::Super && is_alive && self.centre.is_multiple_of(2) {
            let parents = self.parents | 1 << state;
            self.parents = match parents.count_ones() {
                _ if Self::offspring(parents) == 1 && parents != 1 << 3 => 1 << 1,
                3.. => 1 << 13 | 1 << 15,
                _ => parents,
            };
        }
    }

    /// The state that is born to live neighbours of these states.
    fn offspring(parents: u32) -> u8 {
        let highest = parents.checked_ilog2().unwrap_or(0) as u8;
        match (highest, parents & !(1 << highest)) {
            (9.., 0) | (13.., 0b1000) | (9 | 11, 0b1000_0000) => highest,
            (7.., _) if parents & !(Self::NO_TRAIL | 1 << 7) == 0 => 13,
            _ => 1,
        }
    }

    fn next_history(self, lives: bool) -> u8 {
        let survives = lives && !self.is_beside_boundary;
        match self.centre {
            1 if !survives => 2,
            3 | 5 if !survives => 4,
            0 | 2 if lives => 1,
            4 if lives => 3,
            state => state,
        }
    }

    fn next_super(self, lives: bool) -> u8 {
        let survives = lives && !self.is_beside_boundary;
        match self.centre {
            7 | 8 | 13.. if self.is_beside_boundary => 0,
            BOUNDARY => BOUNDARY,
            state if state % 2 == 1 && survives => state,
            5 => 4,
            state @ (1 | 3 | 7 | 9 | 11) => state + 1,
            state if state % 2 == 1 => 0,
            state @ (4 | 8) if lives => state - 1,
            _ if lives => Self::offspring(self.parents),
            14 => 0,
            16 if self.is_triggered => 14,
            18 if self.is_triggered => 22,
            20 | 24 if self.is_triggered => 18,
            22 if self.is_triggered => 20,
            state => state,
        }
    }
}
