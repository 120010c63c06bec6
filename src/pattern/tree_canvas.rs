//! Takes a file's cells for the plane.

use super::Canvas;
use crate::grid::quadtree::{LEAF_SIDE, LeafCanvas, LeafPlane};
use crate::grid::{Cell, Point};
use crate::util::{format, memory};
use crate::{Error, Result};

/// Cells take this many times their own bytes while they are made into a tree.
const OVERHEAD: u64 = 4;

pub struct TreeCanvas {
    pub leaves: LeafCanvas,
    /// The bytes that the cells may take before the free memory is looked at again.
    allowance: u64,
}

impl TreeCanvas {
    pub fn new(leaves: LeafCanvas) -> Self {
        Self { leaves, allowance: 1 << 22 }
    }

    fn check_room(&mut self, more: u64) -> Result<()> {
        let bytes = self.leaves.bytes().saturating_add(more);
        if bytes > self.allowance {
            self.allowance = memory::available() / OVERHEAD;
        }
        if bytes > self.allowance {
            let limit = format::bytes(self.allowance);
            return Err(Error::Limit(format!(
                "its cells take more than the {limit} that the free memory allows"
            )));
        }
        Ok(())
    }
}

impl Canvas for TreeCanvas {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.leaves.set_many(at, which, Cell::from_state(state));
        self.check_room(0)
    }

    fn expect_run(&mut self, length: i64) -> Result<()> {
        self.check_room(length as u64 * (size_of::<LeafPlane>() / LEAF_SIDE) as u64)
    }
}
