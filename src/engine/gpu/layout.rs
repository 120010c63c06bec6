//! Where a world's texels lie in a texture, and the uniform that describes this to the shaders.

use std::ops::Range;

use super::preamble::wgsl;
use super::shape::Shape;
use crate::engine::store::Area;
use crate::engine::tiling::Tiling;
use crate::engine::{GridSpec, Part};
use crate::grid::Size;
use crate::grid::texel::{CELLS, Texel};

/// How a world is folded to fit a texture: if it is too tall, its bands lie side by side; if too
/// wide, one below another. `stored_place` in `world.wgsl` is the same mapping.
#[derive(Clone, Copy, Debug)]
pub struct Folding {
    columns: u32,
    height: u32,
    layers: u32,
    /// The base-2 logarithms of the columns and the rows in a fold.
    folds: [u32; 2],
    /// The texture's width and height.
    pub extent: [u32; 2],
}

/// A part of an [`Area`] that is a rectangle in the texture too.
pub struct Piece {
    pub corner: [u32; 2],
    pub extent: [u32; 2],
    /// The index of its first texel among the area's.
    pub first: usize,
}

impl Folding {
    const UNFOLDED: u32 = 31;

    /// The folding with the largest folds that waste little, if any fits a texture of this side.
    pub fn new(size: Size, layers: usize, side: u32) -> Option<Self> {
        let columns = size.width().div_ceil(CELLS);
        let height = size.height();
        let layers = layers as u32;
        let rows = height.checked_mul(layers)?;
        let folded = |folds: [u32; 2]| {
            let [across, down] = [columns.div_ceil(1 << folds[0]), rows.div_ceil(1 << folds[1])];
            let width = columns.min(1 << folds[0]).checked_mul(down)?;
            let extent = [width, rows.min(1 << folds[1]).checked_mul(across)?];
            (extent[0].max(extent[1]) <= side).then_some(Self {
                columns,
                height,
                layers,
                folds,
                extent,
            })
        };
        let smaller = (0..=side.ilog2()).rev().map(|fold| {
            if columns <= side { [Self::UNFOLDED, fold] } else { [fold, Self::UNFOLDED] }
        });
        let fitting: Vec<Self> =
            [[Self::UNFOLDED; 2]].into_iter().chain(smaller).filter_map(folded).collect();
        let least = fitting.iter().map(Self::bytes).min()?;
        fitting.into_iter().find(|folding| folding.bytes() <= least + least / 32)
    }

    /// The size of one texture.
    pub fn bytes(&self) -> u64 {
        u64::from(self.extent[0]) * u64::from(self.extent[1]) * size_of::<Texel>() as u64
    }

    pub fn pieces(&self, area: &Area) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for plane in 0..self.layers {
            let top = plane * self.height + area.rows.start;
            for rows in within_folds(top..top + area.rows.len() as u32, self.folds[1]) {
                for columns in within_folds(area.columns.clone(), self.folds[0]) {
                    let [across, down] =
                        [columns.start >> self.folds[0], rows.start >> self.folds[1]];
                    let row = plane as usize * area.rows.len() + (rows.start - top) as usize;
                    pieces.push(Piece {
                        corner: [
                            columns.start - (across << self.folds[0]) + down * self.columns,
                            rows.start - (down << self.folds[1])
                                + across * self.layers * self.height,
                        ],
                        extent: [columns.len() as u32, rows.len() as u32],
                        first: row * area.columns.len()
                            + (columns.start - area.columns.start) as usize,
                    });
                }
            }
        }
        pieces
    }
}

/// Cuts a range at each multiple of 2^`fold`.
fn within_folds(range: Range<u32>, fold: u32) -> impl Iterator<Item = Range<u32>> {
    (range.start >> fold..=(range.end - 1) >> fold)
        .map(move |index| range.start.max(index << fold)..range.end.min((index + 1) << fold))
}

/// The whole arrangement of a world on a device.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub world: GridSpec,
    pub part: Part,
    pub shape: Shape,
    pub folding: Folding,
    pub tiling: Tiling,
    /// About how many rows an invocation steps.
    pub strip_rows: u32,
    /// The most tiles that one dispatch steps.
    pub chunk_tiles: u32,
}

impl Layout {
    pub fn uniform(&self) -> wgsl::WorldUniform {
        wgsl::WorldUniform {
            width: self.world.size.width(),
            height: self.world.size.height(),
            columns: self.folding.columns,
            layers: self.folding.layers,
            column_fold: self.folding.folds[0],
            row_fold: self.folding.folds[1],
            tile_columns: self.tiling.width / CELLS,
            tile_rows: self.tiling.height,
            tiles_across: self.tiling.across,
            tiles_down: self.tiling.down,
            chunk_tiles: self.chunk_tiles,
            first_row: self.part.first_row,
            ghosts_above: self.part.ghost_rows[0],
            stored_rows: self.folding.height,
            strip_rows: self.strip_rows,
        }
    }

    /// The column and row of a corner between tiles, and of one between folds.
    pub fn seams(&self) -> [[u32; 2]; 2] {
        let [columns, rows] = self.folding.folds.map(|fold| 1u32 << fold);
        [
            [self.tiling.width, self.tiling.height],
            [columns.saturating_mul(CELLS), rows.saturating_sub(self.part.ghost_rows[0])],
        ]
    }

    pub fn tiles(&self) -> u32 {
        self.tiling.count() as u32
    }

    pub fn chunks(&self) -> u32 {
        self.tiles().div_ceil(self.chunk_tiles)
    }

    /// Every stored texel.
    pub fn stored(&self) -> Area {
        Area { columns: 0..self.folding.columns, rows: 0..self.folding.height }
    }

    /// The workgroups that share a job of `rows` rows, if each takes `bands` bands.
    pub fn groups_for(&self, rows: u32, bands: u32) -> u32 {
        ((rows + bands * self.strip_rows / 2) / (bands * self.strip_rows)).max(1)
    }

    /// The most workgroups that a job needs.
    pub fn groups_a_job(&self) -> u32 {
        let ghosts: u32 = self.part.ghost_rows.iter().sum();
        self.groups_for((self.tiling.height + ghosts).min(self.folding.height), 1)
    }
}
