//! All that a search's findings depend on, apart from its rule and its number of soups.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::effort::SearchEffort;
use crate::pattern::SoupKind;
use crate::util::error::refuse;
use crate::{Error, Result};

const MAX_ROOT_LENGTH: usize = 64;
/// A random root is this prefix and so many letters and digits.
const RANDOM_ROOT_PREFIX: &str = "k_";
const RANDOM_ROOT_CHARACTERS: usize = 12;

/// An endless list of soups, which are numbered from 0, and how long each may be run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "SettingsJson", try_from = "SettingsJson")]
pub struct SearchSettings {
    pub kind: SoupKind,
    pub effort: SearchEffort,
    /// A soup's id is this, and then its number. Users know it as the search's seed.
    root: String,
}

impl SearchSettings {
    /// If no root is given, the settings get a random one.
    pub fn new(kind: SoupKind, effort: SearchEffort, root: Option<String>) -> Result<Self> {
        let root = root.unwrap_or_else(random_root);
        if !is_a_root(&root) {
            refuse!("a search's seed is 1 to {MAX_ROOT_LENGTH} letters, digits, '_', '-' or '.'");
        }
        Ok(Self { kind, effort, root })
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    pub(super) fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    /// The name by which any command opens a soup as its PATTERN.
    pub fn pattern_name(&self, soup: u64) -> String {
        self.kind.pattern_name(&self.id(soup))
    }
}

/// A list such as `symmetry C1, 5x5 soups, seed k_a`. It has the size and the effort only if they are
/// not the usual ones.
impl fmt::Display for SearchSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "symmetry {}, ", self.kind.symmetry())?;
        let side = self.kind.side();
        if side != SoupKind::USUAL_SIDE {
            write!(f, "{side}x{side} soups, ")?;
        }
        if self.effort != SearchEffort::default() {
            write!(f, "{} effort, ", self.effort)?;
        }
        write!(f, "seed {}", self.root)
    }
}

fn is_a_root(text: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    (1..=MAX_ROOT_LENGTH).contains(&text.len()) && text.chars().all(is_allowed)
}

fn random_root() -> String {
    let characters = std::iter::repeat_with(fastrand::alphanumeric).take(RANDOM_ROOT_CHARACTERS);
    RANDOM_ROOT_PREFIX.chars().chain(characters).collect()
}

/// The settings as the JSON report and the checkpoint have them. Checkpoints before version 3 lack
/// the keys that have defaults.
#[derive(Serialize, Deserialize)]
struct SettingsJson {
    symmetry: String,
    #[serde(default = "usual_soup_size")]
    soup_size: u64,
    #[serde(default)]
    effort: SearchEffort,
    seed: String,
}

fn usual_soup_size() -> u64 {
    SoupKind::USUAL_SIDE
}

impl From<SearchSettings> for SettingsJson {
    fn from(SearchSettings { kind, effort, root }: SearchSettings) -> Self {
        Self { symmetry: kind.symmetry().to_string(), soup_size: kind.side(), effort, seed: root }
    }
}

impl TryFrom<SettingsJson> for SearchSettings {
    type Error = Error;

    fn try_from(json: SettingsJson) -> Result<Self> {
        let kind = SoupKind::new(json.symmetry.parse()?, json.soup_size)?;
        Self::new(kind, json.effort, Some(json.seed))
    }
}
