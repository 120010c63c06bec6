//! Writes a world's first cells into an engine: a soup, or the cells of a world that may have had
//! another rule or another space.

use crate::Result;
use crate::engine::{Engine, EngineExt, Snapshot, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigRect, Cell, Cells, Fill, Kept, Point, Size, Soup, Space, ones, texel};
use crate::pattern::tlife::TlifeFile;
use crate::util::error::refuse;

/// Replaces every cell by a soup's. Under a rule file of more than two states, each occupied cell
/// gets a random state.
pub fn write_soup(engine: &mut dyn Engine, size: Size, fill: Fill, seed: u64) -> Result<()> {
    if fill.is_empty() {
        return engine.clear();
    }
    engine.fill_random(&Soup::new(size, fill, seed)?)?;
    let rule = engine.world().rule;
    if rule.is_from_a_file() && rule.states() > 2 {
        scatter_states(engine, size, seed)?;
    }
    Ok(())
}

/// Gives each live cell of a soup any state but 0, all equally likely.
fn scatter_states(engine: &mut dyn Engine, size: Size, seed: u64) -> Result<()> {
    let choices = u32::from(engine.world().rule.states() - 1);
    for band in size.rect().bands() {
        let mut cells = engine.read(band)?;
        for y in band.top..band.bottom() {
            for left in (band.left..band.right()).step_by(64) {
                for bit in ones(cells.bits(0, Point { x: left, y })) {
                    let at = Point { x: left + bit, y };
                    let state = 1 + hash_of_place(seed, at) % choices;
                    cells.set(at, Cell::from_state(state as u8));
                }
            }
        }
        engine.write(&cells)?;
    }
    Ok(())
}

/// A cell's random number. It is part of what a seed means, and so must never change.
fn hash_of_place(seed: u64, at: Point) -> u32 {
    let words = [seed as u32, (seed >> 32) as u32, at.y as u32, at.x as u32];
    words.into_iter().fold(1, |hash, word| texel::mix(hash ^ word))
}

/// Writes what is kept of a snapshot's cells.
pub fn write_snapshot(engine: &mut dyn Engine, snapshot: &Snapshot, kept: Kept) -> Result<()> {
    if let Some(tree) = &snapshot.tree {
        write_tree(engine, tree, kept)?;
    }
    snapshot.pieces().iter().try_for_each(|piece| write_cells(engine, piece, kept))
}

/// Writes what is kept of a saved world's cells.
pub fn write_saved(engine: &mut dyn Engine, saved: &TlifeFile, kept: Kept) -> Result<()> {
    match &saved.tree {
        Some(tree) => write_tree(engine, tree, kept),
        None => saved.each_chunk(|cells| write_cells(engine, &cells, kept)),
    }
}

/// Writes what is kept of a tree's cells. An engine that has a tree of its own copies the nodes,
/// unless the cells have to be wrapped around a tube.
pub fn write_tree(engine: &mut dyn Engine, tree: &Quadtree, kept: Kept) -> Result<()> {
    let space = engine.world().space;
    let fit = match (space, tree.bounds()) {
        (Space::Strip(_), Some(bounds)) => fit_in_strip(space, &bounds)?,
        _ => StripFit::Within,
    };
    if let Some(own_tree) = engine.tree_mut()?
        && fit == StripFit::Within
    {
        own_tree.copy_from(tree, kept);
        return Ok(());
    }
    let (region, origin) = tree.region()?;
    region.rects().try_for_each(|rect| write_cells(engine, &tree.read(&origin, rect), kept))
}

/// Writes what is kept of a rectangle of cells.
fn write_cells(engine: &mut dyn Engine, cells: &Cells, kept: Kept) -> Result<()> {
    let WorldSpec { space, rule } = engine.world();
    let is_all_kept = cells.layers() == rule.layers() && kept == Kept::Layers(rule.layers());
    let cells = if is_all_kept { cells } else { &kept.of(cells, rule.layers()) };
    match space {
        Space::Grid(_) | Space::Plane => engine.write_around(cells),
        Space::Strip(_) => {
            let Some(bounds) = cells.bounds() else { return Ok(()) };
            fit_in_strip(space, &bounds.into())?;
            // On a tube, the dead cells around the bounds could wrap onto live ones.
            engine.write_around(&cells.cropped(bounds))
        }
    }
}

/// How some cells fit across the bounded side of a strip.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StripFit {
    Within,
    /// They reach over a tube's seam, but are no wider than the tube.
    Wrapped,
}

/// How cells with these bounds fit a strip. It is an error if the strip has no room for them.
fn fit_in_strip(strip: Space, bounds: &BigRect) -> Result<StripFit> {
    let whole = BigRect::from(strip.rect());
    let bounded_axis = if strip.sides()[0].is_some() { 0 } else { 1 };
    let span = |rect: &BigRect| {
        rect.corner.axes()[bounded_axis].clone()..rect.end.axes()[bounded_axis].clone()
    };
    if span(&whole).start <= span(bounds).start && span(bounds).end <= span(&whole).end {
        return Ok(StripFit::Within);
    }
    let is_narrow_enough = bounds.sides()[bounded_axis] <= whole.sides()[bounded_axis];
    if strip.wraps()[bounded_axis] && bounds.near().is_some() && is_narrow_enough {
        return Ok(StripFit::Wrapped);
    }
    let [width, height] = bounds.sides();
    refuse!(LargerWorld => "the pattern is {width}x{height} from {}, which does not fit a {strip}", bounds.corner)
}
