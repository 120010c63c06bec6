//! Draws a world for the window, with one of two renderers.

mod renderer;
mod sampled;
mod shader;

#[cfg(test)]
mod tests;

use crate::engine::CellReader;
use crate::engine::gpu::GpuEngine;
use crate::gpu::Gpu;
pub use renderer::{Colouring, Image, Look, Renderer};
pub use sampled::SampledRenderer;
use shader::ShaderRenderer;
#[cfg(test)]
pub use shader::sources;

/// The renderer that suits a world's engine. `screen` is the device that shows its images.
pub fn renderer_for(cells: &dyn CellReader, screen: Option<&Gpu>) -> Box<dyn Renderer> {
    match &GpuEngine::all_in(cells)[..] {
        [] => Box::new(SampledRenderer::new(Colouring::State, None)),
        slabs => Box::new(ShaderRenderer::new(slabs, screen)),
    }
}
