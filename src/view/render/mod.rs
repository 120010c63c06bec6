//! Draws a world for the window, in full colour.
//!
//! | renderer | for |
//! |---|---|
//! | `shader` | a grid on a GPU |
//! | `sampled` | any other grid, and ages and trails on all |
//! | `plane` | an unbounded world. It uses whichever of those two suits the cells just now |

mod look;
mod plane;
mod renderer;
mod sampled;
mod shader;

#[cfg(test)]
mod tests;

use crate::Result;
use crate::engine::CellReader;
use crate::gpu::Gpu;
pub use look::{Colouring, Look};
use plane::PlaneRenderer;
pub use renderer::{Image, Renderer};
pub use sampled::SampledRenderer;
#[cfg(test)]
pub use shader::sources;
pub use shader::{ShaderRenderer, TARGET_FORMAT};

/// The renderer that suits a world's engine. `screen` is the device that shows its images.
pub fn renderer_for(cells: &dyn CellReader, screen: Option<&Gpu>) -> Result<Box<dyn Renderer>> {
    if cells.world().is_unbounded() {
        return Ok(Box::new(PlaneRenderer::new(screen)));
    }
    let slabs = cells.gpu_textures();
    if let Some(first) = slabs.first() {
        let mut renderer = ShaderRenderer::new(&first.gpu, screen);
        if renderer.try_attach(&slabs)? {
            return Ok(Box::new(renderer));
        }
    }
    Ok(Box::new(SampledRenderer::new(Colouring::State, None)))
}
