//! Runs a route's job on its visitor's board, with the board locked, on a blocking thread.

use std::sync::{Arc, Weak};

use axum::http::StatusCode;
use tokio::sync::OwnedMutexGuard;

use super::board_entry::BoardEntry;
use super::cost::Cost;
use super::http_error::{HttpError, HttpResult};
use super::log;
use super::secret::Secret;
use super::site::Site;
use crate::Error;
use crate::engine::WorldSpec;
use crate::page::{self, Board, HostContext};
use crate::simulation::Start;

/// When a change reaches the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    /// Before the reply, unless the board is large.
    Now,
    /// When the board's `SaveSchedule` says.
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
    pub board: &'a mut Board,
    pub origin: BoardOrigin,
    pub host: HostContext<'a>,
}

/// Runs a slow job on a blocking thread, so that it delays no other request.
pub async fn blocking<T: Send + 'static>(
    job: impl FnOnce() -> HttpResult<T> + Send + 'static,
) -> HttpResult<T> {
    match tokio::task::spawn_blocking(job).await {
        Ok(result) => result,
        Err(_panic) => Err(HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed")),
    }
}

impl Site {
    /// Does a job on a visitor's board. If there is a `new_board`, it first takes that board's place.
    pub async fn visit<T: Send + 'static>(
        self: Arc<Self>,
        visitor: Secret,
        new_board: Option<Start>,
        saving: Saving,
        job: impl FnOnce(Visit) -> HttpResult<T> + Send + 'static,
    ) -> HttpResult<T> {
        let (entry, path) = self.boards.admit(visitor)?;
        let mut entry = entry.lock_owned().await;

        // When the client disconnects, axum drops this future, and `connected` with it. The blocking
        // thread carries on, and sees that through `connection`.
        let connected = Arc::new(());
        let connection = Arc::downgrade(&connected);

        blocking(move || {
            entry.move_file_to(path);
            entry.unload_if_lost().unwrap_or_else(log::warn);
            let version_before = entry.version();
            let mut locked = LockedEntry { site: &self, visitor, entry };

            let origin = locked.prepare_board(new_board)?;
            let memory_before = locked.entry.cost().memory;
            let reply = locked.run_job(job, origin, &connection);

            // A job that has failed may still have changed the board, so these come before its reply.
            locked.make_room_for_undo(memory_before)?;
            locked.check_device()?;
            let has_changed = locked.entry.version() != version_before;
            locked.save(saving, has_changed)?;
            reply
        })
        .await
    }

    /// Runs work for a large world on the large boards' threads, and for any other on this thread.
    fn on_threads_for<T: Send>(&self, world: WorldSpec, work: impl FnOnce() -> T + Send) -> T {
        if Board::is_large(world) { self.large_board_pool.install(work) } else { work() }
    }

    fn build_board(&self, start: Start) -> crate::Result<Board> {
        let limits = self.limits.for_a_board();
        self.on_threads_for(start.world(), || Board::new(start, &self.selector, limits))
    }
}

/// A visitor's entry, for as long as one request has it. Its methods are the steps of a visit.
struct LockedEntry<'a> {
    site: &'a Site,
    visitor: Secret,
    entry: OwnedMutexGuard<BoardEntry>,
}

/// Before the job.
impl LockedEntry<'_> {
    /// Makes sure that the entry has a board in memory.
    fn prepare_board(&mut self, new_board: Option<Start>) -> HttpResult<BoardOrigin> {
        let origin = match new_board {
            Some(start) => self.replace_or_create(start),
            None => self.load_or_create(),
        };
        self.entry.note_changes();
        // Room may have been reserved for a board that then failed, or for two boards at once.
        self.site.boards.update_cost(self.visitor, &self.entry);
        origin
    }

    fn load_or_create(&mut self) -> HttpResult<BoardOrigin> {
        self.load_from_file_if(|_| true)?;
        if self.entry.board.is_some() {
            return Ok(BoardOrigin::Earlier);
        }
        let start = match &self.site.given {
            Some(given) => given.clone(),
            None => page::random_start(&self.site.limits.for_a_board())?,
        };
        self.create(start)
    }

    fn replace_or_create(&mut self, start: Start) -> HttpResult<BoardOrigin> {
        // The old board is wanted only so that undo can bring it back. If it is too large for that,
        // or cannot be loaded, the new board does without it.
        let limits = self.site.limits.for_a_board();
        let _ = self.load_from_file_if(|world| Board::is_small_enough_for_undo(world, &limits));
        let Some(board) = &mut self.entry.board else { return self.create(start) };

        // The old board stays in memory until the new one is built.
        let mut cost = Cost::of_start(&start, &limits);
        cost.memory += Cost::of_board(board).memory;
        self.site.boards.reserve(self.visitor, cost)?;
        self.site.on_threads_for(start.world(), || board.replace(start))?;
        Ok(BoardOrigin::Replacement)
    }

    /// Loads the board if it is only on the disk, and its world is wanted.
    fn load_from_file_if(&mut self, is_wanted: impl FnOnce(WorldSpec) -> bool) -> HttpResult<()> {
        if self.entry.board.is_some() {
            return Ok(());
        }
        let Some(start) = self.entry.read_file(self.site.rule_access())? else { return Ok(()) };
        if is_wanted(start.world()) {
            let board = self.reserve_and_build(start)?;
            self.entry.load(board);
        }
        Ok(())
    }

    fn create(&mut self, start: Start) -> HttpResult<BoardOrigin> {
        self.entry.board = Some(self.reserve_and_build(start)?);
        Ok(BoardOrigin::First)
    }

    fn reserve_and_build(&self, start: Start) -> HttpResult<Board> {
        let cost = Cost::of_start(&start, &self.site.limits.for_a_board());
        self.site.boards.reserve(self.visitor, cost)?;
        Ok(self.site.build_board(start)?)
    }
}

/// The job, and after it.
impl LockedEntry<'_> {
    fn board(&mut self) -> &mut Board {
        self.entry.board.as_mut().expect("the board has been prepared")
    }

    fn run_job<T: Send>(
        &mut self,
        job: impl FnOnce(Visit) -> T + Send,
        origin: BoardOrigin,
        connection: &Weak<()>,
    ) -> T {
        let site = self.site;
        let BoardEntry { board, recent_actions, .. } = &mut *self.entry;
        let board = board.as_mut().expect("the board has been prepared");
        let reply = site.on_threads_for(board.world(), || {
            let host = HostContext {
                recent_actions,
                offered_world: site.given.as_ref().map(|given| given.world()),
                is_cancelled: &|| connection.strong_count() == 0 || site.interrupt.is_requested(),
            };
            job(Visit { board, origin, host })
        });
        self.entry.note_changes();
        reply
    }

    /// Reserves more memory if the board now keeps more for undo. If there is none to be had, the
    /// board forgets its past.
    fn make_room_for_undo(&mut self, memory_before: u64) -> HttpResult<()> {
        let cost = self.entry.cost();
        if cost.memory <= memory_before {
            return Ok(());
        }
        if self.site.boards.reserve(self.visitor, cost).is_err() {
            self.board().trim_the_past(0)?;
        }
        Ok(())
    }

    /// Unloads the board, and fails, if its GPU was lost during the job. Either way, the visitor's
    /// reservation becomes what they now use.
    fn check_device(&mut self) -> HttpResult<()> {
        let health = self.entry.unload_if_lost();
        self.site.boards.update_cost(self.visitor, &self.entry);
        health.map_err(change_not_kept)
    }

    /// Saves the board if it is time to. A failure is reported only if this request has changed the
    /// board, so that a board can still be seen and downloaded when the disk is full.
    fn save(&mut self, saving: Saving, has_changed: bool) -> HttpResult<()> {
        let saves_now = saving == Saving::Now && !Board::is_large(self.board().world());
        // Once a save has failed, every change tries again at once, until a save succeeds.
        if has_changed && (saves_now || self.entry.has_failed_to_save()) {
            return self.entry.save().map_err(change_not_kept);
        }
        if saves_now {
            self.entry.save().unwrap_or_else(log::warn);
        } else {
            self.entry.save_if_due();
        }
        Ok(())
    }
}

/// Logs why a change to a board could not be saved, and gives the reply.
fn change_not_kept(error: Error) -> HttpError {
    let is_lost = error.is_device_failure();
    log::warn(error);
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
