//! Compute kernels: compiling them, binding their resources and dispatching them.

use wgpu::{BindGroup, BindingResource};

use super::device::Gpu;
use super::shader::ShaderSource;
use crate::Result;

/// Workgroups along x, when a dispatch has too many for one dimension.
pub const GROUPS_ACROSS: u32 = 1 << 15;

/// The capacity of the pipeline cache.
const MAX_PIPELINES: usize = 64;

/// A compute pipeline and the sets of resources that it runs on.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bindings: Vec<BindGroup>,
}

impl Kernel {
    /// Adds a set of resources. Sets are numbered from 0 as they are added.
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
    /// The compute pipeline of one entry point. The slabs of a world share theirs.
    pub fn kernel(&self, source: &ShaderSource, entry_point: &str) -> Kernel {
        let key = (entry_point.to_owned(), source.text().to_owned());
        let found = self.pipeline_cache().get(&key).cloned();
        let pipeline = found.unwrap_or_else(|| {
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: None,
                module: &self.module(source),
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            });
            let mut known = self.pipeline_cache();
            if known.len() >= MAX_PIPELINES {
                known.clear();
            }
            known.insert(key, pipeline.clone());
            pipeline
        });
        Kernel { pipeline, bindings: Vec::new() }
    }

    /// The same, for a kernel that a driver may refuse. That is an error that leaves the device
    /// usable.
    pub fn try_kernel(&self, source: &ShaderSource, entry_point: &str) -> Result<Kernel> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes =
            [Internal, OutOfMemory, Validation].map(|kind| self.device.push_error_scope(kind));
        let kernel = self.kernel(source, entry_point);
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let Some(error) = errors.last() else { return Ok(kernel) };
        self.pipeline_cache().retain(|_, known| *known != kernel.pipeline);
        Err(self.failed(error))
    }
}

/// Dispatches at least `groups` workgroups, which `group_number` in `world.wgsl` tells apart.
pub fn dispatch_many(pass: &mut wgpu::ComputePass<'_>, groups: u32) {
    pass.dispatch_workgroups(groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS), 1);
}
