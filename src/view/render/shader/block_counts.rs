//! The counts of occupied cells that distant views are drawn from, as `density.wgsl` finds them. They
//! take about a sixteenth of a layer's memory, and only the tiles that have changed are counted again.

use wgpu::{Buffer, BufferUsages};

use crate::Result;
use crate::engine::GridSpec;
use crate::engine::gpu::preamble::preamble;
use crate::engine::gpu::{TILE_ROW_UNIT, Textures};
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Kernel, wait};
use crate::grid::texel::{CELLS, Texel};
use crate::simulation::Revision;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../../shaders/density.wgsl"))
}

pub struct BlockCounts {
    /// A count of 16 bits for each square of 16x16 cells.
    pub fine: Buffer,
    /// A count for each rectangle of 128x32 cells.
    pub coarse: Buffer,
    kernel: Kernel,
    /// The cells' revision when the counts were last right.
    revision: Option<Revision>,
}

impl BlockCounts {
    pub fn new(textures: &Textures) -> Result<Self> {
        let gpu = &textures.gpu;
        let world = textures.layout.world;
        let coarse_counts = u64::from(
            world.size.width().div_ceil(CELLS) * world.size.height().div_ceil(TILE_ROW_UNIT),
        );
        // A coarse count covers two rows of eight fine counts, and each row is one entry.
        let fine = wait(gpu.storage::<Texel>(2 * coarse_counts, BufferUsages::empty()))?;
        let coarse = wait(gpu.storage::<u32>(coarse_counts, BufferUsages::empty()))?;
        wait(textures.check_headroom())?;
        let kernel =
            wait(textures.reader(&source(world), "summarise", &[&textures.tiles, &fine, &coarse]))?;
        Ok(Self { fine, coarse, kernel, revision: None })
    }

    /// Counts again, unless the counts are for this revision already.
    pub fn refresh(&mut self, textures: &Textures, revision: Revision) {
        if self.revision != Some(revision) {
            self.revision = Some(revision);
            textures.gpu.submit(|commands| textures.run_per_tile(commands, &self.kernel));
        }
    }
}
