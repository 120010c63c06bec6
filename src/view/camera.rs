//! Which cell each pixel shows. All of it is in fixed point, which the renderers repeat exactly, so
//! the cell under the pointer is the one drawn there, at any coordinate.
//!
//! A *place* is a position in cells, in fixed point. From afar a pixel shows a *block* of cells, whose
//! side is 2 to the power of the camera's *level*. Pairs of numbers are across and then down.

use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use super::sampler::PixelBlocks;
use crate::grid::quadtree::{MAX_LEVEL, TREE_ORIGIN};
use crate::grid::{BigPoint, BigRect, Blocks, MAX_COORDINATE, Point, Rect, Space};

/// The bits after the point in a fixed-point number.
pub const FRACTION_BITS: u32 = 16;
/// One cell, in fixed point.
const ONE: i64 = 1 << FRACTION_BITS;

/// The closest view, in logical pixels a cell.
const MAX_PIXELS_A_CELL: f64 = 64.0;
/// The furthest view of a grid is this many times as long as the grid.
const FURTHEST_VIEW: f64 = 1.5;
/// A fitted view is this many times as long as a whole grid.
const GRID_MARGIN: f64 = 1.03;
/// A fitted view is this many times as long as a rectangle that is not the whole grid.
const PATTERN_MARGIN: f64 = 1.5;
/// From this many pixels a cell, a fitted view has a whole number, so that every cell is the same size.
const WHOLE_PIXELS_FROM: f64 = 3.0;
/// [`Camera::make_room_for`] zooms out when the view is less than this many times a rectangle's length.
const LEAST_ROOM: f64 = 1.1;
/// It then zooms out a little further than that, so that it need not do so again at once.
const ROOM_MADE: f64 = 1.15;

/// A view of a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    space: Space,
    /// The width and the height in physical pixels. Both are at least 1.
    viewport: [u32; 2],
    /// Physical pixels to a logical pixel.
    scale_factor: f64,
    /// The place of the view's top-left corner.
    corner: BigPoint,
    /// The width of a pixel, in fixed-point cells. It is a multiple of 2^[`Camera::level`], so it is
    /// exact in fixed-point blocks too.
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

    /// The pixel in the middle of the view.
    pub fn middle(&self) -> [i32; 2] {
        self.viewport.map(|side| side as i32 / 2)
    }

    fn last_pixel(&self) -> [i32; 2] {
        self.viewport.map(|side| side as i32 - 1)
    }

    pub fn pixels_a_cell(&self) -> f64 {
        ratio(&ONE.into(), &self.step)
    }

    pub fn is_closer_than(&self, other: &Self) -> bool {
        self.step < other.step
    }

    /// The base-2 logarithm of the side of the blocks that are nearest to a pixel in size. It is 0, for
    /// blocks of one cell, only if every cell has a pixel.
    pub fn level(&self) -> u32 {
        // Half the bits in a number's square is its logarithm, rounded to the nearest.
        let rounded_logarithm = (&self.step * &self.step).bits() as u32 / 2;
        let would_skip_cells = self.step > ONE.into();
        rounded_logarithm.saturating_sub(FRACTION_BITS).max(would_skip_cells.into())
    }

    /// The width of a pixel, in fixed-point blocks.
    pub fn step_in_blocks(&self) -> i64 {
        clamped(&(&self.step >> self.level()))
    }

    /// The place under a pixel's centre.
    fn place_at(&self, pixel: [i32; 2]) -> BigPoint {
        self.corner.plus(self.offset_of(pixel))
    }

    /// How far a pixel's centre is from the view's corner, in fixed-point cells.
    fn offset_of(&self, pixel: [i32; 2]) -> [BigInt; 2] {
        pixel.map(|at| at * &self.step + &self.step / 2)
    }

    /// How far the first pixel's centre is past a cell's top-left corner, in fixed-point blocks of side
    /// 2^`level`.
    pub fn first_pixel_from(&self, cell: &BigPoint, level: u32) -> [i64; 2] {
        let apart = self.place_at([0, 0]).minus(place_of(cell));
        apart.axes().map(|apart| clamped(&(apart >> level)))
    }

    /// The cell that a pixel shows. It may lie off the grid.
    pub fn exact_cell_at(&self, pixel: [i32; 2]) -> BigPoint {
        self.place_at(pixel).map(|place| place >> FRACTION_BITS)
    }

    /// The cell that a pixel shows, with its coordinates clamped to ±2 × [`MAX_COORDINATE`].
    pub fn cell_at(&self, pixel: [i32; 2]) -> Point {
        let [x, y] = self.exact_cell_at(pixel).axes().map(clamped);
        Point { x, y }
    }

    /// The cells in view.
    pub fn exactly_seen(&self) -> BigRect {
        let last = self.exact_cell_at(self.last_pixel());
        BigRect { corner: self.exact_cell_at([0, 0]), end: last.map(|at| at + 1) }
    }

    /// The cells in view, with their coordinates clamped as [`Camera::cell_at`] does.
    pub fn seen(&self) -> Rect {
        Rect::between(self.cell_at([0, 0]), self.cell_at(self.last_pixel()))
    }

    /// Where a cell's top-left corner is, in pixels.
    pub fn pixel_of(&self, cell: impl Into<BigPoint>) -> [f64; 2] {
        self.pixel_of_place(&place_of(&cell.into()))
    }

    fn pixel_of_place(&self, place: &BigPoint) -> [f64; 2] {
        place.minus(&self.corner).axes().map(|apart| ratio(apart, &self.step))
    }

    /// The pixels at which the world begins and ends, across and down. Along an unbounded side they
    /// are infinite.
    pub fn pixels_of_the_world(&self) -> [Range<f64>; 2] {
        let world = BigRect::from(self.space.rect());
        let start = self.pixel_of(world.corner);
        let end = self.pixel_of(world.end);
        [0, 1].map(|axis| match self.space.sides()[axis] {
            Some(_) => start[axis]..end[axis],
            None => f64::NEG_INFINITY..f64::INFINITY,
        })
    }

    /// On a torus, the copy of a cell that is nearest the middle of the view. Elsewhere, the cell.
    pub fn nearest_copy(&self, cell: Point) -> Point {
        let Some(torus) = self.space.grid().filter(|_| self.space.is_torus()) else { return cell };
        let middle = self.cell_at(self.middle());
        let apart = torus.size.wrap(Point { x: cell.x - middle.x, y: cell.y - middle.y });
        Point { x: middle.x + apart.x, y: middle.y + apart.y }
    }

    /// Where the top-left and the bottom-right corners of another camera's view are in this view, in
    /// pixels. On a torus, they are those of its nearest copy.
    pub fn corners_of(&self, other: &Self) -> [[f64; 2]; 2] {
        let middle = other.cell_at(other.middle());
        let cells_to_the_copy = BigPoint::from(self.nearest_copy(middle)).minus(middle);
        let top_left = other.corner.plus(place_of(&cells_to_the_copy));
        let bottom_right = top_left.plus(other.viewport.map(|side| side * &other.step));
        [self.pixel_of_place(&top_left), self.pixel_of_place(&bottom_right)]
    }

    /// The block that each pixel shows. That is exact only after [`Camera::show_blocks`].
    pub fn blocks(&self) -> PixelBlocks {
        let first_cell = self.corner.map(|place| place >> FRACTION_BITS);
        PixelBlocks::from_cell(self.space, &first_cell, self.level(), self.viewport)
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

    /// A view that has exactly one pixel for each of these blocks. It sees a grid as lying on the
    /// plane, and so shows no seam and no copies of a torus.
    pub fn of_blocks(blocks: Blocks) -> Self {
        Self {
            space: Space::Plane,
            viewport: [blocks.across, blocks.down],
            scale_factor: 1.0,
            corner: place_of(&blocks.corner.into()),
            step: BigInt::from(ONE) * blocks.side,
        }
    }

    /// Changes the viewport. What is in its middle stays there, at the same logical size.
    pub fn resize(&mut self, viewport: [u32; 2], scale_factor: f64) {
        let middle = self.place_at(self.middle());
        let step = scaled(&self.step, self.scale_factor / scale_factor);
        self.viewport = viewport.map(|side| side.max(1));
        self.scale_factor = scale_factor;
        self.aim(middle, self.middle(), step);
    }

    /// Looks at another world, keeping the view as nearly as that world allows.
    pub fn move_to(&mut self, space: Space) {
        self.space = space;
        self.zoom_about_the_middle(self.step.clone());
    }

    /// Shows all of a rectangle, with a margin.
    pub fn fit(&mut self, rect: impl Into<BigRect>) {
        let rect = rect.into();
        let margin = if rect == self.space.rect().into() { GRID_MARGIN } else { PATTERN_MARGIN };
        let mut step = scaled(&self.step_to_show(&rect), margin);
        let whole_pixels = ratio(&ONE.into(), &step).floor();
        if whole_pixels >= WHOLE_PIXELS_FROM {
            step = step_for(whole_pixels);
        }
        self.aim(middle_of(&rect), self.middle(), step);
    }

    /// Shows all of a rectangle, with no margin.
    pub fn fill(&mut self, rect: impl Into<BigRect>) {
        let rect = rect.into();
        self.aim(middle_of(&rect), self.middle(), self.step_to_show(&rect));
        // The true middle of an even viewport is half a pixel before its middle pixel's centre.
        let correction = |side: u32| {
            if side.is_multiple_of(2) { &self.step / 2 } else { BigInt::ZERO }
        };
        self.corner = self.corner.plus(self.viewport.map(correction));
    }

    /// Zooms out, if need be, until the view is a little larger than a rectangle.
    pub fn make_room_for(&mut self, rect: &BigRect) {
        let tight_step = self.step_to_show(rect);
        if self.step < scaled(&tight_step, LEAST_ROOM) {
            self.zoom_about_the_middle(scaled(&tight_step, ROOM_MADE));
        }
    }

    /// Magnifies by `factor`, keeping what this pixel shows in place.
    pub fn zoom(&mut self, factor: f64, pixel: [i32; 2]) {
        if factor.is_finite() && factor > 0.0 {
            self.aim(self.place_at(pixel), pixel, scaled(&self.step, factor.recip()));
        }
    }

    /// Zooms about the middle until a cell has so many pixels.
    pub fn zoom_to(&mut self, pixels_a_cell: f64) {
        self.zoom_about_the_middle(step_for(pixels_a_cell));
    }

    /// Puts a cell in the middle of the view, to within a pixel. It moves by whole pixels.
    pub fn centre_on(&mut self, cell: impl Into<BigPoint>) {
        let centre_of_cell = cell.into().map(|at| at * ONE + ONE / 2);
        let apart = centre_of_cell.minus(self.place_at(self.middle()));
        self.corner = self.corner.plus(apart.map(|apart| apart / &self.step * &self.step));
        self.keep_near_the_world();
    }

    /// Gives each pixel exactly one block of side 2^`level`, with this cell's block in the middle. The
    /// blocks are fixed to the grid, or to the plane's tree. The limits on zooming do not apply.
    pub fn show_blocks(&mut self, cell: &BigPoint, level: u32) {
        let origin = self.space.grid().map_or(TREE_ORIGIN, |grid| grid.size.rect().corner());
        let middle_block = cell.minus(origin).map(|at| at >> level);
        let first_block = middle_block.minus(self.middle().map(BigInt::from));
        self.corner = place_of(&first_block.map(|at| at << level).plus(origin));
        self.step = BigInt::from(ONE) << level;
    }

    /// Moves the picture by whole pixels, which changes none of their colours.
    pub fn pan(&mut self, pixels: [i32; 2]) {
        self.corner = self.corner.minus(pixels.map(|by| by * &self.step));
        self.keep_near_the_world();
    }

    /// The step at which a rectangle just fits in the view.
    fn step_to_show(&self, rect: &BigRect) -> BigInt {
        let [width, height] = rect.sides();
        (width * ONE / self.viewport[0]).max(height * ONE / self.viewport[1])
    }

    fn zoom_about_the_middle(&mut self, step: BigInt) {
        self.aim(self.place_at(self.middle()), self.middle(), step);
    }

    /// Puts a place under a pixel, with the allowed step that is nearest to `step`.
    fn aim(&mut self, place: BigPoint, pixel: [i32; 2], step: BigInt) {
        let closest = step_for(MAX_PIXELS_A_CELL * self.scale_factor);
        let furthest = match self.space {
            Space::Grid(grid) => {
                scaled(&self.step_to_show(&grid.size.rect().into()), FURTHEST_VIEW)
            }
            Space::Strip(_) | Space::Plane => BigInt::from(ONE) << MAX_LEVEL,
        };
        // For a tiny grid, `furthest` is the closer of the two, and gives way.
        self.step = step.min(furthest).max(closest);
        // Rounding down may lower the level. The step is then a multiple for that level too.
        let level = self.level();
        self.step = &self.step >> level << level;
        self.corner = place.minus(self.offset_of(pixel));
        self.keep_near_the_world();
    }

    /// Moves the view back, if it has strayed from the world.
    fn keep_near_the_world(&mut self) {
        let world = self.space.rect();
        let middle = self.place_at(self.middle());
        self.corner = self.corner.plus([
            self.shift_towards_the_world(0, &middle.x, world.left, world.width),
            self.shift_towards_the_world(1, &middle.y, world.top, world.height),
        ]);
    }

    /// How far the view must move along one axis, on which the world has `length` cells from `start`.
    /// On a torus, the view's middle wraps round. Any other bounded side may be pushed as far as the
    /// view's edge, and no further.
    fn shift_towards_the_world(
        &self,
        axis: usize,
        middle: &BigInt,
        start: i64,
        length: i64,
    ) -> BigInt {
        if self.space.sides()[axis].is_none() {
            return BigInt::ZERO;
        }
        let length = BigInt::from(length) * ONE;
        let past_the_start = middle - BigInt::from(start) * ONE;
        let allowed = if self.space.is_torus() {
            past_the_start.mod_floor(&length)
        } else {
            let half_the_view = self.viewport[axis] / 2 * &self.step;
            past_the_start.clone().clamp(-&half_the_view, length + half_the_view)
        };
        allowed - past_the_start
    }
}

/// The place of a cell's top-left corner.
fn place_of(cell: &BigPoint) -> BigPoint {
    cell.map(|at| at << FRACTION_BITS)
}

/// The place in the middle of a rectangle.
fn middle_of(rect: &BigRect) -> BigPoint {
    rect.corner.plus(&rect.end).map(|twice| twice * (ONE / 2))
}

/// The step that gives a cell so many pixels.
fn step_for(pixels_a_cell: f64) -> BigInt {
    scaled(&ONE.into(), pixels_a_cell.recip())
}

/// Clamps a number to ±2 × [`MAX_COORDINATE`]. So a coordinate that was too large is still too large.
fn clamped(number: &BigInt) -> i64 {
    let most = 2 * MAX_COORDINATE;
    match number.to_i64() {
        Some(number) => number.clamp(-most, most),
        None if number.is_negative() => -most,
        None => most,
    }
}

/// A number times a factor, rounded to the nearest.
fn scaled(number: &BigInt, factor: f64) -> BigInt {
    /// The factor is made a fixed-point number, with this many bits after the point.
    const BITS: i32 = 64;
    let factor = BigInt::from_f64(factor * 2f64.powi(BITS)).unwrap_or_default();
    let half = 1u64 << (BITS - 1);
    (number * factor + half) >> BITS
}

/// The quotient of two numbers, either of which may be past the range of an `f64`.
fn ratio(number: &BigInt, divisor: &BigInt) -> f64 {
    /// An `f64` holds numbers of up to 1024 bits. This leaves room for a much larger `number`.
    const MAX_DIVISOR_BITS: u64 = 900;
    let shift = divisor.bits().saturating_sub(MAX_DIVISOR_BITS);
    let shortened = |part: &BigInt| (part >> shift).to_f64().unwrap_or(f64::NAN);
    shortened(number) / shortened(divisor)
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
