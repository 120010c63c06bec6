//! Compiles a world's step kernels, and checks that those with shuffles can work.

use wgpu::BufferUsages;

use super::jobs::Jobs;
use super::one_generation::Tables;
use super::plan::JOB_BYTES;
use super::shape::Shape;
use super::textures::Textures;
use crate::gpu::Kernel;
use crate::{Error, Result};

/// The kernel for passes of this length, from the text of `step.wgsl`. For chunk `c` and from
/// texture `t`, its set of resources is number `2c + t`.
///
/// A driver may give each kernel a subgroup size of its own. Where that is too small for this one's
/// shuffles, the kernel is compiled without them.
pub fn compile(
    textures: &Textures,
    jobs: &Jobs,
    tables: &Tables,
    step: &str,
    length: u32,
) -> Result<Kernel> {
    let shape = Shape { depth: length, ..textures.layout.shape };
    for shape in [shape].into_iter().chain(shape.without_shuffles()) {
        if let Some(kernel) = try_shape(textures, jobs, tables, step, shape)? {
            return Ok(kernel);
        }
    }
    Err(Error::Device(format!(
        "{} gives the kernel {shape} subgroups of fewer than {} lanes; choose another with TERALIFE_KERNEL",
        textures.gpu.info.name, shape.lanes
    )))
}

/// `None` if its workgroup is not one subgroup.
fn try_shape(
    textures: &Textures,
    jobs: &Jobs,
    tables: &Tables,
    step: &str,
    shape: Shape,
) -> Result<Option<Kernel>> {
    let (gpu, layout) = (&textures.gpu, &textures.layout);
    let mut kernel = gpu.kernel(&shape.source(layout.world, step), "step")?;
    let can_shuffle = gpu.storage::<u32>(1, BufferUsages::empty())?;
    let empty_job = gpu.storage::<[u8; JOB_BYTES as usize]>(1, BufferUsages::empty())?;
    let chunks = (0..layout.chunks()).map(|chunk| jobs.binding(chunk * layout.chunk_tiles));
    for list in chunks.chain([empty_job.as_entire_binding()]) {
        for from in 0..2 {
            let mut resources = vec![
                textures.world_binding(),
                textures.binding(1, from),
                textures.binding(2, 1 - from),
                (3, list.clone()),
            ];
            resources.extend(shape.shuffle.then(|| (4, can_shuffle.as_entire_binding())));
            resources.extend(tables.bindings());
            kernel.bind(gpu, &resources);
        }
    }
    // The empty job is run even without shuffles, as a warm-up: at a kernel's first dispatch,
    // drivers finish compiling it and wgpu clears the textures.
    gpu.compute(|pass| {
        jobs.warm_up(pass);
        kernel.select(pass, 2 * layout.chunks() as usize);
        pass.dispatch_workgroups(1, 1, 1);
    });
    Ok((gpu.read::<u32>(&can_shuffle)? == [u32::from(shape.shuffle)]).then_some(kernel))
}
