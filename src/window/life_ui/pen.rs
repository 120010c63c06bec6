//! The choice of the state to draw, under a rule that has several.

use egui::{ComboBox, Sense, Ui, vec2};

use super::LifeUi;
use crate::view::palette::Colour;
use crate::window::actions::Tool;
use crate::window::theme::colour;

impl LifeUi {
    /// The chosen state, or 1 if the rule lacks that.
    pub(super) fn pen(&self) -> u8 {
        if u16::from(self.pen) < self.state().world.rule.states() { self.pen } else { 1 }
    }

    pub(super) fn pen_choice(&mut self, ui: &mut Ui) {
        let (rule, pen) = (self.state().world.rule, self.pen());
        if rule.states() == 2 {
            return;
        }
        let colours = self.palette().for_rule(rule).state_colours();
        let colour_of = |state: u8| colours.get(usize::from(state - 1)).copied();
        swatch(ui, colour_of(pen));
        let list = ComboBox::from_id_salt("pen")
            .height(400.0)
            .selected_text(format!("State {}", rule.state_label(pen)));
        list.show_ui(ui, |ui| {
            for state in 1..=(rule.states() - 1) as u8 {
                ui.horizontal(|ui| {
                    swatch(ui, colour_of(state));
                    if ui.selectable_label(state == pen, rule.state_label(state)).clicked() {
                        self.pen = state;
                        self.tool = Tool::Draw;
                    }
                });
            }
        });
    }
}

fn swatch(ui: &mut Ui, fill: Option<Colour>) {
    if let Some(fill) = fill {
        let area = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover()).0;
        ui.painter().rect_filled(area, 3.0, colour(fill));
    }
}
