//! The speeds that a user can choose for a watched world.
//!
//! A run goes in *steps* of any number of generations, and a numbered *setting* says how fast those
//! come. The first settings are the rates in [`SPEEDS`], and the next is flat out. On the plane,
//! HashLife's speed has no bound, so there the settings from flat out on take one *leap* for each
//! frame, of a power of two steps. At the very last, the leaps grow.

use std::fmt;
use std::ops::RangeInclusive;

use crate::Count;

/// The generations of a long step, until another number is chosen.
pub const DEFAULT_LONG_STEP: u64 = 16;
/// The paced settings, in steps a second.
pub const SPEEDS: [u32; 12] = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000, 3000, 10_000];
/// On the plane, the settings from flat out on take leaps of 2 to these powers.
pub(super) const EXPONENTS: [u32; 13] = [10, 12, 14, 16, 18, 20, 24, 28, 32, 40, 48, 64, 128];

#[derive(Clone, Debug, PartialEq)]
pub struct Speed {
    /// A number in [`Speed::settings`].
    pub setting: usize,
    /// The generations of a step. It is never 0.
    pub step: Count,
}

/// 30 generations a second.
impl Default for Speed {
    fn default() -> Self {
        Self { setting: 5, step: 1.into() }
    }
}

impl Speed {
    pub const FLAT_OUT: usize = SPEEDS.len();
    /// The setting at which each frame has a step: 60 a second.
    const STEP_A_FRAME: usize = 6;

    /// The settings, slowest first, as numbers for a slider.
    pub fn settings(is_plane: bool) -> RangeInclusive<usize> {
        0..=Self::FLAT_OUT + if is_plane { EXPONENTS.len() } else { 0 }
    }

    /// Whether the world is shown only after whole leaps, and not after every step.
    pub fn leaps(&self) -> bool {
        self.setting > Self::FLAT_OUT
    }

    /// The generations of a long step: a leap's or a step's, unless that would be just one.
    pub fn long_step(&self) -> Option<Count> {
        let generations = Count(&self.step.0 << self.exponent().unwrap_or(0));
        (!generations.is_one()).then_some(generations)
    }

    /// The power of two of its leaps, if it takes leaps that do not grow.
    fn exponent(&self) -> Option<u32> {
        self.leaps().then(|| EXPONENTS.get(self.setting - Self::FLAT_OUT).copied())?
    }

    /// This speed with another step. Leaps would hide that step, so they give way to a step a frame.
    pub fn with_step(&self, step: Count) -> Self {
        Self { setting: if self.leaps() { Self::STEP_A_FRAME } else { self.setting }, step }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_by_one = self.step.is_one();
        match (SPEEDS.get(self.setting), self.exponent()) {
            (Some(rate), _) if is_by_one => write!(f, "{rate} gen/s"),
            (Some(1), _) => f.write_str("1 step/s"),
            (Some(rate), _) => write!(f, "{rate} steps/s"),
            (None, Some(exponent)) if is_by_one => write!(f, "steps of 2^{exponent}"),
            (None, Some(exponent)) => write!(f, "2^{exponent} steps at once"),
            (None, None) if self.leaps() => f.write_str("growing steps"),
            (None, None) => f.write_str("flat out"),
        }
    }
}
