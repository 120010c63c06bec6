//! The interface of every engine.

use std::time::Duration;

use super::reader::CellReader;
use super::snapshot::{Capture, Snapshot};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Kept, Soup};
use crate::{Count, Result};

/// The budget for [`Engine::advance`] where only signals and progress bars wait for it to return.
pub const TIME_SLICE: Duration = Duration::from_millis(100);

/// Holds a world's cells, which are all dead at first, and steps them.
pub trait Engine: CellReader {
    /// Says which generation the cells are of. On the plane, that decides the background.
    fn set_generation(&mut self, _generation: &Count) {}

    /// As [`CellReader::tree`], to be changed.
    fn tree_mut(&mut self) -> Result<Option<&mut Quadtree>> {
        Ok(None)
    }

    /// Kills every cell.
    fn clear(&mut self) -> Result<()>;

    /// Replaces every cell by the soup's.
    fn fill_random(&mut self, soup: &Soup) -> Result<()>;

    /// Replaces the cells of a rectangle that lies within [`Space::rect`](crate::grid::Space::rect).
    fn write(&mut self, cells: &Cells) -> Result<()>;

    /// Replaces the cells of any rectangle, across edges too. Where there is no cell, none is written.
    fn write_around(&mut self, cells: &Cells) -> Result<()> {
        self.world().space.scatter(cells, |piece| self.write(piece))
    }

    /// As [`Engine::write_around`], for cells whose coordinates are counted from `origin`.
    fn write_from(&mut self, origin: &BigPoint, cells: Cells) -> Result<()> {
        let space = self.world().space;
        let (far, near) = space.far_and_near(origin);
        let cells = cells.moved_by(near);
        let tree = if far == BigPoint::ORIGIN { None } else { self.tree_mut()? };
        let Some(tree) = tree else { return self.write_around(&cells) };
        space.scatter(&cells, |piece| {
            tree.write(&far, piece);
            Ok(())
        })
    }

    /// A copy of the cells, if the memory has room for one.
    fn snapshot(&mut self) -> Result<Snapshot> {
        Capture::new(self)?.finish(self)
    }

    /// Replaces every cell by the snapshot's.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.clear()?;
        if let Some((tree, saved)) = self.tree_mut()?.zip(snapshot.tree.as_ref()) {
            tree.copy_from(saved, Kept::Layers(saved.store.layers()));
        }
        snapshot.pieces().iter().try_for_each(|piece| self.write(piece))
    }

    /// Compiles and allocates what this many generations will need, so that timings can exclude it.
    fn prepare(&mut self, generations: u64) -> Result<()>;

    /// Works towards at most this many generations, for no longer than about `budget`, and returns
    /// how many it completed. On a very large world that may be none: the next call then goes on
    /// with the same work, and reads see the earlier generation. So a caller interrupts stepping by
    /// not calling again.
    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64>;

    /// As [`Engine::advance`], for any number of generations.
    fn advance_by(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        self.advance(generations.saturating_u64(), budget).map(Count::from)
    }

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

    /// As [`Engine::step`], calling `progress` with the generations done after each time slice.
    fn step_reporting(&mut self, generations: u64, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let mut done = 0;
        while done < generations {
            done += self.advance(generations - done, TIME_SLICE)?;
            progress(done);
        }
        self.finish()
    }
}
