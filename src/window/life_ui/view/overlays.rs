//! Paints over the cells: the selection, and the previews of a paste, a line or a box.

use egui::{Color32, Mesh, Painter, Stroke, StrokeKind, Vec2, vec2};

use crate::grid::quadtree::Squares;
use crate::grid::{MAX_COORDINATE, Point, Rect, TreeCells};
use crate::rule::Rule;
use crate::session::line;
use crate::simulation::Clip;
use crate::view::palette::Palette;
use crate::view::picture::states_of_shades;
use crate::window::pane::Pane;
use crate::window::theme::colour;

/// A preview has at most so many squares. If it would have more, each square stands for more cells.
const MAX_PREVIEWED: u64 = 150_000;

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

    /// Shows a clip under the pointer, or in the middle of the view if the pointer is elsewhere. Under
    /// a rule of more than two states, its cells have their states' colours.
    pub fn clip(&self, clip: &Clip, rule: Rule, palette: &Palette) {
        let pixel = self.pane.pointer.unwrap_or(self.pane.camera.middle());
        let place = clip.rect_at(self.pane.cell_at(pixel));
        self.outline(place);

        // Under the slant of hexagons, cells that are some way to either side come into view.
        let seen = self.pane.camera_to_draw().seen();
        let Some(seen) = seen.intersection(place) else { return };
        let cells = clip.cells();
        let to_the_world = place.corner().minus(cells.rect.corner());
        let squares = self.squares_to_preview(cells, seen.shifted(to_the_world.negated()));
        let Some(covered) = squares.rect().near() else { return };
        let corner = covered.corner().plus(to_the_world);

        let side = 1 << squares.level;
        let first = self.pane.area_of(Rect::new(corner, side, side));
        let pitch = (side as f64 * self.pane.camera.pixels_a_cell()
            / self.pane.camera.scale_factor()) as f32;
        let size = Vec2::splat(pitch.max(1.0));
        let colours = self.state_colours(rule, palette);
        let mut mesh = Mesh::default();
        cells.tree.report_cells(&squares, |index, cell| {
            let column = index % squares.across as usize;
            let row = index / squares.across as usize;
            let middle = first.center() + pitch * vec2(column as f32, row as f32);
            let area = egui::Rect::from_center_size(self.pane.slanted(middle), size);
            mesh.add_colored_rect(area, colours[usize::from(cell.state())]);
        });
        self.painter.add(mesh);
    }

    /// The squares over a part of a clip: as small as a pixel, unless those would be too many.
    fn squares_to_preview(&self, cells: &TreeCells, part: Rect) -> Squares {
        let population = cells.tree.population().saturating_u64();
        let mut level = self.pane.camera.level().min(MAX_COORDINATE.ilog2() - 1);
        loop {
            let squares = Squares::over(&part.into(), level);
            if population.min(squares.count() as u64) <= MAX_PREVIEWED {
                return squares;
            }
            level += 1;
        }
    }

    /// The colour of each state in a preview.
    fn state_colours(&self, rule: Rule, palette: &Palette) -> [Color32; 256] {
        let mut colours = [self.ink; 256];
        if rule.states() > 2 {
            let table = palette.for_rule(rule).table();
            for (shade, state) in states_of_shades(rule) {
                colours[usize::from(state)] = colour(table[usize::from(shade.0)]);
            }
        }
        colours
    }

    fn cell(&self, at: Point) {
        self.painter.rect_filled(self.pane.area_of_cell(at), 0.0, self.ink);
    }
}
