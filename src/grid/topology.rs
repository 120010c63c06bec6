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
        let (column, row) = self.across_twisted_edge(point.x - grid.left, point.y - grid.top);
        Some(self.size.wrap(Point { x: grid.left + column, y: grid.top + row }))
    }

    /// Where a column and row just off the grid lead. They are counted from the grid's top-left corner,
    /// and the result has still to be wrapped as on a torus. So `-1 - column` is the mirror image.
    fn across_twisted_edge(self, column: i64, row: i64) -> (i64, i64) {
        let Rect { width, height, .. } = self.size.rect();
        // Each of these is -1 before the grid, 1 after it, and otherwise 0.
        let past_a_side = column.div_euclid(width);
        let past_top_or_bottom = row.div_euclid(height);
        let is_off_a_corner = past_a_side != 0 && past_top_or_bottom != 0;
        let nearest_column = column.clamp(0, width - 1);
        let nearest_row = row.clamp(0, height - 1);
        let shift = |length: i64| self.twist.shift.rem_euclid(length);
        // On a Klein bottle, any shift is by one cell, and only a side of even length has it.
        let reversed =
            |at: i64, length: i64| -1 - at - i64::from(shift(length) != 0 && length % 2 == 0);
        match (self.edges, self.twist.along) {
            (Edges::CrossSurface | Edges::Sphere, _) if is_off_a_corner => {
                (nearest_column, nearest_row)
            }
            (Edges::Sphere, _) => (nearest_row, nearest_column),
            (Edges::CrossSurface, _) if past_a_side != 0 => (column, -1 - row),
            (Edges::CrossSurface, _) => (-1 - column, row),
            (Edges::Klein, Axis::Width) if past_top_or_bottom != 0 => {
                (reversed(column, width), row)
            }
            (Edges::Klein, Axis::Height) if past_a_side != 0 => (column, reversed(row, height)),
            (Edges::ShiftedTorus, Axis::Width) => (column + shift(width) * past_top_or_bottom, row),
            (Edges::ShiftedTorus, Axis::Height) => (column, row + shift(height) * past_a_side),
            (Edges::Klein | Edges::Torus | Edges::Dead | Edges::None, _) => (column, row),
        }
    }
}
