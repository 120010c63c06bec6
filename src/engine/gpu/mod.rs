//! The GPU engine: two textures of bit-packed cells, stepped from one into the other by a shader.

mod counting;
mod hardware;
mod jobs;
mod kernel_cache;
mod kernels;
pub mod layout;
mod plan;
mod sampling;
mod shape;
mod soup;
mod stepping;
mod tallying;
mod textures;
mod tuning;

use super::part::SlabEngine;
use super::store::{self, Area, Store};
use super::{Engine, Part, WorldSpec};
use crate::Result;
use crate::gpu::Gpu;
use crate::grid::texel::Texel;
use crate::grid::{Blocks, Cells, Rect, Soup, Tally, Turnover};
use counting::Counter;
pub use hardware::{HardwareKernel, hardware_kernels};
pub use plan::{Plan, TILE_ROW_UNIT, fits_a_texture, host_bytes_needed, texture_bytes};
use sampling::Sampler;
#[cfg(test)]
pub use shape::STEP;
pub use shape::{SHORT_PASSES, Shape};
use stepping::Stepper;
use tallying::Tallier;
pub use textures::Textures;
pub use tuning::{candidates, step_source, tuned_plan};

/// A world on a graphics device.
pub struct GpuEngine {
    textures: Textures,
    stepper: Stepper,
    tallier: Tallier,
    counter: Option<Counter>,
    sampler: Option<Sampler>,
    revision: u64,
}

impl GpuEngine {
    pub fn planned(gpu: &Gpu, world: WorldSpec, plan: Plan) -> Result<Self> {
        Self::slab(gpu, world, plan, Part::all_of(world.size))
    }

    pub fn slab(gpu: &Gpu, world: WorldSpec, plan: Plan, part: Part) -> Result<Self> {
        let circuit = world.rule.circuit();
        let textures = Textures::new(gpu, plan.layout(world, part, &circuit))?;
        let (stepper, tallier) = (Stepper::new(&textures, plan, circuit), Tallier::new(&textures));
        gpu.check()?;
        Ok(Self { textures, stepper, tallier, counter: None, sampler: None, revision: 0 })
    }

    pub fn textures(&self) -> &Textures {
        &self.textures
    }

    /// A number that rises whenever the cells may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Ends any pass that is under way, before the cells are changed from outside.
    fn interrupt(&mut self) {
        self.stepper.interrupt(&self.textures);
        self.revision += 1;
    }
}

impl Engine for GpuEngine {
    fn world(&self) -> WorldSpec {
        self.textures.layout.world
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.interrupt();
        soup::fill_random(&self.textures, soup, self.stepper.budget())
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let world = self.world();
        store::read(&mut self.textures, world, rect)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        self.interrupt();
        let world = self.world();
        store::write(&mut self.textures, world, cells)
    }

    fn tally(&mut self) -> Result<Tally> {
        self.tallier.tally(&self.textures)
    }

    fn population(&mut self) -> Result<u64> {
        self.counter.get_or_insert_with(|| Counter::new(&self.textures)).population(&self.textures)
    }

    fn turnover(&mut self) -> Result<Turnover> {
        self.counter.get_or_insert_with(|| Counter::new(&self.textures)).turnover(&self.textures)
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        if !blocks.is_aligned(self.world().size) {
            return super::count_by_reading(self, blocks);
        }
        self.sampler.take_if(|sampler| !sampler.has_room_for(blocks.count()));
        let sampler =
            self.sampler.get_or_insert_with(|| Sampler::new(&self.textures, blocks.count()));
        sampler.count(&self.textures, blocks)
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        self.stepper.prepare(&self.textures, generations)
    }

    fn advance(&mut self, generations: u64) -> Result<u64> {
        let done = self.stepper.advance(&mut self.textures, generations)?;
        self.revision += u64::from(done > 0);
        Ok(done)
    }

    fn stop_skipping(&mut self) {
        self.interrupt();
        self.stepper.skips = false;
    }

    fn finish(&mut self) -> Result<()> {
        self.textures.gpu.wait(None)
    }

    fn on_gpu(&self) -> Vec<&GpuEngine> {
        vec![self]
    }
}

impl Store for GpuEngine {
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
    fn occupied(&mut self) -> Result<Vec<Area>> {
        self.stepper.end_batch(&self.textures);
        self.textures.occupied()
    }

    fn copy_from(&mut self, source: &mut dyn SlabEngine, area: &Area, top: u32) -> Result<()> {
        self.interrupt();
        self.textures.copy_from(&source.on_gpu()[0].textures, area, top);
        Ok(())
    }

    fn pass_length(&self) -> u32 {
        self.textures.layout.shape.depth
    }

    fn work_on_pass(&mut self, length: u32) -> Result<()> {
        self.stepper.work_on_pass(&self.textures, length)
    }

    fn has_finished_pass(&self, length: u32) -> bool {
        self.stepper.has_finished_pass(&self.textures, length)
    }

    fn commit_pass(&mut self) {
        self.stepper.commit_pass(&mut self.textures);
        self.revision += 1;
    }
}

/// The source of every shader that a world needs, but for the step kernel.
#[cfg(test)]
pub fn other_sources(world: WorldSpec) -> [crate::gpu::shader::Source; 5] {
    [
        counting::source(world),
        soup::source(world),
        layout::activity_source(world),
        tallying::source(world),
        sampling::source(world),
    ]
}
