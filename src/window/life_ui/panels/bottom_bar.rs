//! The bar below the world: the buttons that run it, the timeline, and the status line.

use egui::{Panel, ProgressBar, Slider, Ui};

use super::action_button::action_button;
use super::status_line::StatusLine;
use crate::Count;
use crate::window::actions::Action;
use crate::window::life_ui::action_states::ActionStates;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::bar_frame;
use crate::window::worker::{SessionCommand, SessionState};

/// egui's slider counts in `f64`, so the timeline's positions are kept to so many bits. In a longer
/// timeline, each position stands for several generations.
const POSITION_BITS: u64 = 40;

pub struct BottomBar<'a> {
    pub states: ActionStates<'a>,
    pub status_line: StatusLine<'a>,
}

impl BottomBar<'_> {
    pub fn show(&self, ui: &mut Ui) -> Vec<Intent> {
        let state = self.states.state;
        let long_step = format!("Step {}", self.states.long_step().brief());
        let buttons = [
            (Action::RunOrPause, if state.is_running { "Pause" } else { "Run" }),
            (Action::Step, "Step"),
            (Action::LongStep, &long_step),
            (Action::SetStep, "Set step…"),
            (Action::StepBack, "Back"),
            (Action::Reset, "Reset"),
        ];
        let mut intents = Vec::new();
        Panel::bottom("bottom").frame(bar_frame(ui)).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (action, label) in buttons {
                    intents.extend(action_button(ui, &self.states, action, label));
                }
                let command = match state.progress {
                    Some(progress) if progress > 0.0 => progress_bar(ui, progress),
                    _ => timeline(ui, state),
                };
                intents.extend(command.map(Intent::Send));
            });
            ui.horizontal(|ui| intents.extend(self.status_line.show(ui)));
        });
        intents
    }
}

/// Takes the timeline's place during a counted run.
fn progress_bar(ui: &mut Ui, progress: f32) -> Option<SessionCommand> {
    let is_cancelled = ui.button("Cancel").clicked();
    ui.add(ProgressBar::new(progress).show_percentage());
    is_cancelled.then_some(SessionCommand::Pause)
}

/// A slider over every generation that has been reached.
fn timeline(ui: &mut Ui, state: &SessionState) -> Option<SessionCommand> {
    let first = state.generations.start();
    let last = state.generations.end();
    // Each position stands for 2^`shift` generations.
    let shift = (last - first).0.bits().saturating_sub(POSITION_BITS);
    let position_of =
        |generation: &Count| Count(generation.saturating_sub(first).0 >> shift).saturating_u64();
    let end = position_of(last);
    let mut position = position_of(&state.generation);

    ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(20.0);
    let slider = Slider::new(&mut position, 0..=end.max(1)).show_value(false).smart_aim(false);
    let response = ui.add_enabled(end > 0, slider).on_hover_text("Drag to rewind");
    let generation = if position == end {
        last.clone()
    } else {
        first + &Count(Count::from(position).0 << shift)
    };
    // A whole drag is one step to undo, so only its start is a jump.
    if response.drag_started() {
        Some(SessionCommand::JumpTo(generation))
    } else {
        response.changed().then_some(SessionCommand::RewindTo(generation))
    }
}
