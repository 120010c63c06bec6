//! Chooses what a world runs on, and how many slabs it is cut into.

#[cfg(feature = "mpi")]
use std::sync::Arc;

use super::cpu::CpuEngine;
use super::gpu::{GpuEngine, fits_a_texture, host_bytes_needed, texture_bytes, tuned_plan};
use super::part::SlabEngine;
use super::slabs::{Share, Slabs, most_ghost_rows};
use super::{Engine, Part, WorldSpec};
use crate::gpu::{self, Gpu};
use crate::grid::Size;
use crate::util::error::refuse;
use crate::util::memory;
use crate::{Error, Result};

const MAX_SLABS: u32 = 1024;
/// The cpu engine steps a world of up to this many cells through a pass in about the time that a GPU
/// is reported to take over starting one: some microseconds.
const SMALL: u64 = 1 << 18;

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// A hardware GPU if there is one, and otherwise the CPU, which also gets small worlds.
    #[default]
    Auto,
    /// The shader, on a software adapter if need be.
    Gpu,
    /// The CPU's vector units, on every core.
    Cpu,
}

/// Where engines are made. The default is the CPU.
#[derive(Clone, Default)]
pub struct Backend {
    gpus: Vec<Gpu>,
    /// Whether the GPUs were not asked for, so that small worlds can do without.
    is_auto: bool,
    /// The least number of slabs.
    slabs: Option<u32>,
    /// The other ranks, which each hold a share of every world.
    #[cfg(feature = "mpi")]
    pub(super) cluster: Option<Arc<super::cluster::Cluster>>,
}

impl Backend {
    /// Naming adapters asks for the shader. With none named, processes that share a machine take
    /// its GPUs in turn, by their `local_rank`.
    pub fn open(kind: EngineKind, names: &[String], local_rank: usize) -> Result<Self> {
        if kind == EngineKind::Cpu {
            if !names.is_empty() {
                refuse!("the cpu engine uses no adapter; leave out --adapter or --engine cpu");
            }
            return Ok(Self::default());
        }
        let adapters = gpu::adapters(&gpu::instance(None));
        let has_hardware = adapters.iter().any(|adapter| !gpu::is_software(&adapter.get_info()));
        let is_auto = kind == EngineKind::Auto && names.is_empty();
        if is_auto && !has_hardware {
            return Ok(Self::default());
        }
        let gpus = gpu::choose_several(adapters, names, local_rank)?
            .iter()
            .map(Gpu::open)
            .collect::<Result<_>>()?;
        Ok(Self { gpus, is_auto, ..Self::default() })
    }

    /// Whether `auto` gives a world to the CPU even where there is a GPU.
    pub fn is_small(world: WorldSpec) -> bool {
        world.size.area() <= SMALL
    }

    /// The same, or the CPU if the choice was left to `auto` and that is quicker for this world.
    pub fn suited_to(mut self, world: WorldSpec) -> Self {
        if self.is_auto && Self::is_small(world) {
            self.gpus.clear();
        }
        self
    }

    /// The same on the CPU, until it is put on a device again.
    pub fn without_devices(&self) -> Self {
        Self { gpus: Vec::new(), ..self.clone() }
    }

    /// The same, on this device alone.
    pub fn on(self, gpu: &Gpu) -> Self {
        Self { gpus: vec![gpu.clone()], is_auto: false, ..self }
    }

    pub fn with_slabs(self, slabs: Option<u32>) -> Self {
        Self { slabs, ..self }
    }

    /// The CPU of each machine that this has, with no more slabs than that needs.
    pub fn cpus(&self) -> Self {
        Self { slabs: None, ..self.without_devices() }
    }

    pub fn ranks(&self) -> usize {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.ranks;
        }
        1
    }

    pub fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        if let Some(slabs) = self.slabs.filter(|&slabs| slabs > world.size.height().min(MAX_SLABS))
        {
            refuse!(
                "a {} world can have at most {} slabs, not {slabs}",
                world.size,
                world.size.height().min(MAX_SLABS)
            );
        }
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &self.cluster {
            return cluster.engine(world, self.gpus.is_empty());
        }
        self.memory_needed(world)?;
        match self.slabs_for(world, false)? {
            1 => Ok(self.slab(0, world, Part::all_of(world.size))?),
            _ => Ok(Box::new(self.share(world, Share::WHOLE)?)),
        }
    }

    /// One process's share of a world.
    pub(super) fn share(&self, world: WorldSpec, share: Share) -> Result<Slabs> {
        let own = WorldSpec {
            size: Size::new(world.size.width(), share.rows(world.size).height as u32)?,
            ..world
        };
        self.memory_needed(own)?;
        let (count, devices) = (self.slabs_for(own, true)? as usize, self.gpus.len().max(1));
        Slabs::new(world, share, [count, devices], |device, world, part| {
            self.slab(device, world, part)
        })
    }

    fn slab(&self, device: usize, world: WorldSpec, part: Part) -> Result<Box<dyn SlabEngine>> {
        Ok(match self.gpus.get(device) {
            None => Box::new(CpuEngine::slab(world, part)?),
            Some(gpu) => Box::new(GpuEngine::slab(gpu, world, tuned_plan(gpu, world.size)?, part)?),
        })
    }

    /// The fewest slabs that give each device as many, and that each fit a texture.
    fn slabs_for(&self, world: WorldSpec, is_a_share: bool) -> Result<u32> {
        let (WorldSpec { size, rule, .. }, devices) = (world, self.gpus.len().max(1));
        let fits = |size: Size, count: u32| {
            // A slab may have ghost rows on either side, on both or on none.
            let ghosts = if count > 1 || is_a_share {
                most_ghost_rows(WorldSpec { size, ..world })
            } else {
                0
            };
            let own = [size.height().div_ceil(count), (size.height() / count).max(1)];
            let stored = own
                .into_iter()
                .flat_map(|rows| (0..3).map(move |sides| rows + sides * ghosts.min(rows)));
            stored
                .flat_map(|rows| Size::new(size.width(), rows))
                .all(|slab| self.gpus.iter().all(|gpu| fits_a_texture(gpu, slab, rule)))
        };
        let least = self.slabs.unwrap_or(1).max(devices as u32);
        let found = (least..=MAX_SLABS).step_by(devices).find(|&count| fits(size, count));
        found.map(|count| count.min(size.height())).ok_or_else(|| {
            let side = memory::largest_side(|size| fits(size, MAX_SLABS));
            Error::Limit(format!("a {size} world needs more than {MAX_SLABS} slabs; the largest square that fits them is --size {side}"))
        })
    }

    /// The bytes that a world takes here, if it fits.
    pub fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        let slabs = self.slabs.filter(|&slabs| slabs > 1).unwrap_or(0);
        let with_ghosts = |size: Size| {
            let ghosts = 2 * slabs.saturating_mul(most_ghost_rows(world)).min(size.height());
            Size::new(size.width(), size.height() + ghosts).unwrap_or(size)
        };
        let Some(gpu) = self.gpu() else {
            return CpuEngine::check_fit(world, with_ghosts);
        };
        let on_host = |size| {
            self.gpus
                .iter()
                .map(|gpu| {
                    host_bytes_needed(gpu, with_ghosts(size), world.rule) / self.gpus.len() as u64
                })
                .sum()
        };
        memory::check(world.size, on_host, memory::available(), "memory")?;
        self.slabs_for(world, false).map(|_| 2 * texture_bytes(gpu, world.size, world.rule))
    }

    /// The engine's name on the command line.
    pub fn name(&self) -> &'static str {
        if self.gpus.is_empty() { "cpu" } else { "gpu" }
    }

    /// The first device.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpus.first()
    }

    /// The hardware, in a few words.
    pub fn describe(&self) -> String {
        let gpus: Vec<_> = self.gpus.iter().map(|gpu| gpu::describe(&gpu.info)).collect();
        if gpus.is_empty() { CpuEngine::describe() } else { gpus.join("; ") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    #[test]
    fn auto_gives_only_small_worlds_to_the_cpu() {
        let asked_for = Backend::default().on(&testing::gpu());
        let found = Backend { is_auto: true, ..asked_for.clone() };
        let name = |backend: &Backend, size| {
            backend.clone().suited_to(testing::world(size, "B3/S23")).name()
        };
        assert_eq!(
            [name(&found, "512"), name(&found, "513"), name(&asked_for, "512")],
            ["cpu", "gpu", "gpu"]
        );
    }
}
