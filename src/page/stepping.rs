//! Tells a board's session what to step, when to stop, and which cells' ages to record.

use std::cell::Cell;
use std::time::Duration;

use super::board::Board;
use super::limits::BoardLimits;
use crate::engine::{CellReaderExt, TIME_SLICE};
use crate::grid::Rect;
use crate::session::{Sampling, Session};
use crate::util::format;
use crate::util::time::Instant;
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// The most time for a request with no timeout on the plane, where the work of a generation has no bound.
const MAX_TIME_ON_THE_PLANE: Duration = Duration::from_secs(10);
/// Ages depend on this many of the latest generations.
const AGE_SPAN: u64 = Ages::OLDEST as u64;

/// A grid of up to this many cells is quick to count at every generation.
const MAX_QUICK_AREA: u64 = 1 << 18;
/// So is an unbounded world with up to this many live cells, in a run of up to so many generations.
const MAX_QUICK_POPULATION: u64 = 1 << 12;
const MAX_QUICK_GENERATIONS: u64 = 1 << 17;

/// Some generations to step.
#[derive(Clone, Copy, Default)]
pub struct StepRequest {
    pub generations: u64,
    /// Whether undo takes these generations back together with the ones before.
    pub continues: bool,
    /// Stepping stops short after this long. If no generation is done by then, the same request goes
    /// on with the same work.
    pub timeout: Option<Duration>,
    /// The cells whose ages are wanted afterwards.
    pub ages_in: Option<Rect>,
    pub sampling: Sampling,
    /// Whether meeting a limit takes back the generations that were done before it.
    pub is_all_or_nothing: bool,
}

impl StepRequest {
    /// How many of the first generations do not affect the wanted ages, and so can go flat out.
    fn generations_before_ages(&self) -> u64 {
        match self.ages_in {
            Some(_) => self.generations.saturating_sub(AGE_SPAN),
            None => self.generations,
        }
    }
}

/// Decides, before each time slice of a request, whether the stepping goes on.
struct StopConditions<'a> {
    began: Instant,
    timeout: Option<Duration>,
    has_worked: Cell<bool>,
    limits: BoardLimits,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl StopConditions<'_> {
    /// Fails if a limit has been passed.
    fn may_go_on(&self, session: &mut Session) -> Result<bool> {
        self.check_limits_of_the_plane(session)?;
        // The first slice is never refused, however long it has taken to get to it.
        let has_worked = self.has_worked.replace(true);
        let is_late = self.timeout.is_some_and(|timeout| self.began.elapsed() >= timeout);
        Ok(!((has_worked && is_late) || (self.is_cancelled)()))
    }

    fn time_slice(&self) -> Duration {
        self.timeout.unwrap_or(TIME_SLICE)
    }

    fn check_limits_of_the_plane(&self, session: &mut Session) -> Result<()> {
        let Some(tree) = session.cells().tree()? else { return Ok(()) };
        let why = if tree.store.bytes() > self.limits.tree_bytes() {
            format!(
                "outgrows {}'s {} at",
                self.limits.host,
                format::bytes(self.limits.tree_bytes())
            )
        } else if self.began.elapsed() > MAX_TIME_ON_THE_PLANE {
            format!("takes more than {} s to pass", MAX_TIME_ON_THE_PLANE.as_secs())
        } else {
            return Ok(());
        };
        Err(Error::Limit(format!("the pattern {why} generation {}", session.generation())))
    }
}

impl Board {
    /// How often to count the population in the next so many generations. A board that is quick to
    /// count always is, so that the graph has its past whenever it is opened.
    pub fn sampling_for(&mut self, generations: u64, shows_graph: bool) -> Result<Sampling> {
        let is_quick_to_count = match self.world().grid() {
            Some(grid) => grid.size.area() <= MAX_QUICK_AREA,
            None => {
                generations <= MAX_QUICK_GENERATIONS
                    && self.population()? <= MAX_QUICK_POPULATION.into()
            }
        };
        Ok(match (is_quick_to_count, shows_graph) {
            (true, _) => Sampling::EveryGeneration,
            (false, true) => Sampling::ByAge,
            (false, false) => Sampling::Never,
        })
    }

    /// Steps as far as the limits allow. If a limit stops it, this returns a message that says which.
    /// It also stops, with no message, as soon as `is_cancelled` says so.
    pub fn step(
        &mut self,
        request: StepRequest,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Option<String>> {
        match self.try_step(request, is_cancelled) {
            Ok(()) => Ok(None),
            Err(error) if error.is_user_error() => Ok(Some(error.cause().to_string())),
            Err(error) => Err(error),
        }
    }

    fn try_step(&mut self, request: StepRequest, is_cancelled: &dyn Fn() -> bool) -> Result<()> {
        let last_generation = self.simulation().generation_after(&request.generations.into())?;
        if let Some(rect) = request.ages_in
            && request.generations < AGE_SPAN
        {
            // The new generations are too few to give the ages by themselves.
            self.find_present_ages(rect)?;
        }
        if request.generations == 0 {
            return Ok(());
        }

        let conditions = StopConditions {
            began: Instant::now(),
            timeout: request.timeout,
            has_worked: Cell::new(false),
            limits: *self.limits(),
            is_cancelled,
        };
        // Only an unbounded world can meet a limit part of the way.
        let may_go_back = request.is_all_or_nothing && self.world().is_unbounded();
        self.change_with_ages(|session, ages| {
            let bookmark = if may_go_back { Some(session.bookmark()?) } else { None };
            let stepped = step_session(session, ages, request, &conditions);
            let has_met_a_limit = stepped.as_ref().is_err_and(Error::is_user_error);
            if has_met_a_limit && let Some(bookmark) = bookmark {
                session.return_to(bookmark)?;
            }
            stepped
        })?;

        let is_finished = self.session().generation() == last_generation;
        let has_recorded_every_generation = request.generations_before_ages() == 0;
        let are_ages_complete = is_finished || has_recorded_every_generation;
        self.set_known_ages(request.ages_in.filter(|_| are_ages_complete));
        Ok(())
    }

    /// Makes the ages in a rectangle known, by replaying the latest generations if need be. A board
    /// with no undo cannot replay, so its ages begin now.
    fn find_present_ages(&mut self, rect: Rect) -> Result<()> {
        if self.knows_ages_in(rect) {
            return Ok(());
        }
        let allows_undo = self.allows_undo();
        self.replay(|session, ages| {
            let present = session.generation();
            if allows_undo {
                *ages = Ages::default();
                session.rewind_to(present.saturating_sub(&AGE_SPAN.into()));
                session.seek_to_the_end()?;
            }
            let generations = &present - &session.generation();
            step_recording_ages(session, generations, TIME_SLICE, ages, rect, |_| Ok(true))
        })?;
        self.set_known_ages(Some(rect));
        Ok(())
    }
}

/// Steps flat out, and then takes the generations that the ages depend on one at a time.
fn step_session(
    session: &mut Session,
    ages: &mut Ages,
    request: StepRequest,
    conditions: &StopConditions,
) -> Result<()> {
    if !request.continues {
        // A run of no generations begins a new undo step.
        session.step(0);
    }
    session.sample_population(request.sampling);
    let slice = conditions.time_slice();
    let may_go_on = |session: &mut Session| conditions.may_go_on(session);
    let flat_out = request.generations_before_ages();
    let is_finished = session.step_while(flat_out.into(), slice, None, may_go_on)?;
    if is_finished && let Some(rect) = request.ages_in {
        let generations = request.generations - flat_out;
        step_recording_ages(session, generations.into(), slice, ages, rect, may_go_on)?;
    }
    Ok(())
}

/// Records the ages in a rectangle now, and after each of so many more generations.
fn step_recording_ages(
    session: &mut Session,
    generations: Count,
    time_slice: Duration,
    ages: &mut Ages,
    rect: Rect,
    may_go_on: impl FnMut(&mut Session) -> Result<bool>,
) -> Result<()> {
    let generation = session.generation();
    ages.record(session.cells(), &generation, rect)?;
    session.step_while(
        generations,
        time_slice,
        Some(&mut |cells, generation| ages.record(cells, generation, rect)),
        may_go_on,
    )?;
    Ok(())
}
