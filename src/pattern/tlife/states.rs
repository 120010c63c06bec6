//! Checks that stored cells are in states that their rule has.

use super::checksum::damaged;
use crate::Result;
use crate::grid::Cell;
use crate::rule::Rule;

/// Checks 64 cells, given their word of each layer. Every counter must be within its limit. Under a
/// maximum age only a live cell's may be above 0, and without one only another cell's.
pub fn check_states(rule: Rule, word_of: impl Fn(usize) -> u64) -> Result<()> {
    // Each counter is compared with the limit, from the highest digit down.
    let mut is_counting = 0;
    let mut is_past_limit = 0;
    let mut has_limits_digits = !0;
    for layer in (1..rule.layers()).rev() {
        let digit = word_of(layer);
        is_counting |= digit;
        if rule.counter_limit() >> (layer - 1) & 1 == 1 {
            has_limits_digits &= digit;
        } else {
            is_past_limit |= has_limits_digits & digit;
        }
    }
    let is_alive = word_of(0);
    let may_count = if rule.max_age().is_some() { is_alive } else { !is_alive };
    if is_past_limit | (is_counting & !may_count) != 0 {
        return Err(damaged("a cell is in a state that its rule lacks"));
    }
    Ok(())
}

/// The highest state of 64 cells that have no ages, given a word for each of their `layers`.
pub fn highest_state(layers: usize, word_of: impl Fn(usize) -> u64) -> u8 {
    // From the counter's highest digit down, keep the cells that have it, if any do.
    let mut highest = !0;
    for layer in (1..layers).rev().chain([0]) {
        if highest & word_of(layer) != 0 {
            highest &= word_of(layer);
        }
    }
    Cell::in_words((0..layers).map(word_of), highest.trailing_zeros().into()).state()
}
