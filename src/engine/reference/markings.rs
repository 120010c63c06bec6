//! A cell's next state under a History or a Super rule.
//!
//! These are two-state rules whose cells carry markings. The odd states are alive, and the even
//! states are dead. The names of states here are kept apart from those in `rule`, which they check.

use super::configuration::StateConfiguration;
use super::values::{ALIVE, DEAD};
use crate::rule::Rule;

const WAS_ALIVE: u8 = 2;
const MARKED_ALIVE: u8 = 3;
const MARKED_DEAD: u8 = 4;
/// A marked live cell that has been alive since the start.
const START_ALIVE: u8 = 5;
/// It never changes, and kills the live cells beside it.
const BOUNDARY: u8 = 6;

// Only a Super rule has the states from here on.
const SECOND_MARK_ALIVE: u8 = 7;
const SECOND_MARK_DEAD: u8 = 8;
/// A live cell that leaves a trail of its own, in the state after this.
const FIRST_TRAIL: u8 = 9;
const SECOND_TRAIL: u8 = 11;
/// The first of the live states that leave no trail. They are the odd states from here on, and the
/// even states between them are labels.
const NO_TRAIL: u8 = 13;
/// A label that is gone in the next generation.
const FADED_LABEL: u8 = 14;
/// A label that fades when it is touched.
const FADING_LABEL: u8 = 16;
/// Three labels, each of which takes the state of the one before it in the cycle, when beside that.
const CYCLE_1: u8 = 18;
const CYCLE_2: u8 = 20;
const CYCLE_3: u8 = 22;
/// A label that begins to cycle when it is touched.
const WAITING_LABEL: u8 = 24;

fn is_alive(state: u8) -> bool {
    state % 2 == 1
}

/// A cell, with all that its next state depends on.
pub struct MarkedCell {
    state: u8,
    /// Whether the two-state rule has it alive next.
    lives: bool,
    /// The states of its neighbours.
    neighbours: Vec<u8>,
}

impl MarkedCell {
    pub fn new(base: &Rule, cells: StateConfiguration) -> Self {
        Self {
            state: cells.centre(),
            lives: cells.lives_under(base, is_alive),
            neighbours: cells.neighbours(base),
        }
    }

    fn is_beside(&self, state: u8) -> bool {
        self.neighbours.contains(&state)
    }

    /// Whether it is alive now, and will not be next.
    fn dies(&self) -> bool {
        is_alive(self.state) && (!self.lives || self.is_beside(BOUNDARY))
    }

    pub fn next_in_history(&self) -> u8 {
        match self.state {
            ALIVE if self.dies() => WAS_ALIVE,
            MARKED_ALIVE | START_ALIVE if self.dies() => MARKED_DEAD,
            DEAD | WAS_ALIVE if self.lives => ALIVE,
            MARKED_DEAD if self.lives => MARKED_ALIVE,
            unchanged => unchanged,
        }
    }

    pub fn next_in_super(&self) -> u8 {
        match self.state {
            BOUNDARY => BOUNDARY,
            SECOND_MARK_ALIVE | SECOND_MARK_DEAD | NO_TRAIL.. if self.is_beside(BOUNDARY) => DEAD,
            _ if self.dies() => self.after_death(),
            survivor if is_alive(survivor) => survivor,
            _ if self.lives => self.after_birth(),
            _ => self.next_while_dead(),
        }
    }

    /// What a live cell of a Super rule leaves when it dies.
    fn after_death(&self) -> u8 {
        match self.state {
            NO_TRAIL.. => DEAD,
            START_ALIVE => MARKED_DEAD,
            // Each other live state is followed by its dead one.
            state => state + 1,
        }
    }

    /// The state in which a cell of a Super rule is born. A marked cell keeps its mark. Any other
    /// cell inherits from its parents, which are its live neighbours, unless their states disagree.
    fn after_birth(&self) -> u8 {
        let mut parents = self.neighbours.clone();
        parents.retain(|&state| is_alive(state));
        parents.sort_unstable();
        parents.dedup();
        let leaves_no_trail = |&state: &u8| state == SECOND_MARK_ALIVE || state >= NO_TRAIL;
        match (self.state, &parents[..]) {
            (MARKED_DEAD, _) => MARKED_ALIVE,
            (SECOND_MARK_DEAD, _) => SECOND_MARK_ALIVE,
            (_, &[inherited @ FIRST_TRAIL..=u8::MAX])
            | (_, &[MARKED_ALIVE, inherited @ NO_TRAIL..=u8::MAX])
            | (_, &[SECOND_MARK_ALIVE, inherited @ (FIRST_TRAIL | SECOND_TRAIL)]) => inherited,
            (_, [_, ..]) if parents.iter().all(leaves_no_trail) => NO_TRAIL,
            _ => ALIVE,
        }
    }

    /// The next state of a dead cell of a Super rule that is not born. Only labels change.
    fn next_while_dead(&self) -> u8 {
        let is_touched =
            self.neighbours.iter().any(|&state| is_alive(state) || state == FADED_LABEL);
        match self.state {
            FADED_LABEL => DEAD,
            FADING_LABEL if is_touched => FADED_LABEL,
            CYCLE_1 if self.is_beside(CYCLE_3) => CYCLE_3,
            CYCLE_2 if self.is_beside(CYCLE_1) => CYCLE_1,
            CYCLE_3 if self.is_beside(CYCLE_2) => CYCLE_2,
            WAITING_LABEL if is_touched || self.is_beside(CYCLE_1) => CYCLE_1,
            unchanged => unchanged,
        }
    }
}
