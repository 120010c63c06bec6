//! An unbounded world as an `Engine`: a tree of cells, and the algorithm that is stepping it.
//!
//! This file keeps the tree up to date. `switching` moves the cells to the algorithm that is to step
//! them, `stepping` steps and edits them, and `reading` reads them from wherever they are.

mod reading;
mod stepping;
mod switching;

use super::algorithm::{Algorithm, AlgorithmChoice};
use super::background::Background;
use super::chooser::Chooser;
use super::growing_grid::GrowingGrid;
use super::hashlife::Hashlife;
use super::leaf_stepper::LeafStepper;
use super::sparse::Sparse;
use crate::engine::WorldSpec;
use crate::grid::quadtree::{Quadtree, Root};
use crate::util::time::Instant;
use crate::{Count, Result};

/// While hashlife is not stepping, the tree is collected once this much of it has been replaced, or
/// half the store.
const GARBAGE_BYTES: u64 = 32 << 20;

/// Where the cells are stepped. Outside the tree, they may have changes that the tree lacks.
enum Stepping {
    InTheTree,
    Sparse(Box<Sparse>),
    Dense(Algorithm, Box<GrowingGrid>),
}

pub struct PlaneEngine {
    world: WorldSpec,
    tree: Quadtree,
    background: Background,
    /// The root before the last step, if that was of one generation.
    previous: Option<Root>,
    /// Made when it is first needed: many worlds are only loaded and saved.
    pub(super) stepper: Option<LeafStepper>,
    algorithm: AlgorithmChoice,
    chooser: Chooser,
    pub(super) hashlife: Hashlife,
    stepping: Stepping,
    /// The tiles that sparse may have with no look at the memory, which takes longer than a small pass.
    tiles_known_to_fit: usize,
    /// About the memory of the nodes that have been replaced since the last collection.
    garbage_bytes: u64,
}

impl PlaneEngine {
    /// An empty world that may take `budget` bytes.
    pub fn new(world: WorldSpec, algorithm: AlgorithmChoice, budget: u64) -> Self {
        Self {
            world,
            tree: Quadtree::new(world.rule.layers()),
            background: Background::at(world.rule, &Count::ZERO),
            previous: None,
            stepper: None,
            algorithm,
            chooser: chooser_for(world),
            hashlife: Hashlife::new(budget),
            stepping: Stepping::InTheTree,
            tiles_known_to_fit: 0,
            garbage_bytes: 0,
        }
    }

    /// Gives the tree the changes that it lacks, and returns it.
    fn flush(&mut self) -> Result<&mut Quadtree> {
        match &mut self.stepping {
            Stepping::Sparse(sparse) if sparse.dirty_count() > 0 => {
                self.garbage_bytes +=
                    (sparse.dirty_count() * Sparse::tile_bytes(self.world.rule.layers())) as u64;
                self.hashlife.abandon_collection();
                sparse.flush(&mut self.tree);
            }
            Stepping::Dense(_, grid) if grid.is_dirty() => {
                let before = self.tree.store.bytes();
                self.hashlife.abandon_collection();
                grid.flush(&mut self.tree)?;
                self.garbage_bytes += self.tree.store.bytes().saturating_sub(before);
            }
            Stepping::InTheTree | Stepping::Sparse(_) | Stepping::Dense(..) => {}
        }
        Ok(&mut self.tree)
    }

    /// Leaves the cells in the tree alone.
    fn return_to_the_tree(&mut self) -> Result<()> {
        if !matches!(self.stepping, Stepping::InTheTree) {
            self.flush()?;
            self.stepping = Stepping::InTheTree;
            self.hashlife.reset_step_length();
        }
        Ok(())
    }

    /// The tree, for an edit. All that was derived from the old cells is dropped.
    fn edit(&mut self) -> Result<&mut Quadtree> {
        self.return_to_the_tree()?;
        self.previous = None;
        self.chooser = chooser_for(self.world);
        self.hashlife.abandon_collection();
        self.hashlife.reset_step_length();
        Ok(&mut self.tree)
    }

    fn grid(&mut self) -> Option<&mut GrowingGrid> {
        if let Stepping::Dense(_, grid) = &mut self.stepping { Some(grid) } else { None }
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

fn chooser_for(world: WorldSpec) -> Chooser {
    let mut algorithm =
        vec![Algorithm::Hashlife, Algorithm::Sparse, Algorithm::Cpu, Algorithm::Gpu];
    if world.needs_a_dense_engine() {
        algorithm.retain(|algorithm| algorithm.is_dense());
    }
    Chooser::new(algorithm)
}
