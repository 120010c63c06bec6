//! Counts the cells in a view's blocks on the device, so that only the counts come to the host.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Commands, Kernel, dispatch_many};
use crate::grid::texel::CELLS;
use crate::grid::{Blocks, Point};

shared_struct! {
    struct Units {
        /// The first block's column and row of cells. Negative numbers wrap.
        corner: [u32; 2],
        /// The first unit that is on the grid, and how many are, across and down.
        first: [u32; 2],
        count: [u32; 2],
        side: u32,
        in_a_block: u32,
        blocks_across: u32,
        padding: u32,
    }
}

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(&Units::declaration()).code(include_str!("../../../shaders/blocks.wgsl"))
}

pub struct Sampler {
    kernel: Kernel,
    units: Buffer,
    counts: Buffer,
}

impl Sampler {
    /// A sampler for at least this many blocks.
    pub fn new(textures: &Textures, blocks: usize) -> Result<Self> {
        let units = textures.gpu.uniform(&Units::default())?;
        let counts = textures
            .gpu
            .storage::<u32>(blocks.next_power_of_two() as u64, BufferUsages::empty())?;
        let kernel =
            textures.reader(&source(textures.layout.world), "count", &[&units, &counts])?;
        Ok(Self { kernel, units, counts })
    }

    pub fn has_room_for(&self, blocks: usize) -> bool {
        self.counts.size() >= 4 * blocks as u64
    }

    /// The blocks must be aligned.
    pub fn count(&self, textures: &Textures, blocks: Blocks) -> Result<Vec<u64>> {
        let (gpu, grid) = (&textures.gpu, textures.layout.world.size.rect());
        let Some(on_grid) = blocks.rect().intersection(grid) else {
            return Ok(vec![0; blocks.count()]);
        };
        let as_units = Blocks::over(blocks.rect(), blocks.side.min(CELLS));
        let first = as_units.place_of(on_grid.corner());
        let last = as_units.place_of(Point { x: on_grid.right() - 1, y: on_grid.bottom() - 1 });
        let units = Units {
            corner: [(blocks.corner.x - grid.left) as u32, (blocks.corner.y - grid.top) as u32],
            first,
            count: [0, 1].map(|axis| last[axis] - first[axis] + 1),
            side: as_units.side,
            in_a_block: blocks.side / as_units.side,
            blocks_across: blocks.across,
            padding: 0,
        };
        gpu.write(&self.units, bytemuck::bytes_of(&units));
        let bytes = 4 * blocks.count() as u64;
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.copies().clear_buffer(&self.counts, 0, Some(bytes));
            commands.compute(|pass| {
                self.kernel.select(pass, textures.current);
                dispatch_many(pass, (units.count[0] * units.count[1]).div_ceil(64));
            });
            commands.copies().copy_buffer_to_buffer(&self.counts, 0, buffer, 0, bytes);
        };
        gpu.read_back(bytes, copy, |bytes| {
            bytemuck::cast_slice::<_, u32>(bytes).iter().map(|&count| count.into()).collect()
        })
    }
}
