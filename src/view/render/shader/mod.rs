//! The renderer for cells that are on a GPU. A render pass reads the engine's own textures.

mod block_counts;
mod heat_map;
mod slab;
mod uniform;

use std::sync::Arc;

use wgpu::{TextureUsages, TextureView};

use super::look::{Colouring, Look};
use super::renderer::{Image, Renderer};
use super::sampled::SampledRenderer;
use crate::engine::CellReader;
use crate::engine::gpu::Textures;
use crate::gpu::{Gpu, wait};
use crate::grid::{BigPoint, Blocks};
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::view::palette::Palette;
use crate::view::picture::Ages;
use crate::{Count, Error, Result};
pub use slab::TARGET_FORMAT;
#[cfg(test)]
pub use slab::sources;
use slab::{Pipelines, SlabRenderer};
use uniform::ViewUniform;

/// Targets that are kept for use again: two each for the main view and the minimap.
const MAX_TARGETS: usize = 4;

pub struct ShaderRenderer {
    gpu: Gpu,
    /// Whether the screen has the same device. If not, images reach it through the host.
    is_on_screen: bool,
    /// One for each slab of the grid that it is attached to, from the top.
    slabs: Vec<SlabRenderer>,
    pipelines: Pipelines,
    /// Textures to draw into, the newest first. One is free when no image refers to it.
    targets: Vec<Arc<TextureView>>,
    /// Only while the colouring needs ages. Those are kept in the host's memory, so this draws in the
    /// shader's place whenever it has them.
    by_age: Option<SampledRenderer>,
}

impl ShaderRenderer {
    /// A renderer that draws nothing until it is attached to some slabs on `gpu`.
    pub fn new(gpu: &Gpu, screen: Option<&Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            is_on_screen: screen.is_some_and(|screen| screen.is_same_device(gpu)),
            slabs: Vec::new(),
            pipelines: Pipelines::new(),
            targets: Vec::new(),
            by_age: None,
        }
    }

    /// Makes ready to draw a grid's slabs, in place of any others. The rule must stay the same.
    ///
    /// Returns false if the grid leaves too little of its GPU's memory. The caller should then draw from
    /// samples, which need next to no memory there.
    pub fn try_attach(&mut self, slabs: &[&Textures]) -> Result<bool> {
        if self.slabs.first().is_some_and(|renderer| renderer.is_for(slabs[0])) {
            return Ok(true);
        }
        // The last grid's textures are freed first.
        self.detach();
        match slabs.iter().map(|slab| SlabRenderer::new(slab)).collect() {
            Ok(renderers) => self.slabs = renderers,
            Err(error) if matches!(error.cause(), Error::Limit(_)) => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn show_activity(&mut self, cells: &dyn CellReader, is_shown: bool) -> Result<()> {
        let mut slabs = self.slabs.iter_mut().zip(cells.gpu_textures());
        slabs.try_for_each(|(renderer, slab)| renderer.show_activity(slab, is_shown))
    }

    /// Lets go of the slabs' textures.
    pub fn detach(&mut self) {
        self.slabs.clear();
    }

    /// Draws the slabs that it is attached to. Their grid's cell (0, 0) is at `origin` in the world.
    pub fn draw_slabs(
        &mut self,
        slabs: &[&Textures],
        origin: &BigPoint,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        let target = self.target(camera.viewport())?;
        let layout = &slabs[0].layout;
        let view = ViewUniform::new(layout.part.whole, layout.world.rule, origin, camera, look);
        self.submit_draws(slabs, revision, camera, &view, &target);
        if self.is_on_screen {
            return wait(self.gpu.finish()).map(|()| Image::Texture(target));
        }
        let pixels = wait(self.gpu.read_pixels(target.texture()))?;
        Ok(Image::Pixels(pixels.into_iter().map(u32::from_ne_bytes).collect()))
    }

    /// Draws the slabs that it is attached to into a target of [`TARGET_FORMAT`], which has a pixel for
    /// each block. It does not wait for the device.
    pub fn draw_blocks(
        &mut self,
        slabs: &[&Textures],
        revision: Revision,
        blocks: Blocks,
        exposure: Exposure,
        target: &TextureView,
    ) {
        let camera = Camera::of_blocks(blocks);
        let look = Look { palette: Palette::DARK, grid: false, inverted: false, exposure };
        let layout = &slabs[0].layout;
        let origin = &BigPoint::ORIGIN;
        let view = ViewUniform::new(layout.part.whole, layout.world.rule, origin, &camera, &look);
        self.submit_draws(slabs, revision, &camera, &view, target);
    }

    fn submit_draws(
        &mut self,
        slabs: &[&Textures],
        revision: Revision,
        camera: &Camera,
        view: &ViewUniform,
        target: &TextureView,
    ) {
        for (renderer, slab) in self.slabs.iter_mut().zip(slabs) {
            renderer.draw(slab, revision, camera, view, &mut self.pipelines, target);
        }
    }

    /// A free target of this size, which is made if there is none.
    fn target(&mut self, size: [u32; 2]) -> Result<Arc<TextureView>> {
        let is_free = |view: &&Arc<TextureView>| {
            Arc::strong_count(view) == 1
                && [view.texture().width(), view.texture().height()] == size
        };
        if let Some(free) = self.targets.iter().find(is_free) {
            return Ok(free.clone());
        }
        let usage = TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        self.targets.insert(0, wait(self.gpu.texture(size, TARGET_FORMAT, usage))?.into());
        self.targets.truncate(MAX_TARGETS);
        Ok(self.targets[0].clone())
    }
}

impl Renderer for ShaderRenderer {
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()> {
        self.by_age =
            colouring.needs_ages().then(|| SampledRenderer::new(colouring, self.ages().cloned()));
        let shown = self.show_activity(cells, colouring == Colouring::Activity);
        if shown.is_err() {
            // Some slabs may have got their heat maps before one failed.
            self.show_activity(cells, false)?;
        }
        shown
    }

    fn ages(&self) -> Option<&Ages> {
        self.by_age.as_ref()?.ages()
    }

    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        if let Some(by_age) = &mut self.by_age {
            return by_age.record(cells, generation, camera);
        }
        for (renderer, slab) in self.slabs.iter_mut().zip(cells.gpu_textures()) {
            renderer.record(slab, generation);
        }
        Ok(())
    }

    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        if let Some(by_age) = self.by_age.as_mut()
            && by_age.ages().is_some()
        {
            return by_age.draw(cells, revision, camera, look);
        }
        self.draw_slabs(&cells.gpu_textures(), &BigPoint::ORIGIN, revision, camera, look)
    }
}
