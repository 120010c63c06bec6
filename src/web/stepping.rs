//! Steps a visitor's board within the server's limits, and keeps its cells' ages.

use std::time::{Duration, Instant};

use super::board::Board;
use super::http_error::{HttpError, HttpResult};
use super::visit::Visit;
use crate::Result;
use crate::engine::TIME_SLICE;
use crate::grid::Rect;
use crate::session::Session;
use crate::util::format;
use crate::view::picture::Ages;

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
}

impl Visit<'_> {
    /// It stops early if the client disconnects.
    pub fn step(&mut self, request: StepRequest) -> HttpResult<()> {
        self.board.simulation().generation_after(&request.generations.into())?;
        if let Some(rect) = request.ages_in.filter(|_| request.generations < AGE_SPAN) {
            self.find_ages(rect)?;
        }
        if request.generations == 0 {
            return Ok(());
        }
        let start = Instant::now();
        let first = self.board.session().generation();
        let last = &first + &request.generations.into();
        let site = self.site;
        let connection = &self.connection;
        let passed_limit = |session: &mut Session| -> Result<Option<String>> {
            let Some(tree) = session.cells().tree()? else { return Ok(None) };
            let most = Board::max_tree_bytes(&site.limits);
            if tree.store.bytes() > most {
                return Ok(Some(format!("has outgrown this server's {}", format::bytes(most))));
            }
            let seconds = PLANE_TIME.as_secs();
            let is_late = start.elapsed() > PLANE_TIME;
            Ok(is_late.then(|| format!("takes more than {seconds} s to go further")))
        };
        let is_wanted = |session: &Session| {
            let is_late = request.timeout.is_some_and(|timeout| start.elapsed() > timeout);
            !(is_late && session.generation() > first)
                && connection.strong_count() > 0
                && !site.interrupt.is_requested()
        };
        // Ages are recorded only during the last `AGE_SPAN` generations.
        let unobserved =
            request.generations.saturating_sub(request.ages_in.map_or(0, |_| AGE_SPAN));
        let stopped_by = self.board.change(|session, ages| {
            if !request.continues {
                // This begins a new undo step.
                session.step(0);
            }
            for (generations, ages_in) in
                [(unobserved, None), (request.generations - unobserved, request.ages_in)]
            {
                session.continue_run(generations);
                while session.is_running() {
                    let why = passed_limit(session)?;
                    if why.is_some() || !is_wanted(session) {
                        return Ok(why);
                    }
                    work_and_record_ages(session, ages, ages_in)?;
                }
            }
            Ok(None)
        })?;
        let generation = self.board.session().generation();
        let has_ages = generation == last || unobserved == 0;
        self.board.ages.valid_for = request
            .ages_in
            .filter(|_| has_ages)
            .map(|rect| (self.board.simulation().revision(), rect));
        match stopped_by {
            Some(why) => Err(HttpError::bad_request(format!(
                "the pattern {why}; it stays at generation {generation}"
            ))),
            None => Ok(()),
        }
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
