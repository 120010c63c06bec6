//! Steps and edits an unbounded world.

use std::time::Duration;

use super::{PlaneEngine, Stepping};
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

    /// Works on one step of the chosen algorithm, and returns the generations that it completed.
    fn advance_once(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        let (start, patches) = (Instant::now(), self.hashlife.patches);
        self.choose(most)?;
        let needs_the_root = *most == 1 && !self.grid_counts_turnover();
        let before = if needs_the_root { Some(self.flush()?.root()) } else { None };
        let done = self.step_once(most, deadline)?;
        self.chooser.record(start.elapsed(), &done, self.hashlife.patches - patches);
        if !done.is_zero() {
            self.previous = before;
            self.background = self.background.after(self.world.rule, &done);
        }
        Ok(done)
    }

    fn step_once(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        if matches!(&self.stepping, Stepping::Sparse(sparse) if sparse.has_stale_tiles()) {
            self.flush()?;
        }
        if !matches!(self.stepping, Stepping::InTheTree) && !self.collect_garbage(deadline)? {
            return Ok(Count::ZERO);
        }
        match &mut self.stepping {
            Stepping::InTheTree => {
                let stepper = self.stepper();
                self.previous = None;
                self.hashlife.advance(&mut self.tree, &stepper, most, self.background, deadline)
            }
            Stepping::Sparse(sparse) => Ok(sparse.advance(most, self.background, Some(deadline))),
            // An empty world stays empty, however far it goes.
            Stepping::Dense(_, grid) if !grid.is_dirty() && self.tree.is_empty() && *most != 1 => {
                Ok(most.clone())
            }
            Stepping::Dense(_, grid) => {
                let budget = deadline.saturating_duration_since(Instant::now());
                grid.advance(most.saturating_u64(), budget).map(Count::from)
            }
        }
    }

    /// Under birth on zero, a grid would count the background's births and deaths too.
    pub(super) fn grid_counts_turnover(&mut self) -> bool {
        self.grid().is_some() && !self.world.rule.births_on_zero()
    }
}

impl Engine for PlaneEngine {
    fn clear(&mut self) -> Result<()> {
        self.stepping = Stepping::InTheTree;
        self.edit()?.set_root(Root::EMPTY);
        Ok(())
    }

    /// The soup is a patch of its own size, in the middle.
    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.clear()?;
        let layers = self.world.rule.layers();
        for band in soup.size().rect().bands() {
            self.write(&Cells::from_bands(band, layers, |rows| soup.cells(rows, layers)))?;
        }
        Ok(())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        if !self.grid().map_or(Ok(false), |grid| grid.try_write(cells))? {
            self.edit()?.write(&BigPoint::ORIGIN, cells);
        }
        Ok(())
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        match self.algorithm {
            _ if generations == 0 => {}
            AlgorithmChoice::Dense(_) => {
                self.choose(&generations.into())?;
                self.grid().map_or(Ok(()), |grid| grid.engine().prepare(generations))?;
            }
            _ if self.world.needs_a_dense_engine() => {}
            AlgorithmChoice::Hashlife | AlgorithmChoice::Sparse | AlgorithmChoice::Auto(_) => {
                _ = self.stepper()
            }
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
        if generations.saturating_u64() >= LONG_RUN
            && !matches!(self.algorithm, AlgorithmChoice::Dense(_))
        {
            threads::scope(|_| self.advance_until(generations, deadline))
        } else {
            self.advance_until(generations, deadline)
        }
    }
}
