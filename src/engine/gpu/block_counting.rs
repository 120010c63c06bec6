//! Counts the cells in a view's blocks on the device, so that only the counts come to the host.
//!
//! An invocation counts one *unit*: a square that is a whole block, or a part of a larger block
//! that is as wide as a texel.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Commands, Download, Kernel, dispatch_invocations};
use crate::grid::texel::CELLS;
use crate::grid::{Blocks, Point, Rect};

shared_struct! {
    /// The uniform of `blocks.wgsl`.
    struct Units {
        /// The first block's column and row of cells. Negative numbers wrap around.
        corner: [u32; 2],
        /// The first unit that is on the grid, counted across and down from that corner.
        first: [u32; 2],
        /// The units that are on the grid, across and down.
        count: [u32; 2],
        /// The cells along a unit's side.
        side: u32,
        /// The units along a block's side.
        in_a_block: u32,
        blocks_across: u32,
        padding: u32,
    }
}

impl Units {
    /// The units of some blocks, unless all of them lie off the grid.
    fn of(blocks: Blocks, grid: Rect) -> Option<Self> {
        let on_grid = blocks.rect().intersection(grid)?;
        let units = Blocks::over(blocks.rect(), blocks.side.min(CELLS));
        let last_cell = Point { x: on_grid.right() - 1, y: on_grid.bottom() - 1 };
        let [left, top] = units.place_of(on_grid.corner());
        let [right, bottom] = units.place_of(last_cell);
        Some(Self {
            corner: [(blocks.corner.x - grid.left) as u32, (blocks.corner.y - grid.top) as u32],
            first: [left, top],
            count: [right - left + 1, bottom - top + 1],
            side: units.side,
            in_a_block: blocks.side / units.side,
            blocks_across: blocks.across,
            padding: 0,
        })
    }
}

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(&Units::declaration()).code(include_str!("../../../shaders/blocks.wgsl"))
}

pub struct BlockCounter {
    kernel: Kernel,
    /// Holds the [`Units`] of the latest request.
    units: Buffer,
    /// A `u32` for each block, in reading order.
    counts: Buffer,
}

impl BlockCounter {
    /// A counter with room for at least this many blocks.
    pub async fn new(textures: &Textures, blocks: usize) -> Result<Self> {
        let gpu = &textures.gpu;
        let units = gpu.uniform(&Units::default()).await?;
        let room = blocks.next_power_of_two() as u64;
        let counts = gpu.storage::<u32>(room, BufferUsages::empty()).await?;
        let source = source(textures.layout.world);
        let kernel = textures.reader(&source, "count", &[&units, &counts]).await?;
        Ok(Self { kernel, units, counts })
    }

    pub fn has_room_for(&self, blocks: usize) -> bool {
        self.counts.size() >= bytes_of_counts(blocks)
    }

    /// Counts the cells that are not dead in each block. The blocks must be aligned.
    pub async fn request(&self, textures: &Textures, blocks: Blocks) -> Result<Download<Vec<u64>>> {
        let Some(units) = Units::of(blocks, textures.layout.world.size.rect()) else {
            return Ok(Download::known(vec![0; blocks.count()]));
        };
        textures.gpu.write(&self.units, bytemuck::bytes_of(&units));
        let size = bytes_of_counts(blocks.count());
        let count_and_copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            commands.copies().clear_buffer(&self.counts, 0, Some(size));
            commands.compute(|pass| {
                let [across, down] = units.count;
                self.kernel.select(pass, textures.current);
                dispatch_invocations(pass, across * down);
            });
            commands.copies().copy_buffer_to_buffer(&self.counts, 0, buffer, 0, size);
        };
        let widen = |bytes: &[u8]| {
            bytemuck::cast_slice::<_, u32>(bytes).iter().map(|&count| count.into()).collect()
        };
        textures.gpu.request_bytes(size, count_and_copy, widen).await
    }
}

fn bytes_of_counts(blocks: usize) -> u64 {
    blocks as u64 * size_of::<u32>() as u64
}
