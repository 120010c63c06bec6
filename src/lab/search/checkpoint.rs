//! The file from which a search goes on.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::findings::Findings;
use super::soup_search::SoupSearch;
use crate::util::error::refuse;
use crate::util::files::{self, Lock, state_folder};
use crate::util::format;
use crate::{Error, Result};

/// Version 1 has the same fields, but its soups were counted another way.
const VERSION: u32 = 2;

/// The one key that a checkpoint of every version has.
#[derive(Deserialize)]
struct CheckpointVersion {
    teralife_search: u32,
}

/// The whole file, which is JSON with these keys.
#[derive(Serialize, Deserialize)]
struct SearchCheckpoint {
    /// The version of the format.
    teralife_search: u32,
    rule: String,
    symmetry: String,
    seed: String,
    findings: Findings,
}

impl SearchCheckpoint {
    fn into_saved(self) -> SavedSearch {
        match self.teralife_search {
            VERSION => SavedSearch::Findings(self.findings),
            _ => SavedSearch::Outdated { soups: self.findings.soups },
        }
    }
}

/// What a checkpoint has of a search.
pub enum SavedSearch {
    Findings(Findings),
    /// An earlier version ran so many soups, which must be counted again.
    Outdated {
        soups: u64,
    },
}

/// The path of a search's checkpoint. No other process can use it for as long as this exists.
pub struct SearchFile {
    pub path: PathBuf,
    _lock: Lock,
}

impl SearchFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        files::check_writable(&path)?;
        Ok(Self { _lock: Lock::take(&path, "checkpoint")?, path })
    }

    /// The file in the state folder for a search of so many soups. Searches that differ only in
    /// their random roots share one file. A search `has_own_root` if the user gave that.
    pub fn in_state_folder(search: &SoupSearch, has_own_root: bool, soups: u64) -> Result<Self> {
        let folder = state_folder()?.join("searches");
        files::create_dir_all(&folder).map_err(|error| Error::writing(&folder, error))?;
        let root = if has_own_root { &search.root } else { "" };
        let key = format!("{} {} {root} {soups}", search.rule(), search.symmetry);
        Self::open(folder.join(format!("{:08x}.json", crc32fast::hash(key.as_bytes()))))
    }

    /// What was found so far of a search of so many soups, if there is a file. A search with a
    /// random root takes the file's root.
    pub fn read(
        &self,
        search: &mut SoupSearch,
        has_own_root: bool,
        soups: u64,
    ) -> Result<Option<SavedSearch>> {
        let Some(checkpoint) = read_checkpoint(&self.path)? else { return Ok(None) };
        let SearchCheckpoint { rule, symmetry, seed, findings, .. } = &checkpoint;
        let path = format::path(&self.path);
        let is_of_this_search = *rule == search.rule().to_string()
            && *symmetry == search.symmetry.to_string()
            && (!has_own_root || *seed == search.root);
        if !is_of_this_search {
            let other =
                format::printable(&format!("rule {rule}, symmetry {symmetry} and seed {seed}"));
            refuse!("{path} is the checkpoint of another search, with {other}");
        }
        if findings.soups > soups {
            refuse!(
                "{path} has {} already, which is more than were asked for",
                format::counted(findings.soups, "soup")
            );
        }
        *search = SoupSearch::new(search.rule(), search.symmetry, Some(seed.clone()))?;
        Ok(Some(checkpoint.into_saved()))
    }

    /// Whichever search the file is of, and what it has found.
    #[cfg(feature = "window")]
    pub fn read_any(&self) -> Result<(SoupSearch, SavedSearch)> {
        let Some(checkpoint) = read_checkpoint(&self.path)? else {
            refuse!("there is no file {}", format::path(&self.path))
        };
        let SearchCheckpoint { rule, symmetry, seed, .. } = &checkpoint;
        let search = SoupSearch::new(rule.parse()?, symmetry.parse()?, Some(seed.clone()))?;
        Ok((search, checkpoint.into_saved()))
    }

    pub fn save(&self, search: &SoupSearch, findings: &Findings) -> Result<()> {
        let checkpoint = SearchCheckpoint {
            teralife_search: VERSION,
            rule: search.rule().to_string(),
            symmetry: search.symmetry.to_string(),
            seed: search.root.clone(),
            findings: findings.clone(),
        };
        files::replace(&self.path, |out| {
            Ok(serde_json::to_writer(out, &checkpoint).map_err(io::Error::from)?)
        })
    }
}

/// `None` if there is no file.
fn read_checkpoint(path: &Path) -> Result<Option<SearchCheckpoint>> {
    let label = format::path(path);
    let bytes = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.or_else(|error| refuse!("cannot read {label}: {error}"))?,
    };
    // A later version may have other keys, so its number is read first.
    if let Ok(CheckpointVersion { teralife_search: version }) = serde_json::from_slice(&bytes)
        && version > VERSION
    {
        refuse!("{label} is a search's checkpoint of version {version}; a later teralife reads it");
    }
    serde_json::from_slice(&bytes).map(Some).or_else(|error| {
        refuse!(
            "{label} is no search's checkpoint, or is damaged ({})",
            format::printable(&error.to_string())
        )
    })
}
