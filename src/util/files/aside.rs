//! Keeps a file that is about to be overwritten, under a name such as `run.old.csv`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::links::link_target;
use super::stream::is_stream;
use crate::util::format;

/// Renames a file to an unused name beside it, and returns that name. It returns `None` if there is
/// nothing to keep.
pub fn move_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    let Some(aside) = unused_name(path) else { return Ok(None) };
    fs::rename(link_target(path), &aside)?;
    Ok(Some(aside))
}

/// Copies a file to an unused name beside it, and returns that name. It returns `None` if there is
/// nothing to keep.
pub fn copy_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    let Some(aside) = unused_name(path) else { return Ok(None) };
    fs::copy(path, &aside)?;
    Ok(Some(aside))
}

/// The first of `run.old.csv`, `run.old2.csv` and so on that does not exist. `None` if there is
/// nothing to keep: the path is missing, empty or a stream.
fn unused_name(path: &Path) -> Option<PathBuf> {
    if fs::metadata(path).ok()?.len() == 0 || is_stream(path) {
        return None;
    }
    let path = link_target(path);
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
