//! What the controls show of a session. The session itself is on the worker's thread.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::command::SessionCommand;
use crate::Count;
use crate::engine::WorldSpec;
use crate::grid::{Point, Rect};
use crate::pattern::Metadata;
use crate::session::{PopulationSeries, Session, Speed};
use crate::simulation::{OwnFile, Start};
use crate::util::format;
use crate::view::density::Exposure;

#[derive(Clone, Debug, PartialEq)]
pub struct SessionState {
    pub world: WorldSpec,
    /// The seed of the soup that the world began as, if it began as one.
    pub seed: Option<u64>,
    pub metadata: Arc<Metadata>,
    /// The file that the world came from, or was last saved in.
    pub file: Option<OwnFile>,
    /// The adapter's name, or the engine's. It is empty until the world is loaded.
    pub engine: String,
    pub generation: Count,
    /// The timeline: from the first generation to the latest that has been reached.
    pub generations: RangeInclusive<Count>,
    /// The generation that was last edited, saved or opened.
    pub design: Count,
    /// Whether the world is at another generation than `design`, or is about to be.
    pub has_left_the_design: bool,
    pub population_series: PopulationSeries,
    pub is_running: bool,
    /// Whether the cells are being replayed to reach `generation`.
    pub is_seeking: bool,
    /// Whether stepping wants all the time that it can get.
    pub is_behind: bool,
    /// How much of a counted run is done, from 0 to 1.
    pub progress: Option<f32>,
    /// The percentage that is done of a stride which is taking long.
    pub stride_percentage: Option<u8>,
    /// The speed that is set.
    pub speed: Speed,
    /// Generations a second, as measured.
    pub rate: Option<f64>,
    pub selection: Option<Rect>,
    /// The cell that the window last pointed at, as it was when it was last read.
    pub pointed: Option<PointedCell>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_edits: bool,
    pub autosave_has_failed: bool,
    /// It rises whenever an edit is made, undone or redone.
    pub edit_count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointedCell {
    pub at: Point,
    pub state: u8,
}

impl SessionState {
    /// The state to show for a world that is not loaded yet.
    pub fn before_loading(start: &Start) -> Self {
        Self::at_start(start, start.header.metadata.clone().into())
    }

    fn at_start(start: &Start, metadata: Arc<Metadata>) -> Self {
        Self {
            metadata,
            file: start.file.clone(),
            design: start.header.generation.clone(),
            has_left_the_design: false,
            world: start.world(),
            seed: start.header.seed,
            engine: String::new(),
            generation: start.header.generation.clone(),
            generations: start.header.generation.clone()..=start.header.generation.clone(),
            population_series: PopulationSeries::default(),
            is_running: false,
            is_seeking: false,
            is_behind: false,
            progress: None,
            stride_percentage: None,
            speed: Speed::default(),
            rate: None,
            selection: None,
            pointed: None,
            can_undo: false,
            can_redo: false,
            has_unsaved_edits: false,
            autosave_has_failed: false,
            edit_count: 0,
        }
    }

    /// The session's state, without what the worker measures or reads for itself.
    pub fn of(session: &Session) -> Self {
        let simulation = session.simulation();
        let backend = simulation.backend();
        let engine = match backend.gpu() {
            Some(gpu) if backend.name() == "gpu" => gpu.info.name.clone(),
            _ => format!("{} engine", backend.name()),
        };
        Self {
            engine,
            generation: session.shown_generation(),
            generations: session.generations(),
            design: session.design(),
            has_left_the_design: session.design() != session.shown_generation(),
            population_series: session.population_series.clone(),
            is_running: session.is_running(),
            is_seeking: session.is_seeking(),
            progress: session.progress(),
            speed: session.pace.speed(),
            selection: session.selection(),
            can_undo: session.can_undo(),
            can_redo: session.can_redo(),
            has_unsaved_edits: session.has_unsaved_edits(),
            autosave_has_failed: session.autosave_has_failed(),
            edit_count: session.edit_count(),
            ..Self::at_start(simulation.start(), session.metadata().clone())
        }
    }

    /// Whether the last count found no cells.
    pub fn is_empty(&self) -> bool {
        let latest = self.population_series.latest.as_ref();
        latest.is_some_and(|count| count.population.is_zero())
    }

    /// How the world is shown from afar, unless the user has chosen.
    pub fn usual_exposure(&self) -> Exposure {
        let PopulationSeries { latest, bounds, .. } = &self.population_series;
        let population = latest.as_ref().map_or(Count::ZERO, |count| count.population.clone());
        Exposure::usual(self.world.space, self.seed.is_some(), &population, bounds.clone())
    }

    /// The measured speed, in words.
    pub fn describe_rate(&self) -> String {
        if !self.is_running {
            return "paused".into();
        }
        let Some(rate) = self.rate else { return "running".into() };
        let generations = format!("{} gen/s", format::scaled(rate));
        match self.world.grid() {
            Some(grid) => {
                let updates = format::scaled(rate * grid.size.area() as f64);
                format!("{generations}, {} cells/s", updates.trim_end())
            }
            None => generations,
        }
    }

    /// Shows what a command is going to do, so that the controls answer at once while the worker is
    /// busy. Anything that may edit counts as an unsaved edit.
    pub fn predict(&mut self, command: &SessionCommand) {
        if let SessionCommand::MoveSelection(corner) = *command {
            self.selection = self.selection.map(|old| old.moved_to(corner));
        }
        match *command {
            SessionCommand::RunOrPause => self.is_running = !self.is_running,
            SessionCommand::Pause => {
                self.is_running = false;
                self.progress = None;
            }
            SessionCommand::JumpTo(ref generation) | SessionCommand::RewindTo(ref generation) => {
                self.generation =
                    generation.clamp(self.generations.start(), self.generations.end()).clone();
                self.is_running = false;
                self.has_left_the_design = self.generation != self.design;
            }
            SessionCommand::Step(_)
            | SessionCommand::TakeAStride(_)
            | SessionCommand::StepBack
            | SessionCommand::GoTo(_) => self.has_left_the_design = true,
            SessionCommand::SetSpeed(ref speed) => self.speed = speed.clone(),
            SessionCommand::Select(rect) => {
                self.selection = rect.and_then(|rect| self.world.space.clip_to_one_copy(rect));
            }
            // With no edits yet, there are only steps to undo or redo.
            SessionCommand::Undo | SessionCommand::Redo if self.edit_count == 0 => {}
            SessionCommand::Undo | SessionCommand::Redo | SessionCommand::SetMetadata(_) => {
                self.predict_an_edit()
            }
            SessionCommand::ChangeWorld(_)
            | SessionCommand::MoveSelection(_)
            | SessionCommand::StepInside
            | SessionCommand::StepOutside
            | SessionCommand::ClearOutside
            | SessionCommand::Cut(_)
            | SessionCommand::Fill { .. }
            | SessionCommand::Paste { .. }
            | SessionCommand::Turn(_)
            | SessionCommand::BeginStroke { .. }
            | SessionCommand::ContinueStroke(_) => {
                self.predict_an_edit();
                self.design = self.generation.clone();
                self.has_left_the_design = false;
            }
            SessionCommand::NoteWritten(ref file, ref written) if written.is_a_save() => {
                self.file = Some(file.clone());
                self.has_unsaved_edits = written.edit_count != self.edit_count;
            }
            SessionCommand::LoseFile => {
                self.file = None;
                self.has_unsaved_edits = true;
            }
            SessionCommand::Discard => self.has_unsaved_edits = false,
            SessionCommand::NoteWritten(..)
            | SessionCommand::BeginSave(_)
            | SessionCommand::Reset
            | SessionCommand::ShrinkSelection
            | SessionCommand::SelectAll
            | SessionCommand::Copy(_)
            | SessionCommand::Pick(_)
            | SessionCommand::CopyWorld
            | SessionCommand::RefreshStats => {}
        }
    }

    fn predict_an_edit(&mut self) {
        self.has_unsaved_edits = true;
        self.edit_count += 1;
    }
}
