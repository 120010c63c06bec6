//! Where a world's cells are: on a grid, in a strip or on the plane.
//!
//! Along an axis that *wraps*, any coordinate stands for a cell, as if the world were repeated
//! without end. Twisted edges do not wrap in that sense: only a cell's neighbours reach across them.

use std::fmt;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Axis, BigPoint, Cells, Edges, MAX_COORDINATE, Point, Rect, Topology};
use crate::Result;

/// The side of the square that a view of an empty, unbounded world shows.
const DEFAULT_VIEW_SIDE: i64 = 64;

/// The shape of a world: bounded both ways, one way, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Grid(Topology),
    Strip(Strip),
    Plane,
}

/// A world with one bounded side and one unbounded, as a suffix such as `:T0,20` asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    /// Which side is bounded.
    pub bounded: Axis,
    /// The cells along that side.
    pub length: u32,
    /// Whether its two edges are joined, which makes it a tube. Otherwise they are dead.
    pub is_tube: bool,
}

impl From<Topology> for Space {
    fn from(topology: Topology) -> Self {
        Self::Grid(topology)
    }
}

/// `300x200 torus`, `tube 20 high`, `strip 30 wide` or `plane`.
impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Grid(Topology { size, edges, .. }) => write!(f, "{size} {edges}"),
            Self::Strip(Strip { bounded, length, is_tube }) => {
                let kind = if is_tube { "tube" } else { "strip" };
                let way = if bounded == Axis::Width { "wide" } else { "high" };
                write!(f, "{kind} {length} {way}")
            }
            Self::Plane => f.write_str("plane"),
        }
    }
}

/// What kind of space it is, and how large.
impl Space {
    /// The grid, unless a side is unbounded.
    pub fn grid(self) -> Option<Topology> {
        match self {
            Self::Grid(topology) => Some(topology),
            Self::Strip(_) | Self::Plane => None,
        }
    }

    /// Whether any side is unbounded. The cells are then kept in a tree.
    pub fn is_unbounded(self) -> bool {
        self.grid().is_none()
    }

    /// Its width and height. An unbounded one is `None`.
    pub fn sides(self) -> [Option<u32>; 2] {
        match self {
            Self::Grid(Topology { size, .. }) => [Some(size.width()), Some(size.height())],
            Self::Strip(Strip { bounded: Axis::Width, length, .. }) => [Some(length), None],
            Self::Strip(Strip { bounded: Axis::Height, length, .. }) => [None, Some(length)],
            Self::Plane => [None, None],
        }
    }

    /// Its size in a few words: `300x200`, `tube 20 high` or `unbounded`.
    pub fn size_label(self) -> String {
        match self {
            Self::Grid(Topology { size, .. }) => size.to_string(),
            Self::Strip(_) => self.to_string(),
            Self::Plane => "unbounded".into(),
        }
    }

    /// What lies past its bounded sides.
    pub fn edges(self) -> Edges {
        match self {
            Self::Grid(topology) => topology.edges,
            Self::Strip(Strip { is_tube: true, .. }) => Edges::Torus,
            Self::Strip(Strip { is_tube: false, .. }) => Edges::Dead,
            Self::Plane => Edges::None,
        }
    }

    /// Whether it wraps across, and whether it wraps down.
    pub fn wraps(self) -> [bool; 2] {
        self.sides().map(|side| side.is_some() && self.edges().repeats())
    }

    /// Whether a view shows copies of it side by side. A tube is shown only once.
    pub fn is_torus(self) -> bool {
        self.wraps() == [true; 2]
    }

    /// All its cells that are within [`MAX_COORDINATE`] of the centre.
    pub fn rect(self) -> Rect {
        let [width, height] = self.sides().map(|side| side.map_or(2 * MAX_COORDINATE, i64::from));
        Rect::centred(width, height)
    }

    /// What a view shows when there is no pattern to fit.
    pub fn default_view(self) -> Rect {
        let [width, height] = self.sides().map(|side| side.map_or(DEFAULT_VIEW_SIDE, i64::from));
        Rect::centred(width, height)
    }
}

/// Which cells some coordinates stand for.
impl Space {
    /// The cell that a point stands for. `None` where there is no cell.
    pub fn cell_at(self, point: Point) -> Option<Point> {
        let all = self.rect();
        let [wraps_across, wraps_down] = self.wraps();
        let cell = Point {
            x: if wraps_across { wrapped(point.x, all.left, all.width) } else { point.x },
            y: if wraps_down { wrapped(point.y, all.top, all.height) } else { point.y },
        };
        all.contains(cell).then_some(cell)
    }

    /// The part of a rectangle in which there are cells. Along an axis that wraps, that is all of it.
    pub fn clip(self, rect: Rect) -> Option<Rect> {
        let [wraps_across, wraps_down] = self.wraps();
        let across = if wraps_across { rect } else { self.rect() };
        let down = if wraps_down { rect } else { self.rect() };
        Rect::spanning(across.left..across.right(), down.top..down.bottom()).intersection(rect)
    }

    /// The part of a rectangle in which there are cells, cropped so that it has no cell twice.
    pub fn clip_to_one_copy(self, rect: Rect) -> Option<Rect> {
        let rect = self.clip(rect)?;
        let all = self.rect();
        Some(Rect::new(rect.corner(), rect.width.min(all.width), rect.height.min(all.height)))
    }

    /// Whether there is a cell at every point of a rectangle.
    pub fn covers(self, rect: Rect) -> bool {
        self.clip(rect) == Some(rect)
    }

    /// The parts of the world that a rectangle shows, which are several if it reaches across an edge
    /// that wraps. Each is a rectangle of the world's own cells, with the point at which it is shown.
    pub fn pieces(self, rect: Rect) -> Vec<(Rect, Point)> {
        let Some(rect) = self.clip(rect) else { return Vec::new() };
        let all = self.rect();
        // The copies of the world that the rectangle meets, from the one that has its corner.
        let first_cell = self.cell_at(rect.corner()).expect("the rectangle was clipped");
        let first_copy = all.shifted(rect.corner().minus(first_cell));
        let lefts = (first_copy.left..rect.right()).step_by(all.width as usize);
        let tops = (first_copy.top..rect.bottom()).step_by(all.height as usize);
        let copies = tops.flat_map(|top| lefts.clone().map(move |left| Rect { left, top, ..all }));
        let piece_in = |copy: Rect| {
            let shown = copy.intersection(rect)?;
            let piece = shown.moved_to(self.cell_at(shown.corner())?);
            Some((piece, shown.corner()))
        };
        copies.filter_map(piece_in).collect()
    }

    /// Gives `write` the cells of any rectangle, as the [`Space::pieces`] that it shows.
    pub fn scatter(self, cells: &Cells, mut write: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        let needs_no_cutting = self.rect().intersection(cells.rect()) == Some(cells.rect());
        if needs_no_cutting {
            return write(cells);
        }
        for (piece, shown_at) in self.pieces(cells.rect()) {
            let part = cells.cropped(piece.moved_to(shown_at));
            write(&part.moved_to(piece.corner()))?;
        }
        Ok(())
    }

    /// Splits a point of any size into a far part and a near part, whose sum stands for the same cell.
    /// The far part is (0, 0) unless the point lies far along an unbounded side.
    pub fn far_and_near(self, point: &BigPoint) -> (BigPoint, Point) {
        let [width, height] = self.sides();
        let [wraps_across, wraps_down] = self.wraps();
        let (far_x, x) = far_and_near_along(&point.x, width, wraps_across);
        let (far_y, y) = far_and_near_along(&point.y, height, wraps_down);
        (BigPoint { x: far_x, y: far_y }, Point { x, y })
    }
}

/// Splits a coordinate into a far part and a near part. `length` is `None` along an unbounded side.
fn far_and_near_along(at: &BigInt, length: Option<u32>, wraps: bool) -> (BigInt, i64) {
    /// A rectangle of any allowed size can be counted from a point that is this near.
    const NEAR: i64 = MAX_COORDINATE / 2;
    if let Some(near) = at.to_i64().filter(|at| (-NEAR..NEAR).contains(at)) {
        return (BigInt::ZERO, near);
    }
    match length {
        None => (at.clone(), 0),
        Some(length) if wraps => {
            (BigInt::ZERO, (at % length).to_i64().expect("a remainder is small"))
        }
        // There is no cell there, and none at `NEAR` either.
        Some(_) => (BigInt::ZERO, NEAR),
    }
}

/// Where a coordinate lands along a side that wraps, and has `length` cells from `first` on.
fn wrapped(at: i64, first: i64, length: i64) -> i64 {
    first + (at % length - first).rem_euclid(length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Size;

    #[test]
    fn a_rectangle_over_the_corner_has_four_pieces_on_a_torus_and_one_within_dead_edges() {
        let size = Size::new(10, 6).unwrap();
        let rect = Rect::spanning(3..8, 2..4);
        let own = (Rect::spanning(3..5, 2..3), Point { x: 3, y: 2 });
        assert_eq!(Space::Grid(Topology::new(size, Edges::Dead)).pieces(rect), [own]);
        assert_eq!(
            Space::Grid(Topology::new(size, Edges::Torus)).pieces(rect),
            [
                own,
                (Rect::spanning(-5..-2, 2..3), Point { x: 5, y: 2 }),
                (Rect::spanning(3..5, -3..-2), Point { x: 3, y: 3 }),
                (Rect::spanning(-5..-2, -3..-2), Point { x: 5, y: 3 }),
            ]
        );
    }

    #[test]
    fn a_tube_wraps_on_its_bounded_side_alone() {
        let tube = Space::Strip(Strip { bounded: Axis::Height, length: 6, is_tube: true });
        assert_eq!(
            tube.pieces(Rect::spanning(5000..5005, 2..4)),
            [
                (Rect::spanning(5000..5005, 2..3), Point { x: 5000, y: 2 }),
                (Rect::spanning(5000..5005, -3..-2), Point { x: 5000, y: 3 }),
            ]
        );
        // 2^70 leaves 4 when divided by 6.
        let far: BigInt = BigInt::from(1) << 70;
        assert_eq!(
            tube.far_and_near(&[far.clone(), far.clone()].into()),
            ([far, BigInt::ZERO].into(), Point { x: 0, y: 4 })
        );
    }
}
