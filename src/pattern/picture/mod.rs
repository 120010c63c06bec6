//! Reads a PNG as a pattern: by its mark if teralife drew it, and otherwise a pixel a cell.

mod mark;

use std::collections::BTreeMap;
use std::io::{BufRead, Seek};

use super::{Canvas, Header};
use crate::grid::Point;
use crate::rule::Legend;
use crate::util::format;
use crate::{Error, Result};
pub use mark::Mark;

pub const MAGIC: &[u8] = b"\x89PNG";

/// Red, green and blue, or `None` where it is transparent.
type Colour = Option<[u8; 3]>;

/// A [`Colour`] with 16 bits a sample. The colours of a 16-bit picture may differ in their low bits alone.
type WideColour = Option<[u16; 3]>;

const BLACK: WideColour = Some([0; 3]);

#[derive(Debug)]
pub struct Picture {
    pub header: Header,
    /// In reading order.
    states: Vec<u8>,
}

impl Picture {
    /// The legend is for a picture that has no mark.
    pub fn read(
        bytes: impl BufRead + Seek,
        legend: Option<&Legend>,
        max_pixels: u64,
    ) -> Result<Self> {
        let damaged = |error: png::DecodingError| {
            Error::Input(format!(
                "the PNG cannot be read ({})",
                format::printable(&error.to_string())
            ))
        };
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
        let Some(chunk) =
            reader.info().utf8_text.iter().find(|chunk| chunk.keyword == Mark::KEYWORD)
        else {
            let pixels = samples.chunks_exact(pixel_bytes).map(|pixel| colour(pixel, sample_bytes));
            let one = if sample_bytes == 2 { Some([1; 3]) } else { widened([1; 3]) };
            // An array of 0 and 1 that was saved as a picture is black all over, but its ones are alive.
            let is_an_array = pixels.clone().all(|pixel| pixel == BLACK || pixel == one);
            let background = match is_an_array {
                true => BLACK,
                false => background(pixels.clone(), width as usize, height as usize),
            };
            return Ok(Self::of_pixels(pixels, [width, height], background, legend));
        };
        let colour_at = |x: u32, y: u32| {
            let index = y as usize * width as usize + x as usize;
            narrowed(colour(&samples[index * pixel_bytes..][..pixel_bytes], sample_bytes))
        };
        let mark = Mark::parse(&chunk.get_text().map_err(damaged)?)?;
        let (header, states) = mark.read([width, height], colour_at)?;
        Ok(Self { header, states })
    }

    /// A pixel in one of the legend's colours is in that state. Any other is alive if it is at least
    /// half as far from the background as the farthest colour is.
    fn of_pixels(
        pixels: impl Iterator<Item = WideColour> + Clone,
        [width, height]: [u32; 2],
        background: WideColour,
        legend: Option<&Legend>,
    ) -> Self {
        let distance = |colour: WideColour| match (colour, background) {
            (None, _) => 0,
            (Some(_), None) => 1,
            (Some(colour), Some(background)) => {
                (0..3).map(|at| u32::from(colour[at].abs_diff(background[at]))).sum()
            }
        };
        let farthest = pixels.clone().map(distance).fold(1, u32::max);
        let known =
            legend.into_iter().flat_map(|legend| legend.colours.iter().zip(1..=u8::MAX).rev());
        let known: BTreeMap<Colour, u8> =
            known.map(|(&colour, state)| (Some(colour), state)).collect();
        let state = |colour| {
            let state = known.get(&narrowed(colour)).copied();
            state.unwrap_or_else(|| (2 * distance(colour) >= farthest).into())
        };
        let dead = narrowed(background)
            .map_or("transparent pixels".into(), |[red, green, blue]| {
                format!("colours near #{red:02x}{green:02x}{blue:02x}")
            });
        let header = Header {
            frame: [width.into(), height.into()],
            notes: vec![format!("each pixel is a cell, and {dead} are dead")],
            ..Header::default()
        };
        Self { header, states: pixels.map(state).collect() }
    }

    pub fn paint(&self, canvas: &mut dyn Canvas) -> Result<()> {
        for (y, row) in (0..).zip(self.states.chunks(self.header.frame[0] as usize)) {
            let mut x = 0;
            for run in row.chunk_by(PartialEq::eq) {
                if run[0] != 0 {
                    canvas.run(Point { x, y }, run.len() as i64, run[0])?;
                }
                x += run.len() as i64;
            }
        }
        Ok(())
    }
}

/// A pixel's colour. Its samples have one byte each, or two with the high one first.
fn colour(pixel: &[u8], sample_bytes: usize) -> WideColour {
    // One byte is widened by repeating it.
    let sample = |index: usize| {
        u16::from_be_bytes([pixel[index * sample_bytes], pixel[(index + 1) * sample_bytes - 1]])
    };
    let channels = pixel.len() / sample_bytes;
    let has_alpha = matches!(channels, 2 | 4);
    if has_alpha && sample(channels - 1) <= u16::MAX / 2 {
        return None;
    }
    Some(if channels < 3 { [sample(0); 3] } else { [0, 1, 2].map(sample) })
}

fn widened(colour: [u8; 3]) -> WideColour {
    Some(colour.map(|sample| u16::from_be_bytes([sample; 2])))
}

fn narrowed(colour: WideColour) -> Colour {
    colour.map(|samples| samples.map(|sample| sample.to_be_bytes()[0]))
}

/// The colour of three quarters of the border. If there is none, it is transparency or else the
/// lightest colour.
fn background(
    pixels: impl Iterator<Item = WideColour> + Clone,
    width: usize,
    height: usize,
) -> WideColour {
    let is_on_border = |at: usize| {
        [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width))
    };
    let mut border = Vec::from_iter(
        pixels.clone().enumerate().filter(|&(at, _)| is_on_border(at)).map(|(_, colour)| colour),
    );
    border.sort_unstable();
    let lightness =
        |colour: &WideColour| colour.map_or(u32::MAX, |rgb| rgb.map(u32::from).iter().sum());
    let usual = border.chunk_by(PartialEq::eq).find(|equal| 4 * equal.len() >= 3 * border.len());
    usual.map(|equal| equal[0]).or_else(|| pixels.max_by_key(lightness)).flatten()
}
