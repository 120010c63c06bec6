//! Why each cell of a small region will do what it does next.

use crate::engine::plane::Background;
use crate::engine::reference::Reference;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::{Cell, Cells, Point, Rect};
use crate::{Count, Result};

/// Under a rule of a longer range, counting would take too long for every frame.
const MAX_RANGE: u32 = 10;

/// A cell's live neighbours, and whether it is alive now and in the next generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeighbourCount {
    pub at: Point,
    pub neighbours: usize,
    pub alive: bool,
    pub will_live: bool,
    /// Whether it has the neighbours to live on, and dies because it has reached the maximum age.
    pub dies_of_age: bool,
}

/// The counts of the cells that are alive, have a live neighbour, or will be born.
pub fn neighbour_counts(
    engine: &mut dyn CellReader,
    generation: &Count,
    rect: Rect,
) -> Result<Vec<NeighbourCount>> {
    let world = engine.world();
    if world.rule.range() > MAX_RANGE {
        return Ok(Vec::new());
    }
    let mut now = engine.read_with_ring(rect.grown(world.rule.range().into()))?;
    // An unbounded world stores the differences from its background, and the rule needs the cells.
    Background::stored_in(world, generation).exchange(world.rule, &mut now);
    let next = Reference::future(&now, world.rule, 1)?;
    let step_without_ages = |_| {
        let mut ageless = Cells::new(now.rect(), 1);
        for (at, _) in now.occupied() {
            ageless.set(at, Cell::from_state(1));
        }
        Reference::future(&ageless, world.rule.without_max_age(), 1)
    };
    let next_if_ageless = world.rule.max_age().map(step_without_ages).transpose()?;
    let count = |at: Point| {
        let neighbours = world.rule.live_neighbours(&now, at);
        let alive = world.rule.counts_as_alive(now.get(at));
        let will_live = world.rule.counts_as_alive(next.get(at));
        let would_live = next_if_ageless.as_ref().is_some_and(|next| next.get(at).is_alive());
        NeighbourCount { at, neighbours, alive, will_live, dies_of_age: would_live && !will_live }
    };
    let exists = |at: &Point| world.space.cell_at(*at).is_some();
    let is_of_interest =
        |cell: &NeighbourCount| cell.alive || cell.will_live || cell.neighbours > 0;
    Ok(rect.points().filter(exists).map(count).filter(is_of_interest).collect())
}
