//! The shape of a world: its grid, and what lies across the grid's edges.
//!
//! A torus is read and shown as copies of its grid without end. A grid with twisted edges is read
//! and shown once, like one with dead edges; only its neighbours reach across.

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

/// A bounded grid with its edges, or the plane, whose size is [`Size::PLANE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    pub size: Size,
    pub edges: Edges,
    pub twist: Twist,
}

/// `300x200 torus`, or `plane`.
impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_plane() {
            f.write_str("plane")
        } else {
            write!(f, "{} {}", self.size, self.edges)
        }
    }
}

impl Topology {
    pub const PLANE: Self = Self::new(Size::PLANE, Edges::None);

    pub const fn new(size: Size, edges: Edges) -> Self {
        Self { size, edges, twist: Twist { along: Axis::Height, shift: 0 } }
    }

    pub fn is_plane(self) -> bool {
        self.edges == Edges::None
    }

    /// What a view shows when there is no pattern to fit.
    pub fn default_view(self) -> Rect {
        if self.is_plane() { Rect::centred(64, 64) } else { self.size.rect() }
    }

    /// The cell of the grid that a point stands for, which may lie across an edge. `None` where
    /// there is no cell.
    pub fn cell_at(self, point: Point) -> Option<Point> {
        if self.edges.repeats() {
            Some(self.size.wrap(point))
        } else {
            self.size.rect().contains(point).then_some(point)
        }
    }

    /// The cell that is seen at a point by the cells beside it. Unlike [`Topology::cell_at`], this
    /// looks across twisted edges, though only one step.
    pub fn seen_at(self, point: Point) -> Option<Point> {
        let grid = self.size.rect();
        if !self.edges.is_twisted() || grid.contains(point) || !grid.grown(1).contains(point) {
            return self.cell_at(point);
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

    /// The part of a rectangle in which there are cells.
    pub fn clip(self, rect: Rect) -> Option<Rect> {
        if self.edges.repeats() { Some(rect) } else { self.size.rect().intersection(rect) }
    }

    /// The same, cropped so that it has no cell twice.
    pub fn clip_to_one_copy(self, rect: Rect) -> Option<Rect> {
        let (rect, grid) = (self.clip(rect)?, self.size.rect());
        Some(Rect::new(rect.corner(), rect.width.min(grid.width), rect.height.min(grid.height)))
    }

    /// Whether there is a cell at every point of a rectangle.
    pub fn covers(self, rect: Rect) -> bool {
        self.clip(rect) == Some(rect)
    }

    /// The shortest offset from one point to the cell that another stands for.
    pub fn displacement(self, from: Point, to: Point) -> Point {
        let direct = Point { x: to.x - from.x, y: to.y - from.y };
        if self.edges.repeats() { self.size.wrap(direct) } else { direct }
    }

    /// The parts of the grid that a rectangle shows, each with its corner in that rectangle.
    pub fn pieces(self, rect: Rect) -> Vec<(Rect, Point)> {
        let Some(rect) = self.clip(rect) else { return Vec::new() };
        if self.is_plane() {
            return vec![(rect, rect.corner())];
        }
        let (grid, first) = (self.size.rect(), self.size.wrap(rect.corner()));
        let lefts = (grid.left + rect.left - first.x..rect.right()).step_by(grid.width as usize);
        let tops = (grid.top + rect.top - first.y..rect.bottom()).step_by(grid.height as usize);
        let copies = tops.flat_map(|top| lefts.clone().map(move |left| Rect { left, top, ..grid }));
        let piece = |copy: Rect| {
            let shown = copy.intersection(rect)?;
            let on_grid = Rect::new(self.cell_at(shown.corner())?, shown.width, shown.height);
            Some((on_grid, shown.corner()))
        };
        copies.filter_map(piece).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_over_the_corner_has_four_pieces_on_a_torus_and_one_within_dead_edges() {
        let (size, rect) = (Size::new(10, 6).unwrap(), Rect::spanning(3..8, 2..4));
        let own = (Rect::spanning(3..5, 2..3), Point { x: 3, y: 2 });
        assert_eq!(Topology::new(size, Edges::Dead).pieces(rect), [own]);
        assert_eq!(
            Topology::new(size, Edges::Torus).pieces(rect),
            [
                own,
                (Rect::spanning(-5..-2, 2..3), Point { x: 5, y: 2 }),
                (Rect::spanning(3..5, -3..-2), Point { x: 3, y: 3 }),
                (Rect::spanning(-5..-2, -3..-2), Point { x: 5, y: 3 }),
            ]
        );
    }
}
