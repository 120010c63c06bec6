//! One slab of a world.
//!
//! A slab's engine knows only a grid of the slab's own size, which is centred on (0, 0) as every
//! grid is. The methods here take and give the coordinates of the whole world.

use crate::Result;
use crate::engine::slab_engine::SlabEngine;
use crate::grid::{Blocks, Cells, Point, Rect, Tally};
use crate::util::threads::prelude::*;

pub struct Slab {
    /// Its own rows in the world.
    pub rect: Rect,
    /// The number of the device that it is on.
    pub device: usize,
    pub engine: Box<dyn SlabEngine>,
}

impl Slab {
    /// What is added to a point of the world to give the engine's.
    fn offset_to_engine(&self) -> Point {
        Point { x: 0, y: self.engine.world().space.rect().top - self.rect.top }
    }

    /// A rectangle of the world, in the engine's coordinates.
    fn rect_in_engine(&self, rect: Rect) -> Rect {
        rect.shifted(self.offset_to_engine())
    }

    /// A rectangle of the engine's, in the world's coordinates.
    fn rect_in_world(&self, rect: Rect) -> Rect {
        rect.shifted(Point { x: 0, y: -self.offset_to_engine().y })
    }

    /// Writes those of the cells that lie in this slab.
    pub fn write(&mut self, cells: &Cells) -> Result<()> {
        let Some(own) = cells.rect().intersection(self.rect) else { return Ok(()) };
        let corner = self.rect_in_engine(own).corner();
        self.engine.write(&cells.cropped(own).moved_to(corner))
    }

    pub fn tally(&mut self) -> Result<Tally> {
        let tally = self.engine.tally()?;
        Ok(Tally { bounds: tally.bounds.map(|bounds| self.rect_in_world(bounds)), ..tally })
    }

    pub fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(self.engine.occupied_rects()?.into_iter().map(|rect| self.rect_in_world(rect)).collect())
    }

    /// Adds the live cells that it has of each block to that block's count.
    pub fn add_block_counts(&mut self, blocks: Blocks, counts: &mut [u64]) -> Result<()> {
        if self.rect.intersection(blocks.rect()).is_none() {
            return Ok(());
        }
        let corner = self.rect_in_engine(blocks.rect()).corner();
        let own = self.engine.count_blocks(Blocks { corner, ..blocks })?;
        counts.iter_mut().zip(own).for_each(|(count, own)| *count += own);
        Ok(())
    }
}

/// The cells of a rectangle, from the slabs that have parts of it. Cells that no slab has are dead.
pub fn read_across(slabs: &mut [Slab], rect: Rect, layers: usize) -> Result<Cells> {
    let mut cells = Cells::new(rect, layers);
    for slab in slabs {
        if let Some(own) = rect.intersection(slab.rect) {
            let in_engine = slab.rect_in_engine(own);
            cells.paste(&slab.engine.read(in_engine)?.moved_to(own.corner()));
        }
    }
    Ok(cells)
}

/// Calls `ask` on every slab, in parallel, and returns the answers in order.
pub fn ask_each<T: Send>(
    slabs: &mut [Slab],
    ask: impl Fn(&mut Slab) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    slabs.par_iter_mut().with_max_len(1).map(ask).collect()
}
