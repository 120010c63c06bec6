//! The small panel over the balls: the settings, the pace, and the plot of speeds.

use egui::{Area, Context, DragValue, Frame, ScrollArea, Ui, vec2};

use super::Balls;
use crate::balls::Tint;
use crate::util::format;
use crate::window::actions::{Action, Toggle};

impl Balls {
    pub(super) fn controls(&mut self, context: &Context, area: egui::Rect) {
        Area::new(egui::Id::unique("balls"))
            .fixed_pos(area.min + vec2(6.0, 6.0))
            .fade_in(false)
            .show(context, |ui| {
                ui.spacing_mut().button_padding = vec2(7.0, 1.0);
                ui.spacing_mut().item_spacing = vec2(6.0, 4.0);
                ui.horizontal(|ui| self.buttons(ui));
                if self.form.is_some() {
                    Frame::popup(ui.style()).show(ui, |ui| {
                        ui.set_width(236.0);
                        let height = (area.height() - 56.0).max(40.0);
                        ScrollArea::vertical()
                            .max_height(height)
                            .min_scrolled_height(height)
                            .show(ui, |ui| self.panel(ui));
                    });
                }
            });
    }

    fn buttons(&mut self, ui: &mut Ui) {
        let (is_open, run) =
            (self.form.is_some(), if self.pace.is_running() { "Pause" } else { "Run" });
        for (action, label, is_shown) in [
            (Action::Toggle(Toggle::Graph), "Settings", true),
            (Action::RunOrPause, run, is_open || !self.pace.is_running()),
            (Action::Step, "Step", is_open || !self.pace.is_running()),
            (Action::Balls, "Back to Life", self.is_beside_life),
        ] {
            let button = egui::Button::new(label).selected(is_open && label == "Settings");
            if is_shown && ui.add(button).on_hover_text(action.item().shortcut(ui.ctx())).clicked()
            {
                self.perform(action);
            }
        }
    }

    fn panel(&mut self, ui: &mut Ui) {
        let Some(mut form) = self.form.take() else { return };
        if form.show(ui) {
            let started =
                form.settings().and_then(|settings| self.restart(&self.sim.gpu.clone(), settings));
            form.error = started.err().map(|error| error.to_string());
        }
        self.form = Some(form);
        ui.separator();
        ui.horizontal(|ui| {
            let mut delay = self.pace.rate().map_or(0.0, f64::recip);
            ui.label("Delay");
            if ui
                .add(
                    DragValue::new(&mut delay)
                        .range(0.0..=3600.0)
                        .speed(0.001)
                        .max_decimals(4)
                        .suffix(" s"),
                )
                .changed()
            {
                self.pace.set_delay(delay);
            }
            let mut by_speed = self.renderer.tint == Tint::Speed;
            ui.checkbox(&mut by_speed, "Colour by speed");
            self.renderer.tint = if by_speed { Tint::Speed } else { Tint::Red };
        });
        self.speeds.show(ui);
        ui.weak(format!(
            "Step {}, {} collisions",
            format::grouped(self.sim.steps),
            format::grouped(self.sim.collisions)
        ));
        ui.weak("Enter runs, Space steps, + and - set the pace, the wheel zooms and f fits.");
    }
}
