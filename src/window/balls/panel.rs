//! The bar below the balls, and the panel beside them: the settings, the pace, and the plot of speeds.

use egui::{DragValue, Panel, ScrollArea, Ui, vec2};

use super::{BAR_HEIGHT, Balls};
use crate::balls::Tint;
use crate::util::format;
use crate::window::actions::{Action, Toggle};
use crate::window::legend::colour_scale;

impl Balls {
    /// They leave the window's top-left corner to the box, which is drawn from there.
    pub(super) fn controls(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(6.0, 4.0);
        Panel::bottom("bar")
            .exact_size(BAR_HEIGHT as f32)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.bar(ui)));
        if self.form.is_some() {
            Panel::right("settings").exact_size(252.0).resizable(false).show(ui, |ui| {
                ui.add_space(6.0);
                ui.spacing_mut().button_padding = vec2(7.0, 1.0);
                ScrollArea::vertical().show(ui, |ui| self.panel(ui))
            });
        }
    }

    fn bar(&mut self, ui: &mut Ui) {
        for (action, label) in [
            (Action::RunOrPause, if self.pace.is_running() { "Pause" } else { "Run" }),
            (Action::Step, "Step"),
            (Action::Toggle(Toggle::Graph), "Settings"),
        ]
        .into_iter()
        .chain(self.is_beside_life.then_some((Action::Balls, "Back to Life")))
        {
            let button = egui::Button::new(label)
                .selected(self.form.is_some() && label == "Settings")
                .min_size(vec2(56.0, 0.0));
            if ui.add(button).on_hover_text(action.item().shortcut(ui.ctx())).clicked() {
                self.perform(action);
            }
        }
        ui.separator();
        let mut by_speed = self.renderer.tint == Tint::Speed;
        ui.checkbox(&mut by_speed, "Colour by speed");
        self.renderer.tint = if by_speed { Tint::Speed } else { Tint::Red };
        if by_speed {
            colour_scale(
                ui,
                ["0", &format!("{} pixels a step", format::scaled(self.renderer.top_speed))],
                &Tint::SPEED_RAMP,
            );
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
