//! The small panel over the balls: the settings, the pace, and the plot of speeds.

use egui::{Area, Context, DragValue, Frame, Grid, Key, ScrollArea, TextEdit, Ui, vec2};

use super::Balls;
use crate::Result;
use crate::balls::{BallSettings, Collisions, Tint};
use crate::simulation::fields::whole_number;
use crate::util::error::refuse;
use crate::util::format;
use crate::window::actions::{Action, Toggle};

const LABELS: [&str; 5] = ["Count", "Size", "Radius", "Speed", "Seed"];

/// The settings as they are typed.
pub struct SettingsForm {
    fields: [String; 5],
    collisions: Collisions,
    error: Option<String>,
}

impl SettingsForm {
    pub fn of(settings: &BallSettings) -> Self {
        let BallSettings { count, size, radius, speed, seed, collisions } = *settings;
        Self {
            fields: [
                count.to_string(),
                size.to_string(),
                radius.to_string(),
                speed.to_string(),
                seed.to_string(),
            ],
            collisions,
            error: None,
        }
    }

    fn settings(&self) -> Result<BallSettings> {
        fn named<T>(field: usize, parsed: Result<T>) -> Result<T> {
            parsed.or_else(|error| refuse!("{}: {error}", LABELS[field]))
        }
        let [count, size, radius, speed, seed] = self.fields.each_ref().map(|text| text.trim());
        Ok(BallSettings {
            count: named(0, whole_number(count))?,
            size: named(1, size.parse())?,
            radius: named(2, radius.parse())?,
            speed: named(3, speed.parse())?,
            seed: if seed.is_empty() {
                BallSettings::default().seed
            } else {
                named(4, whole_number(seed))?
            },
            collisions: self.collisions,
        })
    }

    /// Says whether the user wants these settings now.
    fn show(&mut self, ui: &mut Ui) -> bool {
        let mut is_asked = false;
        Grid::new("settings").num_columns(2).spacing([8.0, 3.0]).show(ui, |ui| {
            for (label, text) in LABELS.iter().zip(&mut self.fields) {
                let name = ui.label(*label);
                let field = TextEdit::singleline(text)
                    .desired_width(150.0)
                    .hint_text(if *label == "Seed" { "random" } else { "" });
                is_asked |= ui.add(field).labelled_by(name.id).lost_focus()
                    && ui.input(|input| input.key_pressed(Key::Enter));
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            for collisions in [Collisions::KeepSpeed, Collisions::Elastic] {
                ui.radio_value(&mut self.collisions, collisions, collisions.name());
            }
            is_asked |= ui.button("Start").clicked();
        });
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        is_asked
    }
}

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
        if self.speeds.is_empty() {
            self.requests.device_failure = self.speeds.record(&self.sim).err();
        }
        self.speeds.show(ui);
        ui.weak(format!(
            "Step {}, {} collisions",
            format::grouped(self.sim.steps),
            format::grouped(self.sim.collisions)
        ));
        ui.weak("Enter runs, Space steps, + and - set the pace, the wheel zooms and f fits.");
    }
}
