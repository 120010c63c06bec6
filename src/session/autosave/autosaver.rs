//! Where and when a session's unsaved work is written.

use std::time::Duration;

use super::folder::{AutosaveFolder, Slot};
use crate::util::files;
use crate::util::time::Instant;

/// An edit is autosaved no sooner than this after it was made.
const DELAY: Duration = Duration::from_secs(3);
/// It also waits this many times as long as autosaving takes, so that a large world is seldom held up.
const TIME_SHARE: u32 = 50;

#[derive(Default)]
pub struct Autosaver {
    /// `None` if nothing is written while the session runs.
    pub(super) folder: Option<AutosaveFolder>,
    /// `None` until the first autosave, and again once the work is saved or discarded.
    pub(super) slot: Option<Slot>,
    /// When the slot is to be written, if it lacks an edit.
    pub(super) due: Option<Instant>,
    /// How long writing the slot takes.
    pub(super) cost: Duration,
    /// Whether the last attempt to write the slot failed.
    pub(super) has_failed: bool,
}

impl Autosaver {
    /// Makes an autosave due, unless one is already. More edits do not put it off.
    pub fn schedule(&mut self) {
        if self.folder.is_some() {
            self.due.get_or_insert_with(|| Instant::now() + DELAY.max(TIME_SHARE * self.cost));
        }
    }

    /// Deletes the slot. If that fails, its work is only offered once too often.
    pub fn delete(&mut self) {
        self.due = None;
        if let Some(slot) = self.slot.take() {
            let _ = files::remove_file(&slot.path);
        }
    }
}
