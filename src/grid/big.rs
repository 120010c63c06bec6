//! Points and rectangles of any size, for the plane.

use std::fmt;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde::{Serialize, Serializer};

use super::{MAX_COORDINATE, Point, Rect};
use crate::util::count::serialize_integer;

/// A cell's coordinates, of any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BigPoint {
    pub x: BigInt,
    pub y: BigInt,
}

impl BigPoint {
    pub const ORIGIN: Self = Self { x: BigInt::ZERO, y: BigInt::ZERO };

    /// The point in 64 bits, if it is within [`MAX_COORDINATE`] of (0, 0).
    pub fn near(&self) -> Option<Point> {
        let near =
            |at: &BigInt| at.to_i64().filter(|at| (-MAX_COORDINATE..=MAX_COORDINATE).contains(at));
        Some(Point { x: near(&self.x)?, y: near(&self.y)? })
    }

    pub fn plus(&self, other: impl Into<Self>) -> Self {
        let Self { x, y } = other.into();
        Self { x: &self.x + x, y: &self.y + y }
    }

    pub fn minus(&self, other: impl Into<Self>) -> Self {
        let Self { x, y } = other.into();
        Self { x: &self.x - x, y: &self.y - y }
    }

    /// Both coordinates, each changed in the same way.
    pub fn map(&self, change: impl Fn(&BigInt) -> BigInt) -> Self {
        Self { x: change(&self.x), y: change(&self.y) }
    }

    pub fn axes(&self) -> [&BigInt; 2] {
        [&self.x, &self.y]
    }
}

impl From<Point> for BigPoint {
    fn from(Point { x, y }: Point) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

impl From<[BigInt; 2]> for BigPoint {
    fn from([x, y]: [BigInt; 2]) -> Self {
        Self { x, y }
    }
}

impl From<&Self> for BigPoint {
    fn from(point: &Self) -> Self {
        point.clone()
    }
}

impl fmt::Display for BigPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A rectangle of at least one cell, with coordinates of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BigRect {
    /// Its top-left cell.
    pub corner: BigPoint,
    /// The first column and row past it.
    pub end: BigPoint,
}

impl BigRect {
    /// Its width and height.
    pub fn sides(&self) -> [BigInt; 2] {
        [&self.end.x - &self.corner.x, &self.end.y - &self.corner.y]
    }

    pub fn longer_side(&self) -> BigInt {
        let [width, height] = self.sides();
        width.max(height)
    }

    /// Its middle cell. Along an even side, that is the later of the two.
    pub fn middle(&self) -> BigPoint {
        self.corner.plus(self.sides().map(|side| side >> 1))
    }

    /// The rectangle in 64 bits, if it is within [`MAX_COORDINATE`] of (0, 0).
    pub fn near(&self) -> Option<Rect> {
        self.counted_from(&BigPoint::ORIGIN)
    }

    /// The rectangle in 64-bit coordinates that are counted from `origin`, if it is within
    /// [`MAX_COORDINATE`] of that point.
    pub fn counted_from(&self, origin: &BigPoint) -> Option<Rect> {
        let corner = self.corner.minus(origin).near()?;
        let end = self.end.minus(origin).near()?;
        Some(Rect::spanning(corner.x..end.x, corner.y..end.y))
    }

    pub fn shifted(&self, by: &BigPoint) -> Self {
        Self { corner: self.corner.plus(by), end: self.end.plus(by) }
    }

    /// The rectangle with `margin` more cells on every side.
    pub fn grown(&self, margin: i64) -> Self {
        Self { corner: self.corner.map(|at| at - margin), end: self.end.map(|at| at + margin) }
    }

    /// The smallest rectangle around this one and, if there is one, the other.
    pub fn including(self, other: Option<Self>) -> Self {
        let Some(Self { corner, end }) = other else { return self };
        Self {
            corner: BigPoint { x: self.corner.x.min(corner.x), y: self.corner.y.min(corner.y) },
            end: BigPoint { x: self.end.x.max(end.x), y: self.end.y.max(end.y) },
        }
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.clone().including(Some(other.clone())) == *self
    }
}

impl From<Rect> for BigRect {
    fn from(rect: Rect) -> Self {
        Self {
            corner: rect.corner().into(),
            end: Point { x: rect.right(), y: rect.bottom() }.into(),
        }
    }
}

/// It is written as the list `[left, top, width, height]`.
impl Serialize for BigRect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Integer<'a>(#[serde(serialize_with = "serialize_integer")] &'a BigInt);

        let [width, height] = self.sides();
        [&self.corner.x, &self.corner.y, &width, &height].map(Integer).serialize(serializer)
    }
}
