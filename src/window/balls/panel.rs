//! The panel beside the balls: the settings, the pace, and the plot of speeds.

use egui::{DragValue, Panel, ScrollArea, Ui, vec2};

use super::form::SettingsForm;
use super::speeds::SpeedPlot;
use crate::Error;
use crate::balls::{BallSettings, BallSim};
use crate::util::format;
use crate::view::palette::Palette;

const WIDTH: f32 = 252.0;
/// The longest delay between steps that can be set, in seconds.
const MAX_DELAY: f64 = 3600.0;

/// What the user has asked for in the panel.
pub enum BallsChange {
    Restart(BallSettings),
    /// Seconds between steps.
    SetDelay(f64),
}

pub struct SettingsPanel {
    form: SettingsForm,
    /// Why the balls did not start with the settings that were last asked for.
    error: Option<String>,
}

impl SettingsPanel {
    pub fn new(settings: &BallSettings) -> Self {
        Self { form: SettingsForm::of(settings), error: None }
    }

    pub fn report(&mut self, error: Error) {
        self.error = Some(error.to_string());
    }

    /// `delay` is the seconds between steps.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        sim: &BallSim,
        delay: f64,
        speeds: &SpeedPlot,
        theme: &Palette,
    ) -> Option<BallsChange> {
        let contents = |ui: &mut Ui| {
            let restart = self.settings(ui).map(BallsChange::Restart);
            ui.separator();
            let new_delay = delay_field(ui, delay).map(BallsChange::SetDelay);
            speeds.show(ui, theme);
            let [steps, collisions] = [sim.steps, sim.collisions].map(format::grouped);
            ui.weak(format!("Step {steps}, {collisions} collisions"));
            ui.weak("Enter runs, Space steps, + and - set the pace, the wheel zooms, and b changes the theme.");
            restart.or(new_delay)
        };
        let shown = Panel::right("settings").exact_size(WIDTH).resizable(false).show(ui, |ui| {
            ui.add_space(6.0);
            ui.spacing_mut().button_padding = vec2(7.0, 1.0);
            ScrollArea::vertical().show(ui, contents).inner
        });
        shown.inner
    }

    /// Shows the form, and returns its settings if the user has submitted valid ones.
    fn settings(&mut self, ui: &mut Ui) -> Option<BallSettings> {
        let mut submitted = None;
        if self.form.show(ui) {
            self.error = None;
            match self.form.settings() {
                Ok(settings) => submitted = Some(settings),
                Err(error) => self.report(error),
            }
        }
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        submitted
    }
}

/// Returns the new delay, if the user has changed it.
fn delay_field(ui: &mut Ui, mut delay: f64) -> Option<f64> {
    let row = ui.horizontal(|ui| {
        ui.label("Delay");
        let field = DragValue::new(&mut delay).range(0.0..=MAX_DELAY);
        ui.add(field.speed(0.001).max_decimals(4).suffix(" s")).changed()
    });
    row.inner.then_some(delay)
}
