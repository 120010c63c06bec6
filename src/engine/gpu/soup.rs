//! Makes a soup on the device. Each submission makes a batch of texels, so that none takes long.

use wgpu::BufferUsages;

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::store::Area;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{GROUP_SIZE, dispatch_invocations};
use crate::grid::Soup;

shared_struct! {
    /// The uniform of `soup.wgsl`: the fields of a [`Soup`], and where this batch begins.
    struct SoupUniform {
        key: [u32; 2],
        threshold: u32,
        /// 1 or 0.
        inverted: u32,
        /// The number of the soup's extra cells, which are in a buffer of their own.
        extras: u32,
        /// The index of the batch's first texel, in reading order.
        first_texel: u32,
    }
}

/// A texel of soup costs about as much as this many cell updates.
const TEXEL_COST: u64 = 4096;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world)
        .code(&SoupUniform::declaration())
        .code(include_str!("../../../shaders/soup.wgsl"))
}

/// Fills the present texture, spending about `budget` cell updates in each submission.
pub async fn fill_random(textures: &Textures, soup: &Soup, budget: u64) -> Result<()> {
    let gpu = &textures.gpu;
    let world = textures.layout.world;
    let mut batch = SoupUniform {
        key: soup.key,
        threshold: soup.threshold,
        inverted: soup.inverted.into(),
        extras: soup.extras.len() as u32,
        first_texel: 0,
    };
    let uniform = gpu.uniform(&batch).await?;
    let extras = gpu.storage_of(&soup.extras, BufferUsages::empty()).await?;
    let mut kernel = gpu.kernel(&source(world), "fill_random").await?;
    kernel.bind(
        gpu,
        &[
            textures.world_binding(),
            textures.binding(2, textures.current),
            (3, uniform.as_entire_binding()),
            (4, extras.as_entire_binding()),
        ],
    );

    let own_rows = Area::around(world, world.size.rect());
    let texels = own_rows.columns.end * own_rows.rows.end;
    // An invocation makes one texel, and a batch is a whole number of workgroups.
    let batch_texels = (budget / TEXEL_COST).max(1).next_multiple_of(GROUP_SIZE.into());
    for first_texel in (0..texels).step_by(batch_texels as usize) {
        batch.first_texel = first_texel;
        gpu.write(&uniform, bytemuck::bytes_of(&batch));
        let submission = gpu.compute(|pass| {
            kernel.select(pass, 0);
            dispatch_invocations(pass, (texels - first_texel).min(batch_texels as u32));
        });
        gpu.completion(submission).await?;
    }
    textures.mark_changed(&textures.layout.stored());
    Ok(())
}
