//! Steps a visitor's board within the server's limits, and keeps its cells' ages.

use std::sync::Weak;
use std::time::{Duration, Instant};

use super::board::Board;
use super::http_error::{HttpError, HttpResult};
use super::site::Site;
use super::visit::{BoardOrigin, Visit};
use crate::engine::{CellReaderExt, TIME_SLICE};
use crate::grid::Rect;
use crate::session::Session;
use crate::util::format;
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// A request's time on the plane, where the work of a generation has no bound.
const PLANE_TIME: Duration = Duration::from_secs(10);
/// Ages depend on this many of the latest generations.
const AGE_SPAN: u64 = Ages::OLDEST as u64;

/// Some generations to step.
#[derive(Clone, Copy, Default)]
pub struct StepRequest {
    pub generations: u64,
    /// Whether undo takes them back together with the ones before.
    pub continues: bool,
    /// After this long, it stops once at least one generation is done.
    pub timeout: Option<Duration>,
    /// The cells whose ages are wanted afterwards.
    pub ages_in: Option<Rect>,
    /// Whether a limit takes back the generations that were done before it was met.
    pub is_all_or_nothing: bool,
}

impl StepRequest {
    /// The generations that come before those in which ages are recorded.
    fn unobserved(&self) -> u64 {
        self.generations.saturating_sub(self.ages_in.map_or(0, |_| AGE_SPAN))
    }
}

/// A request's stepping, while it is under way.
struct Run<'a> {
    request: StepRequest,
    site: &'a Site,
    /// As [`Visit::connection`].
    connection: &'a Weak<()>,
    first: Count,
    began: Instant,
}

impl Run<'_> {
    fn step(&self, session: &mut Session, ages: &mut Ages) -> Result<()> {
        let StepRequest { generations, continues, ages_in, .. } = self.request;
        if !continues {
            // This begins a new undo step.
            session.step(0);
        }
        let unobserved = self.request.unobserved();
        for (generations, ages_in) in [(unobserved, None), (generations - unobserved, ages_in)] {
            session.continue_run(generations);
            while session.is_running() {
                self.check_limits(session)?;
                if !self.is_wanted(session) {
                    return Ok(());
                }
                work_and_record_ages(session, ages, ages_in)?;
            }
        }
        Ok(())
    }

    fn check_limits(&self, session: &mut Session) -> Result<()> {
        let Some(tree) = session.cells().tree()? else { return Ok(()) };
        let most = Board::max_tree_bytes(&self.site.limits);
        let why = if tree.store.bytes() > most {
            format!("outgrows this server's {} at", format::bytes(most))
        } else if self.began.elapsed() > PLANE_TIME {
            format!("takes more than {} s to pass", PLANE_TIME.as_secs())
        } else {
            return Ok(());
        };
        Err(Error::Limit(format!("the pattern {why} generation {}", session.generation())))
    }

    fn is_wanted(&self, session: &Session) -> bool {
        let is_late = self.request.timeout.is_some_and(|timeout| self.began.elapsed() > timeout);
        !(is_late && session.generation() > self.first)
            && self.connection.strong_count() > 0
            && !self.site.interrupt.is_requested()
    }
}

impl Visit<'_> {
    /// Steps so many generations, or else leaves the visitor's board as it was before the request.
    pub fn step_or_refuse(&mut self, generations: u64) -> HttpResult<()> {
        let request =
            StepRequest { generations, is_all_or_nothing: true, ..StepRequest::default() };
        let Some(limit) = self.step(request)? else { return Ok(()) };
        if self.origin == BoardOrigin::Replacement {
            self.board.change(|session, _| session.revoke())?;
        }
        Err(HttpError::bad_request(format!("{limit}, so no generation is stepped")))
    }

    /// Steps as far as the limits allow, and says which has stopped it, if any. It also stops if the
    /// client disconnects.
    pub fn step(&mut self, request: StepRequest) -> Result<Option<String>> {
        match self.try_step(request) {
            Err(error) if error.is_user_error() => Ok(Some(error.cause().to_string())),
            stepped => stepped.map(|()| None),
        }
    }

    fn try_step(&mut self, request: StepRequest) -> Result<()> {
        let last = self.board.simulation().generation_after(&request.generations.into())?;
        if let Some(rect) = request.ages_in.filter(|_| request.generations < AGE_SPAN) {
            self.find_ages(rect)?;
        }
        if request.generations == 0 {
            return Ok(());
        }
        let run = Run {
            request,
            site: self.site,
            connection: &self.connection,
            first: self.board.session().generation(),
            began: Instant::now(),
        };
        self.board.change(|session, ages| {
            // Only an unbounded world can meet a limit part of the way.
            let may_go_back =
                request.is_all_or_nothing && session.simulation().world().is_unbounded();
            let bookmark = may_go_back.then(|| session.bookmark()).transpose()?;
            let stepped = run.step(session, ages);
            if let Some(bookmark) =
                bookmark.filter(|_| stepped.as_ref().is_err_and(Error::is_user_error))
            {
                session.return_to(bookmark)?;
            }
            stepped
        })?;
        let has_ages = self.board.session().generation() == last || request.unobserved() == 0;
        self.board.ages.valid_for = request
            .ages_in
            .filter(|_| has_ages)
            .map(|rect| (self.board.simulation().revision(), rect));
        Ok(())
    }

    /// Replays the latest generations, unless the ages in this rectangle are known.
    fn find_ages(&mut self, rect: Rect) -> Result<()> {
        let revision = self.board.simulation().revision();
        let has_history = self.board.has_history();
        let covers =
            |(of, known): (_, Rect)| of == revision && known.including(Some(rect)) == known;
        if self.board.ages.valid_for.is_some_and(covers) {
            return Ok(());
        }
        self.board.rewind_and_return(|session, ages| {
            let now = session.generation();
            if has_history {
                *ages = Ages::default();
                session.rewind_to(now.saturating_sub(&AGE_SPAN.into()));
                session.seek_to_the_end()?;
            }
            session.continue_run(&now - &session.generation());
            loop {
                work_and_record_ages(session, ages, Some(rect))?;
                if !session.is_running() && !session.is_seeking() {
                    return Ok(());
                }
            }
        })?;
        self.board.ages.valid_for = Some((self.board.simulation().revision(), rect));
        Ok(())
    }
}

/// Does a time slice, and records the ages in a rectangle before and during it.
fn work_and_record_ages(
    session: &mut Session,
    ages: &mut Ages,
    ages_in: Option<Rect>,
) -> Result<()> {
    let Some(rect) = ages_in else { return session.work(TIME_SLICE).map(drop) };
    let generation = session.simulation().exact_generation().clone();
    ages.record(session.cells(), &generation, rect)?;
    session
        .work_observed(TIME_SLICE, |cells, generation| ages.record(cells, generation, rect))
        .map(drop)
}
