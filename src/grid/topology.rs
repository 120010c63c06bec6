//! A bounded grid, and what lies across its edges.

use std::fmt;
use std::str::FromStr;

use super::{Point, Size};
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
    #[default]
    Height,
}

/// Which sides of a shifted torus or a Klein bottle are the special pair, and their shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Twist {
    pub along: Axis,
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
        let sides = [grid.width, grid.height];
        let mut at = [point.x - grid.left, point.y - grid.top];
        // For each axis: -1 before the grid, 1 after it, and otherwise 0.
        let past = [0, 1].map(|axis| at[axis].div_euclid(sides[axis]));
        let along = usize::from(self.twist.along == Axis::Height);
        let shift = self.twist.shift.rem_euclid(sides[along]);
        let clamped = [0, 1].map(|axis| at[axis].clamp(0, sides[axis] - 1));
        match self.edges {
            Edges::CrossSurface | Edges::Sphere if !past.contains(&0) => at = clamped,
            Edges::Sphere => at = [clamped[1], clamped[0]],
            Edges::CrossSurface => {
                let reversed = usize::from(past[0] != 0);
                at[reversed] = -1 - at[reversed];
            }
            Edges::Klein if past[1 - along] != 0 => {
                at[along] = -1 - at[along] - i64::from(shift != 0 && sides[along] % 2 == 0);
            }
            Edges::ShiftedTorus => at[along] += shift * past[1 - along],
            _ => {}
        }
        Some(self.size.wrap(Point { x: grid.left + at[0], y: grid.top + at[1] }))
    }
}
