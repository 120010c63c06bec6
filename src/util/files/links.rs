//! Follows symbolic links, even to a file that does not exist yet.

use std::fs;
use std::path::{Path, PathBuf};

/// The most symbolic links that are followed, as on Linux.
const MAX_LINKS: usize = 40;

/// The path itself, and then each path that its symbolic links lead to. The last need not exist.
pub(super) fn chain_of_links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// Where a path's symbolic links end.
pub fn link_target(path: &Path) -> PathBuf {
    chain_of_links(path).last().expect("there is the path itself")
}
