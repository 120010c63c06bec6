//! Sizes, points and rectangles.
//!
//! Coordinates are Golly's: y runs down, and (0, 0) is in the middle of the grid.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The furthest from (0, 0) that a cell can be named in 64 bits, to be drawn or read on its own.
pub const MAX_COORDINATE: i64 = 1 << 60;

/// A world's width and height in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// The longest side that a world may have.
    pub const MAX_SIDE: u32 = 1 << 30;

    /// What the unbounded plane has in place of a size. Its sides are `u32::MAX`.
    pub const PLANE: Self = Self { width: u32::MAX, height: u32::MAX };

    /// The size that the library's users are given for a space with these sides. An unbounded side is
    /// `None` here, and `u32::MAX` in the size. No grid can be made of such a size, and the crate itself
    /// asks the [`Space`](super::Space) instead.
    pub(crate) fn of_sides([width, height]: [Option<u32>; 2]) -> Self {
        Self { width: width.unwrap_or(u32::MAX), height: height.unwrap_or(u32::MAX) }
    }

    /// A size whose sides are each from 1 to [`Size::MAX_SIDE`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::checked(width.into(), height.into())
    }

    /// A size from sides that may be too long even for a `u32`. It refuses what [`Size::new`] does.
    pub(crate) fn checked(width: u64, height: u64) -> Result<Self> {
        if width.min(height) == 0 {
            refuse!("a world's width and height must be at least 1");
        }
        if width.max(height) > Self::MAX_SIDE.into() {
            let limit = Self::MAX_SIDE;
            return Err(Error::Limit(format!(
                "a {width}x{height} world is past the limit of {limit} cells a side"
            )));
        }
        Ok(Self { width: width as u32, height: height as u32 })
    }

    /// Cells across.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Cells down.
    pub fn height(self) -> u32 {
        self.height
    }

    /// Cells in all.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The whole grid.
    pub(crate) fn rect(self) -> Rect {
        Rect::centred(self.width.into(), self.height.into())
    }

    /// The point that is `column` and `row` cells from the grid's top-left corner.
    pub(crate) fn point(self, column: u32, row: u32) -> Point {
        let grid = self.rect();
        Point { x: grid.left + i64::from(column), y: grid.top + i64::from(row) }
    }

    /// The columns and rows of a rectangle on the grid, counted from the top-left corner.
    pub(crate) fn indices(self, rect: Rect) -> (Range<u32>, Range<u32>) {
        let grid = self.rect();
        assert_eq!(grid.intersection(rect), Some(rect), "a region must lie on the grid");
        let column = (rect.left - grid.left) as u32;
        let row = (rect.top - grid.top) as u32;
        (column..column + rect.width as u32, row..row + rect.height as u32)
    }

    /// Where a point lands when the grid is a torus.
    pub(crate) fn wrap(self, point: Point) -> Point {
        let grid = self.rect();
        // The first remainder keeps the subtraction from overflowing.
        let column = (point.x % grid.width - grid.left).rem_euclid(grid.width);
        let row = (point.y % grid.height - grid.top).rem_euclid(grid.height);
        self.point(column as u32, row as u32)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PLANE => f.write_str("unbounded"),
            Self { width: u32::MAX, height } => write!(f, "unbounded by {height}"),
            Self { width, height: u32::MAX } => write!(f, "{width} by unbounded"),
            Self { width, height } => write!(f, "{width}x{height}"),
        }
    }
}

/// Reads `4096` or `300x200`.
impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Self::checked(width, height),
            _ => refuse!("{} is not a size; write 4096 or 300x200", format::quoted(text)),
        }
    }
}

/// A cell's coordinates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    /// Its image under one of the eight rotations and reflections about (0, 0). Bit 2 of `way` swaps
    /// the axes, and then bit 0 negates x and bit 1 negates y.
    pub(crate) fn turned(self, way: u8) -> Self {
        let Self { x, y } = if way & 4 == 0 { self } else { Self { x: self.y, y: self.x } };
        Self { x: if way & 1 == 0 { x } else { -x }, y: if way & 2 == 0 { y } else { -y } }
    }

    /// Its image under one of the twelve rotations and reflections of a grid of hexagons, on which
    /// (1, 1) is beside (0, 0). A `way` from 6 up first swaps the axes. It then turns by 60 degrees
    /// `way % 6` times.
    pub(crate) fn turned_on_hexagons(self, way: u8) -> Self {
        let mirrored = if way < 6 { self } else { Self { x: self.y, y: self.x } };
        (0..way % 6).fold(mirrored, |Self { x, y }, _| Self { x: x - y, y: x })
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    pub(crate) fn negated(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A rectangle of at least one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rect {
    pub left: i64,
    pub top: i64,
    pub width: i64,
    pub height: i64,
}

impl Rect {
    pub fn new(corner: Point, width: i64, height: i64) -> Self {
        Self { left: corner.x, top: corner.y, width, height }
    }

    /// The rectangle centred on (0, 0), rounded as Golly rounds it.
    pub fn centred(width: i64, height: i64) -> Self {
        Self { left: -(width / 2), top: -(height / 2), width, height }
    }

    /// The rectangle of these columns and rows.
    pub fn spanning(columns: Range<i64>, rows: Range<i64>) -> Self {
        let corner = Point { x: columns.start, y: rows.start };
        Self::new(corner, columns.end - columns.start, rows.end - rows.start)
    }

    /// The smallest rectangle that has both cells.
    pub fn between(a: Point, b: Point) -> Self {
        Self::new(a, 1, 1).including(Some(Self::new(b, 1, 1)))
    }

    /// The cell that [`Rect::centred`] would put at (0, 0).
    pub fn middle(self) -> Point {
        Point { x: self.left + self.width / 2, y: self.top + self.height / 2 }
    }

    /// Its top-left cell.
    pub fn corner(self) -> Point {
        Point { x: self.left, y: self.top }
    }

    /// The first column past the rectangle.
    pub fn right(self) -> i64 {
        self.left + self.width
    }

    /// The first row past the rectangle.
    pub fn bottom(self) -> i64 {
        self.top + self.height
    }

    /// Whether its cells are few enough to be read or written as a whole, in a moment and in little
    /// memory, wherever it lies.
    pub fn is_small(self) -> bool {
        const MAX_AREA: i64 = 1 << 20;
        self.width.saturating_mul(self.height) <= MAX_AREA
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left..self.right()).contains(&point.x) && (self.top..self.bottom()).contains(&point.y)
    }

    /// Its cells in reading order.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.top..self.bottom())
            .flat_map(move |y| (self.left..self.right()).map(move |x| Point { x, y }))
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let columns = self.left.max(other.left)..self.right().min(other.right());
        let rows = self.top.max(other.top)..self.bottom().min(other.bottom());
        (!columns.is_empty() && !rows.is_empty()).then(|| Self::spanning(columns, rows))
    }

    /// The smallest rectangle around some cells, if there are any.
    pub fn around(cells: impl IntoIterator<Item = Point>) -> Option<Self> {
        cells.into_iter().fold(None, |bounds, at| Some(Self::new(at, 1, 1).including(bounds)))
    }

    /// The smallest rectangle around this one and, if there is one, the other.
    pub fn including(self, other: Option<Self>) -> Self {
        let other = other.unwrap_or(self);
        Self::spanning(
            self.left.min(other.left)..self.right().max(other.right()),
            self.top.min(other.top)..self.bottom().max(other.bottom()),
        )
    }

    /// Its cells that are outside a hole, as up to four rectangles: above, left, right and below.
    pub fn without(self, hole: Self) -> impl Iterator<Item = Self> {
        let Rect { left, top, .. } = self;
        let parts = [
            Self::spanning(left..self.right(), top..hole.top),
            Self::spanning(left..hole.left, hole.top..hole.bottom()),
            Self::spanning(hole.right()..self.right(), hole.top..hole.bottom()),
            Self::spanning(left..self.right(), hole.bottom()..self.bottom()),
        ];
        parts.into_iter().filter_map(move |part| part.intersection(self))
    }

    pub fn shifted(self, by: Point) -> Self {
        Self { left: self.left + by.x, top: self.top + by.y, ..self }
    }

    /// A rectangle of this size whose top-left cell is `corner`.
    pub fn moved_to(self, corner: Point) -> Self {
        Self::new(corner, self.width, self.height)
    }

    /// The width and height of the smallest grid that has all of it. A grid is centred on (0, 0).
    pub fn centred_hull(self) -> [u64; 2] {
        // A side of n cells runs from -(n / 2) up to, but not including, (n + 1) / 2.
        let side = |start: i64, end: i64| (-2 * start).max(2 * end - 1) as u64;
        [side(self.left, self.right()), side(self.top, self.bottom())]
    }

    /// The rectangle with `margin` more cells on every side.
    pub fn grown(self, margin: i64) -> Self {
        Self::spanning(
            self.left - margin..self.right() + margin,
            self.top - margin..self.bottom() + margin,
        )
    }

    /// The leftmost cell of each 64-cell word of its rows, in reading order.
    pub fn word_starts(self) -> impl Iterator<Item = Point> {
        let row = move |y| (self.left..self.right()).step_by(64).map(move |x| Point { x, y });
        (self.top..self.bottom()).flat_map(row)
    }

    /// The rectangle as bands of whole rows, top first, of a few megabytes each.
    pub fn bands(self) -> impl Iterator<Item = Self> {
        /// 4 MiB for each layer.
        const BAND_CELLS: i64 = 1 << 25;
        /// A narrow rectangle's bands are no taller than this.
        const MAX_ROWS: i64 = 1 << 14;
        self.bands_of((BAND_CELLS / self.width.max(1)).clamp(1, MAX_ROWS))
    }

    /// Band number `index`, when it is cut into `count` bands whose heights differ by one at most.
    pub fn part(self, index: usize, count: usize) -> Self {
        let top_of = |index: usize| self.top + self.height * index as i64 / count as i64;
        Self { top: top_of(index), height: top_of(index + 1) - top_of(index), ..self }
    }

    /// The rectangle as bands of `rows` rows, top first. The last may have fewer.
    pub fn bands_of(self, rows: i64) -> impl Iterator<Item = Self> {
        (self.top..self.bottom()).step_by(rows as usize).map(move |top| Self {
            top,
            height: rows.min(self.bottom() - top),
            ..self
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["300x200", "300X200", "300 x 200", "300×200"] {
            assert_eq!(text.parse::<Size>().unwrap().to_string(), "300x200");
        }
        for text in ["", "0", "5x0", "-3", "1.5", "3x4x5", "1073741825"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_top_left_cell_is_gollys() {
        let size = Size::new(5, 4).unwrap();
        assert_eq!(size.point(0, 0), Point { x: -2, y: -2 });
        assert_eq!(size.wrap(Point { x: 3, y: -3 }), Point { x: -2, y: 1 });
    }
}
