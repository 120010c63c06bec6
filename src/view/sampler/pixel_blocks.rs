//! Which block of cells each pixel of a view shows.

use std::ops::Range;

use num_traits::ToPrimitive;

use crate::grid::quadtree::Squares;
use crate::grid::{BigPoint, BigRect, Blocks, Point, Rect, Space};

/// A rectangle of square blocks of cells, in reading order. A camera, a picture and a frame of the web
/// page each say what they show with one of these.
#[derive(Clone, Debug)]
pub enum PixelBlocks {
    /// Blocks of any side, from any cell on. They may reach past the grid.
    Grid(Blocks),
    /// Blocks of an unbounded world, which lie where its tree's nodes do.
    Unbounded(Squares),
}

impl PixelBlocks {
    /// So many blocks across and down, each of side 2^`level`, beginning with the block that has `cell`.
    pub fn from_cell(space: Space, cell: &BigPoint, level: u32, size: [u32; 2]) -> Self {
        match cell.axes().map(ToPrimitive::to_i64) {
            [Some(x), Some(y)] if !space.is_unbounded() => {
                let [across, down] = size;
                Self::Grid(Blocks { corner: Point { x, y }, side: 1 << level, across, down })
            }
            _ => Self::Unbounded(Squares::from_cell(cell, level, size)),
        }
    }

    pub fn across(&self) -> u32 {
        match self {
            Self::Grid(blocks) => blocks.across,
            Self::Unbounded(squares) => squares.across,
        }
    }

    pub fn down(&self) -> u32 {
        match self {
            Self::Grid(blocks) => blocks.down,
            Self::Unbounded(squares) => squares.down,
        }
    }

    /// The cells that the blocks cover.
    pub fn rect(&self) -> BigRect {
        match self {
            Self::Grid(blocks) => blocks.rect().into(),
            Self::Unbounded(squares) => squares.rect(),
        }
    }

    /// `down` of the rows, from row `top` on.
    pub fn band(&self, top: u32, down: u32) -> Self {
        match self {
            Self::Grid(blocks) => {
                Self::Grid(Blocks { corner: blocks.block(0, top).corner(), down, ..*blocks })
            }
            Self::Unbounded(squares) => Self::Unbounded(squares.rows(top, down)),
        }
    }

    /// The columns and the rows of the blocks that show any of a world's cells. The others are outside
    /// the world. `wraps` is as in `ViewSampler`.
    pub fn within(&self, space: Space, wraps: bool) -> [Range<u32>; 2] {
        let blocks = match self {
            Self::Grid(blocks) => *blocks,
            Self::Unbounded(squares) => return squares.within(space),
        };
        let Some(shown) = shown_cells(blocks, space, wraps) else { return [0..0, 0..0] };
        let [left, top] = blocks.place_of(shown.corner());
        let [right, bottom] = blocks.place_of(last_cell(shown));
        [left..right + 1, top..bottom + 1]
    }
}

/// The part of some blocks in which a grid's cells are shown, if there is any.
pub fn shown_cells(blocks: Blocks, space: Space, wraps: bool) -> Option<Rect> {
    if wraps && blocks.side == 1 {
        space.clip(blocks.rect())
    } else {
        blocks.rect().intersection(space.rect())
    }
}

fn last_cell(rect: Rect) -> Point {
    Point { x: rect.right() - 1, y: rect.bottom() - 1 }
}
