//! What a pattern file's cells mean under a rule with birth on zero neighbours.
//!
//! Under such a rule empty space does not stay dead, so a pattern lies on a *background* that depends
//! on the generation. A grid stores its cells as they are, and an unbounded world stores those that
//! differ from the background.
//!
//! A pattern file also holds the cells that differ from the background, whichever world it is opened
//! in. There is one exception, the *literal grid*: under a rule with dying states, a file that names a
//! bounded grid holds that grid's cells as they are.

use super::pattern_loader::PatternLoader;
use crate::engine::plane::Background;
use crate::engine::{Engine, GridSpec, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cell, Cells, Kept, Point, Size, Soup};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Count, Result};

/// Puts a pattern into an empty grid. `offset` is where the file's (0, 0) lies.
pub fn load_grid(
    engine: &mut dyn Engine,
    grid: GridSpec,
    pattern: &Pattern,
    offset: Point,
) -> Result<()> {
    let rule = grid.rule;
    let background = Background::in_file(rule, pattern.generation());
    let literal_grid = literal_grid(pattern, rule)?;
    // The background goes in first, wherever the file does not spell it out.
    if background.cell(rule) == Cell::ALIVE && literal_grid.is_none() {
        engine.fill_random(&Soup::uniform(grid.size, true))?;
    } else if background != Background::DEAD {
        let whole = grid.size.rect();
        let background_rects = match literal_grid {
            Some(size) => whole.without(size.rect()).collect(),
            None => vec![whole],
        };
        for band in background_rects.into_iter().flat_map(|rect| rect.bands()) {
            let mut cells = Cells::new(band, rule.layers());
            background.exchange(rule, &mut cells);
            engine.write(&cells)?;
        }
    }
    let mut loader = PatternLoader::new(engine, grid, offset);
    loader.is_over_cells = background != Background::DEAD;
    if literal_grid.is_none() {
        loader.dead_in_file = background.cell(rule);
    }
    pattern.paint(&mut loader)?;
    loader.flush()
}

/// A pattern's cells as an unbounded world stores them.
pub fn tree_for(rule: Rule, pattern: &Pattern, offset: &BigPoint) -> Result<Quadtree> {
    let background = Background::in_file(rule, pattern.generation());
    if background != Background::at(rule, pattern.generation()) {
        refuse!(
            "the maximum age would have changed the plane's background by the pattern's generation, {}; \
             give it a size, or leave out the maximum age",
            pattern.generation().brief()
        );
    }
    let mut tree = pattern.tree(rule.layers(), offset)?;
    if let Some(size) = literal_grid(pattern, rule)? {
        pattern.check_memory(Cells::bytes_for(size.rect(), rule.layers()))?;
        background.exchange_in_tree(rule, &mut tree, &BigPoint::ORIGIN, size.rect());
    }
    Ok(tree)
}

/// The size of the file's literal grid, if it has one. On a dead background there is none, since a
/// grid's cells are then their own differences from it.
fn literal_grid(pattern: &Pattern, rule: Rule) -> Result<Option<Size>> {
    if rule.states() == 2 || Background::in_file(rule, pattern.generation()) == Background::DEAD {
        return Ok(None);
    }
    match pattern.grid()?.map(|grid| grid.sides) {
        Some([Some(width), Some(height)]) => Size::checked(width, height).map(Some),
        _ => Ok(None),
    }
}

/// Converts an unbounded world's tree for a file that will be read back at generation `read_at`.
/// Returns `None` if the tree can be written as it is.
pub fn tree_in_file(
    rule: Rule,
    tree: &Quadtree,
    generation: &Count,
    read_at: &Count,
) -> Result<Option<Quadtree>> {
    let own = Background::at(rule, generation).cell(rule);
    if own.state() != Background::in_file(rule, read_at).cell(rule).state() {
        let formats = if rule.max_age().is_some() { ".tlife" } else { ".rle, .mc and .tlife" };
        refuse!("only {formats} can say what the background is at this generation");
    }
    if rule.max_age().is_none() || own == Cell::DEAD {
        return Ok(None);
    }
    // The tree also has the live cells that differ from the background in age alone. A file has no
    // ages, so those are left out.
    let mut dead_cells = Quadtree::new(rule.layers());
    dead_cells.copy_from(tree, Kept::Alike(own));
    Ok(Some(dead_cells))
}

/// Refuses to give a world another rule or space if that would change what its stored cells mean.
pub fn check_change(old: WorldSpec, new: WorldSpec, generation: &Count) -> Result<()> {
    let has_a_background = |world| Background::stored_in(world, generation) != Background::DEAD;
    if old.is_unbounded() != new.is_unbounded() && (has_a_background(old) || has_a_background(new))
    {
        refuse!(
            "under birth on zero, this world cannot move between a grid and the plane; save it as .rle first"
        );
    }
    if old.rule != new.rule && old.rule.layers() > 1 && has_a_background(old) {
        refuse!(
            "the plane's background is not dead at this generation, so its ages or states cannot be changed"
        );
    }
    Ok(())
}
