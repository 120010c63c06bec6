//! A bounded grid, and what lies across its edges.

use std::fmt;
use std::str::FromStr;

use super::{Point, Rect, Size};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// What lies past the last row and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// The opposite side of the world.
    #[default]
    Torus,
    /// Cells that are always dead.
    Dead,
    /// There is no last row or column: the world is the unbounded plane.
    None,
    /// A torus with one pair of sides shifted along each other, as a suffix such as `:T30+7,20` asks.
    ShiftedTorus,
    /// A Klein bottle: opposite sides are joined, one pair of them reversed.
    Klein,
    /// Opposite sides are joined, both pairs reversed.
    CrossSurface,
    /// The top side is joined to the left, and the bottom to the right. The grid is square.
    Sphere,
}

impl Edges {
    /// Whether the sides are joined in any other way than on a plain torus.
    pub(crate) fn is_twisted(self) -> bool {
        match self {
            Self::Torus | Self::Dead | Self::None => false,
            Self::ShiftedTorus | Self::Klein | Self::CrossSurface | Self::Sphere => true,
        }
    }

    /// Whether the world repeats without end, as copies of the grid side by side.
    pub(crate) fn repeats(self) -> bool {
        self == Self::Torus
    }
}

/// One of a grid's two directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Along the top and bottom sides.
    Width,
    /// Along the left and right sides.
    #[default]
    Height,
}

/// Which sides of a shifted torus or a Klein bottle are the special pair, and their shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Twist {
    /// The direction in which the two special sides run.
    pub along: Axis,
    /// The cells by which one of them is shifted along the other. It may be negative.
    pub shift: i64,
}

impl fmt::Display for Edges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Torus | Self::ShiftedTorus => "torus",
            Self::Klein => "klein",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
            Self::Dead => "dead",
            Self::None => "none",
        })
    }
}

/// Reads `torus` (or `cyclic` or `wrap`), `dead`, `none`, `klein`, `cross-surface` or `sphere`.
impl FromStr for Edges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "torus" | "cyclic" | "wrap" => Ok(Self::Torus),
            "dead" => Ok(Self::Dead),
            "none" => Ok(Self::None),
            "klein" => Ok(Self::Klein),
            "cross-surface" => Ok(Self::CrossSurface),
            "sphere" => Ok(Self::Sphere),
            _ => refuse!(
                "edges are 'torus', 'dead', 'none', 'klein', 'cross-surface' or 'sphere', not {}",
                format::quoted(text)
            ),
        }
    }
}

/// A bounded grid with its edges, which are never [`Edges::None`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    pub size: Size,
    pub edges: Edges,
    /// It matters only on a shifted torus or a Klein bottle.
    pub twist: Twist,
}

impl Topology {
    pub fn new(size: Size, edges: Edges) -> Self {
        Self { size, edges, twist: Twist::default() }
    }

    /// The cell that is seen across twisted edges, at a point that is one step off the grid.
    /// `None` for any other point, and for other edges.
    pub fn seen_at(self, point: Point) -> Option<Point> {
        let grid = self.size.rect();
        if !self.edges.is_twisted() || grid.contains(point) || !grid.grown(1).contains(point) {
            return None;
        }
        let ([column, row], _) = self.shown_at(point.x - grid.left, point.y - grid.top);
        Some(self.size.point(column, row))
    }

    /// The grid's column and row that are seen at a column and a row, and the copy that they are seen
    /// in. All are counted from the grid's top-left cell, and the place must be in one of its nine copies.
    #[inline]
    pub fn shown_at(self, column: i64, row: i64) -> ([u32; 2], GridCopy) {
        let sides = [self.size.width(), self.size.height()].map(i64::from);
        let copy_with = |at: i64, side: i64| i64::from(at >= side) - i64::from(at < 0);
        let across = copy_with(column, sides[0]);
        let down = copy_with(row, sides[1]);
        let copy = self.copy_at(across, down);
        let x = column - across * sides[0];
        let y = row - down * sides[1];
        let along = |axis: usize| {
            let at = copy.first[axis] + x * copy.eastwards[axis] + y * copy.southwards[axis];
            (at - copy_with(at, sides[axis]) * sides[axis]) as u32
        };
        ([along(0), along(1)], copy)
    }

    /// The copy that lies so many grids to the east and to the south. Each number is -1, 0 or 1.
    #[inline]
    pub fn copy_at(self, across: i64, down: i64) -> GridCopy {
        let Rect { width, height, .. } = self.size.rect();
        let shift = |times: i64, side: i64| match self.twist.shift {
            0 => 0,
            shift => (shift % side * times).rem_euclid(side),
        };
        // On a Klein bottle, any shift is by one cell, and only a side of even length has it.
        let last_reversed = |side: i64| side - 1 - i64::from(shift(1, side) != 0 && side % 2 == 0);
        let copy = |first, eastwards, southwards| GridCopy { first, eastwards, southwards };
        let [north, east, south, west] = [[0, -1], [1, 0], [0, 1], [-1, 0]];
        let is_beside = across != 0;
        let is_above_or_below = down != 0;
        match (self.edges, self.twist.along) {
            (Edges::CrossSurface | Edges::Sphere, _) if is_beside && is_above_or_below => {
                copy([width - 1, height - 1], west, north)
            }
            (Edges::Sphere, _) if is_beside => copy([0, height - 1], north, east),
            (Edges::Sphere, _) if is_above_or_below => copy([width - 1, 0], south, west),
            (Edges::CrossSurface, _) if is_beside => copy([0, height - 1], east, north),
            (Edges::CrossSurface, _) if is_above_or_below => copy([width - 1, 0], west, south),
            (Edges::Klein, Axis::Height) if is_beside => {
                copy([0, last_reversed(height)], east, north)
            }
            (Edges::Klein, Axis::Width) if is_above_or_below => {
                copy([last_reversed(width), 0], west, south)
            }
            (Edges::ShiftedTorus, Axis::Width) => copy([shift(down, width), 0], east, south),
            (Edges::ShiftedTorus, Axis::Height) => copy([0, shift(across, height)], east, south),
            _ => copy([0, 0], east, south),
        }
    }
}

/// A copy of a grid, which may be shifted, mirrored or turned.
///
/// A grid whose sides are joined is like a plane that is paved with such copies. Each field is a column
/// and a row of the grid itself, which wrap around as on a torus.
#[derive(Clone, Copy, Debug)]
pub struct GridCopy {
    /// The cell that is at the copy's top left.
    pub first: [i64; 2],
    /// How far the next cell to the east in the copy is from it.
    pub eastwards: [i64; 2],
    /// How far the next cell to the south in the copy is from it.
    pub southwards: [i64; 2],
}
