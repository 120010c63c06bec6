//! An unbounded world as an `Engine`: a tree of cells, and the algorithm that is stepping it.
//!
//! Hashlife steps the tree itself. The other algorithms step a *working copy* of the cells, and the
//! tree is brought up to date, or *flushed*, only when something needs it.
//!
//! This file has the engine's state, and keeps the tree up to date. `switching` moves the cells to the
//! algorithm that is to step them, `stepping` steps and edits them, and `reading` reads them from
//! wherever they are.

mod reading;
mod stepping;
mod switching;

use super::algorithm::{Algorithm, AlgorithmChoice};
use super::background::Background;
use super::chooser::Chooser;
use super::growing_grid::GrowingGrid;
use super::hashlife::{Hashlife, StreamUse};
use super::leaf_stepper::LeafStepper;
use super::sparse::Sparse;
use crate::engine::WorldSpec;
use crate::grid::quadtree::{LeafForm, Quadtree, Root};
use crate::rule::Rule;
use crate::util::time::Instant;
use crate::{Count, Result};

/// Each flush leaves the nodes that it replaces as garbage. That is collected once it passes this many
/// bytes, or `1 / BUDGET_OVER_GARBAGE` of the budget if that is less. But it must also pass half of
/// the store, since a collection takes time by the size of the store.
const GARBAGE_BYTES: u64 = 32 << 20;
const BUDGET_OVER_GARBAGE: u64 = 4;

/// The cells as they are stepped outside the tree. They may have changes that the tree lacks.
enum WorkingCopy {
    /// The cells are only in the tree.
    None,
    Sparse(Box<Sparse>),
    /// A grid, and which of the dense algorithms it was made for.
    Dense(Algorithm, Box<GrowingGrid>),
}

pub struct PlaneEngine {
    world: WorldSpec,
    /// The cells that differ from the background, as of the last flush.
    tree: Quadtree,
    working_copy: WorkingCopy,
    /// The background of the present generation.
    background: Background,
    /// The root before the last step, if that was of one generation. Births and deaths are counted
    /// against it. It is dropped before any collection, which would not keep its nodes.
    previous_root: Option<Root>,
    /// Made when it is first needed, since many worlds are only loaded and saved.
    pub(super) stepper: Option<LeafStepper>,
    algorithm: AlgorithmChoice,
    /// It has a say only under [`AlgorithmChoice::Auto`].
    chooser: Chooser,
    /// It also holds the memory budget and collects the tree's garbage, whichever algorithm is stepping.
    pub(super) hashlife: Hashlife,
    /// Sparse may have this many tiles with no new check of the memory, which takes longer than a small
    /// pass does.
    tiles_known_to_fit: usize,
    /// About the memory of the nodes that flushes have replaced since the last collection.
    garbage_bytes: u64,
}

impl PlaneEngine {
    /// An empty world that may take `budget` bytes.
    pub fn new(world: WorldSpec, algorithm: AlgorithmChoice, budget: u64) -> Self {
        let stream_use = match algorithm {
            AlgorithmChoice::Stream => StreamUse::Always,
            AlgorithmChoice::Auto(_) => StreamUse::WhenFaster,
            AlgorithmChoice::Hashlife | AlgorithmChoice::Sparse | AlgorithmChoice::Dense(_) => {
                StreamUse::Never
            }
        };
        Self {
            world,
            tree: Quadtree::with_leaf_form(world.rule.layers(), leaf_form_for(world.rule)),
            background: Background::at(world.rule, &Count::ZERO),
            previous_root: None,
            stepper: None,
            algorithm,
            chooser: chooser_for(world),
            hashlife: Hashlife::new(world.rule, stream_use, budget),
            working_copy: WorkingCopy::None,
            tiles_known_to_fit: 0,
            garbage_bytes: 0,
        }
    }

    /// Gives the tree the changes that it lacks, and returns it.
    fn flush(&mut self) -> Result<&mut Quadtree> {
        match &mut self.working_copy {
            WorkingCopy::Sparse(sparse) if sparse.dirty_count() > 0 => {
                let tile_bytes = Sparse::tile_bytes(self.world.rule.layers());
                self.garbage_bytes += (sparse.dirty_count() * tile_bytes) as u64;
                self.hashlife.abandon_collection();
                sparse.flush(&mut self.tree);
            }
            WorkingCopy::Dense(_, grid) if grid.is_dirty() => {
                let before = self.tree.store.bytes();
                self.hashlife.abandon_collection();
                grid.flush(&mut self.tree)?;
                self.garbage_bytes += self.tree.store.bytes().saturating_sub(before);
            }
            WorkingCopy::None | WorkingCopy::Sparse(_) | WorkingCopy::Dense(..) => {}
        }
        Ok(&mut self.tree)
    }

    /// Flushes any working copy and frees it, so that the cells are only in the tree.
    fn drop_the_working_copy(&mut self) -> Result<()> {
        if !matches!(self.working_copy, WorkingCopy::None) {
            self.flush()?;
            self.working_copy = WorkingCopy::None;
            self.hashlife.start_afresh();
        }
        Ok(())
    }

    /// The tree, for an edit. All that was derived from the old cells is dropped.
    fn edit(&mut self) -> Result<&mut Quadtree> {
        self.drop_the_working_copy()?;
        self.previous_root = None;
        self.chooser = chooser_for(self.world);
        self.hashlife.expect_an_edit();
        Ok(&mut self.tree)
    }

    /// The working copy, if it is a grid.
    fn grid(&mut self) -> Option<&mut GrowingGrid> {
        if let WorkingCopy::Dense(_, grid) = &mut self.working_copy { Some(grid) } else { None }
    }

    /// Collects the nodes that flushes have replaced, if there are many. Returns false if the deadline
    /// comes before that is done.
    fn collect_garbage(&mut self, deadline: Instant) -> Result<bool> {
        self.previous_root = None;
        let allowance = GARBAGE_BYTES.min(self.hashlife.budget / BUDGET_OVER_GARBAGE);
        if self.garbage_bytes > allowance.max(self.tree.store.bytes() / 2) {
            self.hashlife.begin_collection(&self.tree);
            self.garbage_bytes = 0;
        }
        self.hashlife.collect_and_reindex(&mut self.tree, deadline)
    }
}

/// A chooser among all the algorithms that can step a world.
fn chooser_for(world: WorldSpec) -> Chooser {
    let mut algorithms = Algorithm::ALL.to_vec();
    if world.needs_a_dense_engine() {
        algorithms.retain(|algorithm| algorithm.is_dense());
    }
    Chooser::new(algorithms)
}

/// The form of leaf on which hashlife steps a rule the fastest.
fn leaf_form_for(rule: Rule) -> LeafForm {
    if rule.is_state_rule() { LeafForm::Small } else { LeafForm::Whole }
}
