//! The search that fills a gallery, and the file in which it is kept once it has been saved.
//!
//! That file is a checkpoint, so `teralife search` can go on with it too.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::Result;
use crate::lab::search::{BackgroundSearch, Findings, SearchFile, SoupSearch};
use crate::util::files;

/// How often a saved search's file is brought up to date.
const SAVE_GAP: Duration = Duration::from_secs(10);

pub struct GallerySearch {
    pub background: BackgroundSearch,
    /// `None` until the search is saved.
    kept: Option<KeptSearch>,
}

struct KeptSearch {
    file: SearchFile,
    /// The soups that the file has.
    soups: u64,
    last_saved: Instant,
}

impl GallerySearch {
    pub fn start(search: SoupSearch) -> Self {
        Self { background: BackgroundSearch::start(search, Findings::default()), kept: None }
    }

    /// Goes on with a saved search. An earlier version counted its soups another way, so its file is
    /// copied aside, and its soups are run again.
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = SearchFile::open(path)?;
        let (search, saved) = file.read_one_rule()?;
        if saved.is_none() {
            files::copy_aside(&file.path)?;
        }
        let findings = saved.unwrap_or_default();
        let kept = KeptSearch { file, soups: findings.soups, last_saved: Instant::now() };
        Ok(Self { background: BackgroundSearch::start(search, findings), kept: Some(kept) })
    }

    pub fn path(&self) -> Option<&Path> {
        self.kept.as_ref().map(|kept| kept.file.path.as_path())
    }

    pub fn is_kept_in(&self, path: &Path) -> bool {
        self.path().is_some_and(|own| files::is_same_file(own, path).unwrap_or(false))
    }

    /// Saves the search, and keeps it in this file from now on.
    pub fn save_as(&mut self, path: PathBuf) -> Result<()> {
        if self.is_kept_in(&path) {
            return self.save();
        }
        let file = SearchFile::open(path)?;
        let findings = self.background.findings().clone();
        file.save_one_rule(&self.background.search, &findings)?;
        self.kept = Some(KeptSearch { file, soups: findings.soups, last_saved: Instant::now() });
        Ok(())
    }

    pub fn save_if_due(&mut self) -> Result<()> {
        let is_due = self.kept.as_ref().is_some_and(|kept| kept.last_saved.elapsed() > SAVE_GAP);
        if is_due { self.save() } else { Ok(()) }
    }

    /// Brings the file up to date, if there is one.
    fn save(&mut self) -> Result<()> {
        let Some(kept) = &mut self.kept else { return Ok(()) };
        kept.last_saved = Instant::now();
        let findings = self.background.findings().clone();
        if findings.soups != kept.soups {
            kept.file.save_one_rule(&self.background.search, &findings)?;
            kept.soups = findings.soups;
        }
        Ok(())
    }
}

/// If the last save fails, the file still has all but the last few seconds of the search.
impl Drop for GallerySearch {
    fn drop(&mut self) {
        let _ = self.save();
    }
}
