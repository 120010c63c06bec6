//! The folder of boards: a `.tlife` file for each visitor, under `new/` until they first come back.

use std::fs::{self, DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::secret::Secret;
use crate::Result;

use crate::util::error::refuse;
use crate::util::{files, format};

/// The subfolder for the boards of visitors who have made only one request.
const NEW_VISITORS: &str = "new";

pub struct BoardStore {
    pub folder: PathBuf,
    /// Keeps other servers out.
    _lock: File,
}

/// A board that was found in the store.
pub struct StoredBoard {
    pub visitor: Secret,
    pub has_returned: bool,
    pub modified: SystemTime,
    pub bytes: u64,
}

impl BoardStore {
    /// Opens the folder that is named, or else the first in the state folder that no server has locked.
    pub fn open(named: Option<PathBuf>) -> Result<Self> {
        let Some(folder) = named else { return Self::open_first_free() };
        let Some(store) = Self::claim(&folder)? else {
            refuse!("another server is using {}; choose another --boards", format::path(&folder))
        };
        Ok(store)
    }

    /// Tries `boards`, `boards-2`, `boards-3` and so on.
    fn open_first_free() -> Result<Self> {
        let state = files::state_folder()?;
        for number in 1.. {
            let name = if number == 1 { "boards".into() } else { format!("boards-{number}") };
            if let Some(store) = Self::claim(&state.join(name))? {
                return Ok(store);
            }
        }
        unreachable!("there are fewer servers than numbers")
    }

    /// Returns `None` if another server has the folder.
    fn claim(folder: &Path) -> Result<Option<Self>> {
        match create_and_lock(folder) {
            Ok(lock) => Ok(lock.map(|lock| Self { folder: folder.into(), _lock: lock })),
            Err(error) => refuse!(
                "cannot keep boards in {}: {error}; choose a folder with --boards",
                format::path(folder)
            ),
        }
    }

    fn subfolder(&self, has_returned: bool) -> PathBuf {
        if has_returned { self.folder.clone() } else { self.folder.join(NEW_VISITORS) }
    }

    pub fn path(&self, visitor: Secret, has_returned: bool) -> PathBuf {
        self.subfolder(has_returned).join(format!("{visitor}.tlife"))
    }

    /// Deletes a visitor's file from whichever subfolder has it, if either does.
    pub fn delete(&self, visitor: Secret) {
        for has_returned in [false, true] {
            let _ = fs::remove_file(self.path(visitor, has_returned));
        }
    }

    /// Finds every board. It also removes any temporary files that a killed server has left.
    pub fn list(&self) -> Result<Vec<StoredBoard>> {
        let mut boards = Vec::new();
        for has_returned in [false, true] {
            for entry in fs::read_dir(self.subfolder(has_returned))? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if let Some(visitor) = name.strip_suffix(".tlife").and_then(Secret::parse) {
                    let file = entry.metadata()?;
                    let modified = file.modified()?;
                    boards.push(StoredBoard { visitor, has_returned, modified, bytes: file.len() });
                } else if is_a_temporary_board(&name) {
                    fs::remove_file(entry.path())?;
                }
            }
        }
        Ok(boards)
    }
}

/// Makes the folder if need be. Returns its lock file, or `None` if another server holds the lock.
fn create_and_lock(folder: &Path) -> Result<Option<File>> {
    let mut builder = DirBuilder::new();
    // Only the owner may list the folder, since a file's name is its visitor's cookie.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder.join(NEW_VISITORS))?;
    let lock =
        File::options().write(true).create(true).truncate(false).open(folder.join("lock"))?;
    Ok(files::try_lock(&lock)?.then_some(lock))
}

/// Whether a name is `.VISITOR.tlife.SUFFIX`, which is what a board is called while it is written.
fn is_a_temporary_board(name: &str) -> bool {
    let parts = name.strip_prefix('.').and_then(|name| name.split_once(".tlife."));
    parts.is_some_and(|(visitor, _)| Secret::parse(visitor).is_some())
}
