//! Which cells of a world a run's picture or animation shows.

use crate::grid::{BigRect, Rect, Space};

/// The cells of background around a pattern.
const MARGIN: i64 = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Framing {
    /// All of a grid. An unbounded world has no edges to show, so there it is the pattern.
    #[default]
    World,
    /// The pattern's bounds.
    Pattern,
    /// The pattern without any small, far parts of it. An animation has all of the pattern.
    Core,
    Given(Rect),
}

impl Framing {
    /// Whether the rectangle depends on where the cells are.
    pub fn follows_the_cells(self) -> bool {
        matches!(self, Self::Pattern | Self::Core)
    }

    /// The rectangle to show, of a world whose pattern has these bounds.
    pub fn rect(self, space: Space, pattern: Option<BigRect>) -> BigRect {
        let grid = space.rect();
        let pattern = pattern.unwrap_or(Rect::centred(1, 1).into()).grown(MARGIN);
        match self {
            Self::Given(rect) => rect.into(),
            _ if space.is_unbounded() => pattern,
            Self::Pattern | Self::Core => {
                pattern.near().and_then(|rect| rect.intersection(grid)).unwrap_or(grid).into()
            }
            Self::World => grid.into(),
        }
    }
}
