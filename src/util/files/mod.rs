//! The file system.
//!
//! A browser has none. There, every call that names a path returns an error, and a
//! [`TemporaryFile`] stays in memory.

mod aside;
mod atomic;
mod links;
mod lock;
mod places;
#[cfg(not(unix))]
mod replacement;
mod stream;

pub use std::fs::{
    DirEntry, File, Metadata, create_dir_all, metadata, read, read_dir, read_to_string,
    remove_file, rename, write,
};

pub use aside::{copy_aside, kept_as, move_aside};
pub use atomic::{AtomicWriteFile, check_writable, open_replacement, replace};
pub use links::link_target;
pub use lock::{Lock, try_lock};
pub use places::{
    TemporaryFile, TemporaryFolder, cache_folder, listed_folders, state_folder, temporary_file,
    temporary_folder,
};
pub use same_file::is_same_file;
pub use stream::{is_stream, open_stream};
