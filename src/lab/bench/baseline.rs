//! Times `baseline.wgsl`, the plain shader with one cell to a texel that the real kernels are
//! compared with. It runs on a square whose side is a multiple of 64.

use std::time::Duration;

use wgpu::{BindingResource, TextureUsages};

use crate::Result;
use crate::engine::CellReader;
use crate::engine::reference::Reference;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Gpu, wait};
use crate::grid::{Cell, Cells, Digest, Tally};
use crate::simulation::Start;
use crate::util::time::Instant;

/// The side of the shader's workgroups, in cells.
const WORKGROUP_SIDE: u32 = 8;

pub fn source() -> ShaderSource {
    ShaderSource::default().code(include_str!("../../../shaders/baseline.wgsl"))
}

/// The time that these generations take, and the digest after them.
pub fn run(gpu: &Gpu, start: &Start, generations: u64) -> Result<(Duration, Digest)> {
    let world = start.world().require_a_grid()?;
    let grid = world.size.rect();
    let side = world.size.width();
    let mut reference = Reference::new(world);
    start.load(&mut reference)?;
    let cells = reference.read(grid)?;
    let texels: Vec<u32> = grid.points().map(|at| cells.get(at).state().into()).collect();

    let usage =
        TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    let texture = || wait(gpu.texture([side; 2], wgpu::TextureFormat::R32Uint, usage));
    let views = [texture()?, texture()?];
    let first = views[0].texture();
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(side * size_of::<u32>() as u32),
        ..Default::default()
    };
    let bytes = bytemuck::cast_slice(&texels);
    gpu.upload(|queue| queue.write_texture(first.as_image_copy(), bytes, layout, first.size()));
    let mut kernel = wait(gpu.kernel(&source(), "step"))?;
    // The kernel has one set of bindings for each texture to read, and writes the other.
    for from in 0..2 {
        kernel.bind(
            gpu,
            &[
                (0, BindingResource::TextureView(&views[from])),
                (1, BindingResource::TextureView(&views[1 - from])),
            ],
        );
    }
    let step = |generations: u64| {
        wait(gpu.completion(gpu.compute(|pass| {
            for generation in 0..generations {
                kernel.select(pass, generation as usize % 2);
                pass.dispatch_workgroups(side / WORKGROUP_SIDE, side / WORKGROUP_SIDE, 1);
            }
        })))
    };
    // This compiles the kernel, and leaves the first texture as it was.
    step(1)?;
    let clock = Instant::now();
    step(generations)?;
    let time = clock.elapsed();

    let mut result = Cells::new(grid, 1);
    let texels = wait(gpu.read_pixels(views[generations as usize % 2].texture()))?;
    for (at, texel) in grid.points().zip(texels) {
        result.set(at, Cell::from_state(texel[0]));
    }
    Ok((time, Tally::of(&result, world.size).digest(world.size)))
}
