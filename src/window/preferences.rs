//! The choices that the window remembers, in `preferences.json` in the state folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::actions::{MANY_STEPS, Toggle};
use crate::session::PasteMode;
use crate::util::count::JsonCount;
use crate::util::files;
use crate::view::palette::Palette;
use crate::view::render::Colouring;

const VERSION: u64 = 1;
const MAX_RECENT: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u64,
    /// One of [`Palette::NAMED`].
    pub theme: String,
    pub colouring: Colouring,
    pub shown: BTreeSet<Toggle>,
    pub paste_mode: PasteMode,
    /// The generations of a long step.
    pub step: JsonCount,
    /// The latest comes first.
    pub recent_files: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Palette::NAMED[0].0.into(),
            colouring: Colouring::default(),
            shown: [Toggle::Grid, Toggle::Minimap, Toggle::Steady].into(),
            paste_mode: PasteMode::default(),
            step: JsonCount(MANY_STEPS.into()),
            recent_files: Vec::new(),
        }
    }
}

impl Preferences {
    /// JSON has no form for a path that is not Unicode, so such a file is left out.
    pub fn add_recent_file(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
        else {
            return;
        };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT);
    }
}

#[derive(Default)]
pub struct PreferenceFile {
    /// `None` if nothing is to be written.
    path: Option<PathBuf>,
    pub saved: Preferences,
}

impl PreferenceFile {
    /// A file that cannot be read gives the defaults. One of a newer version is left as it is.
    pub fn open(folder: Option<PathBuf>) -> Self {
        #[derive(Deserialize)]
        struct Version {
            version: u64,
        }
        let path = folder.map(|folder| folder.join("preferences.json"));
        let bytes = path.iter().find_map(|path| fs::read(path).ok()).unwrap_or_default();
        match serde_json::from_slice(&bytes) {
            Ok(Version { version }) if version > VERSION => Self::default(),
            _ => Self { path, saved: serde_json::from_slice(&bytes).unwrap_or_default() },
        }
    }

    /// Writes the file if anything has changed. The window works as well if that fails.
    pub fn save(&mut self, mut preferences: Preferences) {
        preferences.shown.retain(|toggle| !matches!(toggle, Toggle::Follow | Toggle::FullScreen));
        if let Some(path) = self.path.as_ref().filter(|_| preferences != self.saved) {
            let _ = path.parent().map(fs::create_dir_all);
            let _ = files::replace(path, |out| {
                Ok(serde_json::to_writer_pretty(out, &preferences).map_err(std::io::Error::from)?)
            });
            self.saved = preferences;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_whole_and_a_newer_file_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (path, open) = (folder.path().join("preferences.json"), || {
            PreferenceFile::open(Some(folder.path().into()))
        });
        fs::write(&path, include_str!("../../tests/fixtures/preferences-v1.json")).unwrap();
        let expected = Preferences {
            version: 1,
            theme: "ocean".into(),
            colouring: Colouring::Trails,
            shown: [Toggle::Graph, Toggle::LogPopulation].into(),
            paste_mode: PasteMode::Xor,
            step: JsonCount(30.into()),
            recent_files: vec!["/patterns/gun.rle".into()],
        };
        assert_eq!(open().saved, expected);
        let changed = Preferences { theme: "ember".into(), ..expected };
        open().save(changed.clone());
        assert_eq!(open().saved, changed);
        fs::write(&path, r#"{"version": 2}"#).unwrap();
        open().save(changed);
        assert_eq!(fs::read_to_string(path).unwrap(), r#"{"version": 2}"#);
    }
}
