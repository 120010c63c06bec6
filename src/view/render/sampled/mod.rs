//! The renderer for any engine. It samples the cells or the blocks in view, and colours the pixels on
//! the CPU, as `view.wgsl` does on a GPU.
//!
//! Whatever depends on a pixel's column alone, or on its row alone, is worked out once, in `axis`. The
//! loop over the pixels, in `pixel`, then only looks up colours and mixes them.

mod axis;
mod heat_map;
mod painter;
mod pixel;
mod ramps;

use super::look::{Colouring, HeatUpdate, Look, copy_dimming};
use super::renderer::{Image, Renderer};
use crate::engine::CellReader;
use crate::grid::Blocks;
use crate::grid::quadtree::Squares;
use crate::simulation::Revision;
use crate::util::threads::prelude::*;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::view::sampler::ViewSampler;
use crate::{Count, Result};
use axis::PixelAxis;
use heat_map::CpuHeatMap;
use painter::{Past, RgbaPainter};
use pixel::{BlockOrigin, PixelShading};
use ramps::Ramps;

pub struct SampledRenderer {
    colouring: Colouring,
    /// Only while the colouring needs ages, and the view is small enough for them.
    ages: Option<Ages>,
    /// Only while colouring by activity.
    heat_map: Option<CpuHeatMap>,
    /// The generation that the heat map last recorded.
    heat_generation: Option<Count>,
}

impl Renderer for SampledRenderer {
    fn set_colouring(&mut self, _: &mut dyn CellReader, colouring: Colouring) -> Result<()> {
        *self = Self::new(colouring, self.ages.take().filter(|_| colouring.needs_ages()));
        Ok(())
    }

    fn ages(&self) -> Option<&Ages> {
        self.ages.as_ref()
    }

    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        match self.colouring {
            Colouring::State => Ok(()),
            Colouring::Age | Colouring::Trails => self.record_ages(cells, generation, camera),
            Colouring::Activity => self.record_heat(cells, generation, camera),
        }
    }

    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        _: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        self.pixels(cells, camera, look).map(Image::Pixels)
    }
}

impl SampledRenderer {
    /// It goes on from `ages`, which may be another renderer's.
    pub fn new(colouring: Colouring, ages: Option<Ages>) -> Self {
        Self { colouring, ages, heat_map: None, heat_generation: None }
    }

    fn record_ages(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        if !self.colouring.tracks_ages_in(camera) {
            self.ages = None;
            return Ok(());
        }
        self.ages.get_or_insert_default().record(cells, generation, camera.seen())
    }

    fn record_heat(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        match HeatUpdate::for_generation(generation, self.heat_generation.as_ref()) {
            HeatUpdate::Skip => return Ok(()),
            HeatUpdate::Restart => self.heat_map = None,
            HeatUpdate::Continue => {}
        }
        let earlier = self.heat_map.take();
        self.heat_map = Some(CpuHeatMap::after(earlier, cells, &squares_in_view(camera))?);
        self.heat_generation = Some(generation.clone());
        Ok(())
    }

    fn past(&self) -> Past<'_> {
        match (&self.ages, self.colouring) {
            (Some(ages), Colouring::Age) => Past::Ages(ages),
            (Some(ages), Colouring::Trails) => Past::Trails(ages),
            _ => Past::Unknown,
        }
    }

    /// What the camera sees, in reading order. Each pixel is the bytes red, green, blue and 255.
    pub fn pixels(
        &self,
        cells: &mut dyn CellReader,
        camera: &Camera,
        look: &Look,
    ) -> Result<Vec<u32>> {
        let world = cells.world();
        let ramps = Ramps::new(look, world.rule, camera);
        let painter = RgbaPainter::new(&ramps, self.past());
        let sampler = ViewSampler { painter, wraps: false, inverted: look.inverted };
        let squares = squares_in_view(camera);

        let [columns, rows] = [0, 1].map(|axis| match world.space.grid() {
            Some(grid) => PixelAxis::on_a_grid(camera, axis, grid),
            None => PixelAxis::unbounded(camera, axis, &squares),
        });
        let sample = match world.space.grid() {
            Some(grid) => {
                let blocks = Blocks::over(grid.size.rect(), 1 << camera.level());
                sampler.sample_ranges(cells, blocks, &columns.blocks, &rows.blocks)?
            }
            None => sampler.sample_squares(cells, &squares)?,
        };
        let origin = match squares.rect().corner.near() {
            Some(corner) if world.is_unbounded() => BlockOrigin::Sample(corner),
            _ => BlockOrigin::Grid(world.space.rect().corner()),
        };
        let shading = PixelShading {
            sample: &sample,
            ramps: &ramps,
            past: self.past(),
            heats: self.heat_map.as_ref().and_then(|map| map.seen_in(&squares)),
            origin,
            level: camera.level(),
            copy_dimming: copy_dimming(camera),
            grid_opacity: look.grid_opacity(camera),
            exposure: look.exposure,
        };

        let mut pixels = vec![0; columns.lines.len() * rows.lines.len()];
        pixels.par_chunks_mut(columns.lines.len()).zip(&rows.lines).for_each(|(pixels, row)| {
            for (pixel, column) in pixels.iter_mut().zip(&columns.lines) {
                *pixel = shading.pixel(column, row).0;
            }
        });
        Ok(pixels)
    }
}

/// An unbounded world's blocks that are in view, and those next to them, which pixels blend with.
fn squares_in_view(camera: &Camera) -> Squares {
    Squares::over(&camera.exactly_seen(), camera.level()).grown()
}
