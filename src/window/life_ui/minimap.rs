//! The map of the whole world, in a corner of the view.

use egui::{Area, Context, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::LifeUi;
use super::widgets::VIEW_MARGIN;
use crate::grid::BigRect;
use crate::grid::quadtree::Squares;
use crate::window::actions::Toggle;
use crate::window::pane::Pane;
use crate::window::theme::colour;

const SIDE: f32 = 150.0;

impl LifeUi {
    pub(super) fn minimap_panel(&mut self, context: &Context, area: egui::Rect) {
        let is_wanted = self.is_shown(Toggle::Minimap)
            && area.size().min_elem() > 2.0 * SIDE
            && self.tab.images.main.is_some();
        self.minimap = self.mapped_cells().filter(|_| is_wanted).map(|cells| {
            let sides = match self.state().world.grid() {
                Some(grid) => vec2(grid.size.width() as f32, grid.size.height() as f32),
                None => Vec2::splat(1.0),
            };
            let corner = area.max - Vec2::splat(VIEW_MARGIN);
            let area = egui::Rect::from_two_pos(
                corner,
                corner - (sides * SIDE / sides.max_elem()).max(Vec2::splat(16.0)),
            );
            let mut pane = Pane::new(self.state().world.space);
            pane.set_area(area, context);
            pane.camera.fill(cells);
            // It appears with its first image.
            if self.tab.images.minimap.is_some() {
                Area::new(egui::Id::unique("minimap"))
                    .fixed_pos(area.min)
                    .constrain(false)
                    .fade_in(false)
                    .show(context, |ui| self.show_minimap(ui, area, &pane));
            }
            pane
        });
    }

    /// The cells that the minimap is to show, unless the view has them all.
    fn mapped_cells(&self) -> Option<BigRect> {
        let (state, camera) = (self.state(), &self.tab.main.camera);
        if let Some(grid) = state.world.grid() {
            let (grid, seen) = (grid.size.rect(), camera.seen());
            return (seen.width < grid.width || seen.height < grid.height).then(|| grid.into());
        }
        let bounds = state.population_series.bounds.as_ref().filter(|bounds| {
            !self.is_shown(Toggle::Follow) && !camera.exactly_seen().contains(bounds)
        })?;
        // In coarse squares, it does not change with every generation.
        let level = (bounds.longer_side().bits() as u32).saturating_sub(4);
        Some(Squares::over(bounds, level).grown().rect())
    }

    fn show_minimap(&mut self, ui: &mut Ui, area: egui::Rect, pane: &Pane) {
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Button, true, "Map of the world")
        });
        if let Some(at) = response.interact_pointer_pos() {
            self.preferences.stop_following();
            self.tab
                .main
                .camera
                .centre_on(pane.camera.exact_cell_at(pane.pixel_at(area.clamp(at))));
            ui.ctx().request_repaint();
        }
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0.0, colour(self.palette().dead));
        if let Some(image) = &self.tab.images.minimap {
            image.paint(&painter, pane);
        }
        let (palette, seen) = (self.palette(), pane.area_of(self.tab.main.camera.exactly_seen()));
        let seen = egui::Rect::from_center_size(seen.center(), seen.size().max(vec2(6.0, 6.0)));
        for (width, ink) in [(4.0, palette.dead), (1.5, palette.alive)] {
            painter.rect_stroke(seen, 0.0, Stroke::new(width, colour(ink)), StrokeKind::Middle);
        }
        painter.rect_stroke(area, 0.0, Stroke::new(1.5, colour(palette.lines)), StrokeKind::Inside);
    }
}
