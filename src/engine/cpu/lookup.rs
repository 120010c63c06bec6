//! Steps a block of scratch rows by looking each cell's neighbourhood up.
//!
//! A row's layers are first spread to a byte a cell, in *phase order*: the first cell of every group,
//! then the second of every group, and so on. Spreading then takes only shifts of whole vectors, and a
//! cell's neighbours along the row are one phase before it and one after.

use std::array;
use std::ops::Range;

use super::scratch;
use super::tile::{GROUP, Row};
use crate::rule::lookup::{Form, Lookup};

pub const PHASES: usize = GROUP as usize;
/// The groups in a row.
const GROUPS: usize = 64;

/// A row's states in phase order, with one more phase at each end for the neighbours.
type States = [u8; (PHASES + 3) * GROUPS];

/// The state of a cell with this bit in plane 0, and this counter in the other layers.
#[inline(always)]
pub fn state(alive: u8, counter: u8) -> u8 {
    counter + (alive | u8::from(counter != 0))
}

/// Steps the first `words` of each stream of `rows`, from the layers at `from` into those at `to`.
#[inline(always)]
pub fn step(
    lookup: &Lookup,
    buffer: &mut [Row],
    [from, to]: [usize; 2],
    rows: Range<usize>,
    words: usize,
) {
    let groups = 8 * words;
    let layers = 1 + (u32::BITS - (lookup.states - 2).leading_zeros()) as usize;
    let mut lines: [States; 3] = [[0; _]; 3];
    let mut next: States = [0; _];
    let starts: [u16; PHASES * GROUPS / PIECE] = array::from_fn(|piece| (piece * PIECE) as u16);
    let mut indices = Indices::<{ PHASES * GROUPS / PIECE }>::new();
    for row in rows.start - 1..=rows.end {
        spread(&buffer[from + row..], layers, groups, &mut lines[row % 3]);
        if row <= rows.start {
            continue;
        }
        let block = array::from_fn(|at| &lines[(row - 2 + at / 3) % 3][at % 3 * groups..]);
        let pieces = &mut next.as_chunks_mut().0[..PHASES * groups / PIECE];
        indices.next_states(lookup, &block, &starts[..pieces.len()], pieces);
        pack(&next, layers, groups, &mut buffer[to + row - 1..]);
    }
}

/// The cells side by side that are looked up together.
pub const PIECE: usize = 16;

/// Room for the indices of up to so many pieces.
pub struct Indices<const PIECES: usize> {
    digits: [[u16; PIECE]; PIECES],
    entries: [[u32; PIECE]; PIECES],
}

impl<const PIECES: usize> Indices<PIECES> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { digits: [[0; _]; _], entries: [[0; _]; _] }
    }

    /// Finds the new states of some pieces. Each cell of a piece's 3x3 blocks is at its start in one of `block`.
    #[inline(always)]
    pub fn next_states(
        &mut self,
        lookup: &Lookup,
        block: &[&[u8]; 9],
        starts: &[u16],
        next: &mut [[u8; PIECE]],
    ) {
        let Form::Stages(stages) = &lookup.form else {
            for (&start, states) in starts.iter().zip(next) {
                *states =
                    array::from_fn(|cell| lookup.next(|at| block[at][usize::from(start) + cell]));
            }
            return;
        };
        let digits = &mut self.digits[..starts.len()];
        let entries = self.entries[..starts.len()].as_flattened_mut();
        let mask = lookup.entries.len() - 1;
        let table = &lookup.entries[..=mask];
        for (stage, cells) in stages.iter().enumerate() {
            for (place, &at) in cells.iter().enumerate() {
                // A stage has at most 2^16 entries for each one that leads to it.
                let row = block[at];
                let base = if place == 0 { 0 } else { lookup.states as u16 };
                for (digits, &start) in digits.iter_mut().zip(starts) {
                    let states: [u8; PIECE] =
                        *row[start.into()..].first_chunk().expect("the row has them");
                    *digits = array::from_fn(
                        #[inline(always)]
                        |cell| digits[cell].wrapping_mul(base).wrapping_add(states[cell].into()),
                    );
                }
            }
            let digits = digits.as_flattened();
            if stages.len() == 1 {
                for (state, &digits) in next.as_flattened_mut().iter_mut().zip(digits) {
                    *state = table[usize::from(digits) & mask] as u8;
                }
                return;
            }
            let earlier = if stage == 0 { 0 } else { !0 };
            for (entry, &digits) in entries.iter_mut().zip(digits) {
                *entry = table[(*entry & earlier).wrapping_add(digits.into()) as usize & mask];
            }
        }
        for (state, &entry) in next.as_flattened_mut().iter_mut().zip(&*entries) {
            *state = entry as u8;
        }
    }
}

/// Spreads the layers of the first of `rows`.
#[inline(always)]
fn spread(rows: &[Row], layers: usize, groups: usize, states: &mut States) {
    for phase in 0..PHASES {
        let bits = |plane| &rows[scratch::plane(plane)].streams()[phase % 4];
        let bit = 1 << (phase / 4);
        let mut counters = [0u8; GROUPS];
        for plane in (1..layers).rev() {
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

/// Sets the layers of the first of `rows` from states that have no extra phase before them.
#[inline(always)]
fn pack(states: &States, layers: usize, groups: usize, rows: &mut [Row]) {
    for plane in 0..layers {
        // State 1 is plane 0. The other layers are the bits of the state less one.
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
