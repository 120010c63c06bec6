//! The renderer for any engine. It asks for the cells or the blocks in view, and colours the pixels
//! on the CPU, as `view.wgsl` does on a GPU.

mod activity;
mod axis;
mod colours;
mod sample;

use super::renderer::{Update, copy_dimming};
use super::{Colouring, Image, Look, Renderer};
use crate::engine::CellReader;
use crate::grid::{Point, Rect};
use crate::simulation::Revision;
use crate::util::threads::prelude::*;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Result};
use activity::Activity;
use axis::{Axis, PixelLine, squares_in_view};
use colours::{Colours, Rgba};
use sample::{Past, Sample};

pub struct SampledRenderer {
    colouring: Colouring,
    /// The generation that was last recorded.
    generation: Option<Count>,
    ages: Option<Ages>,
    activity: Option<Activity>,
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
        match self.colouring.update(self.generation.as_ref(), generation) {
            _ if self.colouring.tracks_ages_in(camera) => {
                self.ages.get_or_insert_default().record(cells, generation, camera.seen())?
            }
            _ if self.colouring.needs_ages() => self.ages = None,
            Update::Skip => return Ok(()),
            update => {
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
        self.pixels(cells, camera, look).map(Image::Pixels)
    }
}

impl SampledRenderer {
    /// It may go on from another renderer's ages.
    pub fn new(colouring: Colouring, ages: Option<Ages>) -> Self {
        Self { colouring, generation: None, ages, activity: None }
    }

    /// As in [`Image::Pixels`].
    pub fn pixels(
        &self,
        cells: &mut dyn CellReader,
        camera: &Camera,
        look: &Look,
    ) -> Result<Vec<u32>> {
        let (world, squares) = (cells.world(), squares_in_view(camera));
        let colours = Colours::new(look, world.rule, camera);
        let past = match (&self.ages, self.colouring) {
            (Some(ages), Colouring::Age) => Past::Ages(ages),
            (Some(ages), Colouring::Trails) => Past::Trails(ages),
            _ => Past::Unknown,
        };
        let axes = [0, 1].map(|axis| match world.space.grid() {
            Some(grid) => Axis::new(camera, grid, axis),
            None => Axis::on_the_plane(camera, axis, &squares),
        });
        let sample = match (world.space.grid(), camera.level()) {
            (Some(grid), 0) => Sample::cells(cells, grid.size, &axes, &colours, past)?,
            (Some(grid), level) => Sample::blocks(cells, grid.size, &axes, level, look.inverted)?,
            (None, _) => Sample::of_plane(cells, &squares, &colours, past)?,
        };
        let activity_offset =
            self.activity.as_ref().and_then(|activity| activity.offset_of(&squares));
        let shading = PixelShading {
            sample: &sample,
            colours: &colours,
            past,
            activity: self
                .activity
                .as_ref()
                .filter(|_| !world.is_unbounded() || activity_offset.is_some()),
            activity_offset,
            plane_corner: squares.rect().corner.near().filter(|_| world.is_unbounded()),
            grid: world.space.rect(),
            copy_dimming: copy_dimming(camera),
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
        Ok(pixels)
    }
}

/// All that a pixel's colour depends on.
struct PixelShading<'a> {
    sample: &'a Sample,
    colours: &'a Colours,
    past: Past<'a>,
    activity: Option<&'a Activity>,
    /// On the plane, as [`Activity::offset_of`].
    activity_offset: Option<[u32; 2]>,
    /// On the plane, the corner of the sample.
    plane_corner: Option<Point>,
    grid: Rect,
    copy_dimming: f32,
    level: u32,
    grid_opacity: f32,
}

impl PixelShading<'_> {
    #[inline]
    fn pixel(&self, column: &PixelLine, row: &PixelLine) -> Rgba {
        let colours = self.colours;
        if !(column.is_on_grid && row.is_on_grid) {
            return colours.outside;
        }
        let mut colour = match self.sample {
            Sample::Cells(cells) => {
                self.with_grid_line(cells.at(column.block, row.block), column, row)
            }
            Sample::Blocks(shares) => self.by_density(shares.tone(column, row), column, row),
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
            colour = colour.mix(colours.outside, self.copy_dimming);
        }
        colour
    }

    #[inline]
    fn with_grid_line(&self, colour: Rgba, column: &PixelLine, row: &PixelLine) -> Rgba {
        let strength = column.grid_line.max(row.grid_line);
        if strength * self.grid_opacity == 0.0 {
            return colour;
        }
        colour.mix(self.colours.dead.mix(self.colours.lines, strength), self.grid_opacity)
    }

    #[inline]
    fn by_density(&self, tone: f32, column: &PixelLine, row: &PixelLine) -> Rgba {
        let (colours, level) = (self.colours, self.level);
        let corner = || {
            let [x, y] = [column.cell, row.cell].map(i64::from);
            match self.plane_corner {
                Some(first) => Point { x: first.x + (x << level), y: first.y + (y << level) },
                None => Point {
                    x: self.grid.left + (x >> level << level),
                    y: self.grid.top + (y >> level << level),
                },
            }
        };
        match self.past {
            Past::Ages(ages) if tone > 0.0 => match ages.mean(corner(), 1 << level) {
                Some(age) => {
                    colours.dead.mix(colours.by_age(Ages::share(age)), (1.5 * tone).min(1.0))
                }
                None => colours.dead.mix(colours.alive, 0.5 * tone),
            },
            Past::Trails(ages) => {
                colours.by_trail(ages.trail(corner(), 1 << level).sqrt()).mix(colours.alive, tone)
            }
            _ => colours.by_density(tone),
        }
    }
}
