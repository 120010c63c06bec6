//! Which cells and blocks each column of pixels shows, or each row.

use std::ops::Range;

use num_traits::ToPrimitive;

use crate::grid::quadtree::Squares;
use crate::grid::{Edges, Topology, merged};
use crate::view::camera::{Camera, PLACES};

/// A column or a row of pixels. Cells are counted from the grid's corner. On the plane, `cell` is
/// the block's place in the sample.
pub struct PixelLine {
    pub is_on_grid: bool,
    pub cell: u32,
    /// The place in the sample of its own block, and of the nearer of the two next to that.
    pub block: usize,
    pub other_block: usize,
    /// How much of the pixel lies over the other block, from 0 to 1/2.
    pub overlap: f32,
    /// The strength of the grid line that it is on, or 0.
    pub grid_line: f32,
    /// Whether it is the last before a torus begins again.
    pub is_on_seam: bool,
    /// Whether it is in a copy of a torus, past the grid itself.
    pub is_in_a_copy: bool,
}

pub struct Axis {
    pub lines: Vec<PixelLine>,
    /// The blocks of the grid that are in view. A sample has these ranges one after another.
    pub blocks: Vec<Range<u32>>,
}

impl Axis {
    /// Axis 0 runs across, and 1 down.
    pub fn new(camera: &Camera, grid: Topology, axis: usize) -> Self {
        let (level, size) = (camera.level(), grid.size);
        let count = [size.width(), size.height()][axis].div_ceil(1 << level) as usize;
        let start = camera.start_from(&size.rect().corner().into(), 0)[axis];
        let step = camera.step_in_blocks() << level;
        let mut lines = Vec::from_iter(
            (0..camera.viewport()[axis] as i32)
                .map(|pixel| line(camera, grid, axis, level, [start, step], pixel)),
        );
        // Pixels may pass over a block. Each range takes in the next, so that the ranges stay few.
        let shown = lines.iter().flat_map(|line| [line.block, line.other_block]);
        let blocks = merged(shown.map(|block| block as u32..(block + 2).min(count) as u32));
        let place_in_sample = |block: usize| -> usize {
            blocks.iter().map(|range| (range.start..range.end.min(block as u32)).len()).sum()
        };
        for line in &mut lines {
            line.block = place_in_sample(line.block);
            line.other_block = place_in_sample(line.other_block);
        }
        Self { lines, blocks }
    }

    /// The same on the plane, for a sample of [`squares_in_view`].
    pub fn on_the_plane(camera: &Camera, axis: usize, squares: &Squares) -> Self {
        let (corner, step) = (squares.rect().corner, camera.step_in_blocks());
        let start = camera.start_from(&corner, squares.level)[axis];
        let first_cell = (corner.axes()[axis] % 10u8).to_i64().unwrap_or(0);
        let world_pixels = &camera.pixels_of_the_world()[axis];
        let line = |pixel: u32| {
            let place = start + i64::from(pixel) * step;
            let (block, fraction) = ((place >> PLACES) as usize, place & FRACTION);
            let across = from_fixed_point(fraction);
            PixelLine {
                is_on_grid: world_pixels.contains(&(f64::from(pixel) + 0.5)),
                cell: block as u32,
                block,
                other_block: if across < 0.5 { block - 1 } else { block + 1 },
                overlap: overlap(across, from_fixed_point(step)),
                grid_line: grid_line(camera, first_cell + block as i64, fraction, step),
                is_on_seam: false,
                is_in_a_copy: false,
            }
        };
        let blocks = 0..[squares.across, squares.down][axis];
        Self { lines: (0..camera.viewport()[axis]).map(line).collect(), blocks: vec![blocks] }
    }

    /// The blocks along this axis of a sample.
    pub fn sample_length(&self) -> usize {
        self.blocks.iter().map(Range::len).sum()
    }
}

const FRACTION: i64 = (1 << PLACES) - 1;

fn from_fixed_point(fixed_point: i64) -> f32 {
    fixed_point as f32 / (1 << PLACES) as f32
}

/// The plane's blocks that are in view, and those next to them.
pub fn squares_in_view(camera: &Camera) -> Squares {
    Squares::over(&camera.exactly_seen(), camera.level()).grown()
}

/// As [`PixelLine::overlap`], for a pixel of this width whose centre is so far across its block.
fn overlap(across: f32, width: f32) -> f32 {
    let width = width.min(1.0);
    ((across - 0.5).abs() + 0.5 * width - 0.5).max(0.0) / width
}

/// As [`PixelLine::grid_line`], for a pixel that is `fraction` past the start of a cell, and `step` wide.
fn grid_line(camera: &Camera, cell: i64, fraction: i64, step: i64) -> f32 {
    let is_on_a_line = fraction < step * camera.scale_factor().round().max(1.0) as i64;
    match (is_on_a_line, cell % 10) {
        (false, _) => 0.0,
        (true, 0) => 0.6,
        (true, _) => 0.3,
    }
}

/// A line whose blocks are still counted from the grid's corner. So is `start`, the first pixel's
/// place. It and `step` are in fixed-point cells.
fn line(
    camera: &Camera,
    Topology { size, edges, .. }: Topology,
    axis: usize,
    level: u32,
    [start, step]: [i64; 2],
    pixel: i32,
) -> PixelLine {
    let (grid, side) = (size.rect(), 1i64 << level);
    let (edge, length) = [(grid.left, grid.width), (grid.top, grid.height)][axis];
    let onto = |index: i64, count: i64| match edges {
        Edges::Torus => index.rem_euclid(count),
        _ => index.clamp(0, count - 1),
    };
    let place_of = |pixel: i32| start + i64::from(pixel) * step;
    let cell_of = |pixel| place_of(pixel) >> PLACES;
    let (cell, fraction) = (onto(cell_of(pixel), length), place_of(pixel) & FRACTION);

    let across = ((cell % side) as f32 + from_fixed_point(fraction)) / side as f32;

    let other_block =
        onto(cell / side + if across < 0.5 { -1 } else { 1 }, (length + side - 1) / side);

    let (is_on_grid, is_on_seam, is_in_a_copy) = match edges {
        Edges::Torus => (true, onto(cell_of(pixel + 1), length) < cell, cell != cell_of(pixel)),
        _ => (cell == cell_of(pixel), false, false),
    };
    PixelLine {
        is_on_grid,
        cell: cell as u32,
        block: (cell / side) as usize,
        other_block: other_block as usize,
        overlap: overlap(across, from_fixed_point(step) / side as f32),
        grid_line: grid_line(camera, cell + edge, fraction, step),
        is_on_seam,
        is_in_a_copy,
    }
}
