//! The autosaves that can be continued or discarded.

use std::fmt;
use std::path::Path;

use super::file;
use super::folder::{AutosaveFolder, Slot, header_of, may_have_unsaved_work};
use crate::engine::EngineSelector;
use crate::pattern::tlife::{TlifeExtras, WorldHeader};
use crate::session::state::Session;
use crate::simulation::OwnFile;
use crate::util::error::refuse;
use crate::util::files;
use crate::util::format;
use crate::{Error, Result};

/// A world that can be continued.
#[derive(Clone)]
pub struct Autosaved {
    folder: AutosaveFolder,
    /// The autosave as it was when it was offered.
    file: OwnFile,
    header: WorldHeader,
    extras: TlifeExtras,
    /// Whether it is the world that was last shown. Any other is in a slot.
    is_last: bool,
}

/// Every autosave that no session has open.
#[derive(Clone, Default)]
pub struct AvailableAutosaves {
    /// The last world comes first, and then the other unsaved work, the latest first.
    pub worlds: Vec<Autosaved>,
    /// For each autosave that cannot be read, why.
    pub notes: Vec<String>,
}

impl AvailableAutosaves {
    /// What the state folder has, if there is one.
    pub fn usual() -> Self {
        AutosaveFolder::usual().map(|folder| Self::find(&folder)).unwrap_or_default()
    }

    pub fn find(folder: &AutosaveFolder) -> Self {
        let last = Some(folder.last_path()).filter(|path| path.exists());
        let is_open = |path: &Path| matches!(Slot::take(path), Ok(None));
        let slots = folder.slot_paths().into_iter().filter(|path| !is_open(path));
        let mut offer = Self::default();
        for path in last.into_iter().chain(slots) {
            let file = OwnFile::at(&path);
            let is_last = path == folder.last_path();
            match header_of(&path) {
                Ok((header, extras)) => offer.worlds.push(Autosaved {
                    folder: folder.clone(),
                    file,
                    header,
                    extras,
                    is_last,
                }),
                Err(error) => offer.notes.push(format!("an autosave cannot be continued: {error}")),
            }
        }
        offer
    }

    pub fn unsaved_work(&self) -> impl Iterator<Item = &Autosaved> {
        self.worlds.iter().filter(|world| world.is_unsaved())
    }
}

impl Autosaved {
    /// Whether it has work that is in no other file.
    pub fn is_unsaved(&self) -> bool {
        !self.is_last || may_have_unsaved_work(&self.extras)
    }

    /// Continues the session, which then has the slot of any unsaved work. If that fails, nothing has
    /// changed.
    pub fn open(&self, selector: &EngineSelector) -> Result<Session> {
        let slot = self.is_unsaved().then(|| self.lock()).transpose()?;
        let mut session = file::read(&self.file.path, selector)?;
        session.autosave_in(self.folder.clone());
        if let Some(slot) = slot {
            session.last_save.edit_count = None;
            let slot = if self.is_last { self.folder.move_to_a_slot(&slot.path)? } else { slot };
            session.autosaver.slot = Some(slot);
        }
        Ok(session)
    }

    /// Deletes its file.
    pub fn discard(&self) -> Result<()> {
        let slot = self.lock()?;
        files::remove_file(&slot.path).map_err(|error| {
            Error::from(error).while_doing(format!("deleting {}", format::path(&slot.path)))
        })
    }

    /// Locks its file, if that is still the one that was offered.
    fn lock(&self) -> Result<Slot> {
        let path = &self.file.path;
        match Slot::take(path)? {
            Some(slot) if path.exists() && !self.file.has_changed() => Ok(slot),
            _ => refuse!("another teralife has opened or moved the autosave of {self}"),
        }
    }
}

impl fmt::Display for Autosaved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WorldHeader { space, generation, metadata, .. } = &self.header;
        let title =
            self.extras.autosave.as_ref().map_or(&metadata.name, |autosave| &autosave.title);
        if let Some(title) = title {
            write!(f, "{}, ", format::quoted(title))?;
        }
        write!(f, "{}, at generation {}", space.size_label(), generation.brief())
    }
}
