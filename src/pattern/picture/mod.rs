//! Reads a PNG as a pattern: by its mark if teralife drew it, and otherwise a pixel a cell.

mod mark;
mod pixels;

use std::collections::BTreeMap;
use std::io::{BufRead, Seek};

use super::{Canvas, Header};
use crate::Result;
use crate::grid::Point;
use crate::rule::Legend;
pub use mark::Mark;
use pixels::{Colour, PngPixels, WideColour, narrowed};

pub const MAGIC: &[u8] = b"\x89PNG";

const BLACK: WideColour = Some([0; 3]);

#[derive(Debug)]
pub struct Picture {
    /// Its frame is the cells' width and height.
    pub header: Header,
    /// The state of every cell, in reading order.
    states: Vec<u8>,
}

impl Picture {
    /// The legend is for a picture that has no mark.
    pub fn read(
        bytes: impl BufRead + Seek,
        legend: Option<&Legend>,
        max_pixels: u64,
    ) -> Result<Self> {
        let (pixels, mark) = PngPixels::read(bytes, Mark::KEYWORD, max_pixels)?;
        let Some(mark) = mark else { return Ok(Self::of_pixels(&pixels, legend)) };
        let colour_at = |x, y| narrowed(pixels.colour_at(x, y));
        let (header, states) =
            Mark::parse(&mark)?.read([pixels.width, pixels.height], colour_at)?;
        Ok(Self { header, states })
    }

    /// A pixel in one of the legend's colours is in that state. Any other is alive if it is at least
    /// half as far from the background as the farthest colour is.
    fn of_pixels(pixels: &PngPixels, legend: Option<&Legend>) -> Self {
        let background = background(pixels);
        let farthest =
            pixels.colours().map(|colour| distance(colour, background)).fold(1, u32::max);
        let legend_states = legend.map(states_by_colour).unwrap_or_default();
        let state_of = |colour| match legend_states.get(&narrowed(colour)) {
            Some(&state) => state,
            None => u8::from(2 * distance(colour, background) >= farthest),
        };
        let dead = match narrowed(background) {
            Some([red, green, blue]) => format!("colours near #{red:02x}{green:02x}{blue:02x}"),
            None => "transparent pixels".into(),
        };
        let header = Header {
            frame: [pixels.width.into(), pixels.height.into()],
            notes: vec![format!("each pixel is a cell, and {dead} are dead")],
            ..Header::default()
        };
        Self { header, states: pixels.colours().map(state_of).collect() }
    }

    pub fn paint(&self, canvas: &mut dyn Canvas) -> Result<()> {
        let [width, _] = self.header.frame;
        for (y, row) in (0..).zip(self.states.chunks(width as usize)) {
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

/// The state of each of a legend's colours. A colour that several states share is the lowest's.
fn states_by_colour(legend: &Legend) -> BTreeMap<Colour, u8> {
    let mut states = BTreeMap::new();
    for (&colour, state) in legend.colours.iter().zip(1..=u8::MAX) {
        states.entry(Some(colour)).or_insert(state);
    }
    states
}

/// How unlike the background a colour is. Transparency is never unlike it, and all colours are
/// equally unlike a transparent one.
fn distance(colour: WideColour, background: WideColour) -> u32 {
    match (colour, background) {
        (None, _) => 0,
        (Some(_), None) => 1,
        (Some(colour), Some(background)) => {
            (0..3).map(|at| u32::from(colour[at].abs_diff(background[at]))).sum()
        }
    }
}

/// The colour of dead cells: that of three quarters of the border, or else transparency, or else
/// the lightest colour.
fn background(pixels: &PngPixels) -> WideColour {
    // An array of 0 and 1 that was saved as a picture looks black all over, but its ones are alive.
    let one = pixels.darkest_grey();
    if pixels.colours().all(|colour| colour == BLACK || colour == one) {
        return BLACK;
    }
    let mut border = border_colours(pixels);
    border.sort_unstable();
    let mut equal_colours = border.chunk_by(PartialEq::eq);
    if let Some(usual) = equal_colours.find(|equal| 4 * equal.len() >= 3 * border.len()) {
        return usual[0];
    }
    let lightness =
        |colour: &WideColour| colour.map_or(u32::MAX, |rgb| rgb.map(u32::from).iter().sum());
    pixels.colours().max_by_key(lightness).flatten()
}

fn border_colours(pixels: &PngPixels) -> Vec<WideColour> {
    let (width, height) = (pixels.width as usize, pixels.height as usize);
    let is_on_border = |index: usize| {
        let (x, y) = (index % width, index / width);
        x == 0 || x == width - 1 || y == 0 || y == height - 1
    };
    let on_border = pixels.colours().enumerate().filter(|&(index, _)| is_on_border(index));
    on_border.map(|(_, colour)| colour).collect()
}
