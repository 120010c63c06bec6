//! The view of the world: where it looks, its image, and the legend of its colours.

use egui::{Align2, FontId, Ui};

use super::LifeUi;
use super::image::Images;
use super::tab::Fit;
use super::widgets::floating_row;
use crate::grid::{Rect, Space};
use crate::view::palette::blend;
use crate::view::picture::Ages;
use crate::view::render::Colouring;
use crate::window::actions::Toggle;
use crate::window::legend::colour_scale;
use crate::window::theme::colour;
use crate::window::worker::{ViewSettings, WorkerActivity};

/// The points a cell at which a large soup is first shown. From afar it would be mere noise.
const FIRST_ZOOM: f64 = 3.0;

impl LifeUi {
    /// Gives the view its part of the window, and fits it if that is due.
    pub(super) fn place_view(&mut self, context: &egui::Context, area: egui::Rect) {
        let (before, tab) = (self.tab.main.camera.clone(), &mut self.tab);
        let world = tab.worker.state.world;
        tab.main.set_area(area, context);
        tab.main.is_hexagonal = world.rule.is_hexagonal();
        if before.space() != world.space {
            tab.main.camera.move_to(world.space);
            tab.images = Images::default();
            self.gesture = None;
        }
        // A view that was fitted, and not moved since, stays fitted when its pane changes.
        if let Some((fitted, aim)) = tab.fitted.as_ref().filter(|(fitted, _)| *fitted == before) {
            tab.fit = tab.fit.or((*fitted != tab.main.camera).then_some(*aim));
        }
        self.fit_if_counted();
    }

    fn fit_if_counted(&mut self) {
        let Some(fit) = self.tab.fit.take_if(|_| self.tab.worker.is_caught_up()) else { return };
        let (state, camera) = (&self.tab.worker.state, &mut self.tab.main.camera);
        // An empty world is first shown close enough to draw in.
        let whole = camera.space().default_view();
        let near: Option<Rect> =
            whole.intersection(Space::Plane.default_view()).filter(|_| fit == Fit::First);
        camera.fit(state.population_series.bounds.clone().unwrap_or(near.unwrap_or(whole).into()));
        let close_up = FIRST_ZOOM * camera.scale_factor() / camera.pixels_a_cell();
        if fit == Fit::First && state.seed.is_some() && close_up > 2.0 {
            camera.zoom(close_up, camera.middle());
        }
        self.tab.fitted = Some((camera.clone(), fit));
    }

    /// Paints the newest image of the world, and what lies over it.
    pub(super) fn show_world(&mut self, ui: &Ui, area: egui::Rect) {
        // Until its first fit, a world has no camera worth drawing for.
        if self.tab.fit != Some(Fit::First) || self.tab.images.main.is_some() {
            self.take_frame(ui.ctx());
        }
        let painter = ui.painter_at(area);
        let palette = self.palette().for_rule(self.state().world.rule);
        if self.tab.images.main.as_ref().is_none_or(|image| image.camera != self.tab.main.camera) {
            painter.rect_filled(area, 0.0, colour(palette.dead));
        }
        match &self.tab.images.main {
            Some(image)
                if self.tab.main.shows_hexagons() && image.camera.pixels_a_cell() == 1.0 =>
            {
                let lines = self
                    .is_shown(Toggle::Grid)
                    .then(|| colour(palette.dead).lerp_to_gamma(colour(palette.lines), 0.45));
                image.paint_hexagons(&painter, &self.tab.main, lines);
            }
            Some(image) => image.paint(&painter, &self.tab.main),
            None => {
                let text = self.wait.unwrap_or(WorkerActivity::Loading).label();
                let font = FontId::proportional(18.0);
                painter.text(
                    area.center(),
                    Align2::CENTER_CENTER,
                    text,
                    font,
                    ui.visuals().text_color(),
                );
            }
        }
        self.overlays(&painter);
    }

    pub(super) fn legend_panel(&self, context: &egui::Context, area: egui::Rect) {
        let colouring = self.preferences.colouring;
        let palette = self.palette().for_rule(self.state().world.rule);
        let oldest = format!("{}+ generations old", Ages::OLDEST);
        let faded = format!("{} generations ago", Ages::TRAIL);
        let (ends, stops) = match colouring {
            Colouring::State => return,
            Colouring::Age => (["Newborn", &oldest], palette.age_ramp().to_vec()),
            Colouring::Trails => (["Just died", &faded], palette.trail_ramp().to_vec()),
            Colouring::Activity => (
                ["Changing", "settled"],
                vec![palette.hot, blend(&[palette.dead, palette.alive], 0.4)],
            ),
        };
        let is_too_far = colouring.needs_ages() && !colouring.tracks_ages_in(&self.tab.main.camera);
        floating_row(context, area, "legend", Align2::LEFT_BOTTOM, |ui| match is_too_far {
            true => drop(ui.label("Zoom in to see ages and trails.")),
            false => colour_scale(ui, ends[0], ends[1], &stops),
        });
    }

    /// Following a pattern on the plane zooms out as it grows. Zooming in past that stops following.
    fn make_room_for_the_pattern(&mut self) {
        let (state, before) = (&self.tab.worker.state, self.tab.main.camera.clone());
        let Some(bounds) =
            state.population_series.bounds.as_ref().filter(|_| state.world.is_unbounded())
        else {
            return;
        };
        self.tab.main.camera.make_room_for(bounds);
        let has_zoomed_in =
            self.tab.images.main.as_ref().is_some_and(|image| before.is_closer_than(&image.camera));
        if has_zoomed_in && before != self.tab.main.camera {
            self.tab.main.camera = before;
            self.preferences.stop_following();
        }
    }

    fn take_frame(&mut self, context: &egui::Context) {
        if self.is_shown(Toggle::Follow) {
            self.make_room_for_the_pattern();
        }
        let view = ViewSettings {
            camera: self.tab.main.camera_to_draw(),
            minimap: self.minimap.as_ref().map(|pane| pane.camera.clone()),
            palette: self.palette(),
            colouring: self.preferences.colouring,
            grid_lines: self.is_shown(Toggle::Grid),
            steady_background: self.is_shown(Toggle::Steady),
            follows: self.is_shown(Toggle::Follow),
            neighbour_counts: self.is_shown(Toggle::NeighbourCounts)
                && self.can_show_neighbour_counts(),
        };
        let Some(frame) = self.tab.worker.frame(&view) else { return };
        if view.follows && frame.view.follows {
            // The worker has centred the frame on the pattern. The pane's own zoom may be newer.
            let drawn = &frame.view.camera;
            self.tab.main.camera.centre_on(drawn.exact_cell_at(drawn.middle()));
        }
        if frame.minimap.is_some() && self.tab.images.minimap.is_none() {
            context.request_repaint();
        }
        self.tab.images.update(context, frame);
    }
}
