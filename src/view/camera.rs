//! Which cell each pixel shows. All of it is in fixed point, which the shader repeats exactly, so
//! the cell under the pointer is the one drawn there, at any coordinate.
//!
//! A *place* is a position in fixed-point cells. From afar a pixel shows a *block* of cells, whose
//! side is 2 to the power of the camera's *level*.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use crate::grid::quadtree::{MAX_LEVEL, Squares, TREE_ORIGIN};
use crate::grid::{BigPoint, BigRect, Blocks, MAX_COORDINATE, Point, Rect, Space};

/// Binary places in a coordinate.
pub const PLACES: u32 = 16;
const ONE: i64 = 1 << PLACES;
/// The closest view, in logical pixels a cell.
const MAX_PIXELS: f64 = 64.0;

/// A view of a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    space: Space,
    /// Width and height in physical pixels.
    viewport: [u32; 2],
    scale_factor: f64,
    /// The top-left corner of the view, and the width of a pixel, in fixed-point cells. The width
    /// is a multiple of 2^[`Camera::level`].
    corner: BigPoint,
    step: BigInt,
}

/// Looking.
impl Camera {
    pub fn space(&self) -> Space {
        self.space
    }

    pub fn viewport(&self) -> [u32; 2] {
        self.viewport
    }

    pub fn scale_factor(&self) -> f64 {
        self.scale_factor
    }

    pub fn middle(&self) -> [i32; 2] {
        self.viewport.map(|side| side as i32 / 2)
    }

    pub fn pixels_a_cell(&self) -> f64 {
        ratio(&ONE.into(), &self.step)
    }

    pub fn is_closer_than(&self, other: &Self) -> bool {
        self.step < other.step
    }

    /// The base-2 logarithm of the side of the blocks of cells that are nearest a pixel in size.
    pub fn level(&self) -> u32 {
        ((&self.step * &self.step).bits() as u32 / 2).saturating_sub(PLACES)
    }

    /// The width of a pixel, in fixed-point blocks.
    pub fn step_in_blocks(&self) -> i64 {
        saturated(&(&self.step >> self.level()))
    }

    /// The place under a pixel's centre, in fixed-point cells.
    fn at(&self, pixel: [i32; 2]) -> BigPoint {
        self.corner.plus(self.offset_of(pixel))
    }

    fn offset_of(&self, pixel: [i32; 2]) -> [BigInt; 2] {
        pixel.map(|at| at * &self.step + &self.step / 2)
    }

    /// How far the first pixel's centre is past a cell's corner, in fixed-point cells over 2^`level`.
    pub fn start_from(&self, cell: &BigPoint, level: u32) -> [i64; 2] {
        let apart = self.at([0, 0]).minus(cell.map(|at| at << PLACES));
        apart.axes().map(|apart| saturated(&(apart >> level)))
    }

    /// The cell that a pixel shows. It may lie off the grid.
    pub fn exact_cell_at(&self, pixel: [i32; 2]) -> BigPoint {
        self.at(pixel).map(|place| place >> PLACES)
    }

    /// The same, but a cell that is far past [`MAX_COORDINATE`] is given as one that is less far.
    pub fn cell_at(&self, pixel: [i32; 2]) -> Point {
        let [x, y] = self.exact_cell_at(pixel).axes().map(saturated);
        Point { x, y }
    }

    /// The cells in view.
    pub fn exactly_seen(&self) -> BigRect {
        let last = self.exact_cell_at(self.viewport.map(|side| side as i32 - 1));
        BigRect { corner: self.exact_cell_at([0, 0]), end: last.map(|at| at + 1) }
    }

    /// The same, from [`Camera::cell_at`].
    pub fn seen(&self) -> Rect {
        let last = self.cell_at(self.viewport.map(|side| side as i32 - 1));
        Rect::between(self.cell_at([0, 0]), last)
    }

    /// Where a cell's top-left corner is, in pixels.
    pub fn pixel_of(&self, cell: impl Into<BigPoint>) -> [f64; 2] {
        self.pixel_of_place(&cell.into().map(|at| at << PLACES))
    }

    fn pixel_of_place(&self, place: &BigPoint) -> [f64; 2] {
        place.minus(&self.corner).axes().map(|apart| ratio(apart, &self.step))
    }

    /// The pixels at which the world begins and ends, across and down. Along an unbounded side they
    /// are infinite.
    pub fn pixels_of_the_world(&self) -> [Range<f64>; 2] {
        let all = BigRect::from(self.space.rect());
        let [start, end] = [all.corner, all.end].map(|cell| self.pixel_of(cell));
        [0, 1].map(|axis| match self.space.sides()[axis] {
            Some(_) => start[axis]..end[axis],
            None => f64::NEG_INFINITY..f64::INFINITY,
        })
    }

    /// Of a cell's copies across the world's edges, the one nearest the middle of the view.
    pub fn nearest_copy(&self, cell: Point) -> Point {
        let middle = self.cell_at(self.middle());
        let Some(torus) = self.space.grid().filter(|_| self.space.is_torus()) else { return cell };
        let apart = torus.size.wrap(Point { x: cell.x - middle.x, y: cell.y - middle.y });
        Point { x: middle.x + apart.x, y: middle.y + apart.y }
    }

    /// Where the top-left and bottom-right corners of another camera's view are in this one, in pixels.
    pub fn corners_of(&self, other: &Self) -> [[f64; 2]; 2] {
        let middle = other.cell_at(other.middle());
        let shift =
            BigPoint::from(self.nearest_copy(middle)).minus(middle).map(|cells| cells << PLACES);
        [[0, 0], other.viewport].map(|pixel| {
            self.pixel_of_place(&other.corner.plus(&shift).plus(pixel.map(|at| at * &other.step)))
        })
    }

    /// The block of each pixel on a grid, after [`Camera::show_blocks`].
    pub fn blocks(&self) -> Blocks {
        let [x, y] = self.corner.axes().map(|place| saturated(&(place >> PLACES)));
        let [across, down] = self.viewport;
        Blocks { corner: Point { x, y }, side: 1 << self.level(), across, down }
    }

    /// The same on the plane.
    pub fn squares(&self) -> Squares {
        Squares::from_cell(&self.exact_cell_at([0, 0]), self.level(), self.viewport)
    }
}

/// Moving.
impl Camera {
    /// A view of the whole world, or of the plane's middle.
    pub fn new(space: Space, viewport: [u32; 2], scale_factor: f64) -> Self {
        let viewport = viewport.map(|side| side.max(1));
        let mut camera =
            Self { space, viewport, scale_factor, corner: BigPoint::ORIGIN, step: ONE.into() };
        camera.fit(space.default_view());
        camera
    }

    /// Changes the viewport, keeping what is in its middle there.
    pub fn resize(&mut self, viewport: [u32; 2], scale_factor: f64) {
        let middle = self.at(self.middle());
        let step = scaled(&self.step, self.scale_factor / scale_factor);
        self.viewport = viewport.map(|side| side.max(1));
        self.scale_factor = scale_factor;
        self.aim(middle, self.middle(), step);
    }

    /// The same view of another world, as nearly as that allows.
    pub fn move_to(&mut self, space: Space) {
        self.space = space;
        self.aim(self.at(self.middle()), self.middle(), self.step.clone());
    }

    /// Shows all of a rectangle, with a margin.
    pub fn fit(&mut self, rect: impl Into<BigRect>) {
        let rect = rect.into();
        let margin = if rect == self.space.rect().into() { 1.03 } else { 1.5 };
        let step = scaled(&self.step_to_show(&rect), margin);
        // A whole number of pixels makes every cell the same size.
        let pixels = ratio(&ONE.into(), &step).floor();
        let step = if pixels >= 3.0 { scaled(&ONE.into(), pixels.recip()) } else { step };
        self.aim(middle_of(&rect), self.middle(), step);
    }

    /// Shows all of a rectangle, with no margin.
    pub fn fill(&mut self, rect: impl Into<BigRect>) {
        let rect = rect.into();
        self.aim(middle_of(&rect), self.middle(), self.step_to_show(&rect));
        // The middle of an even viewport lies between two pixels.
        self.corner = self.corner.plus(self.viewport.map(|side| (1 - side % 2) * &self.step / 2));
    }

    /// Zooms out, if need be, until the view is a little larger than a rectangle.
    pub fn make_room_for(&mut self, rect: &BigRect) {
        if self.step < scaled(&self.step_to_show(rect), 1.1) {
            self.aim(self.at(self.middle()), self.middle(), scaled(&self.step_to_show(rect), 1.15));
        }
    }

    /// Magnifies by `factor`, keeping what this pixel shows in place.
    pub fn zoom(&mut self, factor: f64, pixel: [i32; 2]) {
        if factor.is_finite() && factor > 0.0 {
            self.aim(self.at(pixel), pixel, scaled(&self.step, factor.recip()));
        }
    }

    /// Puts a cell in the middle of the view, to the nearest whole pixel.
    pub fn centre_on(&mut self, cell: impl Into<BigPoint>) {
        let apart = cell.into().map(|at| at * ONE + ONE / 2).minus(self.at(self.middle()));
        self.corner = self.corner.plus(apart.map(|apart| apart / &self.step * &self.step));
        self.keep_near_the_world();
    }

    /// Gives each pixel one block of side 2^`level`, with this cell's in the middle. The blocks are
    /// fixed to the grid, or to the plane's tree. The limits on zooming do not apply.
    pub fn show_blocks(&mut self, cell: &BigPoint, level: u32) {
        let origin = self.space.grid().map_or(TREE_ORIGIN, |grid| grid.size.rect().corner());
        let first = cell.minus(origin).map(|at| at >> level).minus(self.middle().map(BigInt::from));
        self.step = BigInt::from(ONE) << level;
        self.corner = first.map(|at| at << level).plus(origin).map(|at| at << PLACES);
    }

    /// Moves the picture by whole pixels, which changes none of their colours.
    pub fn pan(&mut self, pixels: [i32; 2]) {
        self.corner = self.corner.minus(pixels.map(|by| by * &self.step));
        self.keep_near_the_world();
    }

    fn step_to_show(&self, rect: &BigRect) -> BigInt {
        let [width, height] = rect.sides();
        (width * ONE / self.viewport[0]).max(height * ONE / self.viewport[1])
    }

    /// Puts a place under a pixel, at the nearest allowed zoom.
    fn aim(&mut self, place: BigPoint, pixel: [i32; 2], step: BigInt) {
        let closest = scaled(&ONE.into(), (MAX_PIXELS * self.scale_factor).recip());
        let furthest = match self.space {
            Space::Grid(grid) => scaled(&self.step_to_show(&grid.size.rect().into()), 1.5),
            Space::Strip(_) | Space::Plane => BigInt::from(ONE) << MAX_LEVEL,
        };
        self.step = step.min(furthest).max(closest);
        // Rounding down can reach the level below, whose multiples these are too.
        self.step = &self.step >> self.level() << self.level();
        self.corner = place.minus(self.offset_of(pixel));
        self.keep_near_the_world();
    }

    /// A torus is scrolled round for ever. Another bounded side is never pushed out of sight.
    fn keep_near_the_world(&mut self) {
        let (grid, middle) = (self.space.rect(), self.at(self.middle()));
        self.corner = self.corner.plus([0, 1].map(|axis| {
            let [start, length] = [[grid.left, grid.width], [grid.top, grid.height]][axis]
                .map(|cells| BigInt::from(cells) * ONE);
            let middle = middle.axes()[axis] - start;
            let slack = self.viewport[axis] / 2 * &self.step;
            let kept = match self.space.sides()[axis] {
                None => middle.clone(),
                Some(_) if self.space.is_torus() => (&middle % &length + &length) % &length,
                Some(_) => middle.clone().clamp(-&slack, length + slack),
            };
            kept - middle
        }));
    }
}

fn middle_of(rect: &BigRect) -> BigPoint {
    rect.corner.plus(&rect.end).map(|twice| twice * (ONE / 2))
}

fn saturated(number: &BigInt) -> i64 {
    let most = 2 * MAX_COORDINATE;
    number.to_i64().unwrap_or(if number.is_negative() { -most } else { most }).clamp(-most, most)
}

/// A number times a factor, rounded.
fn scaled(number: &BigInt, factor: f64) -> BigInt {
    let factor = BigInt::from_f64(factor * 2f64.powi(64)).unwrap_or_default();
    (number * factor + (1u64 << 63)) >> 64
}

/// The quotient of two numbers, either of which may be past the range of an `f64`.
fn ratio(number: &BigInt, divisor: &BigInt) -> f64 {
    let shift = divisor.bits().saturating_sub(900);
    let [number, divisor] =
        [number, divisor].map(|part| (part >> shift).to_f64().unwrap_or(f64::NAN));
    number / divisor
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::grid::{Edges, Size, Topology};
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
            let mut camera = Camera::new(Topology::new(size, Edges::Torus).into(), [1280, 800], scale_factor);
            let cell = size.wrap(camera.cell_at(pixel));
            for factor in factors {
                camera.zoom(factor, pixel);
                prop_assert_eq!(size.wrap(camera.cell_at(pixel)), cell);
            }
        }
    }

    #[test]
    fn on_the_plane_zooming_out_by_2_to_the_2000_and_back_finds_the_same_cell() {
        let mut camera = Camera::new(Space::Plane, [1280, 800], 1.0);
        camera.centre_on([BigInt::from(3).pow(500), BigInt::from(-7)]);
        let cell = camera.exact_cell_at([100, 700]);
        (0..2000).for_each(|_| camera.zoom(0.5, [100, 700]));
        assert_eq!(camera.level(), 1997);
        (0..2000).for_each(|_| camera.zoom(2.0, [100, 700]));
        assert_eq!((camera.exact_cell_at([100, 700]), camera.level()), (cell, 0));
    }

    #[test]
    fn the_closest_view_is_64_pixels_a_cell_and_pans_over_the_seam() {
        let size = Size::new(1 << 30, 100).unwrap();
        let mut camera = Camera::new(Topology::new(size, Edges::Torus).into(), [640, 640], 1.0);
        let last = size.point((1 << 30) - 1, 50);
        camera.fit(Rect::new(last, 1, 1));
        assert_eq!(camera.cell_at([320, 320]), last);
        camera.pan([-64, 0]);
        assert_eq!(camera.cell_at([320, 320]), size.point(0, 50));
    }
}
