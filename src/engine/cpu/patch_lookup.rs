//! Steps a patch by lookups. After the first generation, only the cells beside a change are looked up.

use super::lookup::state;
use super::patch::{MIDDLE, PatchPlane, SIDE};
use crate::grid::{Cell, ones};
use crate::rule::Lookup;

/// The rule leaves empty space as it is.
#[inline(always)]
pub fn step(lookup: &Lookup, planes: &mut [PatchPlane], generations: usize) {
    let (mut states, mut changed) = ([0u8; SIDE * SIDE], [0u64; SIDE]);
    for y in MIDDLE.start - generations..MIDDLE.end + generations {
        changed[y] = planes.iter().fold(0, |any, rows| any | rows[y]);
        if changed[y] != 0 {
            spread(planes, y, &mut states[y * SIDE..][..SIDE]);
        }
    }
    let (mut changes, mut ever_changed) = ([0u32; SIDE * SIDE], [0u64; SIDE]);
    for left in (0..generations).rev() {
        // The cells that can still reach the middle.
        let needed = MIDDLE.start - left..MIDDLE.end + left;
        let columns = !0 << needed.start & !0 >> (SIDE - needed.end);
        let (before, mut count) = (changed, 0);
        for y in needed {
            let near = before[y - 1] | before[y] | before[y + 1];
            changed[y] = 0;
            for x in ones((near | near << 1 | near >> 1) & columns) {
                let corner = (y - 1) * SIDE + x as usize - 1;
                let state_at = |at: usize| states[(corner + OFFSETS[at]) % states.len()];
                let next = lookup.next(state_at);
                changes[count % changes.len()] =
                    ((corner + SIDE + 1) as u32) << 8 | u32::from(next);
                count += usize::from(next != state_at(4));
                changed[y] |= u64::from(next != state_at(4)) << x;
            }
            ever_changed[y] |= changed[y];
        }
        if count == 0 {
            break;
        }
        for change in &changes[..count] {
            states[(change >> 8) as usize % states.len()] = *change as u8;
        }
    }
    for y in MIDDLE {
        for x in ones(ever_changed[y] & !0 << MIDDLE.start & !0 >> (SIDE - MIDDLE.end)) {
            let cell = Cell::from_state(states[y * SIDE + x as usize]);
            for (plane, rows) in planes.iter_mut().enumerate() {
                rows[y] = rows[y] & !(1 << x) | u64::from(cell.in_plane(plane)) << x;
            }
        }
    }
}

/// Where each cell of a 3x3 block is, from its corner.
const OFFSETS: [usize; 9] =
    [0, 1, 2, SIDE, SIDE + 1, SIDE + 2, 2 * SIDE, 2 * SIDE + 1, 2 * SIDE + 2];

/// Turns a row of every plane into a byte a cell.
#[inline(always)]
fn spread(planes: &[PatchPlane], y: usize, states: &mut [u8]) {
    let bit = |word: u64, x: usize| u8::from(word.to_le_bytes()[x / 8] & 1 << (x % 8) != 0);
    for rows in planes[1..].iter().rev() {
        (0..SIDE).for_each(|x| states[x] = 2 * states[x] + bit(rows[y], x));
    }
    (0..SIDE).for_each(|x| states[x] = state(bit(planes[0][y], x), states[x]));
}
