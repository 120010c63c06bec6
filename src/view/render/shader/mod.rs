//! The renderer for cells that are on a GPU. A render pass reads the engine's own textures.

mod activity;
mod density;
mod slab;
mod uniform;

use std::sync::Arc;

use wgpu::{TextureUsages, TextureView};

use super::{Colouring, Image, Look, Renderer, SampledRenderer};
use crate::engine::CellReader;
use crate::engine::gpu::GpuEngine;
use crate::gpu::Gpu;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Result};
#[cfg(test)]
pub use slab::sources;
use slab::{FORMAT, SlabRenderer};

/// Targets that are kept for use again: two each for the main view and the minimap.
const MAX_TARGETS: usize = 4;

pub struct ShaderRenderer {
    gpu: Gpu,
    /// Whether the screen has the same device. If not, images reach it through the host.
    is_on_screen: bool,
    slabs: Vec<SlabRenderer>,
    targets: Vec<Arc<TextureView>>,
    /// Draws in its place while ages are needed. They are kept on the host, for the cells in view.
    by_age: Option<SampledRenderer>,
}

impl ShaderRenderer {
    /// The slabs are all on one device.
    pub fn new(slabs: &[&GpuEngine], screen: Option<&Gpu>) -> Result<Self> {
        let gpu = slabs[0].textures().gpu.clone();
        let is_on_screen = screen.is_some_and(|screen| screen.is_same_device(&gpu));
        let slabs = slabs.iter().map(|slab| SlabRenderer::new(slab)).collect::<Result<_>>()?;
        Ok(Self { gpu, is_on_screen, slabs, targets: Vec::new(), by_age: None })
    }

    /// A target of this size that no image refers to.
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
        self.targets.insert(0, self.gpu.texture(size, FORMAT, usage)?.into());
        self.targets.truncate(MAX_TARGETS);
        Ok(self.targets[0].clone())
    }
}

impl Renderer for ShaderRenderer {
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()> {
        self.by_age =
            colouring.needs_ages().then(|| SampledRenderer::new(colouring, self.ages().cloned()));
        let mut set = |by_activity| {
            let mut slabs = self.slabs.iter_mut().zip(GpuEngine::all_in(cells));
            slabs.try_for_each(|(own, slab)| own.show_activity(slab, by_activity))
        };
        set(colouring == Colouring::Activity).or_else(|error| set(false).and(Err(error)))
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
        let slabs = self.slabs.iter_mut().zip(GpuEngine::all_in(cells));
        slabs.for_each(|(own, slab)| own.record(slab, generation));
        Ok(())
    }

    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        if let Some(by_age) = self.by_age.as_mut().filter(|by_age| by_age.ages().is_some()) {
            return by_age.draw(cells, revision, camera, look);
        }
        let target = self.target(camera.viewport())?;
        for (own, slab) in self.slabs.iter_mut().zip(GpuEngine::all_in(cells)) {
            own.draw(slab, revision, camera, look, &target);
        }
        if self.is_on_screen {
            return self.gpu.finish().map(|()| Image::Texture(target));
        }
        let pixels = self.gpu.read_pixels(target.texture())?;
        Ok(Image::Pixels(pixels.into_iter().map(u32::from_ne_bytes).collect()))
    }
}
