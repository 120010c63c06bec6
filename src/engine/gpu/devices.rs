//! Makes slabs on one or more GPUs.

use super::capacity::{fits_a_texture, host_bytes_needed, texture_bytes};
use super::engine::GpuEngine;
use super::one_generation;
use super::tuning::tuned_plan;
use crate::Result;
use crate::engine::slab_engine::{SlabDevices, SlabEngine};
use crate::engine::{GridSpec, SlabPart};
use crate::gpu::{self, Gpu};
use crate::grid::Size;
use crate::grid::capacity;
use crate::rule::Rule;
use crate::util::memory;

/// The GPUs that share a world. There is at least one.
pub struct Gpus(pub Vec<Gpu>);

impl SlabDevices for Gpus {
    fn name(&self) -> &'static str {
        "gpu"
    }

    fn describe(&self) -> String {
        Vec::from_iter(self.0.iter().map(|gpu| gpu::describe(&gpu.info))).join("; ")
    }

    fn gpus(&self) -> &[Gpu] {
        &self.0
    }

    fn fits_one_slab(&self, stored: Size, rule: Rule) -> bool {
        self.0.iter().all(|gpu| fits_a_texture(gpu, stored, rule))
    }

    /// Only the host's memory is checked. wgpu cannot say how much a device has, but refuses to
    /// allocate past it.
    fn memory_needed(&self, world: GridSpec, stored: &dyn Fn(Size) -> Size) -> Result<u64> {
        one_generation::check(world.rule)?;
        let on_host = |size| {
            let gpus = self.0.len() as u64;
            let share = |gpu| host_bytes_needed(gpu, stored(size), world.rule) / gpus;
            self.0.iter().map(share).sum()
        };
        capacity::check(world.size, on_host, memory::available(), "memory")?;
        Ok(texture_bytes(&self.0[0], world.size, world.rule).saturating_mul(2))
    }

    fn slab(&self, device: usize, world: GridSpec, part: SlabPart) -> Result<Box<dyn SlabEngine>> {
        let gpu = &self.0[device];
        let plan = tuned_plan(gpu, world.size)?;
        Ok(Box::new(gpu::wait(GpuEngine::new(gpu, world, plan, part))?))
    }
}
