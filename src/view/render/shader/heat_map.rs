//! Where a slab has changed lately, as `heat.wgsl` records it. It is kept only while colouring by
//! activity.

use wgpu::{Buffer, BufferUsages};

use crate::engine::GridSpec;
use crate::engine::gpu::Textures;
use crate::engine::gpu::preamble::preamble;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Kernel, dispatch_many, wait};
use crate::grid::texel::{CELLS, Texel};
use crate::view::render::look::HeatUpdate;
use crate::{Count, Result};

/// These two are as in `heat.wgsl`.
const ZONE_SIDE: u32 = 32;
const WORKGROUP_SIZE: u32 = 64;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../../shaders/heat.wgsl"))
}

pub struct GpuHeatMap {
    /// A word for each zone of 32x32 cells.
    pub buffer: Buffer,
    kernel: Kernel,
    /// One for every four zones side by side, which are a texel wide.
    invocations: u32,
    /// The generation that was last recorded.
    generation: Option<Count>,
}

impl GpuHeatMap {
    pub fn new(textures: &Textures) -> Result<Self> {
        let gpu = &textures.gpu;
        let world = textures.layout.world;
        let invocations =
            world.size.width().div_ceil(CELLS) * world.size.height().div_ceil(ZONE_SIDE);
        let buffer = wait(gpu.storage::<Texel>(invocations.into(), BufferUsages::empty()))?;
        wait(textures.check_headroom())?;
        let kernel = wait(textures.reader(&source(world), "track_activity", &[&buffer]))?;
        Ok(Self { buffer, kernel, invocations, generation: None })
    }

    /// Compares the slab's cells with those that were last recorded, and updates the heats.
    pub fn record(&mut self, textures: &Textures, generation: &Count) {
        let update = HeatUpdate::for_generation(generation, self.generation.as_ref());
        if update == HeatUpdate::Skip {
            return;
        }
        self.generation = Some(generation.clone());
        textures.gpu.submit(|commands| {
            if update == HeatUpdate::Restart {
                commands.copies().clear_buffer(&self.buffer, 0, None);
            }
            commands.compute(|pass| {
                self.kernel.select(pass, textures.current);
                dispatch_many(pass, self.invocations.div_ceil(WORKGROUP_SIZE));
            });
        });
    }
}
