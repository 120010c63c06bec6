//! One visitor's board, which is in memory or only in its file, and the saving of it.

use std::fs;
use std::path::PathBuf;

use super::cost::Cost;
use super::http_error::{HttpError, HttpResult};
use super::log;
use super::save_schedule::SaveSchedule;
use crate::gpu::Gpu;
use crate::page::{Board, BoardVersion, RecentActions};
use crate::pattern::{FileFormat, Source};
use crate::rule::RuleAccess;
use crate::simulation::{Setup, Start};
use crate::util::{files, format};
use crate::{Error, Result};

/// One request at a time locks an entry.
pub struct BoardEntry {
    /// `None` while the board is only on the disk, and before the visitor has one.
    pub board: Option<Board>,
    /// The board's file, which may not exist yet.
    path: PathBuf,
    /// The board's version at the last [`BoardEntry::note_changes`]. It stays when the board is
    /// unloaded.
    version: BoardVersion,
    pub recent_actions: RecentActions,
    schedule: SaveSchedule,
    /// The memory of the largest rule that the board has had since it was loaded. Its undo may still
    /// hold that rule.
    largest_rule_bytes: usize,
}

impl BoardEntry {
    pub fn unloaded(path: PathBuf, version: BoardVersion) -> Self {
        Self {
            board: None,
            path,
            version,
            recent_actions: RecentActions::default(),
            schedule: SaveSchedule::default(),
            largest_rule_bytes: 0,
        }
    }

    pub fn version(&self) -> BoardVersion {
        self.version
    }

    pub fn largest_rule_bytes(&self) -> usize {
        self.largest_rule_bytes
    }

    pub fn cost(&self) -> Cost {
        match &self.board {
            Some(board) => Cost::of_board(board),
            None => Cost::of_file(fs::metadata(&self.path).map_or(0, |file| file.len())),
        }
    }

    /// Moves any file to another path. If that fails, the board keeps the path that it has.
    pub fn move_file_to(&mut self, path: PathBuf) {
        if self.path == path {
            return;
        }
        if self.path.exists() && fs::rename(&self.path, &path).is_err() {
            return;
        }
        self.path = path;
    }

    /// The board in the file, if there is a file. A damaged file is renamed, and never overwritten.
    pub fn read_file(&self, rule_access: RuleAccess) -> HttpResult<Option<Start>> {
        if !self.path.exists() {
            return Ok(None);
        }
        // A file that cannot be opened is the server's fault, and its path is not for visitors.
        let source = Source::file(&self.path).map_err(HttpError::internal)?;
        match (Setup { rule_access, ..Setup::new() }).source(source).start() {
            Ok(start) => Ok(Some(start)),
            Err(why) if matches!(why.cause(), Error::Input(_)) => {
                let aside = self.path.with_extension("unread");
                fs::rename(&self.path, &aside).map_err(Error::from)?;
                let aside = format::path(&aside);
                log::warn(format!("{why}\nit is now {aside}, and its visitor has a new board"));
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Takes the board that was made from the file. It goes on with the version that it had.
    pub fn load(&mut self, mut board: Board) {
        board.version = self.version;
        self.largest_rule_bytes = board.world().rule.extension_bytes();
        self.schedule.restart_for(&board);
        self.board = Some(board);
    }

    /// Drops the board from memory, with any changes that are not saved.
    pub fn unload(&mut self) {
        self.board = None;
        self.schedule = SaveSchedule::default();
        self.largest_rule_bytes = 0;
    }

    /// If the board is on a GPU that has failed, drops it and returns that failure. The next request
    /// then opens it as it was last saved.
    pub fn unload_if_lost(&mut self) -> Result<()> {
        let gpu = self.board.as_ref().and_then(|board| board.simulation().backend().gpu());
        let health = gpu.map_or(Ok(()), Gpu::check);
        if health.is_err() {
            self.unload();
            self.version = BoardVersion::new();
        }
        health
    }

    /// Plans a save if the board has been made, changed or replaced since the last call.
    pub fn note_changes(&mut self) {
        let Some(board) = &self.board else { return };
        self.largest_rule_bytes = self.largest_rule_bytes.max(board.world().rule.extension_bytes());
        if board.version.id != self.version.id {
            self.schedule.restart_for(board);
        }
        if board.version != self.version {
            self.schedule.note_change();
            self.version = board.version;
        }
    }

    pub fn has_failed_to_save(&self) -> bool {
        self.schedule.has_failed()
    }

    /// Saves the board now, if it has changed.
    pub fn save(&mut self) -> Result<()> {
        self.note_changes();
        let Some(board) = &mut self.board else { return Ok(()) };
        let saved = self.schedule.save_if_changed(|| {
            files::replace(&self.path, |out| {
                board.with_save_data(|data| data.write(FileFormat::Tlife, out))
            })
        });
        self.unload_if_lost()?;
        saved
    }

    /// A failure is only logged, and the save is tried again later.
    pub fn save_if_due(&mut self) {
        if self.schedule.is_due() {
            self.save().unwrap_or_else(log::warn);
        }
    }
}
