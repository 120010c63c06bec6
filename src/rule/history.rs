//! History and Super rules: a two-state rule whose cells carry markings. Odd states are alive.

use super::base_rule::{ConfigurationReader, StateStyle};
use super::decision_tree::DecisionTree;
use super::value::Rule;

// The states of History, which are also the first of Super.
const DEAD: u8 = 0;
const ALIVE: u8 = 1;
const WAS_ALIVE: u8 = 2;
const MARKED_ALIVE: u8 = 3;
const MARKED_DEAD: u8 = 4;
const START_ALIVE: u8 = 5;
/// The state that kills the live cells beside it.
pub const BOUNDARY: u8 = 6;

// The states that only Super has.
const SECOND_MARK_ALIVE: u8 = 7;
const SECOND_MARK_DEAD: u8 = 8;
const FIRST_TRAIL_ALIVE: u8 = 9;
const FIRST_TRAIL_DEAD: u8 = 10;
const SECOND_TRAIL_ALIVE: u8 = 11;
const SECOND_TRAIL_DEAD: u8 = 12;
/// From here on, every odd state is a live cell that leaves no trail, and every even one is a label.
const NO_TRAIL_1: u8 = 13;
const LABEL_GONE_NEXT: u8 = 14;
const NO_TRAIL_2: u8 = 15;
const LABEL_THAT_FADES: u8 = 16;
const CYCLING_LABEL_1: u8 = 18;
const CYCLING_LABEL_2: u8 = 20;
const CYCLING_LABEL_3: u8 = 22;
const LABEL_THAT_CYCLES: u8 = 24;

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
pub enum Markings {
    History,
    Super,
}

impl Markings {
    pub fn states(self) -> &'static [StateStyle] {
        match self {
            Self::History => &STATES[..=BOUNDARY as usize],
            Self::Super => &STATES,
        }
    }
}

/// The decision tree of a two-state rule with markings. `inputs` has the index of the centre, and
/// then those of the rule's neighbours in any order.
pub fn tree(base: &Rule, markings: Markings, inputs: &'static [usize]) -> DecisionTree {
    let reader = ConfigurationReader::new(base, inputs);
    let read = |mut summary: MarkedSummary, level: usize, state: u8| {
        summary.configuration = reader.read(summary.configuration, level, is_alive(state));
        if level == 0 {
            summary.centre = state;
        } else {
            summary.add_neighbour(state, markings);
        }
        summary
    };
    let next_state = |summary: MarkedSummary| {
        let lives = base.lives(summary.configuration);
        match markings {
            Markings::History => summary.next_in_history(lives),
            Markings::Super => summary.next_in_super(lives),
        }
    };
    DecisionTree::of_summaries(markings.states().len(), inputs, read, next_state)
}

fn is_alive(state: u8) -> bool {
    state % 2 == 1
}

/// As much of the cells read so far as can affect the centre's next state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct MarkedSummary {
    centre: u8,
    /// The live cells, as a row of the base rule's table.
    configuration: usize,
    is_beside_boundary: bool,
    /// Whether the centre is a label, and a neighbour makes it change.
    is_triggered: bool,
    /// Empty unless the rule is Super and the centre is dead.
    parents: Parents,
}

impl MarkedSummary {
    fn add_neighbour(&mut self, state: u8, markings: Markings) {
        self.is_beside_boundary |= state == BOUNDARY;
        self.is_triggered |= match self.centre {
            LABEL_THAT_FADES => is_alive(state) || state == LABEL_GONE_NEXT,
            CYCLING_LABEL_1 => state == CYCLING_LABEL_3,
            CYCLING_LABEL_2 => state == CYCLING_LABEL_1,
            CYCLING_LABEL_3 => state == CYCLING_LABEL_2,
            LABEL_THAT_CYCLES => {
                is_alive(state) || state == LABEL_GONE_NEXT || state == CYCLING_LABEL_1
            }
            _ => false,
        };
        if markings == Markings::Super && is_alive(state) && !is_alive(self.centre) {
            self.parents = self.parents.with(state).simplified();
        }
    }

    /// The centre's next state. `lives` says whether the base rule has it alive next.
    fn next_in_history(self, lives: bool) -> u8 {
        let survives = lives && !self.is_beside_boundary;
        match self.centre {
            ALIVE if !survives => WAS_ALIVE,
            MARKED_ALIVE | START_ALIVE if !survives => MARKED_DEAD,
            DEAD | WAS_ALIVE if lives => ALIVE,
            MARKED_DEAD if lives => MARKED_ALIVE,
            state => state,
        }
    }

    /// The centre's next state. `lives` says whether the base rule has it alive next.
    fn next_in_super(self, lives: bool) -> u8 {
        let survives = lives && !self.is_beside_boundary;
        match self.centre {
            SECOND_MARK_ALIVE | SECOND_MARK_DEAD | NO_TRAIL_1.. if self.is_beside_boundary => DEAD,
            BOUNDARY => BOUNDARY,

            // A live cell survives, or leaves its trail.
            state if is_alive(state) && survives => state,
            ALIVE => WAS_ALIVE,
            MARKED_ALIVE | START_ALIVE => MARKED_DEAD,
            SECOND_MARK_ALIVE => SECOND_MARK_DEAD,
            FIRST_TRAIL_ALIVE => FIRST_TRAIL_DEAD,
            SECOND_TRAIL_ALIVE => SECOND_TRAIL_DEAD,
            state if is_alive(state) => DEAD,

            // A cell is born. It keeps a mark, and otherwise takes after its parents.
            MARKED_DEAD if lives => MARKED_ALIVE,
            SECOND_MARK_DEAD if lives => SECOND_MARK_ALIVE,
            _ if lives => self.parents.offspring(),

            // A cell stays dead, and changes only if it is a label.
            LABEL_GONE_NEXT => DEAD,
            LABEL_THAT_FADES if self.is_triggered => LABEL_GONE_NEXT,
            CYCLING_LABEL_1 if self.is_triggered => CYCLING_LABEL_3,
            CYCLING_LABEL_2 | LABEL_THAT_CYCLES if self.is_triggered => CYCLING_LABEL_1,
            CYCLING_LABEL_3 if self.is_triggered => CYCLING_LABEL_2,
            state => state,
        }
    }
}

/// The states of a dead cell's live neighbours, as a set with a bit for each state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Parents(u32);

impl Parents {
    const NONE: Self = Self(0);
    /// The odd states from [`NO_TRAIL_1`] to the last.
    const NO_TRAIL: Self = Self(0b10_1010_1010_1010 << (NO_TRAIL_1 - 1));

    fn only(state: u8) -> Self {
        Self::NONE.with(state)
    }

    fn with(self, state: u8) -> Self {
        Self(self.0 | 1 << state)
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The state that is born to these parents.
    fn offspring(self) -> u8 {
        let highest = self.0.checked_ilog2().unwrap_or(0) as u8;
        let others = self.without(Self::only(highest));
        let is_inherited = match highest {
            FIRST_TRAIL_ALIVE | SECOND_TRAIL_ALIVE => {
                others == Self::NONE || others == Self::only(SECOND_MARK_ALIVE)
            }
            NO_TRAIL_1.. => others == Self::NONE || others == Self::only(MARKED_ALIVE),
            _ => false,
        };
        let none_leaves_a_trail = self != Self::NONE
            && self.without(Self::NO_TRAIL.with(SECOND_MARK_ALIVE)) == Self::NONE;
        if is_inherited {
            highest
        } else if none_leaves_a_trail {
            NO_TRAIL_1
        } else {
            ALIVE
        }
    }

    /// A set that has the same offspring as this one, whatever parents are added to both. Few sets
    /// are left, so the tree is quick to build.
    fn simplified(self) -> Self {
        // No further parent can change plain offspring, unless the only parent so far is marked.
        if self.offspring() == ALIVE && self != Self::only(MARKED_ALIVE) {
            return Self::only(ALIVE);
        }
        // Any other set of three has only parents that leave no trail.
        if self.0.count_ones() >= 3 {
            return Self::only(NO_TRAIL_1).with(NO_TRAIL_2);
        }
        self
    }
}
