//! Writes a file atomically: it is either complete or unchanged. Also finds streams, which cannot
//! be written so, and locks files and puts them aside.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[cfg(not(windows))]
pub use atomic_write_file::AtomicWriteFile;

#[cfg(windows)]
pub use super::windows::replacement::AtomicWriteFile;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The most symbolic links that are followed, as on Linux.
const MAX_LINKS: usize = 40;

/// Refuses a path that [`replace`] could not write, so that a long run does not fail only when it
/// saves.
pub fn check(path: &Path) -> Result<()> {
    let attempt = match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) if is_stream(path) => Ok(()),
        Ok(_) => OpenOptions::new().write(true).open(path).and_then(|_| open(path)?.discard()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::ErrorKind::IsADirectory.into())
        }
        Err(_) => open(path).and_then(AtomicWriteFile::discard),
    };
    attempt.or_else(|error| {
        refuse!("cannot write {}: {error}; choose another path", format::path(path))
    })
}

/// Calls `fill` to write a new file, then renames it over the old one. A stream is written to
/// directly.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let filled = |file: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(1 << 18, file);
        fill(&mut buffered)?;
        Ok(buffered.flush()?)
    };
    let write = || {
        if is_stream(path) {
            return filled(&mut open_stream(path)?);
        }
        let mut file = open(path)?;
        filled(&mut *file)?;
        Ok(file.commit()?)
    };
    write().map_err(|error: Error| Error::writing(path, error))
}

/// A new file that takes the path's place when it is committed. It replaces what a symbolic link
/// points to, not the link.
pub fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    #[cfg(windows)]
    return AtomicWriteFile::open(target(path));
    #[cfg(not(windows))]
    AtomicWriteFile::options().read(true).open(target(path))
}

/// A path, and each that its symbolic links lead to. The last need not exist.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// Where a path's symbolic links end.
pub fn target(path: &Path) -> PathBuf {
    links(path).last().expect("there is the path itself")
}

/// The file descriptor that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let link = links(path).find(|link| {
        link.parent().and_then(|folder| folder.canonicalize().ok()).as_ref() == Some(&descriptors)
    })?;
    link.file_name()?.to_str()?.parse().ok()
}

/// Whether a path is a pipe, a device or a file that the shell has opened, and so must not be
/// replaced or read back.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file()) || descriptor(path).is_some()
}

/// Opens a stream for appending.
pub fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    Ok(match descriptor(path) {
        Some(1) => Box::new(io::stdout()),
        Some(2) => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    })
}

/// Renames a non-empty file to an unused name beside it, such as `run.old.csv`.
pub fn move_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    unused_name(path).map(|aside| fs::rename(target(path), &aside).map(|()| aside)).transpose()
}

/// The same, but copies the file.
pub fn copy_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    unused_name(path).map(|aside| fs::copy(path, &aside).map(|_| aside)).transpose()
}

/// The first of `run.old.csv`, `run.old2.csv` and so on that does not exist. `None` if there is
/// nothing to keep: the path is missing, empty or a stream.
fn unused_name(path: &Path) -> Option<PathBuf> {
    if fs::metadata(path).ok()?.len() == 0 || is_stream(path) {
        return None;
    }
    let path = target(path);
    let name = |number: u32| {
        let mut label = OsString::from("old");
        if number > 1 {
            label.push(number.to_string());
        }
        if let Some(extension) = path.extension() {
            label.push(".");
            label.push(extension);
        }
        path.with_extension(label)
    };
    (1..).map(name).find(|aside| aside.symlink_metadata().is_err())
}

/// The note for a file that was put aside.
pub fn kept_as(path: &Path, aside: &Path) -> String {
    format!("the earlier {} is kept as {}", format::path(path), format::path(aside))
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
