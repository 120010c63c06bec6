//! Steps the plane's cells by lookups, a byte a cell: a patch, or the small leaves of HashLife.

use std::{array, mem};

use super::lookup::{LookupIndices, PIECE_CELLS};
use super::patch_layout::{MIDDLE, PATCH_SIDE, PatchLayer, mask_of, reaching};
use crate::grid::quadtree::{SmallLeaf, bits_of_row, states_of_row};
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
    for y in reaching(MIDDLE, generations) {
        let occupied = layers.iter().fold(0, |any, rows| any | rows[y]);
        if occupied != 0 {
            changed[y] = pieces_of(occupied | occupied << 1 | occupied >> 1);
            let halves = [0, 32].map(|shift| {
                states_of_row(layers.len(), |layer| (layers[layer][y] >> shift) as u32)
            });
            states.0[FIRST_CELL + y * PATCH_SIDE..][..PATCH_SIDE]
                .copy_from_slice(halves.as_flattened());
        }
    }
    step_changes(lookup, &mut states, changed, generations);
    for y in MIDDLE {
        let middle = &states.0[FIRST_CELL + y * PATCH_SIDE + MIDDLE.start..];
        let middle = middle.first_chunk().expect("the row has them");
        for (layer, rows) in layers.iter_mut().enumerate() {
            rows[y] = u64::from(bits_of_row(middle, layer)) << MIDDLE.start;
        }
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
        let needed = reaching(MIDDLE, remaining);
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

/// The middle of a square of four small leaves, after up to two generations.
pub fn step_small_leaves(lookup: &Lookup, quarters: [SmallLeaf; 4], generations: u32) -> SmallLeaf {
    const SIDE: usize = 8;
    /// A piece is two rows. Each is given by the place of the cell above its first cell.
    const PIECES_BY_GENERATION: [&[u16]; 2] = [&[0, 16, 32], &[8, 24]];

    // There is a spare row before the cells and one after them.
    let mut rows = [[[0u8; SIDE / 2]; 2]; SIDE + 2];
    for (quarter, leaf) in quarters.into_iter().enumerate() {
        for (y, states) in (1 + quarter / 2 * SIDE / 2..).zip(leaf) {
            rows[y][quarter % 2] = states;
        }
    }
    let cells = rows.as_flattened_mut().as_flattened_mut();
    let mut indices = LookupIndices::<3>::new();
    for starts in &PIECES_BY_GENERATION[..generations as usize] {
        let configuration = array::from_fn(|at| &cells[SIDE - 1 + at / 3 * SIDE + at % 3..]);
        let mut next = [[0; PIECE_CELLS]; 3];
        indices.next_states(lookup, &configuration, starts, &mut next);
        for (&start, piece) in starts.iter().zip(&next) {
            cells[2 * SIDE + usize::from(start)..][..PIECE_CELLS].copy_from_slice(piece);
        }
    }
    let first_of_the_middle = 3 * SIDE + 2;
    array::from_fn(|y| array::from_fn(|x| cells[first_of_the_middle + y * SIDE + x]))
}
