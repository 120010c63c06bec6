//! Steps a batch of scratch rows by looking up each cell's 3x3 configuration.
//!
//! A row's layers are first spread to a byte a cell, in *phase order*: the first cell of every
//! group, then the second of every group, and so on. Spreading then takes only shifts of whole
//! vectors, and a cell's neighbours along the row are one phase before it and one phase after.

use std::array;
use std::ops::Range;

use super::scratch::{ScratchOffsets, layer_start};
use super::tile::{GROUP_CELLS, ROW_GROUPS, Row, STREAMS};
use crate::grid::quadtree::state;
use crate::rule::lookup::{Form, Lookup};

/// There is a phase for each cell of a group. Phase `p` is bit `p / 4` of stream `p % 4`.
pub const PHASES: usize = GROUP_CELLS as usize;

/// The cells side by side that are looked up together, which are called a *piece*.
pub const PIECE_CELLS: usize = 16;
const ROW_PIECES: usize = PHASES * ROW_GROUPS / PIECE_CELLS;

/// A row's states in phase order, with room for one more phase at each end for the neighbours. A
/// phase is only as long as the groups that are stepped.
type RowStates = [u8; (PHASES + 3) * ROW_GROUPS];

/// Steps the first `words` of each stream of `rows` by one generation.
#[inline(always)]
pub fn step(
    lookup: &Lookup,
    buffer: &mut [Row],
    ScratchOffsets { from, to, .. }: ScratchOffsets,
    rows: Range<usize>,
    words: usize,
) {
    let groups = size_of::<u64>() * words;
    let largest_counter = lookup.states - 2;
    let layers = 1 + (u32::BITS - largest_counter.leading_zeros()) as usize;
    // The last three rows that were spread. Row `r` is at index `r % 3`.
    let mut recent: [RowStates; 3] = [[0; _]; 3];
    let mut next: RowStates = [0; _];
    let starts: [u16; ROW_PIECES] = array::from_fn(|piece| (piece * PIECE_CELLS) as u16);
    let mut indices = LookupIndices::<ROW_PIECES>::new();
    // Once the row `below` has been spread, the row above it can be stepped.
    for below in rows.start - 1..=rows.end {
        spread(&buffer[from + below..], layers, groups, &mut recent[below % 3]);
        if below <= rows.start {
            continue;
        }
        let configuration = array::from_fn(|at| {
            let (down, across) = (at / 3, at % 3);
            &recent[(below - 2 + down) % 3][across * groups..]
        });
        let pieces = &mut next.as_chunks_mut().0[..PHASES * groups / PIECE_CELLS];
        indices.next_states(lookup, &configuration, &starts[..pieces.len()], pieces);
        pack(&next, layers, groups, &mut buffer[to + below - 1..]);
    }
}

/// Room for the intermediate values of looking up as many as `PIECES` pieces.
pub struct LookupIndices<const PIECES: usize> {
    /// For each cell, the states that the current stage reads, as the digits of one number.
    digits: [[u16; PIECE_CELLS]; PIECES],
    /// For each cell, the entry that the last stage found.
    entries: [[u32; PIECE_CELLS]; PIECES],
}

impl<const PIECES: usize> LookupIndices<PIECES> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { digits: [[0; _]; _], entries: [[0; _]; _] }
    }

    /// Writes to `next` the new states of the piece at each of `starts`.
    ///
    /// `configuration` has a slice of states for each of the 3x3 cells, in reading order. A cell's
    /// nine states are at the same index in all of them, and `starts` are such indices.
    ///
    /// Each stage is done for every piece before the next stage begins, so the loops that work out
    /// indices are vectorised, and only the reads of the table go a cell at a time.
    #[inline(always)]
    pub fn next_states(
        &mut self,
        lookup: &Lookup,
        configuration: &[&[u8]; 9],
        starts: &[u16],
        next: &mut [[u8; PIECE_CELLS]],
    ) {
        let Form::Stages(stages) = &lookup.form else {
            for (&start, states) in starts.iter().zip(next) {
                *states = array::from_fn(|cell| {
                    lookup.next(|at| configuration[at][usize::from(start) + cell])
                });
            }
            return;
        };
        let digits = &mut self.digits[..starts.len()];
        let entries = self.entries[..starts.len()].as_flattened_mut();
        // The table's length is a power of two. Masking an index spares a check of its bounds.
        let mask = lookup.entries.len() - 1;
        let table = &lookup.entries[..=mask];
        for (stage, cells) in stages.iter().enumerate() {
            for (place, &at) in cells.iter().enumerate() {
                let source = configuration[at];
                // A base of 0 discards the last stage's digits. The digits fit 16 bits, since a
                // stage has at most 2^16 entries for each entry that leads to it.
                let base = if place == 0 { 0 } else { lookup.states as u16 };
                for (digits, &start) in digits.iter_mut().zip(starts) {
                    let states: [u8; PIECE_CELLS] =
                        *source[start.into()..].first_chunk().expect("the row has them");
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
            // The first stage has no earlier entry to add.
            let earlier_mask = if stage == 0 { 0 } else { u32::MAX };
            for (entry, &digits) in entries.iter_mut().zip(digits) {
                *entry = table[(*entry & earlier_mask).wrapping_add(digits.into()) as usize & mask];
            }
        }
        for (state, &entry) in next.as_flattened_mut().iter_mut().zip(&*entries) {
            *state = entry as u8;
        }
    }
}

/// Turns a row's layers into `states`, with an extra phase at each end. `rows` is the scratch
/// buffer from that row of layer 0 on.
#[inline(always)]
fn spread(rows: &[Row], layers: usize, groups: usize, states: &mut RowStates) {
    for phase in 0..PHASES {
        let stream_in = |layer| &rows[layer_start(layer)].streams()[phase % STREAMS];
        let bit = 1 << (phase / STREAMS);
        // These hold each cell's counter at first, and then its state.
        let mut cells = [0u8; ROW_GROUPS];
        for layer in (1..layers).rev() {
            for (counter, byte) in cells.iter_mut().zip(stream_in(layer)) {
                *counter = 2 * *counter + u8::from(byte & bit != 0);
            }
        }
        for (cell, byte) in cells.iter_mut().zip(stream_in(0)) {
            *cell = state(u8::from(byte & bit != 0), *cell);
        }
        // The next phase overwrites the groups that are not needed.
        states[(phase + 1) * groups..][..ROW_GROUPS].copy_from_slice(&cells);
    }
    // West of the first phase is the last phase of the group before.
    states.copy_within(PHASES * groups..(PHASES + 1) * groups - 1, 1);
    // East of the last phase is the first phase of the group after.
    states.copy_within(groups + 1..2 * groups, (PHASES + 1) * groups);
}

/// Sets a row's layers from `states`, which have no extra phase before them. `rows` is the scratch
/// buffer from that row of layer 0 on.
#[inline(always)]
fn pack(states: &RowStates, layers: usize, groups: usize, rows: &mut [Row]) {
    for layer in 0..layers {
        // A cell's counter is its state less one. Layer 0 is set where all the counter's bits are
        // clear, and each other layer is one of those bits.
        let (mask, wanted) =
            if layer == 0 { (u8::MAX, 0) } else { (1 << (layer - 1), 1 << (layer - 1)) };
        for (stream, bytes) in rows[layer_start(layer)].streams_mut().iter_mut().enumerate() {
            let mut packed = [0u8; ROW_GROUPS];
            for phase in (stream..PHASES).step_by(STREAMS).rev() {
                let states = &states[phase * groups..][..ROW_GROUPS];
                for (byte, &state) in packed.iter_mut().zip(states) {
                    let is_set = (state != 0) & (state.wrapping_sub(1) & mask == wanted);
                    *byte = 2 * *byte + u8::from(is_set);
                }
            }
            *bytes = packed;
        }
    }
}
