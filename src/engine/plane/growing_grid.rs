//! Steps an unbounded world on an engine for grids.
//!
//! The grid has a margin of background around the pattern. Nothing moves further in a generation
//! than the rule's range, so a pattern that is n ranges from the edges can be stepped n generations
//! before it must be measured again. Once it is close to an edge, its owner makes a new grid.
//!
//! The grid holds literal cells, while a tree holds those that differ from the [`Background`]. They
//! are exchanged on the way in and out. Under birth on zero the grid is a torus, so that the
//! background at its edges sees only more background.

use std::time::Duration;

use super::background::Background;
use super::placement::{Margin, placement};
use crate::engine::{Backend, Engine, GridSpec, Partition, PlacedGrid, WorldSpec};
use crate::grid::quadtree::{Quadtree, Root};
use crate::grid::{BigPoint, BigRect, Cell, Cells, Edges, Rect, Region, Size};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// Where it can be, the pattern is measured after a multiple of this many generations. The number has
/// many divisors, so that the engine runs whole passes.
const MEASURING_INTERVAL: u64 = 60;
/// A pattern that is nearer than this many cells to an edge gets a new grid.
const LEAST_GAP: u64 = 60;

pub struct GrowingGrid {
    engine: Box<dyn Engine>,
    world: WorldSpec,
    /// All the grid's cells, in its own coordinates.
    rect: Rect,
    /// The place in the world of the grid's cell (0, 0).
    origin: BigPoint,
    /// What the cells around the pattern are in the grid's present generation.
    background: Background,
    /// The generations that it can still step before any cell could reach an edge. It is 0 while the
    /// pattern needs measuring, or a new grid.
    safe_generations: u64,
    /// Whether the grid has changes that the tree lacks.
    is_dirty: bool,
}

impl GrowingGrid {
    /// A grid that holds a tree's cells, with room around them. It may take `budget` bytes, and gets a
    /// smaller margin if a roomy one would pass that or another limit.
    pub fn new(
        backend: &dyn Backend,
        world: WorldSpec,
        tree: &Quadtree,
        background: Background,
        budget: u64,
    ) -> Result<Self> {
        let bounds = tree.bounds().unwrap_or(Rect::centred(1, 1).into());
        let on_gpu = backend.gpu().is_some();
        let grid_with = |margin| {
            let place = placement(world, &bounds, margin, on_gpu);
            Self::empty(backend, world, &place, background, budget)
        };
        let mut grid = match grid_with(Margin::Roomy) {
            Err(error) if matches!(error.cause(), Error::Limit(_)) => grid_with(Margin::Least),
            made => made,
        }?;
        grid.load(tree)?;
        grid.note_bounds(&bounds);
        Ok(grid)
    }

    /// A grid of dead cells that covers a part of the world.
    fn empty(
        backend: &dyn Backend,
        world: WorldSpec,
        place: &BigRect,
        background: Background,
        budget: u64,
    ) -> Result<Self> {
        let [width, height] = place.sides().map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        let size = Size::checked(width, height).map_err(|_| {
            Error::Limit(format!("it is past the limit of {} cells a side", Size::MAX_SIDE))
        })?;
        let wraps = world.space.edges() == Edges::Torus || world.rule.births_on_zero();
        let edges = if wraps { Edges::Torus } else { Edges::Dead };
        let grid = GridSpec::new(size, edges, world.rule).into();
        let needed = backend.memory_needed(grid)?;
        if needed > budget {
            let budget = format::bytes(budget);
            let cause = format!("a {size} grid needs more than the engine's {budget} of memory");
            return Err(Error::Limit(cause).with_remedy(Remedy::MoreMemory));
        }
        Ok(Self {
            engine: backend.engine(grid)?,
            world,
            rect: size.rect(),
            origin: place.corner.minus(size.rect().corner()),
            background,
            safe_generations: 0,
            is_dirty: false,
        })
    }

    /// Puts a tree's cells into the empty grid.
    fn load(&mut self, tree: &Quadtree) -> Result<()> {
        let (region, region_origin) = tree.region()?;
        let offset = region_origin.minus(&self.origin);
        let occupied =
            region.rects().filter_map(|rect| BigRect::from(rect).shifted(&offset).near());
        let region = self.region_to_copy(occupied.collect());
        let layers = self.world.rule.layers();
        for rect in region.rects() {
            self.write_stored(Cells::from_bands(rect, layers, |band| {
                tree.read(&self.origin, band)
            }))?;
        }
        self.is_dirty = false;
        Ok(())
    }

    /// Replaces a tree's cells with the grid's, if the tree lacks any of the grid's changes.
    pub fn flush(&mut self, tree: &mut Quadtree) -> Result<()> {
        if self.is_dirty {
            tree.set_root(Root::EMPTY);
            let occupied = self.engine.occupied_rects()?;
            let region = self.region_to_copy(occupied);
            for rect in region.rects() {
                let cells = self.read_stored(rect)?;
                tree.write(&self.origin, &cells);
            }
            self.is_dirty = false;
        }
        Ok(())
    }

    /// The part of the grid that must be copied, given where the source of the copy has cells. Any
    /// background but a dead one has to be copied too, and it is everywhere.
    fn region_to_copy(&self, occupied: Vec<Rect>) -> Region {
        if self.has_a_dead_background() {
            Region::covering(occupied, self.rect)
        } else {
            self.rect.into()
        }
    }

    pub fn is_dirty(&self) -> bool {
        self.is_dirty
    }

    pub fn background(&self) -> Background {
        self.background
    }

    fn has_a_dead_background(&self) -> bool {
        self.background.cell(self.world.rule) == Cell::DEAD
    }

    pub fn engine(&mut self) -> &mut dyn Engine {
        &mut *self.engine
    }

    /// Where the grid's engine has cut it into pieces.
    pub fn partition(&self) -> Partition {
        self.engine.partition()
    }

    /// The grid and its place, for readers that can use its cells as they are. They can only while the
    /// background is dead, since literal and stored cells are then the same.
    pub fn placed(&mut self) -> Option<PlacedGrid<'_>> {
        if !self.has_a_dead_background() {
            return None;
        }
        Some(PlacedGrid { cells: &mut *self.engine, origin: &self.origin })
    }

    /// Where a rectangle of the world is in the grid's coordinates. `None` if it is too far from the
    /// grid for those to fit 64 bits.
    fn locate(&self, rect: Rect) -> Option<Rect> {
        BigRect::from(rect).counted_from(&self.origin)
    }

    /// The stored cells of any rectangle of the world.
    pub fn read(&mut self, rect: Rect) -> Result<Cells> {
        let layers = self.world.rule.layers();
        let Some(in_grid) = self.locate(rect) else { return Ok(Cells::new(rect, layers)) };
        let cells = match in_grid.intersection(self.rect) {
            Some(shared) => self.read_stored(shared)?.cropped(in_grid),
            None => Cells::new(in_grid, layers),
        };
        Ok(cells.moved_to(rect.corner()))
    }

    /// The stored cells of a rectangle of the grid, in the grid's coordinates.
    fn read_stored(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = self.engine.read(rect)?;
        self.background.exchange(self.world.rule, &mut cells);
        Ok(cells)
    }

    /// Replaces the cells of a rectangle of the world, and returns true. If the rectangle is not all
    /// within the grid, it changes nothing and returns false.
    pub fn try_write(&mut self, cells: &Cells) -> Result<bool> {
        let Some(in_grid) = self.locate(cells.rect()) else { return Ok(false) };
        if in_grid.intersection(self.rect) != Some(in_grid) {
            return Ok(false);
        }
        self.write_stored(cells.clone().moved_to(in_grid.corner()))?;
        Ok(true)
    }

    /// Writes stored cells that are in the grid's coordinates. The pattern then needs measuring.
    fn write_stored(&mut self, mut cells: Cells) -> Result<()> {
        self.background.exchange(self.world.rule, &mut cells);
        self.safe_generations = 0;
        self.is_dirty = true;
        self.engine.write(&cells)
    }

    /// Whether it can step at least one generation. If not, [`GrowingGrid::note_bounds`] may let it.
    pub fn can_step(&self) -> bool {
        self.safe_generations > 0
    }

    /// Works out from the pattern's bounds how long it can step. That is not at all if they are too
    /// near an edge.
    pub fn note_bounds(&mut self, bounds: &BigRect) {
        let cells = bounds.counted_from(&self.origin).expect("the pattern is in the grid");
        let gap = self.gap_to_the_edges(cells);
        let generations = gap / u64::from(self.world.rule.range());
        self.safe_generations = if gap < LEAST_GAP {
            0
        } else if generations < MEASURING_INTERVAL {
            generations
        } else {
            generations - generations % MEASURING_INTERVAL
        };
    }

    /// The cells between a rectangle of the grid and the nearest edge. The edges of a strip's bounded
    /// side do not count, since they are the world's own.
    fn gap_to_the_edges(&self, cells: Rect) -> u64 {
        let [width, height] = self.world.space.sides();
        let mut gap = i64::MAX;
        if width.is_none() {
            gap = gap.min(cells.left - self.rect.left).min(self.rect.right() - cells.right());
        }
        if height.is_none() {
            gap = gap.min(cells.top - self.rect.top).min(self.rect.bottom() - cells.bottom());
        }
        gap as u64
    }

    /// Steps at most `most` generations, for about `budget`, and returns the generations that it
    /// completed. It never steps further than is safe.
    pub fn advance(&mut self, most: u64, budget: Duration) -> Result<u64> {
        // The engine is told of the whole run. A deep kernel may pay over that, though it would not over
        // the few safe generations.
        self.engine.prepare(most)?;
        let done = self.engine.advance(most.min(self.safe_generations), budget)?;
        self.safe_generations -= done;
        self.is_dirty |= done > 0;
        self.background = self.background.after(self.world.rule, &done.into());
        Ok(done)
    }
}
