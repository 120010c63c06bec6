//! A range rule as it is written, and what it says of each cell.

use std::fmt;
use std::ops::RangeInclusive;

use super::shape::RangeShape;
use crate::grid::Point;

/// A list of counts, as sorted spans that do not touch.
pub(super) type Counts = Vec<RangeInclusive<i64>>;

/// How a rule was written, and so how it is written again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum RangeNotation {
    /// As in `R5,C0,M1,S34..58,B34..45,NM`, where `M1` says that the centre counts.
    LargerThanLife { counts_centre: bool },
    /// As in `R2,C2,S6-9,B7-8`.
    Hrot,
}

/// A rule that sums the cells within a range, and looks that *count* up in two lists. Each cell adds
/// the value of its state times the weight of its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RangeRule {
    /// From 1 to 500.
    pub(super) range: i32,
    /// From 2 to 256.
    pub(super) states: u16,
    pub(super) notation: RangeNotation,
    pub(super) survival: Counts,
    pub(super) birth: Counts,
    pub(super) shape: RangeShape,
}

impl RangeRule {
    /// How far the neighbourhood reaches along each axis.
    pub fn range(&self) -> u32 {
        self.range.unsigned_abs()
    }

    pub fn states(&self) -> u16 {
        self.states
    }

    /// The weight of the cell at this offset from the centre: 0 if it is not a neighbour.
    pub fn weight(&self, x: i32, y: i32) -> i32 {
        let counts_centre = self.notation == RangeNotation::LargerThanLife { counts_centre: true };
        if (x, y) == (0, 0) {
            return self.shape.centre_weight(self.range, counts_centre);
        }
        self.shape.weight(self.range, x, y)
    }

    /// What a neighbour in this state adds to the count, before it is weighted.
    pub fn value(&self, state: u8) -> i32 {
        match self.shape.multipliers().get(usize::from(state)) {
            Some(&multiplier) => multiplier.into(),
            None => (state == 1).into(),
        }
    }

    pub fn is_born(&self, count: i64) -> bool {
        self.birth.iter().any(|span| span.contains(&count))
    }

    pub fn survives(&self, count: i64) -> bool {
        self.survival.iter().any(|span| span.contains(&count))
    }

    /// Whether a cell is born or survives when it and all its neighbours are in one state.
    pub fn lives_among_equals(&self, state: u8) -> bool {
        let value = i64::from(self.value(state));
        let count = if value == 0 { 0 } else { value * self.weights().sum::<i64>() };
        if state == 0 { self.is_born(count) } else { self.survives(count) }
    }

    pub fn is_hexagonal(&self) -> bool {
        self.shape.is_hexagonal()
    }

    /// Whether the neighbourhood is the same when it is turned or reflected.
    pub fn is_isotropic(&self) -> bool {
        // Every turn and reflection is made of these two.
        let across_diagonal = |Point { x, y }| Point { x: y, y: x };
        let left_to_right = |Point { x, y }| Point { x: -x, y };
        self.is_unchanged_by(across_diagonal) && self.is_unchanged_by(left_to_right)
    }

    /// Whether each offset has the same weight as its image.
    pub fn is_unchanged_by(&self, map: impl Fn(Point) -> Point) -> bool {
        self.offsets().all(|(x, y)| {
            let image = map(Point { x: x.into(), y: y.into() });
            self.weight(x, y) == self.weight(image.x as i32, image.y as i32)
        })
    }

    /// Every offset within the range, in reading order.
    pub(super) fn offsets(&self) -> impl Iterator<Item = (i32, i32)> {
        let span = -self.range..=self.range;
        span.clone().flat_map(move |y| span.clone().map(move |x| (x, y)))
    }

    pub(super) fn weights(&self) -> impl Iterator<Item = i64> {
        self.offsets().map(|(x, y)| self.weight(x, y).into())
    }
}

impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { range, states, shape, .. } = self;
        let list = |counts: &Counts| {
            let spans = counts.iter().map(|span| match (self.notation, span.start(), span.end()) {
                (RangeNotation::LargerThanLife { .. }, low, high) => format!("{low}..{high}"),
                (RangeNotation::Hrot, low, high) if low == high => low.to_string(),
                (RangeNotation::Hrot, low, high) => format!("{low}-{high}"),
            });
            spans.collect::<Vec<_>>().join(",")
        };
        let lists = format!("S{},B{}", list(&self.survival), list(&self.birth));
        match self.notation {
            RangeNotation::LargerThanLife { counts_centre } => {
                // This notation writes two states as `C0`.
                let states = if *states == 2 { 0 } else { *states };
                let centre = u8::from(counts_centre);
                write!(f, "R{range},C{states},M{centre},{lists},N{shape}")
            }
            RangeNotation::Hrot if *shape == RangeShape::MOORE => {
                write!(f, "R{range},C{states},{lists}")
            }
            RangeNotation::Hrot => write!(f, "R{range},C{states},{lists},N{shape}"),
        }
    }
}
