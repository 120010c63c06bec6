//! A world that someone is playing with: running, editing, selecting, undoing and rewinding.
//!
//! A command only says where the world should be. [`Session::work`] gets it there in short spells,
//! so a front end on the same thread never freezes, however large the world.

mod autosave;
mod clip;
mod edit;
mod history;
mod neighbour_counts;
mod pace;
mod population_history;
mod work;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use crate::Result;
use crate::grid::{Cell, Edges, Point, Rect};
use crate::simulation::Simulation;
use crate::util::error::refuse;
use crate::util::memory;
pub use autosave::{Autosave, state_folder};
pub use clip::{Clip, Turn};
use edit::Edit;
use history::{History, LogEntry, Moment};
pub use neighbour_counts::{NeighbourCount, neighbour_counts};
pub use pace::{Pace, Speedometer};
use population_history::PopulationHistory;
use work::Worker;

pub struct Session {
    simulation: Simulation,
    history: History,
    worker: Worker,
    pub pace: Pace,
    pub population_history: PopulationHistory,
    /// It may reach over a torus's seam.
    selection: Option<Rect>,
    /// The first and last generation of a counted run that is under way.
    run: Option<[u64; 2]>,
    /// The edits so far, and how many of them the last saved file has.
    changes: u64,
    saved_changes: u64,
}

impl Session {
    pub fn new(simulation: Simulation, running: bool) -> Self {
        let budget = (memory::available() / 4).min(1 << 30);
        let mut session = Self {
            history: History::new(simulation.generation(), budget),
            simulation,
            worker: Worker::default(),
            pace: Pace::new(false, Instant::now()),
            population_history: PopulationHistory::default(),
            selection: None,
            run: None,
            changes: 0,
            saved_changes: 0,
        };
        if running {
            session.run_or_pause();
        }
        session
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The engine, for looking.
    pub fn engine(&mut self) -> &mut dyn crate::engine::Engine {
        self.simulation.engine()
    }

    /// The generation that the world is at, or is on its way to.
    pub fn generation(&self) -> u64 {
        self.present().generation
    }

    /// The first generation and the latest that has been reached.
    pub fn timeline(&self) -> std::ops::RangeInclusive<u64> {
        self.simulation.start().generation..=self.history.furthest.max(self.generation())
    }

    pub fn is_running(&self) -> bool {
        self.pace.is_running() || self.run.is_some()
    }

    /// How much of a counted run is done, from 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        self.run.map(|[first, last]| (self.generation() - first) as f32 / (last - first) as f32)
    }

    pub fn run_or_pause(&mut self) {
        if self.is_running() {
            return self.pause();
        }
        self.begin_action();
        self.pace.toggle(Instant::now());
    }

    /// Stops any run, counted or not.
    pub fn pause(&mut self) {
        self.run = None;
        if self.pace.is_running() {
            self.pace.toggle(Instant::now());
        }
    }

    /// Steps so many generations, on top of any that are still owed, and pauses.
    pub fn step(&mut self, generations: u64) {
        let [first, owed] = self.run.unwrap_or([self.generation(); 2]);
        self.pause();
        self.begin_action();
        self.run =
            Some([first, owed.saturating_add(generations)]).filter(|[first, last]| first < last);
    }

    /// Goes to any generation of the timeline, with the edits that were made by then.
    pub fn rewind_to(&mut self, generation: u64) {
        self.pause();
        let timeline = self.timeline();
        self.worker.target =
            Some(self.history.end_of(generation.clamp(*timeline.start(), *timeline.end())));
    }

    /// As [`Session::rewind_to`], but as something that can be undone.
    pub fn jump_to(&mut self, generation: u64) {
        self.remember();
        self.rewind_to(generation);
    }

    pub fn can_undo(&self) -> bool {
        self.history.undo.iter().any(|&moment| moment != self.present())
    }

    pub fn can_redo(&self) -> bool {
        !self.history.redo.is_empty()
    }

    /// Takes back the last edit, step, run or jump.
    pub fn undo(&mut self) {
        self.pause();
        let present = self.present();
        if let Some(moment) =
            std::iter::from_fn(|| self.history.undo.pop()).find(|&moment| moment != present)
        {
            self.history.redo.push(present);
            self.seek(moment);
        }
    }

    pub fn redo(&mut self) {
        self.pause();
        if let Some(moment) = self.history.redo.pop() {
            self.history.undo.push(self.present());
            self.seek(moment);
        }
    }

    fn seek(&mut self, moment: Moment) {
        self.changes += u64::from(moment.edits != self.present().edits);
        self.worker.target = Some(moment);
    }

    /// Whether there are edits that no file has.
    pub fn has_unsaved_edits(&self) -> bool {
        self.changes != self.saved_changes
    }

    /// A mark for [`Session::mark_saved`] of the edits so far.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn mark_saved(&mut self, changes: u64) {
        self.saved_changes = changes;
    }

    /// Begins a stroke of the pen, and says what it draws: its ink, or else the opposite of the cell
    /// that is there.
    pub fn begin_stroke(&mut self, at: Point, ink: Option<Cell>) -> Result<Cell> {
        self.settle()?;
        let is_empty = self.simulation.cell(at.x, at.y)? == Cell::DEAD;
        let cell = ink.unwrap_or(if is_empty { Cell::ALIVE } else { Cell::DEAD });
        self.begin_action();
        self.continue_stroke(at, at, cell);
        Ok(cell)
    }

    pub fn continue_stroke(&mut self, from: Point, to: Point, cell: Cell) {
        // In short lengths, a long diagonal reads only the cells near it. No length is longer than
        // the world, or its two ends could meet.
        let size = self.simulation.size();
        let length = size.width().min(size.height()).min(256) as usize;
        for part in edit::line(from, to).collect::<Vec<_>>().chunks(length) {
            self.push(Edit::Line { from: part[0], to: part[part.len() - 1], cell });
        }
    }

    pub fn selection(&self) -> Option<Rect> {
        self.selection
    }

    /// Selects as much of a rectangle as the world has.
    pub fn select(&mut self, rect: Option<Rect>) {
        let grid = self.simulation.size().rect();
        self.selection = rect.and_then(|rect| match self.simulation.edges() {
            Edges::Torus => Some(Rect::new(
                rect.corner(),
                rect.width.min(grid.width),
                rect.height.min(grid.height),
            )),
            Edges::Dead => rect.intersection(grid),
        });
    }

    /// Selects the pattern, or the whole world if it is empty.
    pub fn select_all(&mut self) -> Result<()> {
        self.settle()?;
        self.selection = self.engine().tally()?.bounds.or(Some(self.simulation.size().rect()));
        Ok(())
    }

    fn selected(&self) -> Result<Rect> {
        let Some(rect) = self.selection else { refuse!("nothing is selected") };
        Ok(rect)
    }

    pub fn copy(&mut self) -> Result<Clip> {
        self.settle()?;
        let rect = self.selected()?;
        Clip::copy(self.engine(), rect)
    }

    /// Replaces the selection with a soup. A density of 0 clears it.
    pub fn fill(&mut self, density: f64, seed: u64) -> Result<()> {
        let rect = self.selected()?;
        self.begin_action();
        self.push_fill(rect, density, seed);
        Ok(())
    }

    /// Lays a clip over the world, with its middle at this cell.
    pub fn paste(&mut self, clip: &Clip, middle: Point) -> Result<()> {
        let rect = self.place_for(clip, middle)?;
        self.begin_action();
        self.push(Edit::Paste(Arc::new(clip.cells.clone().moved_to(rect.corner()))));
        Ok(())
    }

    /// Turns or mirrors the selection about its middle.
    pub fn turn(&mut self, turn: Turn) -> Result<()> {
        let (old, clip) = (self.selected()?, self.copy()?.turned(turn));
        let new = self.place_for(&clip, old.middle())?;
        self.begin_action();
        self.push_fill(old, 0.0, 0);
        self.push(Edit::Paste(Arc::new(clip.cells.moved_to(new.corner()))));
        self.selection = Some(new);
        Ok(())
    }

    /// Where a clip would lie, if none of it would be lost there.
    fn place_for(&self, clip: &Clip, middle: Point) -> Result<Rect> {
        let (rect, size) = (clip.rect_at(middle), self.simulation.size());
        if rect.width > size.width().into() || rect.height > size.height().into() {
            refuse!("the pattern is {}x{}, and this world is only {size}", rect.width, rect.height);
        }
        if self.simulation.edges() == Edges::Dead && size.rect().intersection(rect) != Some(rect) {
            refuse!("the pattern would reach past the edge of the world");
        }
        Ok(rect)
    }

    fn push_fill(&mut self, rect: Rect, density: f64, seed: u64) {
        for (index, band) in (0..).zip(rect.bands()) {
            self.push(Edit::Fill { band, density, seed: seed.wrapping_add(index) });
        }
    }

    fn push(&mut self, edit: Edit) {
        let present = self.present();
        self.cut(present);
        self.history.log.push(LogEntry { generation: present.generation, edit, replaced: None });
        self.seek(Moment { edits: present.edits + 1, ..present });
    }

    /// Begins something that can be undone. Edits that lay ahead on the timeline are given up.
    fn begin_action(&mut self) {
        if self.history.log.len() > self.present().edits {
            self.cut(self.present());
        }
        self.remember();
    }

    fn remember(&mut self) {
        self.history.redo.clear();
        self.history.undo.push(self.present());
    }

    fn cut(&mut self, moment: Moment) {
        self.worker.needs_restore |= !self.actual().leads_to(moment);
        self.worker.forget_keyframe_after(moment);
        self.history.cut(moment);
    }

    /// The moment that the engine holds.
    fn actual(&self) -> Moment {
        Moment { generation: self.simulation.generation(), edits: self.worker.edits }
    }

    /// The moment that the user has asked for.
    fn present(&self) -> Moment {
        self.worker.target.unwrap_or(self.actual())
    }
}
