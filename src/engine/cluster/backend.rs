//! Makes engines whose worlds are shared among all the ranks.

use std::sync::Arc;

use super::engine::ClusterEngine;
use super::leader::Leader;
use crate::Result;
use crate::engine::{Backend, Engine, SlabBackend, WorldSpec};
use crate::gpu::Gpu;
use crate::util::error::refuse;

pub struct ClusterBackend {
    pub leader: Arc<Leader>,
    /// Rank 0's own backend, which stands for the others in names and descriptions.
    pub local: SlabBackend,
}

impl Backend for ClusterBackend {
    fn name(&self) -> &'static str {
        self.local.name()
    }

    fn describe(&self) -> String {
        self.local.describe()
    }

    /// Returns 0 bytes, since each rank checks its own memory when it makes its share.
    fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        let world = world.require_a_grid()?;
        world.check()?;
        if world.edges.is_twisted() {
            refuse!("a world with twisted edges cannot be shared among ranks");
        }
        self.local.check_slabs(world)?;
        Ok(0)
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        let on_cpu = self.gpu().is_none();
        Ok(Box::new(ClusterEngine::new(&self.leader, world.require_a_grid()?, on_cpu)?))
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(Self { leader: self.leader.clone(), local: SlabBackend::cpu() })
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.local.gpu()
    }

    fn ranks(&self) -> usize {
        self.leader.ranks
    }
}
