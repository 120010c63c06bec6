//! Paints over the cells: the selection, and the previews of a paste, a line or a box.

use egui::{Color32, Painter, Stroke, StrokeKind};

use crate::grid::{Point, Rect};
use crate::session::{Clip, line};
use crate::window::pane::Pane;

/// A clip with more cells than this is previewed by its first cells and its outline.
const MAX_PREVIEWED: usize = 30_000;

/// Paints at the places of cells in a pane, in one colour.
pub struct OverlayPainter<'a> {
    pub painter: &'a Painter,
    pub pane: &'a Pane,
    pub ink: Color32,
}

impl OverlayPainter<'_> {
    /// Tints a rectangle of cells, and draws a line around it.
    pub fn outline(&self, cells: Rect) {
        let area = self.pane.area_of(cells);
        let tint = self.ink.gamma_multiply(0.16);
        let stroke = Stroke::new(1.5, self.ink);
        if self.pane.shows_hexagons() {
            let corners =
                [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom()];
            let corners = corners.map(|corner| self.pane.slanted(corner));
            self.painter.add(egui::Shape::convex_polygon(corners.into(), tint, stroke));
        } else {
            self.painter.rect(area, 0.0, tint, stroke, StrokeKind::Outside);
        }
    }

    /// Fills the cells of the lines that join these corners.
    pub fn path(&self, corners: &[Point]) {
        for ends in corners.windows(2) {
            line(ends[0], ends[1]).for_each(|at| self.cell(at));
        }
    }

    /// Shows a clip under the pointer, or in the middle of the view if the pointer is elsewhere.
    pub fn clip(&self, clip: &Clip) {
        let pixel = self.pane.pointer.unwrap_or(self.pane.camera.middle());
        let place = clip.rect_at(self.pane.cell_at(pixel));
        self.outline(place);
        for (at, _) in clip.cells.occupied().take(MAX_PREVIEWED) {
            self.cell(Point { x: place.left + at.x, y: place.top + at.y });
        }
    }

    fn cell(&self, at: Point) {
        self.painter.rect_filled(self.pane.area_of_cell(at), 0.0, self.ink);
    }
}
