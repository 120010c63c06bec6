//! The dialogs that ask before work is saved, replaced or lost.

use std::path::PathBuf;

use egui::{ScrollArea, Ui};

use super::parts::{ButtonRow, room_for_contents};
use crate::session::GenerationToSave;
use crate::util::format;
use crate::window::life_ui::closing::{CloseTarget, UnsavedChoice};
use crate::window::life_ui::file_action::{FileAction, SaveDestination};
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::tab::Tab;
use crate::window::worker::SessionState;

/// Asks whether to write over a file.
pub struct ReplaceDialog {
    pub action: FileAction,
    pub path: PathBuf,
    pub reason: ReplaceReason,
}

/// Why a file is not simply written over.
#[derive(Clone, Copy)]
pub enum ReplaceReason {
    /// It is the world's own file, but something else has written to it.
    ChangedOutside,
    OpenInAnotherTab,
    Exists,
}

impl ReplaceDialog {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        let why = match self.reason {
            ReplaceReason::ChangedOutside => "has changed since this world was opened from it",
            ReplaceReason::OpenInAnotherTab => "is open in another tab",
            ReplaceReason::Exists => "exists already",
        };
        ui.label(format!("{} {why}.", format::path(&self.path)));
        ButtonRow::new("Replace", Intent::UsePath(self.action.clone(), self.path.clone()))
            .button(
                "Choose another name",
                Intent::AskForTypedPath(self.action.clone(), self.path.clone()),
            )
            .ignoring_enter()
            .show(ui)
    }
}

/// Asks which generation to save, when the world has been stepped away from its design.
pub struct GenerationDialog {
    pub destination: SaveDestination,
}

impl GenerationDialog {
    pub fn show(&self, ui: &mut Ui, state: &SessionState) -> Option<Intent> {
        let design = state.design.short();
        let when = if state.has_unsaved_edits { "last edited" } else { "opened or last saved" };
        ui.label(format!("The design is generation {design}: the world as it was {when}."));
        ui.label(format!("The world is now at generation {}.", state.generation.short()));
        // In the world's own file the present generation becomes the design. Elsewhere it is only a copy.
        let present = match self.destination {
            SaveDestination::OwnFile => GenerationToSave::Present,
            SaveDestination::AnotherFile => GenerationToSave::Snapshot,
        };
        ButtonRow::new("Save the design", Intent::Save(self.destination, GenerationToSave::Design))
            .button("Save the present generation", Intent::Save(self.destination, present))
            .show(ui)
    }
}

/// Asks what is to become of the shown tab's unsaved work, as that tab or the window closes.
pub struct UnsavedDialog {
    pub target: CloseTarget,
}

impl UnsavedDialog {
    /// Nothing can be saved while there is another task.
    pub fn show(&self, ui: &mut Ui, tab: &Tab, has_task: bool) -> Option<Intent> {
        ui.label(format!("{} has work that is in no file.", tab.plain_name()));
        let save_label = if tab.file().is_some() { "Save" } else { "Save…" };
        let save = (!has_task).then_some(Intent::SaveAndClose(self.target));
        let mut buttons = ButtonRow::new(save_label, save);
        // Only the tabs that are still open when the window closes are autosaved.
        if self.target == CloseTarget::Window {
            if tab.worker.state.autosave_has_failed {
                let warning = "It could not be autosaved, so it will be lost unless you save it.";
                ui.colored_label(ui.visuals().error_fg_color, warning);
            } else {
                ui.weak("Unless you discard it, it is autosaved, and offered at the next start.");
            }
            buttons = buttons
                .button("Don't save", Intent::CloseUnsaved(self.target, UnsavedChoice::Keep));
        }
        buttons
            .button("Discard it", Intent::CloseUnsaved(self.target, UnsavedChoice::Discard))
            .show(ui)
    }
}

/// Asks whether to delete the unsaved work that earlier runs of the program have kept.
pub struct DiscardOfferDialog {
    /// A line about each world that would be deleted.
    pub worlds: Vec<String>,
}

impl DiscardOfferDialog {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        ScrollArea::vertical().max_height(room_for_contents(ui).y).show(ui, |ui| {
            for world in &self.worlds {
                ui.label(world);
            }
        });
        ui.weak("This cannot be undone.");
        ButtonRow::new("Discard", Intent::DiscardOffer).ignoring_enter().show(ui)
    }
}
