//! The autosaves' names in the state folder, and the locks that let several programs share it.

use std::path::{Path, PathBuf};

use crate::pattern::Source;
use crate::pattern::tlife::{self, TlifeExtras, WorldHeader};
use crate::util::files::{self, Lock};
use crate::util::format;
use crate::{Error, Result};

/// A folder of autosaves. It may not exist yet.
#[derive(Clone, Debug)]
pub struct AutosaveFolder(pub PathBuf);

/// The path of some unsaved work. No other session uses or offers it while this exists.
pub struct Slot {
    pub path: PathBuf,
    _lock: Lock,
}

impl Slot {
    /// Locks a path. `None` if another session has it.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        Ok(Lock::try_take(path)?.map(|lock| Self { path: path.into(), _lock: lock }))
    }
}

impl AutosaveFolder {
    /// The state folder.
    pub fn usual() -> Result<Self> {
        files::state_folder().map(Self)
    }

    /// The file of the world that was last shown.
    pub(super) fn last_path(&self) -> PathBuf {
        self.0.join("last.tlife")
    }

    /// The slots that have a file, the latest first.
    pub(super) fn slot_paths(&self) -> Vec<PathBuf> {
        let is_a_slot = |name: &str| {
            let number = name.strip_prefix("last-").and_then(|rest| rest.strip_suffix(".tlife"));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let Ok(entries) = files::read_dir(&self.0) else { return Vec::new() };
        let mut slots: Vec<_> = entries
            .filter_map(|entry| entry.ok())
            .filter(|entry| entry.file_name().to_str().is_some_and(is_a_slot))
            .collect();
        slots.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
        slots.iter().rev().map(files::DirEntry::path).collect()
    }

    /// The first slot that has no file.
    pub(super) fn new_slot(&self) -> Result<Slot> {
        files::create_dir_all(&self.0).map_err(|error| {
            Error::from(error).while_doing(format!("making {}", format::path(&self.0)))
        })?;
        for number in 2.. {
            let path = self.0.join(format!("last-{number}.tlife"));
            // The lock comes first, so that no other program can make the file in between.
            if let Some(slot) = Slot::take(&path)?
                && !path.exists()
            {
                return Ok(slot);
            }
        }
        unreachable!("there are fewer slots than numbers")
    }

    /// Moves the last world or the previous one to a slot. The caller holds the last world's lock.
    pub(super) fn move_to_a_slot(&self, path: &Path) -> Result<Slot> {
        let slot = self.new_slot()?;
        rename(path, &slot.path)?;
        Ok(slot)
    }

    /// Makes a slot's file the last world, and returns where it then is. It stays in its slot if
    /// another program is changing the last world just now.
    pub(super) fn make_last(&self, path: &Path) -> Result<PathBuf> {
        let Some(last) = Slot::take(&self.last_path())? else { return Ok(path.into()) };
        let previous = self.0.join("previous.tlife");
        for earlier in [&previous, &last.path].into_iter().filter(|path| path.exists()) {
            // A file that cannot be read may be a newer teralife's, with work in it.
            if header_of(earlier).map_or(true, |(_, extras)| may_have_unsaved_work(&extras)) {
                self.move_to_a_slot(earlier)?;
            }
        }
        if last.path.exists() {
            rename(&last.path, &previous)?;
        }
        rename(path, &last.path)?;
        Ok(last.path)
    }
}

pub(super) fn header_of(path: &Path) -> Result<(WorldHeader, TlifeExtras)> {
    tlife::read_header(&Source::file(path)?)
}

/// An autosave that is a plain `.tlife` file, such as one of version 0.1, does not say, and so may.
pub(super) fn may_have_unsaved_work(extras: &TlifeExtras) -> bool {
    extras.autosave.as_ref().is_none_or(|autosave| autosave.is_unsaved)
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    files::rename(from, to).map_err(|error| Error::writing(to, error))
}
