//! Runs a request on its visitor's board, with the board locked, on a blocking thread.

use std::fs;
use std::sync::{Arc, Weak};

use axum::http::StatusCode;

use super::auth::Secret;
use super::board::{Board, Cost};
use super::boards::{BoardEntry, RecentActions};
use super::http_error::{HttpError, HttpResult};
use super::query::QueryParams;
use super::site::Site;
use crate::pattern::Source;
use crate::rule::Rule;
use crate::simulation::{Setup, Start};
use crate::util::format;
use crate::{Error, Result};

/// When a change reaches the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    /// Before the reply, unless the board is large.
    Now,
    Soon,
}

/// How a request came by its board.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BoardOrigin {
    /// The visitor had it already.
    Earlier,
    /// It was made for this request, and is the visitor's first.
    First,
    /// It was made for this request, in place of another.
    Replacement,
}

/// What a route's job is given.
pub struct Visit<'a> {
    pub site: &'a Site,
    pub board: &'a mut Board,
    pub origin: BoardOrigin,
    pub recent_actions: &'a mut RecentActions,
    /// Its strong count falls to 0 when the client disconnects.
    pub connection: Weak<()>,
}

/// Runs a slow job on a blocking thread, so that it delays no other request.
pub async fn blocking<T: Send + 'static>(
    job: impl FnOnce() -> HttpResult<T> + Send + 'static,
) -> HttpResult<T> {
    let done = tokio::task::spawn_blocking(job).await;
    done.map_err(|_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed"))?
}

impl Site {
    /// Does a job on a visitor's board, which `fresh` first replaces if there is one.
    pub async fn visit<T: Send + 'static>(
        self: Arc<Self>,
        visitor: Secret,
        fresh: Option<Start>,
        saving: Saving,
        job: impl FnOnce(&mut Visit) -> HttpResult<T> + Send + 'static,
    ) -> HttpResult<T> {
        let (entry, path) = self.boards.slot(visitor)?;
        let mut entry = entry.lock_owned().await;
        // axum drops this future, and `client` with it, when the client disconnects.
        let client = Arc::new(());
        let connection = Arc::downgrade(&client);
        blocking(move || {
            // The file of a visitor who has come back moves out of `new/`.
            if entry.path != path
                && (!entry.path.exists() || fs::rename(&entry.path, &path).is_ok())
            {
                entry.path = path;
            }
            entry.unload_if_lost().unwrap_or_else(super::log::warn);
            let version = entry.version;
            let loaded = self.load_board(visitor, &mut entry, fresh);
            self.boards.update_cost(visitor, &entry);
            let origin = loaded?;
            let BoardEntry { board, recent_actions, .. } = &mut *entry;
            let board = board.as_mut().expect("a board was loaded");
            let is_large = Board::is_large(board.simulation().world());
            let reserved = board.cost();
            let mut visit = Visit { site: &self, board, origin, recent_actions, connection };
            let done = self.on_pool(is_large, || job(&mut visit));
            // If the history has grown and there is no room for it, it is dropped.
            let cost = board.cost();
            if cost.memory > reserved.memory && self.boards.reserve(visitor, cost).is_err() {
                board.trim_history(0)?;
            }
            let is_unsaved = board.is_unsaved;
            entry.version = board.version;
            let health = entry.unload_if_lost();
            self.boards.update_cost(visitor, &entry);
            health.map_err(not_kept)?;
            // Once a save has failed, every change tries to save at once and reports a failure,
            // until a save succeeds.
            let has_changed = entry.version != version;
            let saves_now = saving == Saving::Now && !is_large;
            if has_changed && (is_unsaved || saves_now) {
                entry.save().map_err(not_kept)?;
            } else if saves_now {
                entry.save().unwrap_or_else(super::log::warn);
            } else {
                entry.save_if_due();
            }
            done
        })
        .await
    }

    /// Runs a job on the large boards' threads, or else on this one.
    fn on_pool<T: Send>(&self, is_large: bool, job: impl FnOnce() -> T + Send) -> T {
        if is_large { self.large_board_pool.install(job) } else { job() }
    }

    /// Loads or creates the entry's board if needed.
    fn load_board(
        &self,
        visitor: Secret,
        entry: &mut BoardEntry,
        fresh: Option<Start>,
    ) -> HttpResult<BoardOrigin> {
        if entry.board.is_none() {
            match self.reopen(visitor, entry, fresh.is_some()) {
                // Only undo needs the old board.
                Err(_) if fresh.is_some() => {}
                reopened => reopened?,
            }
        }
        let start = match fresh {
            Some(start) => start,
            None if entry.board.is_some() => return Ok(BoardOrigin::Earlier),
            None => match &self.given {
                Some(given) => given.clone(),
                None => QueryParams::random_start(&self.limits)?,
            },
        };
        let origin =
            if entry.board.is_some() { BoardOrigin::Replacement } else { BoardOrigin::First };
        // The old board stays in memory until the new one is built.
        let new = Cost::of(&start, &self.limits);
        let old = entry.board.as_ref().map_or(0, |board| board.cost().memory);
        self.boards.reserve(visitor, Cost { memory: new.memory + old, ..new })?;
        self.on_pool(Board::is_large(start.world()), || match &mut entry.board {
            Some(board) => board.replace(start),
            None => Board::new(start, &self.selector, self.limits)
                .map(|board| entry.board.insert(board).schedule_save()),
        })?;
        Ok(origin)
    }

    /// Brings any board that is on the disk into memory. One that is only wanted for undoing its
    /// replacement is left there if it is too large for that.
    fn reopen(&self, visitor: Secret, entry: &mut BoardEntry, is_for_undo: bool) -> HttpResult<()> {
        let is_wanted =
            |start: &Start| !is_for_undo || Board::keeps_history(start.world(), &self.limits);
        let Some(start) = read_board_file(entry)?.filter(is_wanted) else { return Ok(()) };
        self.boards.reserve(visitor, Cost::of(&start, &self.limits))?;
        let is_large = Board::is_large(start.world());
        let board = self.on_pool(is_large, || Board::new(start, &self.selector, self.limits))?;
        entry.board.insert(board).version = entry.version;
        Ok(())
    }
}

/// The reply when a change to a board could not be saved.
fn not_kept(error: Error) -> HttpError {
    let is_lost = error.is_device_failure();
    super::log::warn(error);
    if is_lost {
        let why = "the server's GPU failed, so the board has gone back to its last save; try again";
        return HttpError::new(StatusCode::SERVICE_UNAVAILABLE, why);
    }
    HttpError::new(
        StatusCode::INSUFFICIENT_STORAGE,
        "the board has changed, but the server could not save it; its disk may be full. \
         The board is in memory only, and /board.tlife downloads it",
    )
}

/// The board in an entry's file. A damaged file is renamed, and never overwritten.
fn read_board_file(entry: &BoardEntry) -> Result<Option<Start>> {
    if !entry.path.exists() {
        return Ok(None);
    }
    let source = Source::file(&entry.path).map_err(|error| Error::Device(error.to_string()))?;
    match Setup::new().source(source).start() {
        Err(why) if matches!(why.cause(), Error::Input(_)) => {
            // A sound file is refused too while there is no room for its rule.
            Rule::check_memory_limit()?;
            let aside = entry.path.with_extension("unread");
            fs::rename(&entry.path, &aside)?;
            super::log::warn(format!(
                "{why}\nit is now {}, and its visitor has a new board",
                format::path(&aside)
            ));
            Ok(None)
        }
        start => start.map(Some),
    }
}
