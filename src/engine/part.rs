//! An engine as one slab of a world: where its rows lie, and what `slabs` needs it to do.

use std::ops::Range;

use super::Engine;
use super::store::{Area, Store};
use crate::Result;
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

/// An engine that can be stepped in time with others. Its areas are counted in stored rows.
pub trait SlabEngine: Engine + Store {
    /// Areas outside which every cell is dead.
    fn occupied(&mut self) -> Result<Vec<Area>>;

    /// Copies an area of another slab on the same device to the same columns here, from row `top` on.
    fn copy_from(&mut self, source: &mut dyn SlabEngine, area: &Area, top: u32) -> Result<()> {
        self.save(&area.moved_to(top), &source.load(area)?)
    }

    /// The generations in its usual pass.
    fn pass_length(&self) -> u32;

    /// Does a time slice of work on a pass of at most [`SlabEngine::pass_length`]. Reads see the
    /// earlier generation until the pass is committed. A write, or a pass of another length,
    /// abandons it.
    fn work_on_pass(&mut self, length: u32) -> Result<()>;

    fn has_finished_pass(&self, length: u32) -> bool;

    /// Makes the result of a finished pass the present generation.
    fn commit_pass(&mut self);
}
