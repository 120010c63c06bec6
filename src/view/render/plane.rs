//! The renderer for an unbounded world, whose cells move between a tree and grids.

use super::look::{Colouring, Look};
use super::renderer::{Image, Renderer};
use super::sampled::SampledRenderer;
use super::shader::ShaderRenderer;
use crate::engine::{CellReader, PlacedGrid};
use crate::gpu::Gpu;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Result};

/// From further off than this level, the shader would sum too many counts for each pixel.
const MAX_SHADER_LEVEL: u32 = 9;

/// Draws from the engine's textures while the cells are on a GPU, and otherwise from samples.
pub struct PlaneRenderer {
    sampled: SampledRenderer,
    /// Made when the cells are first on a GPU. It keeps its pipelines from one grid to the next.
    shader: Option<ShaderRenderer>,
    /// The device that shows the images.
    screen: Option<Gpu>,
    colouring: Colouring,
}

impl PlaneRenderer {
    pub fn new(screen: Option<&Gpu>) -> Self {
        let colouring = Colouring::State;
        let sampled = SampledRenderer::new(colouring, None);
        Self { sampled, shader: None, screen: screen.cloned(), colouring }
    }

    /// `None` if the shader cannot draw this view of the grid.
    fn draw_from_textures(
        &mut self,
        grid: PlacedGrid<'_>,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Option<Image>> {
        let is_in_reach = grid.locate(&camera.exactly_seen()).is_some();
        let slabs = grid.cells.gpu_textures();
        if slabs.is_empty() || !is_in_reach || camera.level() > MAX_SHADER_LEVEL {
            return Ok(None);
        }
        let shader = self
            .shader
            .get_or_insert_with(|| ShaderRenderer::new(&slabs[0].gpu, self.screen.as_ref()));
        if !shader.try_attach(&slabs)? {
            return Ok(None);
        }
        shader.draw_slabs(&slabs, grid.origin, revision, camera, look).map(Some)
    }

    /// Lets go of textures that the engine has given up, so that they are freed.
    fn release_unused_textures(&mut self, cells: &mut dyn CellReader) {
        let is_on_a_gpu =
            placed_grid(cells).is_some_and(|grid| !grid.cells.gpu_textures().is_empty());
        // Under birth on zero, the engine may only be hiding its grid while the background is alive.
        let may_be_hidden = cells.world().rule.births_on_zero();
        if let Some(shader) = &mut self.shader
            && !is_on_a_gpu
            && !may_be_hidden
        {
            shader.detach();
        }
    }
}

/// The grid that has the world's cells just now, if they are not in its tree.
fn placed_grid(cells: &mut dyn CellReader) -> Option<PlacedGrid<'_>> {
    cells.unbounded()?.placed_grid()
}

impl Renderer for PlaneRenderer {
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()> {
        self.colouring = colouring;
        self.sampled.set_colouring(cells, colouring)
    }

    fn ages(&self) -> Option<&Ages> {
        self.sampled.ages()
    }

    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        self.sampled.record(cells, generation, camera)
    }

    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        // The other colourings need a record that outlasts any one grid, so they are always sampled.
        if self.colouring == Colouring::State
            && let Some(grid) = placed_grid(cells)
        {
            let image = self.draw_from_textures(grid, revision, camera, look)?;
            if let Some(image) = image {
                return Ok(image);
            }
        }
        self.release_unused_textures(cells);
        self.sampled.draw(cells, revision, camera, look)
    }
}
