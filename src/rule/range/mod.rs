//! Range rules, which count cells up to 500 away: Larger than Life, and its generalisation to
//! lists of counts and other neighbourhoods, HROT (higher-range outer-totalistic).

mod catagolue;
mod parse;
mod shape;
mod sum;

use std::fmt;
use std::ops::RangeInclusive;

use crate::grid::Point;
pub(super) use parse::is_range_rule;
use shape::Shape;
pub use sum::{RangeSum, Term};

/// A list of counts, as sorted spans that do not touch.
type Counts = Vec<RangeInclusive<i64>>;

/// How a rule was written, and so how it is written again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Notation {
    LargerThanLife { counts_centre: bool },
    Hrot,
}

/// A rule that sums the cells within a range, and looks the sum up in two lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RangeRule {
    range: i32,
    states: u16,
    notation: Notation,
    survival: Counts,
    birth: Counts,
    shape: Shape,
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
        let counts_centre = self.notation == Notation::LargerThanLife { counts_centre: true };
        if (x, y) == (0, 0) {
            return self.shape.centre_weight(self.range, counts_centre);
        }
        self.shape.weight(self.range, x, y)
    }

    /// What a neighbour in this state adds to the count, before it is weighted.
    pub fn value(&self, state: u8) -> i32 {
        let multiplier = self.shape.multipliers().get(usize::from(state));
        multiplier.map_or((state == 1).into(), |&multiplier| multiplier.into())
    }

    pub fn is_born(&self, count: i64) -> bool {
        self.birth.iter().any(|span| span.contains(&count))
    }

    pub fn survives(&self, count: i64) -> bool {
        self.survival.iter().any(|span| span.contains(&count))
    }

    /// As [`Rule::lives_among_equals`](super::Rule::lives_among_equals).
    pub(super) fn lives_among_equals(&self, state: u8) -> bool {
        let value = i64::from(self.value(state));
        let count = if value == 0 { 0 } else { value * self.weights().sum::<i64>() };
        if state == 0 { self.is_born(count) } else { self.survives(count) }
    }

    pub(super) fn is_hexagonal(&self) -> bool {
        self.shape.is_hexagonal()
    }

    /// Whether the neighbourhood is the same when it is turned or reflected.
    pub(super) fn is_isotropic(&self) -> bool {
        self.is_unchanged_by(|Point { x, y }| Point { x: y, y: x })
            && self.is_unchanged_by(|Point { x, y }| Point { x: -x, y })
    }

    /// Whether each offset has the same weight as its image.
    pub(super) fn is_unchanged_by(&self, map: impl Fn(Point) -> Point) -> bool {
        self.offsets().all(|(x, y)| {
            let image = map(Point { x: x.into(), y: y.into() });
            self.weight(x, y) == self.weight(image.x as i32, image.y as i32)
        })
    }

    fn offsets(&self) -> impl Iterator<Item = (i32, i32)> {
        let span = -self.range..=self.range;
        span.clone().flat_map(move |y| span.clone().map(move |x| (x, y)))
    }

    fn weights(&self) -> impl Iterator<Item = i64> {
        self.offsets().map(|(x, y)| self.weight(x, y).into())
    }
}

impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { range, states, shape, .. } = self;
        let list = |counts: &Counts| {
            let spans = counts.iter().map(|span| match (self.notation, span.start(), span.end()) {
                (Notation::LargerThanLife { .. }, low, high) => format!("{low}..{high}"),
                (Notation::Hrot, low, high) if low == high => low.to_string(),
                (Notation::Hrot, low, high) => format!("{low}-{high}"),
            });
            spans.collect::<Vec<_>>().join(",")
        };
        let lists = format!("S{},B{}", list(&self.survival), list(&self.birth));
        match self.notation {
            Notation::LargerThanLife { counts_centre } => {
                let (states, centre) =
                    (if *states == 2 { 0 } else { *states }, u8::from(counts_centre));
                write!(f, "R{range},C{states},M{centre},{lists},N{shape}")
            }
            Notation::Hrot if *shape == Shape::MOORE => write!(f, "R{range},C{states},{lists}"),
            Notation::Hrot => write!(f, "R{range},C{states},{lists},N{shape}"),
        }
    }
}
