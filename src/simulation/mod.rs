//! A world in an engine, with its generation. Every change to the cells goes through it.

mod copy;
pub mod fields;
mod pattern_loader;
mod resolve;
mod save;
mod setup;
mod start;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::engine::{Backend, CellReader, Engine, EngineSelector, Snapshot, WorldSpec};
use crate::grid::{Cell, Cells, Digest, Edges, Point, Rect, Size};
use crate::pattern::Output;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Error, Result};
pub use copy::WorldCopy;
pub use save::SaveData;
pub use setup::Setup;
pub use start::{Content, Start};

/// Names one state of one simulation's cells. No other state, of any simulation, has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A world that can be stepped, read, changed and saved. [`Setup::build`] makes one.
pub struct Simulation {
    engine: Box<dyn Engine>,
    backend: Arc<dyn Backend>,
    start: Start,
    generation: u64,
    revision: Revision,
}

/// The public API.
impl Simulation {
    /// The grid's width and height.
    pub fn size(&self) -> Size {
        self.world().size
    }

    /// What lies past the grid.
    pub fn edges(&self) -> Edges {
        self.world().edges
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.world().rule
    }

    /// The seed, if the world began as a soup.
    pub fn seed(&self) -> Option<u64> {
        self.start.seed
    }

    /// The present generation.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// What had to be assumed or passed over in making the world, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.start.notes
    }

    /// Steps this many generations.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.generation_after(generations)?;
        let (first, mut done) = (self.generation, 0);
        let stepped = self.change().step_reporting(generations, &mut |so_far| done = so_far);
        self.generation = first + done;
        stepped.map_err(Error::into_public)
    }

    /// The cells that are not dead. Dying ones count.
    pub fn population(&mut self) -> Result<u64> {
        self.engine.population().map_err(Error::into_public)
    }

    /// A fingerprint of the size and the cells.
    pub fn digest(&mut self) -> Result<Digest> {
        Ok(self.engine.tally().map_err(Error::into_public)?.digest(self.size()))
    }

    /// One cell. A torus takes any coordinates, and past dead edges all cells are dead.
    ///
    /// ```
    /// # use teralife::{EngineKind, Setup};
    /// let mut life = Setup::new().pattern("block").max_age(10).engine(EngineKind::Cpu).build()?;
    /// life.step(9)?;
    /// assert_eq!(life.cell(0, 0)?.age(), 10);
    /// life.step(1)?;
    /// assert!(!life.cell(0, 0)?.is_alive());
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn cell(&mut self, x: i64, y: i64) -> Result<Cell> {
        let Some(at) = self.world().topology().cell_at(Point { x, y }) else {
            return Ok(Cell::DEAD);
        };
        Ok(self.engine.read(Rect::new(at, 1, 1)).map_err(Error::into_public)?.get(at))
    }

    /// How many of a cell's neighbours are alive, of the eight, six or four that the rule counts.
    ///
    /// ```
    /// # use teralife::{EngineKind, Setup};
    /// let mut life = Setup::new().pattern("blinker").engine(EngineKind::Cpu).build()?;
    /// assert_eq!((life.neighbours(0, 0)?, life.neighbours(0, 1)?), (2, 3));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn neighbours(&mut self, x: i64, y: i64) -> Result<usize> {
        let Some(at) = self.world().topology().cell_at(Point { x, y }) else { return Ok(0) };
        let cells =
            self.engine.read_around(Rect::new(at, 1, 1).grown(1)).map_err(Error::into_public)?;
        Ok(self.rule().neighbours(cells.block(at)))
    }

    /// Puts a cell in one of the rule's states. A live one has age 1.
    pub fn set_cell(&mut self, x: i64, y: i64, cell: Cell) -> Result<()> {
        let Some(at) = self.world().topology().cell_at(Point { x, y }) else {
            refuse!("({x}, {y}) is outside the {} world", self.size());
        };
        if u16::from(cell.state()) >= self.rule().states() {
            refuse!("{} has no state {}", self.rule(), cell.state());
        }
        let mut cells = Cells::new(Rect::new(at, 1, 1), self.rule().planes());
        cells.set(at, Cell::from_state(cell.state()));
        self.write(&cells).map_err(Error::into_public)
    }

    /// Saves the world in the format that the file's name asks for, replacing the file atomically.
    /// Returns a note on what that format does not hold, if anything.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Option<String>> {
        Output::new(path.as_ref())
            .and_then(|output| self.save_to(&output))
            .map_err(Error::into_public)
    }
}

/// Making and reading.
impl Simulation {
    pub(crate) fn new(start: Start, backend: Arc<dyn Backend>) -> Result<Self> {
        let mut simulation = Self::empty(start, backend)?;
        simulation.start.load(&mut *simulation.engine)?;
        Ok(simulation)
    }

    /// On the engine that a selector gives it, with a note if that is not the one to be expected.
    pub(crate) fn selected(mut start: Start, selector: &EngineSelector) -> Result<Self> {
        let backend = selector.select(start.world)?;
        start.notes.extend(selector.note(start.world, &*backend));
        Self::new(start, backend)
    }

    /// With every cell dead, until it is restarted or restored.
    pub(crate) fn empty(start: Start, backend: Arc<dyn Backend>) -> Result<Self> {
        let engine = backend.engine(start.world)?;
        Ok(Self { engine, backend, generation: start.generation, start, revision: Revision::new() })
    }

    pub(crate) fn world(&self) -> WorldSpec {
        self.start.world
    }

    pub(crate) fn start(&self) -> &Start {
        &self.start
    }

    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.backend
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn cells(&mut self) -> &mut dyn CellReader {
        &mut *self.engine
    }

    pub(crate) fn snapshot(&mut self) -> Result<Snapshot> {
        self.engine.snapshot()
    }

    pub(crate) fn save_to(&mut self, output: &Output) -> Result<Option<String>> {
        self.with_save_data(|data| data.save(output))
    }

    pub(crate) fn with_save_data<T>(
        &mut self,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        SaveData::of(&mut *self.engine, &self.start, self.generation, save)
    }

    /// The generation after so many more, if it can be counted.
    pub(crate) fn generation_after(&self, generations: u64) -> Result<u64> {
        let limit = || Error::Limit(format!("the generation would pass the limit of {}", u64::MAX));
        self.generation.checked_add(generations).ok_or_else(limit)
    }
}

/// Changing.
impl Simulation {
    /// The engine, to be changed.
    fn change(&mut self) -> &mut dyn Engine {
        self.revision = Revision::new();
        &mut *self.engine
    }

    /// As [`Engine::write_around`].
    pub(crate) fn write(&mut self, cells: &Cells) -> Result<()> {
        self.change().write_around(cells)
    }

    /// Kills every cell, and calls that this generation.
    pub(crate) fn clear(&mut self, generation: u64) -> Result<()> {
        self.generation = generation;
        self.change().clear()
    }

    /// Goes to a snapshot that was taken at this generation.
    pub(crate) fn restore(&mut self, generation: u64, snapshot: &Snapshot) -> Result<()> {
        self.generation = generation;
        self.change().restore(snapshot)
    }

    /// Goes back to the first generation.
    pub(crate) fn restart(&mut self) -> Result<()> {
        (self.generation, self.revision) = (self.start.generation, Revision::new());
        self.start.reload(&mut *self.engine)
    }

    /// Lets go of the file or the text that the world came from. It can then not be restarted.
    pub(crate) fn forget_first_cells(&mut self) {
        self.start.content = Content::Snapshot { snapshot: Arc::default(), planes: 1 };
    }

    /// As [`Engine::prepare`].
    pub(crate) fn prepare(&mut self, generations: u64) -> Result<()> {
        self.engine.prepare(generations)
    }

    /// As [`Engine::advance`]. It stops at the last generation that can be counted.
    pub(crate) fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        self.look_ahead(generations.min(u64::MAX - self.generation), budget)
    }

    /// The same, even past that generation. The count then stops there, and is untrue until a
    /// snapshot is restored.
    pub(crate) fn look_ahead(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        let done = self.engine.advance(generations, budget)?;
        if done > 0 {
            (self.generation, self.revision) =
                (self.generation.saturating_add(done), Revision::new());
        }
        Ok(done)
    }

    /// As [`Engine::finish`].
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }
}
