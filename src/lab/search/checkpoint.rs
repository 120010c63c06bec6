//! The file from which a search goes on.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Findings, Search};
use crate::util::error::refuse;
use crate::util::files::Lock;
use crate::util::files::state_folder;
use crate::util::{files, format};
use crate::{Error, Result};

/// Version 1 has the same fields, but its soups were counted another way.
const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Version {
    teralife_search: u32,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    teralife_search: u32,
    rule: String,
    symmetry: String,
    seed: String,
    findings: Findings,
}

/// What a checkpoint has of a search.
pub enum Saved {
    Findings(Findings),
    /// So many soups, which must be counted again.
    Outdated {
        soups: u64,
    },
}

/// It is locked for as long as this exists.
pub struct SearchFile {
    pub path: PathBuf,
    _lock: Lock,
}

impl SearchFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        files::check_writable(&path)?;
        Ok(Self { _lock: Lock::take(&path, "checkpoint")?, path })
    }

    /// The file in the state folder for a search of so many soups. Those with random roots share one.
    pub fn in_state_folder(search: &Search, has_own_root: bool, soups: u64) -> Result<Self> {
        let folder = state_folder()?.join("searches");
        files::create_dir_all(&folder).map_err(|error| Error::writing(&folder, error))?;
        let key = format!(
            "{} {} {} {soups}",
            search.rule(),
            search.symmetry,
            if has_own_root { &search.root } else { "" }
        );
        Self::open(folder.join(format!("{:08x}.json", crc32fast::hash(key.as_bytes()))))
    }

    /// What was found so far, if there is a file. A search with a random root takes the file's.
    pub fn read(
        &self,
        search: &mut Search,
        has_own_root: bool,
        soups: u64,
    ) -> Result<Option<Saved>> {
        let Some(contents) = contents(&self.path)? else { return Ok(None) };
        let Contents { teralife_search: version, rule, symmetry, seed, findings } = contents;
        let path = format::path(&self.path);
        if rule != search.rule().to_string()
            || symmetry != search.symmetry.to_string()
            || (has_own_root && seed != search.root)
        {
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
        *search = Search::new(search.rule(), search.symmetry, Some(seed))?;
        Ok(Some(match version {
            VERSION => Saved::Findings(findings),
            _ => Saved::Outdated { soups: findings.soups },
        }))
    }

    pub fn save(&self, search: &Search, findings: &Findings) -> Result<()> {
        let contents = Contents {
            teralife_search: VERSION,
            rule: search.rule().to_string(),
            symmetry: search.symmetry.to_string(),
            seed: search.root.clone(),
            findings: findings.clone(),
        };
        files::replace(&self.path, |out| {
            Ok(serde_json::to_writer(out, &contents).map_err(io::Error::from)?)
        })
    }
}

fn contents(path: &Path) -> Result<Option<Contents>> {
    let label = format::path(path);
    let bytes = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.or_else(|error| refuse!("cannot read {label}: {error}"))?,
    };
    if let Ok(Version { teralife_search: version }) = serde_json::from_slice(&bytes)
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
