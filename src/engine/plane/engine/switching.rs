//! Moves the cells to the algorithm that is to step them.

use std::sync::Arc;

use num_traits::ToPrimitive;

use super::{PlaneEngine, Stepping};
use crate::engine::plane::algorithm::{Algorithm, AlgorithmChoice};
use crate::engine::plane::chooser::Workload;
use crate::engine::plane::growing_grid::GrowingGrid;
use crate::engine::plane::leaf_stepper::LeafStepper;
use crate::engine::plane::sparse::Sparse;
use crate::engine::{Backend, CellReader, SlabBackend, WorldSpec};
use crate::grid::quadtree::LEAF_SIDE;
use crate::util::remedy::Remedy;
use crate::util::{format, memory};
use crate::{Count, Error, Result};

impl PlaneEngine {
    /// Readies an algorithm for the next step towards so many generations.
    pub(super) fn choose(&mut self, generations: &Count) -> Result<()> {
        match self.algorithm.clone() {
            AlgorithmChoice::Hashlife => Ok(()),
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

    fn choose_the_fastest(&mut self, generations: &Count) -> Result<()> {
        let mut algorithm = match self.chooser.current() {
            Some(algorithm) => algorithm,
            None => {
                let work = self.workload(generations)?;
                self.chooser.choose(work)
            }
        };
        while let Err(error) = self.use_algorithm(algorithm) {
            let is_too_large = matches!(error.cause(), Error::Limit(_));
            // A GPU that fails to take the cells has lost none. One that had them may have.
            let is_gpu_unfit = algorithm == Algorithm::Gpu
                && !is_too_large
                && !matches!(self.stepping, Stepping::Dense(Algorithm::Gpu, _));
            if is_gpu_unfit {
                self.chooser.remove(Algorithm::Gpu);
            } else if !is_too_large {
                return Err(error);
            }
            algorithm =
                self.chooser.pass_over(algorithm).ok_or_else(|| outgrown(self.world, &error))?;
        }
        Ok(())
    }

    fn workload(&mut self, generations: &Count) -> Result<Workload> {
        let sides = match &self.stepping {
            Stepping::Sparse(sparse) => sparse.extent().map(|side| side as f64),
            Stepping::InTheTree | Stepping::Dense(..) => {
                let sides = self.bounds()?.map(|bounds| bounds.sides()).unwrap_or_default();
                sides.map(|side| side.to_f64().unwrap_or(f64::INFINITY))
            }
        };
        let area = sides[0] * sides[1];
        let tiles_in_bounds = area / (LEAF_SIDE * LEAF_SIDE) as f64;
        let tiles = match &self.stepping {
            Stepping::InTheTree => tiles_in_bounds.min(self.tree.store.leaf_count() as f64),
            Stepping::Sparse(sparse) => sparse.tile_count() as f64,
            Stepping::Dense(..) => tiles_in_bounds,
        };
        let is_gpu_open =
            matches!(&self.algorithm, AlgorithmChoice::Auto(Some(gpu)) if gpu.opened().is_some());
        Ok(Workload { generations: generations.to_f64(), area, tiles, is_gpu_open })
    }

    fn use_algorithm(&mut self, algorithm: Algorithm) -> Result<()> {
        match algorithm {
            Algorithm::Hashlife => self.return_to_the_tree(),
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

    /// Moves the cells to sparse, if they are in at most so many tiles and those fit the budget.
    fn use_sparse(&mut self, most_tiles: usize) -> Result<()> {
        if matches!(&self.stepping, Stepping::Sparse(sparse) if sparse.tile_count() <= self.tiles_known_to_fit)
        {
            return Ok(());
        }
        // The tree may have passed the budget, and the tiles need room to double and to go back into it.
        let budget = self.hashlife.budget.min(memory::unmapped() / 4);
        let fitting = budget as usize / Sparse::tile_bytes(self.world.rule.layers());
        if !matches!(self.stepping, Stepping::Sparse(_))
            && let Some(leaves) = self.flush()?.leaves(most_tiles.min(fitting))
        {
            let sparse = Sparse::of_tree(self.stepper(), &self.tree, &leaves);
            self.stepping = Stepping::Sparse(sparse.into());
            self.tiles_known_to_fit = 0;
        }
        match &self.stepping {
            Stepping::Sparse(sparse) if sparse.tile_count() <= fitting => {
                // The memory is looked at again once the tiles have grown by an eighth.
                self.tiles_known_to_fit = fitting.min(sparse.tile_count() * 9 / 8);
                Ok(())
            }
            _ => Err(Error::Limit(format!(
                "the pattern is too large for the sparse engine, which has {} and reaches 2^60 cells from the centre",
                format::bytes(budget)
            ))
            .with_remedy(Remedy::Hashlife)),
        }
    }

    /// Moves the cells to a new grid, unless they are in one of this algorithm that has room for them.
    fn use_a_grid(&mut self, algorithm: Algorithm, backend: &dyn Backend) -> Result<()> {
        let is_usable = matches!(&self.stepping,
            Stepping::Dense(own, grid) if *own == algorithm && grid.background() == self.background);
        if is_usable && self.has_room()? {
            return Ok(());
        }
        // The old grid is freed first, so that the two need not fit the memory together.
        self.return_to_the_tree()?;
        let budget = self.hashlife.budget;
        let grid = GrowingGrid::new(backend, self.world, &self.tree, self.background, budget)?;
        self.stepping = Stepping::Dense(algorithm, grid.into());
        Ok(())
    }

    /// Whether there is a grid, and it can step at least one more generation.
    fn has_room(&mut self) -> Result<bool> {
        if self.grid().is_some_and(|grid| grid.needs_measuring())
            && let Some((bounds, grid)) = self.bounds()?.zip(self.grid())
        {
            grid.make_room_for(&bounds);
        }
        Ok(self.grid().is_some_and(|grid| !grid.needs_measuring()))
    }

    pub(super) fn stepper(&mut self) -> LeafStepper {
        self.stepper.get_or_insert_with(|| LeafStepper::new(self.world.rule)).clone()
    }
}

/// The error for a pattern that no grid can hold. A grid's own remedy, a smaller size, is no use.
fn outgrown(world: WorldSpec, limit: &Error) -> Error {
    let error = Error::Limit(format!("the pattern has outgrown its grid: {}", limit.cause()));
    match limit {
        _ if !world.needs_a_dense_engine() => error.with_remedy(Remedy::OtherEngine),
        Error::WithRemedy(_, Remedy::MoreMemory) => error.with_remedy(Remedy::MoreMemory),
        _ => error,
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
        let all = [Algorithm::Hashlife, Algorithm::Sparse, Algorithm::Cpu, Algorithm::Gpu];
        let gpu = Arc::new(EngineSelector::new(Default::default()).on_device(&testing::gpu()));
        for rule in ["B3/S23", "B017/S1"] {
            let mut switched = soup(rule, AlgorithmChoice::Auto(Some(gpu.clone())));
            let mut steady = soup(rule, AlgorithmChoice::Sparse);
            for pair in all.into_iter().flat_map(|from| all.map(|to| [from, to])) {
                for algorithm in pair {
                    switched.chooser = Chooser::new(vec![algorithm]);
                    switched.step(7).and(steady.step(7)).unwrap();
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
