//! Which cells and blocks each column of pixels shows, or each row.

use std::ops::Range;

use crate::grid::{Edges, Topology, merged};
use crate::view::camera::{Camera, PLACES};

/// A column or a row of pixels. Cells are counted from the grid's corner.
pub struct Line {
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
    /// Whether it is in a copy of a torus other than the one about the middle of the view.
    pub is_in_a_copy: bool,
}

pub struct Axis {
    pub lines: Vec<Line>,
    /// The blocks of the grid that are in view. A sample has these ranges one after another.
    pub blocks: Vec<Range<u32>>,
}

impl Axis {
    /// Axis 0 runs across, and 1 down.
    pub fn new(camera: &Camera, axis: usize) -> Self {
        let (level, size) = (camera.level(), camera.topology().size);
        let count = [size.width(), size.height()][axis].div_ceil(1 << level) as usize;
        let mut lines = Vec::from_iter(
            (0..camera.viewport()[axis] as i32).map(|pixel| line(camera, axis, pixel)),
        );
        // Pixels may pass over a block. Each range takes in the next, so that the ranges stay few.
        let shown = lines.iter().flat_map(|line| [line.block, line.other_block]);
        let blocks = merged(shown.map(|block| block as u32..(block + 2).min(count) as u32));
        let place_in_sample = |block: usize| -> usize {
            blocks.iter().map(|range| (range.start..range.end.min(block as u32)).len()).sum()
        };
        for line in &mut lines {
            (line.block, line.other_block) =
                (place_in_sample(line.block), place_in_sample(line.other_block));
        }
        Self { lines, blocks }
    }

    /// The blocks along this axis of a sample.
    pub fn sample_length(&self) -> usize {
        self.blocks.iter().map(Range::len).sum()
    }
}

/// A line whose blocks are still counted from the grid's corner.
fn line(camera: &Camera, axis: usize, pixel: i32) -> Line {
    let Topology { size, edges } = camera.topology();
    let (grid, side) = (size.rect(), 1i64 << camera.level());
    let (edge, length) = [(grid.left, grid.width), (grid.top, grid.height)][axis];
    let onto = |index: i64, count: i64| match edges {
        Edges::Torus => index.rem_euclid(count),
        Edges::Dead => index.clamp(0, count - 1),
    };
    let place_of = |pixel| camera.at([pixel; 2])[axis];
    let cell_of = |pixel| (place_of(pixel) >> PLACES) as i64 - edge;
    let (cell, fraction) = (onto(cell_of(pixel), length), place_of(pixel) & ((1 << PLACES) - 1));

    let in_cells = |fixed_point: i128| fixed_point as f32 / (1 << PLACES) as f32;
    let across = ((cell % side) as f32 + in_cells(fraction)) / side as f32;
    let width = (in_cells(camera.step()) / side as f32).min(1.0);
    let other_block =
        onto(cell / side + if across < 0.5 { -1 } else { 1 }, (length + side - 1) / side);

    let is_on_a_line = fraction < camera.step() * camera.scale_factor().round().max(1.0) as i128;
    let from_middle = f64::from((pixel - camera.middle()[axis]).abs()) / camera.pixels_a_cell();
    let (is_on_grid, is_on_seam, is_in_a_copy) = match edges {
        Edges::Torus => {
            (true, onto(cell_of(pixel + 1), length) < cell, 2.0 * from_middle > length as f64)
        }
        Edges::Dead => (cell == cell_of(pixel), false, false),
    };
    Line {
        is_on_grid,
        cell: cell as u32,
        block: (cell / side) as usize,
        other_block: other_block as usize,
        overlap: ((across - 0.5).abs() + 0.5 * width - 0.5).max(0.0) / width,
        grid_line: match (is_on_a_line, (cell + edge) % 10) {
            (false, _) => 0.0,
            (true, 0) => 0.6,
            (true, _) => 0.3,
        },
        is_on_seam,
        is_in_a_copy,
    }
}
