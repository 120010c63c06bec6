//! The dialogs. One is open at a time, and the world goes on behind it.

use egui::{Context, Grid, Modal, RichText, ScrollArea, Ui};

use super::LifeUi;
use super::dialog::Dialog;
use super::tasks::{FileAction, PendingClose};
use super::widgets::{Answer, buttons, field};
use crate::Count;
use crate::simulation::Setup;
use crate::window::actions::MENUS;
use crate::window::worker::Command;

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
            (Dialog::RunFor(text), ..) => {
                self.worker.send(Command::Step(generations_in(&text).unwrap_or_default()))
            }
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
                *setup = form.show(ui, &self.host.selector);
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
            Dialog::Members(archive, names) => {
                egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                    for name in names {
                        if ui
                            .selectable_label(false, crate::util::format::printable(name))
                            .clicked()
                        {
                            *setup = Some(Setup::new().pattern(archive.join(name)));
                        }
                    }
                });
                if setup.is_some() {
                    Some(Answer::Yes)
                } else {
                    ui.button("Cancel").clicked().then_some(Answer::Cancel)
                }
            }
            Dialog::RunFor(text) => {
                field(ui, text, "1000, or another number such as 2^70");
                buttons(ui, "Run them", generations_in(text).is_some(), None)
            }
            Dialog::Path { file_action, text } => {
                field(ui, text, file_action.suggestion().1);
                let replaces =
                    *file_action != FileAction::Open && std::path::Path::new(text.trim()).is_file();
                buttons(ui, if replaces { "Replace" } else { "OK" }, !text.trim().is_empty(), None)
            }
            Dialog::Unsaved(_) => {
                ui.label("This world has edits that are in no file.");
                buttons(ui, "Save…", self.tasks.kind().is_none(), Some("Discard"))
            }
            Dialog::Keys => {
                keys(ui);
                ui.button("Close").clicked().then_some(Answer::Cancel)
            }
        }
    }
}

fn generations_in(text: &str) -> Option<Count> {
    if text.trim().is_empty() { Some(1000.into()) } else { text.trim().parse().ok() }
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
