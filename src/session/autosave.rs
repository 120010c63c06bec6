//! The world that the window or the terminal last left, in the platform's state folder.

use std::path::PathBuf;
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

/// A world that can be continued.
pub struct Autosave {
    path: PathBuf,
    header: TlifeHeader,
}

impl Autosave {
    const LAST: &str = "last.tlife";
    const PREVIOUS: &str = "previous.tlife";

    /// The kept world if there is one, or why it cannot be read.
    pub fn find() -> Option<Result<Self>> {
        let path = state_folder().ok()?.join(Self::LAST);
        let header = path.exists().then(|| TlifeHeader::of(&Source::file(&path)?))?;
        Some(header.map(|header| Self { path, header }))
    }

    /// Keeps a session's world, and says where. The one before it is kept beside it.
    pub fn save(session: &mut Session) -> Result<PathBuf> {
        let folder = state_folder()?;
        fs::create_dir_all(&folder).map_err(|error| {
            Error::from(error).while_doing(format!("making {}", format::path(&folder)))
        })?;
        let [last, previous] = [Self::LAST, Self::PREVIOUS].map(|name| folder.join(name));
        // The spare is a courtesy, which a file system without links does without.
        let _ = fs::remove_file(&previous);
        let _ = fs::hard_link(&last, previous);
        let output = Output::new(&last)?;
        match catch_panic(|| session.save(&output)) {
            // The history has all of the world, and needs no device.
            Err(error) if error.is_device_failure() => {
                session.leave_device().and_then(|()| session.save(&output))?
            }
            saved => saved?,
        };
        Ok(last)
    }

    pub fn setup(&self) -> Setup {
        Setup::new().pattern(&self.path)
    }
}

impl fmt::Display for Autosave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TlifeHeader { size, generation, metadata, .. } = &self.header;
        if let Some(name) = &metadata.name {
            write!(f, "{}, ", format::quoted(name))?;
        }
        write!(f, "{size}, at generation {}", generation.brief())
    }
}
