//! The counts of live cells in blocks that distant views are drawn from. They take a sixteenth of a
//! plane's memory, and only the tiles that have changed are counted again.

use wgpu::{Buffer, BufferUsages};

use crate::Result;
use crate::engine::GridSpec;
use crate::engine::gpu::preamble::preamble;
use crate::engine::gpu::{TILE_ROW_UNIT, Textures};
use crate::gpu::Kernel;
use crate::gpu::shader::ShaderSource;
use crate::grid::texel::{CELLS, Texel};
use crate::simulation::Revision;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../../shaders/density.wgsl"))
}

pub struct Density {
    pub fine: Buffer,
    pub coarse: Buffer,
    kernel: Kernel,
    /// The cells' revision when the counts were last right.
    revision: Option<Revision>,
}

impl Density {
    pub fn new(textures: &Textures) -> Result<Self> {
        let (gpu, world) = (&textures.gpu, textures.layout.world);
        let blocks = u64::from(
            world.size.width().div_ceil(CELLS) * world.size.height().div_ceil(TILE_ROW_UNIT),
        );
        let fine = gpu.storage::<Texel>(2 * blocks, BufferUsages::empty())?;
        let coarse = gpu.storage::<u32>(blocks, BufferUsages::empty())?;
        textures.check_headroom()?;
        let kernel =
            textures.reader(&source(world), "summarise", &[&textures.tiles, &fine, &coarse])?;
        Ok(Self { fine, coarse, kernel, revision: None })
    }

    pub fn refresh(&mut self, textures: &Textures, revision: Revision) {
        if self.revision.replace(revision) != Some(revision) {
            textures.gpu.submit(|commands| textures.run_per_tile(commands, &self.kernel));
        }
    }
}
