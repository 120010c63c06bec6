//! Converts a world's cells to those that a pattern file holds, and hands them to its writer.
//!
//! The two can differ in two ways. Under birth on zero, a file holds the cells that differ from the
//! background, as `file_background.rs` explains. And a format of two states gets only the live cells
//! of a History or Super pattern.

use std::io::Write;

use super::file_background;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::WorldSpec;
use crate::engine::plane::Background;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Kept, Rect, Region, Size, Tally};
use crate::pattern::tlife::WorldHeader;
use crate::pattern::{Export, Format};
use crate::rule::{Grid, Rule, RuleText};
use crate::util::error::refuse;
use crate::{Count, Result};

/// Reads any rectangle of a world.
pub type ReadCells<'a> = &'a mut dyn FnMut(Rect) -> Result<Cells>;

/// A world's cells with the background that the file implies.
struct FileCells<'a> {
    /// Every cell outside it is dead.
    region: Region,
    /// Where the region's (0, 0) lies in the world.
    origin: BigPoint,
    /// An unbounded world's cells once more, for the macrocell writer.
    tree: Option<&'a Quadtree>,
    read: ReadCells<'a>,
}

/// Writes the plane or a strip as a pattern file.
pub fn write_tree(
    header: &WorldHeader,
    format: Format,
    tree: &Quadtree,
    out: &mut dyn Write,
) -> Result<()> {
    let read_at = generation_in_file(header, format);
    let converted = file_background::tree_in_file(header.rule, tree, &header.generation, &read_at)?;
    let tree = converted.as_ref().unwrap_or(tree);
    // A macrocell file is written from the tree's nodes, and may be of a pattern too large to list.
    let (region, origin) = if format == Format::Macrocell {
        (Region::default(), BigPoint::ORIGIN)
    } else {
        tree.region()?
    };
    let read = &mut |rect| Ok(tree.read(&origin, rect));
    let cells = FileCells { region, origin: origin.clone(), tree: Some(tree), read };
    write_cells(header, format, cells, out)
}

/// Writes a grid as a pattern file. All of its cells outside `region` are dead.
pub fn write_grid(
    header: &WorldHeader,
    format: Format,
    region: Region,
    read: ReadCells,
    out: &mut dyn Write,
) -> Result<()> {
    let world = WorldSpec::from(header);
    if !Background::inverts_grid(world, &generation_in_file(header, format)) {
        let cells = FileCells { region, origin: BigPoint::ORIGIN, tree: None, read };
        return write_cells(header, format, cells, out);
    }
    // The background is alive, so the file holds the dead cells, which may be anywhere in the grid.
    let read = &mut |rect| {
        let mut cells = read(rect)?;
        cells.complement();
        Ok(cells)
    };
    let region = bounding_region(world.require_a_grid()?.size, read)?;
    write_cells(
        header,
        format,
        FileCells { region, origin: BigPoint::ORIGIN, tree: None, read },
        out,
    )
}

/// The generation at which the file will be read back. That is 0 if the format cannot state one.
fn generation_in_file(header: &WorldHeader, format: Format) -> Count {
    if format.holds_a_world() { header.generation.clone() } else { Count::ZERO }
}

/// The bounds of the occupied cells of a grid, found by reading all of it.
fn bounding_region(size: Size, read: ReadCells) -> Result<Region> {
    let mut tally = Tally::default();
    for band in size.rect().bands() {
        tally = tally.plus(Tally::of(&read(band)?, size));
    }
    Ok(tally.bounds.map(Region::from).unwrap_or_default())
}

/// Drops any markings that the format cannot hold, and writes the file.
fn write_cells(
    header: &WorldHeader,
    format: Format,
    FileCells { region, origin, tree, read }: FileCells,
    out: &mut dyn Write,
) -> Result<()> {
    let apgcode = match format {
        Format::Apgcode => Some(apgcode(header.rule, &region, read)?),
        _ => None,
    };
    let drops_markings = header.rule.has_markings() && !format.holds_a_world();
    let rule = if drops_markings { header.rule.without_markings() } else { header.rule };
    let read = &mut |rect| {
        let cells = read(rect)?;
        Ok(if drops_markings { Kept::OddStates.of(&cells, 1) } else { cells })
    };
    let mut export = Export {
        rule: RuleText { rule, grid: Grid::of(header.space) },
        rule_file: rule.file_text(),
        generation: header.generation.clone(),
        metadata: &header.metadata,
        region,
        origin,
        tree,
        read,
        apgcode,
    };
    export.write(format, out)
}

/// The apgcode of some cells, taken as generation 0. They must repeat from that generation on.
fn apgcode(rule: Rule, region: &Region, read: ReadCells) -> Result<String> {
    if region.bounds().is_none() {
        return Ok("xs0_0".into());
    }
    let pattern = SparsePattern::empty(rule, &Count::ZERO)?.with_cells(region.rects().map(read))?;
    let identity = analysis::identify(&pattern, analysis::IDENTIFY_GENERATIONS)?;
    let is_already_in_its_cycle = identity.since() == Some(0);
    let Some(code) = identity.cycle().filter(|_| is_already_in_its_cycle).and_then(Cycle::apgcode)
    else {
        refuse!(
            "only a still life, oscillator or spaceship of a two-state or Generations rule, of a period up to {}, has an apgcode; save this as .rle",
            analysis::IDENTIFY_GENERATIONS
        )
    };
    Ok(code)
}
