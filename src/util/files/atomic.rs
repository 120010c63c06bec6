//! Writes a file atomically: whatever happens, the path has the whole new file or the whole old one.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

#[cfg(unix)]
pub use atomic_write_file::AtomicWriteFile;

use super::links::link_target;
#[cfg(not(unix))]
pub use super::replacement::AtomicWriteFile;
use super::stream::{is_stream, open_stream};
use crate::util::error::{Error, Result, refuse};
use crate::util::format;

/// Saved worlds reach gigabytes, so they are written in far larger pieces than the usual 8 KiB.
const BUFFER_BYTES: usize = 256 << 10;

/// Refuses a path that [`replace`] could not write, so that a long run does not fail only when it
/// saves.
pub fn check_writable(path: &Path) -> Result<()> {
    try_writing(path).or_else(|error| {
        refuse!("cannot write {}: {error}; choose another path", format::path(path))
    })
}

/// Opens all that [`replace`] would, and changes nothing.
fn try_writing(path: &Path) -> io::Result<()> {
    let names_a_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) if is_stream(path) => Ok(()),
        Ok(_) => {
            // A rename could replace a read-only file, but its owner does not want that.
            OpenOptions::new().write(true).open(path)?;
            open_replacement(path)?.discard()
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) if names_a_folder => Err(io::ErrorKind::IsADirectory.into()),
        Err(_) => open_replacement(path)?.discard(),
    }
}

/// Calls `fill` to write a new file, then renames it over the old one. A stream is written to
/// directly.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill_buffered = |file: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, file);
        fill(&mut buffered)?;
        Ok(buffered.flush()?)
    };
    let write = || {
        if is_stream(path) {
            return fill_buffered(&mut open_stream(path)?);
        }
        let mut file = open_replacement(path)?;
        fill_buffered(&mut *file)?;
        Ok(file.commit()?)
    };
    write().map_err(|error: Error| Error::writing(path, error))
}

/// A new file that takes the path's place when it is committed. It replaces what a symbolic link
/// points to, not the link.
pub fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    #[cfg(unix)]
    return AtomicWriteFile::options().read(true).open(link_target(path));
    #[cfg(not(unix))]
    AtomicWriteFile::open(link_target(path))
}
