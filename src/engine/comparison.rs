//! Compares an engine with another, cell for cell.

use super::cpu::CpuEngine;
use super::{CellReader, Engine, EngineExt, GridSpec};
use crate::grid::{Blocks, Cells, Fill, Point, Rect, Soup};
use crate::util::threads;
use crate::{Error, Result};

/// The first cell in reading order on which two engines disagree.
pub fn first_difference(
    one: &mut dyn CellReader,
    other: &mut dyn CellReader,
) -> Result<Option<Point>> {
    for band in one.world().space.rect().bands() {
        let (ones, others) = threads::join(|| one.read(band), || other.read(band));
        if let Some(at) = ones?.first_difference(&others?) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// The density of the soup that a [`Comparison`] steps.
const SOUP_DENSITY: f64 = 0.4;

/// The side of the blocks whose counts are compared.
const BLOCK_SIDE: u32 = 16;

/// One soup on an engine and on the CPU engine, which checks it. Any difference between them is an
/// error.
pub struct Comparison<'a> {
    grid: GridSpec,
    engine: &'a mut dyn Engine,
    checker: CpuEngine,
    /// The generations that both have been stepped.
    generation: u32,
}

impl<'a> Comparison<'a> {
    /// Replaces the engine's cells by the soup. The middle half of its columns is left empty, so
    /// that the engine has something to skip.
    pub fn new(engine: &'a mut dyn Engine) -> Result<Self> {
        let grid = engine.world().require_a_grid()?;
        let GridSpec { size, rule, .. } = grid;
        let mut checker = CpuEngine::new(grid)?;
        let middle = Rect::centred((size.width() / 2).into(), size.height().into());
        for engine in [&mut *engine, &mut checker] {
            engine.fill_random(&Soup::new(size, Fill::Density(SOUP_DENSITY), 1)?)?;
            engine.write(&Cells::new(middle, rule.layers()))?;
        }
        let mut comparison = Self { grid, engine, checker, generation: 0 };
        comparison.compare_cells()?;
        Ok(comparison)
    }

    /// Steps both, and compares every cell.
    pub fn step(&mut self, generations: u32) -> Result<()> {
        self.engine.step(generations.into())?;
        self.checker.step(generations.into())?;
        self.generation += generations;
        self.compare_cells()
    }

    /// Steps one generation, and compares all that an engine can count.
    pub fn compare_counts(&mut self) -> Result<()> {
        self.step(1)?;
        let Self { engine, checker, .. } = self;
        let blocks = Blocks::over(engine.world().space.rect(), BLOCK_SIDE);
        let counts = [
            ("the digest", engine.tally()? == checker.tally()?),
            ("the population", engine.population()? == checker.population()?),
            ("the count of births and deaths", engine.turnover()? == checker.turnover()?),
            ("a block's count", engine.count_blocks(blocks)? == checker.count_blocks(blocks)?),
        ];
        match counts.into_iter().find(|&(_, agrees)| !agrees) {
            Some((what, _)) => Err(self.wrong(what)),
            None => Ok(()),
        }
    }

    fn compare_cells(&mut self) -> Result<()> {
        match first_difference(self.engine, &mut self.checker)? {
            Some(at) => Err(self.wrong(&format!("cell {at}"))),
            None => Ok(()),
        }
    }

    /// The error for a difference in `what`.
    fn wrong(&self, what: &str) -> Error {
        let GridSpec { size, edges, rule, .. } = self.grid;
        let generation = self.generation;
        let aged = rule.max_age().map_or(String::new(), |age| format!(" and maximum age {age}"));
        Error::Mismatch(format!(
            "{what} is wrong at generation {generation} of {size}, with {edges} edges, under {rule}{aged}"
        ))
    }
}
