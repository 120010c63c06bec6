//! From an engine to a pattern file.

use std::io::Write;

use super::start::Start;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::{CellReader, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, DefaultGrid, Point, Rect, Region, Size, Tally};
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
    pub default_grid: Option<DefaultGrid>,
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
    Plane(&'a Quadtree),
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
        let (goal, default_grid) = (None, None);
        if let Some(tree) = reader.plane() {
            let cells = SavedCells::Plane(tree);
            return save(SaveData { world, generation, seed, goal, default_grid, metadata, cells });
        }
        let cells =
            SavedCells::Grid { region: reader.occupied()?, read: &mut |rect| reader.read(rect) };
        save(SaveData { world, generation, seed, goal, default_grid, metadata, cells })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        let mut losses = None;
        output.write(|out| self.write(output.format, out).map(|lost| losses = lost))?;
        Ok(losses)
    }

    /// The same into a stream.
    pub fn write(self, format: FileFormat, out: &mut dyn Write) -> Result<Option<String>> {
        let Self { world, generation, seed, goal, default_grid, metadata, cells } = self;
        let FileFormat::Pattern(format) = format else {
            let (WorldSpec { size, edges, twist, rule }, metadata) = (world, metadata.clone());
            let header = TlifeHeader {
                size,
                edges,
                twist,
                rule,
                generation,
                seed,
                goal,
                default_grid,
                metadata,
            };
            let written = match cells {
                SavedCells::Grid { region, read } => tlife::write(&header, &region, read, out),
                SavedCells::Plane(tree) => tlife::write_tree(&header, tree, out),
            };
            return written.map(|()| None);
        };
        // A pattern that has not met the edge of a default grid is as it would be on the plane.
        let untouched = default_grid.filter(|grid| !grid.reached_edge);
        let grid = (!world.is_plane() && untouched.is_none()).then(|| Grid::of(world.topology()));
        let rule = RuleText { rule: world.rule, grid, ..RuleText::default() };
        // A format with no generation is read back at generation 0.
        let read_at = if format.holds_a_world() { generation.clone() } else { Count::ZERO };
        let mut export = |region: Region, origin: BigPoint, tree: Option<&Quadtree>, read: Read| {
            let apgcode = (format == Format::Apgcode)
                .then(|| apgcode(world.rule, &region, &mut *read))
                .transpose()?;
            let generation = generation.clone();
            let mut export =
                Export { rule, generation, metadata, region, origin, tree, read, apgcode };
            export.write(format, out).map(|()| export.losses(format))
        };
        match cells {
            SavedCells::Plane(tree) => {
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
                let region =
                    if is_inverted { bounding_region(world.size, &mut read)? } else { region };
                let origin = untouched.map(|grid| grid.origin).unwrap_or_default();
                let (Some(near @ Point { x, y }), Some(bounds)) = (origin.near(), region.bounds())
                else {
                    return export(region, origin, None, &mut read);
                };
                let moved = Region::covering(
                    region.rects().map(|rect| rect.shifted(near)),
                    bounds.shifted(near),
                );
                let region = if near == Point::default() { region } else { moved };
                export(region, BigPoint::ORIGIN, None, &mut |rect| {
                    Ok(read(rect.shifted(Point { x: -x, y: -y }))?.moved_to(rect.corner()))
                })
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
    let identity = analysis::identify(&sparse, analysis::GENERATIONS);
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
