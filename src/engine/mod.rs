//! The engines, which hold a world's cells and step them, and the reference that checks them.

mod backend;
#[cfg(feature = "mpi")]
pub mod cluster;
pub mod cpu;
pub mod gpu;
mod part;
pub mod reference;
mod slabs;
mod store;
mod tiling;

#[cfg(test)]
mod tests;

use crate::Result;
use crate::grid::{Blocks, Cells, Edges, Rect, Size, Soup, Tally, Turnover};
use crate::rule::Rule;
pub use backend::{Backend, EngineKind};
pub use part::Part;

/// All that is fixed about a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldSpec {
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
}

/// A world's cells, somewhere. They are all dead at first.
pub trait Engine: Send {
    fn world(&self) -> WorldSpec;

    /// Replaces every cell by the soup's.
    fn fill_random(&mut self, soup: &Soup) -> Result<()>;

    /// The cells of a rectangle on the grid.
    fn read(&mut self, rect: Rect) -> Result<Cells>;

    /// Replaces the cells of a rectangle on the grid.
    fn write(&mut self, cells: &Cells) -> Result<()>;

    /// The population, the digest's sums and the bounds.
    fn tally(&mut self) -> Result<Tally>;

    /// The population alone, which may be quicker.
    fn population(&mut self) -> Result<u64> {
        Ok(self.tally()?.population)
    }

    /// The births and deaths of the last generation, straight after a step of one.
    fn turnover(&mut self) -> Result<Turnover>;

    /// The live cells in each block. What lies past the grid counts for nothing.
    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        count_by_reading(self, blocks)
    }

    /// Compiles and allocates what this many generations will need, so that a clock can leave it out.
    fn prepare(&mut self, generations: u64) -> Result<()>;

    /// Does a time slice of work towards at most this many generations, and says how many it
    /// completed. On a vast world that may be none: reads then still see the earlier generation.
    fn advance(&mut self, generations: u64) -> Result<u64>;

    /// Makes it step every cell from now on, so that a benchmark can time it without skipping.
    fn stop_skipping(&mut self) {}

    /// Waits until the work that was asked for is done.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Steps exactly this many generations, and waits for them.
    fn step(&mut self, generations: u64) -> Result<()> {
        self.step_reporting(generations, &mut |_| {})
    }

    /// The same, telling `progress` the generations done after each time slice.
    fn step_reporting(&mut self, generations: u64, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let mut done = 0;
        while done < generations {
            done += self.advance(generations - done)?;
            progress(done);
        }
        self.finish()
    }

    /// The cells of any rectangle: past the grid they repeat on a torus, and are otherwise dead.
    fn read_around(&mut self, rect: Rect) -> Result<Cells> {
        let WorldSpec { size, edges, rule } = self.world();
        let mut cells = Cells::new(rect, rule.planes());
        for (piece, corner) in size.pieces(rect, edges) {
            cells.paste(&self.read(piece)?.moved_to(corner));
        }
        Ok(cells)
    }

    /// Replaces the cells of any rectangle. What lies past dead edges is dropped.
    fn write_around(&mut self, cells: &Cells) -> Result<()> {
        let WorldSpec { size, edges, rule } = self.world();
        size.pieces(cells.rect(), edges).into_iter().try_for_each(|(piece, corner)| {
            let mut part = Cells::new(Rect::new(corner, piece.width, piece.height), rule.planes());
            part.paste(cells);
            self.write(&part.moved_to(piece.corner()))
        })
    }

    /// The first row of each of its slabs.
    fn slabs(&self) -> Vec<u32> {
        vec![0]
    }

    /// Those of its slabs that are on a GPU here, and so can be drawn.
    fn on_gpu(&self) -> Vec<&gpu::GpuEngine> {
        Vec::new()
    }
}

/// The way to count blocks that serves for any engine and any blocks.
fn count_by_reading(engine: &mut (impl Engine + ?Sized), blocks: Blocks) -> Result<Vec<u64>> {
    let mut counts = vec![0; blocks.count()];
    let on_grid = blocks.rect().intersection(engine.world().size.rect());
    for band in on_grid.into_iter().flat_map(Rect::bands) {
        blocks.add(&engine.read(band)?, &mut counts);
    }
    Ok(counts)
}
