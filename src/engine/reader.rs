//! The read-only part of an engine's interface.

use std::any::Any;

use super::WorldSpec;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, BigRect, Blocks, Cells, Digest, Rect, Region, Size, Tally, Turnover};
use crate::{Count, Result};

/// The grid in which an unbounded world is being stepped. Every cell outside it is dead.
pub struct PlacedGrid<'a> {
    pub cells: &'a mut dyn CellReader,
    /// The place in the world of the grid's cell (0, 0).
    pub origin: &'a BigPoint,
}

impl PlacedGrid<'_> {
    /// A rectangle of the world in the grid's coordinates, if it lies within the largest grid there
    /// can be. Shaders and block counts reach no further, since they count cells in 32 bits.
    pub fn locate(&self, rect: &BigRect) -> Option<Rect> {
        let reach = Rect::centred(Size::MAX_SIDE.into(), Size::MAX_SIDE.into());
        rect.counted_from(self.origin).filter(|&own| reach.intersection(own) == Some(own))
    }
}

/// A world's cells, for reading. The methods take `&mut self` because engines cache their counts.
///
/// In an unbounded world, the methods that take or give 64-bit coordinates reach only the middle.
pub trait CellReader: Any + Send {
    fn world(&self) -> WorldSpec;

    /// All the cells, if the world is unbounded. They may first have to be copied out of a grid, so
    /// the other methods are quicker.
    fn tree(&mut self) -> Result<Option<&Quadtree>> {
        Ok(None)
    }

    /// The grid that has an unbounded world's cells, if one has them just now.
    fn placed_grid(&mut self) -> Option<PlacedGrid<'_>> {
        None
    }

    /// The cells of a rectangle that lies within [`Space::rect`](crate::grid::Space::rect).
    fn read(&mut self, rect: Rect) -> Result<Cells>;

    /// The cells of any rectangle, across edges too. Where there is no cell, they are dead.
    fn read_around(&mut self, rect: Rect) -> Result<Cells> {
        gather(self.world(), rect, |piece| self.read(piece))
    }

    /// As [`Self::read_around`], for a rectangle whose coordinates are counted from `origin`.
    fn read_from(&mut self, origin: &BigPoint, rect: Rect) -> Result<Cells> {
        let world = self.world();
        let (far, near) = world.space.far_and_near(origin);
        let tree = if far == BigPoint::ORIGIN { None } else { self.tree()? };
        let cells = match tree {
            Some(tree) => gather(world, rect.shifted(near), |piece| Ok(tree.read(&far, piece))),
            None => self.read_around(rect.shifted(near)),
        };
        Ok(cells?.moved_to(rect.corner()))
    }

    /// As [`Self::read_around`], with the cells that are seen one step across twisted edges.
    fn read_with_ring(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = self.read_around(rect)?;
        if let Some(topology) = self.world().space.grid().filter(|grid| grid.edges.is_twisted()) {
            for at in rect.points() {
                if let Some(seen) = topology.seen_at(at) {
                    cells.set(at, self.read(Rect::new(seen, 1, 1))?.get(seen));
                }
            }
        }
        Ok(cells)
    }

    /// The population, the digest's sums and the bounds.
    fn tally(&mut self) -> Result<Tally>;

    /// The population alone, which may be quicker.
    fn population(&mut self) -> Result<u64> {
        Ok(self.tally()?.population)
    }

    /// The population, however large.
    fn exact_population(&mut self) -> Result<Count> {
        self.population().map(Count::from)
    }

    /// The smallest rectangle around the cells that are not dead.
    fn bounds(&mut self) -> Result<Option<BigRect>> {
        Ok(self.tally()?.bounds.map(BigRect::from))
    }

    /// [`Self::exact_population`] and [`Self::bounds`], from one count of a grid.
    fn population_and_bounds(&mut self) -> Result<(Count, Option<BigRect>)> {
        self.tally().map(|tally| (tally.population.into(), tally.bounds.map(BigRect::from)))
    }

    fn digest(&mut self) -> Result<Digest> {
        Ok(self.tally()?.digest(self.world().require_a_grid()?.size))
    }

    /// The births and deaths of the last generation, straight after a step of one.
    fn turnover(&mut self) -> Result<Turnover>;

    /// Rectangles on the grid, outside which every cell is dead. They may overlap.
    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(vec![self.world().space.rect()])
    }

    /// A region outside which every cell is dead. Its bounds are exactly those of the cells.
    fn occupied(&mut self) -> Result<Region> {
        let Some(bounds) = self.tally()?.bounds else { return Ok(Region::default()) };
        Ok(Region::covering(self.occupied_rects()?, self.world().space.rect()).clipped(bounds))
    }

    /// Samples a view down to pixels: the live cells in each block. Only cells on the grid count.
    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        count_by_reading(self, blocks)
    }

    /// The first row of each of its slabs.
    fn slabs(&self) -> Vec<u32> {
        vec![0]
    }

    /// The engines in this process that it is made of, if it is made of others.
    fn parts(&self) -> Vec<&dyn CellReader> {
        Vec::new()
    }

    /// The columns and rows of some places where its tiles meet, at which a fault is likeliest.
    fn seams(&self) -> Vec<[u32; 2]> {
        self.parts().first().map_or(Vec::new(), |part| part.seams())
    }
}

/// The cells of any rectangle, from the pieces of the world that it shows.
fn gather(
    world: WorldSpec,
    rect: Rect,
    mut read: impl FnMut(Rect) -> Result<Cells>,
) -> Result<Cells> {
    if world.space.rect().intersection(rect) == Some(rect) {
        return read(rect);
    }
    let mut cells = Cells::new(rect, world.rule.layers());
    for (piece, corner) in world.space.pieces(rect) {
        cells.paste(&read(piece)?.moved_to(corner));
    }
    Ok(cells)
}

/// Counts blocks by reading their cells. It works for any engine and any blocks.
pub fn count_by_reading(
    cells: &mut (impl CellReader + ?Sized),
    blocks: Blocks,
) -> Result<Vec<u64>> {
    let mut counts = vec![0; blocks.count()];
    let occupied = Region::covering(cells.occupied_rects()?, cells.world().space.rect());
    for rect in occupied.clipped(blocks.rect()).rects() {
        blocks.add(&cells.read(rect)?, &mut counts);
    }
    Ok(counts)
}
