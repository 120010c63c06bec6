//! A copy of a simulation at one generation, to save or to go on from while the original runs.

use std::sync::Arc;

use super::file_background;
use super::own_file::OwnFile;
use super::save::{SaveData, SavedCells};
use super::start::{Content, Start};
use crate::Result;
use crate::engine::{Snapshot, WorldSpec};
use crate::grid::{Kept, Space};
use crate::pattern::Output;
use crate::pattern::tlife::WorldHeader;

/// A world's cells in the host's memory, with no engine.
pub struct WorldCopy {
    header: WorldHeader,
    /// The file that the original came from, or was last saved in.
    file: Option<OwnFile>,
    snapshot: Snapshot,
}

impl WorldCopy {
    pub(super) fn new(header: WorldHeader, file: Option<OwnFile>, snapshot: Snapshot) -> Self {
        Self { header, file, snapshot }
    }

    /// Saves the copy. Returns a note on what the format does not hold, if anything.
    pub fn save(&self, output: &Output) -> Result<Option<String>> {
        let layers = self.header.rule.layers();
        let read = &mut |rect| Ok(self.snapshot.read(rect, layers));
        let cells = match &self.snapshot.tree {
            Some(tree) => SavedCells::Tree(tree),
            None => SavedCells::Grid { region: self.snapshot.region.clone(), read },
        };
        SaveData::new(self.header.clone(), self.file.as_ref(), cells).save(output)
    }

    /// A world that begins as this copy.
    pub fn into_start(self) -> Start {
        let everything = Kept::Layers(self.header.rule.layers());
        self.into_start_keeping(everything, Vec::new())
    }

    /// A world with another rule or space that begins as this copy. Its notes say which cells it
    /// leaves out.
    pub fn into_start_in(mut self, new: WorldSpec) -> Result<Start> {
        let old = WorldSpec::from(&self.header);
        new.check()?;
        file_background::check_change(old, new, &self.header.generation)?;

        let mut notes = Vec::new();
        let kept = new.rule.keeps_of(old.rule);
        if kept == Kept::Layers(1) && old.rule.states() > 2 {
            notes.push("Only the cells in state 1 are kept. Undo brings back the others.".into());
        }
        if new.space != old.space && new.space != Space::Plane {
            let has_lost_cells = self.snapshot.crop(new.space.rect())?;
            if has_lost_cells {
                notes.push(
                    "The cells outside the new grid are cut off. Undo brings them back.".into(),
                );
            }
        }
        self.header.space = new.space;
        self.header.rule = new.rule;
        Ok(self.into_start_keeping(kept, notes))
    }

    fn into_start_keeping(self, kept: Kept, notes: Vec<String>) -> Start {
        let content = Content::Snapshot { snapshot: Arc::new(self.snapshot), kept };
        Start { file: self.file, ..Start::new(self.header, content, notes) }
    }
}
