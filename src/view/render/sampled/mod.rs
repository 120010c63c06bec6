//! The renderer for any engine. It asks for the cells or the blocks in view, and colours the pixels
//! on the CPU, as `view.wgsl` does on a GPU.

mod activity;
mod axis;
mod colours;
mod sample;

use rayon::prelude::*;

use super::renderer::Update;
use super::{Colouring, Image, Look, Renderer};
use crate::engine::CellReader;
use crate::grid::{Point, Rect};
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Result};
use activity::Activity;
use axis::{Axis, Line, squares_in_view};
use colours::{Colours, Rgba};
use sample::Sample;

#[derive(Default)]
pub struct SampledRenderer {
    colouring: Colouring,
    /// The generation that was last recorded.
    generation: Option<Count>,
    ages: Option<Ages>,
    activity: Option<Activity>,
}

impl Renderer for SampledRenderer {
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()> {
        *self = Self::default();
        if !cells.world().is_plane() {
            colouring.check(cells.world().size)?;
        }
        self.colouring = colouring;
        Ok(())
    }

    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()> {
        let update = self.colouring.update(self.generation.as_ref(), generation);
        match (update, self.colouring) {
            (Update::Skip, _) => return Ok(()),
            (_, Colouring::Age) => {
                let world = cells.world();
                let view = if world.is_plane() { camera.seen() } else { world.size.rect() };
                match world.is_plane() && camera.level() > 0 {
                    true => self.ages = None,
                    false => self.ages.get_or_insert_default().record(cells, generation, view)?,
                }
            }
            _ => {
                let earlier = self.activity.take().filter(|_| update == Update::Continue);
                self.activity = Some(Activity::after(earlier, cells, &squares_in_view(camera))?);
            }
        }
        self.generation = Some(generation.clone());
        Ok(())
    }

    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        _: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image> {
        let (world, squares) = (cells.world(), squares_in_view(camera));
        let (colours, ages) = (Colours::new(look, world.rule), self.ages.as_ref());
        let axes = [0, 1].map(|axis| match world.is_plane() {
            true => Axis::on_the_plane(camera, axis, &squares),
            false => Axis::new(camera, axis),
        });
        let sample = match (cells.plane(), camera.level()) {
            (Some(tree), _) => Sample::of_plane(tree, &squares, &colours, ages),
            (None, 0) => Sample::cells(cells, &axes, &colours, ages)?,
            (None, level) => Sample::blocks(cells, &axes, level, look.inverted)?,
        };
        let activity_offset =
            self.activity.as_ref().and_then(|activity| activity.offset_of(&squares));
        let shading = Shading {
            sample: &sample,
            colours: &colours,
            ages: ages.filter(|_| !world.is_plane()),
            activity: self
                .activity
                .as_ref()
                .filter(|_| !world.is_plane() || activity_offset.is_some()),
            activity_offset,
            grid: cells.world().size.rect(),
            level: camera.level(),
            grid_opacity: look.grid_opacity(camera),
        };
        let [columns, rows] = axes.each_ref().map(|axis| &axis.lines);
        let mut pixels = vec![0; columns.len() * rows.len()];
        pixels.par_chunks_mut(columns.len()).zip(rows).for_each(|(pixels, row)| {
            pixels
                .iter_mut()
                .zip(columns)
                .for_each(|(pixel, column)| *pixel = shading.pixel(column, row).0);
        });
        Ok(Image::Pixels(pixels))
    }
}

/// All that a pixel's colour depends on.
struct Shading<'a> {
    sample: &'a Sample,
    colours: &'a Colours,
    ages: Option<&'a Ages>,
    activity: Option<&'a Activity>,
    /// On the plane, as [`Activity::offset_of`].
    activity_offset: Option<[u32; 2]>,
    grid: Rect,
    level: u32,
    grid_opacity: f32,
}

impl Shading<'_> {
    #[inline]
    fn pixel(&self, column: &Line, row: &Line) -> Rgba {
        let colours = self.colours;
        if !(column.is_on_grid && row.is_on_grid) {
            return colours.outside;
        }
        let mut colour = match self.sample {
            Sample::Cells(cells) => {
                self.with_grid_line(cells.at(column.block, row.block), column, row)
            }
            Sample::Blocks(shares) => self.by_density(shares.brightness(column, row), column, row),
        };
        if let Some(activity) = self.activity {
            let heat = match self.activity_offset {
                Some([x, y]) => {
                    activity.heat_of_square([column.cell + x, row.cell + y], self.level)
                }
                None => activity.heat([column.cell, row.cell], self.level),
            };
            colour = colours.by_activity(colour, heat, self.level);
        }
        if column.is_on_seam || row.is_on_seam {
            colour = colour.mix(colours.lines, 0.6);
        }
        if column.is_in_a_copy || row.is_in_a_copy {
            colour = colour.mix(colours.outside, 0.75);
        }
        colour
    }

    #[inline]
    fn with_grid_line(&self, colour: Rgba, column: &Line, row: &Line) -> Rgba {
        let strength = column.grid_line.max(row.grid_line);
        if strength * self.grid_opacity == 0.0 {
            return colour;
        }
        colour.mix(self.colours.dead.mix(self.colours.lines, strength), self.grid_opacity)
    }

    #[inline]
    fn by_density(&self, brightness: f32, column: &Line, row: &Line) -> Rgba {
        let (colours, colour) = (self.colours, self.colours.by_density(brightness));
        let Some(ages) = self.ages.filter(|_| brightness > 0.0) else { return colour };
        let at = Point {
            x: self.grid.left + i64::from(column.cell),
            y: self.grid.top + i64::from(row.cell),
        };
        let nearby = Rect::new(at, 1, 1).grown(1).points().filter_map(|at| ages.of(at));
        match nearby.fold((0.0, 0u8), |(sum, count), age| (sum + Ages::share(age), count + 1)) {
            (_, 0) => colours.dead.mix(colour, 0.5),
            (sum, count) => colours
                .dead
                .mix(colours.by_age(sum / f32::from(count)), (2.0 * brightness).min(1.0)),
        }
    }
}
