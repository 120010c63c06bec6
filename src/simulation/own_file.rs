//! The file that a world came from, or was last saved in.

use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::format;
use crate::util::time::FileTime;

/// A world's own file. An autosave stores these fields, by these names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnFile {
    /// The absolute path. A member of an archive is named as if the archive were a folder.
    pub path: PathBuf,
    /// When the file had last been modified, as it was opened or saved.
    modified: Option<FileTime>,
}

impl OwnFile {
    /// The file as it is now.
    pub fn at(path: &Path) -> Self {
        Self {
            path: path::absolute(path).unwrap_or_else(|_| path.into()),
            modified: modified(path),
        }
    }

    /// The file that a pattern's name means, unless it is a built-in pattern, a pipe or the like.
    pub fn named(name: &Path) -> Option<Self> {
        name.ancestors().any(Path::is_file).then(|| Self::at(name))
    }

    /// Whether a path leads to this file, by any link.
    pub fn is(&self, path: &Path) -> bool {
        // Opening a pipe to compare it would wait for its other end.
        path.is_file() && files::is_same_file(&self.path, path).unwrap_or(false)
    }

    /// Whether the file has been written since it was opened or saved.
    pub fn has_changed(&self) -> bool {
        modified(&self.path).is_some_and(|now| Some(now) != self.modified)
    }

    /// Refuses an export to `path` if that is this file. `losses` says what the export does not hold.
    pub fn check_export(&self, path: &Path, losses: &str) -> Result<()> {
        if self.is(path) {
            refuse!(
                "{losses}. So it cannot replace {}, which the world came from; \
                 choose another name, or save as .tlife",
                format::path(path)
            );
        }
        Ok(())
    }

    /// Refuses a picture at `path` if that is this file.
    pub fn check_picture(&self, path: &Path) -> Result<()> {
        self.check_export(path, "a picture does not hold all of a world")
    }
}

fn modified(path: &Path) -> Option<FileTime> {
    path.metadata().ok()?.modified().ok()
}
