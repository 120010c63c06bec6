//! Chooses the engine on the CPU that a grid is compared with.

use std::sync::Arc;

use super::fault::REFERENCE;
use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::host_bytes_needed;
use crate::engine::reference::{Reference, ReferenceBackend};
use crate::engine::{Backend, Engine, GridSpec};
use crate::grid::capacity;
use crate::simulation::Simulation;
use crate::util::memory;

/// Comparisons are a multiple of this apart, so that the same kernels run as without `--verify`.
pub const STRIDE: u64 = 60;
/// The most cell updates for which the reference checks a GPU: a few seconds' worth.
const MAX_REFERENCE_UPDATES: u64 = 1 << 30;
/// A shorter run counts as this long, since its cells must still be loaded and compared.
const LEAST_COUNTED_GENERATIONS: u64 = 16;

/// What a grid is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridChecker {
    Reference,
    /// The CPU engine for every cell, and the reference for patches.
    CpuEngine,
}

impl GridChecker {
    /// The reference, unless that would take too long beside a GPU. It is an error if there is no
    /// memory for the checker.
    pub fn choose(simulation: &Simulation, grid: GridSpec, generations: u64) -> Result<Self> {
        let updates = grid.size.area().saturating_mul(generations.max(LEAST_COUNTED_GENERATIONS));
        let is_on_a_gpu = simulation.backend().gpu().is_some();
        let checker = if is_on_a_gpu && updates > MAX_REFERENCE_UPDATES {
            Self::CpuEngine
        } else {
            Self::Reference
        };
        // The CPU engine is split among the ranks like the world, and each rank checks its own
        // memory.
        let is_split = checker == Self::CpuEngine && simulation.backend().ranks() > 1;
        if !is_split {
            checker.check_memory(simulation, grid)?;
        }
        Ok(checker)
    }

    fn check_memory(
        self,
        simulation: &Simulation,
        GridSpec { size, rule, .. }: GridSpec,
    ) -> Result<()> {
        let bytes_of_world = |size| match simulation.backend().gpu() {
            Some(gpu) => host_bytes_needed(gpu, size, rule),
            None => CpuEngine::bytes_needed(size, rule),
        };
        let bytes_of_both = |size| match self {
            Self::Reference => bytes_of_world(size) + Reference::bytes_needed(size),
            Self::CpuEngine => bytes_of_world(size) + CpuEngine::bytes_needed(size, rule),
        };
        // Half of the world's own memory is taken already, and the other half is yet to be touched.
        let available = memory::available().saturating_add(bytes_of_world(size) / 2);
        capacity::check(size, bytes_of_both, available, "memory to verify")?;
        Ok(())
    }

    /// What a sentence calls it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Reference => REFERENCE,
            Self::CpuEngine => "the cpu engine",
        }
    }

    pub fn backend(self, simulation: &Simulation) -> Arc<dyn Backend> {
        match self {
            Self::Reference => Arc::new(ReferenceBackend),
            Self::CpuEngine => simulation.backend().on_cpu(),
        }
    }

    /// An empty engine for the simulation's world.
    pub fn engine(self, simulation: &Simulation) -> Result<Box<dyn Engine>> {
        self.backend(simulation).engine(simulation.world())
    }
}
