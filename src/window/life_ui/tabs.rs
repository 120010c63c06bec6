//! Opening, showing and closing tabs. Only the world that is shown runs.

use std::mem;

use egui::{Button, Panel, Ui};

use super::LifeUi;
use super::closing::{CloseTarget, UnsavedChoice};
use super::dialogs::{Dialog, UnsavedDialog};
use super::tab::Tab;
use super::tasks::TaskKind;
use super::widgets::bar_frame;
use crate::session::{SPEEDS, Session};
use crate::window::actions::Action;
use crate::window::worker::{SessionCommand, SessionState, Worker};

impl LifeUi {
    pub(super) fn all_tabs(&mut self) -> impl Iterator<Item = &mut Tab> {
        let (before, after) = self.other_tabs.split_at_mut(self.position);
        before.iter_mut().chain([&mut self.tab]).chain(after)
    }

    /// Shows a world in a new tab, at the same speed, or flat out if that is less. It takes the place
    /// of the default soup, unless that was edited.
    pub(super) fn add_tab(&mut self, session: Session) {
        let (state, notes) = (SessionState::of(&session), session.simulation().notes().to_vec());
        let mut worker =
            Worker::spawn(state, self.host.screen.clone(), self.host.waker.clone(), || Ok(session));
        worker.send(SessionCommand::SetSpeed(self.state().speed.min(SPEEDS.len())));
        let replaces = self.tab.is_the_untouched_soup();
        self.other_tabs.push(Tab::new(worker));
        let position = self.position;
        self.show_tab(self.other_tabs.len());
        if replaces {
            self.other_tabs.remove(position);
            self.position -= 1;
        }
        self.shows_offer &= self.offer.unsaved_work().next().is_some();
        self.tell_notes(&notes);
    }

    /// Shows the tab at this place among all of them.
    pub(super) fn show_tab(&mut self, position: usize) {
        if position != self.position {
            self.tab.worker.send(SessionCommand::Pause);
            let shown = self.other_tabs.remove(position - usize::from(position > self.position));
            self.other_tabs.insert(
                self.position - usize::from(position < self.position),
                mem::replace(&mut self.tab, shown),
            );
            self.position = position;
            self.gesture = None;
            self.message = None;
            // A census is of the world that was shown.
            self.close_census();
        }
    }

    /// Closes the tab or the window, asking first about each world that would lose work.
    pub(super) fn request_close(&mut self, close: CloseTarget) {
        if self.tasks.kind() == Some(TaskKind::Saving) {
            self.tasks.after_saving = Some(close);
            return;
        }
        if close == CloseTarget::Window {
            self.shown_at_quitting.get_or_insert(self.position);
        }
        let needs_asking =
            |tab: &Tab| tab.worker.state.has_unsaved_edits && tab.unsaved_choice.is_none();
        let first_unsaved = self.all_tabs().position(|tab| needs_asking(tab));
        if let Some(position) =
            first_unsaved.filter(|_| close == CloseTarget::Window && !needs_asking(&self.tab))
        {
            self.show_tab(position);
        }
        match close {
            _ if needs_asking(&self.tab) => {
                self.dialog = Some(Dialog::Unsaved(UnsavedDialog { target: close }))
            }
            CloseTarget::Tab if !self.other_tabs.is_empty() => {
                self.tab.worker.send(SessionCommand::Discard);
                self.position = self.position.min(self.other_tabs.len() - 1);
                self.tab = self.other_tabs.remove(self.position);
                self.gesture = None;
                self.message = None;
                self.close_census();
            }
            _ => {
                for tab in
                    self.all_tabs().filter(|tab| tab.unsaved_choice == Some(UnsavedChoice::Discard))
                {
                    tab.worker.send(SessionCommand::Discard);
                }
                self.requests.quit = true;
            }
        }
    }

    pub(super) fn cancel_close(&mut self) {
        self.tasks.after_saving = None;
        self.shown_at_quitting = None;
        self.all_tabs().for_each(|tab| tab.unsaved_choice = None);
    }

    pub(super) fn tab_bar(&mut self, ui: &mut Ui) {
        if self.other_tabs.is_empty() {
            return;
        }
        let names = Vec::from_iter(self.all_tabs().map(|tab| tab.name()));
        Panel::top("tabs").frame(bar_frame(ui).inner_margin(egui::Margin::symmetric(10, 3))).show(
            ui,
            |ui| {
                ui.spacing_mut().button_padding = egui::vec2(8.0, 2.0);
                ui.add_enabled_ui(self.is_enabled(Action::CloseTab), |ui| {
                    ui.horizontal_wrapped(|ui| {
                        let shown = self.position;
                        for (position, name) in names.into_iter().enumerate() {
                            if ui.add(Button::selectable(position == shown, name)).clicked() {
                                self.show_tab(position);
                            }
                            if position == shown
                                && ui
                                    .add(Button::selectable(false, "×"))
                                    .on_hover_text("Close the tab")
                                    .clicked()
                            {
                                return self.request_close(CloseTarget::Tab);
                            }
                        }
                    })
                });
            },
        );
    }
}
