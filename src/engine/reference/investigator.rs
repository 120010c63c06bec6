//! A cell's next state under an Investigator rule.
//!
//! Only dead and live cells evolve, by a two-state rule. Cells in the other 19 states stay as they
//! are or blink, and act on their neighbours. The lists of states here are kept apart from those in
//! `rule`, which they check.

use super::configuration::StateConfiguration;
use super::values::{ALIVE, DEAD};
use crate::rule::Rule;

/// The states that kill a live neighbour.
const KILLING: [u8; 6] = [2, 3, 6, 7, 14, 16];
/// The states that bring a dead neighbour to life.
const GIVING_BIRTH: [u8; 5] = [8, 9, 12, 13, 14];
/// The states beside which a cell is born only if it is beside an ordinary live cell too.
const NEEDING_A_PARENT: [u8; 2] = [15, 16];

/// The states that any cell counts as a live neighbour.
const ON: [u8; 9] = [ALIVE, 2, 4, 6, 8, 10, 12, 15, 16];
/// The states that only a dead cell counts as a live neighbour.
const ON_FOR_THE_DEAD: [u8; 2] = [17, 19];
/// The states that only a live cell counts as a live neighbour.
const ON_FOR_THE_LIVING: [u8; 2] = [18, 20];

/// The states that change to the state after them, and back again, in each two generations.
const BLINKING: [u8; 4] = [6, 10, 12, 19];

pub fn next(base: &Rule, cells: StateConfiguration) -> u8 {
    let neighbours = cells.neighbours(base);
    let is_beside = |states: &[u8]| neighbours.iter().any(|state| states.contains(state));
    let by_the_base_rule = |also_on: &[u8]| {
        let is_on = |state| ON.contains(&state) || also_on.contains(&state);
        if cells.lives_under(base, is_on) { ALIVE } else { DEAD }
    };
    match cells.centre() {
        ALIVE if is_beside(&KILLING) => DEAD,
        ALIVE => by_the_base_rule(&ON_FOR_THE_LIVING),
        DEAD if is_beside(&GIVING_BIRTH) => ALIVE,
        DEAD if is_beside(&NEEDING_A_PARENT) && !is_beside(&[ALIVE]) => DEAD,
        DEAD => by_the_base_rule(&ON_FOR_THE_DEAD),
        state if BLINKING.contains(&state) => state + 1,
        state if BLINKING.contains(&(state - 1)) => state - 1,
        fixed => fixed,
    }
}
