//! A world in an engine, with its generation. Every change to the cells goes through it.

mod copy;
mod edge_watch;
pub mod fields;
mod pattern_loader;
mod regions;
mod resolve;
mod save;
mod setup;
mod start;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::analysis::{Census, Identification, SparsePattern};
use crate::engine::{
    Backend, CellReader, Engine, EngineSelector, Selected, Snapshot, TIME_SLICE, WorldSpec,
};
use crate::grid::{BigPoint, Cell, Cells, DefaultGrid, Digest, Edges, Point, Rect, Size};
use crate::pattern::{Metadata, Output};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};
pub use copy::WorldCopy;
use edge_watch::EdgeWatch;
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
    generation: Count,
    revision: Revision,
    /// Only on a default grid.
    edge_watch: Option<EdgeWatch>,
}

/// The public API.
impl Simulation {
    /// The grid's width and height, or [`Size::PLANE`].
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

    /// The present generation, or `u64::MAX` if the plane has gone past that.
    pub fn generation(&self) -> u64 {
        self.generation.saturating_u64()
    }

    /// The present generation, however large.
    pub fn exact_generation(&self) -> &Count {
        &self.generation
    }

    /// What had to be assumed or passed over in making the world, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.start.notes
    }

    /// Steps this many generations.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_by(&generations.into())
    }

    /// Steps any number of generations. A grid goes up to generation 2^64 - 1, and the plane to 2^10000.
    ///
    /// ```
    /// # use teralife::{Edges, Setup};
    /// let mut life = Setup::new().pattern("gosper-gun").edges(Edges::None).build()?;
    /// life.step_by(&"3e30".parse()?)?;
    /// assert_eq!(life.exact_population()?.to_string(), "500000000000000000000000000036");
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn step_by(&mut self, generations: &Count) -> Result<()> {
        self.step_with(generations, |_| ControlFlow::Continue(()))
    }

    /// The same, with a call after each time slice of about a tenth of a second. The callback can
    /// look at the world, and can stop it at the generation that it has reached.
    ///
    /// ```
    /// # use std::ops::ControlFlow;
    /// # use teralife::{EngineKind, Setup, Size};
    /// let mut life = Setup::new().size(Size::new(256, 256)?).engine(EngineKind::Cpu).build()?;
    /// life.step_with(&u64::MAX.into(), |life| match life.generation() < 100 {
    ///     true => ControlFlow::Continue(()),
    ///     false => ControlFlow::Break(()),
    /// })?;
    /// assert!(life.generation() >= 100);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn step_with(
        &mut self,
        generations: &Count,
        mut callback: impl FnMut(&mut Self) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut step = || {
            let last = self.generation_after(generations)?;
            while self.generation < last {
                self.look_ahead(&(&last - &self.generation), TIME_SLICE)?;
                if callback(self).is_break() {
                    break;
                }
            }
            self.finish()
        };
        step().map_err(Error::into_public)
    }

    /// The population, however large.
    pub fn exact_population(&mut self) -> Result<Count> {
        self.engine.exact_population().map_err(Error::into_public)
    }

    /// The cells that are not dead. Dying ones count. On the plane, under birth on zero, it is the
    /// cells that differ from the background, and a population past 64 bits is an error.
    pub fn population(&mut self) -> Result<u64> {
        self.engine.population().map_err(Error::into_public)
    }

    /// A fingerprint of the size and the cells, or on the plane of the cells and their places.
    pub fn digest(&mut self) -> Result<Digest> {
        self.engine.digest().map_err(Error::into_public)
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
        Ok(self.around(x, y, 0).map_err(Error::into_public)?.get(Point::default()))
    }

    /// How many of a cell's neighbours are alive, of those that the rule counts.
    ///
    /// ```
    /// # use teralife::{EngineKind, Setup};
    /// let mut life = Setup::new().pattern("blinker").engine(EngineKind::Cpu).build()?;
    /// assert_eq!((life.neighbours(0, 0)?, life.neighbours(0, 1)?), (2, 3));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn neighbours(&mut self, x: i64, y: i64) -> Result<usize> {
        let cells = self.around(x, y, self.rule().range().into()).map_err(Error::into_public)?;
        Ok(self.rule().live_neighbours(&cells, Point::default()))
    }

    /// Puts a cell in one of the rule's states. A live one has age 1.
    pub fn set_cell(&mut self, x: i64, y: i64, cell: Cell) -> Result<()> {
        let at = if self.world().is_plane() { Some(Point { x, y }) } else { self.on_grid(x, y) };
        let Some(at) = at else {
            refuse!("({x}, {y}) is outside the {} world", self.size());
        };
        if u16::from(cell.state()) >= self.rule().states() {
            refuse!("{} has no state {}", self.rule(), cell.state());
        }
        let mut cells = Cells::new(Rect::centred(1, 1), self.rule().planes());
        cells.set(Point::default(), Cell::from_state(cell.state()));
        if let Some(tree) = self.change().plane_mut() {
            tree.write(&at.into(), &cells);
            return Ok(());
        }
        self.write(&cells.moved_to(at)).map_err(Error::into_public)
    }

    /// What the cells are and become on the unbounded plane, whatever the world's edges. It waits
    /// so many generations for the whole to repeat; the command waits 2048.
    ///
    /// ```
    /// # use teralife::{Edges, FateKind, Setup};
    /// let found = Setup::new().pattern("gosper-gun").edges(Edges::None).build()?.identify(100)?;
    /// assert_eq!((found.fate.kind, found.fate.period), (FateKind::Gun, Some(30)));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn identify(&mut self, generations: u64) -> Result<Identification> {
        let pattern = SparsePattern::of_world(&mut *self.engine, &self.generation)
            .map_err(Error::into_public)?;
        Ok(Identification::of(&pattern, generations))
    }

    /// Counts the still lifes, oscillators and spaceships, under a two-state or Generations rule.
    ///
    /// ```
    /// # use teralife::{Edges, Setup};
    /// let mut life = Setup::new().pattern("r-pentomino").edges(Edges::None).build()?;
    /// life.step(1103)?;
    /// let commonest = &life.census()?.objects[0];
    /// assert_eq!((commonest.name, commonest.count), (Some("block"), 8));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn census(&mut self) -> Result<Census> {
        Census::of(&mut *self.engine, &self.generation, 0).map_err(|error| match error {
            Error::WithRemedy(cause, Remedy::NoCensus) => *cause,
            other => other.into_public(),
        })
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
        Self::empty(start, backend)?.loaded()
    }

    /// On the engine that a selector gives it, with notes if that is not the one to be expected.
    pub(crate) fn selected(start: Start, selector: &EngineSelector) -> Result<Self> {
        Self::empty_selected(start, selector)?.loaded()
    }

    /// With every cell dead, until it is restarted or restored.
    pub(crate) fn empty(start: Start, backend: Arc<dyn Backend>) -> Result<Self> {
        Ok(Self::from_parts(backend.engine(start.world)?, backend, start))
    }

    /// As [`Self::empty`], on the engine that a selector gives it.
    pub(crate) fn empty_selected(mut start: Start, selector: &EngineSelector) -> Result<Self> {
        let Selected { engine, backend, notes } = selector.make_engine(start.world)?;
        start.notes.extend(notes);
        Ok(Self::from_parts(engine, backend, start))
    }

    fn from_parts(mut engine: Box<dyn Engine>, backend: Arc<dyn Backend>, start: Start) -> Self {
        let generation = start.generation.clone();
        engine.set_generation(&generation);
        let edge_watch = start.default_grid.clone().map(EdgeWatch::new);
        Self { engine, backend, generation, start, revision: Revision::new(), edge_watch }
    }

    /// With its first cells.
    fn loaded(mut self) -> Result<Self> {
        self.start.load(&mut *self.engine)?;
        Ok(self)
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

    /// The cell of the grid that some of the pattern's own coordinates stand for.
    fn on_grid(&self, x: i64, y: i64) -> Option<Point> {
        let Some(grid) = &self.start.default_grid else {
            return self.world().topology().cell_at(Point { x, y });
        };
        let at = BigPoint::from(Point { x, y }).minus(&grid.origin);
        let at = BigPoint { x: at.x % self.size().width(), y: at.y % self.size().height() };
        self.world().topology().cell_at(at.near()?)
    }

    /// The cells within a margin of one, which is moved to (0, 0). All are dead if there is none.
    fn around(&mut self, x: i64, y: i64, margin: i64) -> Result<Cells> {
        let rect = Rect::centred(1, 1).grown(margin);
        if let Some(tree) = self.engine.plane() {
            return Ok(tree.read(&Point { x, y }.into(), rect));
        }
        let Some(at) = self.on_grid(x, y) else { return Ok(Cells::new(rect, 1)) };
        Ok(self.engine.read_with_ring(rect.shifted(at))?.moved_to(rect.corner()))
    }

    /// The grid as of now, if it is a default one.
    pub(crate) fn default_grid(&mut self) -> Result<Option<DefaultGrid>> {
        let Some(watch) = &mut self.edge_watch else { return Ok(None) };
        Ok(Some(watch.look(&mut *self.engine, &self.generation)?.0.clone()))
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
        let default_grid = self.default_grid()?;
        SaveData::of(&mut *self.engine, &self.start, &self.generation, |data| {
            save(SaveData { default_grid, ..data })
        })
    }

    /// The generation after so many more, if the world can reach it.
    pub(crate) fn generation_after(&self, generations: &Count) -> Result<Count> {
        let (later, last) = (&self.generation + generations, self.world().last_generation());
        let past =
            |limit: String| Error::Limit(format!("the generation would pass the limit of {limit}"));
        match self.world().is_plane() {
            _ if later <= last => Ok(later),
            true => Err(past(format!("2^{}", Count::MAX_EXPONENT))),
            false => Err(past(format!("{last} on a grid")).with_remedy(Remedy::Plane)),
        }
    }
}

/// Changing.
impl Simulation {
    /// The engine, to be changed.
    fn change(&mut self) -> &mut dyn Engine {
        self.revision = Revision::new();
        self.edge_watch.iter_mut().for_each(EdgeWatch::cells_replaced);
        &mut *self.engine
    }

    /// As [`Engine::write_around`].
    pub(crate) fn write(&mut self, cells: &Cells) -> Result<()> {
        self.change().write_around(cells)
    }

    /// Kills the cells of a rectangle of the plane, in a time that does not depend on its area.
    pub(crate) fn erase(&mut self, rect: Rect) {
        self.change().plane_mut().into_iter().for_each(|tree| tree.erase(rect));
    }

    /// Steps the cells once, and does not count that as a generation.
    pub(crate) fn step_in_place(&mut self) -> Result<()> {
        let generation = self.generation.clone();
        while self.look_ahead(&1.into(), TIME_SLICE)?.is_zero() {}
        self.set_generation(generation);
        Ok(())
    }

    pub(crate) fn set_metadata(&mut self, metadata: Metadata) {
        self.start.metadata = metadata;
    }

    fn set_generation(&mut self, generation: Count) {
        self.engine.set_generation(&generation);
        self.generation = generation;
    }

    /// Kills every cell, and calls that this generation.
    pub(crate) fn clear(&mut self, generation: Count) -> Result<()> {
        self.set_generation(generation);
        self.change().clear()
    }

    /// Goes to a snapshot that was taken at this generation.
    pub(crate) fn restore(&mut self, generation: Count, snapshot: &Snapshot) -> Result<()> {
        self.set_generation(generation);
        self.change().restore(snapshot)
    }

    /// Goes back to the first generation.
    pub(crate) fn restart(&mut self) -> Result<()> {
        self.set_generation(self.start.generation.clone());
        (self.revision, self.edge_watch) =
            (Revision::new(), self.start.default_grid.clone().map(EdgeWatch::new));
        self.start.reload(&mut *self.engine)
    }

    /// Lets go of the file or the text that the world came from. It can then not be restarted.
    pub(crate) fn forget_first_cells(&mut self) {
        self.start.content = Content::empty();
    }

    /// Lets go of them too, and keeps a copy of the present generation to restart from.
    pub(crate) fn start_from_here(&mut self) -> Result<()> {
        let start = WorldCopy::of(self)?.into_start();
        self.start = Start { notes: std::mem::take(&mut self.start.notes), ..start };
        Ok(())
    }

    /// As [`Engine::prepare`].
    pub(crate) fn prepare(&mut self, generations: u64) -> Result<()> {
        self.engine.prepare(generations)
    }

    /// As [`Engine::advance_by`]. It stops at the last generation that the world can reach.
    pub(crate) fn advance(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let left = self.world().last_generation().saturating_sub(&self.generation);
        self.look_ahead(generations.min(&left), budget)
    }

    /// The same, even past that generation. A snapshot must then be restored.
    pub(crate) fn look_ahead(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let done = match &mut self.edge_watch {
            None => self.engine.advance_by(generations, budget)?,
            Some(watch) => {
                let (_, most) = watch.look(&mut *self.engine, &self.generation)?;
                let done = self.engine.advance(generations.saturating_u64().min(most), budget)?;
                watch.stepped(done);
                done.into()
            }
        };
        if !done.is_zero() {
            self.generation += &done;
            self.revision = Revision::new();
        }
        Ok(done)
    }

    /// As [`Engine::finish`].
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }
}
