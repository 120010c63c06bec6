//! A world in an engine, with its generation. Every change to the cells goes through it.

mod choose_space;
mod copy;
mod default_torus;
pub mod fields;
mod file_background;
mod losses;
mod own_file;
mod pattern_loader;
mod public;
mod regions;
mod resolve;
mod save;
mod setup;
mod start;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::engine::{
    Backend, CellReader, CellReaderExt, Engine, EngineExt, EngineSelector, Selected, Snapshot,
    TIME_SLICE, WorldSpec,
};
use crate::grid::{Cells, Point, Rect};
use crate::pattern::{Metadata, Output};
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};
pub use copy::WorldCopy;
pub use losses::losses;
pub use own_file::OwnFile;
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
        start.notes.extend(notes.iter().map(ToString::to_string));
        Ok(Self::from_parts(engine, backend, start))
    }

    fn from_parts(mut engine: Box<dyn Engine>, backend: Arc<dyn Backend>, start: Start) -> Self {
        let generation = start.generation.clone();
        engine.set_generation(&generation);
        Self { engine, backend, generation, start, revision: Revision::new() }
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

    /// The cells within a margin of one, which is moved to (0, 0). All are dead if there is none.
    fn around(&mut self, x: i64, y: i64, margin: i64) -> Result<Cells> {
        let rect = Rect::centred(1, 1).grown(margin);
        let at = Point { x, y };
        if self.world().is_unbounded() {
            return self.engine.read_from(&at.into(), rect);
        }
        let Some(at) = self.world().space.cell_at(at) else { return Ok(Cells::new(rect, 1)) };
        Ok(self.engine.read_with_ring(rect.shifted(at))?.moved_to(rect.corner()))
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
        SaveData::of(&mut *self.engine, &self.start, &self.generation, save)
    }

    /// The generation after so many more, if the world can reach it.
    pub(crate) fn generation_after(&self, generations: &Count) -> Result<Count> {
        let (later, last) = (&self.generation + generations, self.world().last_generation());
        let past =
            |limit: String| Error::Limit(format!("the generation would pass the limit of {limit}"));
        match self.world().is_unbounded() {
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
        &mut *self.engine
    }

    /// As [`Engine::write_around`].
    pub(crate) fn write(&mut self, cells: &Cells) -> Result<()> {
        self.change().write_around(cells)
    }

    /// Kills the cells of a rectangle of an unbounded world, in a time that does not depend on its area.
    pub(crate) fn erase(&mut self, rect: Rect) -> Result<()> {
        let pieces = self.world().space.pieces(rect);
        if let Some(tree) = self.change().tree_mut()? {
            pieces.into_iter().for_each(|(piece, _)| tree.erase(piece));
        }
        Ok(())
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

    pub(crate) fn set_file(&mut self, file: Option<OwnFile>) {
        self.start.file = file;
    }

    /// Keeps the present cells and generation, as a later generation of another start.
    pub(crate) fn set_start(&mut self, start: Start) {
        self.start = start;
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
        self.revision = Revision::new();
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
        let done = self.engine.advance_by(generations, budget)?;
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
