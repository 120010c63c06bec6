//! Checks that stored cells are in states that their rule has.

use super::checksum::damaged;
use crate::Result;
use crate::grid::Cell;
use crate::rule::Rule;

/// Takes 64 cells as a word of each plane. Every counter must be within its limit, and be nonzero
/// only on live cells under a maximum age, or only on other cells without one.
pub fn check_states(rule: Rule, word_of: impl Fn(usize) -> u64) -> Result<()> {
    let (mut counting, mut over, mut equal) = (0, 0, !0);
    for plane in (1..rule.layers()).rev() {
        let digit = word_of(plane);
        counting |= digit;
        match rule.counter_limit() >> (plane - 1) & 1 {
            1 => equal &= digit,
            _ => over |= equal & digit,
        }
    }
    let may_count = if rule.max_age().is_some() { word_of(0) } else { !word_of(0) };
    match over | (counting & !may_count) {
        0 => Ok(()),
        _ => Err(damaged("a cell is in a state that its rule lacks")),
    }
}

/// The highest state of 64 cells that have no ages, given a word for each of their `layers`.
pub fn highest_state(layers: usize, word_of: impl Fn(usize) -> u64) -> u8 {
    // From the counter's highest digit down, keep the cells that have it, if any do.
    let mut highest = !0;
    for plane in (1..layers).rev().chain([0]) {
        if highest & word_of(plane) != 0 {
            highest &= word_of(plane);
        }
    }
    Cell::in_words((0..layers).map(word_of), highest.trailing_zeros().into()).state()
}
