//! Makes the engines of unbounded worlds.

use std::sync::Arc;

use super::algorithm::AlgorithmChoice;
use super::engine::PlaneEngine;
use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::{Backend, Engine, GridSpec, WorldSpec};
use crate::gpu::Gpu;
use crate::grid::{Edges, Size};
use crate::util::error::refuse;
use crate::util::memory;

/// The side of the grid with which a dense backend is asked whether it can step a rule. It is more than
/// twice the longest range, as a range rule needs.
const SAMPLE_SIDE: u32 = 1024;

/// Makes a [`PlaneEngine`] for a strip or the plane.
#[derive(Clone)]
pub struct PlaneBackend {
    pub algorithm: AlgorithmChoice,
    /// The bytes that an engine may take; `None` for half of what is free when it is made.
    pub memory: Option<u64>,
}

impl Backend for PlaneBackend {
    fn name(&self) -> &'static str {
        match &self.algorithm {
            AlgorithmChoice::Hashlife => "hashlife",
            AlgorithmChoice::Stream => "stream",
            AlgorithmChoice::Sparse => "sparse",
            AlgorithmChoice::Dense(backend) => backend.name(),
            AlgorithmChoice::Auto(_) => "auto",
        }
    }

    fn describe(&self) -> String {
        match (&self.algorithm, self.gpu()) {
            (AlgorithmChoice::Dense(backend), _) => backend.describe(),
            (_, Some(gpu)) => format!("{}; {}", CpuEngine::describe(), gpu.info.name),
            (_, None) => CpuEngine::describe(),
        }
    }

    /// An engine begins with next to nothing, and grows with its pattern.
    fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        world.check()?;
        let WorldSpec { space, rule } = world;
        match &self.algorithm {
            AlgorithmChoice::Hashlife | AlgorithmChoice::Stream | AlgorithmChoice::Sparse
                if world.needs_a_dense_engine() =>
            {
                refuse!(OtherEngine => "{} cannot step a range rule or a strip, and this is {rule} on a {space}", self.name())
            }
            AlgorithmChoice::Dense(backend) => {
                // A rule that the backend cannot step is refused now, and not at the first step.
                let grid = GridSpec::new(Size::new(SAMPLE_SIDE, SAMPLE_SIDE)?, Edges::Dead, rule);
                backend.memory_needed(grid.into())?;
                Ok(0)
            }
            AlgorithmChoice::Hashlife
            | AlgorithmChoice::Stream
            | AlgorithmChoice::Sparse
            | AlgorithmChoice::Auto(_) => Ok(0),
        }
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        self.memory_needed(world)?;
        let budget = self.memory.unwrap_or_else(memory::default_budget);
        Ok(Box::new(PlaneEngine::new(world, self.algorithm.clone(), budget)))
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        let algorithm = match &self.algorithm {
            AlgorithmChoice::Dense(backend) => AlgorithmChoice::Dense(backend.on_cpu()),
            AlgorithmChoice::Auto(_) => AlgorithmChoice::Auto(None),
            algorithm @ (AlgorithmChoice::Hashlife
            | AlgorithmChoice::Stream
            | AlgorithmChoice::Sparse) => algorithm.clone(),
        };
        Arc::new(Self { algorithm, memory: self.memory })
    }

    /// `auto` has a GPU from the moment when that is opened, whichever algorithm is in the lead.
    fn gpu(&self) -> Option<&Gpu> {
        match &self.algorithm {
            AlgorithmChoice::Dense(backend) => backend.gpu(),
            AlgorithmChoice::Auto(gpu) => gpu.as_ref()?.opened(),
            AlgorithmChoice::Hashlife | AlgorithmChoice::Stream | AlgorithmChoice::Sparse => None,
        }
    }

    fn ranks(&self) -> usize {
        if let AlgorithmChoice::Dense(backend) = &self.algorithm { backend.ranks() } else { 1 }
    }
}
