//! What the controls show of a session.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::command::Command;
use crate::Count;
use crate::engine::WorldSpec;
use crate::grid::Rect;
use crate::pattern::Metadata;
use crate::session::{Pace, PopulationSeries, Session};
use crate::simulation::{OwnFile, Start};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionState {
    pub world: WorldSpec,
    pub seed: Option<u64>,
    pub metadata: Arc<Metadata>,
    /// As [`Session::file`].
    pub file: Option<OwnFile>,
    /// The adapter's name, or the engine's. It is empty until the world is loaded.
    pub engine: String,
    pub generation: Count,
    pub generations: RangeInclusive<Count>,
    /// As [`Session::design`], and whether the world is at another generation.
    pub design: Count,
    pub has_left_the_design: bool,
    pub population_series: PopulationSeries,
    pub is_running: bool,
    pub is_seeking: bool,
    /// Whether stepping wants all the time that it can get.
    pub is_behind: bool,
    pub progress: Option<f32>,
    /// One of [`Pace::settings`].
    pub speed: usize,
    /// Generations a second, as measured.
    pub rate: Option<f64>,
    pub selection: Option<Rect>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_edits: bool,
    pub autosave_has_failed: bool,
    /// As [`Session::edit_count`].
    pub edit_count: u64,
}

impl SessionState {
    /// Of a world that is not loaded yet.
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
            speed: Pace::FIRST_SETTING,
            rate: None,
            selection: None,
            can_undo: false,
            can_redo: false,
            has_unsaved_edits: false,
            autosave_has_failed: false,
            edit_count: 0,
        }
    }

    pub fn of(session: &Session) -> Self {
        let (simulation, backend) = (session.simulation(), session.simulation().backend());
        Self {
            engine: backend
                .gpu()
                .filter(|_| backend.name() == "gpu")
                .map_or(format!("{} engine", backend.name()), |gpu| gpu.info.name.clone()),
            generation: session.generation(),
            generations: session.generations(),
            design: session.design(),
            has_left_the_design: session.design() != session.generation(),
            population_series: session.population_series.clone(),
            is_running: session.is_running(),
            is_seeking: session.is_seeking(),
            progress: session.progress(),
            speed: session.pace.setting(),
            selection: session.selection(),
            can_undo: session.can_undo(),
            can_redo: session.can_redo(),
            has_unsaved_edits: session.has_unsaved_edits(),
            autosave_has_failed: session.autosave_has_failed(),
            edit_count: session.edit_count(),
            ..Self::at_start(simulation.start(), session.metadata().clone())
        }
    }

    /// Shows what a command is going to do, so that the controls answer at once while the worker is
    /// busy. Anything that may edit counts as an unsaved edit.
    pub fn predict(&mut self, command: &Command) {
        if let Command::MoveSelection(corner) = *command {
            self.selection = self.selection.map(|old| Rect::new(corner, old.width, old.height));
        }
        match *command {
            Command::RunOrPause => self.is_running ^= true,
            Command::Pause => {
                self.is_running = false;
                self.progress = None;
            }
            Command::JumpTo(ref generation) | Command::RewindTo(ref generation) => {
                self.generation =
                    generation.clamp(self.generations.start(), self.generations.end()).clone();
                self.is_running = false;
                self.has_left_the_design = self.generation != self.design;
            }
            Command::Step(_) | Command::StepBack | Command::GoTo(_) => {
                self.has_left_the_design = true
            }
            Command::SetSpeed(setting) => self.speed = setting,
            Command::Select(rect) => {
                self.selection = rect.and_then(|rect| self.world.space.clip_to_one_copy(rect));
            }
            Command::Undo | Command::Redo if self.edit_count == 0 => {}
            Command::Undo | Command::Redo | Command::SetMetadata(_) => self.predict_an_edit(),
            Command::ChangeWorld(_)
            | Command::MoveSelection(_)
            | Command::StepInside
            | Command::StepOutside
            | Command::ClearOutside
            | Command::Cut
            | Command::Fill { .. }
            | Command::Paste(..)
            | Command::Turn(_)
            | Command::BeginStroke { .. }
            | Command::ContinueStroke(_) => {
                self.predict_an_edit();
                self.design = self.generation.clone();
                self.has_left_the_design = false;
            }
            Command::NoteWritten(ref file, ref written) if written.is_a_save() => {
                self.file = Some(file.clone());
                self.has_unsaved_edits = written.edit_count != self.edit_count;
            }
            Command::LoseFile => {
                self.file = None;
                self.has_unsaved_edits = true;
            }
            Command::Discard => self.has_unsaved_edits = false,
            Command::NoteWritten(..)
            | Command::BeginSave(_)
            | Command::Reset
            | Command::ShrinkSelection
            | Command::SelectAll
            | Command::Copy
            | Command::CopyWorld
            | Command::RefreshStats => {}
        }
    }

    fn predict_an_edit(&mut self) {
        self.has_unsaved_edits = true;
        self.edit_count += 1;
    }
}
