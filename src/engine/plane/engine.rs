//! The plane as an [`Engine`]: a tree of cells, and one or both ways to step it.

use std::time::{Duration, Instant};

use super::background::Background;
use super::chooser::{Chooser, Method};
use super::growing_grid::GrowingGrid;
use super::hashlife::Hashlife;
use super::leaf_stepper::LeafStepper;
use super::sparse::Sparse;
use crate::engine::{CellReader, Engine, WorldSpec};
use crate::grid::quadtree::{Quadtree, Root};
use crate::grid::texel::CELLS;
use crate::grid::{BigPoint, BigRect, Cells, Rect, Soup, Tally, Turnover};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// While sparse is stepping, the tree is collected once it has replaced this much, or half the store.
const GARBAGE_BYTES: u64 = 32 << 20;
/// From this many generations on, stepping moves to a thread of the pool. From any other thread,
/// each pass would have to wake the pool and then sleep.
const LONG_RUN: u64 = 256;

pub struct PlaneEngine {
    world: WorldSpec,
    tree: Quadtree,
    background: Background,
    /// The root before the last step, if that was of one generation.
    previous: Option<Root>,
    /// Made when it is first needed: many worlds are only loaded and saved.
    pub(super) stepper: Option<LeafStepper>,
    /// `None` for whichever the chooser says.
    method: Option<Method>,
    chooser: Chooser,
    pub(super) hashlife: Hashlife,
    /// While there is one, the tree lacks its latest changes.
    sparse: Option<Sparse>,
    /// Steps a range rule, which neither `hashlife` nor `sparse` can.
    growing_grid: Option<GrowingGrid>,
    /// About the memory of the nodes that sparse has replaced since the last collection.
    garbage_bytes: u64,
}

impl PlaneEngine {
    /// An empty plane that may take `budget` bytes.
    pub fn new(world: WorldSpec, method: Option<Method>, budget: u64) -> Self {
        Self {
            world,
            tree: Quadtree::new(world.rule.planes()),
            background: Background::at(world.rule, &Count::ZERO),
            previous: None,
            stepper: None,
            method,
            chooser: Chooser::new(),
            hashlife: Hashlife::new(budget),
            sparse: None,
            growing_grid: None,
            garbage_bytes: 0,
        }
    }

    fn stepper(&mut self) -> LeafStepper {
        self.stepper.get_or_insert_with(|| LeafStepper::new(self.world.rule)).clone()
    }

    /// Writes the changes that `sparse` or `growing_grid` holds to the tree, and returns it.
    fn tree(&mut self) -> &mut Quadtree {
        if let Some(sparse) = self.sparse.as_mut().filter(|sparse| sparse.dirty_count() > 0) {
            self.garbage_bytes +=
                (sparse.dirty_count() * Sparse::tile_bytes(self.world.rule.planes())) as u64;
            self.hashlife.abandon_collection();
            sparse.flush(&mut self.tree);
        }
        if let Some(grid) = self.growing_grid.as_mut().filter(|grid| grid.is_dirty) {
            let before = self.tree.store.bytes();
            self.hashlife.abandon_collection();
            grid.flush(&mut self.tree).expect("reading a cpu engine does not fail");
            self.garbage_bytes += self.tree.store.bytes().saturating_sub(before);
        }
        &mut self.tree
    }

    /// As [`Self::tree`], for an edit: it drops all that was derived from the old cells.
    fn tree_mut(&mut self) -> &mut Quadtree {
        self.tree();
        self.sparse = None;
        self.growing_grid = None;
        self.previous = None;
        self.chooser = Chooser::new();
        self.hashlife.abandon_collection();
        self.hashlife.reset_step_length();
        &mut self.tree
    }

    fn most_tiles(&self) -> usize {
        self.hashlife.budget as usize / Sparse::tile_bytes(self.world.rule.planes())
    }

    /// Starts or stops sparse, as the method or the chooser wants.
    fn choose(&mut self) -> Result<()> {
        let wants_sparse = self.method.unwrap_or(self.chooser.current) == Method::Sparse;
        if wants_sparse && self.sparse.is_none() {
            let most = self.most_tiles();
            let most =
                if self.method.is_none() { most.min(self.chooser.most_tiles()) } else { most };
            let stepper = self.stepper();
            self.sparse =
                self.tree.leaves(most).map(|leaves| Sparse::of_tree(stepper, &self.tree, &leaves));
        }
        let fits =
            self.sparse.as_ref().is_some_and(|sparse| sparse.tile_count() <= self.most_tiles());
        match self.method {
            _ if wants_sparse && fits => return Ok(()),
            Some(Method::Sparse) => {
                return Err(Error::Limit(format!(
                    "the pattern is too large for the sparse engine, which has {} and reaches 2^60 cells from the centre",
                    format::bytes(self.hashlife.budget)
                ))
                .with_remedy(Remedy::Hashlife));
            }
            None if wants_sparse => self.chooser.rule_out_sparse(),
            _ => {}
        }
        if self.sparse.is_some() {
            self.tree();
            self.sparse = None;
            self.hashlife.reset_step_length();
        }
        Ok(())
    }

    fn advance_until(&mut self, generations: &Count, deadline: Instant) -> Result<Count> {
        let mut left = generations.clone();
        while !left.is_zero() {
            left = &left - &self.advance_once(&left, deadline)?;
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(generations - &left)
    }

    /// Works on one step of either engine, and returns the generations that it completed.
    fn advance_once(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        let (start, patches) = (Instant::now(), self.hashlife.patches);
        let is_range_rule = self.world.rule.range_rule().is_some();
        if !is_range_rule {
            self.choose()?;
        }
        let before = (*most == 1).then(|| self.tree().root());
        let done = if is_range_rule {
            self.advance_range_rule(most, deadline)?
        } else if self.sparse.is_some() {
            self.advance_sparse(most, deadline)?
        } else {
            let stepper = self.stepper();
            self.previous = None;
            self.hashlife.advance(&mut self.tree, &stepper, most, self.background, deadline)?
        };
        self.chooser.record(start.elapsed(), &done, self.hashlife.patches - patches);
        if !done.is_zero() {
            self.previous = before;
            if self.world.rule.births_on_zero() {
                self.background = self.background.after(self.world.rule, &done);
            }
        }
        Ok(done)
    }

    fn advance_sparse(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        if self.sparse.as_ref().is_some_and(Sparse::has_stale_tiles) {
            self.tree();
        }
        if !self.collect_garbage(deadline)? {
            return Ok(Count::ZERO);
        }
        let sparse = self.sparse.as_mut().expect("sparse has been chosen");
        Ok(sparse.advance(most, self.background, Some(deadline)))
    }

    fn advance_range_rule(&mut self, most: &Count, deadline: Instant) -> Result<Count> {
        if !self.growing_grid.as_mut().map_or(Ok(false), GrowingGrid::has_room)? {
            let Some(bounds) = self.tree().bounds() else { return Ok(most.clone()) };
            self.growing_grid =
                Some(GrowingGrid::new(self.world.rule, &self.tree, &bounds, self.hashlife.budget)?);
        }
        if !self.collect_garbage(deadline)? {
            return Ok(Count::ZERO);
        }
        let grid = self.growing_grid.as_mut().expect("there is a grid");
        let budget = deadline.saturating_duration_since(Instant::now());
        Ok(grid.advance(most.saturating_u64(), budget)?.into())
    }

    /// Collects the nodes that have been replaced, if there are many. Returns whether that is done.
    fn collect_garbage(&mut self, deadline: Instant) -> Result<bool> {
        self.previous = None;
        let room = GARBAGE_BYTES.min(self.hashlife.budget / 4).max(self.tree.store.bytes() / 2);
        if self.garbage_bytes > room {
            self.hashlife.begin_collection(&self.tree);
            self.garbage_bytes = 0;
        }
        self.hashlife.collect_and_reindex(&mut self.tree, deadline)
    }
}

impl CellReader for PlaneEngine {
    fn world(&self) -> WorldSpec {
        self.world
    }

    fn plane(&mut self) -> Option<&Quadtree> {
        Some(self.tree())
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        Ok(self.tree().read(&BigPoint::ORIGIN, rect))
    }

    fn tally(&mut self) -> Result<Tally> {
        let tree = self.tree();
        let bounds = tree.bounds().as_ref().map(BigRect::near);
        match (tree.population().to_u64(), bounds) {
            (Some(population), None | Some(Some(_))) => {
                Ok(Tally { population, hashes: tree.digest().halves(), bounds: bounds.flatten() })
            }
            _ => Err(Error::Limit(
                "the pattern is past the limit for this: 2^64 cells, within 2^60 of the centre"
                    .into(),
            )),
        }
    }

    fn population(&mut self) -> Result<u64> {
        let population = self.tree().population();
        population.to_u64().ok_or_else(|| {
            Error::Limit(format!("the population, {}, is past 64 bits", population.brief()))
        })
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        let (region, origin) = self.tree().region()?;
        Ok(region.rects().filter_map(|rect| BigRect::from(rect).shifted(&origin).near()).collect())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        let Some(previous) = self.previous else { return Ok(Turnover::default()) };
        self.hashlife.abandon_collection();
        self.tree().turnover_since(previous)
    }
}

impl Engine for PlaneEngine {
    fn set_generation(&mut self, generation: &Count) {
        self.background = Background::at(self.world.rule, generation);
    }

    fn plane_mut(&mut self) -> Option<&mut Quadtree> {
        Some(self.tree_mut())
    }

    fn clear(&mut self) -> Result<()> {
        self.sparse = None;
        self.growing_grid = None;
        self.tree_mut().set_root(Root::EMPTY);
        Ok(())
    }

    /// The soup is a patch of its own size, in the middle.
    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.clear()?;
        let size = soup.size();
        for band in size.rect().bands() {
            let mut cells = Cells::new(band, self.world.rule.planes());
            for row in size.indices(band).1 {
                let columns = 0..size.width().div_ceil(CELLS);
                let texels = Vec::from_iter(columns.map(|column| soup.texel(column, row)));
                cells.set_texels(0, size.point(0, row), &texels);
            }
            self.write(&cells)?;
        }
        Ok(())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.tree_mut().write(&BigPoint::ORIGIN, cells);
        Ok(())
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        if generations > 0 && self.world.rule.range_rule().is_none() {
            self.stepper();
        }
        Ok(())
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        self.advance_by(&generations.into(), budget).map(|done| done.saturating_u64())
    }

    fn advance_by(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let deadline = Instant::now() + budget;
        if generations.saturating_u64() >= LONG_RUN {
            rayon::scope(|_| self.advance_until(generations, deadline))
        } else {
            self.advance_until(generations, deadline)
        }
    }
}
