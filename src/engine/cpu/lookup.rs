//! Steps a block of scratch rows by looking each cell's neighbourhood up.
//!
//! A row's planes are first spread to a byte a cell, in *phase order*: the first cell of every group,
//! then the second of every group, and so on. Spreading then takes only shifts of whole vectors, and a
//! cell's neighbours along the row are one phase before it and one after.

use std::ops::Range;

use super::scratch;
use super::tile::{GROUP, Row};
use crate::rule::lookup::{Form, Lookup};

pub const PHASES: usize = GROUP as usize;
/// The groups in a row.
const GROUPS: usize = 64;

/// A row's states in phase order, with one more phase at each end for the neighbours.
type States = [u8; (PHASES + 3) * GROUPS];

/// The state of a cell with this bit in plane 0, and this counter in the other planes.
#[inline(always)]
pub fn state(alive: u8, counter: u8) -> u8 {
    counter + (alive | u8::from(counter != 0))
}

/// Steps the first `words` of each stream of `rows`, from the planes at `from` into those at `to`.
#[inline(always)]
pub fn step(
    lookup: &Lookup,
    all: &mut [Row],
    [from, to]: [usize; 2],
    rows: Range<usize>,
    words: usize,
) {
    let (groups, mask) = (8 * words, lookup.entries.len() - 1);
    let planes = 1 + (u32::BITS - (lookup.states - 2).leading_zeros()) as usize;
    let mut lines: [States; 3] = [[0; _]; 3];
    let mut entries = [0u32; PHASES * GROUPS];
    let entries = &mut entries[..PHASES * groups];
    let mut next: States = [0; _];
    for row in rows.start - 1..=rows.end {
        spread(&all[from + row..], planes, groups, &mut lines[row % 3]);
        if row <= rows.start {
            continue;
        }
        let states_at = |at: usize| &lines[(row - 2 + at / 3) % 3][at % 3 * groups..];
        let Form::Stages(stages) = &lookup.form else {
            for (cell, state) in next[..PHASES * groups].iter_mut().enumerate() {
                *state = lookup.next(|at| states_at(at)[cell]);
            }
            pack(&next, planes, groups, &mut all[to + row - 1..]);
            continue;
        };
        entries.fill(0);
        for cells in stages {
            let mut factor = 1;
            for &at in cells.iter().rev() {
                for (entry, &state) in entries.iter_mut().zip(states_at(at)) {
                    *entry += factor * u32::from(state);
                }
                factor *= lookup.states;
            }
            let table = &lookup.entries[..=mask];
            entries.iter_mut().for_each(|entry| *entry = table[*entry as usize & mask]);
        }
        next.iter_mut().zip(&*entries).for_each(|(state, &entry)| *state = entry as u8);
        pack(&next, planes, groups, &mut all[to + row - 1..]);
    }
}

/// Spreads the planes of the first of `rows`.
#[inline(always)]
fn spread(rows: &[Row], planes: usize, groups: usize, states: &mut States) {
    for phase in 0..PHASES {
        let bits = |plane| &rows[scratch::plane(plane)].streams()[phase % 4];
        let (bit, mut counters) = (1 << (phase / 4), [0u8; GROUPS]);
        for plane in (1..planes).rev() {
            for (counter, byte) in counters.iter_mut().zip(bits(plane)) {
                *counter = 2 * *counter + u8::from(byte & bit != 0);
            }
        }
        for (counter, byte) in counters.iter_mut().zip(bits(0)) {
            *counter = state(u8::from(byte & bit != 0), *counter);
        }
        // The next phase overwrites the groups that are not needed.
        states[(phase + 1) * groups..][..GROUPS].copy_from_slice(&counters);
    }
    states.copy_within(PHASES * groups..(PHASES + 1) * groups - 1, 1);
    states.copy_within(groups + 1..2 * groups, (PHASES + 1) * groups);
}

/// Sets the planes of the first of `rows` from states that have no extra phase before them.
#[inline(always)]
fn pack(states: &States, planes: usize, groups: usize, rows: &mut [Row]) {
    for plane in 0..planes {
        // State 1 is plane 0. The other planes are the bits of the state less one.
        let (mask, wanted) =
            if plane == 0 { (!0, 0) } else { (1 << (plane - 1), 1 << (plane - 1)) };
        for (stream, bytes) in rows[scratch::plane(plane)].streams_mut().iter_mut().enumerate() {
            let mut packed = [0u8; GROUPS];
            for phase in (stream..PHASES).step_by(4).rev() {
                for (byte, &state) in packed.iter_mut().zip(&states[phase * groups..][..GROUPS]) {
                    *byte = 2 * *byte
                        + u8::from((state != 0) & (state.wrapping_sub(1) & mask == wanted));
                }
            }
            *bytes = packed;
        }
    }
}
