//! A new file that takes another's place, even while that one is open. A world keeps the file that it
//! came from open, and is often saved over it.

use std::fs::{self, File};
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// It has the methods that we use of the type of this name on other systems.
pub struct AtomicWriteFile {
    /// It is removed when dropped, unless it has been renamed.
    new: NamedTempFile,
    path: PathBuf,
}

/// Calls `create` with unused names beside a path, until it succeeds.
fn beside<F>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<F>,
) -> io::Result<NamedTempFile<F>> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    Builder::new().prefix(".teralife-").make_in(folder, create)
}

impl AtomicWriteFile {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self { new: beside(&path, |name| File::create_new(name))?, path })
    }

    pub fn discard(self) -> io::Result<()> {
        self.new.close()
    }

    pub fn commit(self) -> io::Result<()> {
        self.sync_all()?;
        match fs::rename(&self.new, &self.path) {
            Err(error)
                if error.kind() == io::ErrorKind::PermissionDenied && self.path.is_file() =>
            {
                self.commit_in_two_steps()
            }
            renamed => renamed,
        }
    }

    /// NTFS can replace an open file, but FAT, some network drives and Wine can only rename it.
    fn commit_in_two_steps(self) -> io::Result<()> {
        let mut old = beside(&self.path, |aside| fs::rename(&self.path, aside))?;
        fs::rename(&self.new, &self.path).inspect_err(|_| {
            // If the old file cannot have its name back either, it must at least not be removed.
            old.disable_cleanup(true);
            let _ = fs::rename(&old, &self.path);
        })
    }
}

impl Deref for AtomicWriteFile {
    type Target = File;

    fn deref(&self) -> &File {
        self.new.as_file()
    }
}

impl DerefMut for AtomicWriteFile {
    fn deref_mut(&mut self) -> &mut File {
        self.new.as_file_mut()
    }
}
