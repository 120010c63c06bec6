//! The folders that the platform gives a program, and temporary files.

use std::path::PathBuf;
use std::{env, io};

use etcetera::BaseStrategy;
pub use tempfile::{SpooledTempFile as TemporaryFile, TempDir as TemporaryFolder};

use crate::util::IN_A_BROWSER;
use crate::util::error::{Result, refuse};

/// teralife's own part of the platform's cache folder. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("teralife"))
}

/// teralife's own part of the platform's state folder. It may not exist yet.
pub fn state_folder() -> Result<PathBuf> {
    let Ok(platform) = etcetera::base_strategy::choose_native_strategy() else {
        refuse!("there is no home folder to keep worlds in; set HOME")
    };
    Ok(platform.state_dir().unwrap_or_else(|| platform.data_dir()).join("teralife"))
}

/// The folders that an environment variable lists, in the manner of `PATH`.
pub fn listed_folders(variable: &str) -> Vec<PathBuf> {
    let Some(list) = env::var_os(variable) else { return Vec::new() };
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// An empty file that has no name, and is removed when it is dropped.
pub fn temporary_file() -> TemporaryFile {
    let most_bytes_in_memory = if IN_A_BROWSER { usize::MAX } else { 0 };
    tempfile::spooled_tempfile(most_bytes_in_memory)
}

/// An empty folder whose name begins with `prefix`. It is removed when it is dropped.
pub fn temporary_folder(prefix: &str) -> io::Result<TemporaryFolder> {
    tempfile::Builder::new().prefix(prefix).tempdir()
}
