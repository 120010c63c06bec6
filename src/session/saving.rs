//! Saves a session's world, and knows whether it has work that is in no file.
//!
//! The *design* is the world as it was opened, last edited or last saved. Stepping only shows what
//! becomes of it, so a save says whether the design is meant, or the present generation.

use std::path::PathBuf;

use super::state::{LastSave, Session};
use super::timeline::StoredTimeline;
use crate::engine::EngineSelector;
use crate::pattern::Output;
use crate::simulation::{OwnFile, WorldCopy};
use crate::util::{files, format};
use crate::{Count, Error, Result};

/// The generation that is to be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenerationToSave {
    /// The design, even if the world has run on since.
    Design,
    /// The present generation, which becomes the design.
    Present,
    /// The present generation, beside the design. If that has unsaved edits, they stay unsaved.
    Snapshot,
}

/// A generation of a session, which can be written while the session goes on.
pub struct SaveJob {
    cells: JobCells,
    /// What the file will hold, as far as that is known before it is written.
    written: SaveOutcome,
    /// The world's own file, if it has a generation that the user has not agreed to replace.
    to_keep: Option<OwnFile>,
}

enum JobCells {
    /// The present generation.
    Copied(WorldCopy),
    /// The cells of another generation are made again, on an engine of their own.
    ToReplay(StoredTimeline, EngineSelector),
}

/// What a file holds of a session.
#[derive(Clone, Debug)]
pub struct SaveOutcome {
    pub generation: Count,
    /// The session's edit count when its cells were taken.
    pub edit_count: u64,
    /// The generation of the design, if the file lacks its edits.
    pub missing_design: Option<Count>,
    /// Where the file that it has replaced is kept, if anywhere.
    pub kept_as: Option<PathBuf>,
    /// What its format does not hold. It is then an export.
    pub losses: Option<String>,
}

impl SaveJob {
    pub fn run(self, output: &Output) -> Result<SaveOutcome> {
        let path = &output.path;
        let kept_as = if self.to_keep.is_some_and(|file| file.is(path)) {
            files::copy_aside(path).map_err(|error| Error::writing(path, error))?
        } else {
            None
        };
        let losses = match self.cells {
            JobCells::Copied(world) => world.save(output)?,
            JobCells::ToReplay(timeline, selector) => {
                timeline.replay(&selector)?.save_to(output)?
            }
        };
        Ok(SaveOutcome { losses, kept_as, ..self.written })
    }
}

impl SaveOutcome {
    /// Whether the session's work is safe in the file.
    pub fn is_a_save(&self) -> bool {
        self.losses.is_none() && self.missing_design.is_none()
    }

    /// Says what was done, to a file of this name.
    pub fn describe(&self, name: &str) -> String {
        let generation = self.generation.short();
        if let Some(losses) = &self.losses {
            return format!("Exported generation {generation} to {name}; {losses}");
        }
        let saved = format!("Saved generation {generation} in {name}");
        if let Some(design) = &self.missing_design {
            format!("{saved}, but not the design, which is generation {}", design.short())
        } else if let Some(earlier) = &self.kept_as {
            format!(
                "{saved}. It had another generation, which is kept as {}",
                format::path(earlier)
            )
        } else {
            saved
        }
    }
}

impl Session {
    /// Whether there are edits that no file has.
    pub fn has_unsaved_edits(&self) -> bool {
        self.last_save.edit_count != Some(self.edit_count)
    }

    /// The generation of the design.
    pub fn design(&self) -> Count {
        if self.has_unsaved_edits() {
            self.timeline.last_edited()
        } else {
            self.last_save.generation.clone()
        }
    }

    /// Takes what is needed to save the world.
    pub fn save_job(&mut self, meant: GenerationToSave) -> Result<SaveJob> {
        let written = self.to_be_written(meant);
        let cells = if written.generation == self.generation() {
            JobCells::Copied(self.copy_world()?)
        } else {
            let moment = self.timeline.log.end_of(written.generation.clone());
            let timeline =
                StoredTimeline::of_moment(self.simulation().start(), &self.timeline.log, moment);
            JobCells::ToReplay(timeline, self.selector.clone())
        };
        // An edit to a world that has run moves the design to a later generation. The own file may
        // be the only copy of the old design.
        let has_moved =
            meant == GenerationToSave::Design && written.generation != self.last_save.generation;
        Ok(SaveJob { cells, written, to_keep: self.file().filter(|_| has_moved).cloned() })
    }

    /// Saves the world in a new file now, however long it takes to reach the generation that is meant.
    pub fn save(&mut self, output: &Output, meant: GenerationToSave) -> Result<SaveOutcome> {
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

    /// What a save will hold, apart from what depends on its file.
    fn to_be_written(&self, meant: GenerationToSave) -> SaveOutcome {
        let design = self.design();
        let generation =
            if meant == GenerationToSave::Design { design.clone() } else { self.generation() };
        let is_beside_edits =
            meant == GenerationToSave::Snapshot && self.has_unsaved_edits() && generation != design;
        let lacks_edits = is_beside_edits || generation < self.timeline.last_edited();
        let missing_design = lacks_edits.then_some(design);
        SaveOutcome {
            generation,
            edit_count: self.edit_count,
            missing_design,
            kept_as: None,
            losses: None,
        }
    }

    /// Takes note of a file. It becomes the world's own if the work is safe in it.
    pub fn note_written(&mut self, file: OwnFile, written: &SaveOutcome) {
        let is_own_file = self.file().is_some_and(|own| own.is(&file.path));
        if !written.is_a_save() && !is_own_file {
            return;
        }
        let mut metadata = self.metadata.as_saved(is_own_file);
        // The session may have been edited while the file was being written.
        if written.edit_count != self.edit_count {
            metadata.note_edit();
        }
        self.use_metadata(metadata.into());
        self.timeline.simulation.set_file(Some(file));
        let edit_count = written.is_a_save().then_some(written.edit_count);
        self.last_save = LastSave { edit_count, generation: written.generation.clone() };
        if self.has_unsaved_edits() {
            self.autosaver.schedule();
        } else {
            self.autosaver.delete();
        }
    }

    /// Takes note that another world has been saved over this one's file.
    pub fn lose_file(&mut self) {
        self.timeline.simulation.set_file(None);
        self.last_save.edit_count = None;
        self.autosaver.schedule();
    }

    /// Gives up the unsaved work, so that it is not offered again.
    pub fn discard(&mut self) {
        self.last_save = LastSave { edit_count: Some(self.edit_count), generation: self.design() };
        self.autosaver.delete();
    }
}
