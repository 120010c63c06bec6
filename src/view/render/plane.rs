//! The renderer for an unbounded world, whose cells move between a tree and grids.

use super::shader::ShaderRenderer;
use super::{Colouring, Image, Look, Renderer, SampledRenderer};
use crate::engine::{CellReader, PlacedGrid};
use crate::gpu::Gpu;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// From further off than this level, the shader would sum too many counts for each pixel.
const MAX_SHADER_LEVEL: u32 = 9;

/// Draws from the engine's textures while the cells are on a GPU, and otherwise from samples.
pub struct PlaneRenderer {
    sampled: SampledRenderer,
    shader: Option<ShaderRenderer>,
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
        match shader.attach(&slabs) {
            // The grid fills its GPU. Samples need next to no memory there.
            Err(error) if matches!(error.cause(), Error::Limit(_)) => Ok(None),
            attached => attached
                .and_then(|()| shader.draw_slabs(&slabs, grid.origin, revision, camera, look))
                .map(Some),
        }
    }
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
        // The other colourings need a record that outlasts any one grid.
        if self.colouring == Colouring::State
            && let Some(grid) = cells.unbounded().and_then(|world| world.placed_grid())
            && let Some(image) = self.draw_from_textures(grid, revision, camera, look)?
        {
            return Ok(image);
        }
        // Textures that the engine has given up must be freed. Under birth on zero it may only be
        // hiding them while the background is alive.
        let is_on_a_gpu = cells
            .unbounded()
            .and_then(|world| world.placed_grid())
            .is_some_and(|grid| !grid.cells.gpu_textures().is_empty());
        if !is_on_a_gpu && !cells.world().rule.births_on_zero() {
            self.shader.iter_mut().for_each(ShaderRenderer::detach);
        }
        self.sampled.draw(cells, revision, camera, look)
    }
}
