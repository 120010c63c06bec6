//! Draws a world from its texture into any other, with no copy through the host.

mod density;
mod view;

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use crate::camera::Camera;
use crate::engine::World;
use crate::engine::gpu::layout::preamble;
use crate::engine::gpu::{GpuEngine, Textures};
use crate::gpu::shader::Source;
use crate::grid::Edges;
use crate::palette::Palette;
use density::Density;
use view::View;

/// Where a pixel's colour comes from. Each has a pipeline of its own, since software adapters run
/// both sides of every branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Range {
    CloseUp,
    Cells,
    Fine,
    Coarse,
}

impl Range {
    fn of(camera: &Camera) -> Self {
        match camera.level() {
            0 => Self::CloseUp,
            1..4 => Self::Cells,
            4..7 => Self::Fine,
            _ => Self::Coarse,
        }
    }

    fn source(self, world: World, srgb_target: bool) -> Source {
        preamble(world)
            .flag("CLOSE_UP", self == Self::CloseUp)
            .flag("FROM_CELLS", self == Self::Cells)
            .flag("FROM_FINE", self == Self::Fine)
            .flag("FROM_COARSE", self == Self::Coarse)
            .flag("DEAD_EDGES", world.edges == Edges::Dead)
            .flag("SRGB_TARGET", srgb_target)
            .code(&View::declaration())
            .code(include_str!("../../shaders/view.wgsl"))
    }
}

/// Draws one engine's world into targets of one format.
pub struct Renderer {
    format: wgpu::TextureFormat,
    uniform: wgpu::Buffer,
    density: Density,
    /// The pipelines that have been needed so far, each with a bind group for either texture.
    pipelines: HashMap<Range, (wgpu::RenderPipeline, [wgpu::BindGroup; 2])>,
}

impl Renderer {
    pub fn new(engine: &GpuEngine, format: wgpu::TextureFormat) -> Self {
        let textures = engine.textures();
        let uniform = textures.gpu.uniform(&View::default());
        Self { format, uniform, density: Density::new(textures), pipelines: HashMap::new() }
    }

    /// Submits the drawing of what the camera sees.
    pub fn draw(
        &mut self,
        engine: &GpuEngine,
        camera: &Camera,
        palette: &Palette,
        target: &wgpu::TextureView,
    ) {
        let (textures, range) = (engine.textures(), Range::of(camera));
        if matches!(range, Range::Fine | Range::Coarse) {
            self.density.refresh(engine);
        }
        if !self.pipelines.contains_key(&range) {
            self.pipelines.insert(range, self.pipeline(textures, range));
        }
        let (pipeline, bindings) = &self.pipelines[&range];
        let view = View::new(textures.layout.world, camera, palette);
        textures.gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&view));
        textures.gpu.submit(|encoder| {
            let attachment = wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            };
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings[textures.current], &[]);
            pass.draw(0..3, 0..1);
        });
    }

    fn pipeline(
        &self,
        textures: &Textures,
        range: Range,
    ) -> (wgpu::RenderPipeline, [wgpu::BindGroup; 2]) {
        let gpu = &textures.gpu;
        let module = &gpu.module(&range.source(textures.layout.world, self.format.is_srgb()));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("view"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(self.format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let bindings = [0, 1].map(|which| {
            let counts = match range {
                Range::CloseUp | Range::Cells => textures.binding(1, which),
                Range::Fine => (3, self.density.fine.as_entire_binding()),
                Range::Coarse => (4, self.density.coarse.as_entire_binding()),
            };
            let resources =
                [textures.world_binding(), (2, self.uniform.as_entire_binding()), counts];
            gpu.bind(&pipeline.get_bind_group_layout(0), &resources)
        });
        (pipeline, bindings)
    }
}

/// The source of every shader that draws a world.
#[cfg(test)]
pub fn sources(world: World) -> impl Iterator<Item = Source> {
    let views = [Range::CloseUp, Range::Cells, Range::Fine, Range::Coarse];
    views.into_iter().map(move |range| range.source(world, true)).chain([density::source(world)])
}
