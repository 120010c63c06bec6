//! A region of a world at a scale, as rows of pixels.

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use super::{Raster, Shading};
use crate::engine::CellReader;
use crate::grid::quadtree::Squares;
use crate::grid::{BigRect, Blocks, Rect, Space};
use crate::pattern::Mark;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::remedy::Remedy;
use crate::view::palette::{Palette, Shade};
use crate::{Error, Result};

/// A ratio of pixels to cells. One of the two is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub pixels: u32,
    pub cells: u32,
}

impl Scale {
    const MAX_PIXELS: u32 = 256;
    /// The most pixels a cell when no scale is asked for.
    pub const MAX_FITTED_PIXELS: u32 = 16;

    /// The largest scale at which a rectangle is at most `pixels` long, and the base-2 logarithm of
    /// its cells a pixel.
    fn to_fit(rect: &BigRect, pixels: u32) -> (Self, u32) {
        let side = rect.longer_side();
        let level = ((&side - 1u8) / pixels).bits() as u32;
        let pixels =
            u32::try_from(side).map_or(1, |side| (pixels / side).clamp(1, Self::MAX_FITTED_PIXELS));
        (Self { pixels, cells: 1 << level.min(31) }, level)
    }

    /// The scale that is nearest to `pixels` pixels a cell.
    pub fn near(pixels: f64) -> Self {
        Self {
            pixels: (pixels.round() as u32).clamp(1, Self::MAX_PIXELS),
            cells: (pixels.recip().round() as u32).max(1),
        }
    }
}

/// Reads `4`, `1/16` or `0.25`.
impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (pixels, cells) = text.split_once(['/', ':']).unwrap_or((text, "1"));
        let ratio = pixels.trim().parse().unwrap_or(0.0) / cells.trim().parse().unwrap_or(0.0);
        let scale = Self::near(ratio);
        if (ratio * f64::from(scale.cells) / f64::from(scale.pixels) - 1.0).abs() < 0.005 {
            return Ok(scale);
        }
        refuse!(
            "a scale is whole pixels a cell, from 1 to {}, or one pixel for whole cells, such as 1/16",
            Self::MAX_PIXELS
        )
    }
}

/// How pictures look.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// `None` for one that suits the region.
    pub scale: Option<Scale>,
    pub palette: Palette,
    /// Whether there are grid lines, from four pixels a cell.
    pub grid: bool,
}

/// What a picture shows, and how.
#[derive(Clone, Debug)]
pub struct Shot {
    region: Region,
    pub scale: Scale,
    style: Style,
}

#[derive(Clone, Debug)]
enum Region {
    Grid(Rect),
    /// Their side may be past what a [`Scale`] can say.
    Plane(Squares),
}

impl Shot {
    const MAX_SIDE: u64 = 1 << 17;
    /// The pixels that are held at once.
    const BAND: u32 = 1 << 22;
    /// The most pixels along a still, and along a frame, when no scale is asked for.
    pub const STILL_SIDE: u32 = 2048;
    pub const FRAME_SIDE: u32 = 640;

    pub fn still(space: Space, rect: impl Into<BigRect>, style: Style) -> Result<Self> {
        Self::new(space, &rect.into(), style, Self::STILL_SIDE)
    }

    /// Frames are smaller than stills, unless a scale is given.
    pub fn frame(space: Space, rect: impl Into<BigRect>, style: Style) -> Result<Self> {
        Self::new(space, &rect.into(), style, Self::FRAME_SIDE)
    }

    /// Of all a world's cells, and at most `side` pixels long, give or take one.
    pub fn thumbnail(cells: &mut dyn CellReader, palette: Palette, side: u32) -> Result<Self> {
        let bounds = cells.bounds()?.unwrap_or(Rect::centred(1, 1).into());
        Self::new(cells.world().space, &bounds, Style { scale: None, palette, grid: false }, side)
    }

    fn new(space: Space, rect: &BigRect, style: Style, usual_side: u32) -> Result<Self> {
        let (fitting_scale, fitting_level) = Scale::to_fit(rect, usual_side);
        let scale = style.scale.unwrap_or(fitting_scale);
        let region = match rect.near().filter(|_| !space.is_unbounded()) {
            Some(rect) => Region::Grid(rect),
            None if !scale.cells.is_power_of_two() => refuse!(
                "on the plane, a pixel is a power of two cells across, such as 1/{}",
                scale.cells.next_power_of_two()
            ),
            None => Region::Plane(Squares::over(
                rect,
                style.scale.map_or(fitting_level, |scale| scale.cells.ilog2()),
            )),
        };
        let shot = Self { region, scale, style };
        let [width, height] =
            shot.blocks().map(|blocks| u64::from(blocks) * u64::from(scale.pixels));
        if width.max(height) > Self::MAX_SIDE {
            return Err(Error::Limit(format!(
                "a picture of {width}x{height} pixels is past the limit of {} a side",
                Self::MAX_SIDE
            ))
            .with_remedy(Remedy::SmallerPicture));
        }
        Ok(shot)
    }

    /// The blocks of cells across and down.
    fn blocks(&self) -> [u32; 2] {
        match &self.region {
            Region::Grid(rect) => {
                let blocks = Blocks::over(*rect, self.scale.cells);
                [blocks.across, blocks.down]
            }
            Region::Plane(squares) => [squares.across, squares.down],
        }
    }

    pub fn raster(&self, rule: Rule) -> Raster {
        let size = self.blocks().map(|blocks| blocks * self.scale.pixels);
        let table = self.style.palette.for_rule(rule).table();
        let colours = Shading::states_of_shades(rule)
            .map(|(shade, state)| (table[usize::from(shade.0)], state));
        let mark = match self.scale.cells {
            1 => Mark::of_cells(size, self.scale.pixels, colours.collect(), rule),
            _ => Mark::WITHOUT_CELLS,
        };
        Raster { size, table: Some(table), mark }
    }

    /// The shades of so many rows of blocks, from row `top` on.
    fn sample(&self, engine: &mut dyn CellReader, top: u32, rows: u32) -> Result<Vec<Shade>> {
        let shading = Shading { ages: None, wraps: true };
        match &self.region {
            Region::Plane(squares) => shading.sample_plane(engine, &squares.rows(top, rows)),
            Region::Grid(rect) => {
                let [top, height] =
                    [top, rows].map(|blocks| i64::from(blocks) * i64::from(self.scale.cells));
                let band =
                    Rect { top: rect.top + top, height: height.min(rect.height - top), ..*rect };
                shading.sample(engine, Blocks::over(band, self.scale.cells))
            }
        }
    }

    /// Writes the pixels, a band at a time.
    pub fn paint(&self, engine: &mut dyn CellReader, out: &mut dyn Write) -> Result<()> {
        let ([across, down], zoom) = (self.blocks(), self.scale.pixels as usize);
        let (has_lines, rows) = (self.style.grid && zoom >= 4, (Self::BAND / across).max(1));
        for top in (0..down).step_by(rows as usize) {
            for shades in self.sample(engine, top, rows.min(down - top))?.chunks(across as usize) {
                let mut row = vec![Shade::LINE; zoom * shades.len()];
                if has_lines {
                    out.write_all(bytemuck::cast_slice(&row))?;
                }
                row.chunks_mut(zoom)
                    .zip(shades)
                    .for_each(|(pixels, &shade)| pixels[has_lines.into()..].fill(shade));
                (has_lines.into()..zoom)
                    .try_for_each(|_| out.write_all(bytemuck::cast_slice(&row)))?;
            }
        }
        Ok(())
    }

    pub fn pixels(&self, engine: &mut dyn CellReader) -> Result<Vec<u8>> {
        let mut pixels = Vec::new();
        self.paint(engine, &mut pixels).map(|()| pixels)
    }

    pub fn write_png(&self, engine: &mut dyn CellReader, out: &mut dyn Write) -> Result<()> {
        self.raster(engine.world().rule).write_png(out, |pixels| self.paint(engine, pixels))
    }

    pub fn save(&self, engine: &mut dyn CellReader, path: &Path) -> Result<()> {
        files::replace(path, |out| self.write_png(engine, out))
    }
}
