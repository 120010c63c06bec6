//! What the banner shows while there is a clip under the pointer.

use egui::Ui;

use crate::grid::{PasteMode, Rect};
use crate::rule::Rule;
use crate::util::format;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::view::FloatingClip;
use crate::window::worker::SessionState;

pub struct PasteBanner<'a> {
    pub floating: &'a FloatingClip,
    pub mode: PasteMode,
    /// The state of the world that the clip is to be pasted into.
    pub state: &'a SessionState,
}

impl PasteBanner<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        let steps = match self.floating.steps() {
            0 => String::new(),
            steps => format!(" (+{steps})"),
        };
        let Rect { width, height, .. } = self.floating.rect();
        ui.label(format!(
            "Click to paste {width}x{height}.  < > rotate, x y flip, Space steps it{steps}, Esc cancels."
        ));
        let mut intent = None;
        for (mode, name, meaning) in [
            (PasteMode::Or, "Or", "Dead cells leave the world as it is"),
            (PasteMode::Copy, "Copy", "Dead cells are pasted too"),
            (PasteMode::Xor, "Xor", "Where both are alive, the cell dies"),
        ] {
            if ui.selectable_label(mode == self.mode, name).on_hover_text(meaning).clicked() {
                intent = Some(Intent::SetPasteMode(mode));
            }
        }
        self.choice_of_rule(ui).or(intent)
    }

    /// If the clip has another rule, a button that gives the world that rule. An empty world takes it
    /// anyway, so there the button keeps the world's own.
    fn choice_of_rule(&self, ui: &mut Ui) -> Option<Intent> {
        let quoted = |rule: Rule| format::quoted(&rule.to_string());
        if let Some(rule) = self.floating.new_rule(self.state) {
            ui.label(format!("The world takes its rule, {}.", quoted(rule)));
            let button = ui.button(format!("Keep {}", quoted(self.state.world.rule)));
            return button.clicked().then_some(Intent::KeepTheRule);
        }
        let rule = self.floating.other_rule(self.state)?;
        let left_out = self.floating.cells_left_out();
        if !left_out.is_zero() {
            let warning = format!("This rule has no state for {} of its cells.", left_out.brief());
            ui.colored_label(ui.visuals().error_fg_color, warning);
        }
        let button = ui.button(format!("Switch to its rule, {}", quoted(rule)));
        button.clicked().then_some(Intent::ChangeRule(rule))
    }
}
