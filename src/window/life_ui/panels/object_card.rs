//! One kind of object in the gallery, as a card on which it moves.

use std::time::Duration;

use egui::{Pos2, Response, Ui, Vec2, vec2};

use crate::analysis::{Cycle, Frames};
use crate::util::format;
use crate::view::palette::{Palette, Shade};
use crate::window::life_ui::widgets::{blank_card, label_card};
use crate::window::theme::colour;

// Sizes are in points.
pub const CARD_SIZE: Vec2 = vec2(104.0, 124.0);
/// The side of the square that the object is fitted into, and the gap above that square.
const PICTURE_SIDE: f32 = 76.0;
const PICTURE_MARGIN: f32 = 6.0;
const MAX_CELL_SIDE: f32 = 10.0;
/// Cells that are at least this wide have a gap of one point between them.
const MIN_SPACED_CELL: f32 = 4.0;

/// An object through one period.
pub struct ObjectPicture {
    pub cycle: Cycle,
    pub frames: Frames,
}

impl ObjectPicture {
    pub fn new(cycle: Cycle) -> Self {
        Self { frames: cycle.frames(), cycle }
    }

    /// Adds the card. An object with no name is called by how it moves.
    pub fn show(&self, ui: &mut Ui, name: Option<&str>, count: u64, palette: &Palette) -> Response {
        let card = blank_card(ui, CARD_SIZE);
        let title = name.map_or_else(|| self.cycle.motion(), String::from);
        label_card(ui, &card, &title, &format::grouped(count));
        let middle = card.rect.center_top() + vec2(0.0, PICTURE_MARGIN + PICTURE_SIDE / 2.0);
        self.paint(ui, self.phase_to_show(ui), middle, palette);
        card
    }

    /// The index of the phase that the clock has reached. It also asks for a frame for the next phase.
    fn phase_to_show(&self, ui: &Ui) -> usize {
        let phases = self.frames.phases.len();
        let seconds_a_phase = f64::from(self.frames.seconds()) / phases as f64;
        if phases > 1 {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(seconds_a_phase));
        }
        (ui.input(|input| input.time) / seconds_a_phase) as usize % phases
    }

    fn paint(&self, ui: &Ui, phase: usize, middle: Pos2, palette: &Palette) {
        let bounds = self.frames.bounds;
        // If a cell can have two points or more, it has a whole number of them.
        let fitting = PICTURE_SIDE / bounds.width.max(bounds.height) as f32;
        let pitch = if fitting < 2.0 { fitting } else { fitting.floor().min(MAX_CELL_SIDE) };
        let cell_side = if pitch >= MIN_SPACED_CELL { pitch - 1.0 } else { pitch.max(1.0) };
        let size = pitch * vec2(bounds.width as f32, bounds.height as f32);
        let corner = (middle - size / 2.0).round();
        let colours = palette.table();
        let states = self.cycle.first().rule.states();
        for &(at, state) in &self.frames.phases[phase] {
            let offset = vec2((at.x - bounds.left) as f32, (at.y - bounds.top) as f32);
            let cell = egui::Rect::from_min_size(corner + pitch * offset, Vec2::splat(cell_side));
            let shade = shade_of(state, states);
            ui.painter().rect_filled(cell, 0.0, colour(colours[usize::from(shade.0)]));
        }
    }
}

/// The shade of a cell that is not dead, under a rule with so many states. State 1 is alive, and the
/// states from 2 to the last are dying.
fn shade_of(state: u8, states: u16) -> Shade {
    const FIRST_DYING: u8 = 2;
    if state < FIRST_DYING {
        return Shade::ALIVE;
    }
    let last_state = states - 1;
    let span = f32::from(last_state - u16::from(FIRST_DYING)).max(1.0);
    Shade::dying(f32::from(state - FIRST_DYING) / span)
}
