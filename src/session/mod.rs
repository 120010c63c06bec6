//! A world that someone is playing with: running, editing, selecting, undoing and rewinding.
//!
//! A command only says where the world should be. [`Session::work`] gets it there, a time slice at a
//! time. Compiling a kernel, counting the cells and reloading the start are not cut into slices.

mod autosave;
mod bounded_run;
mod clip;
mod edit;
mod editing;
mod history;
mod neighbour_counts;
mod pace;
mod population_series;
mod running;
mod saving;
mod selection;
mod speedometer;
mod timeline;
mod undo;

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::engine::{Backend, CellReader, CellReaderExt, EngineSelector};
use crate::grid::{Cell, Point, Rect};
use crate::pattern::Metadata;
use crate::simulation::{SaveData, Simulation, WorldCopy};
use crate::util::memory;
use crate::util::time::Instant;
use crate::{Count, Result};
use autosave::Autosaver;
pub use autosave::{AutosaveFolder, Autosaved, Leaving, Offer};
pub use clip::{Clip, Turn};
pub use edit::{PasteMode, line};
pub use editing::too_far_to_edit;
pub use neighbour_counts::{NeighbourCount, neighbour_counts};
pub use pace::{Pace, SPEEDS};
pub use population_series::PopulationSeries;
use population_series::Sampler;
use saving::LastSave;
pub use saving::{Meant, SaveJob, Written};
use selection::Lifted;
pub use speedometer::Speedometer;
use timeline::Timeline;
use undo::UndoStep;

pub struct Session {
    timeline: Timeline,
    undo: Vec<UndoStep>,
    redo: Vec<UndoStep>,
    /// Gives the world an engine when its rule or its grid changes.
    pub selector: EngineSelector,
    /// The same as the simulation's, but cheap to copy and to compare.
    metadata: Arc<Metadata>,
    pub pace: Pace,
    /// The state that the pen draws.
    pen: u8,
    /// The generations of a counted run that is under way. It keeps to the pace if that is running,
    /// and otherwise goes flat out.
    counted_run: Option<RangeInclusive<Count>>,
    pub population_series: PopulationSeries,
    /// Only if the population is sampled during runs.
    sampler: Option<Sampler>,
    /// It may reach over a torus's seam.
    selection: Option<Rect>,
    lifted: Option<Lifted>,
    /// Where the pen is, and what it draws.
    stroke: Option<(Point, Cell)>,
    /// How many times edits have been made, undone or redone.
    edit_count: u64,
    last_save: LastSave,
    autosaver: Autosaver,
    replacement_count: u64,
}

/// Making and looking.
impl Session {
    /// A paused session. Its keyframes may take a quarter of the free memory, up to 1 GiB.
    pub fn new(simulation: Simulation) -> Self {
        Self::with_budget(simulation, (memory::available() / 4).min(1 << 30))
    }

    /// The same, with so many bytes for keyframes.
    pub fn with_budget(simulation: Simulation, budget: u64) -> Self {
        let mut pace = Pace::new(false, Instant::now());
        pace.use_steps(simulation.world().is_unbounded());
        Self {
            metadata: simulation.start().header.metadata.clone().into(),
            last_save: LastSave {
                edit_count: Some(0),
                generation: simulation.exact_generation().clone(),
            },
            undo: Vec::new(),
            redo: Vec::new(),
            selector: EngineSelector::cpu(),
            sampler: None,
            lifted: None,
            timeline: Timeline::new(simulation, budget),
            pace,
            counted_run: None,
            population_series: PopulationSeries::default(),
            selection: None,
            stroke: None,
            pen: 1,
            edit_count: 0,
            autosaver: Autosaver::default(),
            replacement_count: 0,
        }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.timeline.simulation
    }

    pub fn metadata(&self) -> &Arc<Metadata> {
        &self.metadata
    }

    /// Changes the name, the author and the comments, or confirms them after an edit.
    pub fn set_metadata(&mut self, metadata: Arc<Metadata>) {
        if metadata != self.metadata || self.metadata.has_stale_credit() {
            self.begin_action(None);
            self.count_edit();
            self.use_metadata(metadata);
        }
    }

    fn use_metadata(&mut self, metadata: Arc<Metadata>) {
        self.timeline.simulation.set_metadata(Metadata::clone(&metadata));
        self.metadata = metadata;
    }

    /// Makes runs stop often enough for a graph of the population, where that costs little.
    pub fn sample_population(&mut self) {
        self.sampler = Some(Sampler::default());
    }

    /// The cells as they are now. While it is seeking, they are not yet those that were asked for.
    pub fn cells(&mut self) -> &mut dyn CellReader {
        self.timeline.simulation.cells()
    }

    /// The generation that the world is at, or is on its way to.
    pub fn generation(&self) -> Count {
        self.timeline.present().generation
    }

    /// The first generation and the latest that has been reached.
    pub fn generations(&self) -> RangeInclusive<Count> {
        self.simulation().start().header.generation.clone()
            ..=self.timeline.history.furthest.clone().max(self.generation())
    }

    /// Whether an edit or a rewind has yet to reach the cells.
    pub fn is_seeking(&self) -> bool {
        self.timeline.is_seeking()
    }

    /// Whether the cells are those of some generation, and not half restored.
    pub fn is_consistent(&self) -> bool {
        self.timeline.is_consistent()
    }

    /// Waits for the stepping that a GPU has been given.
    pub fn wait_for_engine(&mut self) -> Result<()> {
        self.timeline.simulation.finish()
    }

    /// Counts the cells, for the population's history.
    pub fn refresh_stats(&mut self) -> Result<()> {
        let (population, bounds) = self.cells().population_and_bounds()?;
        let generation = self.simulation().exact_generation().clone();
        self.population_series.record(generation, population, bounds);
        Ok(())
    }
}

/// Copying and recovering.
impl Session {
    /// Lends the present world to a function that saves it.
    pub fn with_save_data<T>(&mut self, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        self.finish_seeking()?;
        self.timeline.simulation.with_save_data(save)
    }

    /// A copy of the present world, to save or to check while this one goes on.
    pub fn copy_world(&mut self) -> Result<WorldCopy> {
        self.finish_seeking()?;
        self.timeline.simulation.copy()
    }

    /// Drops an engine that cannot be trusted, and its device. The CPU then has the world.
    pub fn leave_device(&mut self) -> Result<()> {
        self.selector = EngineSelector::cpu();
        self.rebuild(self.simulation().backend().on_cpu())
    }

    /// Moves to a new engine, and heads for the same moment there.
    pub fn rebuild(&mut self, backend: Arc<dyn Backend>) -> Result<()> {
        self.timeline.rebuild(backend)
    }
}
