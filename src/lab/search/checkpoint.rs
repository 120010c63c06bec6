//! The file from which a search goes on.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::effort::SearchEffort;
use super::findings::Findings;
use super::scan::{RuleSearch, SoupScan};
use super::settings::SearchSettings;
use super::soup_search::SoupSearch;
use crate::util::error::refuse;
use crate::util::files::{self, Lock, state_folder};
use crate::util::format;
use crate::{Error, Result};

const VERSION: u32 = 3;

/// The one key that a checkpoint of every version has.
#[derive(Deserialize)]
struct CheckpointVersion {
    teralife_search: u32,
}

/// The whole file, which is JSON with these keys. `F` is `Findings`, or a reference to them.
#[derive(Serialize, Deserialize)]
struct SearchCheckpoint<F> {
    /// The version of the format.
    teralife_search: u32,
    #[serde(flatten)]
    settings: SearchSettings,
    rules: Vec<SavedRule<F>>,
}

#[derive(Serialize, Deserialize)]
struct SavedRule<F> {
    rule: String,
    findings: F,
}

/// A file of version 1 or 2.
#[derive(Deserialize)]
struct OneRuleCheckpoint {
    teralife_search: u32,
    #[serde(flatten)]
    settings: SearchSettings,
    rule: String,
    findings: Findings,
}

impl From<OneRuleCheckpoint> for SearchCheckpoint<Findings> {
    fn from(old: OneRuleCheckpoint) -> Self {
        let OneRuleCheckpoint { teralife_search, settings, rule, findings } = old;
        Self { teralife_search, settings, rules: vec![SavedRule { rule, findings }] }
    }
}

impl SearchCheckpoint<Findings> {
    /// Whether its findings are what a search of the same soups finds now, and so can be added to.
    fn is_up_to_date(&self) -> bool {
        match self.teralife_search {
            VERSION => true,
            // Version 2 did not look for the ships that escape from a soup that is set aside.
            2 => self.rules.iter().all(|saved| saved.findings.set_aside() == 0),
            // Version 1 counted every soup in another way.
            _ => false,
        }
    }

    /// The soups of all its rules together.
    fn soups(&self) -> u64 {
        self.rules.iter().map(|saved| saved.findings.soups).fold(0, u64::saturating_add)
    }
}

/// What a checkpoint had of a scan.
pub enum SavedScan {
    /// Findings, which the scan now has.
    Resumed,
    /// An earlier version ran so many soups, which must be counted again.
    Outdated { soups: u64 },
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

    /// The file in the state folder for a scan. Scans that differ only in their random roots share
    /// one file. A scan `has_own_root` if the user gave that.
    pub fn in_state_folder(scan: &SoupScan, has_own_root: bool) -> Result<Self> {
        let folder = state_folder()?.join("searches");
        files::create_dir_all(&folder).map_err(|error| Error::writing(&folder, error))?;
        let settings = scan.settings();
        let root = if has_own_root { settings.root() } else { "" };
        let rules = Vec::from_iter(scan.searches().iter().map(|one| one.search.rule().to_string()));
        let mut key = format!("{} {} {root} {}", rules.join(","), settings.kind, scan.goal.soups);
        if settings.effort != SearchEffort::default() {
            key += &format!(" {}", settings.effort);
        }
        Self::open(folder.join(format!("{:08x}.json", crc32fast::hash(key.as_bytes()))))
    }

    /// Gives a new scan the findings in the file, if there is one. A scan with a random root takes
    /// the file's root. It may have rules that the file lacks, but must have all of the file's.
    pub fn resume(&self, scan: &mut SoupScan, has_own_root: bool) -> Result<Option<SavedScan>> {
        let Some(checkpoint) = read_checkpoint(&self.path)? else { return Ok(None) };
        let path = format::path(&self.path);
        let settings = &checkpoint.settings;
        let own = scan.settings();
        let (saved_kind, own_kind) = (settings.kind, own.kind);
        let flags = [
            (
                saved_kind.symmetry() != own_kind.symmetry(),
                format!("--symmetry {}", saved_kind.symmetry()),
            ),
            (saved_kind.side() != own_kind.side(), format!("--soup-size {}", saved_kind.side())),
            (settings.effort != own.effort, format!("--effort {}", settings.effort)),
            (has_own_root && settings.root() != own.root(), format!("--seed {}", settings.root())),
        ];
        let mut needed =
            Vec::from_iter(flags.into_iter().filter_map(|(differs, flag)| differs.then_some(flag)));
        let own_rules = scan.searches().iter().map(|one| one.search.rule());
        let by_name: HashMap<_, _> = own_rules.map(|rule| (rule.to_string(), rule)).collect();
        let mut missing_rules =
            checkpoint.rules.iter().filter(|saved| !by_name.contains_key(&saved.rule));
        if let Some(first) = missing_rules.next() {
            needed.push(format!("--rule {}", format::printable(&first.rule)));
        }
        let more_rules = missing_rules.count() as u64;
        if more_rules > 0 {
            needed.push(format::counted(more_rules, "more rule"));
        }
        if !needed.is_empty() {
            refuse!(
                "{path} is the checkpoint of another search; to go on from it, give {}",
                needed.join(", ")
            );
        }
        let most_soups =
            checkpoint.rules.iter().map(|saved| saved.findings.soups).fold(0, u64::max);
        if most_soups > scan.goal.soups {
            let soups = format::counted(most_soups, "soup");
            refuse!("{path} has {soups} already, which is more than were asked for");
        }

        scan.set_settings(settings);
        if !checkpoint.is_up_to_date() {
            return Ok(Some(SavedScan::Outdated { soups: checkpoint.soups() }));
        }
        for SavedRule { rule, findings } in &checkpoint.rules {
            scan.add(by_name[rule], findings);
        }
        Ok(Some(SavedScan::Resumed))
    }

    /// Whichever search of one rule the file is of, and what it has found. There are no findings if an
    /// earlier version counted its soups in another way.
    #[cfg(feature = "window")]
    pub fn read_one_rule(&self) -> Result<(SoupSearch, Option<Findings>)> {
        let path = format::path(&self.path);
        let Some(checkpoint) = read_checkpoint(&self.path)? else {
            refuse!("there is no file {path}")
        };
        let is_up_to_date = checkpoint.is_up_to_date();
        let Ok([SavedRule { rule, findings }]) = <[_; 1]>::try_from(checkpoint.rules) else {
            refuse!("{path} has several rules, so only `teralife search` can go on with it")
        };
        let search = SoupSearch::new(rule.parse()?, checkpoint.settings)?;
        Ok((search, is_up_to_date.then_some(findings)))
    }

    pub fn save(&self, scan: &SoupScan) -> Result<()> {
        let searches = scan.searches().iter();
        let rules = searches.map(|RuleSearch { search, findings }| saved_rule(search, findings));
        self.write(scan.settings(), rules.collect())
    }

    #[cfg(feature = "window")]
    pub fn save_one_rule(&self, search: &SoupSearch, findings: &Findings) -> Result<()> {
        self.write(&search.settings, vec![saved_rule(search, findings)])
    }

    fn write(&self, settings: &SearchSettings, rules: Vec<SavedRule<&Findings>>) -> Result<()> {
        let checkpoint =
            SearchCheckpoint { teralife_search: VERSION, settings: settings.clone(), rules };
        files::replace(&self.path, |out| {
            Ok(serde_json::to_writer(out, &checkpoint).map_err(io::Error::from)?)
        })
    }
}

fn saved_rule<'a>(search: &SoupSearch, findings: &'a Findings) -> SavedRule<&'a Findings> {
    SavedRule { rule: search.rule().to_string(), findings }
}

/// `None` if there is no file. A checkpoint has at least one rule, and none twice.
fn read_checkpoint(path: &Path) -> Result<Option<SearchCheckpoint<Findings>>> {
    let label = format::path(path);
    let bytes = match files::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.or_else(|error| refuse!("cannot read {label}: {error}"))?,
    };
    let damaged = |fault: &str| {
        let fault = format::printable(fault);
        Error::Input(format!("{label} is no search's checkpoint, or is damaged ({fault})"))
    };
    let checkpoint = match serde_json::from_slice(&bytes) {
        Err(error) => Err(error),
        Ok(CheckpointVersion { teralife_search: VERSION }) => serde_json::from_slice(&bytes),
        Ok(CheckpointVersion { teralife_search: ..VERSION }) => {
            serde_json::from_slice::<OneRuleCheckpoint>(&bytes).map(SearchCheckpoint::from)
        }
        Ok(CheckpointVersion { teralife_search: version }) => refuse!(
            "{label} is a search's checkpoint of version {version}; a later teralife reads it"
        ),
    };
    let checkpoint = checkpoint.map_err(|error| damaged(&error.to_string()))?;
    let names: HashSet<_> = checkpoint.rules.iter().map(|saved| &saved.rule).collect();
    if names.is_empty() || names.len() < checkpoint.rules.len() {
        return Err(damaged("it has no rule, or one twice"));
    }
    Ok(Some(checkpoint))
}
