//! The dialogs. One is open at a time, and the world goes on behind it.

use egui::{Context, Grid, Key, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::tasks::{FileAction, PendingClose};
use super::{LifeUi, library, new_world};
use crate::simulation::Setup;
use crate::window::actions::MENUS;

pub enum Dialog {
    New(new_world::NewWorldForm),
    Library(library::LibraryDialog),
    RunFor(String),
    Path { file_action: FileAction, text: String },
    Unsaved(PendingClose),
    Keys,
}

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

impl LifeUi {
    pub(super) fn dialogs(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let (title, mut setup) = (dialog.title(), None);
        let modal = Modal::new(egui::Id::unique(title))
            .frame(egui::Frame::popup(&context.global_style()).inner_margin(18));
        let response = modal.show(context, |ui| {
            ui.heading(title);
            ui.add_space(4.0);
            self.dialog_body(ui, &mut dialog, &mut setup)
        });
        let answer = response.inner.or(response.should_close().then_some(Answer::Cancel));
        match (dialog, answer, setup) {
            (dialog, None, _) => return self.dialog = Some(dialog),
            (_, Some(Answer::Cancel), _) => self.tasks.after_saving = None,
            (_, _, Some(setup)) => self.leave(PendingClose::For(setup.into())),
            (Dialog::RunFor(text), ..) => self.session.step(generations(&text).unwrap_or(0)),
            (Dialog::Path { file_action, text }, ..) => {
                self.attempt(|life_ui| life_ui.use_path(file_action, text.trim().into()))
            }
            (Dialog::Unsaved(close), Some(Answer::No), _) => self.leave_now(close),
            (Dialog::Unsaved(close), ..) => {
                self.tasks.after_saving = Some(close);
                self.ask_for_path(FileAction::Save);
            }
            _ => {}
        }
        context.request_repaint();
    }

    fn dialog_body(
        &self,
        ui: &mut Ui,
        dialog: &mut Dialog,
        setup: &mut Option<Setup>,
    ) -> Option<Answer> {
        match dialog {
            Dialog::New(form) => {
                *setup = form.show(ui, self.session.simulation().backend());
                buttons(ui, "Create", setup.is_some(), None)
            }
            Dialog::Library(library_dialog) => {
                *setup = library_dialog
                    .show(ui, &self.palette())
                    .map(|name| Setup::new().built_in(name));
                if setup.is_some() {
                    Some(Answer::Yes)
                } else {
                    ui.button("Close").clicked().then_some(Answer::Cancel)
                }
            }
            Dialog::RunFor(text) => {
                field(ui, text, "A number of generations");
                buttons(ui, "Run them", generations(text).is_some(), None)
            }
            Dialog::Path { file_action, text } => {
                field(ui, text, file_action.suggestion().1);
                let replaces =
                    *file_action != FileAction::Open && std::path::Path::new(text.trim()).is_file();
                buttons(ui, if replaces { "Replace" } else { "OK" }, !text.trim().is_empty(), None)
            }
            Dialog::Unsaved(_) => {
                ui.label("This world has edits that are in no file.");
                buttons(ui, "Save…", !self.has_a_task(), Some("Discard"))
            }
            Dialog::Keys => {
                keys(ui);
                ui.button("Close").clicked().then_some(Answer::Cancel)
            }
        }
    }
}

impl Dialog {
    fn title(&self) -> &'static str {
        match self {
            Self::New(_) => "New world",
            Self::Library(_) => "Pattern library",
            Self::RunFor(_) => "Run for how many generations?",
            Self::Path { file_action: FileAction::Save, .. } => "Save as",
            Self::Path { file_action: FileAction::Open, .. } => "Open a file",
            Self::Path { .. } => "Export as",
            Self::Unsaved(_) => "Save your edits?",
            Self::Keys => "Mouse and keys",
        }
    }
}

fn generations(text: &str) -> Option<u64> {
    text.trim().replace([',', '_'], "").parse().ok()
}

fn keys(ui: &mut Ui) {
    let room =
        (ui.ctx().content_rect().size() - egui::vec2(80.0, 190.0)).max(egui::Vec2::splat(100.0));
    ui.set_width(room.x.min(740.0));
    ui.label("The wheel and a pinch zoom. The left button uses the chosen tool, and the middle one always pans.");
    ui.add_space(4.0);
    ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y).show(
        ui,
        |ui| {
            ui.horizontal_top(|ui| {
                for column in [[0, 2, 4].as_slice(), &[1], &[3, 5]] {
                    Grid::new(column).spacing([14.0, 4.0]).show(ui, |ui| {
                        for item in column
                            .iter()
                            .flat_map(|&menu| MENUS[menu].items())
                            .filter(|item| !item.keys.is_empty())
                        {
                            ui.label(RichText::new(item.shortcut(ui.ctx())).monospace().strong());
                            ui.label(item.label.trim_end_matches('…'));
                            ui.end_row();
                        }
                    });
                    ui.add_space(20.0);
                }
            });
        },
    );
}
