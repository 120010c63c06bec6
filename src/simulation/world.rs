//! [`Simulation`], and the methods that the rest of the crate calls. Those for the library's users
//! are in `public.rs`, `regions.rs`, `pasting.rs`, `contents.rs`, `naming.rs` and `settle/public.rs`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::copy::WorldCopy;
use super::own_file::OwnFile;
use super::save::SaveData;
use super::start::{Content, Start};
use crate::engine::{
    Backend, CellReader, Counting, Engine, EngineExt, EngineSelector, GenerationCounts, Selected,
    Snapshot, TIME_SLICE, WorldSpec,
};
use crate::grid::Cells;
use crate::pattern::tlife::WorldHeader;
use crate::pattern::{Metadata, Output};
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// Identifies one state of one simulation's cells. No other state, of any simulation, has an equal
/// revision, so what was computed from the cells is still valid while the revision is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A world that can be stepped, read, changed and saved. [`Setup::build`](crate::Setup::build) makes
/// one.
pub struct Simulation {
    /// Holds the cells. Whatever changes them must also replace `revision`.
    engine: Box<dyn Engine>,
    /// What made `engine`, and can make another of its kind.
    backend: Arc<dyn Backend>,
    /// The world's first generation. Its metadata and its file follow later edits and saves.
    start: Start,
    /// The generation of the engine's cells.
    generation: Count,
    revision: Revision,
}

/// Making.
impl Simulation {
    /// Loads a start into a new engine of this backend.
    pub(crate) fn new(start: Start, backend: Arc<dyn Backend>) -> Result<Self> {
        Self::empty(start, backend)?.with_first_cells()
    }

    /// Loads a start into the engine that a selector chooses. The start gains the selector's notes.
    pub(crate) fn selected(start: Start, selector: &EngineSelector) -> Result<Self> {
        Self::empty_selected(start, selector)?.with_first_cells()
    }

    /// Makes an engine of this backend, whose cells stay dead until a restart or a restore.
    pub(crate) fn empty(start: Start, backend: Arc<dyn Backend>) -> Result<Self> {
        let engine = backend.engine(start.world())?;
        Ok(Self::from_parts(engine, backend, start))
    }

    /// Makes the engine that a selector chooses, whose cells stay dead until a restart or a restore.
    pub(crate) fn empty_selected(start: Start, selector: &EngineSelector) -> Result<Self> {
        let selected = selector.make_engine(start.world())?;
        Ok(Self::empty_on(start, selected))
    }

    /// Takes an engine that a selector has made, whose cells are all dead. The start gains its notes.
    pub(crate) fn empty_on(
        mut start: Start,
        Selected { engine, backend, notes }: Selected,
    ) -> Self {
        start.notes.extend(notes.iter().map(ToString::to_string));
        Self::from_parts(engine, backend, start)
    }

    fn from_parts(mut engine: Box<dyn Engine>, backend: Arc<dyn Backend>, start: Start) -> Self {
        let generation = start.header.generation.clone();
        engine.set_generation(&generation);
        Self { engine, backend, generation, start, revision: Revision::new() }
    }

    /// Loads the start's cells into a simulation that is still empty.
    pub(crate) fn with_first_cells(mut self) -> Result<Self> {
        self.start.load(&mut *self.engine)?;
        Ok(self)
    }
}

/// Reading.
impl Simulation {
    /// The present generation, however large.
    pub fn exact_generation(&self) -> &Count {
        &self.generation
    }

    pub(crate) fn world(&self) -> WorldSpec {
        self.start.world()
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

    pub(crate) fn reader(&mut self) -> &mut dyn CellReader {
        &mut *self.engine
    }

    pub(crate) fn snapshot(&mut self) -> Result<Snapshot> {
        self.engine.snapshot()
    }

    /// A copy of the present generation, which can be saved or stepped while this world goes on.
    pub(crate) fn copy(&mut self) -> Result<WorldCopy> {
        let header =
            WorldHeader { generation: self.generation.clone(), ..self.start.header.clone() };
        Ok(WorldCopy::new(header, self.start.file.clone(), self.snapshot()?))
    }

    /// Saves the present generation. Returns a note on what the format does not hold, if anything.
    pub(crate) fn save_to(&mut self, output: &Output) -> Result<Option<String>> {
        self.with_save_data(|data| data.save(output))
    }

    /// Lends the present generation to a function that saves it.
    pub(crate) fn with_save_data<T>(
        &mut self,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        SaveData::of(&mut *self.engine, &self.start, &self.generation, save)
    }

    /// The generation that so many more would reach. It is an error if that is past the world's limit.
    pub(crate) fn generation_after(&self, generations: &Count) -> Result<Count> {
        let later = &self.generation + generations;
        let last = self.world().last_generation();
        if later <= last {
            return Ok(later);
        }
        let past =
            |limit: String| Error::Limit(format!("the generation would pass the limit of {limit}"));
        if self.world().is_unbounded() {
            Err(past(format!("2^{}", Count::MAX_EXPONENT)))
        } else {
            Err(past(format!("{last} on a grid")).with_remedy(Remedy::Plane))
        }
    }
}

/// Changing the cells.
impl Simulation {
    /// The engine, for a caller that is about to change its cells.
    pub(crate) fn engine_to_change(&mut self) -> &mut dyn Engine {
        self.revision = Revision::new();
        &mut *self.engine
    }

    /// Replaces the cells of any rectangle, which may reach across the world's edges.
    pub(crate) fn write(&mut self, cells: &Cells) -> Result<()> {
        self.engine_to_change().write_around(cells)
    }

    /// Kills every cell, and goes to this generation.
    pub(crate) fn clear(&mut self, generation: Count) -> Result<()> {
        self.set_generation(generation);
        self.engine_to_change().clear()
    }

    /// Goes to a snapshot that was taken at this generation.
    pub(crate) fn restore(&mut self, generation: Count, snapshot: &Snapshot) -> Result<()> {
        self.set_generation(generation);
        self.engine_to_change().restore(snapshot)
    }

    /// Goes back to the first generation.
    pub(crate) fn restart(&mut self) -> Result<()> {
        self.set_generation(self.start.header.generation.clone());
        self.revision = Revision::new();
        self.start.reload(&mut *self.engine)
    }

    fn set_generation(&mut self, generation: Count) {
        self.engine.set_generation(&generation);
        self.generation = generation;
    }
}

/// Stepping. A `Runner` or a session makes whole runs out of these.
impl Simulation {
    /// Compiles and allocates what this many generations will need, so that timings can exclude it.
    pub(crate) fn prepare(&mut self, generations: u64) -> Result<()> {
        self.engine.prepare(generations)
    }

    /// Steps for one time slice of about `budget`, and returns how many of these generations it
    /// completed, which may be none.
    ///
    /// It does not check the world's last generation. A caller that steps past that, as the search
    /// for a period may, must restore a snapshot afterwards.
    pub(crate) fn advance(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let done = self.engine.advance_by(generations, budget)?;
        if !done.is_zero() {
            self.generation += &done;
            self.revision = Revision::new();
        }
        Ok(done)
    }

    /// Steps the cells once, and leaves the generation's number as it was.
    pub(crate) fn step_in_place(&mut self) -> Result<()> {
        let generation = self.generation.clone();
        while self.generation == generation {
            self.advance(&1.into(), TIME_SLICE)?;
        }
        self.set_generation(generation);
        Ok(())
    }

    /// See [`Engine::start_counting`].
    pub(crate) fn start_counting(&mut self, counting: Counting) -> Result<bool> {
        self.engine.start_counting(counting)
    }

    /// The counts of the latest generations that were stepped, up to the present one. Each is given
    /// only once.
    pub(crate) fn take_counts(&mut self) -> Result<Vec<GenerationCounts>> {
        self.engine.take_counts()
    }

    /// Waits until the engine has done the work that it was given.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }
}

/// Changing the start.
impl Simulation {
    pub(crate) fn set_metadata(&mut self, metadata: Metadata) {
        self.start.header.metadata = metadata;
    }

    /// Records in the metadata that the cells are no longer as their author left them.
    pub(super) fn note_edit(&mut self) {
        self.start.header.metadata.note_edit();
    }

    pub(crate) fn set_file(&mut self, file: Option<OwnFile>) {
        self.start.file = file;
    }

    /// Keeps the present cells and generation, as a later generation of another start.
    pub(crate) fn set_start(&mut self, start: Start) {
        self.start = start;
    }

    /// Frees the file or the text that the world came from. The world can then not be restarted.
    pub(crate) fn forget_first_cells(&mut self) {
        self.start.content = Content::empty();
    }

    /// Makes a copy of the present generation the start, in place of the first cells.
    pub(crate) fn start_from_here(&mut self) -> Result<()> {
        let start = self.copy()?.into_start();
        self.start = Start { notes: std::mem::take(&mut self.start.notes), ..start };
        Ok(())
    }
}
