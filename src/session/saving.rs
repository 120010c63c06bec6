//! Saves a session's world, and knows whether it has work that is in no file.
//!
//! The *design* is the world as it was opened, last edited or last saved. Stepping only shows what
//! becomes of it, so a save says whether the design is meant, or the present generation.

use super::Session;
use super::timeline::StoredTimeline;
use crate::engine::EngineSelector;
use crate::pattern::Output;
use crate::simulation::{OwnFile, WorldCopy};
use crate::{Count, Result};

/// The generation that is to be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meant {
    Design,
    Present,
}

/// What a session's last save held.
#[derive(Clone, Debug)]
pub(super) struct LastSave {
    /// As [`Session::edit_count`].
    pub edit_count: u64,
    /// `None` if nothing has been saved, and the world is as it was opened.
    pub generation: Option<Count>,
}

/// A generation of a session, which can be written while the session goes on.
pub struct SaveJob {
    cells: JobCells,
    written: Written,
}

enum JobCells {
    Copied(WorldCopy),
    /// They are made again, on an engine of their own.
    ToReplay(StoredTimeline, EngineSelector),
}

/// What a file holds of a session.
#[derive(Clone, Debug)]
pub struct Written {
    pub generation: Count,
    /// As [`Session::edit_count`].
    pub edit_count: u64,
    /// Whether the timeline has edits at later generations.
    pub lacks_later_edits: bool,
    /// What its format does not hold. It is then an export.
    pub losses: Option<String>,
}

impl SaveJob {
    pub fn run(self, output: &Output) -> Result<Written> {
        let losses = match self.cells {
            JobCells::Copied(world) => world.save(output)?,
            JobCells::ToReplay(timeline, selector) => {
                timeline.replay(&selector)?.save_to(output)?
            }
        };
        Ok(Written { losses, ..self.written })
    }
}

impl Written {
    /// Whether the session's work is safe in the file.
    pub fn is_a_save(&self) -> bool {
        self.losses.is_none() && !self.lacks_later_edits
    }

    /// Says what was done, to a file of this name.
    pub fn describe(&self, name: &str) -> String {
        let generation = self.generation.short();
        match &self.losses {
            Some(losses) => format!("Exported generation {generation} to {name}; {losses}"),
            None if self.lacks_later_edits => {
                format!("Saved generation {generation} in {name}, without the later edits")
            }
            None => format!("Saved generation {generation} in {name}"),
        }
    }
}

impl Session {
    /// The file that the world came from, or was last saved in.
    pub fn file(&self) -> Option<&OwnFile> {
        self.simulation().start().file.as_ref()
    }

    /// Whether there are edits that no file has.
    pub fn has_unsaved_edits(&self) -> bool {
        self.last_save.as_ref().is_none_or(|save| save.edit_count != self.edit_count)
    }

    /// Rises whenever an edit is made, undone or redone.
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    pub(super) fn count_edit(&mut self) {
        self.edit_count += 1;
        self.autosaver.schedule();
    }

    /// The generation of the last save, unless there has been an edit since.
    pub(super) fn saved_generation(&self) -> Option<Count> {
        self.last_save.as_ref().filter(|_| !self.has_unsaved_edits())?.generation.clone()
    }

    /// The generation of the design.
    pub fn design(&self) -> Count {
        self.saved_generation().unwrap_or_else(|| self.timeline.last_edited())
    }

    /// Takes what is needed to save the world.
    pub fn save_job(&mut self, meant: Meant) -> Result<SaveJob> {
        let written = self.to_be_written(meant);
        let cells = if written.generation == self.generation() {
            JobCells::Copied(self.copy_world()?)
        } else {
            let moment = self.timeline.history.end_of(written.generation.clone());
            let timeline = StoredTimeline::of_moment(
                self.simulation().start(),
                &self.timeline.history,
                moment,
            );
            JobCells::ToReplay(timeline, self.selector.clone())
        };
        Ok(SaveJob { cells, written })
    }

    /// Saves the world now, however long it takes to reach the generation that is meant.
    pub fn save(&mut self, output: &Output, meant: Meant) -> Result<Written> {
        let mut written = self.to_be_written(meant);
        if written.generation == self.generation() {
            self.seek_to_the_end()?;
            written.losses = self.timeline.simulation.save_to(output)?;
        } else {
            written = self.save_job(meant)?.run(output)?;
        }
        self.note_written(OwnFile::at(&output.path), &written);
        Ok(written)
    }

    fn to_be_written(&self, meant: Meant) -> Written {
        let generation = match meant {
            Meant::Design => self.design(),
            Meant::Present => self.generation(),
        };
        let lacks_later_edits = generation < self.timeline.last_edited();
        Written { generation, edit_count: self.edit_count, lacks_later_edits, losses: None }
    }

    /// Makes a file the world's own, unless it is an export.
    pub fn note_written(&mut self, file: OwnFile, written: &Written) {
        if written.losses.is_some() {
            return;
        }
        let is_own_file = self.file().is_some_and(|own| own.is(&file.path));
        let mut metadata = self.metadata.as_saved(is_own_file);
        if written.edit_count != self.edit_count {
            metadata.note_edit();
        }
        self.use_metadata(metadata.into());
        self.timeline.simulation.set_file(Some(file));
        if !written.is_a_save() {
            return self.mark_unsaved();
        }
        let generation = Some(written.generation.clone());
        self.last_save = Some(LastSave { edit_count: written.edit_count, generation });
        if !self.has_unsaved_edits() {
            self.autosaver.delete();
        }
    }

    /// Takes note that another world has been saved over this one's file.
    pub fn lose_file(&mut self) {
        self.timeline.simulation.set_file(None);
        self.mark_unsaved();
    }

    fn mark_unsaved(&mut self) {
        self.last_save = None;
        self.autosaver.schedule();
    }

    /// Gives up the unsaved work, so that it is not offered again.
    pub fn discard(&mut self) {
        self.last_save = Some(LastSave { edit_count: self.edit_count, generation: None });
        self.autosaver.delete();
    }
}
