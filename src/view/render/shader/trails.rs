//! Colouring by age and by activity. Each needs a record that is kept only while it is shown.

use wgpu::{Buffer, BufferUsages};

use crate::Count;
use crate::Result;
use crate::engine::WorldSpec;
use crate::engine::gpu::preamble::preamble;
use crate::engine::gpu::{GpuEngine, Textures};
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Kernel, dispatch_many};
use crate::grid::texel::{CELLS, Texel};
use crate::view::render::renderer::{Colouring, Update};

/// Ages are counted up to 2^this - 1.
pub const AGE_DIGITS: u32 = 7;

pub fn source(world: WorldSpec) -> ShaderSource {
    preamble(world)
        .number("AGE_DIGITS", AGE_DIGITS)
        .code(include_str!("../../../../shaders/trails.wgsl"))
}

pub struct Trails {
    pub colouring: Colouring,
    pub buffer: Buffer,
    kernel: Kernel,
    invocations: u32,
    /// The generation that was last recorded.
    generation: Option<Count>,
}

impl Trails {
    pub fn new(textures: &Textures, colouring: Colouring) -> Result<Self> {
        let (gpu, size) = (&textures.gpu, textures.layout.world.size);
        colouring.check(size)?;
        let columns = size.width().div_ceil(CELLS);
        let (entry_point, invocations, texels_each) = match colouring {
            Colouring::Age => ("count_ages", columns * size.height(), AGE_DIGITS),
            _ => ("track_activity", columns * size.height().div_ceil(32), 1),
        };
        let buffer = gpu.allocate(|| {
            gpu.storage::<Texel>((invocations * texels_each).into(), BufferUsages::empty())
        })?;
        let kernel = textures.reader(&source(textures.layout.world), entry_point, &[&buffer]);
        Ok(Self { colouring, buffer, kernel, invocations, generation: None })
    }

    /// As [`crate::view::render::Renderer::record`].
    pub fn record(&mut self, engine: &GpuEngine, generation: &Count) {
        let update = self.colouring.update(self.generation.as_ref(), generation);
        if update == Update::Skip {
            return;
        }
        self.generation = Some(generation.clone());
        let textures = engine.textures();
        textures.gpu.submit(|encoder| {
            if update == Update::Restart {
                encoder.clear_buffer(&self.buffer, 0, None);
            }
            let mut pass = encoder.begin_compute_pass(&Default::default());
            self.kernel.select(&mut pass, textures.current);
            dispatch_many(&mut pass, self.invocations.div_ceil(64));
        });
    }
}
