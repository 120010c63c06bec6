//! How bright a block of cells is from afar. `view.wgsl` repeats this.
//!
//! The *tone* is the share of the way from the dead colour to the live one. It follows the density, so
//! that a region looks about as bright from afar as it does close up.

/// Below 1, because bright dots on a dark ground look brighter than their share of the area.
pub const EXPONENT: f32 = 0.6;

/// The least tone of a block, by how many of the four about a pixel have cells. A lone glider thus
/// stays in sight, and evenly spread ash gets no help.
pub const LEAST_TONES: [f32; 4] = [0.75, 0.45, 0.12, 0.08];

/// Blocks that are this full are bright enough by themselves.
pub const AMPLE: f32 = 0.16;

pub fn tone(share: f32) -> f32 {
    share.powf(EXPONENT)
}

/// The least tone of a pixel, given the shares of the four blocks about it.
#[inline]
pub fn least_tone(shares: [f32; 4]) -> f32 {
    let occupied = shares.iter().filter(|&&share| share > 0.0).count();
    let fullest = shares.into_iter().fold(0.0, f32::max);
    LEAST_TONES[occupied.max(1) - 1] * (1.0 - fullest / AMPLE).max(0.0)
}

/// Where a tone lies on [`super::palette::Palette::density_ramp`], from 0 to 1. The inner stops are the
/// tones 1/8, 1/4 and 1/2.
pub fn ramp_place(tone: f32) -> f32 {
    (if tone < 0.125 { 8.0 * tone } else { 4.0 + tone.log2() }) / 4.0
}

/// How much of the ramp's hue a view has: none at a pixel a cell, and all from eight cells a pixel.
pub fn hue_strength(pixels_a_cell: f64) -> f32 {
    (-pixels_a_cell.log2() / 3.0).clamp(0.0, 1.0) as f32
}
