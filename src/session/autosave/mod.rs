//! Keeps sessions in the state folder, so that the window or the terminal can continue them.
//!
//! `last.tlife` is the world that was last shown. The next one takes its place, and it then becomes
//! `previous.tlife`, unless it has unsaved work. Such work moves to a *slot*: `last-2.tlife`,
//! `last-3.tlife` and so on. A slot stays until its work is saved or discarded. A session that has
//! a slot locks it, and writes it again soon after each edit.

mod edits;
mod file;
mod folder;
mod history;
mod offer;

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use super::Session;
use crate::Result;
use crate::grid::Cells;
use crate::util::error::{catch_panic, refuse};
use crate::util::files;
use crate::util::time::Instant;
pub use folder::AutosaveFolder;
use folder::Slot;
pub use offer::{Autosaved, Offer};

/// An edit is autosaved after this long, or after `TIME_SHARE` times as long as autosaving takes.
const DELAY: Duration = Duration::from_secs(3);
const TIME_SHARE: u32 = 50;
/// A guess at the bytes that are saved in a second, until an autosave has been timed.
const SAVE_RATE: f64 = 2e8;

/// Where and when a session's unsaved work is written.
#[derive(Default)]
pub(super) struct Autosaver {
    /// `None` if nothing is written while the session runs.
    folder: Option<AutosaveFolder>,
    slot: Option<Slot>,
    /// When the slot is to be written, if it lacks an edit.
    due: Option<Instant>,
    /// How long writing it takes.
    cost: Duration,
    /// Whether the last attempt to write it failed.
    has_failed: bool,
}

impl Autosaver {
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

/// A session that is to be autosaved, as its window or terminal closes.
pub struct Leaving {
    pub session: Session,
    /// Whether it is to be the last world. Any other has unsaved work.
    pub was_shown: bool,
}

impl Session {
    /// From now on, [`Session::autosave_if_due`] writes its edits to this folder.
    pub fn autosave_in(&mut self, folder: AutosaveFolder) {
        let world = self.simulation().world();
        let bytes =
            world.grid().map_or(0, |grid| Cells::bytes_for(grid.size.rect(), grid.rule.layers()));
        self.autosaver.cost = Duration::from_secs_f64(bytes as f64 / SAVE_RATE);
        self.autosaver.folder = Some(folder);
    }

    /// When there will be an edit to autosave. It waits for the end of any rewind.
    pub fn autosave_due(&self) -> Option<Instant> {
        self.autosaver.due.filter(|_| !self.is_seeking())
    }

    pub fn autosave_if_due(&mut self) -> Result<()> {
        let is_due = self.autosave_due().is_some_and(|due| due <= Instant::now());
        if is_due { self.autosave() } else { Ok(()) }
    }

    /// Writes any edits that the slot lacks. After a failure, the next edit brings another attempt.
    pub fn autosave(&mut self) -> Result<()> {
        let is_needed = self.autosaver.due.take().is_some() || self.autosave_has_failed();
        let Some(folder) = self.autosaver.folder.clone().filter(|_| is_needed) else {
            return Ok(());
        };
        let start = Instant::now();
        let written = self.write_slot(&folder);
        self.autosaver.cost = start.elapsed();
        self.autosaver.has_failed = written.is_err();
        match written {
            Err(error) if !error.is_device_failure() => {
                refuse!("the edits could not be autosaved: {error}")
            }
            written => written.map(drop),
        }
    }

    /// Whether it has unsaved edits, and the last attempt to autosave them failed.
    pub fn autosave_has_failed(&self) -> bool {
        self.autosaver.has_failed && self.has_unsaved_edits()
    }

    /// Autosaves a session that is about to end, and returns where. It becomes the last world if
    /// it is the one that was shown.
    pub fn autosave_at_the_end(
        &mut self,
        folder: &AutosaveFolder,
        was_shown: bool,
    ) -> Result<PathBuf> {
        let path = match catch_panic(|| self.write_slot(folder)) {
            // The history has all of the world, and needs no device.
            Err(error) if error.is_device_failure() => {
                self.leave_device()?;
                self.write_slot(folder)?
            }
            written => written?,
        };
        if was_shown { folder.make_last(&path) } else { Ok(path) }
    }

    /// Writes the session to its slot, which it takes first if it has none, and returns the path.
    fn write_slot(&mut self, folder: &AutosaveFolder) -> Result<PathBuf> {
        let slot = match self.autosaver.slot.take() {
            Some(slot) => slot,
            None => folder.new_slot()?,
        };
        let path = self.autosaver.slot.insert(slot).path.clone();
        self.seek_to_the_end()?;
        file::write(self, &path)?;
        Ok(path)
    }
}
