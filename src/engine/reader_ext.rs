//! Reads that work in the same way on every engine, since they are built from [`CellReader`].

use super::WorldSpec;
use super::reader::CellReader;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, BigRect, Cells, Digest, PasteMode, Rect, Region, TreeCells};
use crate::{Count, Result};

/// More methods for every [`CellReader`]. No engine implements or replaces them.
pub trait CellReaderExt: CellReader {
    /// All the cells of an unbounded world, or `None` for a grid. They may first have to be copied
    /// into the tree, so the other reads are quicker.
    fn tree(&mut self) -> Result<Option<&Quadtree>> {
        self.unbounded().map(|world| world.quadtree()).transpose()
    }

    /// The cells of any rectangle, across edges too. Where there is no cell, they are dead.
    fn read_around(&mut self, rect: Rect) -> Result<Cells> {
        gather(self.world(), rect, |piece| self.read(piece))
    }

    /// The cells of any rectangle whose coordinates are counted from `origin`, across edges too.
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

    /// The cells of a rectangle of any size that has no cell twice, across edges too. The time goes by
    /// the cells, and not by the area.
    fn read_as_tree(&mut self, rect: Rect) -> Result<TreeCells> {
        let world = self.world();
        let mut cells = TreeCells::new(rect, world.rule.layers());
        for (piece, shown_at) in world.space.pieces(rect) {
            if !piece.is_small()
                && let Some(tree) = self.tree()?
            {
                cells.tree.paste(tree, piece, shown_at, PasteMode::Or);
                continue;
            }
            for part in self.occupied_within(piece)?.rects() {
                let read = self.read(part)?.moved_by(shown_at.minus(piece.corner()));
                cells.tree.write(&BigPoint::ORIGIN, &read);
                // A grid may be too large for the host's memory.
                cells.check_size()?;
            }
        }
        Ok(cells)
    }

    /// The smallest rectangle around the cells that are not dead in a rectangle, which may reach across
    /// edges.
    fn bounds_within(&mut self, rect: Rect) -> Result<Option<Rect>> {
        if self.world().is_unbounded() {
            return Ok(self.read_as_tree(rect)?.bounds());
        }
        let mut bounds = None;
        for (piece, shown_at) in self.world().space.pieces(rect) {
            for part in self.occupied_within(piece)?.rects() {
                if let Some(found) = self.read(part)?.bounds() {
                    bounds = Some(found.shifted(shown_at.minus(piece.corner())).including(bounds));
                }
            }
        }
        Ok(bounds)
    }

    /// A region that has all the cells which are not dead in a rectangle of the world. The rectangle
    /// must be small, or on a grid.
    fn occupied_within(&mut self, rect: Rect) -> Result<Region> {
        if rect.is_small() {
            return Ok(rect.into());
        }
        Ok(Region::covering(self.occupied_rects()?, self.world().space.rect()).clipped(rect))
    }

    /// The cells of any rectangle as their neighbours see them. That is what
    /// [`read_around`](Self::read_around) gives, plus the cells one step across twisted edges.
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

    /// The population, even if it does not fit in 64 bits.
    fn exact_population(&mut self) -> Result<Count> {
        let Some(world) = self.unbounded() else { return self.population().map(Count::from) };
        match world.placed_grid() {
            Some(grid) => grid.cells.population().map(Count::from),
            None => Ok(world.quadtree()?.population()),
        }
    }

    /// The exact population and the bounds. A grid on a GPU is asked only once for both.
    fn population_and_bounds(&mut self) -> Result<(Count, Option<BigRect>)> {
        // On the CPU, a tally's digest would take several times as long as the two counts.
        if self.world().is_unbounded() || self.gpu_textures().is_empty() {
            return Ok((self.exact_population()?, self.bounds()?));
        }
        let tally = self.tally()?;
        Ok((tally.population.into(), tally.bounds.map(BigRect::from)))
    }

    /// A hash of every cell, which is the same on every engine.
    fn digest(&mut self) -> Result<Digest> {
        match self.tree()? {
            Some(tree) => Ok(tree.digest()),
            None => Ok(self.tally()?.digest(self.world().require_a_grid()?.size)),
        }
    }

    /// A region outside which every cell is dead. Its bounds are exactly those of the cells.
    fn occupied(&mut self) -> Result<Region> {
        let Some(bounds) = self.tally()?.bounds else { return Ok(Region::default()) };
        Ok(Region::covering(self.occupied_rects()?, self.world().space.rect()).clipped(bounds))
    }
}

impl<T: CellReader + ?Sized> CellReaderExt for T {}

/// Puts together the cells of any rectangle, from the pieces of the world that it shows.
fn gather(
    world: WorldSpec,
    rect: Rect,
    mut read: impl FnMut(Rect) -> Result<Cells>,
) -> Result<Cells> {
    let is_within_the_world = world.space.rect().intersection(rect) == Some(rect);
    if is_within_the_world {
        return read(rect);
    }
    let mut cells = Cells::new(rect, world.rule.layers());
    for (piece, corner) in world.space.pieces(rect) {
        cells.paste(&read(piece)?.moved_to(corner));
    }
    Ok(cells)
}
