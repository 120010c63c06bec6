//! An engine as one slab of a world: where its rows lie.

use std::ops::Range;

use crate::grid::Size;

/// Where an engine's rows lie in the world that it is a slab of. Soups and digests depend on that.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub whole: Size,
    pub first_row: u32,
    /// Its ghost rows above and below: copies of its neighbours' rows. They are stepped with its
    /// own, and are left out of everything that it reads, counts or draws.
    pub ghost_rows: [u32; 2],
}

impl Part {
    pub fn all_of(whole: Size) -> Self {
        Self { whole, first_row: 0, ghost_rows: [0; 2] }
    }

    /// What a slab of this size stores: its own rows and its ghost rows.
    pub fn stored(self, own: Size) -> Size {
        Size::new(own.width(), own.height() + self.ghost_rows[0] + self.ghost_rows[1])
            .expect("a slab with ghost rows has at most two thirds of the tallest world")
    }

    /// Which of the stored rows are its own.
    pub fn own_rows(self, own: Size) -> Range<u32> {
        self.ghost_rows[0]..self.ghost_rows[0] + own.height()
    }
}
