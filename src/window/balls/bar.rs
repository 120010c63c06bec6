//! The bar below the balls.

use egui::{Button, Panel, Ui, vec2};

use crate::balls::{BallLook, Tint};
use crate::util::format;
use crate::window::actions::{Action, ViewOption};
use crate::window::legend::colour_scale;

pub const BAR_HEIGHT: u32 = 36;
/// The button that runs and pauses has this width with either label, so that nothing moves beside it.
const RUN_BUTTON_WIDTH: f32 = 56.0;

pub struct BallsBar {
    pub is_running: bool,
    pub shows_settings: bool,
    /// Whether there is a Life scene to go back to.
    pub is_beside_life: bool,
    pub look: BallLook,
    /// The speed at the far end of the scale of colours, in pixels a step.
    pub top_speed: f64,
}

impl BallsBar {
    /// Returns the action that the user asked for, if any.
    pub fn show(&self, ui: &mut Ui) -> Option<Action> {
        let panel = Panel::bottom("bar").exact_size(BAR_HEIGHT as f32);
        panel.show(ui, |ui| ui.horizontal_centered(|ui| self.contents(ui)).inner).inner
    }

    fn contents(&self, ui: &mut Ui) -> Option<Action> {
        let mut asked = None;
        let mut button = |action: Action, label: &str, is_selected: bool| {
            let width = if action == Action::RunOrPause { RUN_BUTTON_WIDTH } else { 0.0 };
            let button = Button::new(label).selected(is_selected).min_size(vec2(width, 0.0));
            if ui.add(button).on_hover_text(action.item().shortcut(ui.ctx())).clicked() {
                asked = Some(action);
            }
        };
        button(Action::RunOrPause, if self.is_running { "Pause" } else { "Run" }, false);
        button(Action::Step, "Step", false);
        button(Action::Fit, "Fit", false);
        button(Action::Toggle(ViewOption::Graph), "Settings", self.shows_settings);
        if self.is_beside_life {
            button(Action::Balls, "Back to Life", false);
        }
        ui.separator();

        let mut by_speed = self.look.tint == Tint::Speed;
        if ui.checkbox(&mut by_speed, "Colour by speed").changed() {
            asked = Some(Action::NextColouring);
        }
        if by_speed {
            let fastest = format!("{} pixels a step", format::scaled(self.top_speed));
            colour_scale(ui, "0", &fastest, &self.look.speed_ramp());
        }
        asked
    }
}
