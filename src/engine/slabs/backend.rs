//! Decides how many slabs a world is cut into, and makes them.

use std::sync::Arc;

use super::{Share, Slabs, most_ghost_rows};
use crate::engine::cpu::Cpu;
use crate::engine::gpu::Gpus;
use crate::engine::slab_engine::SlabDevices;
use crate::engine::{Backend, Engine, GridSpec, Part, WorldSpec};
use crate::gpu::Gpu;
use crate::grid::Size;
use crate::grid::capacity;
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

const MAX_SLABS: u32 = 1024;

/// The cpu or the gpu engine, in one slab or in as many as a world needs.
#[derive(Clone)]
pub struct SlabBackend {
    devices: Arc<dyn SlabDevices>,
    least_slabs: Option<u32>,
}

impl SlabBackend {
    pub fn cpu() -> Self {
        Self { devices: Arc::new(Cpu), least_slabs: None }
    }

    pub fn gpus(gpus: Vec<Gpu>) -> Self {
        Self { devices: Arc::new(Gpus(gpus)), least_slabs: None }
    }

    pub fn with_slabs(self, least_slabs: Option<u32>) -> Self {
        Self { least_slabs, ..self }
    }

    /// Refuses more slabs than a world has room for.
    pub fn check_slabs(&self, world: GridSpec) -> Result<()> {
        let (size, most) = (world.size, most_slabs(world).min(MAX_SLABS));
        if let Some(slabs) = self.least_slabs.filter(|&slabs| slabs > most) {
            refuse!("a {size} world can have at most {most} slabs, not {slabs}");
        }
        Ok(())
    }

    /// One process's share of a world.
    pub fn share(&self, world: GridSpec, share: Share) -> Result<Slabs> {
        let size = Size::new(world.size.width(), share.rows(world.size).height as u32)?;
        let own = GridSpec { size, ..world };

        if size.height() < world.rule.range() {
            refuse!("each rank needs at least {} rows, the rule's range", world.rule.range());
        }
        self.check_memory(own)?;
        let count = self.slabs_for(own, true)? as usize;
        Slabs::new(world, share, count, self.device_count(), |device, world, part| {
            self.devices.slab(device, world, part)
        })
    }

    fn device_count(&self) -> usize {
        self.devices.gpus().len().max(1)
    }

    fn check_memory(&self, world: GridSpec) -> Result<u64> {
        let slabs = self.least_slabs.filter(|&slabs| slabs > 1).unwrap_or(0);
        self.devices.memory_needed(world, &|size| {
            let ghosts = 2 * slabs.saturating_mul(most_ghost_rows(world)).min(size.height());
            Size::new(size.width(), size.height() + ghosts).unwrap_or(size)
        })
    }

    /// The fewest slabs such that all devices have the same number, and each slab fits its device.
    fn slabs_for(&self, world: GridSpec, is_a_share: bool) -> Result<u32> {
        let GridSpec { size, rule, .. } = world;
        let devices = self.device_count();
        let fits = |size: Size, count: u32| {
            // A slab may have ghost rows on either side, on both or on none.
            let ghosts = if count > 1 || is_a_share {
                most_ghost_rows(GridSpec { size, ..world })
            } else {
                0
            };
            let own = [size.height().div_ceil(count), (size.height() / count).max(1)];
            let stored = own
                .into_iter()
                .flat_map(|rows| (0..3).map(move |sides| rows + sides * ghosts.min(rows)));
            stored
                .flat_map(|rows| Size::new(size.width(), rows))
                .all(|slab| self.devices.fits_one_slab(slab, rule))
        };
        let least = self.least_slabs.unwrap_or(1).max(devices as u32);
        let found = (least..=MAX_SLABS).step_by(devices).find(|&count| fits(size, count));
        found.map(|count| count.min(most_slabs(world))).ok_or_else(|| {
            let side = capacity::largest_side(|size| fits(size, MAX_SLABS));
            Error::Limit(format!("a {size} world needs more than {MAX_SLABS} slabs"))
                .with_remedy(Remedy::LargestSquare(side))
        })
    }
}

/// A slab has at least the rows that its neighbours need of it for one generation.
fn most_slabs(world: GridSpec) -> u32 {
    (world.size.height() / world.rule.range()).max(1)
}

impl Backend for SlabBackend {
    fn name(&self) -> &'static str {
        self.devices.name()
    }

    fn describe(&self) -> String {
        self.devices.describe()
    }

    fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        let world = world.require_a_grid()?;
        world.check()?;
        self.check_slabs(world)?;
        let bytes = self.check_memory(world)?;
        self.slabs_for(world, false).map(|_| bytes)
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        self.memory_needed(world)?;
        let world = world.require_a_grid()?;
        match self.slabs_for(world, false)? {
            1 => Ok(self.devices.slab(0, world, Part::all_of(world.size))?),
            _ => Ok(Box::new(self.share(world, Share::WHOLE)?)),
        }
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(Self::cpu())
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.devices.gpus().first()
    }
}
