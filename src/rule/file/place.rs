//! The places in which rule files are looked for.

use std::env;
use std::path::{Path, PathBuf};

use super::source::{RuleSource, file_stem};
use crate::Result;
use crate::util::format;

#[derive(Clone, Debug)]
pub enum RulePlace {
    /// Texts that have been read: the rules in a pattern, or those in one folder of an archive.
    Sources(Vec<RuleSource>),
    Folder(PathBuf),
}

impl RulePlace {
    /// The texts here that may hold the rule of this name, from the most preferred.
    fn sources_for(&self, name: &str) -> Result<Vec<RuleSource>> {
        match self {
            Self::Sources(sources) => {
                let mut sources = sources.clone();
                sources.sort_by_cached_key(|source| source.rank_for(name));
                Ok(sources)
            }
            Self::Folder(folder) => {
                let mut sources = Vec::new();
                for extension in RuleSource::EXTENSIONS {
                    sources.extend(read_in_any_case(folder, &file_stem(name), extension)?);
                }
                Ok(sources)
            }
        }
    }

    /// How messages name the folder, or each of the texts.
    pub fn labels(&self) -> Vec<String> {
        match self {
            Self::Sources(sources) => sources.iter().map(|source| source.label.clone()).collect(),
            Self::Folder(folder) => vec![format::path(folder)],
        }
    }
}

/// The texts in all these places that may hold the rule of this name, from the most preferred.
pub fn sources_for(name: &str, places: &[RulePlace]) -> Result<Vec<RuleSource>> {
    let mut sources = Vec::new();
    for place in places {
        sources.extend(place.sources_for(name)?);
    }
    Ok(sources)
}

/// Reads a folder's file with an extension such as `rule`, `RULE` or `Rule`.
fn read_in_any_case(folder: &Path, stem: &str, extension: &str) -> Result<Option<RuleSource>> {
    let capitals = extension.to_ascii_uppercase();
    let first_capital = [&capitals[..1], &extension[1..]].concat();
    for extension in [extension, &capitals, &first_capital] {
        if let Some(source) = RuleSource::read(&folder.join(format!("{stem}.{extension}")))? {
            return Ok(Some(source));
        }
    }
    Ok(None)
}

/// Where Golly keeps a user's rules on this system, and where it is usually installed.
pub fn golly_folders() -> Vec<PathBuf> {
    let under =
        |variable: &str, path: &str| env::var_os(variable).map(|root| Path::new(&root).join(path));
    let folders = if cfg!(windows) {
        vec![under("APPDATA", r"Golly\Rules"), under("ProgramFiles", r"Golly\Rules")]
    } else if cfg!(target_os = "macos") {
        vec![
            under("HOME", "Library/Application Support/Golly/Rules"),
            Some("/Applications/Golly/Rules".into()),
        ]
    } else {
        vec![
            under("HOME", ".golly/Rules"),
            Some("/usr/local/share/golly/Rules".into()),
            Some("/usr/share/golly/Rules".into()),
        ]
    };
    folders.into_iter().flatten().collect()
}

/// The folder of the patterns that come with Golly, if it is installed.
pub fn golly_patterns() -> Option<PathBuf> {
    let beside_rules = golly_folders().into_iter().map(|rules| rules.with_file_name("Patterns"));
    beside_rules.rev().find(|folder| folder.is_dir())
}
