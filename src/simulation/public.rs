//! The methods of [`Simulation`] that the library's users call.

use std::ops::ControlFlow;
use std::path::Path;

use super::runner::step_in_slices;
use super::world::Simulation;
use crate::analysis::{Census, Identification, SparsePattern};
use crate::engine::{CellReaderExt, EngineExt};
use crate::grid::{BigPoint, Cell, Cells, Digest, Edges, Point, Rect, Size, Space};
use crate::pattern::Output;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

impl Simulation {
    /// The grid's width and height, or [`Size::PLANE`]. An unbounded side of a strip is `u32::MAX`.
    pub fn size(&self) -> Size {
        Size::of_sides(self.world().space.sides())
    }

    /// What lies past the grid.
    pub fn edges(&self) -> Edges {
        self.world().space.edges()
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.world().rule
    }

    /// The seed, if the world began as a soup.
    pub fn seed(&self) -> Option<u64> {
        self.start().header.seed
    }

    /// The present generation, or `u64::MAX` if the plane has gone past that.
    pub fn generation(&self) -> u64 {
        self.exact_generation().saturating_u64()
    }

    /// What had to be assumed or passed over in making the world, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.start().notes
    }

    /// Steps this many generations.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_by(&generations.into())
    }

    /// Steps any number of generations. A grid goes up to generation 2^64 - 1, and the plane to 2^10000.
    ///
    /// ```
    /// # use teralife::Setup;
    /// let mut life = Setup::new().pattern("gosper-gun").build()?;
    /// life.step_by(&"3e30".parse()?)?;
    /// assert_eq!(life.exact_population()?.to_string(), "500000000000000000000000000036");
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn step_by(&mut self, generations: &Count) -> Result<()> {
        self.step_with(generations, |_| ControlFlow::Continue(()))
    }

    /// Steps any number of generations, and calls back after each time slice of about a tenth of a
    /// second. The callback can look at the world, and can stop it at the generation it has reached.
    ///
    /// ```
    /// # use std::ops::ControlFlow;
    /// # use teralife::{EngineKind, Setup, Size};
    /// let mut life = Setup::new().size(Size::new(256, 256)?).engine(EngineKind::Cpu).build()?;
    /// life.step_with(&u64::MAX.into(), |life| {
    ///     if life.generation() < 100 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    /// })?;
    /// assert!(life.generation() >= 100);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn step_with(
        &mut self,
        generations: &Count,
        callback: impl FnMut(&mut Self) -> ControlFlow<()>,
    ) -> Result<()> {
        self.generation_after(generations)
            .and_then(|last| step_in_slices(self, &last, callback))
            .map_err(Error::into_public)
    }

    /// The population, however large.
    pub fn exact_population(&mut self) -> Result<Count> {
        self.reader().exact_population().map_err(Error::into_public)
    }

    /// The cells that are not dead. Dying ones count. On the plane, under birth on zero, it is the
    /// cells that differ from the background, and a population past 64 bits is an error.
    pub fn population(&mut self) -> Result<u64> {
        self.reader().population().map_err(Error::into_public)
    }

    /// A fingerprint of the size and the cells, or on the plane of the cells and their places.
    pub fn digest(&mut self) -> Result<Digest> {
        self.reader().digest().map_err(Error::into_public)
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

    /// The cells within `margin` of (`x`, `y`), moved so that this cell is at (0, 0). They are all
    /// dead if the world has no such cell.
    fn around(&mut self, x: i64, y: i64, margin: i64) -> Result<Cells> {
        let rect = Rect::centred(1, 1).grown(margin);
        let at = Point { x, y };
        if self.world().is_unbounded() {
            return self.reader().read_from(&at.into(), rect);
        }
        let Some(at) = self.world().space.cell_at(at) else { return Ok(Cells::new(rect, 1)) };
        Ok(self.reader().read_with_ring(rect.shifted(at))?.moved_to(rect.corner()))
    }

    /// Puts a cell in one of the rule's states. A live one has age 1.
    pub fn set_cell(&mut self, x: i64, y: i64, cell: Cell) -> Result<()> {
        let at = BigPoint::from(Point { x, y });
        let space = self.world().space;
        let (_, near) = space.far_and_near(&at);
        if space.cell_at(near).is_none() {
            refuse!("({x}, {y}) is outside the {} world", self.size());
        }
        if u16::from(cell.state()) >= self.rule().states() {
            refuse!("{} has no state {}", self.rule(), cell.state());
        }
        let mut cells = Cells::new(Rect::centred(1, 1), self.rule().layers());
        cells.set(Point::default(), Cell::from_state(cell.state()));
        self.note_edit();
        self.engine_to_change().write_from(&at, cells).map_err(Error::into_public)
    }

    /// What the cells are and become on the unbounded plane, whatever the world's edges. It waits
    /// up to `generations` for the whole pattern to repeat; `teralife identify` waits 2048. If the
    /// world has edges, the answer's `note` says so, and [`Simulation::settle`] keeps them.
    ///
    /// A History or Super pattern is judged by its live cells. It is refused if they would ever come
    /// beside one of its walls.
    ///
    /// ```
    /// # use teralife::{FateKind, Setup};
    /// let found = Setup::new().pattern("gosper-gun").build()?.identify(100)?;
    /// assert_eq!((found.fate.kind, found.fate.period), (FateKind::Gun, Some(30)));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn identify(&mut self, generations: u64) -> Result<Identification> {
        let identify = self.identification(generations).map_err(Error::into_public)?;
        identify(&Interrupt::default()).map_err(Error::into_public)
    }

    /// Copies the cells, and returns the work of identifying them.
    pub(crate) fn identification(
        &mut self,
        generations: u64,
    ) -> Result<impl FnOnce(&Interrupt) -> Result<Identification> + use<>> {
        let generation = self.exact_generation().clone();
        let pattern = SparsePattern::of_world(self.reader(), &generation)?;
        let space = self.world().space;
        let note = (space != Space::Plane).then(|| {
            format!(
                "this is what the cells would do on the unbounded plane; \
                 settle() says when this world ({space}) settles"
            )
        });
        Ok(move |interrupt: &Interrupt| {
            Ok(Identification { note, ..Identification::of(&pattern, generations, interrupt)? })
        })
    }

    /// Counts the still lifes, oscillators and spaceships, under a two-state or Generations rule. A
    /// History or Super pattern is counted by its live cells, unless any is beside a wall.
    ///
    /// ```
    /// # use teralife::Setup;
    /// let mut life = Setup::new().pattern("r-pentomino").build()?;
    /// life.step(1103)?;
    /// let commonest = &life.census()?.objects[0];
    /// assert_eq!((commonest.name, commonest.count), (Some("block"), 8));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn census(&mut self) -> Result<Census> {
        self.census_until(&Interrupt::default())
    }

    /// Takes the census, unless it is interrupted.
    pub(crate) fn census_until(&mut self, interrupt: &Interrupt) -> Result<Census> {
        let generation = self.exact_generation().clone();
        Census::of_until(self.reader(), &generation, 0, interrupt).map_err(|error| match error {
            Error::WithRemedy(cause, Remedy::NoCensus) => *cause,
            other => other.into_public(),
        })
    }

    /// Saves the world in the format that the file's name asks for, replacing the file atomically.
    /// Returns a note on what that format does not hold, if anything. A format that leaves something
    /// out is refused if it would replace the file that the world came from.
    ///
    /// Every path is a file's, even `-`. For the text itself, use [`Simulation::to_rle`].
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Option<String>> {
        Output::file(path.as_ref())
            .and_then(|output| self.save_to(&output))
            .map_err(Error::into_public)
    }
}
