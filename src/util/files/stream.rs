//! Streams: pipes, devices, and files that the shell has opened for us. A stream can only be
//! appended to. It must not be replaced or read back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::links::chain_of_links;

const STANDARD_OUTPUT: u32 = 1;
const STANDARD_ERROR: u32 = 2;

pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file()) || descriptor(path).is_some()
}

/// Opens a stream for appending.
pub fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    Ok(match descriptor(path) {
        Some(STANDARD_OUTPUT) => Box::new(io::stdout()),
        Some(STANDARD_ERROR) => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    })
}

/// The file descriptor that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let is_a_descriptor = |link: &Path| {
        let folder = link.parent().and_then(|folder| folder.canonicalize().ok());
        folder.as_ref() == Some(&descriptors)
    };
    let link = chain_of_links(path).find(|link| is_a_descriptor(link))?;
    link.file_name()?.to_str()?.parse().ok()
}
