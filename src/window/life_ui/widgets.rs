//! The parts that dialogs share.

use egui::{Key, TextEdit, Ui};

use crate::Error;
use crate::util::remedy::Remedy;

/// Which way a dialog was closed.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    Cancel,
}

/// A dialog's last row. Enter is its first button.
pub fn buttons(ui: &mut Ui, yes: &str, is_ready: bool, no: Option<&str>) -> Option<Answer> {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let entered = is_ready && ui.input(|input| input.key_pressed(Key::Enter));
        let yes = ui.add_enabled(is_ready, egui::Button::new(yes).selected(true)).clicked();
        let no = no.is_some_and(|no| ui.button(no).clicked());
        let answers = [
            (ui.button("Cancel").clicked(), Answer::Cancel),
            (no, Answer::No),
            (yes || entered, Answer::Yes),
        ];
        answers.into_iter().find_map(|(given, answer)| given.then_some(answer))
    });
    row.inner
}

/// A dialog's only field, which has the keyboard.
pub fn field(ui: &mut Ui, text: &mut String, hint: &str) {
    let response = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(380.0));
    focus_first(ui, &response);
}

/// Gives a field the keyboard if nothing has it.
pub fn focus_first(ui: &Ui, field: &egui::Response) {
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
}

/// An error as the window words it.
pub fn error_text(error: Error) -> String {
    let words = |remedy| match remedy {
        Remedy::SmallerWorldOrCpu => {
            "use a smaller size, or start teralife with --engine cpu".into()
        }
        Remedy::RunUntilStable => "select a smaller part of it".into(),
        Remedy::SmallerPicture => "zoom out, or select a smaller part".into(),
        other => other.to_string(),
    };
    error.with_remedy_text(words).to_string()
}
