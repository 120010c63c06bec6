//! A cell as one byte, which is called its *value*: its age if the rule has a maximum age, and
//! otherwise its state.

use crate::grid::Cell;
use crate::rule::Rule;

/// The value of a dead cell, under any rule.
pub const DEAD: u8 = 0;
/// The value of a cell that has just been born, under any rule.
pub const ALIVE: u8 = 1;

pub fn value_of(rule: &Rule, cell: Cell) -> u8 {
    if rule.max_age().is_some() { cell.age() } else { cell.state() }
}

pub fn cell_of(rule: &Rule, value: u8) -> Cell {
    if rule.max_age().is_some() { Cell::from_age(value) } else { Cell::from_state(value) }
}

/// Whether a cell counts as a live neighbour. A cell of any age does, and a dying cell does not.
pub fn is_alive(rule: &Rule, value: u8) -> bool {
    if rule.max_age().is_some() { value != DEAD } else { value == ALIVE }
}

/// What a cell becomes. `lives` says whether its neighbours let it be born or survive.
pub fn next_value(rule: &Rule, value: u8, lives: bool) -> u8 {
    match rule.max_age() {
        Some(max_age) => next_age(value, lives, max_age.get()),
        None if rule.states() == 2 => lives.into(),
        None => next_state(value, lives, rule.states()),
    }
}

/// A cell that lives grows a generation older, unless it has reached the maximum age.
fn next_age(age: u8, lives: bool, max_age: u8) -> u8 {
    if lives && age < max_age { age + 1 } else { DEAD }
}

/// Under a Generations rule, a live cell that fails to survive goes through each dying state in
/// turn, whatever its neighbours are, and is then dead.
fn next_state(state: u8, lives: bool, states: u16) -> u8 {
    match state {
        DEAD | ALIVE if lives => ALIVE,
        DEAD => DEAD,
        _ => ((u16::from(state) + 1) % states) as u8,
    }
}
