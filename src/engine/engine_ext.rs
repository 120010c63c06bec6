//! Edits and steps that work in the same way on every engine, since they are built from [`Engine`].

use std::time::Duration;

use super::interface::{Engine, TIME_SLICE};
use super::reader_ext::CellReaderExt;
use super::snapshot::{Capture, Snapshot};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Kept, PasteMode, Point, Rect, TreeCells};
use crate::{Count, Error, Result};

/// More methods for every [`Engine`]. No engine implements or replaces them.
pub trait EngineExt: Engine {
    /// Says which generation the cells are of. That decides an unbounded world's background, and
    /// means nothing to a grid.
    fn set_generation(&mut self, generation: &Count) {
        if let Some(world) = self.unbounded_mut() {
            world.set_background(generation);
        }
    }

    /// All the cells of an unbounded world, to be changed, or `None` for a grid.
    fn tree_mut(&mut self) -> Result<Option<&mut Quadtree>> {
        self.unbounded_mut().map(|world| world.quadtree_mut()).transpose()
    }

    /// Replaces the cells of any rectangle, across edges too. Where there is no cell, none is
    /// written.
    fn write_around(&mut self, cells: &Cells) -> Result<()> {
        self.world().space.scatter(cells, |piece| self.write(piece))
    }

    /// Replaces the cells of any rectangle whose coordinates are counted from `origin`, across
    /// edges too.
    fn write_from(&mut self, origin: &BigPoint, cells: Cells) -> Result<()> {
        let space = self.world().space;
        let (far, near) = space.far_and_near(origin);
        let cells = cells.moved_by(near);
        let tree = if far == BigPoint::ORIGIN { None } else { self.tree_mut()? };
        let Some(tree) = tree else { return self.write_around(&cells) };
        space.scatter(&cells, |piece| {
            tree.write(&far, piece);
            Ok(())
        })
    }

    /// Lays cells of the world's own layers over it, across edges too.
    fn paste(&mut self, cells: &Cells, mode: PasteMode) -> Result<()> {
        let mut result = self.read_around(cells.rect())?;
        mode.lay(cells, &mut result);
        self.write_around(&result)
    }

    /// Lays cells of the world's own layers over it, with their top-left one at `corner`, across edges
    /// too. The time goes by the cells, and not by the area.
    fn paste_tree(&mut self, cells: &TreeCells, corner: Point, mut mode: PasteMode) -> Result<()> {
        let offset = corner.minus(cells.rect.corner());
        let target = cells.rect.shifted(offset);
        let pieces = self.world().space.pieces(target);
        if let Some(tree) = self.tree_mut()? {
            for (piece, shown_at) in pieces {
                let source = piece.moved_to(shown_at.minus(offset));
                tree.paste(&cells.tree, source, piece.corner(), mode);
            }
            return Ok(());
        }
        let occupied = cells.occupied()?;
        if mode == PasteMode::Copy {
            self.erase(target)?;
            mode = PasteMode::Or;
        }
        occupied.rects().try_for_each(|rect| self.paste(&cells.read(rect).moved_by(offset), mode))
    }

    /// Kills the cells of any rectangle, across edges too. The time does not depend on its empty space.
    fn erase(&mut self, rect: Rect) -> Result<()> {
        let world = self.world();
        for (piece, _) in world.space.pieces(rect) {
            if let Some(tree) = self.tree_mut()? {
                tree.erase(piece);
                continue;
            }
            for part in self.occupied_within(piece)?.rects() {
                self.write(&Cells::new(part, world.rule.layers()))?;
            }
        }
        Ok(())
    }

    /// A copy of the cells, if the memory has room for one.
    fn snapshot(&mut self) -> Result<Snapshot> {
        Capture::new(self)?.finish(self)
    }

    /// Replaces every cell by the snapshot's.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.clear()?;
        if let Some((tree, saved)) = self.tree_mut()?.zip(snapshot.tree.as_ref()) {
            tree.copy_from(saved, Kept::Layers(saved.store.layers()));
        }
        snapshot.pieces().iter().try_for_each(|piece| self.write(piece))
    }

    /// Steps under the contract of [`Engine::advance`], but towards any number of generations.
    fn advance_by(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        match self.unbounded_mut() {
            Some(world) => world.advance_far(generations, budget),
            None => self.advance(generations.saturating_u64(), budget).map(Count::from),
        }
    }

    /// Steps exactly this many generations, and waits for them. It cannot be interrupted.
    fn step(&mut self, generations: u64) -> Result<()> {
        self.step_while(generations, &|| true)
    }

    /// Does what [`EngineExt::step`] does, but gives [`Error::Interrupted`] once `goes_on` is false.
    fn step_while(&mut self, generations: u64, goes_on: &dyn Fn() -> bool) -> Result<()> {
        let mut done = 0;
        while done < generations {
            if !goes_on() {
                return Err(Error::stopped());
            }
            done += self.advance(generations - done, TIME_SLICE)?;
        }
        self.finish()
    }
}

impl<T: Engine + ?Sized> EngineExt for T {}
