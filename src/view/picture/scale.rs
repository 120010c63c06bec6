//! How large cells are in a picture.

use std::str::FromStr;

use crate::util::error::refuse;
use crate::{Error, Result};

/// A decimal that is within this share of a scale is taken to mean that scale, as 0.333 means 1/3.
const TOLERANCE: f64 = 0.005;

/// A ratio of pixels to cells. One of the two is 1, and neither is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub pixels: u32,
    pub cells: u32,
}

impl Scale {
    const MAX_PIXELS: u32 = 256;
    /// The most pixels a cell when no scale is asked for.
    pub const MAX_FITTED_PIXELS: u32 = 16;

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
        // A part that is no number is read as 0, which gives a ratio that is near no scale.
        let number = |part: &str| part.trim().parse().unwrap_or(0.0);
        let ratio = number(pixels) / number(cells);
        let scale = Self::near(ratio);
        let error = ratio * f64::from(scale.cells) / f64::from(scale.pixels) - 1.0;
        if error.abs() < TOLERANCE {
            return Ok(scale);
        }
        refuse!(
            "a scale is whole pixels a cell, from 1 to {}, or one pixel for whole cells, such as 1/16",
            Self::MAX_PIXELS
        )
    }
}
