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
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
        if u64::from(width) * u64::from(height) > max_pixels {
            return Err(Error::Limit(format!(
                "the picture is {width}x{height}, and the limit is {} pixels",
                format::grouped(max_pixels)
            )));
        }
        let mut reader = decoder.read_info().map_err(damaged)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let channels = reader.next_frame(&mut samples).map_err(damaged)?.color_type.samples();
        let Some(chunk) =
            reader.info().utf8_text.iter().find(|chunk| chunk.keyword == Mark::KEYWORD)
        else {
            let pixels = samples.chunks_exact(channels).map(colour);
            return Ok(Self::of_pixels(pixels, [width, height], legend));
        };
        let colour_at = |x: u32, y: u32| {
            let index = y as usize * width as usize + x as usize;
            colour(&samples[index * channels..][..channels])
        };
        let mark = Mark::parse(&chunk.get_text().map_err(damaged)?)?;
        let (header, states) = mark.read([width, height], colour_at)?;
        Ok(Self { header, states })
    }

    /// A pixel in one of the legend's colours is in that state. Any other is alive if it is at least
    /// half as far from the background as the farthest colour is.
    fn of_pixels(
        pixels: impl Iterator<Item = Colour> + Clone,
        [width, height]: [u32; 2],
        legend: Option<&Legend>,
    ) -> Self {
        let background = background(pixels.clone(), width as usize, height as usize);
        let distance = |colour: Colour| match (colour, background) {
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
            known.get(&colour).copied().unwrap_or_else(|| (2 * distance(colour) >= farthest).into())
        };
        let dead = background.map_or("transparent pixels".into(), |[red, green, blue]| {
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

fn colour(samples: &[u8]) -> Colour {
    match *samples {
        [grey] | [grey, 128..=255] => Some([grey; 3]),
        [red, green, blue] | [red, green, blue, 128..=255] => Some([red, green, blue]),
        _ => None,
    }
}

/// The colour of three quarters of the border. If there is none, it is transparency or else the
/// lightest colour.
fn background(pixels: impl Iterator<Item = Colour> + Clone, width: usize, height: usize) -> Colour {
    let is_on_border = |at: usize| {
        [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width))
    };
    let mut border = Vec::from_iter(
        pixels.clone().enumerate().filter(|&(at, _)| is_on_border(at)).map(|(_, colour)| colour),
    );
    border.sort_unstable();
    let lightness =
        |colour: &Colour| colour.map_or(u32::MAX, |rgb| rgb.map(u32::from).iter().sum());
    let usual = border.chunk_by(PartialEq::eq).find(|equal| 4 * equal.len() >= 3 * border.len());
    usual.map(|equal| equal[0]).or_else(|| pixels.max_by_key(lightness)).flatten()
}
