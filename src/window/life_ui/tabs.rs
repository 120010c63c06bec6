//! The open worlds, and which of them is shown. Only that world runs.

use std::path::Path;

use super::closing::{CloseTarget, UnsavedChoice};
use super::tab::Tab;
use crate::Result;
use crate::session::ClosingSession;
use crate::window::worker::{SessionCommand, SessionState, Worker};

pub struct Tabs {
    /// In the order of the bar. It is never empty.
    all: Vec<Tab>,
    /// The index of the tab that is shown.
    shown: usize,
    /// The tab that was shown when the user asked to quit. Asking about unsaved work shows others.
    shown_at_quitting: Option<usize>,
    /// What is to be closed once the save that is under way has ended.
    pub close_after_saving: Option<CloseTarget>,
}

impl Tabs {
    pub fn new(first: Tab) -> Self {
        Self { all: vec![first], shown: 0, shown_at_quitting: None, close_after_saving: None }
    }

    pub fn shown(&self) -> &Tab {
        &self.all[self.shown]
    }

    pub fn shown_mut(&mut self) -> &mut Tab {
        &mut self.all[self.shown]
    }

    pub fn shown_index(&self) -> usize {
        self.shown
    }

    /// The state of the world that is shown.
    pub fn state(&self) -> &SessionState {
        &self.shown().worker.state
    }

    /// Sends a command to the world that is shown.
    pub fn send(&mut self, command: SessionCommand) {
        self.shown_mut().worker.send(command);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tab> {
        self.all.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Tab> {
        self.all.iter_mut()
    }

    pub fn has_several(&self) -> bool {
        self.all.len() > 1
    }

    /// The index of the tab so many places to the right of the shown tab, going round at the ends.
    pub fn index_beside(&self, places: isize) -> usize {
        (self.shown as isize + places).rem_euclid(self.all.len() as isize) as usize
    }

    /// Pauses the world that was shown, and shows this tab.
    pub fn show(&mut self, index: usize) {
        self.send(SessionCommand::Pause);
        self.shown = index;
    }

    /// Pauses the world that was shown, and shows another in a new tab.
    pub fn add(&mut self, worker: Worker) {
        self.send(SessionCommand::Pause);
        self.all.push(Tab::new(worker));
        self.shown = self.all.len() - 1;
    }

    /// Closes the default soup, unless it is shown or has been edited.
    pub fn close_the_untouched_soup(&mut self) {
        let soup = self.all.iter().position(Tab::is_the_untouched_soup);
        if let Some(index) = soup.filter(|&index| index < self.shown) {
            self.all.remove(index);
            self.shown -= 1;
        }
    }

    /// Tells any other tab that has this file that the shown world has been written over it.
    pub fn take_file_from_others(&mut self, path: &Path) {
        for (index, tab) in self.all.iter_mut().enumerate() {
            if index != self.shown && tab.has_file(path) {
                tab.lose_file();
            }
        }
    }

    /// Closes the shown tab, which must not be the only one, and gives up any unsaved work in it.
    pub fn close_shown(&mut self) {
        self.send(SessionCommand::Discard);
        self.all.remove(self.shown);
        self.shown = self.shown.min(self.all.len() - 1);
    }

    /// Begins to quit, or goes on with that. Returns the next tab that the user must be asked about:
    /// the shown tab, and then the others from the left.
    pub fn next_to_ask_about(&mut self) -> Option<usize> {
        self.shown_at_quitting.get_or_insert(self.shown);
        if self.shown().needs_asking() {
            return Some(self.shown);
        }
        self.all.iter().position(Tab::needs_asking)
    }

    /// Gives up the work that the user has chosen to discard, now that the window is sure to close.
    pub fn discard_chosen_work(&mut self) {
        for tab in &mut self.all {
            if tab.unsaved_choice == Some(UnsavedChoice::Discard) {
                tab.worker.send(SessionCommand::Discard);
            }
        }
    }

    /// Calls off any closing that is under way, and forgets the answers that were given for it.
    pub fn cancel_closing(&mut self) {
        self.close_after_saving = None;
        self.shown_at_quitting = None;
        for tab in &mut self.all {
            tab.unsaved_choice = None;
        }
    }

    /// The sessions to autosave: the one that was shown, and any other with unsaved work. If a last world
    /// `is_still_offered`, the untouched default soup does not take its place.
    pub fn into_sessions(self, is_still_offered: bool) -> Result<Vec<ClosingSession>> {
        let shown = self.shown_at_quitting.unwrap_or(self.shown);
        let mut sessions = Vec::new();
        let mut failure = None;
        for (index, tab) in self.all.into_iter().enumerate() {
            let is_passed_over = is_still_offered && tab.is_the_untouched_soup();
            let is_discarded = tab.unsaved_choice == Some(UnsavedChoice::Discard);
            let was_shown = index == shown && !is_passed_over && !is_discarded;
            match tab.worker.into_session() {
                Ok(session) if was_shown || session.has_unsaved_edits() => {
                    sessions.push(ClosingSession { session, was_shown })
                }
                Ok(_) => {}
                Err(error) => failure = Some(error),
            }
        }
        // The unsaved work is written first, in case there is not time or room for all.
        sessions.sort_by_key(|leaving| !leaving.session.has_unsaved_edits());
        match failure {
            Some(error) if sessions.is_empty() => Err(error),
            _ => Ok(sessions),
        }
    }
}
