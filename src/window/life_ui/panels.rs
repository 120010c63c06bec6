//! The small panels that float over the world: the minimap, the graph, and a line of advice.

use egui::{Align2, Area, Context, Frame, Label, RichText, Sense, Stroke, StrokeKind, Ui, vec2};
use egui_plot::{Line, Plot};

use super::tasks::SnapshotTask;
use super::{LifeUi, Message};
use crate::grid::BigRect;
use crate::grid::quadtree::Squares;
use crate::util::format;
use crate::window::actions::{Action, Toggle};
use crate::window::pane::Pane;
use crate::window::theme::colour;

const MARGIN: f32 = 12.0;
const MINIMAP_SIDE: f32 = 150.0;

/// Floats something at a side or corner of the world.
fn panel(
    context: &Context,
    area: egui::Rect,
    name: &str,
    anchor: Align2,
    contents: impl FnOnce(&mut Ui),
) {
    let place = anchor.pos_in_rect(&area.shrink(MARGIN));
    Area::new(egui::Id::unique(name))
        .pivot(anchor)
        .fixed_pos(place)
        .fade_in(false)
        .show(context, contents);
}

impl LifeUi {
    pub(super) fn panels(&mut self, context: &Context, area: egui::Rect) {
        let has_room = area.size().min_elem() > 2.0 * MINIMAP_SIDE;
        self.minimap = None;
        if self.is_shown(Toggle::Minimap)
            && has_room
            && self.images.main.is_some()
            && let Some(mapped) = self.mapped_cells()
        {
            panel(context, area, "minimap", Align2::RIGHT_BOTTOM, |ui| {
                self.show_minimap(ui, mapped)
            });
        }
        if self.is_shown(Toggle::Graph) {
            panel(context, area, "graph", Align2::LEFT_BOTTOM, |ui| {
                drop(Frame::popup(ui.style()).show(ui, |ui| self.graph(ui)))
            });
        }
        let advice = self.advice();
        if self.message.is_some() || self.autosave.is_some() || advice.is_some() {
            panel(context, area, "advice", Align2::CENTER_TOP, |ui| {
                ui.set_max_width((area.width() - 6.0 * MARGIN).clamp(50.0, 760.0));
                Frame::popup(ui.style())
                    .inner_margin(10)
                    .show(ui, |ui| ui.horizontal(|ui| self.banner(ui, advice)));
            });
        }
    }

    fn advice(&self) -> Option<&'static str> {
        if self.floating.is_some() {
            Some("Click to paste.  < and > rotate, x and y flip, and Esc cancels.")
        } else if self.is_shown(Toggle::NeighbourCounts) && !self.can_show_neighbour_counts() {
            Some("Zoom in to see the neighbour counts.")
        } else if self.is_shown(Toggle::NeighbourCounts) {
            Some(
                "Numbers count live neighbours. A ring marks a birth to come, and a diamond a death.",
            )
        } else {
            self.shows_welcome.then_some("Scroll to zoom, and drag to pan.  Enter runs and pauses.  Try the Patterns, or press ? for all keys.")
        }
    }

    fn banner(&mut self, ui: &mut Ui, advice: Option<&str>) {
        if let Some(Message { text, is_error }) = &self.message {
            let ink =
                if *is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
            ui.add(Label::new(RichText::new(text).color(ink)).wrap());
            self.message.take_if(|_| ui.button("OK").clicked());
            return;
        }
        if let Some(autosave) = self.autosave.as_ref().filter(|_| self.floating.is_none()) {
            ui.add(Label::new(format!("Your last world was autosaved: {autosave}.")).wrap());
            if ui.add(egui::Button::new("Continue it").selected(true)).clicked() {
                self.perform(ui.ctx(), Action::Continue);
            }
            self.autosave.take_if(|_| ui.button("Keep this one").clicked());
            return;
        }
        ui.add(Label::new(advice.unwrap_or_default()).wrap());
        let own = self.state().world.rule.without_max_age();
        if let Some(rule) =
            self.floating.as_ref().and_then(|clip| clip.rule).filter(|&rule| rule != own)
        {
            let offer = egui::Button::new(format!(
                "Switch to its rule, {}",
                format::quoted(&rule.to_string())
            ));
            if ui
                .add_enabled(self.tasks.kind().is_none(), offer)
                .on_hover_text("The timeline starts again from here")
                .clicked()
            {
                self.work_on_a_copy(SnapshotTask::ChangeRule(rule));
            }
        }
    }

    /// The cells that the minimap is to show, unless the view has them all.
    fn mapped_cells(&self) -> Option<BigRect> {
        let (state, camera) = (self.state(), &self.main.camera);
        if !state.world.is_plane() {
            let (grid, seen) = (state.world.size.rect(), camera.seen());
            return (seen.width < grid.width || seen.height < grid.height).then(|| grid.into());
        }
        let bounds = state.population_history.bounds.as_ref().filter(|bounds| {
            !self.is_shown(Toggle::Follow) && !camera.exactly_seen().contains(bounds)
        })?;
        // In coarse squares, it does not change with every generation.
        let level = (bounds.longer_side().bits() as u32).saturating_sub(4);
        Some(Squares::over(bounds, level).grown().rect())
    }

    fn show_minimap(&mut self, ui: &mut Ui, cells: BigRect) {
        let size = self.state().world.size;
        let sides = vec2(size.width() as f32, size.height() as f32);
        let (area, response) = ui.allocate_exact_size(
            (sides * MINIMAP_SIDE / sides.max_elem()).max(vec2(16.0, 16.0)),
            Sense::click_and_drag(),
        );
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Button, true, "Map of the world")
        });
        let mut pane = Pane::new(self.state().world.topology());
        pane.occupy(area, ui.ctx());
        pane.camera.fill(cells);
        if let Some(at) = response.interact_pointer_pos() {
            self.shown.remove(&Toggle::Follow);
            self.main.camera.centre_on(pane.camera.exact_cell_at(pane.pixel_at(area.clamp(at))));
            ui.ctx().request_repaint();
        }
        self.images.minimap.iter().for_each(|image| image.paint(&ui.painter_at(area), &pane));
        let (palette, seen) = (self.palette(), pane.area_of(self.main.camera.exactly_seen()));
        let seen = egui::Rect::from_center_size(seen.center(), seen.size().max(vec2(6.0, 6.0)));
        for (width, ink) in [(4.0, palette.dead), (1.5, palette.hot)] {
            ui.painter_at(area).rect_stroke(
                seen,
                0.0,
                Stroke::new(width, colour(ink)),
                StrokeKind::Middle,
            );
        }
        ui.painter().rect_stroke(
            area,
            0.0,
            Stroke::new(1.5, colour(palette.lines)),
            StrokeKind::Inside,
        );
        self.minimap = Some(pane);
    }

    fn graph(&self, ui: &mut Ui) {
        ui.label("Population by generation");
        let points = self.state().population_history.samples.clone();
        let plot =
            Plot::new("population").width(330.0).height(140.0).include_y(0.0).show_grid(false);
        let plot =
            plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        let label = |value: f64| match value.abs() {
            ..1e3 => format!("{value}"),
            ..1e12 => format::scaled(value),
            _ => format!("{value:.1e}"),
        };
        plot.x_axis_formatter(|mark, _| label(mark.value))
            .y_axis_formatter(|mark, _| label(mark.value))
            .y_axis_min_width(40.0)
            .show(ui, |plot| {
                plot.line(
                    Line::new("population", points).color(colour(self.palette().accent)).width(1.5),
                );
            });
    }
}
