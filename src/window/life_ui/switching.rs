//! Adding, showing and closing tabs, and closing the window.

use super::closing::CloseTarget;
use super::dialogs::{Dialog, UnsavedDialog};
use super::state::LifeUi;
use super::tasks::TaskKind;
use crate::session::Session;

impl LifeUi {
    pub(super) fn add_tab(&mut self, session: Session) {
        let notes = session.simulation().notes().to_vec();
        self.tabs.add(self.host.worker_for(session));
        self.forget_the_last_tab();
        self.offer.note_another_world();
        self.banner.tell_notes(&notes);
    }

    pub(super) fn show_tab(&mut self, index: usize) {
        if index != self.tabs.shown_index() {
            self.tabs.show(index);
            self.forget_the_last_tab();
        }
    }

    /// Drops all that belonged to the tab that was shown before.
    fn forget_the_last_tab(&mut self) {
        self.tools.cancel_gesture();
        self.banner.dismiss_message();
        self.gallery.close_census();
        self.task.abandon_waiting_for_a_copy();
    }

    /// Closes the tab or the window, unless there is unsaved work to ask about. Each answer leads back
    /// here, until there is nothing left to ask.
    pub(super) fn close(&mut self, target: CloseTarget) {
        if self.task.kind() == Some(TaskKind::Saving) {
            self.tabs.close_after_saving = Some(target);
            return;
        }
        if target == CloseTarget::Window
            && let Some(index) = self.tabs.next_to_ask_about()
        {
            self.show_tab(index);
        }
        if self.tabs.shown().needs_asking() {
            self.ask(Dialog::Unsaved(UnsavedDialog { target }));
        } else if target == CloseTarget::Tab && self.tabs.has_several() {
            self.tabs.close_shown();
            self.forget_the_last_tab();
        } else {
            self.tabs.discard_chosen_work();
            self.requests.quit = true;
        }
    }
}
