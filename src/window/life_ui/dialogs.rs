//! Shows the open dialog, and acts on its answer. One is open at a time, and the world goes on behind it.

use egui::{Context, Grid, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::LifeUi;
use super::dialog::Dialog;
use super::question::{Question, Reply};
use super::tab::Closing;
use super::tasks::{Destination, FileAction, PendingClose};
use super::thumbnails::PatternName;
use super::widgets::{Answer, buttons, buttons_to_click, field, focus_first};
use crate::Result;
use crate::engine::WorldSpec;
use crate::pattern::Metadata;
use crate::session::{Clip, Meant};
use crate::simulation::Setup;
use crate::util::count::JsonCount;
use crate::util::format;
use crate::window::actions::{self, Tool};
use crate::window::worker::SessionCommand;

impl LifeUi {
    pub(super) fn dialogs(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let title = dialog.title();
        let modal = Modal::new(egui::Id::unique(title))
            .frame(egui::Frame::popup(&context.global_style()).inner_margin(16));
        let response = modal.show(context, |ui| {
            ui.heading(title);
            ui.add_space(4.0);
            self.dialog_body(ui, &mut dialog)
        });
        // A stray click must not discard typed comments.
        let is_stray = matches!(dialog, Dialog::Info(_)) && response.backdrop_response.clicked();
        match response.inner.or((response.should_close() && !is_stray).then_some(Answer::Cancel)) {
            None => {
                self.dialog = Some(dialog);
                return;
            }
            Some(answer) => self.attempt(|life_ui| life_ui.use_answer(dialog, answer)),
        }
        context.request_repaint();
    }

    fn dialog_body(&self, ui: &mut Ui, dialog: &mut Dialog) -> Option<Answer> {
        let close = |ui: &mut Ui, label| ui.button(label).clicked().then_some(Answer::Cancel);
        match dialog {
            Dialog::World(form) => {
                let height = (ui.ctx().content_rect().height() - 140.0).max(60.0);
                ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, |ui| form.show(ui, &self.host.selector));
                buttons(
                    ui,
                    if form.is_for_a_new_world() { "Create" } else { "Change" },
                    form.chosen.is_some(),
                    &[],
                )
            }
            Dialog::Browser(browser) => browser.show(ui),
            Dialog::Wall(wall) => wall.show(ui),
            Dialog::Members(archive, names) => {
                let mut chosen = None;
                ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                    for name in names.iter() {
                        if ui.selectable_label(false, format::printable(name)).clicked() {
                            chosen = Some(name);
                        }
                    }
                });
                // The answer is the archive's path, with the member's name added to it.
                if let Some(name) = chosen {
                    archive.push(name);
                }
                let cancel = close(ui, "Cancel");
                if chosen.is_some() { Some(Answer::Yes) } else { cancel }
            }
            Dialog::Question(question, text) => {
                let (hint, yes) = question.hint_and_button();
                if let Question::Path(FileAction::Save(meant)) = question
                    && let Some(why) = self.why_not_the_own_file(*meant)
                {
                    ui.add(egui::Label::new(RichText::new(why).weak()).wrap());
                }
                field(ui, text, hint);
                let reply = question.read(text);
                let yes = match reply {
                    Some(Reply::Cell(_)) => "Go to the cell",
                    Some(Reply::Generation(_)) => "Go to the generation",
                    _ => yes,
                };
                buttons(ui, yes, reply.is_some(), &[])
            }
            Dialog::Info(fields) => {
                if let Some(path) = self.tab.file() {
                    ui.weak(format::path(path));
                }
                let last_row = if info_fields(ui, fields) { buttons_to_click } else { buttons };
                last_row(ui, "OK", true, &[])
            }
            Dialog::Replace(_, path) => {
                let why = if self.tab.has_file(path) {
                    "has changed since this world was opened from it"
                } else if self.other_tabs.iter().any(|tab| tab.has_file(path)) {
                    "is open in another tab"
                } else {
                    "exists already"
                };
                ui.label(format!("{} {why}.", format::path(path)));
                buttons_to_click(ui, "Replace", true, &[("Choose another name", Answer::No)])
            }
            Dialog::Generation(_) => {
                let (design, present) =
                    (self.state().design.short(), self.state().generation.short());
                let when = if self.state().has_unsaved_edits {
                    "last edited"
                } else {
                    "opened or last saved"
                };
                ui.label(format!("The design is generation {design}: the world as it was {when}."));
                ui.label(format!("The world is now at generation {present}."));
                buttons(ui, "Save the design", true, &[("Save the present generation", Answer::No)])
            }
            Dialog::Unsaved(close) => {
                let name = self.tab.name();
                ui.label(format!("{} has work that is in no file.", name.trim_end_matches('*')));
                let can_be_kept = *close == PendingClose::Quit;
                if can_be_kept && self.state().autosave_has_failed {
                    ui.colored_label(
                        ui.visuals().error_fg_color,
                        "It could not be autosaved, so it will be lost unless you save it.",
                    );
                } else if can_be_kept {
                    ui.weak(
                        "Unless you discard it, it is autosaved, and offered at the next start.",
                    );
                }
                let others = [("Don't save", Answer::No), ("Discard it", Answer::Discard)];
                let others = if can_be_kept { &others[..] } else { &others[1..] };
                let save = if self.tab.file().is_some() { "Save" } else { "Save…" };
                buttons(ui, save, self.tasks.kind().is_none(), others)
            }
            Dialog::DiscardOffer => {
                ScrollArea::vertical().max_height(room(ui).y).show(ui, |ui| {
                    for world in self.offer.unsaved_work() {
                        ui.label(world.to_string());
                    }
                });
                ui.weak("This cannot be undone.");
                buttons_to_click(ui, "Discard", true, &[])
            }
            Dialog::Keys => {
                keys(ui);
                close(ui, "Close")
            }
        }
    }

    fn use_answer(&mut self, dialog: Dialog, answer: Answer) -> Result<()> {
        match (dialog, answer) {
            (_, Answer::Cancel) | (Dialog::Keys, _) => self.cancel_close(),
            (Dialog::World(form), _) => match (form.is_for_a_new_world(), form.chosen) {
                (true, Some((setup, _))) => {
                    if setup.fill.is_none() {
                        self.tool = Tool::Draw;
                    }
                    self.load(setup)
                }
                (false, Some((_, world))) => {
                    self.tab.worker.send(SessionCommand::ChangeWorld(world))
                }
                (_, None) => {}
            },
            (Dialog::Browser(browser), _) => match browser.chosen.clone() {
                Some(name) if browser.stamps() => {
                    self.float(Clip::read(name.source()?, self.state().world.rule)?)
                }
                Some(PatternName::File(path)) => self.open(path),
                Some(PatternName::BuiltIn(name)) => self.load(Setup::new().built_in(name)),
                None => {}
            },
            (Dialog::Wall(wall), _) => {
                if let Some(rule) = wall.chosen {
                    let world = WorldSpec { rule, ..self.state().world };
                    self.tab.worker.send(SessionCommand::ChangeWorld(world));
                }
            }
            (Dialog::Members(member, _), _) => self.open(member),
            (Dialog::Question(question, text), _) => {
                if let Some(reply) = question.read(&text) {
                    self.use_reply(reply)?;
                }
            }
            (Dialog::Info([name, author, comments]), _) => {
                let metadata = Metadata::from_fields(&name, &author, &comments);
                if metadata != *self.state().metadata || self.state().metadata.has_stale_credit() {
                    self.tab.worker.send(SessionCommand::SetMetadata(metadata.into()));
                }
            }
            (Dialog::Replace(file_action, path), Answer::Yes) => {
                self.use_path(file_action, path)?
            }
            (Dialog::Replace(file_action, path), _) => self.ask_for_typed_path(file_action, &path),
            (Dialog::Generation(destination), Answer::Yes) => {
                self.save_generation(destination, Meant::Design)?
            }
            (Dialog::Generation(own @ Destination::OwnFile), _) => {
                self.save_generation(own, Meant::Present)?
            }
            (Dialog::Generation(another), _) => self.save_generation(another, Meant::Snapshot)?,
            (Dialog::Unsaved(close), Answer::Yes) => {
                self.tasks.after_saving = Some(close);
                self.save(Destination::OwnFile)?
            }
            (Dialog::Unsaved(close), answer) => {
                self.tab.closing =
                    if answer == Answer::Discard { Closing::Discarded } else { Closing::Kept };
                self.request_close(close)
            }
            (Dialog::DiscardOffer, _) => self.discard_unsaved_work()?,
        }
        Ok(())
    }

    fn use_reply(&mut self, reply: Reply) -> Result<()> {
        match reply {
            Reply::RunFor(generations) => self.tab.worker.send(SessionCommand::Step(generations)),
            Reply::Generation(generation) => self.tab.worker.send(SessionCommand::GoTo(generation)),
            Reply::Step(step) => self.preferences.step = JsonCount(step),
            Reply::Cell(cell) => {
                self.preferences.stop_following();
                self.tab.main.camera.centre_on(cell);
            }
            Reply::Path(file_action, path)
                if file_action != FileAction::Open
                    && path.is_file()
                    && !self
                        .state()
                        .file
                        .as_ref()
                        .is_some_and(|own| own.is(&path) && !own.has_changed()) =>
            {
                self.dialog = Some(Dialog::Replace(file_action, path))
            }
            Reply::Path(file_action, path) => self.use_path(file_action, path)?,
        }
        Ok(())
    }
}

/// The room for a dialog's main part.
fn room(ui: &Ui) -> egui::Vec2 {
    (ui.ctx().content_rect().size() - egui::vec2(70.0, 190.0)).max(egui::Vec2::splat(100.0))
}

/// Says whether the comments have the keyboard.
fn info_fields(ui: &mut Ui, [name, author, comments]: &mut [String; 3]) -> bool {
    let room = (room(ui) - egui::vec2(0.0, 50.0)).min(egui::vec2(620.0, 360.0));
    ui.set_width(room.x);
    Grid::new("info").num_columns(2).show(ui, |ui| {
        for (label, text) in [("Name", name), ("Author", author)] {
            let label = ui.label(label);
            let field = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY));
            focus_first(ui, &field.labelled_by(label.id));
            ui.end_row();
        }
    });
    ScrollArea::vertical()
        .max_height(room.y)
        .min_scrolled_height(room.y)
        .show(ui, |ui| {
            ui.add(
                TextEdit::multiline(comments)
                    .hint_text("Comments")
                    .font(egui::TextStyle::Monospace)
                    .desired_width(room.x)
                    .desired_rows(8),
            )
            .has_focus()
        })
        .inner
}

fn keys(ui: &mut Ui) {
    const COLUMN: f32 = 280.0;
    let room = room(ui);
    let columns = ((room.x / COLUMN) as usize).clamp(1, 3);
    ui.set_width(columns as f32 * COLUMN);
    ui.label("The wheel zooms. The left button uses the chosen tool, and the middle one pans. Drag a selection to move it. Shift and a click pastes again.");
    let items = Vec::from_iter(actions::items().filter(|item| !item.keys.is_empty()));
    ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        ui.columns(columns, |uis| {
            for (ui, items) in uis.iter_mut().zip(items.chunks(items.len().div_ceil(columns))) {
                Grid::new(items[0].label).spacing([10.0, 4.0]).show(ui, |ui| {
                    for item in items {
                        ui.label(RichText::new(item.shortcut(ui.ctx())).strong());
                        ui.label(item.label.trim_end_matches('…'));
                        ui.end_row();
                    }
                });
            }
        });
    });
}
