//! The shape of a world: its grid, and what lies across the grid's edges.
//!
//! Every test of [`Edges`] in the crate is an exhaustive `match`, so that the compiler lists the
//! places that a new kind of edge concerns.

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
}

impl fmt::Display for Edges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Torus => "torus",
            Self::Dead => "dead",
            Self::None => "none",
        })
    }
}

/// Reads `torus`, `dead` or `none`.
impl FromStr for Edges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "torus" => Ok(Self::Torus),
            "dead" => Ok(Self::Dead),
            "none" => Ok(Self::None),
            _ => refuse!("edges are 'torus', 'dead' or 'none', not {}", format::quoted(text)),
        }
    }
}

/// A bounded grid with its edges, or the plane, whose size is [`Size::PLANE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    pub size: Size,
    pub edges: Edges,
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
    pub const PLANE: Self = Self { size: Size::PLANE, edges: Edges::None };

    pub fn is_plane(self) -> bool {
        match self.edges {
            Edges::Torus | Edges::Dead => false,
            Edges::None => true,
        }
    }

    /// What a view shows when there is no pattern to fit.
    pub fn default_view(self) -> Rect {
        if self.is_plane() { Rect::centred(64, 64) } else { self.size.rect() }
    }

    /// The cell of the grid that a point stands for, which may lie across an edge. `None` where
    /// there is no cell.
    pub fn cell_at(self, point: Point) -> Option<Point> {
        match self.edges {
            Edges::Torus => Some(self.size.wrap(point)),
            Edges::Dead | Edges::None => self.size.rect().contains(point).then_some(point),
        }
    }

    /// The part of a rectangle in which there are cells.
    pub fn clip(self, rect: Rect) -> Option<Rect> {
        match self.edges {
            Edges::Torus => Some(rect),
            Edges::Dead | Edges::None => self.size.rect().intersection(rect),
        }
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
        match self.edges {
            Edges::Torus => self.size.wrap(direct),
            Edges::Dead | Edges::None => direct,
        }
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
        assert_eq!(Topology { size, edges: Edges::Dead }.pieces(rect), [own]);
        assert_eq!(
            Topology { size, edges: Edges::Torus }.pieces(rect),
            [
                own,
                (Rect::spanning(-5..-2, 2..3), Point { x: 5, y: 2 }),
                (Rect::spanning(3..5, -3..-2), Point { x: 3, y: 3 }),
                (Rect::spanning(-5..-2, -3..-2), Point { x: 5, y: 3 }),
            ]
        );
    }
}
