//! Takes a file's cells for the plane.

use super::Canvas;
use super::allowance::Allowance;
use crate::Result;
use crate::grid::quadtree::{LEAF_SIDE, LeafCanvas, LeafLayer, Quadtree};
use crate::grid::{Cell, Point};

/// Cells take this many times their own bytes while they are made into a tree.
const OVERHEAD: u64 = 4;
/// A branch's record, with its slots of the index.
const BRANCH_BYTES: u64 = 32;

/// Gathers cells into leaves, and refuses them as soon as they would take too much memory.
pub struct TreeCanvas {
    leaves: LeafCanvas,
    allowance: Allowance,
}

impl TreeCanvas {
    pub fn new(leaves: LeafCanvas, allowance: Allowance) -> Self {
        Self { leaves, allowance }
    }

    /// Leaves that lie far apart take more memory in branches than in cells.
    pub fn into_tree(mut self) -> Result<Quadtree> {
        let mut bytes = self.leaves.bytes();
        for branches in self.leaves.branches_by_level() {
            bytes += branches as u64 * BRANCH_BYTES;
            self.allowance.check(bytes)?;
        }
        Ok(self.leaves.into_tree())
    }

    /// Refuses to go on unless there is room for the leaves so far, and so many bytes more.
    fn check_room(&mut self, more: u64) -> Result<()> {
        let bytes = self.leaves.bytes().saturating_add(more);
        self.allowance.check_copies(bytes, OVERHEAD)
    }
}

impl Canvas for TreeCanvas {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.leaves.set_many(at, which, Cell::from_state(state));
        self.check_room(0)
    }

    fn expect_run(&mut self, length: i64) -> Result<()> {
        // A run takes a whole leaf for each leaf's width of cells.
        let bytes_per_cell = (size_of::<LeafLayer>() / LEAF_SIDE) as u64;
        self.check_room((length as u64).saturating_mul(bytes_per_cell))
    }
}
