//! Moves the cells to the algorithm that is to step them.

use std::sync::Arc;

use num_traits::ToPrimitive;

use super::{PlaneEngine, WorkingCopy};
use crate::engine::plane::algorithm::{Algorithm, AlgorithmChoice};
use crate::engine::plane::estimates::WorkAhead;
use crate::engine::plane::growing_grid::GrowingGrid;
use crate::engine::plane::leaf_stepper::LeafStepper;
use crate::engine::plane::sparse::Sparse;
use crate::engine::{Backend, CellReader, SlabBackend, WorldSpec};
use crate::grid::quadtree::LEAF_SIDE;
use crate::rule::Method;
use crate::util::remedy::Remedy;
use crate::util::threads;
use crate::util::{format, memory};
use crate::{Count, Error, Result};

/// Under `ulimit`, sparse may take only one part in this many of the address space that is left. The
/// tree may have passed the budget, and the tiles need room to double and to go back into the tree.
const UNMAPPED_OVER_SPARSE: u64 = 4;
/// The memory is checked again once sparse's tiles have grown by one part in this many.
const TILES_OVER_UNCHECKED_GROWTH: usize = 8;

impl PlaneEngine {
    /// Moves the cells to the algorithm that takes the next step, with `generations` still to do.
    pub(super) fn ready_an_algorithm(&mut self, generations: &Count) -> Result<()> {
        match self.algorithm.clone() {
            AlgorithmChoice::Hashlife | AlgorithmChoice::Stream => Ok(()),
            AlgorithmChoice::Sparse => self.use_sparse(usize::MAX),
            AlgorithmChoice::Dense(backend) => {
                let algorithm =
                    if backend.gpu().is_some() { Algorithm::Gpu } else { Algorithm::Cpu };
                self.use_a_grid(algorithm, &*backend).map_err(|error| match error.cause() {
                    Error::Limit(_) => outgrown(self.world, &error),
                    _ => error,
                })
            }
            AlgorithmChoice::Auto(_) => self.choose_the_fastest(generations),
        }
    }

    /// Moves the cells to the chooser's algorithm, or to its next choice if that cannot take them.
    fn choose_the_fastest(&mut self, generations: &Count) -> Result<()> {
        loop {
            let algorithm = match self.chooser.current() {
                Some(algorithm) => algorithm,
                None => {
                    let work = self.work_ahead(generations)?;
                    self.chooser.choose(work)
                }
            };
            let Err(error) = self.use_algorithm(algorithm) else { return Ok(()) };
            let is_too_large = matches!(error.cause(), Error::Limit(_));
            if !is_too_large {
                // A GPU that fails to take the cells has lost none, so the run can go on without it.
                // One that already had them may have lost some.
                let gpu_had_the_cells =
                    matches!(self.working_copy, WorkingCopy::Dense(Algorithm::Gpu, _));
                if algorithm != Algorithm::Gpu || gpu_had_the_cells {
                    return Err(error);
                }
                self.chooser.remove(Algorithm::Gpu);
            }
            if !self.chooser.pass_over(algorithm) {
                return Err(outgrown(self.world, &error));
            }
        }
    }

    fn work_ahead(&mut self, generations: &Count) -> Result<WorkAhead> {
        let [width, height] = match &self.working_copy {
            WorkingCopy::Sparse(sparse) => sparse.extent().map(|side| side as f64),
            WorkingCopy::None | WorkingCopy::Dense(..) => {
                let sides = self.bounds()?.map(|bounds| bounds.sides()).unwrap_or_default();
                sides.map(|side| side.to_f64().unwrap_or(f64::INFINITY))
            }
        };
        let area = width * height;
        let tiles_in_bounds = area / (LEAF_SIDE * LEAF_SIDE) as f64;
        let tiles = match &self.working_copy {
            WorkingCopy::None => tiles_in_bounds.min(self.tree.store.most_leaves() as f64),
            WorkingCopy::Sparse(sparse) => sparse.tile_count() as f64,
            WorkingCopy::Dense(..) => tiles_in_bounds,
        };
        let is_gpu_open =
            matches!(&self.algorithm, AlgorithmChoice::Auto(Some(gpu)) if gpu.opened().is_some());
        let needs_lookups = matches!(self.world.rule.method(), Method::Lookup(_));
        Ok(WorkAhead {
            generations: generations.to_f64(),
            area,
            tiles,
            cores: threads::count(),
            is_gpu_open,
            needs_lookups,
        })
    }

    fn use_algorithm(&mut self, algorithm: Algorithm) -> Result<()> {
        match algorithm {
            Algorithm::Hashlife => self.drop_the_working_copy(),
            Algorithm::Sparse => self.use_sparse(self.chooser.most_tiles()),
            Algorithm::Cpu => self.use_a_grid(algorithm, &SlabBackend::cpu()),
            Algorithm::Gpu => {
                let backend =
                    self.open_gpu().ok_or_else(|| Error::Device("no GPU works".into()))?;
                self.use_a_grid(algorithm, &*backend)
            }
        }
    }

    fn open_gpu(&self) -> Option<Arc<dyn Backend>> {
        if let AlgorithmChoice::Auto(Some(gpu)) = &self.algorithm { gpu.open() } else { None }
    }

    /// The number of tiles, if the cells are in sparse.
    fn sparse_tiles(&self) -> Option<usize> {
        match &self.working_copy {
            WorkingCopy::Sparse(sparse) => Some(sparse.tile_count()),
            WorkingCopy::None | WorkingCopy::Dense(..) => None,
        }
    }

    /// Moves the cells to sparse, if they are in at most `most_tiles` tiles and those fit the budget.
    /// Cells that are there already need only still fit the budget.
    fn use_sparse(&mut self, most_tiles: usize) -> Result<()> {
        if self.sparse_tiles().is_some_and(|tiles| tiles <= self.tiles_known_to_fit) {
            return Ok(());
        }
        let budget = self.hashlife.budget.min(memory::unmapped() / UNMAPPED_OVER_SPARSE);
        let fitting = budget as usize / Sparse::tile_bytes(self.world.rule.layers());
        if self.sparse_tiles().is_none() {
            let leaves = self.flush()?.leaves(most_tiles.min(fitting));
            let leaves = leaves.ok_or_else(|| too_large_for_sparse(budget))?;
            let sparse = Sparse::of_tree(self.stepper(), &self.tree, &leaves);
            self.working_copy = WorkingCopy::Sparse(sparse.into());
            self.tiles_known_to_fit = 0;
        }
        let tiles = self.sparse_tiles().expect("the cells are in sparse by now");
        if tiles > fitting {
            return Err(too_large_for_sparse(budget));
        }
        self.tiles_known_to_fit = fitting.min(tiles + tiles / TILES_OVER_UNCHECKED_GROWTH);
        Ok(())
    }

    /// Moves the cells to a new grid, unless they are in one of this algorithm that has room for them.
    fn use_a_grid(&mut self, algorithm: Algorithm, backend: &dyn Backend) -> Result<()> {
        let is_in_a_matching_grid = match &self.working_copy {
            WorkingCopy::Dense(made_for, grid) => {
                *made_for == algorithm && grid.background() == self.background
            }
            WorkingCopy::None | WorkingCopy::Sparse(_) => false,
        };
        if is_in_a_matching_grid {
            self.measure_if_due()?;
            if self.grid().is_some_and(|grid| grid.can_step()) {
                return Ok(());
            }
        }
        // The old grid is freed first, so that the two need not fit the memory together.
        self.drop_the_working_copy()?;
        let budget = self.hashlife.budget;
        let grid = GrowingGrid::new(backend, self.world, &self.tree, self.background, budget)?;
        self.working_copy = WorkingCopy::Dense(algorithm, grid.into());
        Ok(())
    }

    /// Tells the grid where the pattern now is, if it has used up its safe generations.
    fn measure_if_due(&mut self) -> Result<()> {
        if self.grid().is_none_or(|grid| grid.can_step()) {
            return Ok(());
        }
        let bounds = self.bounds()?;
        if let (Some(grid), Some(bounds)) = (self.grid(), bounds) {
            grid.note_bounds(&bounds);
        }
        Ok(())
    }

    pub(super) fn stepper(&mut self) -> LeafStepper {
        self.stepper.get_or_insert_with(|| LeafStepper::new(self.world.rule)).clone()
    }
}

fn too_large_for_sparse(budget: u64) -> Error {
    Error::Limit(format!(
        "the pattern is too large for the sparse engine, which has {} and reaches 2^60 cells from the centre",
        format::bytes(budget)
    ))
    .with_remedy(Remedy::Hashlife)
}

/// The error for a pattern that no grid can hold. A grid's own remedy, a smaller size, is no use.
fn outgrown(world: WorldSpec, limit: &Error) -> Error {
    let error = Error::Limit(format!("the pattern has outgrown its grid: {}", limit.cause()));
    if !world.needs_a_dense_engine() {
        error.with_remedy(Remedy::OtherEngine)
    } else if matches!(limit, Error::WithRemedy(_, Remedy::MoreMemory)) {
        error.with_remedy(Remedy::MoreMemory)
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
    use crate::engine::plane::LazyGpu;
    use crate::engine::plane::chooser::Chooser;
    use crate::engine::{CellReaderExt, Engine, EngineExt, EngineSelector, TIME_SLICE};
    use crate::gpu::Gpu;
    use crate::testing;

    fn soup(rule: &str, algorithm: AlgorithmChoice) -> PlaneEngine {
        let grid = testing::world("100", rule);
        let mut engine = PlaneEngine::new(testing::plane(grid.rule), algorithm, 1 << 30);
        engine.fill_random(&testing::soup(grid, 1)).unwrap();
        engine
    }

    #[test]
    fn the_cells_pass_whole_from_each_algorithm_to_each_other() {
        let all = Algorithm::ALL;
        let gpu = Arc::new(EngineSelector::new(Default::default()).on_device(&testing::gpu()));
        for rule in ["B3/S23", "B017/S1"] {
            let mut switched = soup(rule, AlgorithmChoice::Auto(Some(gpu.clone())));
            let mut steady = soup(rule, AlgorithmChoice::Sparse);
            for pair in all.into_iter().flat_map(|from| all.map(|to| [from, to])) {
                for algorithm in pair {
                    switched.chooser = Chooser::new(vec![algorithm]);
                    switched.step(7).unwrap();
                    steady.step(7).unwrap();
                }
                assert_eq!(switched.digest().unwrap(), steady.digest().unwrap(), "{pair:?}");
            }
        }
    }

    #[derive(Default)]
    struct NoGpu {
        was_asked_for: AtomicBool,
    }

    impl LazyGpu for NoGpu {
        fn open(&self) -> Option<Arc<dyn Backend>> {
            self.was_asked_for.store(true, Relaxed);
            None
        }

        fn opened(&self) -> Option<&Gpu> {
            None
        }
    }

    #[test]
    fn a_long_run_on_the_cpu_engine_asks_for_a_gpu_and_goes_on_without_one() {
        let rule = "R2,C0,M1,S5..9,B6..7,NM";
        let gpu = Arc::new(NoGpu::default());
        let mut engine = soup(rule, AlgorithmChoice::Auto(Some(gpu.clone())));
        let mut generations = 0;
        while !gpu.was_asked_for.load(Relaxed) {
            generations += engine.advance(1 << 50, TIME_SLICE).unwrap();
            assert!(generations < 1 << 20);
        }
        engine.step(9).unwrap();
        let mut steady = soup(rule, AlgorithmChoice::Dense(Arc::new(SlabBackend::cpu())));
        steady.step(generations + 9).unwrap();
        assert_eq!(engine.digest().unwrap(), steady.digest().unwrap());
    }
}
