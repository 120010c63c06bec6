//! Draws one slab of a world from its texture.

use std::collections::HashMap;

use super::block_counts::BlockCounts;
use super::heat_map::GpuHeatMap;
use super::uniform::ViewUniform;
use crate::engine::GridSpec;
use crate::engine::gpu::Textures;
use crate::engine::gpu::preamble::preamble;
use crate::gpu::shader::ShaderSource;
use crate::gpu::wait;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::{Count, Result};

pub const TARGET_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The numbers of the bindings in `view.wgsl` and `world.wgsl`.
const CELLS_BINDING: u32 = 1;
const VIEW_BINDING: u32 = 2;
const FINE_BINDING: u32 = 3;
const COARSE_BINDING: u32 = 4;
const HEATS_BINDING: u32 = 5;

/// Where a pixel's colour comes from. Each has a pipeline of its own, since software adapters run
/// both sides of every branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Detail {
    /// One cell.
    CloseUp,
    /// A block of up to 8x8, counted from the cells themselves.
    Cells,
    /// A block of 16x16 to 64x64, summed from [`BlockCounts::fine`].
    Fine,
    /// A larger block, summed from [`BlockCounts::coarse`].
    Coarse,
}

impl Detail {
    /// The largest counts that fit a whole number of times into the camera's blocks.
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
pub struct ViewVariant {
    detail: Detail,
    has_other_slabs: bool,
    /// Whether the grid is only the part of an unbounded world that has its cells.
    is_placed: bool,
    by_activity: bool,
}

impl ViewVariant {
    fn source(self, grid: GridSpec) -> ShaderSource {
        preamble(grid)
            .flag("BY_ACTIVITY", self.by_activity)
            .flag("CLOSE_UP", self.detail == Detail::CloseUp)
            .flag("FROM_CELLS", self.detail == Detail::Cells)
            .flag("FROM_FINE", self.detail == Detail::Fine)
            .flag("FROM_COARSE", self.detail == Detail::Coarse)
            .flag("HAS_OTHER_SLABS", self.has_other_slabs)
            .flag("IS_PLACED", self.is_placed)
            .flag("OWN_COLOURS", grid.rule.legend().is_some())
            .flag("BOUNDED", self.has_other_slabs || self.is_placed || !grid.edges.repeats())
            .drawing(false)
            .code(&ViewUniform::declaration())
            .code(include_str!("../../../../shaders/view.wgsl"))
    }
}

/// The pipelines that one world has needed so far. They outlast the grids that it outgrows.
pub type Pipelines = HashMap<ViewVariant, wgpu::RenderPipeline>;

/// Draws the pixels that show one slab's rows. A grid that is not cut is one slab.
pub struct SlabRenderer {
    /// The slab's record of its tiles. It is kept only to recognise the slab by.
    tiles: wgpu::Buffer,
    uniform: wgpu::Buffer,
    counts: BlockCounts,
    /// Only while colouring by activity.
    heat_map: Option<GpuHeatMap>,
    /// For each detail that has been drawn, a bind group for each of the slab's two textures.
    bindings: HashMap<Detail, [wgpu::BindGroup; 2]>,
}

impl SlabRenderer {
    pub fn new(textures: &Textures) -> Result<Self> {
        Ok(Self {
            tiles: textures.tiles.clone(),
            uniform: wait(textures.gpu.uniform(&ViewUniform::default()))?,
            counts: BlockCounts::new(textures)?,
            heat_map: None,
            bindings: HashMap::new(),
        })
    }

    /// Whether this renderer was made for these textures.
    pub fn is_for(&self, textures: &Textures) -> bool {
        self.tiles == textures.tiles
    }

    /// Makes or frees the heat map.
    pub fn show_activity(&mut self, textures: &Textures, is_shown: bool) -> Result<()> {
        if is_shown != self.heat_map.is_some() {
            self.heat_map = is_shown.then(|| GpuHeatMap::new(textures)).transpose()?;
            self.bindings.clear();
        }
        Ok(())
    }

    pub fn record(&mut self, textures: &Textures, generation: &Count) {
        if let Some(heat_map) = &mut self.heat_map {
            heat_map.record(textures, generation);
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
            self.counts.refresh(textures, revision);
        }
        let variant = ViewVariant {
            detail,
            has_other_slabs: textures.layout.part.whole != textures.layout.world.size,
            is_placed: camera.space().is_unbounded(),
            by_activity: self.heat_map.is_some(),
        };
        let pipeline = pipelines.entry(variant).or_insert_with(|| {
            let source = variant.source(textures.layout.world);
            source.strip_pipeline(
                &textures.gpu.device,
                ["cover", "shade"],
                None,
                TARGET_FORMAT.into(),
            )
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
                // One triangle covers the whole target.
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
                vec![textures.world_binding(), (VIEW_BINDING, self.uniform.as_entire_binding())];
            resources.push(match detail {
                Detail::CloseUp | Detail::Cells => textures.binding(CELLS_BINDING, which),
                Detail::Fine => (FINE_BINDING, self.counts.fine.as_entire_binding()),
                Detail::Coarse => (COARSE_BINDING, self.counts.coarse.as_entire_binding()),
            });
            if let Some(heat_map) = &self.heat_map {
                resources.push((HEATS_BINDING, heat_map.buffer.as_entire_binding()));
            }
            textures.gpu.bind(&pipeline.get_bind_group_layout(0), &resources)
        })
    }
}

/// The source of every shader that draws a world.
#[cfg(test)]
pub fn sources(world: GridSpec) -> impl Iterator<Item = ShaderSource> {
    let plain = |detail| ViewVariant {
        detail,
        has_other_slabs: false,
        is_placed: false,
        by_activity: false,
    };
    let details = [Detail::CloseUp, Detail::Cells, Detail::Fine, Detail::Coarse];
    let others = [
        ViewVariant { has_other_slabs: true, by_activity: true, ..plain(Detail::Cells) },
        ViewVariant { is_placed: true, ..plain(Detail::CloseUp) },
    ];
    let variants = details.map(plain).into_iter().chain(others);
    variants
        .map(move |variant| variant.source(world))
        .chain([super::block_counts::source(world), super::heat_map::source(world)])
}
