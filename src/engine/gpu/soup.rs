//! Makes a soup on the device, a batch of texels to a submission.

use wgpu::BufferUsages;

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::store::Area;
use crate::gpu::dispatch_many;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::grid::Soup;

shared_struct! {
    struct SoupBatch {
        key: [u32; 2],
        threshold: u32,
        inverted: u32,
        extras: u32,
        first_texel: u32,
    }
}

/// A texel of soup costs about as much as this many cell updates.
const TEXEL_COST: u64 = 4096;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(&SoupBatch::declaration()).code(include_str!("../../../shaders/soup.wgsl"))
}

/// Fills the current texture, spending about `budget` cell updates in each submission.
pub fn fill_random(textures: &Textures, soup: &Soup, budget: u64) -> Result<()> {
    let (gpu, world) = (&textures.gpu, textures.layout.world);
    let mut batch = SoupBatch {
        key: soup.key,
        threshold: soup.threshold,
        inverted: soup.inverted.into(),
        extras: soup.extras.len() as u32,
        first_texel: 0,
    };
    let uniform = gpu.uniform(&batch)?;
    let extras = gpu.storage_of(&soup.extras, BufferUsages::empty())?;
    let mut kernel = gpu.kernel(&source(world), "fill_random")?;
    kernel.bind(
        gpu,
        &[
            textures.world_binding(),
            textures.binding(2, textures.current),
            (3, uniform.as_entire_binding()),
            (4, extras.as_entire_binding()),
        ],
    );

    let whole = Area::around(world, world.size.rect());
    let texels = whole.columns.end * whole.rows.end;
    let batch_texels = (budget / TEXEL_COST).next_multiple_of(64).max(64);
    for first_texel in (0..texels).step_by(batch_texels as usize) {
        batch.first_texel = first_texel;
        gpu.write(&uniform, bytemuck::bytes_of(&batch));
        gpu.wait(gpu.compute(|pass| {
            kernel.select(pass, 0);
            dispatch_many(pass, (texels - first_texel).min(batch_texels as u32).div_ceil(64));
        }))?;
    }
    textures.mark_changed(&textures.layout.stored());
    Ok(())
}
