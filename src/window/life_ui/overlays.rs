//! What is drawn over the cells: the selection, the preview of a paste or a shape, and neighbour counts.

use egui::{Align2, FontId, Painter, Stroke, StrokeKind};

use super::LifeUi;
use super::pointer::Gesture;
use crate::grid::{Point, Rect};
use crate::session::{Clip, NeighbourCount, line};
use crate::window::theme::colour;

/// The least points a cell at which neighbour counts can be read.
const NEIGHBOUR_COUNT_ZOOM: f64 = 16.0;
/// A clip with more cells than this is previewed by its first ones and its outline.
const MAX_PREVIEWED: usize = 30_000;

impl LifeUi {
    pub(super) fn overlays(&self, painter: &Painter) {
        for &count in &self.tab.images.neighbour_counts {
            self.draw_neighbour_count(painter, count);
        }
        match self.gesture {
            Some(Gesture::Move { place, .. }) => self.outline(painter, place),
            _ => {
                if let Some(selection) = self.shown_selection() {
                    self.outline(painter, selection);
                }
            }
        }
        for ends in self.gesture.map(Gesture::path).unwrap_or_default().windows(2) {
            line(ends[0], ends[1]).for_each(|at| self.preview_cell(painter, at));
        }
        if let Some(floating) = &self.floating {
            self.preview(painter, &floating.clip);
        }
    }

    pub(super) fn can_show_neighbour_counts(&self) -> bool {
        self.tab.main.camera.pixels_a_cell()
            >= NEIGHBOUR_COUNT_ZOOM * self.tab.main.camera.scale_factor()
    }

    fn outline(&self, painter: &Painter, cells: Rect) {
        let accent = colour(self.palette().accent);
        let area = self.tab.main.area_of(cells);
        if self.tab.main.shows_hexagons() {
            let corners =
                [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom()];
            let corners = corners.map(|corner| self.tab.main.slanted(corner));
            painter.add(egui::Shape::convex_polygon(
                corners.into(),
                accent.gamma_multiply(0.16),
                Stroke::new(1.5, accent),
            ));
        } else {
            painter.rect(
                area,
                0.0,
                accent.gamma_multiply(0.16),
                Stroke::new(1.5, accent),
                StrokeKind::Outside,
            );
        }
    }

    fn preview(&self, painter: &Painter, clip: &Clip) {
        let place = clip.rect_at(
            self.tab.main.cell_at(self.tab.main.pointer.unwrap_or(self.tab.main.camera.middle())),
        );
        self.outline(painter, place);
        for (at, _) in clip.cells.occupied().take(MAX_PREVIEWED) {
            self.preview_cell(painter, Point { x: place.left + at.x, y: place.top + at.y });
        }
    }

    fn preview_cell(&self, painter: &Painter, at: Point) {
        painter.rect_filled(self.tab.main.area_of_cell(at), 0.0, colour(self.palette().accent));
    }

    /// A ring marks a birth and a diamond a death, so that neither depends on colour.
    fn draw_neighbour_count(&self, painter: &Painter, count: NeighbourCount) {
        let (palette, area) = (self.palette(), self.tab.main.area_of_cell(count.at));
        let (side, looks_alive) = (area.width(), count.alive != self.tab.images.inverted);
        if count.will_live && !count.alive {
            painter.circle_stroke(
                area.center(),
                0.38 * side,
                Stroke::new(side / 12.0, colour(palette.accent)),
            );
        } else if count.alive && !count.will_live {
            let fill = colour(palette.hot);
            let corners =
                [area.center_top(), area.right_center(), area.center_bottom(), area.left_center()];
            painter.add(egui::Shape::convex_polygon(corners.into(), fill, Stroke::NONE));
        }
        let ink = match (looks_alive, count.will_live) {
            (true, _) => colour(palette.dead),
            (false, true) => colour(palette.alive),
            (false, false) => colour(palette.lines).lerp_to_gamma(colour(palette.alive), 0.25),
        };
        painter.text(
            area.center(),
            Align2::CENTER_CENTER,
            count.neighbours,
            FontId::proportional((0.5 * side).round()),
            ink,
        );
    }
}
