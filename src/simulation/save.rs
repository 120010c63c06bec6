//! From an engine to a pattern file.

use std::io::Write;

use super::start::Start;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::{CellReader, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Kept, Rect, Region, Size, Tally};
use crate::pattern::tlife::{self, RunTarget, TlifeHeader};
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
    pub metadata: &'a Metadata,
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

impl SaveData<'_> {
    /// Lets `save` have an engine's cells, as a later generation of this start.
    pub fn of<T>(
        reader: &mut dyn CellReader,
        start: &Start,
        generation: &Count,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        let (world, generation, seed, metadata) =
            (reader.world(), generation.clone(), start.seed, &start.metadata);
        let goal = None;
        if let Some(tree) = reader.tree()? {
            let cells = SavedCells::Tree(tree);
            return save(SaveData { world, generation, seed, goal, metadata, cells });
        }
        let cells =
            SavedCells::Grid { region: reader.occupied()?, read: &mut |rect| reader.read(rect) };
        save(SaveData { world, generation, seed, goal, metadata, cells })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        let mut losses = None;
        output.write(|out| self.write(output.format, out).map(|lost| losses = lost))?;
        Ok(losses)
    }

    /// The same into a stream.
    pub fn write(self, format: FileFormat, out: &mut dyn Write) -> Result<Option<String>> {
        let Self { world, generation, seed, goal, metadata, cells } = self;
        let FileFormat::Pattern(format) = format else {
            let header = TlifeHeader {
                space: world.space,
                rule: world.rule,
                generation,
                seed,
                goal,
                default_torus: None,
                metadata: metadata.clone(),
            };
            let written = match cells {
                SavedCells::Grid { region, read } => {
                    tlife::write(&header, world.require_a_grid()?.size, &region, read, out)
                }
                SavedCells::Tree(tree) => tlife::write_tree(&header, tree, out),
            };
            return written.map(|()| None);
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
            export.write(format, out).map(|()| export.losses(format, drops_markings))
        };
        match cells {
            SavedCells::Tree(tree) => {
                let backgrounds = [&generation, &read_at]
                    .map(|at| world.rule.is_stored_complemented(at.wrapping_u64()));
                if backgrounds[0] != backgrounds[1] {
                    refuse!(
                        "the background is alive at this generation, which only .rle, .mc and .tlife can say"
                    );
                }
                let (region, origin) =
                    if format == Format::Macrocell { Default::default() } else { tree.region()? };
                export(region, origin.clone(), Some(tree), &mut |rect| Ok(tree.read(&origin, rect)))
            }
            SavedCells::Grid { region, read } => {
                let is_inverted = world.is_inverted(&read_at);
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
