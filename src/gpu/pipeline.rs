//! Compiles a shader's source into a pipeline.

use wgpu::Device;

use super::shader::ShaderSource;

impl ShaderSource {
    fn module(&self, device: &Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(self.text().into()),
        })
    }

    pub(super) fn compute_pipeline(
        &self,
        device: &Device,
        entry_point: &str,
    ) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: None,
            module: &self.module(device),
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// A pipeline that draws strips of triangles, from a vertex and a fragment entry point. If it
    /// has `instances`, it reads them from vertex buffer 0.
    pub fn strip_pipeline(
        &self,
        device: &Device,
        [vertex, fragment]: [&str; 2],
        instances: Option<wgpu::VertexBufferLayout<'_>>,
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let module = &self.module(device);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(instances.map(Some)),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
