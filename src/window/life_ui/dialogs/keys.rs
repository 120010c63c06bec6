//! The list of keys, which is made from the table of actions.

use egui::{Grid, RichText, Ui};

use super::parts::{cancel_button, room_for_contents, scrolling_past};
use crate::window::actions::{self, MenuItem};
use crate::window::life_ui::intent::Intent;

const COLUMN_WIDTH: f32 = 280.0;
const MAX_COLUMNS: usize = 3;

const MOUSE: &str = "The wheel zooms. The left button uses the chosen tool, and the middle one pans. \
                     Drag a selection to move it. Shift and a click pastes again.";

pub fn show(ui: &mut Ui) -> Option<Intent> {
    let room = room_for_contents(ui);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, MAX_COLUMNS);
    ui.set_width(columns as f32 * COLUMN_WIDTH);
    ui.label(MOUSE);
    let items: Vec<_> = actions::items().filter(|item| !item.keys.is_empty()).collect();
    let rows = items.len().div_ceil(columns);
    scrolling_past(room.y).show(ui, |ui| {
        ui.columns(columns, |columns| {
            for (ui, items) in columns.iter_mut().zip(items.chunks(rows)) {
                show_column(ui, items);
            }
        });
    });
    cancel_button(ui, "Close")
}

fn show_column(ui: &mut Ui, items: &[&MenuItem]) {
    Grid::new(items[0].label).spacing([10.0, 4.0]).show(ui, |ui| {
        for item in items {
            ui.label(RichText::new(item.shortcut(ui.ctx())).strong());
            ui.label(item.label.trim_end_matches('…'));
            ui.end_row();
        }
    });
}
