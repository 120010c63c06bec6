//! A button in a bar that performs an action.

use egui::{Button, Ui, vec2};

use crate::window::actions::Action;
use crate::window::life_ui::action_states::ActionStates;
use crate::window::life_ui::intent::Intent;

/// The button that runs and pauses has this width with either label, so that nothing moves beside it.
const RUN_BUTTON_WIDTH: f32 = 64.0;

/// Shows the button, with its key as its tooltip.
pub fn action_button(
    ui: &mut Ui,
    states: &ActionStates,
    action: Action,
    label: &str,
) -> Option<Intent> {
    let button = match states.is_chosen(action) {
        // A choice that is not in force has no frame.
        Some(is_chosen) => Button::new(label).selected(is_chosen).frame_when_inactive(is_chosen),
        None if action == Action::RunOrPause => {
            Button::new(label).selected(true).min_size(vec2(RUN_BUTTON_WIDTH, 0.0))
        }
        None => Button::new(label).selected(false),
    };
    let response = ui.add_enabled(states.is_enabled(action), button);
    let is_clicked = response.on_hover_text(action.item().shortcut(ui.ctx())).clicked();
    is_clicked.then_some(Intent::Perform(action))
}
