//! Reads an unbounded world: from its grid while it has one, and otherwise from its tree.

use super::{PlaneEngine, WorkingCopy};
use crate::engine::{CellReader, CellReaderExt, Partition, PlacedGrid, UnboundedReader, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, BigRect, Cells, Rect, Tally, Turnover};
use crate::{Error, Result};

impl CellReader for PlaneEngine {
    fn world(&self) -> WorldSpec {
        self.world
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        match self.grid().filter(|grid| grid.is_dirty()) {
            Some(grid) => grid.read(rect),
            None => Ok(self.flush()?.read(&BigPoint::ORIGIN, rect)),
        }
    }

    fn tally(&mut self) -> Result<Tally> {
        let tree = self.flush()?;
        let too_large = || {
            Error::Limit(
                "the pattern is past the limit for this: 2^64 cells, within 2^60 of the centre"
                    .into(),
            )
        };
        let population = tree.population().to_u64().ok_or_else(too_large)?;
        let bounds = match tree.bounds() {
            Some(bounds) => Some(bounds.near().ok_or_else(too_large)?),
            None => None,
        };
        Ok(Tally { population, hashes: tree.digest().halves(), bounds })
    }

    fn population(&mut self) -> Result<u64> {
        let population = self.exact_population()?;
        population.to_u64().ok_or_else(|| {
            Error::Limit(format!("the population, {}, is past 64 bits", population.brief()))
        })
    }

    fn bounds(&mut self) -> Result<Option<BigRect>> {
        match self.placed_grid() {
            Some(grid) => Ok(grid.cells.bounds()?.map(|bounds| bounds.shifted(grid.origin))),
            None => Ok(self.flush()?.bounds()),
        }
    }

    /// Rectangles that are too far out for 64-bit coordinates are left out.
    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        let (region, origin) = self.flush()?.region()?;
        Ok(region.rects().filter_map(|rect| BigRect::from(rect).shifted(&origin).near()).collect())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        if self.grid_counts_turnover()
            && let Some(grid) = self.grid()
        {
            return grid.engine().turnover();
        }
        let Some(previous_root) = self.previous_root else { return Ok(Turnover::default()) };
        // Comparing the two roots may add nodes, to bring them to one level.
        self.hashlife.abandon_collection();
        self.flush()?.turnover_since(previous_root)
    }

    fn unbounded(&mut self) -> Option<&mut dyn UnboundedReader> {
        Some(self)
    }

    fn partition(&self) -> Partition {
        match &self.working_copy {
            WorkingCopy::Dense(_, grid) => grid.partition(),
            WorkingCopy::None | WorkingCopy::Sparse(_) => Partition::default(),
        }
    }
}

impl UnboundedReader for PlaneEngine {
    fn quadtree(&mut self) -> Result<&Quadtree> {
        Ok(self.flush()?)
    }

    fn placed_grid(&mut self) -> Option<PlacedGrid<'_>> {
        self.grid()?.placed()
    }
}
