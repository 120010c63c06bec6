//! The pixels of a PNG, whatever its depth and channels.

use std::io::{BufRead, Seek};

use crate::util::format;
use crate::{Error, Result};

/// Red, green and blue, or `None` where it is transparent.
pub type Colour = Option<[u8; 3]>;

/// A [`Colour`] with 16 bits a sample. The colours of a 16-bit picture may differ in their low bits alone.
pub type WideColour = Option<[u16; 3]>;

pub struct PngPixels {
    pub width: u32,
    pub height: u32,
    /// The pixels in reading order. Each is grey, or red, green and blue, and perhaps then alpha.
    samples: Vec<u8>,
    /// 1, or 2 with the high byte first.
    sample_bytes: usize,
    pixel_bytes: usize,
}

impl PngPixels {
    /// Decodes a PNG. Also returns its text with this keyword, if it has any.
    pub fn read(
        bytes: impl BufRead + Seek,
        keyword: &str,
        max_pixels: u64,
    ) -> Result<(Self, Option<String>)> {
        let mut decoder = png::Decoder::new(bytes);
        decoder.set_transformations(png::Transformations::EXPAND);
        let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
        if u64::from(width) * u64::from(height) > max_pixels {
            return Err(Error::Limit(format!(
                "the picture is {width}x{height}, and the limit is {} pixels",
                format::grouped(max_pixels)
            )));
        }
        let mut reader = decoder.read_info().map_err(damaged)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut samples).map_err(damaged)?;
        let sample_bytes = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
        let pixel_bytes = frame.color_type.samples() * sample_bytes;

        let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == keyword);
        let text = chunk.map(|chunk| chunk.get_text()).transpose().map_err(damaged)?;
        Ok((Self { width, height, samples, sample_bytes, pixel_bytes }, text))
    }

    /// Every pixel's colour, in reading order.
    pub fn colours(&self) -> impl Iterator<Item = WideColour> {
        self.samples.chunks_exact(self.pixel_bytes).map(|pixel| self.colour_of(pixel))
    }

    pub fn colour_at(&self, x: u32, y: u32) -> WideColour {
        let index = y as usize * self.width as usize + x as usize;
        self.colour_of(&self.samples[index * self.pixel_bytes..][..self.pixel_bytes])
    }

    /// The darkest grey but black that the picture's depth has.
    pub fn darkest_grey(&self) -> WideColour {
        let sample = if self.sample_bytes == 2 { [0, 1] } else { [1, 1] };
        Some([u16::from_be_bytes(sample); 3])
    }

    /// A pixel that is at least half transparent has no colour.
    fn colour_of(&self, pixel: &[u8]) -> WideColour {
        let bytes = self.sample_bytes;
        // One byte is widened by repeating it.
        let sample = |index: usize| {
            u16::from_be_bytes([pixel[index * bytes], pixel[(index + 1) * bytes - 1]])
        };
        let channels = pixel.len() / bytes;
        let has_alpha = matches!(channels, 2 | 4);
        if has_alpha && sample(channels - 1) <= u16::MAX / 2 {
            return None;
        }
        Some(if channels < 3 { [sample(0); 3] } else { [0, 1, 2].map(sample) })
    }
}

pub fn narrowed(colour: WideColour) -> Colour {
    colour.map(|samples| samples.map(|sample| sample.to_be_bytes()[0]))
}

fn damaged(error: png::DecodingError) -> Error {
    Error::Input(format!("the PNG cannot be read ({})", format::printable(&error.to_string())))
}
