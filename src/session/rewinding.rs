//! Going to another generation of the timeline.

use super::edit_log::Keyframe;
use super::population_series::PopulationSeries;
use super::state::Session;
use super::undo_step::Replaced;
use crate::{Count, Result};

impl Session {
    /// Goes to any of [`Session::generations`], with the edits that were made by then. It is no
    /// action, and so is not undone by itself.
    pub fn rewind_to(&mut self, generation: Count) {
        self.pause();
        let (first, last) = self.generations().into_inner();
        self.timeline.seek(generation.clamp(first, last));
        self.stroke = None;
    }

    /// Goes to any of [`Session::generations`], as an action that can be undone.
    pub fn jump_to(&mut self, generation: Count) {
        self.begin_action();
        self.rewind_to(generation);
    }

    /// Jumps to a generation that has been reached, or steps on to a later one.
    pub fn go_to(&mut self, generation: Count) {
        self.pause();
        if generation <= *self.generations().end() {
            self.jump_to(generation);
        } else {
            self.step(&generation - &self.generation());
        }
    }

    pub fn step_back(&mut self) {
        self.jump_to(self.generation().saturating_sub(&1.into()));
    }

    /// Goes to the first generation, and takes all that came after it off the timeline.
    pub fn reset(&mut self) {
        let mut step = self.undo_step();
        self.rewind_to(Count::ZERO);
        if self.timeline.has_later_edits() {
            step.replaced = Some(Replaced::Tail(self.timeline.cut()));
            self.count_edit();
        }
        self.timeline.log.furthest = self.generation();
        self.push_undo(step);
    }
}

/// A session as it was before some stepping, which may have to be taken back without a trace.
pub struct Bookmark {
    keyframe: Keyframe,
    /// The latest generation that had been reached.
    furthest: Count,
    /// How many actions there were to undo.
    undo_steps: usize,
    populations: PopulationSeries,
}

impl Session {
    pub fn bookmark(&mut self) -> Result<Bookmark> {
        self.seek_to_the_end()?;
        let snapshot = self.timeline.simulation.snapshot()?.into();
        Ok(Bookmark {
            keyframe: Keyframe { moment: self.timeline.present(), snapshot },
            furthest: self.timeline.log.furthest.clone(),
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
        self.timeline.log.furthest = bookmark.furthest;
        self.timeline.restart_at(bookmark.keyframe)
    }
}
