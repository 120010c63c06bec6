//! Steps a patch by lookups, a byte a cell: from remembered results if it can, and otherwise only
//! the pieces of rows that are beside a change.

use std::array;
use std::cell::Cell;

use super::block_cache::BlockCache;
use super::lookup::{Indices, PIECE, state};
use super::patch::{MIDDLE, PatchLayer, SIDE};
use crate::rule::Lookup;

const PIECES: usize = SIDE * SIDE / PIECE;

/// A patch's states in reading order, from [`FIRST`] on.
#[repr(align(64))]
struct States([u8; (SIDE + 2) * SIDE]);

const FIRST: usize = SIDE;

/// Steps a patch, and sets its middle. The rule must leave empty space as it is.
#[inline(always)]
pub fn step(lookup: &'static Lookup, layers: &mut [PatchLayer], generations: usize) {
    // For each row, a bit for each piece that has a change in it or beside it.
    let mut first = States([0; _]);
    let mut changed = [0u8; SIDE];
    for y in MIDDLE.start - generations..MIDDLE.end + generations {
        let occupied = layers.iter().fold(0, |any, rows| any | rows[y]);
        if occupied != 0 {
            changed[y] = pieces_of(occupied | occupied << 1 | occupied >> 1);
            first.0[FIRST + y * SIDE..][..SIDE].copy_from_slice(&spread(layers, y));
        }
    }
    thread_local!(static CACHE: Cell<BlockCache> = Cell::default());
    let mut cache = CACHE.take();
    let cells = bytemuck::from_bytes_mut(&mut first.0[FIRST..][..SIDE * SIDE]);
    let is_stepped = generations == MIDDLE.start && cache.step(lookup, cells);
    CACHE.set(cache);
    if !is_stepped {
        step_changes(lookup, &mut first, changed, generations);
    }
    for y in MIDDLE {
        pack(
            first.0[FIRST + y * SIDE + MIDDLE.start..].first_chunk().expect("the row has them"),
            layers,
            y,
        );
    }
}

/// Steps only the pieces beside a change. `changed` has a bit for each such piece of each row.
#[inline(always)]
fn step_changes(lookup: &Lookup, first: &mut States, mut changed: [u8; SIDE], generations: usize) {
    let now = &mut first.0;
    let mut indices = Indices::<PIECES>::new();
    let mut starts = [0; PIECES];
    let mut found = [[0; PIECE]; PIECES];
    for remaining in (0..generations).rev() {
        // The cells that can still reach the middle.
        let needed = MIDDLE.start - remaining..MIDDLE.end + remaining;
        let pieces = pieces_of(!0 << needed.start & !0 >> (SIDE - needed.end));
        let block = array::from_fn(|at| &now[FIRST - 1 + at / 3 * SIDE + at % 3..]);
        let before = std::mem::replace(&mut changed, [0; SIDE]);
        let mut count = 0;
        for y in needed {
            let due = (before[y - 1] | before[y] | before[y + 1]) & pieces;
            for piece in 0..SIDE / PIECE {
                starts[count % PIECES] = ((y - 1) * SIDE + piece * PIECE) as u16;
                count += usize::from(due >> piece & 1);
            }
        }
        indices.next_states(lookup, &block, &starts[..count], &mut found);
        for (&start, states) in starts[..count].iter().zip(&found) {
            let start = usize::from(start);
            let old = now[FIRST + SIDE + start..].first_chunk_mut().expect("the row has them");
            let differs =
                u128::from_le_bytes(*states) ^ u128::from_le_bytes(std::mem::replace(old, *states));
            let beside = u8::from(differs as u8 != 0)
                | u8::from(differs != 0) << 1
                | u8::from(differs >> 120 != 0) << 2;
            changed[(start / SIDE + 1) % SIDE] |= beside << (start % SIDE / PIECE) >> 1;
        }

        if changed == [0; SIDE] {
            break;
        }
    }
}

/// The pieces that have any of these cells.
#[inline(always)]
fn pieces_of(cells: u64) -> u8 {
    (0..SIDE / PIECE)
        .fold(0, |pieces, piece| pieces | u8::from((cells >> (PIECE * piece)) as u16 != 0) << piece)
}

/// A 1 in the lowest bit of each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// For each byte, its bits as eight bytes.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte & 1) as u64;
        byte += 1;
    }
    table
};

/// Turns a row of every plane into a byte a cell.
#[inline(always)]
fn spread(layers: &[PatchLayer], y: usize) -> [u8; SIDE] {
    let (mut alive, mut counters) = ([0u64; SIDE / 8], [0u64; SIDE / 8]);
    for (index, byte) in layers[0][y].to_le_bytes().into_iter().enumerate() {
        alive[index] = SPREAD[usize::from(byte)];
    }
    for rows in layers[1..].iter().rev() {
        for (index, byte) in rows[y].to_le_bytes().into_iter().enumerate() {
            counters[index] = counters[index] << 1 | SPREAD[usize::from(byte)];
        }
    }
    let (alive, mut states): ([u8; SIDE], [u8; SIDE]) =
        (bytemuck::cast(alive), bytemuck::cast(counters));
    for x in 0..SIDE {
        states[x] = state(alive[x], states[x]);
    }
    states
}

/// Sets the middle of a row of every plane.
#[inline(always)]
fn pack(states: &[u8; SIDE / 2], layers: &mut [PatchLayer], y: usize) {
    let (mut alive, mut counters) = (*states, *states);
    for x in 0..SIDE / 2 {
        (alive[x], counters[x]) = (u8::from(states[x] == 1), states[x].saturating_sub(1));
    }
    for (plane, rows) in layers.iter_mut().enumerate() {
        let (words, bit): ([u64; 4], _) =
            (bytemuck::cast(if plane == 0 { alive } else { counters }), plane.saturating_sub(1));
        // The product gathers the lowest bit of each byte in its highest byte.
        let bytes = words
            .map(|word| ((word >> bit & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8);
        rows[y] = u64::from(u32::from_le_bytes(bytes)) << MIDDLE.start;
    }
}
