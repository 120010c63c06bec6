//! What a [`Session`] holds, and the methods that all its commands share.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::autosave::autosaver::Autosaver;
use super::edit::Edit;
use super::edit_log::Moment;
use super::pace::Pace;
use super::population_series::{PopulationSeries, SampleSchedule, Sampling};
use super::timeline::Timeline;
use super::undo_step::UndoStep;
use crate::engine::{Backend, CellReader, CellReaderExt, EngineSelector, TIME_SLICE};
use crate::grid::{Cell, Point, Rect};
use crate::pattern::Metadata;
use crate::simulation::{Clip, OwnFile, SaveData, Simulation, WorldCopy};
use crate::util::error::refuse;
use crate::util::memory;
use crate::util::time::Instant;
use crate::{Count, Result};

/// Keyframes may take a quarter of the free memory, up to this many bytes.
const MAX_KEYFRAME_BYTES: u64 = 1 << 30;
/// How long a command that reads cells waits for a rewind.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// A world, with all that its user has done to it and is doing now.
pub struct Session {
    pub(super) timeline: Timeline,
    /// The actions that can be undone, the latest last.
    pub(super) undo: Vec<UndoStep>,
    /// The actions that have been undone, the latest last. A new action clears them.
    pub(super) redo: Vec<UndoStep>,
    /// Gives the world an engine when its rule or its grid changes.
    pub selector: EngineSelector,
    /// Always equal to the simulation's metadata, but cheap to clone.
    pub(super) metadata: Arc<Metadata>,

    pub pace: Pace,
    /// A counted run that is under way. It keeps to the pace if that is running, and otherwise goes
    /// flat out.
    pub(super) counted_run: Option<CountedRun>,
    pub population_series: PopulationSeries,
    pub(super) sample_schedule: SampleSchedule,

    /// The state that the pen draws, which is never 0.
    pub(super) pen: u8,
    /// `None` until the pen is put down, and again after a rewind or an undo.
    pub(super) stroke: Option<Stroke>,
    /// The selected cells. The rectangle may reach over a torus's seam.
    pub(super) selection: Option<Rect>,
    pub(super) lifted: Option<LiftedSelection>,

    /// How many times edits have been made, undone or redone. It never falls.
    pub(super) edit_count: u64,
    /// How many times the timeline has been replaced by another.
    pub(super) replacement_count: u64,
    pub(super) last_save: LastSave,
    pub(super) autosaver: Autosaver,
}

/// A run that pauses by itself.
#[derive(Clone)]
pub(super) struct CountedRun {
    pub first: Count,
    pub last: Count,
    /// The world is shown and paused only at multiples of this many generations from `first`.
    pub stride: Count,
}

/// A line that is being drawn.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    /// Where the pen is.
    pub at: Point,
    /// What it draws, which may be dead cells.
    pub ink: Cell,
}

/// A selection that has just been moved, turned or stepped. If that is done again at once, it takes
/// only its own cells along, and the cells that it covered come back.
pub(super) struct LiftedSelection {
    /// The selection's own cells.
    pub clip: Clip,
    /// Puts back the cells that were where it now lies.
    pub uncover: Edit,
    /// When it was put down. At any other moment it is no longer lifted.
    pub moment: Moment,
    /// Whether it was moved, and not turned or stepped.
    pub was_moved: bool,
}

/// What the world's own file holds, or else what the world was as it was opened.
#[derive(Clone, Debug)]
pub(super) struct LastSave {
    /// The session's edit count at the time. `None` if the file is not this world at any count.
    pub edit_count: Option<u64>,
    pub generation: Count,
}

/// Making.
impl Session {
    /// A paused session.
    pub fn new(simulation: Simulation) -> Self {
        Self::with_budget(simulation, (memory::available() / 4).min(MAX_KEYFRAME_BYTES))
    }

    /// A paused session whose keyframes may take so many bytes.
    pub fn with_budget(simulation: Simulation, keyframe_budget: u64) -> Self {
        let mut pace = Pace::new(false, Instant::now());
        pace.use_leaps(simulation.world().is_unbounded());
        let metadata = simulation.start().header.metadata.clone().into();
        let generation = simulation.exact_generation().clone();
        Self {
            timeline: Timeline::new(simulation, keyframe_budget),
            undo: Vec::new(),
            redo: Vec::new(),
            selector: EngineSelector::cpu(),
            metadata,
            pace,
            counted_run: None,
            population_series: PopulationSeries::default(),
            sample_schedule: SampleSchedule::default(),
            pen: 1,
            stroke: None,
            selection: None,
            lifted: None,
            edit_count: 0,
            replacement_count: 0,
            last_save: LastSave { edit_count: Some(0), generation },
            autosaver: Autosaver::default(),
        }
    }

    /// Makes runs stop for a graph of the population, where that costs little.
    pub fn sample_population(&mut self, sampling: Sampling) {
        self.sample_schedule.wanted = sampling;
    }
}

/// Looking.
impl Session {
    pub fn simulation(&self) -> &Simulation {
        &self.timeline.simulation
    }

    pub fn metadata(&self) -> &Arc<Metadata> {
        &self.metadata
    }

    /// The file that the world came from, or was last saved in.
    pub fn file(&self) -> Option<&OwnFile> {
        self.simulation().start().file.as_ref()
    }

    /// The cells as they are now. While the session is seeking, they are not yet those asked for.
    pub fn cells(&mut self) -> &mut dyn CellReader {
        self.timeline.simulation.reader()
    }

    /// The generation that the world is at, or is on its way to.
    pub fn generation(&self) -> Count {
        self.timeline.present().generation
    }

    /// The first generation and the latest that has been reached.
    pub fn generations(&self) -> RangeInclusive<Count> {
        let first = self.simulation().start().header.generation.clone();
        first..=self.timeline.log.furthest.clone().max(self.generation())
    }

    /// Whether an edit or a rewind has yet to reach the cells.
    pub fn is_seeking(&self) -> bool {
        self.timeline.is_seeking()
    }

    /// Whether the cells are those of some generation, and not half restored.
    pub fn is_consistent(&self) -> bool {
        self.timeline.is_consistent()
    }

    /// Counts the cells and finds their bounds, and records both in the population series.
    pub fn refresh_stats(&mut self) -> Result<()> {
        let (population, bounds) = self.cells().population_and_bounds()?;
        let generation = self.simulation().exact_generation().clone();
        self.population_series.record(generation, population, bounds);
        Ok(())
    }
}

/// Waiting and copying.
impl Session {
    /// Waits for the stepping that a GPU has been given.
    pub fn wait_for_engine(&mut self) -> Result<()> {
        self.timeline.simulation.finish()
    }

    /// Works until the cells are those that were asked for, and fails if that takes longer than
    /// [`LONGEST_WAIT`].
    pub fn finish_seeking(&mut self) -> Result<()> {
        let began = Instant::now();
        while self.is_seeking() {
            if began.elapsed() > LONGEST_WAIT {
                refuse!("the world is still being rewound; try again in a moment");
            }
            self.timeline.work(TIME_SLICE)?;
        }
        Ok(())
    }

    /// Works until the cells are those that were asked for, however long that takes.
    pub fn seek_to_the_end(&mut self) -> Result<()> {
        self.timeline.reach_the_present()
    }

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
}

/// Recovering from a failed device.
impl Session {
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
