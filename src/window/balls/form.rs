//! The form for the balls' settings.

use egui::{Grid, Key, TextEdit, Ui};

use crate::Result;
use crate::balls::{BallSettings, Collisions};
use crate::simulation::fields::whole_number;
use crate::util::error::refuse;

/// The settings as they are typed.
pub struct SettingsForm {
    count: String,
    size: String,
    radius: String,
    speed: String,
    /// Empty for a random seed.
    seed: String,
    collisions: Collisions,
}

impl SettingsForm {
    pub fn of(settings: &BallSettings) -> Self {
        Self {
            count: settings.count.to_string(),
            size: settings.size.to_string(),
            radius: settings.radius.to_string(),
            speed: settings.speed.to_string(),
            seed: settings.seed.to_string(),
            collisions: settings.collisions,
        }
    }

    /// Parses the fields. An error names its field.
    pub fn settings(&self) -> Result<BallSettings> {
        fn labelled<T>(label: &str, parsed: Result<T>) -> Result<T> {
            parsed.or_else(|error| refuse!("{label}: {error}"))
        }
        Ok(BallSettings {
            count: labelled("Count", whole_number(self.count.trim()))?,
            size: labelled("Size", self.size.trim().parse())?,
            radius: labelled("Radius", self.radius.trim().parse())?,
            speed: labelled("Speed", self.speed.trim().parse())?,
            seed: match self.seed.trim() {
                "" => BallSettings::default().seed,
                seed => labelled("Seed", whole_number(seed))?,
            },
            collisions: self.collisions,
        })
    }

    /// Says whether the user has submitted the form, with its button or with Enter in a field.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let mut is_submitted = false;
        Grid::new("settings").num_columns(2).spacing([8.0, 3.0]).show(ui, |ui| {
            for (label, text, hint) in [
                ("Count", &mut self.count, ""),
                ("Size", &mut self.size, ""),
                ("Radius", &mut self.radius, ""),
                ("Speed", &mut self.speed, ""),
                ("Seed", &mut self.seed, "random"),
            ] {
                let label = ui.label(label);
                let field = TextEdit::singleline(text).desired_width(150.0).hint_text(hint);
                let field = ui.add(field).labelled_by(label.id);
                is_submitted |=
                    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            for collisions in [Collisions::KeepSpeed, Collisions::Elastic] {
                ui.radio_value(&mut self.collisions, collisions, collisions.name());
            }
            is_submitted |= ui.button("Start").clicked();
        });
        is_submitted
    }
}
