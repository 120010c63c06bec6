//! A part of the window that shows a scene, and how the pointer and the keys move its camera.
//!
//! There are three kinds of coordinate. A *point* is egui's unit, counted from the window's corner.
//! A *pixel* is a physical pixel, counted from the pane's corner. The camera turns pixels into cells.
//!
//! Close up, a hexagonal grid is slanted: each row lies half a cell to the left of the row above. The
//! camera knows nothing of that, so a pane's pixels are those before the slant.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

use super::actions::Action;
use crate::grid::{BigRect, Point, Rect, Space};
use crate::view::camera::Camera;

/// The magnification of one notch of the wheel: the fourth root of 2, so four notches double the scale.
const NOTCH_ZOOM: f64 = 1.189_207_115_002_721;
/// The scroll on a touchpad, in points, that counts as one notch.
const NOTCH_POINTS: f32 = 40.0;
/// So many presses of an arrow key pan by the pane's shorter side.
const NUDGES_ACROSS: i32 = 10;
/// A hexagonal grid is shown as hexagons when a cell is at least so many points wide.
const HEXAGON_ZOOM: f64 = 8.0;
/// The spare columns and rows in the image from which hexagons are painted, so that it has the cells
/// that are only partly in view.
const HEXAGON_SPARE_COLUMNS: u32 = 8;
const HEXAGON_SPARE_ROWS: u32 = 6;
/// A point is a pixel divided by the scale factor, and may have been rounded to just below that pixel.
/// Adding this much of a pixel brings it back.
const ROUNDING_SLACK: f64 = 0.01;
/// A rectangle's corners are clamped to ± so many pixels: far off the screen, but exact in an `f32`.
const MAX_PIXEL: f64 = 65_536.0;

#[derive(Clone, Debug)]
pub struct Pane {
    pub camera: Camera,
    /// The pane's top-left corner in the window, in physical pixels.
    corner: [u32; 2],
    /// The pixel under the pointer, if the pointer is over the scene.
    pub pointer: Option<[i32; 2]>,
    /// While the scene is being dragged, the pixel where the pointer was last.
    dragged_from: Option<[i32; 2]>,
    /// Whether the rule's grid is hexagonal. It is shown so only close up.
    pub is_hexagonal: bool,
}

impl Pane {
    /// A pane of one pixel, until [`Pane::set_area`] gives it its place.
    pub fn new(space: Space) -> Self {
        Self {
            camera: Camera::new(space, [1, 1], 1.0),
            corner: [0, 0],
            pointer: None,
            dragged_from: None,
            is_hexagonal: false,
        }
    }

    pub fn is_dragged(&self) -> bool {
        self.dragged_from.is_some()
    }

    /// Pans or zooms as an event asks, and says whether the user is panning or zooming.
    /// `is_uncovered` says whether a point is over the scene, with no control in the way.
    pub fn handle_event(
        &mut self,
        event: &Event,
        is_uncovered: impl Fn(Pos2) -> bool,
        left_button_pans: bool,
    ) -> bool {
        let mut zoom = None;
        match *event {
            Event::PointerMoved(at) => {
                let pixel = self.pixel_at(at);
                self.pointer = is_uncovered(at).then_some(pixel);
                if let Some(last) = &mut self.dragged_from {
                    self.camera.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                    *last = pixel;
                }
            }
            Event::PointerButton { pos, button, pressed, .. } => {
                let pans = button == PointerButton::Middle
                    || (button == PointerButton::Primary && left_button_pans);
                let starts_a_drag = pressed && pans && is_uncovered(pos);
                self.dragged_from = starts_a_drag.then(|| self.pixel_at(pos));
            }
            Event::PointerGone => self.pointer = None,
            Event::MouseWheel { unit, delta, .. } => {
                let notches =
                    if unit == MouseWheelUnit::Point { delta.y / NOTCH_POINTS } else { delta.y };
                zoom = Some(NOTCH_ZOOM.powf(notches.into()));
            }
            Event::Zoom(factor) => zoom = Some(factor.into()),
            _ => {}
        }
        if let (Some(factor), Some(pixel)) = (zoom, self.pointer) {
            self.camera.zoom(factor, pixel);
            return true;
        }
        self.is_dragged()
    }

    /// Pans and zooms with two fingers, and says whether two fingers are on the scene.
    pub fn handle_pinch(
        &mut self,
        context: &egui::Context,
        is_uncovered: impl Fn(Pos2) -> bool,
    ) -> bool {
        let Some(touch) = context.multi_touch().filter(|touch| is_uncovered(touch.center_pos))
        else {
            return false;
        };
        let moved = touch.translation_delta * self.camera.scale_factor() as f32;
        self.dragged_from = None;
        self.camera.pan([moved.x.round() as i32, moved.y.round() as i32]);
        self.camera.zoom(touch.zoom_delta.into(), self.pixel_at(touch.center_pos));
        true
    }

    /// Performs the actions that only move the camera, and ignores all others.
    pub fn perform(&mut self, action: Action) {
        let camera = &mut self.camera;
        match action {
            Action::GoToOrigin => camera.centre_on(Point::default()),
            Action::Zoom(factor) => camera.zoom(factor, camera.middle()),
            Action::SetScale(pixels) => camera.zoom_to(pixels.into()),
            Action::Nudge(direction) => {
                let [width, height] = camera.viewport();
                let pixels = width.min(height) as i32 / NUDGES_ACROSS;
                camera.pan(direction.map(|sign| -sign * pixels));
            }
            _ => {}
        }
    }

    /// Places the pane in this part of the window, and resizes its camera to match.
    pub fn set_area(&mut self, area: egui::Rect, context: &egui::Context) {
        let pixels_per_point = context.pixels_per_point();
        let max_side = context.input(|input| input.max_texture_side) as u32;
        let in_pixels =
            |at: Pos2| [at.x, at.y].map(|part| (part * pixels_per_point).round().max(0.0) as u32);
        let [start, end] = [area.min, area.max].map(in_pixels);
        let viewport = [0, 1].map(|axis| end[axis].saturating_sub(start[axis]).clamp(1, max_side));
        let scale_factor = f64::from(pixels_per_point);
        self.corner = start;
        if viewport != self.camera.viewport() || scale_factor != self.camera.scale_factor() {
            self.camera.resize(viewport, scale_factor);
        }
    }

    /// The pane's pixel under a point of the window.
    pub fn pixel_at(&self, position: Pos2) -> [i32; 2] {
        let unslanted = position + (position - self.slanted(position));
        let pixel = |part: f32| {
            (f64::from(part) * self.camera.scale_factor() + ROUNDING_SLACK).floor() as i32
        };
        [pixel(unslanted.x) - self.corner[0] as i32, pixel(unslanted.y) - self.corner[1] as i32]
    }

    /// Whether a cell is at least so many points wide.
    pub fn is_zoomed_to(&self, points: f64) -> bool {
        self.camera.pixels_a_cell() >= points * self.camera.scale_factor()
    }

    pub fn shows_hexagons(&self) -> bool {
        self.is_hexagonal && self.is_zoomed_to(HEXAGON_ZOOM)
    }

    /// Where a point of the window goes under the slant, which leaves the pane's middle row in place.
    pub fn slanted(&self, at: Pos2) -> Pos2 {
        if !self.shows_hexagons() {
            return at;
        }
        let middle_pixel = f64::from(self.corner[1]) + f64::from(self.camera.middle()[1]);
        let below_the_middle = at.y - (middle_pixel / self.camera.scale_factor()) as f32;
        Pos2::new(at.x - below_the_middle / 2.0, at.y)
    }

    /// The camera for which the world's image is drawn. Hexagons are painted from an image that has
    /// one pixel for each cell that may be in view.
    pub fn camera_to_draw(&self) -> Camera {
        let mut camera = self.camera.clone();
        if self.shows_hexagons() {
            let [columns, rows] =
                camera.viewport().map(|side| (f64::from(side) / camera.pixels_a_cell()) as u32);
            // The slant brings in another half a column with each row.
            let size = [columns + rows / 2 + HEXAGON_SPARE_COLUMNS, rows + HEXAGON_SPARE_ROWS];
            let middle = camera.exact_cell_at(camera.middle());
            camera.resize(size, camera.scale_factor());
            camera.show_blocks(&middle, 0);
        }
        camera
    }

    /// The cell whose square or hexagon a pixel is in.
    pub fn cell_at(&self, pixel: [i32; 2]) -> Point {
        let square = self.camera.cell_at(pixel);
        if !self.shows_hexagons() {
            return square;
        }
        // A hexagon is what lies nearer to its cell's centre than to any other.
        let squared_distance = |cell: &Point| {
            let corner = self.camera.pixel_of(*cell);
            let [x, y] = [0, 1].map(|axis| {
                f64::from(pixel[axis]) + 0.5 - corner[axis] - self.camera.pixels_a_cell() / 2.0
            });
            // Pythagoras, for axes that are 120 degrees apart.
            x * x - x * y + y * y
        };
        let candidates = Rect::new(square, 1, 1).grown(1).points();
        candidates
            .min_by(|a, b| squared_distance(a).total_cmp(&squared_distance(b)))
            .unwrap_or(square)
    }

    /// The square of the window around a cell's centre, after any slant.
    pub fn area_of_cell(&self, cell: Point) -> egui::Rect {
        let area = self.area_of(Rect::new(cell, 1, 1));
        area.translate(self.slanted(area.center()) - area.center())
    }

    /// The part of the window that these cells cover, before any slant.
    pub fn area_of(&self, cells: impl Into<BigRect>) -> egui::Rect {
        let BigRect { corner, end } = cells.into();
        let pixel_of = |cell| self.camera.pixel_of(cell).map(|at| at.clamp(-MAX_PIXEL, MAX_PIXEL));
        self.area_between([corner, end].map(pixel_of))
    }

    /// The part of the window where the cells that another camera sees are now.
    pub fn area_of_view(&self, camera: &Camera) -> egui::Rect {
        self.area_between(self.camera.corners_of(camera))
    }

    /// The part of the window between two of the pane's pixels: the top left and the bottom right.
    fn area_between(&self, pixels: [[f64; 2]; 2]) -> egui::Rect {
        let scale = self.camera.scale_factor();
        let [min, max] = pixels.map(|pixel| {
            [0, 1].map(|axis| ((pixel[axis] + f64::from(self.corner[axis])) / scale) as f32)
        });
        egui::Rect::from_min_max(min.into(), max.into())
    }
}

/// Whether a point is in `area`, with no menu, dialog or floating panel over it.
pub fn is_uncovered(ui: &egui::Ui, area: egui::Rect, at: Pos2) -> bool {
    area.contains(at) && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
}
