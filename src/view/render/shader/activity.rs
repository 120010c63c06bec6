//! Colouring by activity, which needs a record that is kept only while it is shown.

use wgpu::{Buffer, BufferUsages};

use crate::engine::GridSpec;
use crate::engine::gpu::Textures;
use crate::engine::gpu::preamble::preamble;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Kernel, dispatch_many};
use crate::grid::texel::{CELLS, Texel};
use crate::view::render::renderer::{Colouring, Update};
use crate::{Count, Result};

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../../shaders/heat.wgsl"))
}

pub struct Activity {
    pub buffer: Buffer,
    kernel: Kernel,
    invocations: u32,
    /// The generation that was last recorded.
    generation: Option<Count>,
}

impl Activity {
    pub fn new(textures: &Textures) -> Result<Self> {
        let (gpu, world) = (&textures.gpu, textures.layout.world);
        let invocations = world.size.width().div_ceil(CELLS) * world.size.height().div_ceil(32);
        let buffer = gpu.storage::<Texel>(invocations.into(), BufferUsages::empty())?;
        textures.check_headroom()?;
        let kernel = textures.reader(&source(world), "track_activity", &[&buffer])?;
        Ok(Self { buffer, kernel, invocations, generation: None })
    }

    /// As [`crate::view::render::Renderer::record`].
    pub fn record(&mut self, textures: &Textures, generation: &Count) {
        let update = Colouring::Activity.update(self.generation.as_ref(), generation);
        if update == Update::Skip {
            return;
        }
        self.generation = Some(generation.clone());
        textures.gpu.submit(|commands| {
            if update == Update::Restart {
                commands.copies().clear_buffer(&self.buffer, 0, None);
            }
            commands.compute(|pass| {
                self.kernel.select(pass, textures.current);
                dispatch_many(pass, self.invocations.div_ceil(64));
            });
        });
    }
}
