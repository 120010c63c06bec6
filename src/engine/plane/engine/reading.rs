//! Reads an unbounded world: from its grid while it has one, and otherwise from its tree.

use super::{PlaneEngine, Stepping};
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
        let bounds = tree.bounds().as_ref().map(BigRect::near);
        match (tree.population().to_u64(), bounds) {
            (Some(population), None | Some(Some(_))) => {
                Ok(Tally { population, hashes: tree.digest().halves(), bounds: bounds.flatten() })
            }
            _ => Err(Error::Limit(
                "the pattern is past the limit for this: 2^64 cells, within 2^60 of the centre"
                    .into(),
            )),
        }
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
        let Some(previous) = self.previous else { return Ok(Turnover::default()) };
        self.hashlife.abandon_collection();
        self.flush()?.turnover_since(previous)
    }

    fn unbounded(&mut self) -> Option<&mut dyn UnboundedReader> {
        Some(self)
    }

    fn partition(&self) -> Partition {
        match &self.stepping {
            Stepping::Dense(_, grid) => grid.partition(),
            _ => Partition::default(),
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
