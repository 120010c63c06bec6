//! Steps and edits an unbounded world.

use std::time::Duration;

use super::{PlaneEngine, WorkingCopy};
use crate::engine::plane::algorithm::AlgorithmChoice;
use crate::engine::plane::background::Background;
use crate::engine::{Engine, UnboundedEngine};
use crate::grid::quadtree::{Quadtree, Root};
use crate::grid::{BigPoint, Cells, Soup};
use crate::util::threads;
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// From this many generations on, stepping moves to a thread of the pool. From any other thread,
/// each pass would have to wake the pool and then sleep.
const LONG_RUN: u64 = 256;

impl PlaneEngine {
    /// Takes steps until all the generations are done or the deadline has passed, and returns the
    /// generations that it completed.
    fn advance_until(&mut self, generations: &Count, deadline: Instant) -> Result<Count> {
        let mut left = generations.clone();
        while !left.is_zero() {
            match self.advance_once(&left, deadline) {
                Ok(done) => left = &left - &done,
                // The generations so far must be counted. The next call meets the limit again.
                Err(error) if matches!(error.cause(), Error::Limit(_)) && left < *generations => {
                    break;
                }
                Err(error) => return Err(error),
            }
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(generations - &left)
    }

    /// Chooses an algorithm, and works on one step of at most `most` generations. Returns the generations
    /// that it completed.
    fn advance_once(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        let start = Instant::now();
        let updates_before = self.hashlife.cell_updates();
        self.ready_an_algorithm(most)?;
        // Births and deaths can be asked for after a single generation, and are found from the old root.
        let needs_the_root = *most == 1 && !self.grid_counts_turnover();
        let root_before = if needs_the_root { Some(self.flush()?.root()) } else { None };
        let done = self.step_once(most, deadline)?;
        self.chooser.record(start.elapsed(), &done, self.hashlife.cell_updates() - updates_before);
        if !done.is_zero() {
            self.previous_root = root_before;
            self.background = self.background.after(self.world.rule, &done);
        }
        Ok(done)
    }

    /// Works on one step wherever the cells now are, and returns the generations that it completed.
    fn step_once(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        if let WorkingCopy::Sparse(sparse) = &self.working_copy
            && sparse.has_stale_tiles()
        {
            self.flush()?;
        }
        // Hashlife collects for itself, whenever its tables fill.
        if !matches!(self.working_copy, WorkingCopy::None) {
            let is_collected = self.collect_garbage(deadline)?;
            if !is_collected {
                return Ok(Count::ZERO);
            }
        }
        match &mut self.working_copy {
            WorkingCopy::None => {
                let stepper = self.stepper();
                self.previous_root = None;
                self.hashlife.advance(&mut self.tree, &stepper, most, self.background, deadline)
            }
            WorkingCopy::Sparse(sparse) => {
                Ok(sparse.advance(most, self.background, Some(deadline)))
            }
            WorkingCopy::Dense(_, grid) => {
                // An empty world stays empty, however far it goes. A single generation is still stepped,
                // so that the grid has births and deaths to report.
                let is_empty = !grid.is_dirty() && self.tree.is_empty();
                if is_empty && *most != 1 {
                    return Ok(most.clone());
                }
                let budget = deadline.saturating_duration_since(Instant::now());
                grid.advance(most.saturating_u64(), budget).map(Count::from)
            }
        }
    }

    /// Whether the cells are in a grid whose own count of births and deaths is the world's. Under birth
    /// on zero it is not, since the grid would count the background's too.
    pub(super) fn grid_counts_turnover(&mut self) -> bool {
        self.grid().is_some() && !self.world.rule.births_on_zero()
    }
}

impl Engine for PlaneEngine {
    fn clear(&mut self) -> Result<()> {
        self.working_copy = WorkingCopy::None;
        self.edit()?.set_root(Root::EMPTY);
        Ok(())
    }

    /// The soup fills a rectangle of its own size, in the middle of the world.
    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.clear()?;
        let layers = self.world.rule.layers();
        for band in soup.size().rect().bands() {
            self.write(&Cells::from_bands(band, layers, |rows| soup.cells(rows, layers)))?;
        }
        Ok(())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        let is_written = match self.grid() {
            Some(grid) => grid.try_write(cells)?,
            None => false,
        };
        if !is_written {
            self.edit()?.write(&BigPoint::ORIGIN, cells);
        }
        Ok(())
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        if matches!(self.algorithm, AlgorithmChoice::Dense(_)) {
            self.ready_an_algorithm(&generations.into())?;
            if let Some(grid) = self.grid() {
                grid.engine().prepare(generations)?;
            }
        } else if !self.world.needs_a_dense_engine() {
            // Making the stepper compiles the rule.
            self.stepper();
        }
        Ok(())
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        self.advance_far(&generations.into(), budget).map(|done| done.saturating_u64())
    }

    fn finish(&mut self) -> Result<()> {
        self.grid().map_or(Ok(()), |grid| grid.engine().finish())
    }

    fn unbounded_mut(&mut self) -> Option<&mut dyn UnboundedEngine> {
        Some(self)
    }
}

impl UnboundedEngine for PlaneEngine {
    fn set_background(&mut self, generation: &Count) {
        self.background = Background::at(self.world.rule, generation);
    }

    fn quadtree_mut(&mut self) -> Result<&mut Quadtree> {
        self.edit()
    }

    fn advance_far(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let deadline = Instant::now() + budget;
        let is_long = generations.saturating_u64() >= LONG_RUN;
        let is_always_dense = matches!(self.algorithm, AlgorithmChoice::Dense(_));
        if is_long && !is_always_dense {
            threads::scope(|_| self.advance_until(generations, deadline))
        } else {
            self.advance_until(generations, deadline)
        }
    }
}
