//! Draws a world for the window, with one of two renderers.

mod renderer;
mod sampled;
mod shader;

#[cfg(test)]
mod tests;

use crate::engine::CellReader;
use crate::engine::gpu::GpuEngine;
use crate::gpu::Gpu;
use crate::{Error, Result};
pub use renderer::{Colouring, Image, Look, Renderer};
pub use sampled::SampledRenderer;
use shader::ShaderRenderer;
#[cfg(test)]
pub use shader::sources;

/// The renderer that suits a world's engine. `screen` is the device that shows its images.
pub fn renderer_for(cells: &dyn CellReader, screen: Option<&Gpu>) -> Result<Box<dyn Renderer>> {
    let slabs = GpuEngine::all_in(cells);
    if !slabs.is_empty() {
        match ShaderRenderer::new(&slabs, screen) {
            // The world fills its GPU. The other renderer needs next to no memory there.
            Err(error) if matches!(error.cause(), Error::Limit(_)) => {}
            renderer => return Ok(Box::new(renderer?)),
        }
    }
    Ok(Box::new(SampledRenderer::new(Colouring::State, None)))
}
