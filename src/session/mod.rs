//! A world that someone is playing with: running, editing, selecting, undoing and rewinding.
//!
//! A command only says where the world should be. [`Session::work`] gets it there, a time slice at a
//! time. Compiling a kernel, counting the cells and reloading the start are not cut into slices.

mod autosave;
mod clip;
mod edit;
mod editing;
mod history;
mod neighbour_counts;
mod pace;
mod population_history;
mod selection;
mod timeline;
mod undo;

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::engine::{Backend, CellReader, EngineSelector, TIME_SLICE};
use crate::grid::{Cell, Point, Rect};
use crate::pattern::{Metadata, Output};
use crate::simulation::{SaveData, Simulation, WorldCopy};
use crate::util::error::refuse;
use crate::util::memory;
use crate::{Count, Result};
pub use autosave::{Autosave, state_folder};
pub use clip::{Clip, Turn};
pub use edit::{PasteMode, line};
pub use editing::too_far_to_edit;
pub use neighbour_counts::{NeighbourCount, neighbour_counts};
pub use pace::{Pace, SPEEDS, Speedometer};
pub use population_history::PopulationHistory;
use population_history::Sampler;
use selection::Lifted;
use timeline::Timeline;
use undo::UndoStep;

/// How long a command that reads cells waits for a rewind.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// A paced run is sped up until it takes about this many seconds, or goes flat out.
const PACED_RUN_SECONDS: u64 = 3;
/// On the plane, an observer is not shown every generation of a step that is longer than this.
const LONGEST_OBSERVED: u64 = 1 << 11;

pub struct Session {
    timeline: Timeline,
    undo: Vec<UndoStep>,
    redo: Vec<UndoStep>,
    /// Gives the world an engine when its rule or its grid changes.
    pub selector: EngineSelector,
    /// The same as the simulation's, but cheap to copy and to compare.
    metadata: Arc<Metadata>,
    pub pace: Pace,
    pen: u8,
    /// The generations of a counted run that is under way. It keeps to the pace if that is running,
    /// and otherwise goes flat out.
    counted_run: Option<RangeInclusive<Count>>,
    pub population_history: PopulationHistory,
    /// Only if the population is sampled during runs.
    sampler: Option<Sampler>,
    /// It may reach over a torus's seam.
    selection: Option<Rect>,
    lifted: Option<Lifted>,
    /// Where the pen is, and what it draws.
    stroke: Option<(Point, Cell)>,
    /// How many times edits have been made, undone or redone.
    edit_count: u64,
    /// What that count was for the last file that was saved.
    saved_edit_count: u64,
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
        pace.use_steps(simulation.world().is_plane());
        Self {
            metadata: simulation.start().metadata.clone().into(),
            undo: Vec::new(),
            redo: Vec::new(),
            selector: EngineSelector::cpu(),
            sampler: None,
            lifted: None,
            timeline: Timeline::new(simulation, budget),
            pace,
            counted_run: None,
            population_history: PopulationHistory::default(),
            selection: None,
            stroke: None,
            pen: 1,
            edit_count: 0,
            saved_edit_count: 0,
            replacement_count: 0,
        }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.timeline.simulation
    }

    pub fn metadata(&self) -> &Arc<Metadata> {
        &self.metadata
    }

    /// Changes the name, the author and the comments.
    pub fn set_metadata(&mut self, metadata: Arc<Metadata>) {
        if metadata != self.metadata {
            self.begin_action(None);
            self.edit_count += 1;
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
        self.simulation().start().generation.clone()
            ..=self.timeline.history.furthest.clone().max(self.generation())
    }

    /// Whether an edit or a rewind has yet to reach the cells.
    pub fn is_seeking(&self) -> bool {
        self.timeline.is_seeking()
    }

    /// Whether the cells are those of some generation, and not half restored.
    pub fn is_whole(&self) -> bool {
        self.timeline.is_whole()
    }

    /// Waits for the stepping that a GPU has been given.
    pub fn wait_for_engine(&mut self) -> Result<()> {
        self.timeline.simulation.finish()
    }

    /// Counts the cells, for the population's history.
    pub fn refresh_stats(&mut self) -> Result<()> {
        let (population, bounds) = self.cells().population_and_bounds()?;
        let generation = self.simulation().exact_generation().clone();
        self.population_history.record(generation, population, bounds);
        Ok(())
    }
}

/// Running.
impl Session {
    pub fn is_running(&self) -> bool {
        self.pace.is_running() || self.counted_run.is_some()
    }

    /// How much of a counted run is done, from 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        let (first, last) = self.counted_run.clone()?.into_inner();
        Some((&self.generation() - &first).share_of(&(&last - &first)) as f32)
    }

    /// What is left of a counted run.
    pub fn generations_owed(&self) -> Count {
        self.counted_run.as_ref().map_or(Count::ZERO, |run| run.end() - &self.generation())
    }

    pub fn run_or_pause(&mut self) {
        if self.is_running() {
            return self.pause();
        }
        self.begin_run();
        self.pace.toggle(Instant::now());
    }

    fn begin_run(&mut self) {
        self.begin_action(None);
        self.sampler.iter_mut().for_each(|sampler| *sampler = Sampler::default());
    }

    /// Stops any run, counted or not.
    pub fn pause(&mut self) {
        self.counted_run = None;
        if self.pace.is_running() {
            self.pace.toggle(Instant::now());
        }
    }

    /// Steps so many generations flat out, on top of any such steps that are still owed, and pauses.
    pub fn step(&mut self, generations: impl Into<Count>) {
        self.begin_run();
        self.continue_run(generations);
    }

    /// The same, but undoing takes these steps back together with the last action.
    pub fn continue_run(&mut self, generations: impl Into<Count>) {
        let owed = self.counted_run.take().filter(|_| !self.pace.is_running());
        let (first, last) =
            owed.map_or((self.generation(), self.generation()), RangeInclusive::into_inner);
        self.pause();
        let last = (&last + &generations.into()).min(self.simulation().world().last_generation());
        self.counted_run = Some(first..=last).filter(|run| run.start() < run.end());
    }

    /// Steps so many generations slowly enough to be watched, and pauses.
    pub fn step_paced(&mut self, generations: Count) {
        let rate = generations.saturating_u64() / PACED_RUN_SECONDS;
        self.pause();
        self.step(generations);
        if self.counted_run.is_some() {
            self.pace.speed_up_to(rate);
            if self.pace.rate().is_some() {
                self.pace.toggle(Instant::now());
            }
        }
    }

    /// When there will next be work to do; `None` for not until a command.
    pub fn next_due(&self) -> Option<Instant> {
        let is_flat_out = self.counted_run.is_some() && !self.pace.is_running();
        if is_flat_out || self.timeline.has_work() {
            Some(Instant::now())
        } else {
            self.pace.next_due()
        }
    }

    /// The generations to step now.
    fn due(&mut self) -> Count {
        let paced = self.pace.due(Instant::now(), &self.generation());
        match self.counted_run {
            Some(_) if self.pace.is_running() => self.generations_owed().min(paced),
            Some(_) => self.generations_owed(),
            None => paced,
        }
    }

    /// Compiles what the next time slice will need, for at most so many generations at once.
    pub fn prepare(&mut self, most: u64) -> Result<()> {
        let due = if self.timeline.has_work() { Count::ZERO } else { self.due() };
        self.timeline.simulation.prepare(due.saturating_u64().min(most))
    }

    /// Does a time slice of about `budget` at most, and says whether there is more to do at once.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        self.work_up_to(None, budget)
    }

    /// The same, but it steps one generation at a time, and shows each to `observe`, as ages need.
    pub fn work_observed(
        &mut self,
        budget: Duration,
        mut observe: impl FnMut(&mut dyn CellReader, &Count) -> Result<()>,
    ) -> Result<bool> {
        if self.simulation().world().is_plane() && self.due().saturating_u64() > LONGEST_OBSERVED {
            return self.work(budget);
        }
        let start = Instant::now();
        loop {
            let before = self.simulation().revision();
            let has_more = self.work_up_to(Some(&1.into()), budget)?;
            if self.simulation().revision() != before && !self.is_seeking() {
                let generation = self.generation();
                observe(self.cells(), &generation)?;
            }
            if !has_more || start.elapsed() >= budget {
                return Ok(has_more);
            }
        }
    }

    fn work_up_to(&mut self, most: Option<&Count>, budget: Duration) -> Result<bool> {
        if self.timeline.has_work() {
            return self.timeline.work(budget).map(|()| true);
        }
        let due = self.due();
        let wanted = most.map_or(&due, |most| most.min(&due));
        let done = if due.is_zero() { Count::ZERO } else { self.step_and_sample(wanted, budget)? };
        self.pace.stepped(&done);
        let last = self
            .counted_run
            .as_ref()
            .map_or_else(|| self.simulation().world().last_generation(), |run| run.end().clone());
        if self.generation() == last {
            self.pause();
        }
        Ok(self.is_seeking() || (done < due && self.is_running()))
    }

    fn step_and_sample(&mut self, wanted: &Count, budget: Duration) -> Result<Count> {
        let (start, age) = (Instant::now(), &self.generation() - self.generations().start());
        let length =
            self.counted_run.as_ref().map_or(wanted.clone(), |run| run.end() - run.start());
        let length = if self.simulation().world().is_plane() { length } else { Count::ZERO };
        let to_sample = self
            .sampler
            .as_ref()
            .and_then(|sampler| sampler.next_sample(&age, &length))
            .filter(|left| left <= wanted);
        let done = self.timeline.step(to_sample.as_ref().unwrap_or(wanted), budget)?;
        // An edit that was ahead on the timeline is about to be made again.
        self.edit_count += u64::from(self.is_seeking());
        if to_sample.as_ref() == Some(&done) {
            let population = self.cells().exact_population()?;
            self.population_history.sample(&self.generation(), &population);
        }
        self.sampler
            .iter_mut()
            .for_each(|sampler| sampler.spent(start.elapsed(), to_sample.is_some()));
        Ok(done)
    }

    /// Works until the cells are those that were asked for, unless that is a long way off.
    pub fn finish_seeking(&mut self) -> Result<()> {
        let start = Instant::now();
        while self.is_seeking() {
            if start.elapsed() > LONGEST_WAIT {
                refuse!("the world is still being rewound; try again in a moment");
            }
            self.timeline.work(TIME_SLICE)?;
        }
        Ok(())
    }

    /// The same, however long it takes.
    pub fn seek_to_the_end(&mut self) -> Result<()> {
        while self.is_seeking() {
            self.timeline.work(TIME_SLICE)?;
        }
        Ok(())
    }
}

/// Saving and recovering.
impl Session {
    /// Whether there are edits that no file has.
    pub fn has_unsaved_edits(&self) -> bool {
        self.saved_edit_count != self.edit_count
    }

    /// Names the edits so far, for [`Session::mark_saved`].
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    pub fn mark_saved(&mut self, edit_count: u64) {
        self.saved_edit_count = edit_count;
    }

    /// Saves the world as the user last asked for it, however long that takes to reach.
    pub fn save(&mut self, output: &Output) -> Result<Option<String>> {
        self.seek_to_the_end()?;
        self.timeline.simulation.save_to(output)
    }

    /// Lends the present world to a function that saves it.
    pub fn with_save_data<T>(&mut self, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        self.finish_seeking()?;
        self.timeline.simulation.with_save_data(save)
    }

    /// A copy of the present world, to save or to check while this one goes on.
    pub fn copy_world(&mut self) -> Result<WorldCopy> {
        self.finish_seeking()?;
        WorldCopy::of(&mut self.timeline.simulation)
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
