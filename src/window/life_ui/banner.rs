//! The line at the top of the view: a message, an offer, or advice.

use egui::{Align2, Context, RichText, Ui};

use super::widgets::floating_row;
use super::{LifeUi, Message};
use crate::engine::WorldSpec;
use crate::session::PasteMode;
use crate::util::format;
use crate::window::actions::Toggle;
use crate::window::worker::SessionCommand;

impl LifeUi {
    pub(super) fn banner_panel(&mut self, context: &Context, area: egui::Rect) {
        let (advice, edit_count) = (self.advice(), self.state().edit_count);
        self.message.take_if(|message| message.edit_count.is_some_and(|own| own != edit_count));
        if self.dialog.is_none()
            && (self.message.is_some()
                || self.floating.is_some()
                || self.shows_offer
                || advice.is_some())
        {
            floating_row(context, area, "banner", Align2::CENTER_TOP, |ui| self.banner(ui, advice));
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self.is_shown(Toggle::NeighbourCounts) {
            true if !self.can_show_neighbour_counts() => Some("Zoom in to see the neighbour counts."),
            true => Some("Numbers count live neighbours. A ring marks a birth to come, and a diamond a death."),
            false => self.shows_welcome.then_some("Scroll to zoom, and drag to pan.  Enter runs and pauses.  Try the Patterns, or press ? for all keys."),
        }
    }

    fn banner(&mut self, ui: &mut Ui, advice: Option<&str>) {
        if let Some(Message { text, is_error, .. }) = &self.message {
            let ink =
                if *is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
            ui.label(RichText::new(text).color(ink));
            if ui.button("OK").clicked() {
                self.message = None;
            }
        } else if self.floating.is_some() {
            self.paste_banner(ui);
        } else if self.shows_offer {
            self.offer_banner(ui);
        } else {
            ui.label(advice.unwrap_or_default());
        }
    }

    fn paste_banner(&mut self, ui: &mut Ui) {
        let (Some(floating), world) = (&self.floating, self.state().world) else { return };
        let steps =
            if floating.steps() > 0 { format!(" (+{})", floating.steps()) } else { String::new() };
        ui.label(format!(
            "Click to paste.  < > rotate, x y flip, Space steps it{steps}, Esc cancels."
        ));
        for (mode, name, meaning) in [
            (PasteMode::Or, "Or", "Dead cells leave the world as it is"),
            (PasteMode::Copy, "Copy", "Dead cells are pasted too"),
            (PasteMode::Xor, "Xor", "Where both are alive, the cell dies"),
        ] {
            ui.selectable_value(&mut self.preferences.paste_mode, mode, name)
                .on_hover_text(meaning);
        }
        if let Some(rule) = floating.clip.rule.filter(|&rule| rule != world.rule.without_max_age())
            && ui
                .button(format!("Switch to its rule, {}", format::quoted(&rule.to_string())))
                .clicked()
        {
            let rule = rule.with_max_age(world.rule.max_age()).unwrap_or(rule);
            self.tab.worker.send(SessionCommand::ChangeWorld(WorldSpec { rule, ..world }));
        }
    }
}
