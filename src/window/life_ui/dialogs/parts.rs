//! The fields and buttons that dialogs share.

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Key, ScrollArea, TextEdit, Ui, Vec2, vec2};

use crate::window::life_ui::intent::Intent;

/// A dialog's last row: its main button, any others, and Cancel. Each button has its intent.
pub struct ButtonRow {
    main_label: &'static str,
    /// `None` while the main button is disabled.
    main_intent: Option<Intent>,
    others: Vec<(&'static str, Intent)>,
    takes_enter: bool,
}

impl ButtonRow {
    /// A row whose main button is also pressed by Enter. With no intent, that button is disabled.
    pub fn new(label: &'static str, intent: impl Into<Option<Intent>>) -> Self {
        Self {
            main_label: label,
            main_intent: intent.into(),
            others: Vec::new(),
            takes_enter: true,
        }
    }

    pub fn button(mut self, label: &'static str, intent: Intent) -> Self {
        self.others.push((label, intent));
        self
    }

    /// Makes the main button need a click, for where Enter means something else or must do no harm.
    pub fn ignoring_enter(self) -> Self {
        Self { takes_enter: false, ..self }
    }

    /// Returns the intent of the button that was pressed, if any.
    pub fn show(mut self, ui: &mut Ui) -> Option<Intent> {
        let is_entered = self.takes_enter && ui.input(|input| input.key_pressed(Key::Enter));
        self.others.push(("Cancel", Intent::Cancel));
        ui.add_space(6.0);
        let row = ui.horizontal(|ui| {
            let main = Button::new(self.main_label).selected(true);
            let is_clicked = ui.add_enabled(self.main_intent.is_some(), main).clicked();
            let mut pressed = self.main_intent.filter(|_| is_clicked || is_entered);
            for (label, intent) in self.others {
                if ui.button(label).clicked() {
                    pressed = Some(intent);
                }
            }
            pressed
        });
        row.inner
    }
}

/// A button that closes the dialog with no answer.
pub fn cancel_button(ui: &mut Ui, label: &str) -> Option<Intent> {
    ui.button(label).clicked().then_some(Intent::Cancel)
}

/// A button called Close, at the right end of a row.
pub fn close_at_the_right(ui: &mut Ui) -> Option<Intent> {
    let layout = egui::Layout::right_to_left(egui::Align::Center);
    ui.with_layout(layout, |ui| cancel_button(ui, "Close")).inner
}

/// A dialog's only field, which has the keyboard.
pub fn only_field(ui: &mut Ui, text: &mut String, hint: &str) {
    let response = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(380.0));
    focus_if_first(ui, &response);
}

/// Gives a field the keyboard if nothing has it, and selects its text, so that typing replaces that.
pub fn focus_if_first(ui: &Ui, field: &egui::Response) {
    if ui.memory(|memory| memory.focused().is_some()) {
        return;
    }
    field.request_focus();
    let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
    let all = CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX));
    state.cursor.set_char_range(Some(all));
    state.store(ui.ctx(), field.id);
}

/// The room for a dialog's main part: the window's size, less margins, the title and the buttons.
pub fn room_for_contents(ui: &Ui) -> Vec2 {
    (ui.ctx().content_rect().size() - vec2(70.0, 190.0)).max(Vec2::splat(100.0))
}

/// An area that grows to this height with its contents, and then scrolls.
pub fn scrolling_past(height: f32) -> ScrollArea {
    ScrollArea::vertical().max_height(height).min_scrolled_height(height)
}
