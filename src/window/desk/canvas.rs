//! The pointer over the world: panning, zooming, drawing, selecting and pasting.

use egui::{CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, Ui};

use super::actions::Tool;
use super::{Desk, Pane};
use crate::Result;
use crate::error::refuse;
use crate::grid::{Cell, Point, Rect};

/// The magnification of one notch of the wheel, and the points of a touchpad's scroll that match it.
const NOTCH: f64 = 1.189_207_115_002_721;
const NOTCH_POINTS: f32 = 40.0;

/// The points a cell at which a large soup is first shown. From afar it would be mere noise.
const FIRST_ZOOM: f64 = 3.0;

/// Why the view is to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    First,
    Asked,
}

/// What a held button is doing.
#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    Pan { last: [i32; 2] },
    Stroke { last: Point, cell: Cell },
    Select { anchor: Point, has_moved: bool },
}

impl Pane {
    /// Takes this part of the window.
    pub fn occupy(&mut self, area: egui::Rect, pixels_per_point: f32) {
        let pixels =
            |at: Pos2| [at.x, at.y].map(|part| (part * pixels_per_point).round().max(0.0) as u32);
        let (start, end) = (pixels(area.min), pixels(area.max));
        let viewport = [0, 1].map(|axis| end[axis].saturating_sub(start[axis]).max(1));
        self.corner = start;
        if (viewport, f64::from(pixels_per_point))
            != (self.camera.viewport(), self.camera.scale_factor())
        {
            self.camera.resize(viewport, pixels_per_point.into());
        }
    }

    /// The pane's pixel under a point of the window.
    pub fn pixel_at(&self, position: Pos2) -> [i32; 2] {
        // A point is a pixel divided by the scale factor, and may have been rounded just below it.
        let pixel =
            |part: f32| (f64::from(part) * self.camera.scale_factor() + 0.01).floor() as i32;
        [pixel(position.x) - self.corner[0] as i32, pixel(position.y) - self.corner[1] as i32]
    }

    /// The part of the window that these cells cover.
    pub fn area_of(&self, cells: Rect) -> egui::Rect {
        let point = |cell| {
            let pixel = self.camera.pixel_of(cell);
            let far = f64::from(1 << 16);
            Pos2::from([0, 1].map(|axis| {
                ((pixel[axis].clamp(-far, far) + f64::from(self.corner[axis]))
                    / self.camera.scale_factor()) as f32
            }))
        };
        egui::Rect::from_min_max(
            point(cells.corner()),
            point(Point { x: cells.right(), y: cells.bottom() }),
        )
    }
}

impl Desk {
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
        let is_bare = |at: Pos2| {
            is_free
                && area.contains(at)
                && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        let (events, touch) = context.input(|input| (input.events.clone(), input.multi_touch()));
        for event in events {
            match event {
                Event::PointerMoved(at) => {
                    self.pointer = is_bare(at).then(|| self.main.pixel_at(at));
                    self.drag(self.main.pixel_at(at));
                }
                Event::PointerButton { pos, button, pressed: true, .. } if is_bare(pos) => {
                    self.press(button, self.main.pixel_at(pos))?
                }
                Event::PointerButton { pressed: false, .. } => self.release(),
                Event::PointerGone => self.pointer = None,
                Event::MouseWheel { unit, delta, .. } => {
                    let notches = if unit == MouseWheelUnit::Point {
                        delta.y / NOTCH_POINTS
                    } else {
                        delta.y
                    };
                    self.zoom(NOTCH.powf(notches.into()));
                }
                Event::Zoom(factor) => self.zoom(factor.into()),
                _ => {}
            }
        }
        if let Some(touch) = touch.filter(|touch| is_bare(touch.center_pos)) {
            let (camera, middle) = (self.main.camera, self.main.pixel_at(touch.center_pos));
            let moved = touch.translation_delta * camera.scale_factor() as f32;
            self.gesture = None;
            self.main.camera.pan([moved.x.round() as i32, moved.y.round() as i32]);
            self.main.camera.zoom(touch.zoom_delta.into(), middle);
        }
        if self.pointer.is_some() {
            context.set_cursor_icon(match (self.gesture, self.tool) {
                (Some(Gesture::Pan { .. }), _) => CursorIcon::Grabbing,
                (_, Tool::Pan) if self.floating.is_none() => CursorIcon::Default,
                _ => CursorIcon::Crosshair,
            });
        }
        Ok(())
    }

    /// Fits or follows the pattern, where that is asked for.
    fn aim(&mut self) -> Result<()> {
        let grid = self.session.simulation().size().rect();
        if let Some(fit) = self.fit.take_if(|_| !self.session.is_travelling()) {
            self.session.survey()?;
            let camera = &mut self.main.camera;
            camera.fit(self.session.census.tally.bounds.unwrap_or(grid));
            let close_up = FIRST_ZOOM * camera.scale_factor() / camera.pixels_a_cell();
            if fit == Fit::First && self.session.simulation().seed().is_some() && close_up > 2.0 {
                camera.zoom(close_up, camera.middle());
            }
            self.fitted = Some((*camera, fit));
        }
        // A pattern that lies over the seam has bounds as wide as the world, and no middle.
        let has_a_middle = |bounds: &Rect| bounds.width < grid.width && bounds.height < grid.height;
        if let Some(bounds) =
            self.session.census.tally.bounds.filter(has_a_middle).filter(|_| self.is_following())
        {
            self.main.camera.centre_on(bounds.middle());
        }
        Ok(())
    }

    fn zoom(&mut self, factor: f64) {
        if let Some(pixel) = self.pointer {
            self.is_new_here = false;
            self.main.camera.zoom(factor, pixel);
        }
    }

    fn press(&mut self, button: PointerButton, pixel: [i32; 2]) -> Result<()> {
        let at = self.main.camera.cell_at(pixel);
        self.is_new_here = false;
        self.gesture = match (button, &self.floating, self.tool) {
            (PointerButton::Middle, ..) | (PointerButton::Primary, None, Tool::Pan) => {
                Some(Gesture::Pan { last: pixel })
            }
            (PointerButton::Primary, Some(clip), _) => {
                self.session.paste(clip, at)?;
                self.floating = None;
                None
            }
            (PointerButton::Primary, None, Tool::Select) => {
                Some(Gesture::Select { anchor: at, has_moved: false })
            }
            (PointerButton::Primary, None, tool) => {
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
            _ => None,
        };
        Ok(())
    }

    fn drag(&mut self, pixel: [i32; 2]) {
        let camera = &mut self.main.camera;
        let at = camera.cell_at(pixel);
        match &mut self.gesture {
            Some(Gesture::Pan { last }) => {
                camera.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                *last = pixel;
            }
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
