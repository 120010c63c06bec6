//! One request's turn at its visitor's board, on a thread of its own.

use std::fs;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use super::auth::Secret;
use super::board::{Board, Cost};
use super::boards::Place;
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
    /// It dies when the client goes away.
    waiting: Weak<()>,
}

impl Visit<'_> {
    /// Steps the board for as long as the client waits for that. Past any time limit, it stops as soon
    /// as it has stepped at all. With `aged`, it follows the ages of the cells there.
    pub fn step(
        &mut self,
        generations: u64,
        limit: Option<Duration>,
        aged: Option<Rect>,
    ) -> Result<()> {
        self.board.simulation().generation_after(generations)?;
        let (start, first) = (Instant::now(), self.board.simulation().generation());
        let is_wanted = |session: &Session| {
            let is_late =
                limit.is_some_and(|limit| start.elapsed() > limit) && session.generation() > first;
            !is_late && self.waiting.strong_count() > 0 && !self.site.interrupt.is_requested()
        };
        self.board.change(|session, ages| {
            aged.into_iter().try_for_each(|rect| ages.record(session.cells(), first, rect))?;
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

/// Does something slow where it holds up no other request.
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
        let (place, path) = self.boards.slot(visitor)?;
        let (mut place, client) = (place.lock_owned().await, Arc::new(()));
        let waiting = Arc::downgrade(&client);
        blocking(move || {
            if place.path != path
                && (!place.path.exists() || fs::rename(&place.path, &path).is_ok())
            {
                place.path = path;
            }
            let loaded = self.load_board(visitor, &mut place, fresh);
            self.boards.settle(visitor, &place);
            let is_new = loaded?;
            let board = place.board.as_mut().expect("a board was loaded");
            let (is_large, revision) = (board.is_large(), board.simulation().revision());
            let mut visit = Visit { site: &self, board, is_new, waiting };
            let done = self.on_threads(is_large, || job(&mut visit));
            // Once a save has failed, every change says so until one succeeds.
            let has_changed = is_new || board.simulation().revision() != revision;
            let saves_now = saving == Saving::Now && !is_large;
            if has_changed && (board.is_unsaved || saves_now) {
                place.save().map_err(unsaved)?;
            } else if saves_now {
                place.save().unwrap_or_else(super::log::warn);
            } else {
                place.save_if_due();
            }
            done
        })
        .await
    }

    fn on_threads<T: Send>(&self, is_large: bool, job: impl FnOnce() -> T + Send) -> T {
        if is_large { self.heavy.install(job) } else { job() }
    }

    /// Puts a board in the place if need be, and says whether it is a new one.
    fn load_board(
        &self,
        visitor: Secret,
        place: &mut Place,
        fresh: Option<Start>,
    ) -> HttpResult<bool> {
        if fresh.is_none() && place.board.is_some() {
            return Ok(false);
        }
        let stored = if fresh.is_none() { stored(place)? } else { None };
        let is_new = stored.is_none();
        let start = match fresh.or(stored).or_else(|| self.given.clone()) {
            Some(start) => start,
            None => QueryParams::random_start(&self.limits)?,
        };
        // The old board stays until the new one is whole.
        let (new, old) =
            (Cost::of(&start), place.board.as_ref().map_or(0, |board| board.cost.memory));
        self.boards.reserve(visitor, Cost { memory: new.memory + old, ..new })?;
        let is_large = start.world.size.area() > Board::LARGE;
        let board =
            place.board.insert(self.on_threads(is_large, || Board::new(start, &self.selector))?);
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

/// The board in a place's file. One that is damaged is set aside, and never overwritten.
fn stored(place: &Place) -> Result<Option<Start>> {
    if !place.path.exists() {
        return Ok(None);
    }
    let source = Source::file(&place.path).map_err(|error| Error::Device(error.to_string()))?;
    match Setup::new().source(source).start() {
        Err(why) if matches!(why.cause(), Error::Input(_)) => {
            let aside = place.path.with_extension("unread");
            fs::rename(&place.path, &aside)?;
            super::log::warn(format!(
                "{why}\nit is now {}, and its visitor has a new board",
                format::path(&aside)
            ));
            Ok(None)
        }
        start => start.map(Some),
    }
}
