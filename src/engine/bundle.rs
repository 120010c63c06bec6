//! Up to 32 small worlds of one size and rule, which share their words: a bit for each world.
//!
//! A word holds the same cell of every world. A cell's neighbours are therefore whole words, and
//! the rule's circuit steps all the worlds with no shifts.

use fearless_simd::{Level, dispatch};

use super::world_spec::GridSpec;
use crate::grid::Cell;

/// The cells of a bundle's *members*, which are numbered by their bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// The cells in one member.
    area: usize,
    /// The layers in turn. Each has a word for each cell, in reading order.
    pub(super) words: Vec<u32>,
}

impl Bundle {
    pub const MEMBERS: usize = u32::BITS as usize;

    /// A bundle of these *boards*, which follow each other. A board is a member's states in reading
    /// order, and the rule must have each of them. Any further members are empty.
    pub fn from_boards(world: GridSpec, boards: &[u8]) -> Self {
        let area = world.size.area() as usize;
        let mut words = vec![0; Self::words_for(world)];
        dispatch!(Level::new(), _ => {
            for (layer, words) in words.chunks_mut(area).enumerate() {
                for (member, board) in boards.chunks(area).enumerate() {
                    add_bits(words, member, board, layer);
                }
            }
        });
        Self { area, words }
    }

    /// The words in a bundle of such worlds.
    pub(super) fn words_for(world: GridSpec) -> usize {
        world.size.area() as usize * world.rule.layers()
    }

    /// Writes the boards of the first members, as many as there is room for.
    pub fn copy_boards_to(&self, boards: &mut [u8]) {
        let (alive, counter) = self.words.split_at(self.area);
        dispatch!(Level::new(), _ => {
            for (member, board) in boards.chunks_mut(self.area).enumerate() {
                read_states(alive, counter, member, board);
            }
        });
    }
}

#[inline(always)]
fn add_bits(words: &mut [u32], member: usize, states: &[u8], layer: usize) {
    for (word, &state) in words.iter_mut().zip(states) {
        let is_set = if layer == 0 { state == 1 } else { Cell::from_state(state).in_layer(layer) };
        *word |= u32::from(is_set) << member;
    }
}

/// Does what [`Cell::state`] does, but a layer at a time, so that each loop becomes vector code.
#[inline(always)]
fn read_states(alive: &[u32], counter: &[u32], member: usize, states: &mut [u8]) {
    let bit_of = |word: u32| (word >> member & 1) as u8;
    if counter.is_empty() {
        for (state, &word) in states.iter_mut().zip(alive) {
            *state = bit_of(word);
        }
        return;
    }
    // Each state first holds its cell's counter.
    states.fill(0);
    for (digit, words) in counter.chunks(alive.len()).enumerate() {
        for (count, &word) in states.iter_mut().zip(words) {
            *count |= bit_of(word) << digit;
        }
    }
    for (state, &word) in states.iter_mut().zip(alive) {
        let is_dying = bit_of(word) == 0 && *state != 0;
        *state = if is_dying { state.saturating_add(1) } else { bit_of(word) };
    }
}
