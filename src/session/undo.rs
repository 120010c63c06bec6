//! Undoing, redoing and rewinding.
//!
//! An undo step holds what an action replaced. Applying it gives the step that redoes the action.

use std::mem;
use std::sync::Arc;

use super::history::{Keyframe, Tail};
use super::timeline::{StoredTimeline, Timeline};
use super::{PopulationSeries, Session};
use crate::engine::WorldSpec;
use crate::grid::Rect;
use crate::pattern::Metadata;
use crate::simulation::Simulation;
use crate::{Count, Result};

pub(super) struct UndoStep {
    pub generation: Count,
    pub selection: Option<Rect>,
    pub metadata: Arc<Metadata>,
    pub replaced: Option<Replaced>,
}

/// What an action took away from the timeline.
pub(super) enum Replaced {
    /// For an edit: the later edits, if there were any.
    Tail(Tail),
    /// For a change of rule or grid, or another world.
    Timeline(Box<StoredTimeline>, PopulationSeries),
}

impl UndoStep {
    fn bytes(&self) -> u64 {
        size_of::<Self>() as u64
            + match &self.replaced {
                None => 0,
                Some(Replaced::Tail(tail)) => tail.bytes(),
                Some(Replaced::Timeline(stored, populations)) => {
                    stored.bytes() + size_of_val(&populations.samples[..]) as u64
                }
            }
    }
}

/// A session as it was before some stepping, which may have to be taken back without a trace.
pub struct Bookmark {
    keyframe: Keyframe,
    furthest: Count,
    undo_steps: usize,
    populations: PopulationSeries,
}

impl Session {
    pub fn bookmark(&mut self) -> Result<Bookmark> {
        self.seek_to_the_end()?;
        let snapshot = self.timeline.simulation.snapshot()?.into();
        Ok(Bookmark {
            keyframe: Keyframe { moment: self.timeline.present(), snapshot },
            furthest: self.timeline.history.furthest.clone(),
            undo_steps: self.undo.len(),
            populations: self.population_series.clone(),
        })
    }

    /// Takes back the stepping since a bookmark, and frees the memory that it took. There must have
    /// been no other change.
    pub fn return_to(&mut self, bookmark: Bookmark) -> Result<()> {
        self.pause();
        self.undo.truncate(bookmark.undo_steps);
        self.population_series = bookmark.populations;
        self.timeline.history.furthest = bookmark.furthest;
        self.timeline.restart_at(bookmark.keyframe)
    }

    /// Undoes the last action, so that it cannot be redone.
    pub fn revoke(&mut self) -> Result<()> {
        self.undo()?;
        self.redo.clear();
        Ok(())
    }

    /// Goes to any of [`Session::generations`], with the edits that were made by then.
    pub fn rewind_to(&mut self, generation: Count) {
        self.pause();
        let (first, last) = self.generations().into_inner();
        self.timeline.seek(generation.clamp(first, last));
        self.stroke = None;
    }

    /// As [`Session::rewind_to`], but as something that can be undone.
    pub fn jump_to(&mut self, generation: Count) {
        self.begin_action(None);
        self.rewind_to(generation);
    }

    /// Jumps to a generation that has been reached, or steps on to a later one.
    pub fn go_to(&mut self, generation: Count) {
        self.pause();
        match generation <= *self.generations().end() {
            true => self.jump_to(generation),
            false => self.step(&generation - &self.generation()),
        }
    }

    pub fn step_back(&mut self) {
        self.jump_to(self.generation().saturating_sub(&1.into()));
    }

    /// Goes to the first generation, and takes the later edits off the timeline.
    pub fn reset(&mut self) {
        let step = self.undo_step(None);
        self.rewind_to(Count::ZERO);
        let later = self.timeline.has_later_edits().then(|| self.timeline.cut());
        if later.is_some() {
            self.count_edit();
        }
        self.push_undo(UndoStep { replaced: later.map(Replaced::Tail), ..step });
    }

    /// Gives the present cells another rule or grid, on a timeline that starts here. Returns notes on
    /// any cells that are not kept.
    pub fn change_world(&mut self, world: WorldSpec) -> Result<Vec<String>> {
        if world == self.simulation().world() {
            return Ok(Vec::new());
        }
        // A world that cannot fit is refused before this one is copied.
        self.selector.memory_needed(world)?;
        let start = self.copy_world()?.into_start_in(world)?;
        let simulation = Simulation::selected(start, &self.selector)?;
        self.begin_timeline(simulation, self.population_series.clone());
        self.select(self.selection);
        Ok(self.simulation().notes().to_vec())
    }

    /// Puts another world in place of this one, as something that can be undone.
    pub fn replace(&mut self, simulation: Simulation) {
        let metadata = simulation.start().header.metadata.clone();
        self.pause();
        self.begin_timeline(simulation, PopulationSeries::default());
        self.metadata = metadata.into();
        self.selection = None;
        self.pen = 1;
    }

    fn begin_timeline(&mut self, simulation: Simulation, populations: PopulationSeries) {
        let timeline = Timeline::new(simulation, self.timeline.history.budget);
        let step = self.undo_step(None);
        let replaced = Some(self.replace_timeline(timeline, populations));
        self.push_undo(UndoStep { replaced, ..step });
    }

    /// How many times the world, its rule or its grid has been replaced, by undoing too.
    pub fn replacement_count(&self) -> u64 {
        self.replacement_count
    }

    pub fn can_undo(&self) -> bool {
        self.undo.iter().any(|step| self.has_effect(step))
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Takes back the last edit, step, run, jump or change of world.
    pub fn undo(&mut self) -> Result<()> {
        self.pause();
        let Some(last) = self.undo.iter().rposition(|step| self.has_effect(step)) else {
            return Ok(());
        };
        self.undo.truncate(last + 1);
        let simulation = self.simulation_for(&self.undo[last])?;
        let step = self.undo.remove(last);
        let opposite = self.apply(step, simulation);
        self.redo.push(opposite);
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        self.pause();
        let Some(last) = self.redo.len().checked_sub(1) else { return Ok(()) };
        let simulation = self.simulation_for(&self.redo[last])?;
        let step = self.redo.remove(last);
        let opposite = self.apply(step, simulation);
        self.undo.push(opposite);
        Ok(())
    }

    /// Frees the history and the source of the first cells. Nothing so far can then be undone.
    pub fn forget_history(&mut self) -> Result<()> {
        self.finish_seeking()?;
        self.timeline.forget_history();
        self.undo = Vec::new();
        self.redo = Vec::new();
        Ok(())
    }

    /// About the memory of all that is kept for undoing and rewinding.
    pub fn history_bytes(&self) -> u64 {
        self.undo.iter().chain(&self.redo).map(UndoStep::bytes).sum::<u64>() + self.timeline.bytes()
    }

    /// Forgets the oldest actions until the history takes at most so many bytes. If that is not
    /// enough, the present becomes the first moment.
    pub fn trim_history(&mut self, most_bytes: u64) -> Result<()> {
        let mut excess = self.history_bytes().saturating_sub(most_bytes);
        let mut forgotten = 0;
        while excess > 0 && forgotten < self.undo.len() {
            excess = excess.saturating_sub(self.undo[forgotten].bytes());
            forgotten += 1;
        }
        self.undo.drain(..forgotten);
        if excess > 0 {
            self.forget_history()?;
            self.timeline.simulation.start_from_here()?;
        }
        Ok(())
    }

    /// Begins something that can be undone.
    pub(super) fn begin_action(&mut self, replaced: Option<Replaced>) {
        self.push_undo(self.undo_step(replaced));
    }

    /// Begins an edit, which takes the place of any later ones.
    pub(super) fn begin_edit(&mut self) {
        let later = self.timeline.cut();
        self.begin_action(Some(Replaced::Tail(later)));
        if !self.metadata.is_edited() {
            let mut metadata = Metadata::clone(&self.metadata);
            metadata.note_edit();
            self.use_metadata(metadata.into());
        }
    }

    fn push_undo(&mut self, step: UndoStep) {
        self.lifted = None;
        self.redo.clear();
        self.undo.push(step);
    }

    /// The step that would bring the session back to where it is now.
    fn undo_step(&self, replaced: Option<Replaced>) -> UndoStep {
        UndoStep {
            generation: self.generation(),
            selection: self.selection,
            metadata: self.metadata.clone(),
            replaced,
        }
    }

    fn has_effect(&self, step: &UndoStep) -> bool {
        step.replaced.is_some()
            || step.generation != self.generation()
            || step.metadata != self.metadata
    }

    /// The empty simulation that a step's own timeline needs. It is made first, since that can fail.
    fn simulation_for(&self, step: &UndoStep) -> Result<Option<Simulation>> {
        let Some(Replaced::Timeline(stored, _)) = &step.replaced else { return Ok(None) };
        Simulation::empty_selected(stored.start.clone(), &self.selector).map(Some)
    }

    /// Applies a step, and returns its opposite. `simulation` is from [`Session::simulation_for`].
    fn apply(&mut self, step: UndoStep, simulation: Option<Simulation>) -> UndoStep {
        let mut opposite = self.undo_step(None);
        if step.replaced.is_some() || step.metadata != self.metadata {
            self.count_edit();
            self.selection = step.selection;
        }
        opposite.replaced = step.replaced.map(|replaced| match replaced {
            Replaced::Tail(tail) => Replaced::Tail(self.timeline.exchange(tail)),
            Replaced::Timeline(stored, populations) => {
                let simulation = simulation.expect("it was made for this step");
                self.replace_timeline(Timeline::from_stored(*stored, simulation), populations)
            }
        });
        self.timeline.seek(step.generation);
        self.use_metadata(step.metadata);
        self.stroke = None;
        self.lifted = None;
        opposite
    }

    fn replace_timeline(
        &mut self,
        mut timeline: Timeline,
        populations: PopulationSeries,
    ) -> Replaced {
        timeline.simulation.set_file(self.file().cloned());
        self.pace.use_steps(timeline.simulation.world().is_unbounded());
        self.stroke = None;
        self.counted_run = None;
        self.count_edit();
        self.replacement_count += 1;
        Replaced::Timeline(
            mem::replace(&mut self.timeline, timeline).into_stored().into(),
            mem::replace(&mut self.population_series, populations),
        )
    }
}
