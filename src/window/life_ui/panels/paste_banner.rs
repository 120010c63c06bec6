//! What the banner shows while there is a clip under the pointer.

use egui::Ui;

use crate::rule::Rule;
use crate::session::PasteMode;
use crate::util::format;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::view::FloatingClip;

pub struct PasteBanner<'a> {
    pub floating: &'a FloatingClip,
    pub mode: PasteMode,
    /// The rule of the world that the clip is to be pasted into.
    pub rule: Rule,
}

impl PasteBanner<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        let steps = match self.floating.steps() {
            0 => String::new(),
            steps => format!(" (+{steps})"),
        };
        ui.label(format!(
            "Click to paste.  < > rotate, x y flip, Space steps it{steps}, Esc cancels."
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
        self.offer_the_clips_rule(ui).or(intent)
    }

    /// A button that gives the world the clip's rule, if that is another. The world keeps its maximum
    /// age, if that rule can have one.
    fn offer_the_clips_rule(&self, ui: &mut Ui) -> Option<Intent> {
        let rule = self.floating.clip.rule.filter(|&rule| rule != self.rule.without_max_age())?;
        let button =
            ui.button(format!("Switch to its rule, {}", format::quoted(&rule.to_string())));
        button
            .clicked()
            .then(|| Intent::ChangeRule(rule.with_max_age(self.rule.max_age()).unwrap_or(rule)))
    }
}
