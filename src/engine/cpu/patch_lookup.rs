//! Steps a patch by lookups, a byte a cell: from remembered results if it can, and otherwise only
//! the pieces of rows that are beside a change.

use std::cell::Cell;
use std::{array, mem};

use super::lookup::{LookupIndices, PIECE_CELLS, state};
use super::patch_layout::{MIDDLE, PATCH_DEPTH, PATCH_SIDE, PatchLayer, mask_of, reaching_middle};
use super::square_cache::SquareCache;
use crate::rule::Lookup;

const ROW_PIECES: usize = PATCH_SIDE / PIECE_CELLS;
const PATCH_PIECES: usize = PATCH_SIDE * ROW_PIECES;

/// A patch's states in reading order, with a spare row before them and one after.
#[repr(align(64))]
struct PatchStates([u8; (PATCH_SIDE + 2) * PATCH_SIDE]);

/// The index of the patch's top left cell in [`PatchStates`].
const FIRST_CELL: usize = PATCH_SIDE;

/// For each row, a bit for each piece that has a change in it, or in the cell on either side of it.
type ChangedPieces = [u8; PATCH_SIDE];

/// Steps a patch, and sets its middle. The rule must leave empty space as it is.
#[inline(always)]
pub fn step(lookup: &Lookup, layers: &mut [PatchLayer], generations: usize) {
    let mut states = PatchStates([0; _]);
    // At first, every cell that is not dead counts as a change.
    let mut changed: ChangedPieces = [0; _];
    for y in reaching_middle(generations) {
        let occupied = layers.iter().fold(0, |any, rows| any | rows[y]);
        if occupied != 0 {
            changed[y] = pieces_of(occupied | occupied << 1 | occupied >> 1);
            states.0[FIRST_CELL + y * PATCH_SIDE..][..PATCH_SIDE]
                .copy_from_slice(&spread(layers, y));
        }
    }
    thread_local!(static CACHE: Cell<SquareCache> = Cell::default());
    let mut cache = CACHE.take();
    let cells = bytemuck::from_bytes_mut(&mut states.0[FIRST_CELL..][..PATCH_SIDE * PATCH_SIDE]);
    // The cache has results only for a step of the full depth.
    let is_stepped =
        if generations == PATCH_DEPTH as usize { cache.try_step(lookup, cells) } else { false };
    CACHE.set(cache);
    if !is_stepped {
        step_changes(lookup, &mut states, changed, generations);
    }
    for y in MIDDLE {
        let middle = &states.0[FIRST_CELL + y * PATCH_SIDE + MIDDLE.start..];
        pack(middle.first_chunk().expect("the row has them"), layers, y);
    }
}

/// Steps the states in place. Each generation looks up only the pieces that are beside a change and
/// can still affect the middle.
#[inline(always)]
fn step_changes(
    lookup: &Lookup,
    PatchStates(states): &mut PatchStates,
    mut changed: ChangedPieces,
    generations: usize,
) {
    let mut indices = LookupIndices::<PATCH_PIECES>::new();
    // For each piece that is due, the place in the patch of the cell above its first cell.
    let mut starts = [0; PATCH_PIECES];
    let mut next = [[0; PIECE_CELLS]; PATCH_PIECES];
    for remaining in (0..generations).rev() {
        let needed = reaching_middle(remaining);
        let needed_pieces = pieces_of(mask_of(&needed));
        let configuration =
            array::from_fn(|at| &states[FIRST_CELL - 1 + at / 3 * PATCH_SIDE + at % 3..]);
        let before = mem::replace(&mut changed, [0; _]);
        let mut count = 0;
        for y in needed {
            let due = (before[y - 1] | before[y] | before[y + 1]) & needed_pieces;
            // To need no branch, every piece is written to the list, and only a due one is counted.
            for piece in 0..ROW_PIECES {
                starts[count % PATCH_PIECES] = ((y - 1) * PATCH_SIDE + piece * PIECE_CELLS) as u16;
                count += usize::from(due >> piece & 1);
            }
        }
        indices.next_states(lookup, &configuration, &starts[..count], &mut next);
        for (&start, new) in starts[..count].iter().zip(&next) {
            let start = usize::from(start);
            let cells = &mut states[FIRST_CELL + PATCH_SIDE + start..];
            let old = mem::replace(cells.first_chunk_mut().expect("the row has them"), *new);
            let differs = u128::from_le_bytes(*new) ^ u128::from_le_bytes(old);
            // A change in a piece's first or last cell also concerns the piece beside that cell.
            let west = u8::from(differs as u8 != 0);
            let own = u8::from(differs != 0);
            let east = u8::from(differs >> (u128::BITS - 8) != 0);
            let y = (start / PATCH_SIDE + 1) % PATCH_SIDE;
            let piece = start % PATCH_SIDE / PIECE_CELLS;
            changed[y] |= (west | own << 1 | east << 2) << piece >> 1;
        }
        if changed == [0; PATCH_SIDE] {
            break;
        }
    }
}

/// A bit for each piece of a row that has any of these cells.
#[inline(always)]
fn pieces_of(cells: u64) -> u8 {
    (0..ROW_PIECES).fold(0, |pieces, piece| {
        let in_piece = (cells >> (PIECE_CELLS * piece)) as u16;
        pieces | u8::from(in_piece != 0) << piece
    })
}

/// For each byte, its eight bits as the lowest bits of eight bytes.
static BITS_AS_BYTES: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte & 1) as u64;
        byte += 1;
    }
    table
};

/// The lowest bit of each of a word's eight bytes, as one byte. It undoes [`BITS_AS_BYTES`].
#[inline(always)]
fn bytes_as_bits(word: u64) -> u8 {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this moves the lowest bit of byte `n` to bit `56 + n`.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    ((word & LOW_BITS).wrapping_mul(GATHER) >> 56) as u8
}

/// The states of row `y`, from its bits in every layer.
#[inline(always)]
fn spread(layers: &[PatchLayer], y: usize) -> [u8; PATCH_SIDE] {
    let mut alive = [0u64; PATCH_SIDE / 8];
    let mut counters = [0u64; PATCH_SIDE / 8];
    for (index, byte) in layers[0][y].to_le_bytes().into_iter().enumerate() {
        alive[index] = BITS_AS_BYTES[usize::from(byte)];
    }
    for rows in layers[1..].iter().rev() {
        for (index, byte) in rows[y].to_le_bytes().into_iter().enumerate() {
            counters[index] = counters[index] << 1 | BITS_AS_BYTES[usize::from(byte)];
        }
    }
    let alive: [u8; PATCH_SIDE] = bytemuck::cast(alive);
    let mut states: [u8; PATCH_SIDE] = bytemuck::cast(counters);
    for x in 0..PATCH_SIDE {
        states[x] = state(alive[x], states[x]);
    }
    states
}

/// Sets row `y` of every layer from the states of its middle. The rest of the row becomes dead.
#[inline(always)]
fn pack(states: &[u8; PATCH_SIDE / 2], layers: &mut [PatchLayer], y: usize) {
    let (mut alive, mut counters) = (*states, *states);
    for x in 0..PATCH_SIDE / 2 {
        alive[x] = u8::from(states[x] == 1);
        counters[x] = states[x].saturating_sub(1);
    }
    for (layer, rows) in layers.iter_mut().enumerate() {
        let words: [u64; 4] = bytemuck::cast(if layer == 0 { alive } else { counters });
        let bit = layer.saturating_sub(1);
        let bytes = words.map(|word| bytes_as_bits(word >> bit));
        rows[y] = u64::from(u32::from_le_bytes(bytes)) << MIDDLE.start;
    }
}
