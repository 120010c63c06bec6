//! The world itself: its image, and drawing, selecting and pasting with the pointer.

use egui::{Align2, CursorIcon, Event, FontId, PointerButton, Pos2, Ui};

use super::{Fit, Gesture, LifeUi};
use crate::Result;
use crate::grid::{Cell, Rect};
use crate::util::error::refuse;
use crate::window::actions::{Toggle, Tool};
use crate::window::theme::colour;
use crate::window::worker::{Command, View, Wait};

/// The points a cell at which a large soup is first shown. From afar it would be mere noise.
const FIRST_ZOOM: f64 = 3.0;

impl LifeUi {
    /// Takes the pointer's events one by one, so that a quick stroke loses none of its turns.
    pub(super) fn handle_pointer(&mut self, ui: &Ui, area: egui::Rect) -> Result<()> {
        let before = self.main.camera.clone();
        self.main.occupy(area, ui.ctx());
        self.main.is_hexagonal = self.state().world.rule.is_hexagonal();
        // A view that was fitted, and not moved since, stays fitted when its pane changes.
        if let Some((fitted, aim)) = self.fitted.as_ref().filter(|(fitted, _)| *fitted == before) {
            self.fit = self.fit.or((*fitted != self.main.camera).then_some(*aim));
        }
        self.fit_if_counted();
        let context = ui.ctx();
        let is_free = self.dialog.is_none() && !egui::Popup::is_any_open(context);
        let is_uncovered = |at: Pos2| {
            is_free
                && area.contains(at)
                && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        for event in context.input(|input| input.events.clone()) {
            self.shows_welcome &= !self.main.handle_event(
                &event,
                is_uncovered,
                self.tool == Tool::Pan && self.floating.is_none(),
            );
            match event {
                Event::PointerMoved(at) => self.drag(self.main.pixel_at(at)),
                Event::PointerButton {
                    pos, button: PointerButton::Primary, pressed: true, ..
                } if is_uncovered(pos) => self.press(self.main.pixel_at(pos))?,
                Event::PointerButton { pressed: false, .. } => self.release(),
                _ => {}
            }
        }
        if self.main.handle_pinch(context, is_uncovered) {
            self.gesture = None;
        }
        if self.main.pointer.is_some() {
            context.set_cursor_icon(match self.tool {
                _ if self.main.is_held() => CursorIcon::Grabbing,
                Tool::Pan if self.floating.is_none() => CursorIcon::Default,
                _ => CursorIcon::Crosshair,
            });
        }
        Ok(())
    }

    /// Has the worker find the pattern's bounds, so that the view can be fitted to them.
    pub(super) fn request_fit(&mut self, fit: Fit) {
        self.worker.send(Command::RefreshStats);
        self.fit = Some(fit);
    }

    fn fit_if_counted(&mut self) {
        let Some(fit) = self.fit.take_if(|_| self.worker.is_caught_up()) else { return };
        let (state, camera) = (&self.worker.state, &mut self.main.camera);
        camera.fit(
            state
                .population_history
                .bounds
                .clone()
                .unwrap_or(camera.topology().default_view().into()),
        );
        let close_up = FIRST_ZOOM * camera.scale_factor() / camera.pixels_a_cell();
        if fit == Fit::First && state.seed.is_some() && close_up > 2.0 {
            camera.zoom(close_up, camera.middle());
        }
        self.fitted = Some((camera.clone(), fit));
    }

    /// Paints the newest image of the world, and what lies over it.
    pub(super) fn show_world(&mut self, ui: &Ui, area: egui::Rect) {
        // Until its first fit, a world has no camera worth drawing for.
        if self.fit != Some(Fit::First) || self.images.main.is_some() {
            self.take_frame(ui.ctx());
        }
        let (painter, palette) =
            (ui.painter_at(area), self.palette().for_rule(self.state().world.rule));
        if self.images.main.as_ref().is_none_or(|image| image.camera != self.main.camera) {
            painter.rect_filled(area, 0.0, colour(palette.dead));
        }
        match &self.images.main {
            Some(image) if self.main.shows_hexagons() && image.camera.pixels_a_cell() == 1.0 => {
                let lines = self
                    .is_shown(Toggle::Grid)
                    .then(|| colour(palette.dead).lerp_to_gamma(colour(palette.lines), 0.45));
                image.paint_hexagons(&painter, &self.main, lines);
            }
            Some(image) => image.paint(&painter, &self.main),
            None => {
                let (text, font) =
                    (self.wait.unwrap_or(Wait::Loading).label(), FontId::proportional(18.0));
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

    /// Following a pattern on the plane zooms out as it grows. Zooming in past that stops following.
    fn make_room_for_the_pattern(&mut self) {
        let (state, before) = (&self.worker.state, self.main.camera.clone());
        let Some(bounds) =
            state.population_history.bounds.as_ref().filter(|_| state.world.is_plane())
        else {
            return;
        };
        self.main.camera.make_room_for(bounds);
        let has_zoomed_in =
            self.images.main.as_ref().is_some_and(|image| before.is_closer_than(&image.camera));
        if has_zoomed_in && before != self.main.camera {
            self.main.camera = before;
            self.shown.remove(&Toggle::Follow);
        }
    }

    fn take_frame(&mut self, context: &egui::Context) {
        if self.is_shown(Toggle::Follow) {
            self.make_room_for_the_pattern();
        }
        let view = View {
            camera: self.main.camera_to_draw(),
            minimap: self.minimap.as_ref().map(|pane| pane.camera.clone()),
            palette: self.palette(),
            colouring: self.colouring,
            grid: self.is_shown(Toggle::Grid),
            steady: self.is_shown(Toggle::Steady),
            follows: self.is_shown(Toggle::Follow),
            neighbour_counts: self.is_shown(Toggle::NeighbourCounts)
                && self.can_show_neighbour_counts(),
        };
        let Some(frame) = self.worker.frame(&view) else { return };
        if view.follows && frame.view.follows {
            // The worker has centred the frame on the pattern. The pane's own zoom may be newer.
            let drawn = &frame.view.camera;
            self.main.camera.centre_on(drawn.exact_cell_at(drawn.middle()));
        }
        if frame.minimap.is_some() && self.images.minimap.is_none() {
            context.request_repaint();
        }
        self.images.update(context, frame);
    }

    fn press(&mut self, pixel: [i32; 2]) -> Result<()> {
        let at = self.main.cell_at(pixel);
        self.shows_welcome = false;
        self.gesture = match (&self.floating, self.tool) {
            (None, Tool::Pan) => None,
            (Some(clip), _) => {
                clip.place(self.state().world.topology(), at)?;
                self.worker.send(Command::Paste(clip.clone(), at));
                self.floating = None;
                None
            }
            (None, Tool::Select) => Some(Gesture::Select { anchor: at, has_moved: false }),
            (None, tool) => {
                if self.main.camera.pixels_a_cell() < 1.0 {
                    refuse!("Zoom in until single cells show, and then draw.");
                }
                let (erasing, background) = (
                    tool == Tool::Erase,
                    if self.images.inverted { Cell::ALIVE } else { Cell::DEAD },
                );
                self.worker.send(Command::BeginStroke(
                    at,
                    erasing.then_some(background),
                    self.pen(),
                ));
                Some(Gesture::Stroke { last: at })
            }
        };
        Ok(())
    }

    fn drag(&mut self, pixel: [i32; 2]) {
        let camera = &self.main.camera;
        let at = self.main.cell_at(pixel);
        match &mut self.gesture {
            Some(Gesture::Stroke { last }) if *last != at => {
                // Zooming out in the middle of a stroke could make it any length.
                if camera.seen().grown(1000).contains(*last) && camera.pixels_a_cell() >= 1.0 {
                    self.worker.send(Command::ContinueStroke(at));
                    *last = at;
                } else {
                    self.gesture = None;
                }
            }
            Some(Gesture::Select { anchor, has_moved }) if *has_moved || *anchor != at => {
                *has_moved = true;
                self.worker.send(Command::Select(Some(Rect::between(*anchor, at))));
            }
            _ => {}
        }
    }

    fn release(&mut self) {
        if let Some(Gesture::Select { has_moved: false, .. }) = self.gesture.take() {
            self.worker.send(Command::Select(None));
        }
    }
}
