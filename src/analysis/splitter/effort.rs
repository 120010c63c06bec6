//! How hard the splitter tries before it calls some cells leftovers.

use crate::grid::Rect;

#[derive(Clone, Copy)]
pub struct SplitEffort {
    /// The most passes of the small plane that a group is stepped for. An object of period p has
    /// its shape again after p passes at the latest, so every period up to this number is found.
    pub passes: u64,
    /// A group that does not repeat is tried together with the groups within each of these
    /// distances in turn.
    pub distances: &'static [i64],
    /// If the pattern is a part of a larger one, the area in which it is sure to be whole. A
    /// leftover group that reaches outside this may have been cut, and is ignored.
    pub uncut: Option<Rect>,
}

impl SplitEffort {
    pub const LEAST_PASSES: u64 = 32;
    /// The longest period that is sure to be found with any effort.
    pub const MOST_PASSES: u64 = 4096;

    /// Enough for nearly all ash.
    pub const QUICK: Self = Self { passes: Self::LEAST_PASSES, distances: &[4, 8], uncut: None };

    /// An effort that finds objects whose parts are far apart, and every period up to `longest` or
    /// [`Self::MOST_PASSES`].
    pub fn for_periods_to(longest: u64) -> Self {
        let passes = longest.clamp(Self::LEAST_PASSES, Self::MOST_PASSES);
        Self { passes, distances: &[4, 8, 16, 32, 128], uncut: None }
    }
}
