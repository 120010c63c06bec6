//! The world that the window or the terminal last left, in the platform's state folder.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use etcetera::BaseStrategy;

use super::Session;
use crate::pattern::tlife::TlifeHeader;
use crate::pattern::{Output, Source};
use crate::simulation::Setup;
use crate::util::error::{catch_panic, refuse};
use crate::util::format;
use crate::{Error, Result};

/// teralife's own part of the platform's state folder. It may not exist yet.
pub fn state_folder() -> Result<PathBuf> {
    let Ok(platform) = etcetera::base_strategy::choose_native_strategy() else {
        refuse!("there is no home folder to keep worlds in; set HOME")
    };
    Ok(platform.state_dir().unwrap_or_else(|| platform.data_dir()).join("teralife"))
}

/// A world that can be continued, and those of the window's other tabs.
pub struct Autosave {
    paths: Vec<PathBuf>,
    header: TlifeHeader,
}

/// `last.tlife`, `last-2.tlife` and so on.
fn numbered<'a>(folder: &'a Path, stem: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    (1..u32::MAX).map(move |number| match number {
        1 => folder.join(format!("{stem}.tlife")),
        _ => folder.join(format!("{stem}-{number}.tlife")),
    })
}

fn existing(folder: &Path, stem: &str) -> Vec<PathBuf> {
    numbered(folder, stem).take_while(|path| path.exists()).collect()
}

impl Autosave {
    /// The autosaved world if there is one, or why it cannot be read.
    pub fn find() -> Option<Result<Self>> {
        let paths = existing(&state_folder().ok()?, "last");
        let header = Source::file(paths.first()?).and_then(|source| TlifeHeader::of(&source));
        Some(header.map(|header| Self { paths, header }))
    }

    /// Saves the worlds of one or more sessions, and returns the path of the first. The files that
    /// they replace are kept as `previous.tlife` and so on.
    pub fn save(sessions: &mut [Session]) -> Result<PathBuf> {
        let folder = state_folder()?;
        fs::create_dir_all(&folder).map_err(|error| {
            Error::from(error).while_doing(format!("making {}", format::path(&folder)))
        })?;
        let earlier = existing(&folder, "last");
        // The backups are optional: a file system with no hard links goes without them.
        for path in existing(&folder, "previous") {
            let _ = fs::remove_file(path);
        }
        for (last, previous) in earlier.iter().zip(numbered(&folder, "previous")) {
            let _ = fs::hard_link(last, previous);
        }
        // One failure does not stop the others from being saved.
        let paths = Vec::from_iter(numbered(&folder, "last").take(sessions.len()));
        let saved = Vec::from_iter(
            sessions.iter_mut().zip(&paths).map(|(session, path)| save_one(session, path)),
        );
        saved.into_iter().collect::<Result<()>>()?;
        earlier.iter().skip(sessions.len()).try_for_each(fs::remove_file)?;
        Ok(paths[0].clone())
    }

    /// The world that was shown comes first.
    pub fn setups(&self) -> impl Iterator<Item = Setup> {
        self.paths.iter().map(|path| Setup::new().pattern(path))
    }
}

fn save_one(session: &mut Session, path: &Path) -> Result<()> {
    let output = Output::new(path)?;
    match catch_panic(|| session.save(&output)) {
        // The history has all of the world, and needs no device.
        Err(error) if error.is_device_failure() => {
            session.leave_device().and_then(|()| session.save(&output))
        }
        saved => saved,
    }
    .map(drop)
}

impl fmt::Display for Autosave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TlifeHeader { space, generation, metadata, .. } = &self.header;
        if let Some(name) = &metadata.name {
            write!(f, "{}, ", format::quoted(name))?;
        }
        write!(f, "{}, at generation {}", space.size_label(), generation.brief())?;
        match self.paths.len() as u64 - 1 {
            0 => Ok(()),
            others => write!(f, ", and {}", format::counted(others, "other tab")),
        }
    }
}
