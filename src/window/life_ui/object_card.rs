//! One kind of object in the gallery, as a card on which it moves.

use std::time::Duration;

use egui::{Response, Ui, Vec2, vec2};

use super::widgets::{blank_card, label_card};
use crate::analysis::{Cycle, Frames};
use crate::util::format;
use crate::view::palette::{Palette, Shade};
use crate::window::theme::colour;

pub const CARD: Vec2 = vec2(104.0, 124.0);
/// The side of the picture, and the most that a cell takes of it.
const PICTURE: f32 = 76.0;
const LARGEST_CELL: f32 = 10.0;

pub struct ObjectPicture {
    pub cycle: Cycle,
    pub frames: Frames,
}

impl ObjectPicture {
    pub fn new(cycle: Cycle) -> Self {
        Self { frames: cycle.frames(), cycle }
    }

    pub fn show(&self, ui: &mut Ui, name: Option<&str>, count: u64, palette: &Palette) -> Response {
        let response = blank_card(ui, CARD);
        let area = response.rect;
        let title = name.map_or_else(|| self.cycle.motion(), String::from);
        label_card(ui, &response, &title, &format::grouped(count));

        let (Frames { bounds, phases }, seconds) = (&self.frames, f64::from(self.frames.seconds()));
        let phase = &phases[(ui.input(|input| input.time) / seconds * phases.len() as f64)
            as usize
            % phases.len()];
        if phases.len() > 1 {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(seconds / phases.len() as f64));
        }
        let fitting = PICTURE / bounds.width.max(bounds.height) as f32;
        let side = if fitting < 2.0 { fitting } else { fitting.floor().min(LARGEST_CELL) };
        let size = side * vec2(bounds.width as f32, bounds.height as f32);
        let corner = (area.center_top() + vec2(0.0, 6.0 + PICTURE / 2.0) - size / 2.0).round();
        let (table, states) = (palette.table(), self.cycle.first().rule.states());
        for &(at, state) in phase {
            let shade = if state == 1 {
                Shade::ALIVE
            } else {
                Shade::dying(f32::from(state - 2) / f32::from(states - 3).max(1.0))
            };
            let place =
                corner + side * vec2((at.x - bounds.left) as f32, (at.y - bounds.top) as f32);
            let cell = egui::Rect::from_min_size(
                place,
                Vec2::splat(if side >= 4.0 { side - 1.0 } else { side.max(1.0) }),
            );
            ui.painter().rect_filled(cell, 0.0, colour(table[usize::from(shade.0)]));
        }
        response
    }
}
