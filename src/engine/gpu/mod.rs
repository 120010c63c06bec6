//! The GPU engine: two textures of bit-packed cells, stepped from one into the other by a shader.
//!
//! | job | modules |
//! |---|---|
//! | decide how a world is cut up and stored | `plan`, `layout`, `textures` |
//! | choose a step kernel's parameters | `shape`, `tuning`, `race`, `kernel_cache` |
//! | assemble and compile it | `preamble`, `rule_function`, `one_generation`, `range_plan`, `kernels` |
//! | submit passes | `stepping`, `jobs` |
//! | fill and count the cells | `soup`, `counting`, `tallying`, `sampling` |
//! | check an adapter before its first use | `self_test` |

mod counting;
mod devices;
mod jobs;
mod kernel_cache;
mod kernel_stats;
mod kernels;
mod layout;
mod one_generation;
mod plan;
pub mod preamble;
pub mod race;
mod range_plan;
mod rule_function;
mod sampling;
mod self_test;
mod shape;
mod soup;
mod stepping;
mod tallying;
mod textures;
mod tuning;

use std::time::Duration;

use super::reader::count_by_reading;
use super::ring::Ring;
use super::slab_engine::SlabEngine;
use super::store::{self, Area, TexelStore};
use super::{CellReader, Engine, GridSpec, Part, Partition, WorldSpec};
use crate::Result;
use crate::gpu::Gpu;
use crate::grid::texel::Texel;
use crate::grid::{Blocks, Cells, Rect, Soup, Tally, Turnover};
use counting::Counter;
pub use devices::Gpus;
pub use kernel_stats::{HardwareKernel, hardware_kernels};
pub use plan::{Plan, TILE_ROW_UNIT, fits_a_texture, host_bytes_needed};
use sampling::Sampler;
pub use self_test::{open_tested, self_test};
#[cfg(test)]
pub use shape::STEP;
pub use shape::{SHORT_PASSES, Shape};
use stepping::GpuStepper;
use tallying::Tallier;
pub use textures::Textures;
pub use tuning::{candidates, step_source, tuned_plan};

/// A world on a graphics device.
pub struct GpuEngine {
    textures: Textures,
    stepper: GpuStepper,
    tallier: Tallier,
    counter: Option<Counter>,
    sampler: Option<Sampler>,
}

impl GpuEngine {
    pub fn planned(gpu: &Gpu, world: GridSpec, plan: Plan) -> Result<Self> {
        Self::slab(gpu, world, plan, Part::all_of(world.size))
    }

    pub fn slab(gpu: &Gpu, world: GridSpec, plan: Plan, part: Part) -> Result<Self> {
        let gates = one_generation::cost_in_gates(world.rule);
        let textures = Textures::new(gpu, plan.layout(world, part, gates))?;
        let stepper = GpuStepper::new(&textures, plan, gates)?;
        let tallier = Tallier::new(&textures)?;
        gpu.check()?;
        Ok(Self { textures, stepper, tallier, counter: None, sampler: None })
    }

    fn grid_spec(&self) -> GridSpec {
        self.textures.layout.world
    }

    pub fn textures(&self) -> &Textures {
        &self.textures
    }

    /// Calls a method of the counter, which is made when it is first needed.
    fn count<T>(&mut self, method: fn(&Counter, &Textures) -> Result<T>) -> Result<T> {
        let counter = match &mut self.counter {
            Some(counter) => counter,
            slot => slot.insert(Counter::new(&self.textures)?),
        };
        method(counter, &self.textures)
    }

    /// Ends any pass that is under way, before the cells are changed from outside.
    fn interrupt(&mut self) {
        self.stepper.interrupt(&self.textures);
    }
}

impl CellReader for GpuEngine {
    fn world(&self) -> WorldSpec {
        self.textures.layout.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let world = self.grid_spec();
        store::read(&mut self.textures, world, rect)
    }

    fn tally(&mut self) -> Result<Tally> {
        self.tallier.tally(&self.textures)
    }

    fn population(&mut self) -> Result<u64> {
        self.count(Counter::population)
    }

    fn turnover(&mut self) -> Result<Turnover> {
        self.count(Counter::turnover)
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        if !blocks.is_aligned(self.grid_spec().size) {
            return count_by_reading(self, blocks);
        }
        let sampler = match &mut self.sampler {
            Some(sampler) if sampler.has_room_for(blocks.count()) => sampler,
            slot => slot.insert(Sampler::new(&self.textures, blocks.count())?),
        };
        sampler.count(&self.textures, blocks)
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(store::own_rects(self.occupied_areas()?, self.grid_spec(), self.part()))
    }

    fn gpu_textures(&self) -> Vec<&Textures> {
        vec![&self.textures]
    }

    fn partition(&self) -> Partition {
        Partition { tile_corners: self.textures.layout.seams().into(), ..Partition::default() }
    }
}

impl Engine for GpuEngine {
    /// If the cells lie in a few small areas, only those are overwritten, so the tiles elsewhere
    /// stay marked as empty. Otherwise the whole world is filled with an empty soup.
    fn clear(&mut self) -> Result<()> {
        let (areas, world) = (self.occupied_areas()?, self.grid_spec());
        let texels = |area: &Area| area.columns.len() * area.rows.len() * world.rule.layers();
        if areas.len() > 64 || areas.iter().map(texels).sum::<usize>() > 1 << 20 {
            return self.fill_random(&Soup::uniform(self.textures.layout.part.whole, false));
        }
        areas.iter().try_for_each(|area| self.save(area, &vec![[0; 4]; texels(area)]))
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.interrupt();
        soup::fill_random(&self.textures, soup, self.stepper.budget())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.interrupt();
        let world = self.grid_spec();
        store::write(&mut self.textures, world, cells)
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.stepper.prepare(&self.textures, generations)
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        self.stepper.advance(&mut self.textures, generations, budget)
    }

    fn stop_skipping(&mut self) {
        self.interrupt();
        self.stepper.skips = false;
    }

    fn finish(&mut self) -> Result<()> {
        self.stepper.finish(&self.textures.gpu)?;
        self.textures.gpu.finish()
    }
}

impl TexelStore for GpuEngine {
    fn part(&self) -> Part {
        self.textures.part()
    }

    fn load(&mut self, area: &Area) -> Result<Vec<Texel>> {
        self.textures.load(area)
    }

    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        self.interrupt();
        self.textures.save(area, texels)
    }
}

impl SlabEngine for GpuEngine {
    fn occupied_areas(&mut self) -> Result<Vec<Area>> {
        if !self.stepper.skips {
            // The tiles' boxes are kept only for skipping.
            let world =
                GridSpec { size: self.part().stored(self.grid_spec().size), ..self.grid_spec() };
            return Ok(vec![Area::around(world, world.size.rect())]);
        }
        self.stepper.end_batch(&self.textures);
        self.textures.occupied()
    }

    fn copy_from(&mut self, source: &mut dyn SlabEngine, area: &Area, top: u32) -> Result<()> {
        self.interrupt();
        self.textures.copy_from(source.gpu_textures()[0], area, top);
        Ok(())
    }

    fn set_ring(&mut self, ring: &Ring) {
        self.stepper.tables.set_ring(&self.textures.gpu, ring);
    }

    fn pass_length(&self) -> u32 {
        self.textures.layout.shape.depth
    }

    fn work_on_pass(&mut self, length: u32, budget: Duration) -> Result<()> {
        self.stepper.work_on_pass(&self.textures, length, budget)
    }

    fn has_finished_pass(&self, length: u32) -> bool {
        self.stepper.has_finished_pass(&self.textures, length)
    }

    fn commit_pass(&mut self) {
        self.stepper.commit_pass(&mut self.textures);
    }
}

/// The source of every shader that a world needs, but for the step kernel.
#[cfg(test)]
pub fn other_sources(world: GridSpec) -> [crate::gpu::shader::ShaderSource; 5] {
    [
        counting::source(world),
        soup::source(world),
        preamble::activity_source(world),
        tallying::source(world),
        sampling::source(world),
    ]
}
