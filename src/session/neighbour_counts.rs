//! Why each cell of a small region will do what it does next.

use crate::engine::CellReader;
use crate::engine::plane::Background;
use crate::engine::reference::Reference;
use crate::grid::{Point, Rect};
use crate::{Count, Result};

/// One cell's prospects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeighbourCount {
    pub at: Point,
    pub neighbours: usize,
    pub alive: bool,
    pub will_live: bool,
}

/// The prospects of the cells that are alive, have a live neighbour, or will be born.
pub fn neighbour_counts(
    engine: &mut dyn CellReader,
    generation: &Count,
    rect: Rect,
) -> Result<Vec<NeighbourCount>> {
    let world = engine.world();
    let mut now = engine.read_around(rect.grown(1))?;
    Background::stored_in(world, generation).exchange(world.rule, &mut now);
    let next = Reference::future(&now, world.rule, 1)?;
    let count = |at: Point| {
        let neighbours = world.rule.neighbours(now.block(at));
        NeighbourCount {
            at,
            neighbours,
            alive: now.get(at).is_alive(),
            will_live: next.get(at).is_alive(),
        }
    };
    let exists = |at: &Point| world.topology().cell_at(*at).is_some();
    Ok(rect
        .points()
        .filter(exists)
        .map(count)
        .filter(|p| p.alive || p.will_live || p.neighbours > 0)
        .collect())
}
