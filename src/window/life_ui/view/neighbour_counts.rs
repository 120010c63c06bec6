//! Paints the number of a cell's live neighbours on it, with a mark if it is about to change.

use egui::{Align2, FontId, Painter, Stroke};

use crate::session::NeighbourCount;
use crate::view::palette::Palette;
use crate::window::theme::colour;

/// Paints on the cell's `area`. A ring marks a birth and a diamond a death, so that neither depends on
/// colour. `inverted` says whether live and dead cells have swapped colours.
pub fn paint(
    painter: &Painter,
    area: egui::Rect,
    count: NeighbourCount,
    palette: &Palette,
    inverted: bool,
) {
    let side = area.width();
    if !count.alive && count.will_live {
        let stroke = Stroke::new(side / 12.0, colour(palette.accent));
        painter.circle_stroke(area.center(), 0.38 * side, stroke);
    } else if count.alive && !count.will_live {
        let corners =
            [area.center_top(), area.right_center(), area.center_bottom(), area.left_center()];
        painter.add(egui::Shape::convex_polygon(corners.into(), colour(palette.hot), Stroke::NONE));
    }
    let looks_alive = count.alive != inverted;
    let ink = if looks_alive {
        colour(palette.dead)
    } else if count.will_live {
        colour(palette.alive)
    } else {
        colour(palette.lines).lerp_to_gamma(colour(palette.alive), 0.25)
    };
    let font = FontId::proportional((0.5 * side).round());
    painter.text(area.center(), Align2::CENTER_CENTER, count.neighbours, font, ink);
}
