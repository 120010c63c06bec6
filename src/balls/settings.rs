//! The settings of a simulation of balls.

use std::fmt;
use std::str::FromStr;

use crate::grid::Size;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// What two balls do when they meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collisions {
    /// A ball is mirrored about the contact, and keeps its own speed
    #[default]
    KeepSpeed,
    /// Mass is proportional to area, and energy and momentum are conserved
    Elastic,
}

impl Collisions {
    /// The name that `--collisions` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::KeepSpeed => "keep-speed",
            Self::Elastic => "elastic",
        }
    }
}

/// A closed range of numbers, from 0 up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: f64,
    pub most: f64,
}

impl Span {
    /// Interpolates linearly: 0 gives `least`, and 1 gives `most`.
    pub fn at(self, share: f64) -> f64 {
        self.least + share * (self.most - self.least)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.least == self.most {
            write!(f, "{}", self.least)
        } else {
            write!(f, "{}..{}", self.least, self.most)
        }
    }
}

/// Reads `15..30`, or one number.
impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        match (least.trim().parse::<f64>(), most.trim().parse::<f64>()) {
            (Ok(least @ 0.0..), Ok(most)) if least <= most && most.is_finite() => {
                Ok(Self { least, most })
            }
            _ => refuse!("write a number from 0 up, or a range from low to high such as 15..30"),
        }
    }
}

/// What the user chooses. Nothing is checked until the balls are placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BallSettings {
    pub count: u64,
    /// Of the box, in pixels.
    pub size: Size,
    pub radius: Span,
    /// At the start, in pixels a step.
    pub speed: Span,
    pub collisions: Collisions,
    pub seed: u64,
}

impl Default for BallSettings {
    fn default() -> Self {
        Self {
            count: 10,
            size: Size::new(800, 400).expect("a sound size"),
            radius: Span { least: 15.0, most: 30.0 },
            speed: Span { least: 0.5, most: 2.5 },
            collisions: Collisions::default(),
            seed: fastrand::u32(..).into(),
        }
    }
}

impl BallSettings {
    pub const MAX_COUNT: u64 = 5_000_000;
    const MAX_SIDE: u32 = 1 << 20;
    const MIN_RADIUS: f64 = 0.1;
    /// The greatest radius, and the greatest speed, as multiples of the least radius.
    const MAX_RATIO: f64 = 1000.0;

    /// Validates the settings, except for whether the balls all fit.
    pub(super) fn check(&self) -> Result<()> {
        let Self { count, size, radius, speed, .. } = *self;
        let shorter_side = size.width().min(size.height());
        let longer_side = size.width().max(size.height());
        if count == 0 {
            refuse!("there must be at least one ball");
        }
        if longer_side > Self::MAX_SIDE {
            return Err(Error::Limit(format!(
                "a {size} box is past the limit of {} pixels a side",
                format::grouped(Self::MAX_SIDE.into())
            )));
        }
        if radius.least < Self::MIN_RADIUS {
            return Err(Error::Limit(format!(
                "a radius of {} is below the limit of {}",
                radius.least,
                Self::MIN_RADIUS
            )));
        }
        if 2.0 * radius.most > shorter_side.into() {
            refuse!(
                "a ball of radius {} is larger than the {size} box, so 0 would fit; use a radius of at most {}",
                radius.most,
                f64::from(shorter_side) / 2.0
            );
        }
        if radius.most.max(speed.most) > Self::MAX_RATIO * radius.least {
            return Err(Error::Limit(format!(
                "radii and speeds are limited to {} times the least radius",
                Self::MAX_RATIO
            )));
        }
        Ok(())
    }
}
