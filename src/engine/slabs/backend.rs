//! Decides how many slabs a world is cut into, and makes them.

use std::sync::Arc;

use super::engine::Slabs;
use super::ghosts::most_ghost_rows;
use super::share::RankShare;
use crate::engine::cpu::Cpu;
use crate::engine::gpu::Gpus;
use crate::engine::slab_engine::SlabDevices;
use crate::engine::{Backend, Engine, GridSpec, SlabPart, WorldSpec};
use crate::gpu::Gpu;
use crate::grid::Size;
use crate::grid::capacity;
use crate::util::error::refuse;
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// The most slabs in one process.
const MAX_SLABS: u32 = 1024;

/// The cpu or the gpu engine, in one slab or in as many as a world needs.
#[derive(Clone)]
pub struct SlabBackend {
    devices: Arc<dyn SlabDevices>,
    /// The number of slabs that the user has asked for. A world that needs more gets more.
    least_slabs: Option<u32>,
}

impl SlabBackend {
    pub fn cpu() -> Self {
        Self { devices: Arc::new(Cpu), least_slabs: None }
    }

    pub fn gpus(gpus: Vec<Gpu>) -> Self {
        Self { devices: Arc::new(Gpus(gpus)), least_slabs: None }
    }

    /// Makes it cut every world into at least this many slabs.
    pub fn with_slabs(self, least_slabs: Option<u32>) -> Self {
        Self { least_slabs, ..self }
    }

    /// Refuses more slabs than a world has room for.
    pub fn check_slabs(&self, world: GridSpec) -> Result<()> {
        let size = world.size;
        let most = most_slabs(world).min(MAX_SLABS);
        if let Some(slabs) = self.least_slabs.filter(|&slabs| slabs > most) {
            let most = format::counted(most.into(), "slab");
            refuse!("a {size} world can have at most {most}, not {slabs}");
        }
        Ok(())
    }

    /// Makes one process's share of a world.
    pub fn share(&self, world: GridSpec, share: RankShare) -> Result<Slabs> {
        let size = Size::new(world.size.width(), share.rows(world.size).height as u32)?;
        let own = GridSpec { size, ..world };

        if size.height() < world.rule.range() {
            refuse!("each rank needs at least {} rows, the rule's range", world.rule.range());
        }
        self.check_memory(own)?;
        let count = self.slab_count(own, true)? as usize;
        Slabs::new(world, share, count, self.device_count(), |device, world, part| {
            self.devices.slab(device, world, part)
        })
    }

    fn device_count(&self) -> usize {
        self.devices.gpus().len().max(1)
    }

    /// The bytes that a world takes, with the ghost rows of any slabs that the user has asked for,
    /// or an error if they are not available.
    fn check_memory(&self, world: GridSpec) -> Result<u64> {
        // A world in one slab has no ghost rows.
        let slabs = self.least_slabs.filter(|&slabs| slabs > 1).unwrap_or(0);
        self.devices.memory_needed(world, &|size| {
            // No slab has more ghost rows on one side than it has rows of its own.
            let ghosts_per_side = slabs.saturating_mul(most_ghost_rows(world)).min(size.height());
            Size::new(size.width(), size.height() + 2 * ghosts_per_side).unwrap_or(size)
        })
    }

    /// The fewest slabs such that all devices have the same number, and each slab fits its device.
    /// If `is_a_share`, even a single slab has ghost rows.
    fn slab_count(&self, world: GridSpec, is_a_share: bool) -> Result<u32> {
        let fits = |size: Size, count: u32| {
            self.slabs_fit(GridSpec { size, ..world }, count, count > 1 || is_a_share)
        };
        let size = world.size;
        let devices = self.device_count();
        let least = self.least_slabs.unwrap_or(1).max(devices as u32);
        match (least..=MAX_SLABS).step_by(devices).find(|&count| fits(size, count)) {
            Some(count) => Ok(count.min(most_slabs(world))),
            None => {
                let side = capacity::largest_side(|size| fits(size, MAX_SLABS));
                let why = format!("a {size} world needs more than {MAX_SLABS} slabs");
                Err(Error::Limit(why).with_remedy(Remedy::LargestSquare(side)))
            }
        }
    }

    /// Whether a device can store every height of slab that cutting a world into `count` can give.
    fn slabs_fit(&self, world: GridSpec, count: u32, has_ghosts: bool) -> bool {
        let GridSpec { size, rule, .. } = world;
        let ghosts = if has_ghosts { most_ghost_rows(world) } else { 0 };
        let tallest = size.height().div_ceil(count);
        let shortest = (size.height() / count).max(1);
        // A slab may have ghost rows on neither side, on one, or on both.
        let with_ghosts = |rows: u32| [0, 1, 2].map(|sides| rows + sides * ghosts.min(rows));
        [tallest, shortest]
            .into_iter()
            .flat_map(with_ghosts)
            .filter_map(|rows| Size::new(size.width(), rows).ok())
            .all(|stored| self.devices.fits_one_slab(stored, rule))
    }
}

/// The most slabs that a world has room for. Each must have the rows that its neighbours need of it
/// for one generation.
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
        self.slab_count(world, false)?;
        Ok(bytes)
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        self.memory_needed(world)?;
        let world = world.require_a_grid()?;
        match self.slab_count(world, false)? {
            1 => Ok(self.devices.slab(0, world, SlabPart::all_of(world.size))?),
            _ => Ok(Box::new(self.share(world, RankShare::WHOLE)?)),
        }
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(Self::cpu())
    }

    fn gpu(&self) -> Option<&Gpu> {
        self.devices.gpus().first()
    }
}
