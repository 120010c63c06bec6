//! From an engine to a pattern file.

use std::io::Write;

use super::file_background;
use super::losses::losses;
use super::own_file::OwnFile;
use super::start::Start;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::plane::Background;
use crate::engine::{CellReader, CellReaderExt, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Kept, Rect, Region, Size, Tally};
use crate::pattern::tlife::{self, AutosaveHeader, RunTarget, TlifeHeader};
use crate::pattern::{Export, FileFormat, Format, Metadata, Output};
use crate::rule::{Grid, Rule, RuleText};
use crate::util::error::refuse;
use crate::{Count, Result};

type Read<'a> = &'a mut dyn FnMut(Rect) -> Result<Cells>;

/// All that a file may hold of a world.
pub struct SaveData<'a> {
    pub world: WorldSpec,
    pub generation: Count,
    pub seed: Option<u64>,
    pub goal: Option<RunTarget>,
    pub autosave: Option<AutosaveHeader>,
    pub metadata: &'a Metadata,
    pub file: Option<&'a OwnFile>,
    pub cells: SavedCells<'a>,
}

/// A world's cells as its engine has them, wherever they are kept.
pub enum SavedCells<'a> {
    /// The region is as [`CellReader::occupied`].
    Grid {
        region: Region,
        read: Read<'a>,
    },
    Tree(&'a Quadtree),
}

impl<'a> SaveData<'a> {
    /// Some cells, as a later generation of this start.
    fn new(start: &'a Start, generation: &Count, cells: SavedCells<'a>) -> Self {
        Self {
            world: start.world,
            generation: generation.clone(),
            seed: start.seed,
            goal: None,
            autosave: None,
            metadata: &start.metadata,
            file: start.file.as_ref(),
            cells,
        }
    }

    /// Lets `save` have an engine's cells, as a later generation of this start.
    pub fn of<T>(
        reader: &mut dyn CellReader,
        start: &Start,
        generation: &Count,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        let world = reader.world();
        if let Some(tree) = reader.tree()? {
            return save(SaveData {
                world,
                ..SaveData::new(start, generation, SavedCells::Tree(tree))
            });
        }
        let cells =
            SavedCells::Grid { region: reader.occupied()?, read: &mut |rect| reader.read(rect) };
        save(SaveData { world, ..SaveData::new(start, generation, cells) })
    }

    /// Lets `save` have all of a start but its cells.
    pub fn without_cells<T>(start: &Start, save: impl FnOnce(SaveData) -> Result<T>) -> Result<T> {
        let layers = start.world.rule.layers();
        let cells = match start.world.is_unbounded() {
            true => SavedCells::Tree(&Quadtree::new(layers)),
            false => SavedCells::Grid {
                region: Region::default(),
                read: &mut |rect| Ok(Cells::new(rect, layers)),
            },
        };
        save(SaveData::new(start, &start.generation, cells))
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        let losses = losses(output.format, self.world, &self.generation, self.metadata);
        if let Some((file, losses)) = self.file.zip(losses.as_ref()) {
            file.check_export(&output.path, losses)?;
        }
        let metadata = self.metadata.as_saved(self.file.is_some_and(|file| file.is(&output.path)));
        output.write(|out| self.write_with(&metadata, output.format, out))?;
        Ok(losses)
    }

    /// Writes it to a stream.
    pub fn write(self, format: FileFormat, out: &mut dyn Write) -> Result<()> {
        let metadata = self.metadata.as_saved(false);
        self.write_with(&metadata, format, out)
    }

    fn write_with(
        self,
        metadata: &Metadata,
        format: FileFormat,
        out: &mut dyn Write,
    ) -> Result<()> {
        let Self { world, generation, seed, goal, autosave, cells, .. } = self;
        let FileFormat::Pattern(format) = format else {
            let header = TlifeHeader {
                space: world.space,
                rule: world.rule,
                generation,
                seed,
                goal,
                autosave,
                default_torus: None,
                metadata: metadata.clone(),
            };
            return match cells {
                SavedCells::Grid { region, read } => {
                    tlife::write(&header, world.require_a_grid()?.size, &region, read, out)
                }
                SavedCells::Tree(tree) => tlife::write_tree(&header, tree, out),
            };
        };
        let rule = RuleText { rule: world.rule, grid: Grid::of(world.space) };
        // A format with no generation is read back at generation 0.
        let read_at = if format.holds_a_world() { generation.clone() } else { Count::ZERO };
        let mut export = |region: Region, origin: BigPoint, tree: Option<&Quadtree>, read: Read| {
            let apgcode = (format == Format::Apgcode)
                .then(|| apgcode(world.rule, &region, &mut *read))
                .transpose()?;
            // A format of two states gets a History or Super pattern's live cells.
            let drops_markings = world.rule.has_markings() && !format.holds_a_world();
            let read = &mut |rect| {
                let cells = read(rect)?;
                Ok(if drops_markings { Kept::OddStates.of(&cells, 1) } else { cells })
            };
            let rule = if drops_markings {
                RuleText { rule: world.rule.without_markings(), ..rule }
            } else {
                rule
            };
            let generation = generation.clone();
            let mut export =
                Export { rule, generation, metadata, region, origin, tree, read, apgcode };
            export.write(format, out)
        };
        match cells {
            SavedCells::Tree(tree) => {
                let converted =
                    file_background::tree_in_file(world.rule, tree, &generation, &read_at)?;
                let tree = converted.as_ref().unwrap_or(tree);
                let (region, origin) =
                    if format == Format::Macrocell { Default::default() } else { tree.region()? };
                export(region, origin.clone(), Some(tree), &mut |rect| Ok(tree.read(&origin, rect)))
            }
            SavedCells::Grid { region, read } => {
                let is_inverted = Background::inverts_grid(world, &read_at);
                let mut read = |rect: Rect| {
                    let mut cells = read(rect)?;
                    if is_inverted {
                        cells.complement();
                    }
                    Ok(cells)
                };
                let region = if is_inverted {
                    bounding_region(world.require_a_grid()?.size, &mut read)?
                } else {
                    region
                };
                export(region, BigPoint::ORIGIN, None, &mut read)
            }
        }
    }
}

/// The bounds of the cells that `read` gives for a grid.
fn bounding_region(size: Size, read: Read) -> Result<Region> {
    let add = |tally: Tally, band| read(band).map(|cells| tally.plus(Tally::of(&cells, size)));
    let tally = size.rect().bands().try_fold(Tally::default(), add)?;
    Ok(tally.bounds.map(Region::from).unwrap_or_default())
}

/// `read` gives the cells as a file of generation 0 has them.
fn apgcode(
    rule: Rule,
    region: &Region,
    mut read: impl FnMut(Rect) -> Result<Cells>,
) -> Result<String> {
    if region.bounds().is_none() {
        return Ok("xs0_0".into());
    }
    let sparse =
        SparsePattern::empty(rule, &Count::ZERO)?.with_cells(region.rects().map(&mut read))?;
    let identity = analysis::identify(&sparse, analysis::GENERATIONS)?;
    let Some(code) =
        identity.cycle().filter(|_| identity.since() == Some(0)).and_then(Cycle::apgcode)
    else {
        refuse!(
            "only a still life, oscillator or spaceship of a two-state or Generations rule, of a period up to {}, has an apgcode; save this as .rle",
            analysis::GENERATIONS
        )
    };
    Ok(code)
}
