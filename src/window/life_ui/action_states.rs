//! Which actions can be performed just now, and which of them stand for a choice that is in force.

use crate::Count;
use crate::window::actions::{Action, Tool};
use crate::window::preferences::Preferences;
use crate::window::worker::SessionState;

/// The facts on which the look of every menu item and button depends.
pub struct ActionStates<'a> {
    /// The state of the world that is shown.
    pub state: &'a SessionState,
    pub preferences: &'a Preferences,
    pub tool: Tool,
    /// Whether there is a pattern under the pointer, waiting to be pasted.
    pub is_pasting: bool,
    /// Whether a background task is under way.
    pub has_task: bool,
    pub has_several_tabs: bool,
    /// Whether there are autosaved worlds that have not been continued.
    pub can_continue: bool,
}

impl ActionStates<'_> {
    pub fn is_enabled(&self, action: Action) -> bool {
        self.has_something_to_act_on(action) && !self.is_blocked(action)
    }

    /// Whether a key is to perform an action. A key may come before the worker has said what the last key
    /// did. So unless the worker `is_caught_up` and at rest, the state is no reason to refuse.
    pub fn is_worth_trying(&self, action: Action, is_caught_up: bool) -> bool {
        let is_about_to_change = !is_caught_up || self.state.progress.is_some();
        (is_about_to_change || self.has_something_to_act_on(action)) && !self.is_blocked(action)
    }

    fn has_something_to_act_on(&self, action: Action) -> bool {
        let state = self.state;
        let has_stepped = state.generation > *state.generations.start();
        match action {
            Action::Continue => self.can_continue,
            Action::Undo => state.can_undo,
            Action::Redo => state.can_redo,
            Action::Cut
            | Action::Copy
            | Action::Clear
            | Action::ClearOutside
            | Action::Fill
            | Action::Shrink
            | Action::Deselect
            | Action::FitSelection
            | Action::StepInside
            | Action::StepOutside => state.selection.is_some(),
            Action::Turn(_) => state.selection.is_some() || self.is_pasting,
            Action::StepBack => has_stepped || self.is_pasting,
            Action::Reset => state.generations.start() < state.generations.end(),
            _ => true,
        }
    }

    /// While a task is under way, no other can start, and its tab cannot be left.
    fn is_blocked(&self, action: Action) -> bool {
        use Action::*;
        match action {
            CloseTab | NextTab(_) => self.has_task || !self.has_several_tabs,
            Continue | NewPlane | NewWorld | BrowsePatterns | Open | OpenClipboard | OpenSearch
            | Save | SaveAs | Export(_) | ExportLoop | Identify | Census | Verify => self.has_task,
            _ => false,
        }
    }

    /// Whether the choice that an action stands for is in force. `None` if it stands for no choice.
    pub fn is_chosen(&self, action: Action) -> Option<bool> {
        match action {
            Action::UseTool(tool) => Some(self.tool == tool),
            Action::Colour(colouring) => Some(self.preferences.colouring == colouring),
            Action::Toggle(toggle) => Some(self.preferences.is_on(toggle)),
            Action::Theme(name) => Some(self.preferences.theme == name),
            _ => None,
        }
    }

    /// The generations of [`Action::LongStep`]: the speed's step, if it has one, or else the user's number.
    pub fn long_step(&self) -> Count {
        self.state.speed.long_step().unwrap_or_else(|| self.preferences.step.0.clone())
    }
}
