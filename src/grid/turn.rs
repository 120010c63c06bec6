//! The ways in which a user can turn or mirror cells.

use super::{Point, Rect};

/// A way to turn or mirror cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// A quarter turn that takes the top side to the right.
    Clockwise,
    /// A quarter turn that takes the top side to the left.
    Anticlockwise,
    /// A mirror that exchanges the left and the right.
    LeftRight,
    /// A mirror that exchanges the top and the bottom.
    UpDown,
}

impl Turn {
    /// Where a cell goes when a square of this side, whose top-left cell is (0, 0), is turned in place.
    #[inline]
    pub(crate) fn within(self, Point { x, y }: Point, side: i64) -> Point {
        let last = side - 1;
        match self {
            Self::Clockwise => Point { x: last - y, y: x },
            Self::Anticlockwise => Point { x: y, y: last - x },
            Self::LeftRight => Point { x: last - x, y },
            Self::UpDown => Point { x, y: last - y },
        }
    }

    /// Where a rectangle goes when it is turned about the top-left corner of the cell `centre`.
    pub(crate) fn about(self, rect: Rect, centre: Point) -> Rect {
        let last = Point { x: rect.right() - 1, y: rect.bottom() - 1 };
        // A square of no size is just its corner.
        let turned = |cell: Point| self.within(cell.minus(centre), 0).plus(centre);
        Rect::between(turned(rect.corner()), turned(last))
    }
}
