//! Finds the cells of a patch that move as ships do.
//!
//! The ships are those that have their shape again after four generations, and have then gone one
//! cell diagonally or two cells along a row or a column. In Life they are the glider and the three
//! standard spaceships.

// The loops over rows are plain indexed ones, which the compiler vectorises.
#![allow(clippy::needless_range_loop)]

use std::ops::Range;
use std::slice;

use crate::engine::cpu::{MIDDLE, PATCH_SIDE, PatchLayer, mask_of};
use crate::engine::plane::leaf_stepper::LeafStepper;

pub const SHIP_PERIOD: usize = 4;

/// A cell counts as part of a ship if all cells within this distance of it move as the ship does.
const SHIP_MARGIN: usize = 2;

/// A line along which ships travel. *Forwards* is southwards, or else eastwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShipAxis {
    SouthEast,
    SouthWest,
    East,
    South,
}

impl ShipAxis {
    pub const ALL: [Self; 4] = [Self::SouthEast, Self::SouthWest, Self::East, Self::South];

    /// How far east and south a ship goes in a period, if it is heading forwards.
    pub fn forwards(self) -> [isize; 2] {
        match self {
            Self::SouthEast => [1, 1],
            Self::SouthWest => [-1, 1],
            Self::East => [2, 0],
            Self::South => [0, 2],
        }
    }

    pub fn backwards(self) -> [isize; 2] {
        self.forwards().map(|cells| -cells)
    }
}

/// A patch, and the same patch one period later. Its methods are quick only inside `dispatch!`.
pub struct ShipTest<'a> {
    before: &'a PatchLayer,
    /// Only the cells that are [`SHIP_PERIOD`] or more from the patch's edges are right.
    pub after: PatchLayer,
}

/// The rows, and the columns, that are right after a period.
const KNOWN: Range<usize> = SHIP_PERIOD..PATCH_SIDE - SHIP_PERIOD;
/// The rows, and the columns, of the cells whose whole margin is known.
const JUDGED: Range<usize> = KNOWN.start + SHIP_MARGIN..KNOWN.end - SHIP_MARGIN;

impl<'a> ShipTest<'a> {
    #[inline(always)]
    pub fn of(stepper: &LeafStepper, before: &'a PatchLayer) -> Self {
        let mut test = Self { before, after: *before };
        stepper.patches().step_whole(slice::from_mut(&mut test.after), SHIP_PERIOD);
        test
    }

    /// The known cells of a known row that are not what a mere move by `travel` would make them.
    #[inline(always)]
    fn mismatches(&self, y: usize, travel: [isize; 2]) -> u64 {
        (moved_row(self.before, y, travel) ^ self.after[y]) & mask_of(&KNOWN)
    }

    /// Whether the period has moved every cell by `travel`, as far as can be known.
    #[inline(always)]
    pub fn all_move_by(&self, travel: [isize; 2]) -> bool {
        let mut any = 0;
        for y in KNOWN {
            any |= self.mismatches(y, travel);
        }
        any == 0
    }

    /// The live cells after the period that are far enough from the edges to be judged.
    pub fn judged_cells(&self) -> PatchLayer {
        without_rim(self.after, JUDGED.start)
    }

    /// Those of the [judged cells](Self::judged_cells) that are in ships which have moved by `travel`.
    #[inline(always)]
    pub fn ships(&self, travel: [isize; 2]) -> PatchLayer {
        let mut mismatches = [0; PATCH_SIDE];
        for y in KNOWN {
            mismatches[y] = self.mismatches(y, travel);
        }
        let mut ships = [0; PATCH_SIDE];
        for y in JUDGED {
            let mut spoilt = 0;
            for near in 0..=2 * SHIP_MARGIN {
                spoilt |= mismatches[y - SHIP_MARGIN + near];
            }
            for _ in 0..SHIP_MARGIN {
                spoilt |= spoilt << 1 | spoilt >> 1;
            }
            ships[y] = self.after[y] & mask_of(&JUDGED) & !spoilt;
        }
        ships
    }

    /// Where the ships that are heading backwards will be after up to three more periods. Only the
    /// patch's middle rows are set.
    #[inline(always)]
    pub fn backward_ships_after(&self, periods: isize) -> PatchLayer {
        let mut all = [0; PATCH_SIDE];
        for axis in ShipAxis::ALL {
            let [east, south] = axis.backwards();
            let ships = self.ships([east, south]);
            for y in MIDDLE {
                all[y] |= moved_row(&ships, y, [east * periods, south * periods]);
            }
        }
        all
    }
}

pub fn is_blank(patch: &PatchLayer) -> bool {
    patch.iter().fold(0, |any, row| any | row) == 0
}

/// A patch without the cells that are within `width` of its edges.
pub fn without_rim(mut patch: PatchLayer, width: usize) -> PatchLayer {
    let inside = mask_of(&(width..PATCH_SIDE - width));
    patch.iter_mut().for_each(|row| *row &= inside);
    patch[..width].fill(0);
    patch[PATCH_SIDE - width..].fill(0);
    patch
}

/// Row `y` of a patch that has been moved.
#[inline(always)]
fn moved_row(patch: &PatchLayer, y: usize, [east, south]: [isize; 2]) -> u64 {
    let west = -east;
    patch[y.wrapping_add_signed(-south)] << east.max(0) >> west.max(0)
}
