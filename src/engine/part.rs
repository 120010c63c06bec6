//! Which part of a world an engine has, when it is one slab of that world.

use std::ops::Range;

use crate::grid::Size;

/// Where an engine's rows lie in the whole world. Soups and digests depend on that.
#[derive(Clone, Copy, Debug)]
pub struct SlabPart {
    /// The size of the whole world.
    pub whole: Size,
    /// The row of the whole world that is the slab's first own row.
    pub first_row: u32,
    pub ghost_rows: GhostRows,
}

/// How many copies of its neighbours' rows a slab stores on each side of its own. They are stepped
/// with its own rows, and are left out of everything that it reads, counts or draws.
#[derive(Clone, Copy, Debug, Default)]
pub struct GhostRows {
    pub above: u32,
    pub below: u32,
}

impl GhostRows {
    pub fn total(self) -> u32 {
        self.above + self.below
    }
}

impl SlabPart {
    /// The part of an engine that has a whole world.
    pub fn all_of(whole: Size) -> Self {
        Self { whole, first_row: 0, ghost_rows: GhostRows::default() }
    }

    /// The size that a slab stores, with its ghost rows, given the size of its own rows.
    pub fn stored(self, own: Size) -> Size {
        Size::new(own.width(), own.height() + self.ghost_rows.total())
            .expect("a slab with ghost rows has at most two thirds of the tallest world")
    }

    /// Which of the stored rows are its own, given the size of those.
    pub fn own_rows(self, own: Size) -> Range<u32> {
        self.ghost_rows.above..self.ghost_rows.above + own.height()
    }
}
