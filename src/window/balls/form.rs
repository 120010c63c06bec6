//! The form for the balls' settings.

use egui::{Grid, Key, TextEdit, Ui};

use crate::Result;
use crate::balls::{BallSettings, Collisions};
use crate::simulation::fields::whole_number;
use crate::util::error::refuse;

const LABELS: [&str; 5] = ["Count", "Size", "Radius", "Speed", "Seed"];

/// The settings as they are typed.
pub struct SettingsForm {
    fields: [String; 5],
    collisions: Collisions,
    pub error: Option<String>,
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

    pub fn settings(&self) -> Result<BallSettings> {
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
    pub fn show(&mut self, ui: &mut Ui) -> bool {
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
