//! Runs a request on its visitor's board, with the board locked, on a blocking thread.

use std::fs;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use super::auth::Secret;
use super::board::{Board, Cost};
use super::boards::BoardEntry;
use super::http_error::{HttpError, HttpResult};
use super::query::QueryParams;
use super::site::Site;
use crate::engine::TIME_SLICE;
use crate::grid::Rect;
use crate::pattern::Source;
use crate::session::Session;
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

/// What a route's job is given.
pub struct Visit<'a> {
    pub site: &'a Site,
    pub board: &'a mut Board,
    /// Whether the board was made for this request.
    pub is_new: bool,
    /// Its strong count falls to 0 when the client disconnects.
    waiting: Weak<()>,
}

impl Visit<'_> {
    /// Steps the board, and stops early if the client disconnects. After `limit`, it stops once at
    /// least one generation is done. With `aged`, it records the ages of the cells in that
    /// rectangle.
    pub fn step(
        &mut self,
        generations: u64,
        limit: Option<Duration>,
        aged: Option<Rect>,
    ) -> Result<()> {
        self.board.simulation().generation_after(&generations.into())?;
        let (start, first) = (Instant::now(), self.board.simulation().exact_generation().clone());
        let is_wanted = |session: &Session| {
            let is_late =
                limit.is_some_and(|limit| start.elapsed() > limit) && session.generation() > first;
            !is_late && self.waiting.strong_count() > 0 && !self.site.interrupt.is_requested()
        };
        self.board.change(|session, ages| {
            aged.into_iter().try_for_each(|rect| ages.record(session.cells(), &first, rect))?;
            session.step(generations);
            while session.is_running() && is_wanted(session) {
                match aged {
                    Some(rect) => session.work_observed(TIME_SLICE, |cells, generation| {
                        ages.record(cells, generation, rect)
                    })?,
                    None => session.work(TIME_SLICE)?,
                };
            }
            Ok(())
        })
    }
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
        let (mut entry, client) = (entry.lock_owned().await, Arc::new(()));
        let waiting = Arc::downgrade(&client);
        blocking(move || {
            if entry.path != path
                && (!entry.path.exists() || fs::rename(&entry.path, &path).is_ok())
            {
                entry.path = path;
            }
            let loaded = self.load_board(visitor, &mut entry, fresh);
            self.boards.update_cost(visitor, &entry);
            let is_new = loaded?;
            let board = entry.board.as_mut().expect("a board was loaded");
            let (is_large, revision) = (board.is_large(), board.simulation().revision());
            let mut visit = Visit { site: &self, board, is_new, waiting };
            let done = self.on_threads(is_large, || job(&mut visit));
            // Once a save has failed, every change tries to save at once and reports a failure,
            // until a save succeeds.
            let has_changed = is_new || board.simulation().revision() != revision;
            let saves_now = saving == Saving::Now && !is_large;
            if has_changed && (board.is_unsaved || saves_now) {
                entry.save().map_err(unsaved)?;
            } else if saves_now {
                entry.save().unwrap_or_else(super::log::warn);
            } else {
                entry.save_if_due();
            }
            done
        })
        .await
    }

    fn on_threads<T: Send>(&self, is_large: bool, job: impl FnOnce() -> T + Send) -> T {
        if is_large { self.heavy.install(job) } else { job() }
    }

    /// Loads or creates the entry's board if needed, and returns whether it is new.
    fn load_board(
        &self,
        visitor: Secret,
        entry: &mut BoardEntry,
        fresh: Option<Start>,
    ) -> HttpResult<bool> {
        if fresh.is_none() && entry.board.is_some() {
            return Ok(false);
        }
        let stored = if fresh.is_none() { stored(entry)? } else { None };
        let is_new = stored.is_none();
        let start = match fresh.or(stored).or_else(|| self.given.clone()) {
            Some(start) => start,
            None => QueryParams::random_start(&self.limits)?,
        };
        // The old board stays in memory until the new one is built.
        let (new, old) =
            (Cost::of(&start), entry.board.as_ref().map_or(0, |board| board.cost.memory));
        self.boards.reserve(visitor, Cost { memory: new.memory + old, ..new })?;
        let is_large = start.world.size.area() > Board::LARGE;
        let board =
            entry.board.insert(self.on_threads(is_large, || Board::new(start, &self.selector))?);
        if is_new {
            board.schedule_save();
        }
        Ok(is_new)
    }
}

fn unsaved(error: Error) -> HttpError {
    super::log::warn(error);
    HttpError::new(
        StatusCode::INSUFFICIENT_STORAGE,
        "the board has changed, but the server could not save it; its disk may be full. \
         The board is in memory only, and /board.tlife downloads it",
    )
}

/// The board in an entry's file. A damaged file is renamed, and never overwritten.
fn stored(entry: &BoardEntry) -> Result<Option<Start>> {
    if !entry.path.exists() {
        return Ok(None);
    }
    let source = Source::file(&entry.path).map_err(|error| Error::Device(error.to_string()))?;
    match Setup::new().source(source).start() {
        Err(why) if matches!(why.cause(), Error::Input(_)) => {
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
