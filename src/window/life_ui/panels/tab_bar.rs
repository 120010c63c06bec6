//! The row of tabs below the top bar. It is shown only while there are several.

use egui::{Button, Margin, Panel, Ui, vec2};

use crate::window::life_ui::closing::CloseTarget;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::tabs::Tabs;
use crate::window::life_ui::widgets::bar_frame;

pub struct TabBar<'a> {
    pub tabs: &'a Tabs,
    /// Whether the shown tab may be left or closed just now.
    pub is_enabled: bool,
}

impl TabBar<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        if !self.tabs.has_several() {
            return None;
        }
        let mut intent = None;
        let frame = bar_frame(ui).inner_margin(Margin::symmetric(10, 3));
        Panel::top("tabs").frame(frame).show(ui, |ui| {
            ui.spacing_mut().button_padding = vec2(8.0, 2.0);
            ui.add_enabled_ui(self.is_enabled, |ui| {
                ui.horizontal_wrapped(|ui| intent = self.buttons(ui));
            });
        });
        intent
    }

    fn buttons(&self, ui: &mut Ui) -> Option<Intent> {
        let mut intent = None;
        for (index, tab) in self.tabs.iter().enumerate() {
            let is_shown = index == self.tabs.shown_index();
            if ui.add(Button::selectable(is_shown, tab.name())).clicked() {
                intent = Some(Intent::ShowTab(index));
            }
            if is_shown {
                let close = ui.add(Button::selectable(false, "×")).on_hover_text("Close the tab");
                if close.clicked() {
                    intent = Some(Intent::Close(CloseTarget::Tab));
                }
            }
        }
        intent
    }
}
