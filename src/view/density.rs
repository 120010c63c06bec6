//! How bright a block of cells is from afar. `view.wgsl` repeats this.
//!
//! A block's *share* is the part of its cells that are not dead. Its *tone* is how far its colour is
//! from the dead colour, at 0, to the live one, at 1. The tone follows the share, so that a region looks
//! about as bright from afar as it does close up.

/// Below 1, because bright dots on a dark ground look brighter than their share of the area.
pub const EXPONENT: f32 = 0.6;

/// The least tone of a pixel when one, two, three or all of the four blocks about it have cells. A lone
/// glider thus stays in sight, and evenly spread ash gets next to no help.
pub const LEAST_TONES: [f32; 4] = [0.75, 0.45, 0.12, 0.08];

/// Blocks with this share are bright enough by themselves. The least tone fades to 0 towards it.
pub const AMPLE_SHARE: f32 = 0.16;

/// The least tone of a block that is [lit](Exposure::Lit).
pub const LIT_TONE: f32 = 0.85;

/// How bright the blocks that have few cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// They are dim, unless they stand alone. That shows the texture of a soup.
    ByDensity,
    /// Every block that has a cell is bright. That shows the lines of a sparse pattern.
    Lit,
}

/// A view takes on the hue of the ramp of densities over this many halvings of its scale.
const HALVINGS_TO_FULL_HUE: f64 = 3.0;

pub fn tone(share: f32) -> f32 {
    share.powf(EXPONENT)
}

/// The least tone of a pixel, given the shares of the four blocks about it.
#[inline]
pub fn least_tone(shares: [f32; 4]) -> f32 {
    let occupied = shares.iter().filter(|&&share| share > 0.0).count();
    let fullest = shares.into_iter().fold(0.0, larger);
    let help_needed = larger(1.0 - fullest / AMPLE_SHARE, 0.0);
    LEAST_TONES[occupied.max(1) - 1] * help_needed
}

/// `f32::max` for numbers that are never NaN. In a browser, that is a call to a library.
#[inline]
pub fn larger(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// Where a tone lies on a palette's ramp of densities, from 0 to 1.
///
/// The ramp's five stops, numbered 0 to 4, are at the tones 0, 1/8, 1/4, 1/2 and 1. So it is linear up
/// to the first stop, and from there each doubling of the tone is one stop further.
pub fn ramp_place(tone: f32) -> f32 {
    let stop = if tone < 0.125 { 8.0 * tone } else { 4.0 + tone.log2() };
    stop / 4.0
}

/// How much of the ramp's hue a view has: none at a pixel a cell, and all from eight cells a pixel.
pub fn hue_strength(pixels_a_cell: f64) -> f32 {
    let halvings = -pixels_a_cell.log2();
    (halvings / HALVINGS_TO_FULL_HUE).clamp(0.0, 1.0) as f32
}
