//! Which cells and blocks each column of pixels shows, or each row. Axis 0 runs across, and 1 down.

use std::ops::Range;

use num_traits::ToPrimitive;

use crate::grid::quadtree::Squares;
use crate::grid::{Edges, Topology, merged};
use crate::view::camera::{Camera, FRACTION_BITS};
use crate::view::palette::GRID_LINE_STRENGTH;
use crate::view::render::look::grid_line_width;

/// The strength of the grid lines at coordinates that are multiples of ten.
const TENTH_LINE_STRENGTH: f32 = 0.6;
const FRACTION_MASK: i64 = (1 << FRACTION_BITS) - 1;

/// A column or a row of pixels.
pub struct PixelLine {
    /// False past a bounded side that does not wrap.
    pub is_in_the_world: bool,
    /// On a grid, the line's cell, counted from the grid's corner. In an unbounded world, the same as
    /// `block`.
    pub position: u32,
    /// The index in the sample of the line's own block.
    pub block: usize,
    /// The index in the sample of the nearer of the two blocks next to its own.
    pub other_block: usize,
    /// How much of the line lies over the other block, from 0 to 1/2.
    pub overlap: f32,
    /// The strength of the grid line that it is on, or 0.
    pub grid_line: f32,
    /// Whether it is the last before a torus begins again.
    pub is_on_seam: bool,
    /// Whether it is in a copy of a torus, past the grid itself.
    pub is_in_a_copy: bool,
}

/// All the columns of a view, or all its rows.
pub struct PixelAxis {
    pub lines: Vec<PixelLine>,
    /// The blocks that are in view, in order. The sample has these ranges one after another.
    pub blocks: Vec<Range<u32>>,
}

impl PixelAxis {
    pub fn on_a_grid(camera: &Camera, axis: usize, grid: Topology) -> Self {
        let geometry = GridAxis::new(camera, axis, grid);
        let pixels = 0..i64::from(camera.viewport()[axis]);
        let mut lines = Vec::from_iter(pixels.map(|pixel| geometry.line(pixel)));

        // Pixels may skip a block. Each block's range takes in the next, so that the ranges join up.
        let block_count = geometry.block_count() as usize;
        let shown = lines.iter().flat_map(|line| [line.block, line.other_block]);
        let blocks = merged(shown.map(|block| block as u32..(block + 2).min(block_count) as u32));

        let index_in_sample = |block: usize| -> usize {
            blocks.iter().map(|range| (range.start..range.end.min(block as u32)).len()).sum()
        };
        for line in &mut lines {
            line.block = index_in_sample(line.block);
            line.other_block = index_in_sample(line.other_block);
        }
        Self { lines, blocks }
    }

    /// `squares` are those of the sample. They must reach one past the view on each side.
    pub fn unbounded(camera: &Camera, axis: usize, squares: &Squares) -> Self {
        let corner = squares.rect().corner;
        // These two are in fixed-point blocks.
        let first_pixel = camera.first_pixel_from(&corner, squares.level)[axis];
        let step = camera.step_in_blocks();
        // Grid lines need only the last digit of a coordinate, which may be of any size.
        let corner_digit = (corner.axes()[axis] % 10u8).to_i64().unwrap_or(0);
        let line_width = step * i64::from(grid_line_width(camera));
        let world_pixels = &camera.pixels_of_the_world()[axis];
        let line = |pixel: u32| {
            let place = first_pixel + i64::from(pixel) * step;
            let block = (place >> FRACTION_BITS) as usize;
            let fraction = place & FRACTION_MASK;
            let across_block = from_fixed_point(fraction);
            PixelLine {
                is_in_the_world: world_pixels.contains(&(f64::from(pixel) + 0.5)),
                position: block as u32,
                block,
                other_block: if across_block < 0.5 { block - 1 } else { block + 1 },
                overlap: overlap(across_block, from_fixed_point(step)),
                grid_line: grid_line(corner_digit + block as i64, fraction, line_width),
                is_on_seam: false,
                is_in_a_copy: false,
            }
        };
        let all_blocks = 0..[squares.across, squares.down][axis];
        Self { lines: (0..camera.viewport()[axis]).map(line).collect(), blocks: vec![all_blocks] }
    }
}

/// How the pixels lie along one axis of a grid.
struct GridAxis {
    is_a_torus: bool,
    /// The coordinate of the grid's first cell.
    first_coordinate: i64,
    /// The grid's length, in cells.
    length: i64,
    /// A block's side, in cells.
    block_side: i64,
    /// How far the first pixel's centre is past the grid's corner, in fixed-point cells.
    first_pixel: i64,
    /// The width of a pixel, in fixed-point cells.
    step: i64,
    /// The width of a grid line, in fixed-point cells.
    line_width: i64,
}

impl GridAxis {
    fn new(camera: &Camera, axis: usize, grid: Topology) -> Self {
        let rect = grid.size.rect();
        let step = camera.step_in_blocks() << camera.level();
        Self {
            is_a_torus: grid.edges == Edges::Torus,
            first_coordinate: [rect.left, rect.top][axis],
            length: [rect.width, rect.height][axis],
            block_side: 1 << camera.level(),
            first_pixel: camera.first_pixel_from(&rect.corner().into(), 0)[axis],
            step,
            line_width: step * i64::from(grid_line_width(camera)),
        }
    }

    fn block_count(&self) -> i64 {
        (self.length + self.block_side - 1) / self.block_side
    }

    /// Brings an index into `0..count`: round a torus, and otherwise to the nearer end.
    fn onto_the_grid(&self, index: i64, count: i64) -> i64 {
        if self.is_a_torus { index.rem_euclid(count) } else { index.clamp(0, count - 1) }
    }

    /// A line whose blocks are still counted from the grid's corner, and not yet in the sample.
    fn line(&self, pixel: i64) -> PixelLine {
        let place = self.first_pixel + pixel * self.step;
        let fraction = place & FRACTION_MASK;
        let unwrapped_cell = place >> FRACTION_BITS;
        let cell = self.onto_the_grid(unwrapped_cell, self.length);
        let is_past_the_grid = cell != unwrapped_cell;
        let next_cell = self.onto_the_grid((place + self.step) >> FRACTION_BITS, self.length);

        let side = self.block_side;
        let block = cell / side;
        let across_block = ((cell % side) as f32 + from_fixed_point(fraction)) / side as f32;
        let other_block = if across_block < 0.5 { block - 1 } else { block + 1 };
        PixelLine {
            is_in_the_world: self.is_a_torus || !is_past_the_grid,
            position: cell as u32,
            block: block as usize,
            other_block: self.onto_the_grid(other_block, self.block_count()) as usize,
            overlap: overlap(across_block, from_fixed_point(self.step) / side as f32),
            grid_line: grid_line(self.first_coordinate + cell, fraction, self.line_width),
            is_on_seam: self.is_a_torus && next_cell < cell,
            is_in_a_copy: self.is_a_torus && is_past_the_grid,
        }
    }
}

fn from_fixed_point(fixed_point: i64) -> f32 {
    fixed_point as f32 / (1 << FRACTION_BITS) as f32
}

/// How much of a pixel lies over the block next to its own. Its centre is `across_block` of the way
/// across its own block, and it is `width` blocks wide. A wider pixel counts as one block wide.
fn overlap(across_block: f32, width: f32) -> f32 {
    let width = width.min(1.0);
    let reach_from_the_blocks_middle = (across_block - 0.5).abs() + 0.5 * width;
    (reach_from_the_blocks_middle - 0.5).max(0.0) / width
}

/// The strength of the grid line at a pixel that is `fraction` past the start of the cell at
/// `coordinate`, or 0. `fraction` and `line_width` are in fixed point.
fn grid_line(coordinate: i64, fraction: i64, line_width: i64) -> f32 {
    if fraction >= line_width {
        0.0
    } else if coordinate % 10 == 0 {
        TENTH_LINE_STRENGTH
    } else {
        GRID_LINE_STRENGTH
    }
}
