//! What every engine implements, to be written and stepped.
//!
//! Calls that are built from these, such as snapshots, are in [`EngineExt`](super::EngineExt).

use std::time::Duration;

use super::counts::{Counting, GenerationCounts};
use super::reader::CellReader;
use crate::grid::quadtree::Quadtree;
use crate::grid::{Cells, Soup};
use crate::{Count, Result};

/// The budget for [`Engine::advance`] where only signals and progress bars wait for it to return.
pub const TIME_SLICE: Duration = Duration::from_millis(100);

/// Holds a world's cells, which are all dead at first, and steps them.
pub trait Engine: CellReader {
    /// Kills every cell.
    fn clear(&mut self) -> Result<()>;

    /// Replaces every cell by the soup's.
    fn fill_random(&mut self, soup: &Soup) -> Result<()>;

    /// Replaces the cells of a rectangle that lies within
    /// [`Space::rect`](crate::grid::Space::rect).
    fn write(&mut self, cells: &Cells) -> Result<()>;

    /// Compiles and allocates what this many generations will need, so that timings can exclude it.
    fn prepare(&mut self, generations: u64) -> Result<()>;

    /// Works towards at most this many generations, for no longer than about `budget`, and returns
    /// how many it completed. On a very large world that may be none: the next call then goes on
    /// with the same work, and reads see the earlier generation. So a caller interrupts stepping by
    /// not calling again.
    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64>;

    /// Waits until the work that was asked for is done. Only a GPU works on after a call returns.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Makes it step every cell from now on, so that a benchmark can time it without skipping.
    fn stop_skipping(&mut self) {}

    /// Makes it count every generation from now on, within its passes, and returns whether it can. That
    /// is several times quicker than stopping at each generation to count it.
    fn start_counting(&mut self, _: Counting) -> Result<bool> {
        Ok(false)
    }

    /// The counts of the generations that it has stepped since the last call, in order.
    fn take_counts(&mut self) -> Result<Vec<GenerationCounts>> {
        Ok(Vec::new())
    }

    /// The edits and steps beyond the reach of 64 bits. It is `Some` exactly if the world is
    /// unbounded.
    fn unbounded_mut(&mut self) -> Option<&mut dyn UnboundedEngine> {
        None
    }
}

/// What only the engine of an unbounded world can do.
pub trait UnboundedEngine {
    /// Sets the background to the one that the rule has at this generation.
    fn set_background(&mut self, generation: &Count);

    /// All the cells, to be changed.
    fn quadtree_mut(&mut self) -> Result<&mut Quadtree>;

    /// Steps under the contract of [`Engine::advance`], but towards any number of generations.
    fn advance_far(&mut self, generations: &Count, budget: Duration) -> Result<Count>;
}
