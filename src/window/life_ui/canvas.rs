//! The pointer over the world: drawing, selecting and pasting.

use egui::{CursorIcon, Event, PointerButton, Pos2, Ui};

use super::LifeUi;
use crate::Result;
use crate::grid::{Cell, Point, Rect};
use crate::util::error::refuse;
use crate::window::actions::Tool;

/// The points a cell at which a large soup is first shown. From afar it would be mere noise.
const FIRST_ZOOM: f64 = 3.0;

/// Why the view is to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    First,
    Asked,
}

/// What the left button is doing, beside panning.
#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    Stroke { last: Point, cell: Cell },
    Select { anchor: Point, has_moved: bool },
}

impl LifeUi {
    /// Takes the pointer's events one by one, so that a quick stroke loses none of its turns.
    pub(super) fn canvas(&mut self, ui: &mut Ui, area: egui::Rect) -> Result<()> {
        let before = self.main.camera;
        self.main.occupy(area, ui.ctx().pixels_per_point());
        // A view that was fitted, and not moved since, stays fitted when its pane changes.
        if let Some((fitted, aim)) = self.fitted.filter(|&(fitted, _)| fitted == before) {
            self.fit = self.fit.or((fitted != self.main.camera).then_some(aim));
        }
        self.aim()?;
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

    /// Fits or follows the pattern, where that is asked for.
    fn aim(&mut self) -> Result<()> {
        let grid = self.session.simulation().size().rect();
        if let Some(fit) = self.fit.take_if(|_| !self.session.is_seeking()) {
            self.session.refresh_stats()?;
            let camera = &mut self.main.camera;
            camera.fit(self.session.population_history.tally.bounds.unwrap_or(grid));
            let close_up = FIRST_ZOOM * camera.scale_factor() / camera.pixels_a_cell();
            if fit == Fit::First && self.session.simulation().seed().is_some() && close_up > 2.0 {
                camera.zoom(close_up, camera.middle());
            }
            self.fitted = Some((*camera, fit));
        }
        // A pattern that lies over the seam has bounds as wide as the world, and no middle.
        let has_a_middle = |bounds: &Rect| bounds.width < grid.width && bounds.height < grid.height;
        if let Some(bounds) = self
            .session
            .population_history
            .tally
            .bounds
            .filter(has_a_middle)
            .filter(|_| self.is_following())
        {
            self.main.camera.centre_on(bounds.middle());
        }
        Ok(())
    }

    fn press(&mut self, pixel: [i32; 2]) -> Result<()> {
        let at = self.main.camera.cell_at(pixel);
        self.shows_welcome = false;
        self.gesture = match (&self.floating, self.tool) {
            (None, Tool::Pan) => None,
            (Some(clip), _) => {
                self.session.paste(clip, at)?;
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
                    if self.look().inverted { Cell::ALIVE } else { Cell::DEAD },
                );
                Some(Gesture::Stroke {
                    last: at,
                    cell: self.session.begin_stroke(at, erasing.then_some(background))?,
                })
            }
        };
        Ok(())
    }

    fn drag(&mut self, pixel: [i32; 2]) {
        let camera = &self.main.camera;
        let at = camera.cell_at(pixel);
        match &mut self.gesture {
            Some(Gesture::Stroke { last, cell }) if *last != at => {
                // Zooming out in the middle of a stroke could make it any length.
                if camera.seen().grown(1000).contains(*last) && camera.pixels_a_cell() >= 1.0 {
                    self.session.continue_stroke(*last, at, *cell);
                }
                *last = at;
            }
            Some(Gesture::Select { anchor, has_moved }) if *has_moved || *anchor != at => {
                *has_moved = true;
                self.session.select(Some(Rect::between(*anchor, at)));
            }
            _ => {}
        }
    }

    fn release(&mut self) {
        if let Some(Gesture::Select { has_moved: false, .. }) = self.gesture.take() {
            self.session.select(None);
        }
    }
}
