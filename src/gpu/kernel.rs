//! Compute kernels: compiling them, binding their resources and dispatching them.

use wgpu::{BindGroup, BindingResource};

use super::device::Gpu;
use super::shader::ShaderSource;
use crate::Result;

/// Workgroups along x, when a dispatch has too many for one dimension. WebGPU promises only 65,535.
pub const GROUPS_ACROSS: u32 = 1 << 15;

/// The invocations in a workgroup of every shader but the step kernels: their `@workgroup_size`.
pub const GROUP_SIZE: u32 = 64;

/// The pipeline cache is emptied when it holds this many.
const MAX_PIPELINES: usize = 64;

/// A compute pipeline and the sets of resources that it runs on.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    /// The sets of resources, in the order in which they were added.
    bindings: Vec<BindGroup>,
}

impl Kernel {
    /// Adds a set of resources, each given with its binding number. Sets are numbered from 0 as
    /// they are added.
    pub fn bind(&mut self, gpu: &Gpu, resources: &[(u32, BindingResource<'_>)]) {
        self.bindings.push(gpu.bind(&self.pipeline.get_bind_group_layout(0), resources));
    }

    /// Makes this kernel, on a set of resources, the one that the pass dispatches next.
    pub fn select(&self, pass: &mut wgpu::ComputePass<'_>, set: usize) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings[set], &[]);
    }
}

impl Gpu {
    /// Compiles one entry point, with no resources bound yet. Pipelines are cached, so the slabs of
    /// a world share theirs. If the driver refuses the shader, the device stays usable.
    pub async fn kernel(&self, source: &ShaderSource, entry_point: &str) -> Result<Kernel> {
        let key = (entry_point.to_owned(), source.text().to_owned());
        if let Some(pipeline) = self.pipeline_cache().get(&key).cloned() {
            return Ok(Kernel { pipeline, bindings: Vec::new() });
        }
        let pipeline = self.attempt(|| source.compute_pipeline(&self.device, entry_point)).await?;
        let mut cache = self.pipeline_cache();
        if cache.len() >= MAX_PIPELINES {
            cache.clear();
        }
        cache.insert(key, pipeline.clone());
        Ok(Kernel { pipeline, bindings: Vec::new() })
    }
}

/// Dispatches at least `groups` workgroups, which `group_number` in `world.wgsl` tells apart.
pub fn dispatch_many(pass: &mut wgpu::ComputePass<'_>, groups: u32) {
    pass.dispatch_workgroups(groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS), 1);
}

/// Dispatches enough workgroups of [`GROUP_SIZE`] for this many invocations.
pub fn dispatch_invocations(pass: &mut wgpu::ComputePass<'_>, invocations: u32) {
    dispatch_many(pass, invocations.div_ceil(GROUP_SIZE));
}
