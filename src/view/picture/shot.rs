//! A region of a world at a scale, as rows of pixels.

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use super::{Raster, Shading};
use crate::engine::CellReader;
use crate::grid::{Blocks, Rect};
use crate::util::atomic_file;
use crate::util::error::refuse;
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

    /// The largest scale, up to 16 pixels a cell, at which a rectangle is at most `pixels` long.
    fn to_fit(rect: Rect, pixels: u32) -> Self {
        let side = rect.width.max(rect.height) as u32;
        Self {
            pixels: (pixels / side).clamp(1, 16),
            cells: side.div_ceil(pixels).next_power_of_two(),
        }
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
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    rect: Rect,
    pub scale: Scale,
    style: Style,
}

impl Shot {
    const MAX_SIDE: u64 = 1 << 17;
    /// The pixels that are held at once.
    const BAND: u32 = 1 << 22;

    pub fn still(rect: Rect, style: Style) -> Result<Self> {
        Self::new(rect, style, 2048)
    }

    /// Frames are smaller than stills, unless a scale is given.
    pub fn frame(rect: Rect, style: Style) -> Result<Self> {
        Self::new(rect, style, 640)
    }

    fn new(rect: Rect, style: Style, usual_side: u32) -> Result<Self> {
        let scale = style.scale.unwrap_or_else(|| Scale::to_fit(rect, usual_side));
        let [width, height] = [rect.width, rect.height]
            .map(|cells| (cells as u64 * u64::from(scale.pixels)).div_ceil(scale.cells.into()));
        if width.max(height) > Self::MAX_SIDE {
            return Err(Error::Limit(format!(
                "a picture of {width}x{height} pixels is past the limit of {} a side",
                Self::MAX_SIDE
            ))
            .with_remedy(Remedy::SmallerPicture));
        }
        Ok(Self { rect, scale, style })
    }

    pub fn raster(&self) -> Raster {
        let blocks = Blocks::over(self.rect, self.scale.cells);
        let size = [blocks.across, blocks.down].map(|blocks| blocks * self.scale.pixels);
        Raster { size, table: Some(self.style.palette.table()) }
    }

    /// Writes the pixels, a band at a time.
    pub fn paint(&self, engine: &mut dyn CellReader, out: &mut dyn Write) -> Result<()> {
        let (all, zoom) = (Blocks::over(self.rect, self.scale.cells), self.scale.pixels as usize);
        let has_lines = self.style.grid && zoom >= 4;
        let shading = Shading { ages: None, wraps: true };
        let rows = i64::from((Self::BAND / all.across).max(1)) * i64::from(all.side);
        for band in self.rect.bands_of(rows) {
            let shades = shading.sample(engine, Blocks::over(band, all.side))?;
            for shades in shades.chunks(all.across as usize) {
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
        self.raster().write_png(out, |pixels| self.paint(engine, pixels))
    }

    pub fn save(&self, engine: &mut dyn CellReader, path: &Path) -> Result<()> {
        atomic_file::replace(path, |out| self.write_png(engine, out))
    }
}
