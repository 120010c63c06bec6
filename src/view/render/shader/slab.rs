//! Draws one slab of a world from its texture.

use std::collections::HashMap;

use super::activity::Activity;
use super::density::Density;
use super::uniform::ViewUniform;
use crate::engine::GridSpec;
use crate::engine::gpu::Textures;
use crate::engine::gpu::preamble::preamble;
use crate::gpu::shader::ShaderSource;
use crate::simulation::Revision;
use crate::view::camera::Camera;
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
}

/// Which form of `view.wgsl` draws a slab of a given world.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    detail: Detail,
    /// Whether the grid has other slabs.
    is_a_part: bool,
    /// Whether the grid is only the part of an unbounded world that has its cells.
    is_placed: bool,
    by_activity: bool,
}

impl Variant {
    fn source(self, grid: GridSpec) -> ShaderSource {
        preamble(grid)
            .flag("BY_ACTIVITY", self.by_activity)
            .flag("CLOSE_UP", self.detail == Detail::CloseUp)
            .flag("FROM_CELLS", self.detail == Detail::Cells)
            .flag("FROM_FINE", self.detail == Detail::Fine)
            .flag("FROM_COARSE", self.detail == Detail::Coarse)
            .flag("IS_A_PART", self.is_a_part)
            .flag("IS_PLACED", self.is_placed)
            .flag("OWN_COLOURS", grid.rule.legend().is_some())
            .flag("BOUNDED", self.is_a_part || self.is_placed || !grid.edges.repeats())
            .drawing(false)
            .code(&ViewUniform::declaration())
            .code(include_str!("../../../../shaders/view.wgsl"))
    }
}

/// The pipelines that one world has needed so far. They outlast the grids that it outgrows.
pub type Pipelines = HashMap<Variant, wgpu::RenderPipeline>;

/// Draws one engine's rows.
pub struct SlabRenderer {
    /// The engine's record of its tiles, by which the engine is recognised.
    tiles: wgpu::Buffer,
    uniform: wgpu::Buffer,
    density: Density,
    activity: Option<Activity>,
    /// For each pipeline that it has used, a bind group for either texture.
    bindings: HashMap<Detail, [wgpu::BindGroup; 2]>,
}

impl SlabRenderer {
    pub fn new(textures: &Textures) -> Result<Self> {
        Ok(Self {
            tiles: textures.tiles.clone(),
            uniform: textures.gpu.uniform(&ViewUniform::default())?,
            density: Density::new(textures)?,
            activity: None,
            bindings: HashMap::new(),
        })
    }

    /// Whether it was made for this engine.
    pub fn draws(&self, textures: &Textures) -> bool {
        self.tiles == textures.tiles
    }

    pub fn show_activity(&mut self, textures: &Textures, is_shown: bool) -> Result<()> {
        if is_shown != self.activity.is_some() {
            self.activity = is_shown.then(|| Activity::new(textures)).transpose()?;
            self.bindings.clear();
        }
        Ok(())
    }

    pub fn record(&mut self, textures: &Textures, generation: &Count) {
        if let Some(activity) = &mut self.activity {
            activity.record(textures, generation);
        }
    }

    pub fn draw(
        &mut self,
        textures: &Textures,
        revision: Revision,
        camera: &Camera,
        view: &ViewUniform,
        pipelines: &mut Pipelines,
        target: &wgpu::TextureView,
    ) {
        let detail = Detail::of(camera);
        if matches!(detail, Detail::Fine | Detail::Coarse) {
            self.density.refresh(textures, revision);
        }
        let variant = Variant {
            detail,
            is_a_part: textures.layout.part.whole != textures.layout.world.size,
            is_placed: camera.space().is_unbounded(),
            by_activity: self.activity.is_some(),
        };
        let pipeline = pipelines.entry(variant).or_insert_with(|| {
            let source = variant.source(textures.layout.world);
            source.strip_pipeline(&textures.gpu.device, ["cover", "shade"], None, FORMAT.into())
        });
        if !self.bindings.contains_key(&detail) {
            self.bindings.insert(detail, self.bind(textures, pipeline, detail));
        }
        let bindings = &self.bindings[&detail];
        textures.gpu.write(&self.uniform, bytemuck::bytes_of(view));
        textures.gpu.submit(|commands| {
            commands.draw(target, |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings[textures.current], &[]);
                pass.draw(0..3, 0..1);
            });
        });
    }

    fn bind(
        &self,
        textures: &Textures,
        pipeline: &wgpu::RenderPipeline,
        detail: Detail,
    ) -> [wgpu::BindGroup; 2] {
        [0, 1].map(|which| {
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
            textures.gpu.bind(&pipeline.get_bind_group_layout(0), &resources)
        })
    }
}

/// The source of every shader that draws a world.
#[cfg(test)]
pub fn sources(world: GridSpec) -> impl Iterator<Item = ShaderSource> {
    let plain = |detail| Variant { detail, is_a_part: false, is_placed: false, by_activity: false };
    let details = [Detail::CloseUp, Detail::Cells, Detail::Fine, Detail::Coarse];
    let others = [
        Variant { is_a_part: true, by_activity: true, ..plain(Detail::Cells) },
        Variant { is_placed: true, ..plain(Detail::CloseUp) },
    ];
    let variants = details.map(plain).into_iter().chain(others);
    variants
        .map(move |variant| variant.source(world))
        .chain([super::density::source(world), super::activity::source(world)])
}
