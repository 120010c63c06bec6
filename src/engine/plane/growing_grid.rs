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

/// The pattern is measured after a multiple of this many generations where it can be, so that the
/// engine runs whole passes. A pattern with less room than this, in cells, gets a new grid.
const ROUND: u64 = 60;

pub struct GrowingGrid {
    engine: Box<dyn Engine>,
    world: WorldSpec,
    /// All the grid's cells, in its own coordinates.
    rect: Rect,
    /// The place in the world of the grid's cell (0, 0).
    origin: BigPoint,
    /// What the cells around the pattern are in the grid's present generation.
    background: Background,
    /// The generations in which no cell can reach an edge.
    safe_generations: u64,
    /// Whether the tree lacks its latest changes.
    is_dirty: bool,
}

impl GrowingGrid {
    /// A grid with room around a tree's cells. It may take `budget` bytes.
    pub fn new(
        backend: &dyn Backend,
        world: WorldSpec,
        tree: &Quadtree,
        background: Background,
        budget: u64,
    ) -> Result<Self> {
        let bounds = tree.bounds().unwrap_or(Rect::centred(1, 1).into());
        let on_gpu = backend.gpu().is_some();
        let placed = |margin| {
            let place = placement(world, &bounds, margin, on_gpu);
            Self::empty(backend, world, &place, background, budget)
        };
        let mut grid = match placed(Margin::Roomy) {
            Err(error) if matches!(error.cause(), Error::Limit(_)) => placed(Margin::Least),
            made => made,
        }?;
        grid.load(tree)?;
        grid.make_room_for(&bounds);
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
        let region = self.region_around(occupied.collect());
        let layers = self.world.rule.layers();
        for rect in region.rects() {
            self.write(Cells::from_bands(rect, layers, |band| tree.read(&self.origin, band)))?;
        }
        self.is_dirty = false;
        Ok(())
    }

    /// Replaces a tree's cells with its own, if the tree lacks any of its changes.
    pub fn flush(&mut self, tree: &mut Quadtree) -> Result<()> {
        if self.is_dirty {
            tree.set_root(Root::EMPTY);
            let occupied = self.engine.occupied_rects()?;
            let region = self.region_around(occupied);
            for rect in region.rects() {
                let cells = self.read_own(rect)?;
                tree.write(&self.origin, &cells);
            }
            self.is_dirty = false;
        }
        Ok(())
    }

    /// The part of the grid that must be copied, given where the source of the copy has cells.
    fn region_around(&self, occupied: Vec<Rect>) -> Region {
        match self.has_a_dead_background() {
            true => Region::covering(occupied, self.rect),
            false => self.rect.into(),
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

    /// The grid, while its cells are the same as a tree's would be.
    pub fn placed(&mut self) -> Option<PlacedGrid<'_>> {
        let is_literal = self.has_a_dead_background();
        is_literal.then_some(PlacedGrid { cells: &mut *self.engine, origin: &self.origin })
    }

    /// Where a rectangle of the world is in the grid's coordinates, if it is near.
    fn locate(&self, rect: Rect) -> Option<Rect> {
        BigRect::from(rect).counted_from(&self.origin)
    }

    /// The cells of any rectangle of the world.
    pub fn read(&mut self, rect: Rect) -> Result<Cells> {
        let layers = self.world.rule.layers();
        let Some(own) = self.locate(rect) else { return Ok(Cells::new(rect, layers)) };
        let cells = match own.intersection(self.rect) {
            Some(shared) => self.read_own(shared)?.cropped(own),
            None => Cells::new(own, layers),
        };
        Ok(cells.moved_to(rect.corner()))
    }

    fn read_own(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = self.engine.read(rect)?;
        self.background.exchange(self.world.rule, &mut cells);
        Ok(cells)
    }

    /// Replaces the cells of a rectangle of the world if it lies within the grid, and says whether
    /// it does.
    pub fn try_write(&mut self, cells: &Cells) -> Result<bool> {
        match self.locate(cells.rect()).filter(|&own| own.intersection(self.rect) == Some(own)) {
            Some(own) => self.write(cells.clone().moved_to(own.corner())).map(|()| true),
            None => Ok(false),
        }
    }

    fn write(&mut self, mut cells: Cells) -> Result<()> {
        self.background.exchange(self.world.rule, &mut cells);
        self.safe_generations = 0;
        self.is_dirty = true;
        self.engine.write(&cells)
    }

    /// Whether [`GrowingGrid::make_room_for`] must be called before it can step.
    pub fn needs_measuring(&self) -> bool {
        self.safe_generations == 0
    }

    /// Takes note of the pattern's bounds. It needs measuring still if they are too near an edge.
    pub fn make_room_for(&mut self, bounds: &BigRect) {
        let cells = bounds.counted_from(&self.origin).expect("the pattern is in the grid");
        let gaps = [
            (cells.left - self.rect.left).min(self.rect.right() - cells.right()),
            (cells.top - self.rect.top).min(self.rect.bottom() - cells.bottom()),
        ];
        // The edges of a strip's bounded side are the world's own.
        let unbounded =
            gaps.into_iter().zip(self.world.space.sides()).filter(|(_, side)| side.is_none());
        let gap = unbounded.fold(i64::MAX, |least, (gap, _)| least.min(gap)) as u64;
        let generations = gap / u64::from(self.world.rule.range());
        self.safe_generations = match generations {
            _ if gap < ROUND => 0,
            ..ROUND => generations,
            _ => generations - generations % ROUND,
        };
    }

    /// As [`Engine::advance`].
    pub fn advance(&mut self, most: u64, budget: Duration) -> Result<u64> {
        // A deep kernel may pay over the whole run, though it would not over these generations.
        self.engine.prepare(most)?;
        let done = self.engine.advance(most.min(self.safe_generations), budget)?;
        self.safe_generations -= done;
        self.is_dirty |= done > 0;
        self.background = self.background.after(self.world.rule, &done.into());
        Ok(done)
    }
}
