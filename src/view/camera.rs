//! Which cell each pixel shows. All of it is in fixed point, which the shader repeats exactly, so
//! the cell under the pointer is the one drawn there, at any coordinate.

use crate::grid::{Blocks, Edges, Point, Rect, Topology};

/// Binary places in a coordinate.
pub const PLACES: u32 = 16;
const ONE: i128 = 1 << PLACES;
/// The closest view, in logical pixels a cell.
const MAX_PIXELS: f64 = 64.0;

/// A view of a world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    topology: Topology,
    /// Width and height in physical pixels.
    viewport: [u32; 2],
    scale_factor: f64,
    /// The top-left corner of the view, and the width of a pixel, in fixed-point cells.
    corner: [i128; 2],
    step: i128,
}

impl Camera {
    /// A view of the whole world.
    pub fn new(topology: Topology, viewport: [u32; 2], scale_factor: f64) -> Self {
        let viewport = viewport.map(|side| side.max(1));
        let mut camera = Self { topology, viewport, scale_factor, corner: [0; 2], step: ONE };
        camera.fit(topology.size.rect());
        camera
    }

    pub fn topology(&self) -> Topology {
        self.topology
    }

    pub fn viewport(&self) -> [u32; 2] {
        self.viewport
    }

    pub fn scale_factor(&self) -> f64 {
        self.scale_factor
    }

    /// Changes the viewport, keeping what is in its middle there.
    pub fn resize(&mut self, viewport: [u32; 2], scale_factor: f64) {
        let middle = self.at(self.middle());
        let step = self.step as f64 * self.scale_factor / scale_factor;
        (self.viewport, self.scale_factor) = (viewport.map(|side| side.max(1)), scale_factor);
        self.aim(middle, self.middle(), step);
    }

    /// Shows all of a rectangle, with a margin.
    pub fn fit(&mut self, rect: Rect) {
        let middle = Self::middle_of(rect);
        let margin = if rect == self.topology.size.rect() { 1.03 } else { 1.5 };
        let step = self.step_to_show(rect) * margin;
        // A whole number of pixels makes every cell the same size.
        let pixels = (ONE as f64 / step).floor();
        self.aim(middle, self.middle(), if pixels >= 3.0 { ONE as f64 / pixels } else { step });
    }

    /// Shows all of a rectangle, with no margin.
    pub fn fill(&mut self, rect: Rect) {
        self.aim(Self::middle_of(rect), self.middle(), self.step_to_show(rect));
        // The middle of an even viewport lies between two pixels.
        for axis in (0..2).filter(|&axis| self.viewport[axis].is_multiple_of(2)) {
            self.corner[axis] += self.step / 2;
        }
    }

    fn middle_of(rect: Rect) -> [i128; 2] {
        [2 * rect.left + rect.width, 2 * rect.top + rect.height]
            .map(|twice| i128::from(twice) * ONE / 2)
    }

    /// Magnifies by `factor`, keeping what this pixel shows in place.
    pub fn zoom(&mut self, factor: f64, pixel: [i32; 2]) {
        if factor.is_finite() && factor > 0.0 {
            self.aim(self.at(pixel), pixel, self.step as f64 / factor);
        }
    }

    /// Puts a cell in the middle of the view, to the nearest whole pixel.
    pub fn centre_on(&mut self, cell: Point) {
        let middle = self.at(self.middle());
        for (axis, coordinate) in [cell.x, cell.y].into_iter().enumerate() {
            self.corner[axis] +=
                (i128::from(coordinate) * ONE + ONE / 2 - middle[axis]) / self.step * self.step;
        }
        self.keep_near_the_world();
    }

    pub fn pixels_a_cell(&self) -> f64 {
        ONE as f64 / self.step as f64
    }

    /// The cells in view.
    pub fn seen(&self) -> Rect {
        let last = self.cell_at(self.viewport.map(|side| side as i32 - 1));
        Rect::between(self.cell_at([0, 0]), last)
    }

    /// Where a cell's top-left corner is, in pixels.
    pub fn pixel_of(&self, cell: Point) -> [f64; 2] {
        [(cell.x, 0), (cell.y, 1)]
            .map(|(at, axis)| (i128::from(at) * ONE - self.corner[axis]) as f64 / self.step as f64)
    }

    /// Of a cell's copies across the world's edges, the one nearest the middle of the view.
    pub fn nearest_copy(&self, cell: Point) -> Point {
        let middle = self.cell_at(self.middle());
        let apart = self.topology.displacement(middle, cell);
        Point { x: middle.x + apart.x, y: middle.y + apart.y }
    }

    /// Where the top-left and bottom-right corners of another camera's view are in this one, in pixels.
    pub fn corners_of(&self, other: &Self) -> [[f64; 2]; 2] {
        let middle = other.cell_at(other.middle());
        let copy = self.nearest_copy(middle);
        let shift = [copy.x - middle.x, copy.y - middle.y].map(|cells| i128::from(cells) * ONE);
        [[0, 0], other.viewport].map(|pixel| {
            [0, 1].map(|axis| {
                let place = other.corner[axis] + i128::from(pixel[axis]) * other.step + shift[axis];
                (place - self.corner[axis]) as f64 / self.step as f64
            })
        })
    }

    /// Gives each pixel one block of side 2^`level`, with this cell's in the middle. The blocks are
    /// fixed to the grid. The limits on zooming do not apply.
    pub fn show_blocks(&mut self, cell: Point, level: u32) {
        let grid = self.topology.size.rect();
        self.step = ONE << level;
        self.corner = [(cell.x, grid.left, 0), (cell.y, grid.top, 1)].map(|(at, edge, axis)| {
            let first = ((at - edge) >> level) - i64::from(self.middle()[axis]);
            i128::from(edge) * ONE + i128::from(first) * self.step
        });
    }

    /// The block of each pixel, after [`Camera::show_blocks`].
    pub fn blocks(&self) -> Blocks {
        let ([x, y], [across, down]) =
            (self.corner.map(|place| (place >> PLACES) as i64), self.viewport);
        Blocks { corner: Point { x, y }, side: 1 << self.level(), across, down }
    }

    /// Moves the picture by whole pixels, which changes none of their colours.
    pub fn pan(&mut self, [dx, dy]: [i32; 2]) {
        self.corner = [
            self.corner[0] - i128::from(dx) * self.step,
            self.corner[1] - i128::from(dy) * self.step,
        ];
        self.keep_near_the_world();
    }

    /// The cell that a pixel shows. It may lie off the grid.
    pub fn cell_at(&self, pixel: [i32; 2]) -> Point {
        let [x, y] = self.at(pixel).map(|place| (place >> PLACES) as i64);
        Point { x, y }
    }

    pub fn middle(&self) -> [i32; 2] {
        self.viewport.map(|side| side as i32 / 2)
    }

    /// The place under a pixel's centre, in fixed-point cells.
    pub fn at(&self, pixel: [i32; 2]) -> [i128; 2] {
        [0, 1].map(|axis| self.corner[axis] + i128::from(pixel[axis]) * self.step + self.step / 2)
    }

    /// The width of a pixel, in fixed-point cells. It is a multiple of 2^[`Camera::level`].
    pub fn step(&self) -> i128 {
        self.step
    }

    /// The base-2 logarithm of the side of the blocks of cells that are nearest a pixel in size.
    pub fn level(&self) -> u32 {
        (self.step as f64 / ONE as f64).log2().round().max(0.0) as u32
    }

    fn step_to_show(&self, rect: Rect) -> f64 {
        let cells_a_pixel = |cells: i64, axis: usize| cells as f64 / f64::from(self.viewport[axis]);
        cells_a_pixel(rect.width, 0).max(cells_a_pixel(rect.height, 1)) * ONE as f64
    }

    /// Puts a place under a pixel, at the nearest allowed zoom.
    fn aim(&mut self, place: [i128; 2], pixel: [i32; 2], step: f64) {
        let closest = ONE as f64 / (MAX_PIXELS * self.scale_factor);
        self.step =
            step.min(1.5 * self.step_to_show(self.topology.size.rect())).max(closest).round()
                as i128;
        // Rounding down can reach the level below, whose multiples these are too.
        self.step &= -1 << self.level();
        self.corner =
            [0, 1].map(|axis| place[axis] - i128::from(pixel[axis]) * self.step - self.step / 2);
        self.keep_near_the_world();
    }

    /// A torus is scrolled round for ever. Another world is never pushed out of sight.
    fn keep_near_the_world(&mut self) {
        let grid = self.topology.size.rect();
        let middle = self.at(self.middle());
        for (axis, (start, length)) in
            [(grid.left, grid.width), (grid.top, grid.height)].into_iter().enumerate()
        {
            let (start, length) = (i128::from(start) * ONE, i128::from(length) * ONE);
            let slack = i128::from(self.viewport[axis] / 2) * self.step;
            let kept = match self.topology.edges {
                Edges::Torus => start + (middle[axis] - start).rem_euclid(length),
                Edges::Dead => middle[axis].clamp(start - slack, start + length + slack),
            };
            self.corner[axis] += kept - middle[axis];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::grid::Size;
    use crate::testing;

    proptest! {
        #![proptest_config(testing::cases(300))]

        #[test]
        fn zooming_keeps_the_cell_under_the_pointer(
            side in prop_oneof![1..100u32, 1..=Size::MAX_SIDE],
            scale_factor in prop::sample::select(vec![1.0, 1.25, 2.0]),
            pixel in [0..1280, 0..800],
            factors in prop::collection::vec(0.3..9.0, 1..40),
        ) {
            let size = Size::new(side, side).unwrap();
            let mut camera = Camera::new(Topology { size, edges: Edges::Torus }, [1280, 800], scale_factor);
            let cell = size.wrap(camera.cell_at(pixel));
            for factor in factors {
                camera.zoom(factor, pixel);
                prop_assert_eq!(size.wrap(camera.cell_at(pixel)), cell);
            }
        }
    }

    #[test]
    fn the_closest_view_is_64_pixels_a_cell_and_pans_over_the_seam() {
        let size = Size::new(1 << 30, 100).unwrap();
        let mut camera = Camera::new(Topology { size, edges: Edges::Torus }, [640, 640], 1.0);
        let last = size.point((1 << 30) - 1, 50);
        camera.fit(Rect::new(last, 1, 1));
        assert_eq!(camera.cell_at([320, 320]), last);
        camera.pan([-64, 0]);
        assert_eq!(camera.cell_at([320, 320]), size.point(0, 50));
    }
}
