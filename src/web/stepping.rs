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
pub struct Run {
    pub generations: u64,
    /// Whether undo takes them back together with the ones before.
    pub continues: bool,
    /// After this long, it stops once at least one generation is done.
    pub time: Option<Duration>,
    /// The cells whose ages are wanted afterwards.
    pub aged: Option<Rect>,
}

impl Visit<'_> {
    /// It stops early if the client disconnects.
    pub fn step(&mut self, run: Run) -> HttpResult<()> {
        self.board.simulation().generation_after(&run.generations.into())?;
        if let Some(rect) = run.aged.filter(|_| run.generations < AGE_SPAN) {
            self.find_ages(rect)?;
        }
        if run.generations == 0 {
            return Ok(());
        }
        let (start, first) = (Instant::now(), self.board.session().generation());
        let (last, site, waiting) = (&first + &run.generations.into(), self.site, &self.waiting);
        let obstacle = |session: &mut Session| {
            let most = Board::most_tree_bytes(&site.limits);
            if session.cells().plane()?.store.bytes() > most {
                return Some(format!("has outgrown this server's {}", format::bytes(most)));
            }
            let seconds = PLANE_TIME.as_secs();
            (start.elapsed() > PLANE_TIME)
                .then(|| format!("takes more than {seconds} s to go further"))
        };
        let is_wanted = |session: &Session| {
            let is_late = run.time.is_some_and(|time| start.elapsed() > time);
            !(is_late && session.generation() > first)
                && waiting.strong_count() > 0
                && !site.interrupt.is_requested()
        };
        let unobserved = run.generations.saturating_sub(run.aged.map_or(0, |_| AGE_SPAN));
        let stopped_by = self.board.change(|session, ages| {
            if !run.continues {
                session.step(0);
            }
            for (generations, aged) in
                [(unobserved, None), (run.generations - unobserved, run.aged)]
            {
                session.continue_run(generations);
                while session.is_running() {
                    let obstacle = obstacle(session);
                    if obstacle.is_some() || !is_wanted(session) {
                        return Ok(obstacle);
                    }
                    work(session, ages, aged)?;
                }
            }
            Ok(None)
        })?;
        let generation = self.board.session().generation();
        let has_ages = generation == last || unobserved == 0;
        self.board.ages.of =
            run.aged.filter(|_| has_ages).map(|rect| (self.board.simulation().revision(), rect));
        stopped_by.map_or(Ok(()), |why| {
            Err(HttpError::bad_request(format!(
                "the pattern {why}; it stays at generation {generation}"
            )))
        })
    }

    /// Replays the latest generations, unless the ages in this rectangle are known.
    fn find_ages(&mut self, rect: Rect) -> Result<()> {
        let (revision, has_history) =
            (self.board.simulation().revision(), self.board.has_history());
        let covers =
            |(of, known): (_, Rect)| of == revision && known.including(Some(rect)) == known;
        if self.board.ages.of.is_some_and(covers) {
            return Ok(());
        }
        self.board.look_back(|session, ages| {
            let now = session.generation();
            if has_history {
                *ages = Ages::default();
                session.rewind_to(now.saturating_sub(&AGE_SPAN.into()));
                session.seek_to_the_end()?;
            }
            session.continue_run(&now - &session.generation());
            loop {
                work(session, ages, Some(rect))?;
                if !session.is_running() && !session.is_seeking() {
                    return Ok(());
                }
            }
        })?;
        self.board.ages.of = Some((self.board.simulation().revision(), rect));
        Ok(())
    }
}

/// Does a time slice, and records the ages in a rectangle before and during it.
fn work(session: &mut Session, ages: &mut Ages, aged: Option<Rect>) -> Result<()> {
    let Some(rect) = aged else { return session.work(TIME_SLICE).map(drop) };
    let generation = session.simulation().exact_generation().clone();
    ages.record(session.cells(), &generation, rect)?;
    session
        .work_observed(TIME_SLICE, |cells, generation| ages.record(cells, generation, rect))
        .map(drop)
}
