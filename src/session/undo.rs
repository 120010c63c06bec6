//! Undoing and redoing, the actions that replace the whole timeline, and forgetting the past.

use std::mem;

use super::population_series::PopulationSeries;
use super::state::Session;
use super::timeline::Timeline;
use super::undo_step::{Replaced, UndoStep};
use crate::Result;
use crate::engine::WorldSpec;
use crate::simulation::Simulation;

/// Undoing and redoing.
impl Session {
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

    /// Undoes the last action, so that it cannot be redone.
    pub fn revoke(&mut self) -> Result<()> {
        self.undo()?;
        self.redo.clear();
        Ok(())
    }

    /// Whether applying a step would change the world. A run that was paused at once leaves a step
    /// that would not, and undoing passes over it.
    fn has_effect(&self, step: &UndoStep) -> bool {
        step.replaced.is_some()
            || step.generation != self.generation()
            || step.metadata != self.metadata
    }

    /// An empty simulation for a step's own timeline, if the step has one. Making it can fail, so
    /// that is done before the step is taken off its list.
    fn simulation_for(&self, step: &UndoStep) -> Result<Option<Simulation>> {
        let Some(Replaced::Timeline(stored, _)) = &step.replaced else { return Ok(None) };
        Simulation::empty_selected(stored.start.clone(), &self.selector).map(Some)
    }

    /// Applies a step, and returns its opposite. `simulation` is from [`Session::simulation_for`].
    fn apply(&mut self, step: UndoStep, simulation: Option<Simulation>) -> UndoStep {
        let mut opposite = self.undo_step();
        // Taking back a run or a jump is no edit, and leaves the selection as it is.
        if step.replaced.is_some() || step.metadata != self.metadata {
            self.count_edit();
            self.selection = step.selection;
        }
        opposite.replaced = step.replaced.map(|replaced| match replaced {
            Replaced::Tail(tail) => Replaced::Tail(self.timeline.exchange(tail)),
            Replaced::Timeline(stored, populations) => {
                let simulation = simulation.expect("it was made for this step");
                self.exchange_timeline(Timeline::from_stored(*stored, simulation), populations)
            }
        });
        self.timeline.seek(step.generation);
        self.use_metadata(step.metadata);
        self.stroke = None;
        self.lifted = None;
        opposite
    }
}

/// Replacing the timeline.
impl Session {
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
        // The new grid may hold only a part of the selection.
        self.select(self.selection);
        Ok(self.simulation().notes().to_vec())
    }

    /// Puts another world in place of this one, as an action that can be undone.
    pub fn replace(&mut self, simulation: Simulation) {
        let metadata = simulation.start().header.metadata.clone();
        self.pause();
        self.begin_timeline(simulation, PopulationSeries::default());
        self.metadata = metadata.into();
        self.selection = None;
        self.pen = 1;
    }

    /// How many times the world, its rule or its grid has been replaced, by undoing too.
    pub fn replacement_count(&self) -> u64 {
        self.replacement_count
    }

    /// Starts a new timeline at this simulation, and keeps the old one in an undo step.
    fn begin_timeline(&mut self, simulation: Simulation, populations: PopulationSeries) {
        let timeline = Timeline::new(simulation, self.timeline.log.keyframe_budget);
        let mut step = self.undo_step();
        step.replaced = Some(self.exchange_timeline(timeline, populations));
        self.push_undo(step);
    }

    /// Puts a timeline and its graph in place, and returns the old ones. The world's own file stays.
    fn exchange_timeline(
        &mut self,
        mut timeline: Timeline,
        populations: PopulationSeries,
    ) -> Replaced {
        timeline.simulation.set_file(self.file().cloned());
        self.pace.use_leaps(timeline.simulation.world().is_unbounded());
        self.stroke = None;
        self.counted_run = None;
        self.count_edit();
        self.replacement_count += 1;
        let old_timeline = mem::replace(&mut self.timeline, timeline);
        let old_populations = mem::replace(&mut self.population_series, populations);
        Replaced::Timeline(old_timeline.into_stored().into(), old_populations)
    }
}

/// Limiting the memory of the past: the start, the edit log, the keyframes and the undo steps.
impl Session {
    /// Roughly the memory of all that is kept for undoing and rewinding.
    pub fn past_bytes(&self) -> u64 {
        let steps: u64 = self.undo.iter().chain(&self.redo).map(UndoStep::bytes).sum();
        steps + self.timeline.bytes()
    }

    /// Frees the past, and the source of the first cells. Nothing so far can then be undone.
    pub fn forget_the_past(&mut self) -> Result<()> {
        self.finish_seeking()?;
        self.timeline.forget_the_past();
        self.undo = Vec::new();
        self.redo = Vec::new();
        Ok(())
    }

    /// Forgets the oldest actions until the past takes at most so many bytes. If that is not
    /// enough, the present becomes the first moment.
    pub fn trim_the_past(&mut self, most_bytes: u64) -> Result<()> {
        let mut excess = self.past_bytes().saturating_sub(most_bytes);
        let mut forgotten = 0;
        while excess > 0 && forgotten < self.undo.len() {
            excess = excess.saturating_sub(self.undo[forgotten].bytes());
            forgotten += 1;
        }
        self.undo.drain(..forgotten);
        if excess > 0 {
            self.forget_the_past()?;
            self.timeline.simulation.start_from_here()?;
        }
        Ok(())
    }
}
