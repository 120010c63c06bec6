//! Writes a world to a file or a stream, wherever its cells are kept.
//!
//! A `.tlife` file takes the cells just as the engine stores them. Every other format needs them
//! converted, which `export.rs` does.

use std::io::Write;

use super::export::{self, ReadCells};
use super::losses::losses;
use super::own_file::OwnFile;
use super::start::Start;
use crate::engine::{CellReader, CellReaderExt, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{Cells, Region};
use crate::pattern::tlife::{self, AutosaveHeader, RunTarget, TlifeExtras, WorldHeader};
use crate::pattern::{FileFormat, Output};
use crate::{Count, Result};

/// All that a file may hold of a world. It borrows the cells, so a save copies none of them.
pub struct SaveData<'a> {
    header: WorldHeader,
    /// What a checkpoint or an autosave says beside the header. Only `.tlife` holds it.
    extras: TlifeExtras,
    /// The file that the world came from, or was last saved in.
    own_file: Option<&'a OwnFile>,
    cells: SavedCells<'a>,
}

/// A world's cells as its engine stores them.
pub enum SavedCells<'a> {
    /// A grid, in which every cell outside `region` is dead.
    Grid { region: Region, read: ReadCells<'a> },
    /// The plane or a strip.
    Tree(&'a Quadtree),
}

impl<'a> SaveData<'a> {
    pub(super) fn new(
        header: WorldHeader,
        own_file: Option<&'a OwnFile>,
        cells: SavedCells<'a>,
    ) -> Self {
        Self { header, extras: TlifeExtras::default(), own_file, cells }
    }

    /// Lends an engine's cells to `save`, as this generation of the world that began as `start`.
    pub fn of<T>(
        reader: &mut dyn CellReader,
        start: &Start,
        generation: &Count,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        let WorldSpec { space, rule } = reader.world();
        let header =
            WorldHeader { space, rule, generation: generation.clone(), ..start.header.clone() };
        let own_file = start.file.as_ref();
        if let Some(tree) = reader.tree()? {
            return save(SaveData::new(header, own_file, SavedCells::Tree(tree)));
        }
        let region = reader.occupied()?;
        let cells = SavedCells::Grid { region, read: &mut |rect| reader.read(rect) };
        save(SaveData::new(header, own_file, cells))
    }

    /// Lends a start's header to `save`, with every cell dead.
    pub fn without_cells<T>(start: &Start, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        let layers = start.header.rule.layers();
        let cells = if start.world().is_unbounded() {
            SavedCells::Tree(&Quadtree::new(layers))
        } else {
            SavedCells::Grid {
                region: Region::default(),
                read: &mut |rect| Ok(Cells::new(rect, layers)),
            }
        };
        save(SaveData::new(start.header.clone(), start.file.as_ref(), cells))
    }

    /// Marks the world as a checkpoint of a run with this goal.
    pub fn for_checkpoint(mut self, goal: RunTarget) -> Self {
        self.extras.goal = Some(goal);
        self
    }

    /// Marks the world as the first part of an autosave.
    pub fn for_autosave(mut self, autosave: AutosaveHeader) -> Self {
        self.extras.autosave = Some(autosave);
        self
    }

    /// Writes a file. Returns a note on what the format does not hold, if anything. Such a file is
    /// refused if it would replace the world's own.
    pub fn save(mut self, output: &Output) -> Result<Option<String>> {
        let header = &self.header;
        let losses = losses(output.format, header.into(), &header.generation, &header.metadata);
        if let Some(own_file) = self.own_file
            && let Some(losses) = &losses
        {
            own_file.check_export(&output.path, losses)?;
        }
        let is_own_file = self.own_file.is_some_and(|file| file.is(&output.path));
        self.header.metadata = self.header.metadata.as_saved(is_own_file);
        output.write(|out| self.encode(output.format, out))?;
        Ok(losses)
    }

    /// Writes to a stream, which never counts as the world's own file.
    pub fn write(mut self, format: FileFormat, out: &mut dyn Write) -> Result<()> {
        self.header.metadata = self.header.metadata.as_saved(false);
        self.encode(format, out)
    }

    fn encode(self, format: FileFormat, out: &mut dyn Write) -> Result<()> {
        let Self { header, extras, cells, .. } = self;
        match (format, cells) {
            (FileFormat::Tlife, SavedCells::Tree(tree)) => {
                tlife::write_tree(&header, &extras, tree, out)
            }
            (FileFormat::Tlife, SavedCells::Grid { region, read }) => {
                let size = WorldSpec::from(&header).require_a_grid()?.size;
                tlife::write(&header, &extras, size, &region, read, out)
            }
            (FileFormat::Pattern(format), SavedCells::Tree(tree)) => {
                export::write_tree(&header, format, tree, out)
            }
            (FileFormat::Pattern(format), SavedCells::Grid { region, read }) => {
                export::write_grid(&header, format, region, read, out)
            }
        }
    }
}
