//! The folder of boards: a `.tlife` file for each visitor, under `new/` until they first come back.

use std::fs::{self, DirBuilder, File, Metadata};
use std::path::{Path, PathBuf};

use super::auth::Secret;
use crate::util::error::refuse;
use crate::util::files::state_folder;
use crate::util::{files, format};
use crate::{Error, Result};

pub struct BoardStore {
    pub folder: PathBuf,
    /// Keeps other servers out.
    _lock: File,
}

impl BoardStore {
    /// The folder that is named, or else the first in the state folder that no server has locked.
    pub fn open(named: Option<PathBuf>) -> Result<Self> {
        if let Some(folder) = named {
            let Some(store) = Self::claim(&folder)? else {
                refuse!(
                    "another server is using {}; choose another --boards",
                    format::path(&folder)
                )
            };
            return Ok(store);
        }
        let state = state_folder()?;
        let mut name = "boards".to_owned();
        for number in 2.. {
            if let Some(store) = Self::claim(&state.join(name))? {
                return Ok(store);
            }
            name = format!("boards-{number}");
        }
        unreachable!("there are fewer servers than numbers")
    }

    fn claim(folder: &Path) -> Result<Option<Self>> {
        let claim = || {
            let mut builder = DirBuilder::new();
            // A file's name is its visitor's cookie.
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder.join("new"))?;
            let lock = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(folder.join("lock"))?;
            Ok(files::try_lock(&lock)?.then(|| Self { folder: folder.into(), _lock: lock }))
        };
        claim().or_else(|error: Error| {
            refuse!(
                "cannot keep boards in {}: {error}; choose a folder with --boards",
                format::path(folder)
            )
        })
    }

    pub fn path(&self, visitor: Secret, has_returned: bool) -> PathBuf {
        self.folder.join(if has_returned { "" } else { "new" }).join(format!("{visitor}.tlife"))
    }

    /// Each board's visitor, whether they have come back, and its file's metadata.
    /// Temporary files left by a killed server are removed.
    pub fn list(&self) -> Result<Vec<(Secret, bool, Metadata)>> {
        let mut boards = Vec::new();
        for (part, has_returned) in [("new", false), ("", true)] {
            for entry in fs::read_dir(self.folder.join(part))? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                let temporary = name.strip_prefix('.').and_then(|name| name.split_once(".tlife."));
                if let Some(visitor) = name.strip_suffix(".tlife").and_then(Secret::parse) {
                    boards.push((visitor, has_returned, entry.metadata()?));
                } else if temporary.is_some_and(|(stem, _)| Secret::parse(stem).is_some()) {
                    fs::remove_file(entry.path())?;
                }
            }
        }
        Ok(boards)
    }
}
