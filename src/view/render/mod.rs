//! Draws a world from its textures into any other, with no copy through the host.

mod density;
mod slab;
mod trails;
mod view;

#[cfg(test)]
mod tests;

use crate::Result;
use crate::engine::gpu::GpuEngine;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use slab::SlabRenderer;
#[cfg(test)]
pub use slab::sources;
pub use trails::Colouring;

/// How a world is to look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub palette: Palette,
    /// Whether there are grid lines, close up.
    pub grid: bool,
    /// Whether the living and the dead change colours.
    pub inverted: bool,
}

/// Draws one world into targets of one format. Every call is given that world's slabs.
pub struct Renderer(Vec<SlabRenderer>);

impl Renderer {
    pub fn new(slabs: &[&GpuEngine], format: wgpu::TextureFormat) -> Self {
        Self(slabs.iter().map(|slab| SlabRenderer::new(slab, format)).collect())
    }

    pub fn colouring(&self) -> Colouring {
        self.0[0].colouring()
    }

    /// If there is no room for it, cells are coloured by their state.
    pub fn set_colouring(&mut self, slabs: &[&GpuEngine], colouring: Colouring) -> Result<()> {
        let mut set = |colouring| {
            self.0
                .iter_mut()
                .zip(slabs)
                .try_for_each(|(own, slab)| own.set_colouring(slab, colouring))
        };
        set(colouring).or_else(|error| set(Colouring::State).and(Err(error)))
    }

    /// Shows the trails a generation. Ages need to see every one, and activity those that are drawn.
    pub fn record(&mut self, slabs: &[&GpuEngine], generation: u64) {
        self.0.iter_mut().zip(slabs).for_each(|(own, slab)| own.record(slab, generation));
    }

    /// Submits the drawing of what the camera sees, from this pixel of the target on.
    pub fn draw(
        &mut self,
        slabs: &[&GpuEngine],
        camera: &Camera,
        look: &Look,
        target: &wgpu::TextureView,
        corner: [u32; 2],
    ) {
        self.0
            .iter_mut()
            .zip(slabs)
            .for_each(|(own, slab)| own.draw(slab, camera, look, target, corner));
    }
}
