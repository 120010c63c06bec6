//! Where a world's texels lie in a texture.
//!
//! A world is a rectangle of texels, with its layers one below another. If that is taller than a
//! texture may be, it is cut into *folds* of 2^n rows, which lie side by side. If it is too wide,
//! it is cut into folds of 2^n columns, which lie one below another. `stored_place` in `world.wgsl`
//! is the same mapping.

use std::ops::Range;

use crate::engine::store::Area;
use crate::grid::Size;
use crate::grid::texel::{CELLS, Texel};

/// The logarithm of a fold that is longer than any world, for an axis that is not folded.
const UNFOLDED: u32 = 31;

/// The last fold is padded to the size of the others. A folding is good enough if its texture is
/// larger than the smallest possible by no more than one part in this many.
const WASTE_DIVISOR: u64 = 32;

/// How one world is folded to fit a texture. At most one of its axes is folded.
#[derive(Clone, Copy, Debug)]
pub struct Folding {
    /// The texels in a row of the world.
    pub columns: u32,
    /// The rows of one layer, ghost rows included.
    pub stored_rows: u32,
    pub layers: u32,
    /// The base-2 logarithm of the columns in a fold.
    pub column_fold: u32,
    /// The base-2 logarithm of the rows in a fold.
    pub row_fold: u32,
    /// The texture's width and height.
    pub extent: [u32; 2],
}

/// A part of an [`Area`] that is a rectangle in the texture too.
#[derive(Clone)]
pub struct TexturePiece {
    /// The place in the texture of its first texel.
    pub corner: [u32; 2],
    /// Which of the area's columns it has, counted from the area's first.
    pub columns: Range<u32>,
    /// Which of the area's [lines](Area::lines) it has: the rows of layer 0, then of layer 1, and
    /// so on.
    pub lines: Range<u32>,
}

impl TexturePiece {
    /// The index of its first texel among those of its area.
    pub fn first_texel(&self, area: &Area) -> usize {
        self.lines.start as usize * area.columns.len() + self.columns.start as usize
    }

    /// The part of it that has these columns and lines of its area.
    pub fn part(&self, columns: Range<u32>, lines: Range<u32>) -> Self {
        let [x, y] = self.corner;
        let corner = [x + columns.start - self.columns.start, y + lines.start - self.lines.start];
        Self { corner, columns, lines }
    }
}

impl Folding {
    /// The folding with the largest folds that wastes little, if any fits a texture of this side.
    pub fn new(stored: Size, layers: usize, max_side: u32) -> Option<Self> {
        let is_too_wide = stored.width().div_ceil(CELLS) > max_side;
        let with_folds = |column_fold, row_fold| {
            Self::with_folds(stored, layers as u32, column_fold, row_fold)
                .filter(|folding| folding.extent.iter().all(|&side| side <= max_side))
        };
        let mut fitting = Vec::from_iter(with_folds(UNFOLDED, UNFOLDED));
        fitting.extend((0..=max_side.ilog2()).rev().filter_map(|fold| {
            if is_too_wide { with_folds(fold, UNFOLDED) } else { with_folds(UNFOLDED, fold) }
        }));
        let least = fitting.iter().map(Self::bytes).min()?;
        fitting.into_iter().find(|folding| folding.bytes() <= least + least / WASTE_DIVISOR)
    }

    /// The folding with these folds, unless a side of its texture would overflow.
    fn with_folds(stored: Size, layers: u32, column_fold: u32, row_fold: u32) -> Option<Self> {
        let columns = stored.width().div_ceil(CELLS);
        let all_rows = stored.height().checked_mul(layers)?;
        let column_folds = columns.div_ceil(1 << column_fold);
        let row_folds = all_rows.div_ceil(1 << row_fold);
        let width = columns.min(1 << column_fold).checked_mul(row_folds)?;
        let height = all_rows.min(1 << row_fold).checked_mul(column_folds)?;
        let stored_rows = stored.height();
        Some(Self { columns, stored_rows, layers, column_fold, row_fold, extent: [width, height] })
    }

    /// The size of one texture.
    pub fn bytes(&self) -> u64 {
        u64::from(self.extent[0]) * u64::from(self.extent[1]) * size_of::<Texel>() as u64
    }

    /// The place in the texture of a texel. Its `row` is counted through all the layers.
    fn place(&self, column: u32, row: u32) -> [u32; 2] {
        // The folds that come before the texel's own, along each axis.
        let column_folds = column >> self.column_fold;
        let row_folds = row >> self.row_fold;
        let x = column - (column_folds << self.column_fold) + row_folds * self.columns;
        let y = row - (row_folds << self.row_fold) + column_folds * self.layers * self.stored_rows;
        [x, y]
    }

    /// Cuts an area of the stored rows, in every layer, wherever it crosses from one fold to the
    /// next.
    pub fn pieces(&self, area: &Area) -> Vec<TexturePiece> {
        let left = area.columns.start;
        let height = area.rows.len() as u32;
        let mut pieces = Vec::new();
        for layer in 0..self.layers {
            let top = layer * self.stored_rows + area.rows.start;
            for rows in cut_at_folds(top..top + height, self.row_fold) {
                let first_line = layer * height + (rows.start - top);
                for columns in cut_at_folds(area.columns.clone(), self.column_fold) {
                    pieces.push(TexturePiece {
                        corner: self.place(columns.start, rows.start),
                        columns: columns.start - left..columns.end - left,
                        lines: first_line..first_line + rows.len() as u32,
                    });
                }
            }
        }
        pieces
    }
}

/// Cuts a range at each multiple of 2^`fold`.
fn cut_at_folds(range: Range<u32>, fold: u32) -> impl Iterator<Item = Range<u32>> {
    let first = range.start >> fold;
    let last = (range.end - 1) >> fold;
    (first..=last)
        .map(move |index| range.start.max(index << fold)..range.end.min((index + 1) << fold))
}
