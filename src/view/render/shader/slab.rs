//! Draws one slab of a world from its texture.

use std::collections::HashMap;

use super::activity::Activity;
use super::density::Density;
use super::uniform::ViewUniform;
use crate::engine::WorldSpec;
use crate::engine::gpu::preamble::preamble;
use crate::engine::gpu::{GpuEngine, Textures};
use crate::gpu::shader::ShaderSource;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::render::Look;
use crate::{Count, Result};

/// The format of the targets.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Where a pixel's colour comes from. Each has a pipeline of its own, since software adapters run
/// both sides of every branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Detail {
    /// One cell.
    CloseUp,
    /// A small block, counted from the cells themselves.
    Cells,
    /// A block that is counted from [`Density::fine`].
    Fine,
    /// A block that is counted from [`Density::coarse`].
    Coarse,
}

impl Detail {
    fn of(camera: &Camera) -> Self {
        match camera.level() {
            0 => Self::CloseUp,
            1..4 => Self::Cells,
            4..7 => Self::Fine,
            _ => Self::Coarse,
        }
    }

    fn source(self, world: WorldSpec, is_a_part: bool, by_activity: bool) -> ShaderSource {
        preamble(world)
            .flag("BY_ACTIVITY", by_activity)
            .flag("CLOSE_UP", self == Self::CloseUp)
            .flag("FROM_CELLS", self == Self::Cells)
            .flag("FROM_FINE", self == Self::Fine)
            .flag("FROM_COARSE", self == Self::Coarse)
            .flag("IS_A_PART", is_a_part)
            .flag("OWN_COLOURS", world.rule.legend().is_some())
            .flag("BOUNDED", is_a_part || !world.edges.repeats())
            .drawing(false)
            .code(&ViewUniform::declaration())
            .code(include_str!("../../../../shaders/view.wgsl"))
    }
}

/// Draws one engine's rows.
pub struct SlabRenderer {
    uniform: wgpu::Buffer,
    density: Density,
    activity: Option<Activity>,
    /// The pipelines that have been needed so far, each with a bind group for either texture.
    pipelines: HashMap<Detail, (wgpu::RenderPipeline, [wgpu::BindGroup; 2])>,
}

impl SlabRenderer {
    pub fn new(engine: &GpuEngine) -> Result<Self> {
        let textures = engine.textures();
        let uniform = textures.gpu.uniform(&ViewUniform::default())?;
        let density = Density::new(textures)?;
        Ok(Self { uniform, density, activity: None, pipelines: HashMap::new() })
    }

    pub fn show_activity(&mut self, engine: &GpuEngine, is_shown: bool) -> Result<()> {
        if is_shown != self.activity.is_some() {
            self.activity = is_shown.then(|| Activity::new(engine.textures())).transpose()?;
            self.pipelines.clear();
        }
        Ok(())
    }

    pub fn record(&mut self, engine: &GpuEngine, generation: &Count) {
        if let Some(activity) = &mut self.activity {
            activity.record(engine, generation);
        }
    }

    pub fn draw(
        &mut self,
        engine: &GpuEngine,
        revision: Revision,
        camera: &Camera,
        look: &Look,
        target: &wgpu::TextureView,
    ) {
        let (textures, detail) = (engine.textures(), Detail::of(camera));
        if matches!(detail, Detail::Fine | Detail::Coarse) {
            self.density.refresh(textures, revision);
        }
        if !self.pipelines.contains_key(&detail) {
            self.pipelines.insert(detail, self.pipeline(textures, detail));
        }
        let (pipeline, bindings) = &self.pipelines[&detail];
        let view = ViewUniform::new(
            WorldSpec { size: textures.layout.part.whole, ..textures.layout.world },
            camera,
            look,
        );
        textures.gpu.write(&self.uniform, bytemuck::bytes_of(&view));
        textures.gpu.submit(|commands| {
            commands.draw(target, |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings[textures.current], &[]);
                pass.draw(0..3, 0..1);
            });
        });
    }

    fn pipeline(
        &self,
        textures: &Textures,
        detail: Detail,
    ) -> (wgpu::RenderPipeline, [wgpu::BindGroup; 2]) {
        let gpu = &textures.gpu;
        let source = detail.source(
            textures.layout.world,
            textures.layout.part.whole != textures.layout.world.size,
            self.activity.is_some(),
        );
        let pipeline = source.strip_pipeline(&gpu.device, ["cover", "shade"], None, FORMAT.into());
        let bindings = [0, 1].map(|which| {
            let mut resources =
                vec![textures.world_binding(), (2, self.uniform.as_entire_binding())];
            resources.push(match detail {
                Detail::CloseUp | Detail::Cells => textures.binding(1, which),
                Detail::Fine => (3, self.density.fine.as_entire_binding()),
                Detail::Coarse => (4, self.density.coarse.as_entire_binding()),
            });
            if let Some(activity) = &self.activity {
                resources.push((5, activity.buffer.as_entire_binding()));
            }
            gpu.bind(&pipeline.get_bind_group_layout(0), &resources)
        });
        (pipeline, bindings)
    }
}

/// The source of every shader that draws a world.
#[cfg(test)]
pub fn sources(world: WorldSpec) -> impl Iterator<Item = ShaderSource> {
    let views = [Detail::CloseUp, Detail::Cells, Detail::Fine, Detail::Coarse];
    views
        .into_iter()
        .map(move |detail| detail.source(world, false, false))
        .chain([Detail::Cells.source(world, true, true)])
        .chain([super::density::source(world), super::activity::source(world)])
}
