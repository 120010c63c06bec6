//! The choices that the window remembers, in `preferences.json` in the state folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::actions::ViewOption;
use crate::grid::PasteMode;
use crate::session::DEFAULT_LONG_STEP;
use crate::util::count::JsonCount;
use crate::util::files;
use crate::view::palette::Palette;
use crate::view::render::Colouring;

/// The version of the file's format. Version 1 lacks only [`ViewOption::Density`].
const VERSION: u64 = 2;
/// The most recent files that are remembered.
const MAX_RECENT: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u64,
    /// The name of a palette in [`Palette::NAMED`].
    pub theme: String,
    pub colouring: Colouring,
    /// The options that are on.
    shown: BTreeSet<ViewOption>,
    pub paste_mode: PasteMode,
    /// The generations of a long step in a world that runs one generation at a time.
    pub step: JsonCount,
    /// Absolute paths, the latest first, with none twice.
    pub recent_files: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Palette::NAMED[0].0.into(),
            colouring: Colouring::default(),
            shown: [ViewOption::Grid, ViewOption::Minimap, ViewOption::Steady].into(),
            paste_mode: PasteMode::default(),
            step: JsonCount(DEFAULT_LONG_STEP.into()),
            recent_files: Vec::new(),
        }
    }
}

impl Preferences {
    pub fn is_on(&self, toggle: ViewOption) -> bool {
        self.shown.contains(&toggle)
    }

    pub fn toggle(&mut self, toggle: ViewOption) {
        let was_on = self.shown.remove(&toggle);
        if !was_on {
            self.shown.insert(toggle);
        }
    }

    /// For when the user moves the view away from the pattern.
    pub fn stop_following(&mut self) {
        self.shown.remove(&ViewOption::Follow);
    }

    pub fn palette(&self) -> Palette {
        Palette::named(&self.theme).unwrap_or(Palette::DARK)
    }

    pub fn next_theme(&mut self) {
        self.theme = self.palette().next_name().into();
    }

    pub fn next_paste_mode(&mut self) {
        self.paste_mode = match self.paste_mode {
            PasteMode::Or => PasteMode::Copy,
            PasteMode::Copy => PasteMode::Xor,
            PasteMode::Xor => PasteMode::Or,
        };
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        // JSON has no form for a path that is not Unicode.
        if path.to_str().is_none() {
            return;
        }
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT);
    }
}

#[derive(Default)]
pub struct PreferenceFile {
    /// `None` if nothing is to be written.
    path: Option<PathBuf>,
    /// What the file holds now.
    pub saved: Preferences,
}

impl PreferenceFile {
    /// A file that cannot be read gives the defaults. So does a file of a newer version, which is
    /// then never written.
    pub fn open(folder: Option<PathBuf>) -> Self {
        #[derive(Deserialize)]
        struct StoredVersion {
            version: u64,
        }
        let path = folder.map(|folder| folder.join("preferences.json"));
        let bytes = path.iter().find_map(|path| fs::read(path).ok()).unwrap_or_default();
        match serde_json::from_slice(&bytes) {
            Ok(StoredVersion { version }) if version > VERSION => Self::default(),
            _ => {
                let stored = serde_json::from_slice(&bytes).unwrap_or_default();
                Self { path, saved: Preferences { version: VERSION, ..stored } }
            }
        }
    }

    /// Writes the file if anything has changed. A failure is ignored, since the window works without it.
    pub fn save(&mut self, mut preferences: Preferences) {
        // These last only until the window closes.
        preferences
            .shown
            .retain(|toggle| !matches!(toggle, ViewOption::Follow | ViewOption::FullScreen));
        let Some(path) = &self.path else { return };
        if preferences == self.saved {
            return;
        }
        if let Some(folder) = path.parent() {
            let _ = fs::create_dir_all(folder);
        }
        let _ = files::replace(path, |out| {
            Ok(serde_json::to_writer_pretty(out, &preferences).map_err(std::io::Error::from)?)
        });
        self.saved = preferences;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_is_read_whole_and_a_newer_file_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("preferences.json");
        let open = || PreferenceFile::open(Some(folder.path().into()));
        fs::write(&path, include_str!("../../tests/fixtures/preferences-v1.json")).unwrap();
        let expected = Preferences {
            version: VERSION,
            theme: "ocean".into(),
            colouring: Colouring::Trails,
            shown: [ViewOption::Graph, ViewOption::LogPopulation].into(),
            paste_mode: PasteMode::Xor,
            step: JsonCount(30.into()),
            recent_files: vec!["/patterns/gun.rle".into()],
        };
        assert_eq!(open().saved, expected);
        fs::write(&path, include_str!("../../tests/fixtures/preferences-v2.json")).unwrap();
        assert_eq!(
            open().saved,
            Preferences { shown: [ViewOption::Density].into(), ..expected.clone() }
        );
        let changed = Preferences { theme: "ember".into(), ..expected };
        open().save(changed.clone());
        assert_eq!(open().saved, changed);
        fs::write(&path, r#"{"version": 3}"#).unwrap();
        open().save(changed);
        assert_eq!(fs::read_to_string(path).unwrap(), r#"{"version": 3}"#);
    }
}
