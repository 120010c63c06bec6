//! The part of a node that an edit reaches.

use std::ops::Range;

use crate::grid::Rect;

/// A rectangle of cells, counted from a node's corner. `right` and `bottom` are the first column and
/// row that are outside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodePart {
    left: i128,
    top: i128,
    right: i128,
    bottom: i128,
}

impl NodePart {
    /// A part that begins at (0, 0), and is as large as a rectangle.
    pub fn of_size(rect: Rect) -> Self {
        Self { left: 0, top: 0, right: rect.width.into(), bottom: rect.height.into() }
    }

    /// As much of it as lies within a node of this side.
    pub fn clipped(self, side: i128) -> Self {
        let Self { left, top, right, bottom } = self;
        let [left, top, right, bottom] = [left, top, right, bottom].map(|at| at.clamp(0, side));
        Self { left, top, right, bottom }
    }

    pub fn is_empty(self) -> bool {
        self.left == self.right || self.top == self.bottom
    }

    /// Whether it is the whole of a node of this side.
    pub fn is_all_of(self, side: i128) -> bool {
        self == Self { left: 0, top: 0, right: side, bottom: side }
    }

    /// The same cells, counted from the corner (`x`, `y`).
    pub fn counted_from(self, x: i128, y: i128) -> Self {
        let Self { left, top, right, bottom } = self;
        Self { left: left - x, top: top - y, right: right - x, bottom: bottom - y }
    }

    /// Its rows. It must have been clipped to a leaf.
    pub fn rows(self) -> Range<usize> {
        self.top as usize..self.bottom as usize
    }

    /// A bit for each of its columns. It must have been clipped to a leaf.
    pub fn columns_of_a_leaf(self) -> u32 {
        ((1u64 << self.right) - (1 << self.left)) as u32
    }
}
