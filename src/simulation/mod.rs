//! A world with its history and its engine: what every front end drives.

pub mod fields;
mod pattern_loader;
mod save;
mod setup;
pub mod snapshot;
pub mod start;

use std::io::Write;
use std::path::Path;

use crate::engine::gpu::GpuEngine;
pub use crate::engine::{Backend, EngineKind};
use crate::engine::{Engine, WorldSpec};
use crate::grid::{Cell, Cells, Digest, Edges, Point, Rect, Size};
use crate::pattern::Output;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Error, Result};
pub use save::{Stored, round_trip};
pub use setup::Setup;
pub use snapshot::Mark;
pub use start::Start;

/// A world that can be stepped, read, changed and saved. [`Setup::build`] makes one.
pub struct Simulation {
    engine: Box<dyn Engine>,
    backend: Backend,
    start: Start,
    pub(crate) generation: u64,
}

impl Simulation {
    pub(crate) fn new(start: Start, backend: Backend) -> Result<Self> {
        let mut simulation = Self::empty(start, backend)?;
        simulation.start.load(&mut *simulation.engine)?;
        Ok(simulation)
    }

    pub(crate) fn empty(start: Start, backend: Backend) -> Result<Self> {
        let backend = backend.suited_to(start.world);
        Ok(Self {
            engine: backend.engine(start.world)?,
            backend,
            generation: start.generation,
            start,
        })
    }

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
        self.start.seed()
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
        let first = self.generation;
        self.engine.step_reporting(generations, &mut |done| self.generation = first + done)
    }

    /// The cells that are not dead. Dying ones count.
    pub fn population(&mut self) -> Result<u64> {
        self.engine.population()
    }

    /// A fingerprint of the size and the cells.
    pub fn digest(&mut self) -> Result<Digest> {
        Ok(self.engine.tally()?.digest(self.size()))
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
        let Some(at) = self.on_grid(Point { x, y }) else { return Ok(Cell::DEAD) };
        Ok(self.engine.read(Rect::new(at, 1, 1))?.get(at))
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
        let Some(at) = self.on_grid(Point { x, y }) else { return Ok(0) };
        let cells = self.engine.read_around(Rect::new(at, 1, 1).grown(1))?;
        Ok(self.rule().neighbours(cells.block(at)))
    }

    /// Puts a cell in one of the rule's states. A live one has age 1.
    pub fn set_cell(&mut self, x: i64, y: i64, cell: Cell) -> Result<()> {
        let Some(at) = self.on_grid(Point { x, y }) else {
            refuse!("({x}, {y}) is outside the {} world", self.size());
        };
        if u16::from(cell.state()) >= self.rule().states() {
            refuse!("{} has no state {}", self.rule(), cell.state());
        }
        let mut cells = Cells::new(Rect::new(at, 1, 1), self.rule().planes());
        cells.set(at, Cell::from_state(cell.state()));
        self.engine.write(&cells)
    }

    /// Saves the world in the format that the file's name asks for, replacing the file atomically.
    /// Returns a note on what that format does not hold, if anything.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Option<String>> {
        self.save_to(&Output::new(path.as_ref())?)
    }

    pub(crate) fn save_to(&mut self, output: &Output) -> Result<Option<String>> {
        self.stored(|stored| stored.save(output))
    }

    pub(crate) fn stored<T>(&mut self, save: impl FnOnce(Stored) -> Result<T>) -> Result<T> {
        Stored::of(&mut *self.engine, &self.start, self.generation, save)
    }

    /// Writes the board as lines of `O` for alive, and spaces.
    pub(crate) fn print(&mut self, out: &mut impl Write) -> Result<()> {
        let grid = self.size().rect();
        for band in grid.bands() {
            let cells = self.engine.read(band)?;
            for y in band.top..band.bottom() {
                let mut line = vec![b' '; grid.width as usize];
                let alive = cells.alive_in_row(y, grid.left..grid.right());
                alive.for_each(|x| line[(x - grid.left) as usize] = b'O');
                line.push(b'\n');
                out.write_all(&line)?;
            }
        }
        Ok(())
    }

    /// Lets go of the file or the text that the world came from. It can then not be rewound.
    pub(crate) fn forget_first_cells(&mut self) {
        self.start = self.start.resumed(self.start.generation, Default::default());
    }

    /// The grid's own name for a cell, if it has that cell.
    pub(crate) fn on_grid(&self, at: Point) -> Option<Point> {
        match self.edges() {
            Edges::Torus => Some(self.size().wrap(at)),
            Edges::Dead => self.size().rect().contains(at).then_some(at),
        }
    }

    pub(crate) fn world(&self) -> WorldSpec {
        self.start.world
    }

    pub(crate) fn start(&self) -> &Start {
        &self.start
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.backend
    }

    /// The engine, for looking. Stepping it directly would leave the generation behind.
    pub(crate) fn engine(&mut self) -> &mut dyn Engine {
        &mut *self.engine
    }

    pub(crate) fn on_gpu(&self) -> Vec<&GpuEngine> {
        self.engine.on_gpu()
    }

    /// A short spell of stepping, as [`Engine::advance`].
    pub(crate) fn advance(&mut self, generations: u64) -> Result<u64> {
        self.look_ahead(generations.min(u64::MAX - self.generation))
    }

    /// The same, even past the last generation that can be counted. The count then stops there, and
    /// is untrue until the world is put back to a mark.
    pub(crate) fn look_ahead(&mut self, generations: u64) -> Result<u64> {
        let done = self.engine.advance(generations)?;
        self.generation = self.generation.saturating_add(done);
        Ok(done)
    }

    /// The generation after so many more, if it can be counted.
    pub(crate) fn generation_after(&self, generations: u64) -> Result<u64> {
        let limit = || Error::Limit(format!("the generation would pass the limit of {}", u64::MAX));
        self.generation.checked_add(generations).ok_or_else(limit)
    }
}
