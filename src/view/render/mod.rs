//! Draws a world for the window.

mod plane;
mod renderer;
mod sampled;
mod shader;

#[cfg(test)]
mod tests;

use crate::engine::CellReader;
use crate::gpu::Gpu;
use crate::{Error, Result};
use plane::PlaneRenderer;
pub use renderer::{Colouring, Image, Look, Renderer};
pub use sampled::SampledRenderer;
use shader::ShaderRenderer;
#[cfg(test)]
pub use shader::sources;

/// The renderer that suits a world's engine. `screen` is the device that shows its images.
pub fn renderer_for(cells: &dyn CellReader, screen: Option<&Gpu>) -> Result<Box<dyn Renderer>> {
    if cells.world().is_unbounded() {
        return Ok(Box::new(PlaneRenderer::new(screen)));
    }
    let slabs = cells.gpu_textures();
    if let Some(first) = slabs.first() {
        let mut renderer = ShaderRenderer::new(&first.gpu, screen);
        match renderer.attach(&slabs) {
            // The world fills its GPU. The other renderer needs next to no memory there.
            Err(error) if matches!(error.cause(), Error::Limit(_)) => {}
            attached => return attached.map(|()| Box::new(renderer) as _),
        }
    }
    Ok(Box::new(SampledRenderer::new(Colouring::State, None)))
}
