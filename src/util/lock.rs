//! Keeps two processes from writing one file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::util::error::refuse;
use crate::util::{atomic_file, format};
use crate::{Error, Result};

/// A lock on `NAME.lock`. The file itself is not locked, since it may be replaced, and since on
/// Windows no other program could then read it.
pub struct Lock {
    _file: Handle,
    path: PathBuf,
}

impl Lock {
    /// Locks a path. `what` names the file's purpose in the error message.
    pub fn take(claimed: &Path, what: &str) -> Result<Self> {
        let Some(lock) = Self::try_take(claimed)? else {
            refuse!(
                "another process has {} as its {what}; wait for it, or name another file",
                format::path(claimed)
            )
        };
        Ok(lock)
    }

    /// Locks a path, unless it is locked already.
    pub fn try_take(claimed: &Path) -> Result<Option<Self>> {
        let path = atomic_file::target(claimed).with_added_extension("lock");
        let attempt = || -> io::Result<_> {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            let is_free = atomic_file::try_lock(&file)?;
            let file = Handle::from_file(file)?;
            // Its last holder may have removed it in the meantime.
            let is_current = Handle::from_path(&path).is_ok_and(|found| found == file);
            Ok((is_free && is_current).then_some(file))
        };
        let file = attempt().map_err(|error| Error::writing(&path, error))?;
        Ok(file.map(|file| Self { _file: file, path }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
