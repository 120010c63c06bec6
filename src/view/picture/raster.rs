//! The form of a picture's pixels, the formats of picture files, and the writing of a still PNG.

use std::io::{self, Write};
use std::path::Path;

use crate::Result;
use crate::pattern::Mark;
use crate::view::palette::Colour;

/// The most compressed bytes in one of a PNG's chunks of pixels.
const PNG_CHUNK_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Png,
    Gif,
}

impl PictureFormat {
    /// The format that a file's extension selects.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "png" | "apng" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// The form of a picture's pixels, which come in reading order.
#[derive(Clone, Debug)]
pub struct Raster {
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// With a table, a pixel is one byte, an index into it. Without, it is three: red, green and blue.
    pub table: Option<Vec<Colour>>,
    /// What a PNG says of its cells.
    pub mark: Mark,
}

impl Raster {
    pub(super) fn png_encoder<W: Write>(&self, out: W) -> io::Result<png::Encoder<'_, W>> {
        let [width, height] = self.size;
        let mut encoder = png::Encoder::new(out, width, height);
        match &self.table {
            Some(table) => {
                encoder.set_color(png::ColorType::Indexed);
                encoder.set_palette(table.as_flattened());
                // A filter stores the differences between pixels, which mean nothing for indices.
                encoder.set_filter(png::Filter::NoFilter);
            }
            None => encoder.set_color(png::ColorType::Rgb),
        }
        encoder.add_itxt_chunk(Mark::KEYWORD.into(), serde_json::to_string(&self.mark)?)?;
        Ok(encoder)
    }

    /// Writes a PNG of the pixels that `paint` streams.
    pub fn write_png(
        &self,
        out: &mut dyn Write,
        paint: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut writer = self.png_encoder(out)?.write_header().map_err(io::Error::from)?;
        let mut pixels =
            writer.stream_writer_with_size(PNG_CHUNK_BYTES).map_err(io::Error::from)?;
        paint(&mut pixels)?;
        pixels.finish().map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    }
}
