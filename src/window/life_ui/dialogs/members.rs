//! The dialog that asks which of an archive's patterns to open.

use std::path::PathBuf;

use egui::{ScrollArea, Ui};

use super::parts::cancel_button;
use crate::util::format;
use crate::window::life_ui::intent::Intent;

pub struct MembersDialog {
    pub archive: PathBuf,
    /// The names of the patterns in the archive.
    pub members: Vec<String>,
}

impl MembersDialog {
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        let mut chosen = None;
        ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for name in &self.members {
                if ui.selectable_label(false, format::printable(name)).clicked() {
                    // A member is opened as if the archive were a folder.
                    chosen = Some(Intent::Open(self.archive.join(name)));
                }
            }
        });
        let cancel = cancel_button(ui, "Cancel");
        chosen.or(cancel)
    }
}
