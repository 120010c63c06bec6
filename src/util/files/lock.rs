//! Keeps two processes from writing one file.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::links::link_target;
use crate::util::error::{Error, Result, refuse};
use crate::util::format;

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
        let path = link_target(claimed).with_added_extension("lock");
        let attempt = || -> io::Result<_> {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            let is_free = try_lock(&file)?;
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

/// Locks a file against other processes, and says whether it could. Windows needs it to be open for
/// reading or writing, not just appending. On a file system without locks, it returns true.
pub fn try_lock(file: &File) -> io::Result<bool> {
    /// What Linux gives on NFS with no lock daemon.
    const ENOLCK: i32 = 37;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error))
            if error.kind() != io::ErrorKind::Unsupported
                && !(cfg!(target_os = "linux") && error.raw_os_error() == Some(ENOLCK)) =>
        {
            Err(error)
        }
        _ => Ok(true),
    }
}
