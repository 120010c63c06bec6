//! Steps a [`SparsePattern`] on the plane's engines.

use super::sparse_cell::SparseCell;
use super::sparse_pattern::SparsePattern;
use crate::engine::plane::{AlgorithmChoice, Background, LeafStepper, PlaneBackend, Sparse};
use crate::engine::reference::{cell_of, value_of};
use crate::engine::{Backend, CellReaderExt, Engine, EngineExt, WorldSpec};
use crate::grid::quadtree::{LeafCanvas, Quadtree, TREE_ORIGIN, leaf_cells};
use crate::grid::{Cell, Point, Space};
use crate::{Count, Result};

impl SparsePattern {
    /// This generation, and then each later one. Under a range rule, they end where the grid that
    /// holds them would need more memory than there is.
    pub fn generations(&self) -> impl Iterator<Item = Self> + use<> {
        let later: Box<dyn Iterator<Item = Self>> = if self.rule.is_range_rule() {
            let mut run = PlaneRun::new(self).ok();
            Box::new(std::iter::from_fn(move || {
                let run = run.as_mut()?;
                run.step(1).and_then(|()| run.cells()).ok()
            }))
        } else {
            let mut run = SparseRun::new(self);
            Box::new(std::iter::repeat_with(move || run.after(1)))
        };
        [self.clone()].into_iter().chain(later)
    }

    /// The pattern so many generations on. Its rule must be a rule of the nearest neighbours.
    pub fn after(&self, generations: u64) -> Self {
        if generations == 0 { self.clone() } else { SparseRun::new(self).after(generations) }
    }

    /// Its cells, with their places as tree coordinates.
    fn leaves(&self) -> LeafCanvas {
        let mut leaves = LeafCanvas::new(self.rule.layers(), &TREE_ORIGIN.into());
        self.states().for_each(|(at, value)| leaves.set_many(at, 1, cell_of(&self.rule, value)));
        leaves
    }

    /// A pattern of its rule, with an engine's cells in any order.
    fn with_engine_cells(&self, is_full: bool, cells: impl Iterator<Item = (Point, Cell)>) -> Self {
        let cells = cells.map(|(at, cell)| SparseCell::new(at, value_of(&self.rule, cell)));
        let mut pattern = self.with_unsorted(cells);
        pattern.is_full = is_full;
        pattern
    }
}

/// A pattern on the sparse engine, which costs little to start.
struct SparseRun {
    sparse: Sparse,
    background: Background,
    /// A pattern with no cells, which has the rule.
    empty: SparsePattern,
}

impl SparseRun {
    fn new(pattern: &SparsePattern) -> Self {
        Self {
            sparse: Sparse::of_canvas(LeafStepper::new(pattern.rule), &pattern.leaves()),
            background: Background::of_two_states(pattern.is_full),
            empty: pattern.with_sorted(Vec::new()),
        }
    }

    fn after(&mut self, generations: u64) -> SparsePattern {
        let rule = self.empty.rule;
        let mut left = Count::from(generations);
        while !left.is_zero() {
            let done = self.sparse.advance(&left, self.background, None);
            self.sparse.forget_changes();
            self.background = self.background.after(rule, &done);
            left = &left - &done;
        }
        self.empty.with_engine_cells(self.background.cell(rule).is_alive(), self.sparse.occupied())
    }
}

/// A pattern on the plane's engine: on HashLife, which goes far, or on a grid under a range rule.
pub struct PlaneRun {
    engine: Box<dyn Engine>,
    /// A pattern with no cells, which has the rule.
    empty: SparsePattern,
    /// A generation, 0 or 1, that has the background that the pattern started on.
    parity: u64,
    generation: u64,
}

impl PlaneRun {
    pub fn new(pattern: &SparsePattern) -> Result<Self> {
        // Only a range rule gets `auto`, since that may choose a dense grid, which would be copied
        // to the tree at every look.
        let algorithm = if pattern.rule.is_range_rule() {
            AlgorithmChoice::Auto(None)
        } else {
            AlgorithmChoice::Hashlife
        };
        let backend = PlaneBackend { algorithm, memory: None };
        let mut engine = backend.engine(WorldSpec { space: Space::Plane, rule: pattern.rule })?;
        let parity = u64::from(pattern.is_full != Background::is_full(pattern.rule, 0));
        engine.set_generation(&parity.into());
        *engine.tree_mut()?.expect("the plane has a tree") = pattern.leaves().into_tree();
        Ok(Self { engine, empty: pattern.with_sorted(Vec::new()), parity, generation: 0 })
    }

    /// The generations that it has been stepped for.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.engine.step(generations)?;
        self.generation += generations;
        Ok(())
    }

    pub fn tree(&mut self) -> Result<&Quadtree> {
        Ok(self.engine.tree()?.expect("the plane has a tree"))
    }

    pub fn population(&mut self) -> Result<u64> {
        Ok(self.tree()?.population().saturating_u64())
    }

    pub fn cells(&mut self) -> Result<SparsePattern> {
        let is_full = Background::is_full(self.empty.rule, self.parity + self.generation);
        let tree = self.tree()?;
        let mut cells = Vec::new();
        for (place, leaf) in tree.leaves(usize::MAX).expect("a sparse pattern is near (0, 0)") {
            cells.extend(leaf_cells(place, &tree.store.leaf(leaf)[..tree.store.layers()]));
        }
        Ok(self.empty.with_engine_cells(is_full, cells.into_iter()))
    }
}
