//! A session's methods for autosaving it, while it runs and as it ends.

use std::path::PathBuf;
use std::time::Duration;

use super::file;
use super::folder::AutosaveFolder;
use crate::Result;
use crate::grid::Cells;
use crate::session::state::Session;
use crate::util::error::{catch_panic, refuse};
use crate::util::time::Instant;

/// A guess at the bytes that are saved in a second, until an autosave has been timed.
const SAVE_RATE: f64 = 2e8;

/// A session that is to be autosaved, as its window or terminal closes.
pub struct ClosingSession {
    pub session: Session,
    /// Whether it was the one on the screen, and so is to be the last world. A session that was not is
    /// autosaved only because it has unsaved work.
    pub was_shown: bool,
}

impl Session {
    /// From now on, [`Session::autosave_if_due`] writes the session's edits to this folder.
    pub fn autosave_in(&mut self, folder: AutosaveFolder) {
        let world = self.simulation().world();
        let bytes =
            world.grid().map_or(0, |grid| Cells::bytes_for(grid.size.rect(), grid.rule.layers()));
        self.autosaver.cost = Duration::from_secs_f64(bytes as f64 / SAVE_RATE);
        self.autosaver.folder = Some(folder);
    }

    /// When an edit is due to be autosaved. None is due until any rewind has ended.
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
        if !is_needed {
            return Ok(());
        }
        let Some(folder) = self.autosaver.folder.clone() else { return Ok(()) };
        let began = Instant::now();
        let written = self.write_slot(&folder);
        self.autosaver.cost = began.elapsed();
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
            // The timeline can make the world again with no device.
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
