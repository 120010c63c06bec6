//! What a picture shows and how, and the painting of it.

use std::io::Write;
use std::path::Path;

use super::raster::Raster;
use super::scale::Scale;
use super::shades::{Shading, states_of_shades};
use crate::engine::CellReader;
use crate::grid::quadtree::Squares;
use crate::grid::{BigRect, Blocks, Rect, Space};
use crate::pattern::Mark;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::remedy::Remedy;
use crate::view::density::Exposure;
use crate::view::palette::{Palette, Shade};
use crate::view::sampler::PixelBlocks;
use crate::{Error, Result, Simulation};

/// The longest side of a picture, in pixels.
const MAX_SIDE: u64 = 1 << 17;
/// A picture is sampled in bands of about this many blocks, so that a large one takes little memory.
const BLOCKS_A_BAND: u32 = 1 << 22;
/// Cells of fewer pixels than this get no grid lines.
const LEAST_PIXELS_FOR_LINES: usize = 4;

/// How pictures look.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// `None` for a scale that suits the region.
    pub scale: Option<Scale>,
    pub palette: Palette,
    /// Whether there are grid lines, where cells are large enough.
    pub grid: bool,
    pub exposure: Exposure,
}

/// Some blocks of a world, and how to draw them.
///
/// This holds no `Camera`, whose blocks are a power of two in size and whose zoom is limited. A picture
/// of a grid may have any whole number of cells to a pixel, and up to 256 pixels to a cell.
#[derive(Clone, Debug)]
pub struct PictureSpec {
    /// In an unbounded world, their side may be more than `scale.cells` can hold.
    blocks: PixelBlocks,
    pub scale: Scale,
    style: Style,
}

impl PictureSpec {
    /// The most pixels along a still when no scale is asked for.
    pub const STILL_SIDE: u32 = 2048;
    /// The most pixels along an animation's frame when no scale is asked for.
    pub const FRAME_SIDE: u32 = 640;

    /// A single picture of a rectangle.
    pub fn still(space: Space, rect: impl Into<BigRect>, style: Style) -> Result<Self> {
        Self::new(space, &rect.into(), style, Self::STILL_SIDE)
    }

    /// The frames of an animation of a rectangle.
    pub fn frame(space: Space, rect: impl Into<BigRect>, style: Style) -> Result<Self> {
        Self::new(space, &rect.into(), style, Self::FRAME_SIDE)
    }

    /// A picture of all a world's cells that is at most `side` pixels long, give or take one.
    pub fn thumbnail(simulation: &mut Simulation, palette: Palette, side: u32) -> Result<Self> {
        let bounds = simulation.reader().bounds()?.unwrap_or(Rect::centred(1, 1).into());
        let exposure = Exposure::suiting(simulation)?;
        let style = Style { scale: None, palette, grid: false, exposure };
        Self::new(simulation.world().space, &bounds, style, side)
    }

    /// If the style has no scale, the picture gets the largest at which it is within `fitted_side`.
    fn new(space: Space, rect: &BigRect, style: Style, fitted_side: u32) -> Result<Self> {
        let (scale, level) = match style.scale {
            Some(scale) => (scale, scale.cells.ilog2()),
            None => scale_and_level_to_fit(rect, fitted_side),
        };
        let blocks = match rect.near() {
            Some(rect) if !space.is_unbounded() => {
                PixelBlocks::Grid(Blocks::over(rect, scale.cells))
            }
            _ if scale.cells.is_power_of_two() => {
                PixelBlocks::Unbounded(Squares::over(rect, level))
            }
            _ => refuse!(
                "on the plane, a pixel is a power of two cells across, such as 1/{}",
                scale.cells.next_power_of_two()
            ),
        };
        let width = u64::from(blocks.across()) * u64::from(scale.pixels);
        let height = u64::from(blocks.down()) * u64::from(scale.pixels);
        if width.max(height) > MAX_SIDE {
            let cause = format!(
                "a picture of {width}x{height} pixels is past the limit of {MAX_SIDE} a side"
            );
            return Err(Error::Limit(cause).with_remedy(Remedy::SmallerPicture));
        }
        Ok(Self { blocks, scale, style })
    }

    pub fn raster(&self, rule: Rule) -> Raster {
        let size = [self.blocks.across(), self.blocks.down()].map(|side| side * self.scale.pixels);
        let table = self.style.palette.for_rule(rule).table();
        // A picture of single cells says which colour is which state, so it can be read as a pattern.
        let mark = if self.scale.cells == 1 {
            let colours =
                states_of_shades(rule).map(|(shade, state)| (table[usize::from(shade.0)], state));
            Mark::of_cells(size, self.scale.pixels, colours.collect(), rule)
        } else {
            Mark::WITHOUT_CELLS
        };
        Raster { size, table: Some(table), mark }
    }

    /// Writes a byte for each pixel, in reading order.
    fn paint(&self, world: &mut dyn CellReader, out: &mut dyn Write) -> Result<()> {
        let shading = Shading { ages: None, wraps: true, exposure: self.style.exposure };
        let across = self.blocks.across();
        let down = self.blocks.down();
        let band_rows = (BLOCKS_A_BAND / across).max(1);
        for top in (0..down).step_by(band_rows as usize) {
            let band = self.blocks.band(top, band_rows.min(down - top));
            for shades in shading.sample(world, &band)?.chunks(across as usize) {
                self.paint_row_of_blocks(shades, out)?;
            }
        }
        Ok(())
    }

    /// Writes each block as a square of pixels. Any grid lines take its top row and its left column.
    fn paint_row_of_blocks(&self, shades: &[Shade], out: &mut dyn Write) -> Result<()> {
        let side = self.scale.pixels as usize;
        let line_width = usize::from(self.style.grid && side >= LEAST_PIXELS_FOR_LINES);
        let mut row = vec![Shade::LINE; side * shades.len()];
        for _ in 0..line_width {
            out.write_all(bytemuck::cast_slice(&row))?;
        }
        for (pixels, &shade) in row.chunks_mut(side).zip(shades) {
            pixels[line_width..].fill(shade);
        }
        for _ in line_width..side {
            out.write_all(bytemuck::cast_slice(&row))?;
        }
        Ok(())
    }

    /// A byte for each pixel, in reading order, which is an index into the raster's table.
    pub fn pixels(&self, world: &mut dyn CellReader) -> Result<Vec<u8>> {
        let mut pixels = Vec::new();
        self.paint(world, &mut pixels)?;
        Ok(pixels)
    }

    pub fn write_png(&self, world: &mut dyn CellReader, out: &mut dyn Write) -> Result<()> {
        self.raster(world.world().rule).write_png(out, |pixels| self.paint(world, pixels))
    }

    /// Writes a PNG file.
    pub fn save(&self, world: &mut dyn CellReader, path: &Path) -> Result<()> {
        files::replace(path, |out| self.write_png(world, out))
    }
}

/// The largest scale at which a rectangle is at most `max_pixels` long, and the base-2 logarithm of its
/// cells a pixel. Past 2^31 cells a pixel, only the logarithm is right.
fn scale_and_level_to_fit(rect: &BigRect, max_pixels: u32) -> (Scale, u32) {
    let side = rect.longer_side();
    let level = ((&side - 1u8) / max_pixels).bits() as u32;
    let pixels = match u32::try_from(side) {
        Ok(side) => (max_pixels / side).clamp(1, Scale::MAX_FITTED_PIXELS),
        Err(_) => 1,
    };
    (Scale { pixels, cells: 1 << level.min(u32::BITS - 1) }, level)
}
