//! A simulation with its history. It brings the simulation to any moment of that, a time slice at a
//! time, and takes keyframes on the way.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::edit::Edit;
use super::history::{History, Keyframe, LogEntry, Moment, Tail};
use crate::engine::{Backend, Capture, CellReaderExt, EngineSelector, TIME_SLICE};
use crate::grid::Cells;
use crate::simulation::{Content, Simulation, Start};
use crate::util::time::Instant;
use crate::{Count, Result};

/// Stepping gets this many times as long as keyframes do, and at least so long between two.
const KEYFRAME_SHARE: u32 = 25;
const KEYFRAME_GAP: Duration = Duration::from_millis(250);
/// A long replay leaves a keyframe this many generations before its end, so that the next steps
/// back are quick.
const LAST_KEYFRAME_GAP: u64 = 64;
/// The most cells that an edit keeps of what it replaced.
const SMALL_EDIT: i64 = 1 << 20;

/// What the simulation's cells are.
enum State {
    /// Those of [`Timeline::actual`].
    Ready,
    /// The same, and a keyframe of them is being taken.
    Capturing(Box<Capture>),
    /// Those of [`Timeline::actual`], once these cells have been written, from the last to the first.
    Reverting(Vec<Cells>),
    /// The first so many pieces of a keyframe.
    Restoring(Keyframe, usize),
    /// No moment of the history.
    Invalid,
}

/// A timeline that has no engine.
pub struct StoredTimeline {
    pub start: Start,
    pub history: History,
    pub present: Moment,
}

impl StoredTimeline {
    pub fn bytes(&self) -> u64 {
        self.start.bytes() + self.history.bytes()
    }

    /// Just what is needed to make one moment of a timeline again.
    pub fn of_moment(start: &Start, history: &History, moment: Moment) -> Self {
        Self { start: start.clone(), history: history.up_to(&moment), present: moment }
    }

    /// A new simulation at its present moment, however long that takes to reach.
    pub fn replay(self, selector: &EngineSelector) -> Result<Simulation> {
        let simulation = Simulation::empty_selected(self.start.clone(), selector)?;
        let mut timeline = Timeline::from_stored(self, simulation);
        while timeline.is_seeking() {
            timeline.work(TIME_SLICE)?;
        }
        Ok(timeline.simulation)
    }
}

pub struct Timeline {
    pub simulation: Simulation,
    pub history: History,
    state: State,
    /// How many edits of the log the simulation has had.
    edits: usize,
    /// The moment to go to. There is one whenever the cells are not consistent.
    target: Option<Moment>,
    /// The time spent on the last keyframe; `None` before the first.
    capture_time: Option<Duration>,
    /// The time spent stepping since then.
    step_time: Duration,
    /// The same, up to the last generation that was completed.
    completed_step_time: Duration,
}

impl Timeline {
    /// Keyframes may take `budget` bytes.
    pub fn new(simulation: Simulation, budget: u64) -> Self {
        Self {
            history: History::new(simulation.exact_generation().clone(), budget),
            simulation,
            state: State::Ready,
            edits: 0,
            target: None,
            capture_time: None,
            step_time: Duration::ZERO,
            completed_step_time: Duration::ZERO,
        }
    }

    /// The moment that the simulation is at.
    fn actual(&self) -> Moment {
        Moment { generation: self.simulation.exact_generation().clone(), edits: self.edits }
    }

    /// The moment that the simulation is at, or is on its way to.
    pub fn present(&self) -> Moment {
        self.target.clone().unwrap_or_else(|| self.actual())
    }

    pub fn is_seeking(&self) -> bool {
        self.target.is_some()
    }

    /// Whether the cells are those of some moment, if not yet of the present one.
    pub fn is_consistent(&self) -> bool {
        matches!(self.state, State::Ready | State::Capturing(_))
    }

    /// Heads for a generation, with all the edits that were made by its end.
    pub fn seek(&mut self, generation: Count) {
        self.target = Some(self.history.end_of(generation));
    }

    /// The generation of the last edit, or else the first.
    pub fn last_edited(&self) -> Count {
        let first = &self.simulation.start().header.generation;
        self.history.log.last().map_or(first, |entry| &entry.generation).clone()
    }

    pub fn has_later_edits(&self) -> bool {
        self.history.log.len() > self.present().edits
    }

    /// Takes away all that came after the present moment.
    pub fn cut(&mut self) -> Tail {
        self.exchange(Tail::empty(self.present()))
    }

    /// As [`History::exchange`]. It heads for the end of the generation at which the tail begins.
    pub fn exchange(&mut self, tail: Tail) -> Tail {
        let (actual, from) = (self.actual(), tail.from.clone());
        if !actual.leads_to(&from) {
            // Edits of this same generation can be taken back without a replay, if each of them kept
            // the cells that it replaced.
            let undone = self
                .history
                .log
                .get(from.edits..actual.edits)
                .filter(|_| self.is_consistent() && actual.generation == from.generation);
            let replaced: Option<Vec<Cells>> = undone
                .and_then(|entries| entries.iter().map(|entry| entry.replaced.clone()).collect());
            self.state = replaced.map_or(State::Invalid, State::Reverting);
            self.edits = from.edits.min(self.edits);
        }
        let replaced = self.history.exchange(tail);
        self.seek(from.generation);
        replaced
    }

    /// Logs an edit at the present moment, which no other edit comes after.
    pub fn push(&mut self, edit: Edit) {
        let generation = self.cut().from.generation;
        self.history.log.push(LogEntry::new(generation.clone(), edit));
        self.seek(generation);
    }

    /// Gives up its engine.
    pub fn into_stored(self) -> StoredTimeline {
        StoredTimeline {
            present: self.present(),
            start: self.simulation.start().clone(),
            history: self.history,
        }
    }

    /// Heads for a stored timeline's present, in an empty simulation of its start.
    pub fn from_stored(
        StoredTimeline { history, present, .. }: StoredTimeline,
        simulation: Simulation,
    ) -> Self {
        Self {
            history,
            state: State::Invalid,
            target: Some(present),
            capture_time: Some(Duration::ZERO),
            ..Self::new(simulation, 0)
        }
    }

    /// Gives a new timeline a past. Its cells must be those of the stored timeline's present.
    pub fn take_past(&mut self, StoredTimeline { start, history, present }: StoredTimeline) {
        self.simulation.set_start(start);
        self.history = history;
        self.edits = present.edits;
    }

    /// Forgets every other moment. It must not be seeking, and cannot seek back afterwards.
    pub fn forget_history(&mut self) {
        self.simulation.forget_first_cells();
        self.history = History::new(self.actual().generation, self.history.budget);
        self.state = State::Ready;
        self.edits = 0;
    }

    /// About the memory of its start and its history.
    pub fn bytes(&self) -> u64 {
        self.simulation.start().bytes() + self.history.bytes()
    }

    /// Moves to a new engine, and heads for the present moment there.
    pub fn rebuild(&mut self, backend: Arc<dyn Backend>) -> Result<()> {
        let present = self.present();
        self.simulation = Simulation::empty(self.simulation.start().clone(), backend)?;
        self.state = State::Invalid;
        self.edits = 0;
        self.target = Some(present);
        Ok(())
    }

    /// Moves to a new engine of the same kind, at a keyframe's moment.
    pub fn restart_at(&mut self, Keyframe { moment, snapshot }: Keyframe) -> Result<()> {
        self.rebuild(self.simulation.backend().clone())?;
        self.simulation.restore(moment.generation, &snapshot)?;
        self.state = State::Ready;
        self.edits = moment.edits;
        self.target = None;
        Ok(())
    }

    /// Whether [`Timeline::work`] has to come before any more stepping.
    pub fn has_work(&self) -> bool {
        self.is_seeking() || matches!(self.state, State::Capturing(_)) || self.is_keyframe_due()
    }

    /// Does one piece of that work, for no longer than about `budget` where it is stepping.
    pub fn work(&mut self, budget: Duration) -> Result<()> {
        // After an error or a panic, the state is still `Invalid`, and the present is sought again.
        let (actual, present) = (self.actual(), self.present());
        let target = self.target.replace(present);
        self.state = match (mem::replace(&mut self.state, State::Invalid), target) {
            (State::Restoring(keyframe, done), _) => self.restore_piece(keyframe, done)?,
            (State::Reverting(replaced), _) => self.revert(replaced)?,
            (State::Invalid, _) => self.begin_restore()?,
            (State::Ready, None) => self.begin_capture()?,
            (State::Capturing(capture), None) => self.capture_piece(capture)?,
            (State::Capturing(capture), Some(target)) if actual.generation < target.generation => {
                self.capture_piece(capture)?
            }
            // The user is waiting for an edit or a rewind, so any capture is given up.
            (State::Ready | State::Capturing(_), Some(target)) => self.approach(&target, budget)?,
        };
        if self.is_consistent() && self.actual() == self.present() {
            self.target = None;
        }
        Ok(())
    }

    /// As [`Simulation::advance`], when there is no other work. It stops at the next edit in the log,
    /// which is then sought.
    pub fn step(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let next_edit = self.history.log.get(self.edits);
        let to_next_edit =
            next_edit.map(|entry| &entry.generation - self.simulation.exact_generation());
        let done = self.advance(
            to_next_edit.as_ref().map_or(generations, |left| left.min(generations)),
            budget,
        )?;
        self.target =
            Some(self.history.end_of(self.actual().generation)).filter(|end| *end != self.actual());
        Ok(done)
    }

    fn advance(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let start = Instant::now();
        let last = self.simulation.world().last_generation();
        let left = last.saturating_sub(self.simulation.exact_generation());
        let done = self.simulation.advance(generations.min(&left), budget)?;
        self.step_time += start.elapsed();
        if !done.is_zero() {
            self.completed_step_time = self.step_time;
            self.history.furthest =
                self.simulation.exact_generation().max(&self.history.furthest).clone();
        }
        Ok(done)
    }

    /// Replays towards the target, unless it lies behind or a keyframe is much nearer to it.
    fn approach(&mut self, target: &Moment, budget: Duration) -> Result<State> {
        let actual = self.actual();
        let skipped = |keyframe: &Keyframe| {
            keyframe.moment.generation.saturating_sub(&actual.generation).saturating_u64()
        };
        let has_shortcut = self.history.keyframe_for(target).map_or(0, skipped) > LAST_KEYFRAME_GAP;
        if has_shortcut || !actual.leads_to(target) {
            self.begin_restore()
        } else {
            self.replay(target, budget)
        }
    }

    fn revert(&mut self, mut replaced: Vec<Cells>) -> Result<State> {
        let Some(last) = replaced.pop() else { return Ok(State::Ready) };
        self.simulation.write(&last).map(|()| State::Reverting(replaced))
    }

    /// Goes back to the last keyframe before the target, or else to the start.
    fn begin_restore(&mut self) -> Result<State> {
        let Some(keyframe) = self.history.keyframe_for(&self.present()).cloned() else {
            self.edits = 0;
            return self.simulation.restart().map(|()| State::Ready);
        };
        self.edits = keyframe.moment.edits;
        let generation = keyframe.moment.generation.clone();
        if keyframe.snapshot.tree.is_some() {
            return self.simulation.restore(generation, &keyframe.snapshot).map(|()| State::Ready);
        }
        self.simulation.clear(generation)?;
        Ok(State::Restoring(keyframe, 0))
    }

    fn restore_piece(&mut self, keyframe: Keyframe, done: usize) -> Result<State> {
        let Some(piece) = keyframe.snapshot.pieces().get(done) else { return Ok(State::Ready) };
        self.simulation.write(piece)?;
        Ok(State::Restoring(keyframe, done + 1))
    }

    /// Makes the next edit of the log, or steps towards that or the target.
    fn replay(&mut self, target: &Moment, budget: Duration) -> Result<State> {
        let actual = self.actual();
        let next = self.history.log[..target.edits].get_mut(actual.edits);
        let stop = next.as_ref().map_or(&target.generation, |entry| &entry.generation).clone();
        if let Some(entry) = next.filter(|entry| entry.generation == actual.generation) {
            let rect = entry.edit.rect();
            if rect.width.saturating_mul(rect.height) <= SMALL_EDIT {
                entry.replaced = Some(self.simulation.cells().read_around(rect)?);
            }
            entry.edit.apply(&mut self.simulation)?;
            self.edits += 1;
            return Ok(State::Ready);
        }
        let keyframe_at = Some(target.generation.saturating_sub(&LAST_KEYFRAME_GAP.into()))
            .filter(|at| *at > actual.generation);
        let stop = keyframe_at.as_ref().map_or(&stop, |at| at.min(&stop));
        self.advance(&(stop - &actual.generation), budget)?;
        if keyframe_at.as_ref() == Some(self.simulation.exact_generation()) {
            self.begin_capture()
        } else {
            Ok(State::Ready)
        }
    }

    /// A soup can be made again from its seed. A file may change, so its cells are kept at once.
    fn is_keyframe_due(&self) -> bool {
        let is_from_a_file = matches!(
            self.simulation.start().content,
            Content::Pattern { .. } | Content::Saved { .. }
        );
        let gap = KEYFRAME_GAP.max(KEYFRAME_SHARE * self.capture_time.unwrap_or_default());
        self.history.budget > 0
            && (self.completed_step_time > gap || (is_from_a_file && self.capture_time.is_none()))
    }

    #[cfg(test)]
    pub fn make_keyframe_due(&mut self) {
        self.completed_step_time = Duration::MAX;
    }

    fn begin_capture(&mut self) -> Result<State> {
        self.simulation.finish()?;
        let start = Instant::now();
        let capture = Capture::new(self.simulation.cells())?;
        self.step_time = Duration::ZERO;
        self.completed_step_time = Duration::ZERO;
        self.capture_time = Some(start.elapsed());
        Ok(if capture.most_bytes <= self.history.budget {
            State::Capturing(capture.into())
        } else {
            State::Ready
        })
    }

    fn capture_piece(&mut self, mut capture: Box<Capture>) -> Result<State> {
        let start = Instant::now();
        if capture.read_next(self.simulation.cells())? {
            *self.capture_time.get_or_insert_default() += start.elapsed();
            return Ok(State::Capturing(capture));
        }
        let snapshot = Arc::new(capture.finish(self.simulation.cells())?);
        self.history.keep(Keyframe { moment: self.actual(), snapshot });
        Ok(State::Ready)
    }
}
