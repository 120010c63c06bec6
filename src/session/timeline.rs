//! A simulation with its edit log. It brings the simulation to any moment of the past, a time slice
//! at a time, and takes keyframes on the way.
//!
//! A timeline has two moments. The *actual* one is where the engine's cells are. The *present* one is
//! where the user has asked them to be. While the two differ, the timeline is *seeking*: each call of
//! [`Timeline::work`] restores a piece of a keyframe, applies an edit, or steps towards the present.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::edit::Edit;
use super::edit_log::{EditLog, Keyframe, LogEntry, Moment, Tail};
use crate::engine::{Backend, Capture, CellReaderExt, EngineSelector, TIME_SLICE};
use crate::grid::Cells;
use crate::simulation::{Content, Simulation, Start};
use crate::util::time::Instant;
use crate::{Count, Result};

/// Between two keyframes, stepping gets this many times as long as the last keyframe took.
const KEYFRAME_SHARE: u32 = 25;
/// The least time of stepping between two keyframes.
const KEYFRAME_GAP: Duration = Duration::from_millis(250);
/// A long replay leaves a keyframe this many generations before its end, so that the next steps
/// back are quick.
const LAST_KEYFRAME_GAP: u64 = 64;

/// What the simulation's cells are.
enum CellsState {
    /// Those of [`Timeline::actual`].
    Ready,
    /// Those of [`Timeline::actual`], while a keyframe of them is being taken.
    Capturing(Box<Capture>),
    /// Those of [`Timeline::actual`], once these cells have been written, from the last to the first.
    Reverting(Vec<Cells>),
    /// The first so many pieces of a keyframe.
    Restoring(Keyframe, usize),
    /// Those of no moment. A keyframe or the start has to be restored.
    Invalid,
}

/// A timeline that has no engine.
pub struct StoredTimeline {
    pub start: Start,
    pub log: EditLog,
    pub present: Moment,
}

impl StoredTimeline {
    pub fn bytes(&self) -> u64 {
        self.start.bytes() + self.log.bytes()
    }

    /// Just what is needed to make one moment of a timeline again.
    pub fn of_moment(start: &Start, log: &EditLog, moment: Moment) -> Self {
        Self { start: start.clone(), log: log.up_to(&moment), present: moment }
    }

    /// A new simulation at its present moment, however long that takes to reach.
    pub fn replay(self, selector: &EngineSelector) -> Result<Simulation> {
        let simulation = Simulation::empty_selected(self.start.clone(), selector)?;
        let mut timeline = Timeline::from_stored(self, simulation);
        timeline.reach_the_present()?;
        Ok(timeline.simulation)
    }
}

pub struct Timeline {
    pub simulation: Simulation,
    pub log: EditLog,
    state: CellsState,
    /// How many edits of the log the simulation has had.
    edits: usize,
    /// The moment to go to. There is one whenever the cells are not consistent.
    target: Option<Moment>,
    /// The time spent on the last keyframe; `None` before the first.
    capture_time: Option<Duration>,
    /// The time spent stepping since the last keyframe.
    step_time: Duration,
    /// The part of `step_time` up to the last generation that was completed. On a very large world,
    /// a keyframe must not come due in the middle of a generation.
    completed_step_time: Duration,
}

impl Timeline {
    /// A timeline that begins at the simulation's present generation.
    pub fn new(simulation: Simulation, keyframe_budget: u64) -> Self {
        Self {
            log: EditLog::new(simulation.exact_generation().clone(), keyframe_budget),
            simulation,
            state: CellsState::Ready,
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
        matches!(self.state, CellsState::Ready | CellsState::Capturing(_))
    }

    /// Heads for a generation, with all the edits that were made by its end.
    pub fn seek(&mut self, generation: Count) {
        self.log.furthest = (&generation).max(&self.log.furthest).clone();
        self.target = Some(self.log.end_of(generation));
    }

    /// The generation of the last edit, or else the first.
    pub fn last_edited(&self) -> Count {
        let first = &self.simulation.start().header.generation;
        self.log.entries.last().map_or(first, |entry| &entry.generation).clone()
    }

    pub fn has_later_edits(&self) -> bool {
        self.log.entries.len() > self.present().edits
    }

    /// Takes away all that came after the present moment.
    pub fn cut(&mut self) -> Tail {
        self.exchange(Tail::empty(self.present()))
    }

    /// Puts a tail in place of all that came after its moment, and returns the tail that was there.
    /// It then heads for the end of the generation at which the tail begins.
    pub fn exchange(&mut self, tail: Tail) -> Tail {
        let from = tail.from.clone();
        // The cells may have had edits or steps that are about to leave the log.
        if !self.actual().leads_to(&from) {
            let replaced = self.cells_replaced_since(&from);
            self.state = replaced.map_or(CellsState::Invalid, CellsState::Reverting);
            self.edits = from.edits.min(self.edits);
        }
        let old_tail = self.log.exchange(tail);
        self.seek(from.generation);
        old_tail
    }

    /// The cells that the edits since a moment have replaced, if writing those back leads to that
    /// moment with no replay. It must be of the actual generation, and each edit must be a small one.
    fn cells_replaced_since(&self, moment: &Moment) -> Option<Vec<Cells>> {
        if !self.is_consistent() || *self.simulation.exact_generation() != moment.generation {
            return None;
        }
        let entries = self.log.entries.get(moment.edits..self.edits)?;
        entries.iter().map(|entry| entry.replaced.clone()).collect()
    }

    /// Logs an edit at the present moment, in place of all that came after that.
    pub fn push(&mut self, edit: Edit) {
        let generation = self.cut().from.generation;
        self.log.entries.push(LogEntry::new(generation.clone(), edit));
        self.seek(generation);
    }

    /// Gives up its engine.
    pub fn into_stored(self) -> StoredTimeline {
        StoredTimeline {
            present: self.present(),
            start: self.simulation.start().clone(),
            log: self.log,
        }
    }

    /// Heads for a stored timeline's present, in an empty simulation of its start.
    pub fn from_stored(
        StoredTimeline { log, present, .. }: StoredTimeline,
        simulation: Simulation,
    ) -> Self {
        Self {
            log,
            state: CellsState::Invalid,
            target: Some(present),
            capture_time: Some(Duration::ZERO),
            ..Self::new(simulation, 0)
        }
    }

    /// Gives a new timeline a past. Its cells must be those of the stored timeline's present.
    pub fn take_past(&mut self, StoredTimeline { start, log, present }: StoredTimeline) {
        self.simulation.set_start(start);
        self.log = log;
        self.edits = present.edits;
    }

    /// Forgets every other moment. It must not be seeking, and cannot seek back afterwards.
    pub fn forget_the_past(&mut self) {
        self.simulation.forget_first_cells();
        self.log = EditLog::new(self.actual().generation, self.log.keyframe_budget);
        self.state = CellsState::Ready;
        self.edits = 0;
    }

    /// Roughly the memory of its start, its log and its keyframes.
    pub fn bytes(&self) -> u64 {
        self.simulation.start().bytes() + self.log.bytes()
    }

    /// Moves to a new engine, and heads for the present moment there.
    pub fn rebuild(&mut self, backend: Arc<dyn Backend>) -> Result<()> {
        let present = self.present();
        self.simulation = Simulation::empty(self.simulation.start().clone(), backend)?;
        self.state = CellsState::Invalid;
        self.edits = 0;
        self.target = Some(present);
        Ok(())
    }

    /// Moves to a new engine of the same kind, at a keyframe's moment.
    pub fn restart_at(&mut self, Keyframe { moment, snapshot }: Keyframe) -> Result<()> {
        self.rebuild(self.simulation.backend().clone())?;
        self.simulation.restore(moment.generation, &snapshot)?;
        self.state = CellsState::Ready;
        self.edits = moment.edits;
        self.target = None;
        Ok(())
    }

    /// Whether [`Timeline::work`] has to come before any more stepping.
    pub fn has_work(&self) -> bool {
        self.is_seeking()
            || matches!(self.state, CellsState::Capturing(_))
            || self.is_keyframe_due()
    }

    /// Does one piece of that work, for no longer than about `budget` where it is stepping.
    pub fn work(&mut self, budget: Duration) -> Result<()> {
        let actual = self.actual();
        // Until the work has succeeded, the state is `Invalid` and the target is the present. So
        // after an error or a panic, the present is sought again.
        let target = self.target.replace(self.present());
        self.state = match (mem::replace(&mut self.state, CellsState::Invalid), target) {
            (CellsState::Restoring(keyframe, done), _) => self.restore_piece(keyframe, done)?,
            (CellsState::Reverting(replaced), _) => self.revert(replaced)?,
            (CellsState::Invalid, _) => self.begin_restore()?,
            (CellsState::Ready, None) => self.begin_capture()?,
            (CellsState::Capturing(capture), None) => self.capture_piece(capture)?,
            (CellsState::Capturing(capture), Some(target))
                if actual.generation < target.generation =>
            {
                self.capture_piece(capture)?
            }
            // The user is waiting for an edit or a rewind, so any capture is given up.
            (CellsState::Ready | CellsState::Capturing(_), Some(target)) => {
                self.approach(&target, budget)?
            }
        };
        if self.is_consistent() && self.actual() == self.present() {
            self.target = None;
        }
        Ok(())
    }

    /// Works until it is no longer seeking, however long that takes.
    pub fn reach_the_present(&mut self) -> Result<()> {
        while self.is_seeking() {
            self.work(TIME_SLICE)?;
        }
        Ok(())
    }

    /// Steps for one time slice, when there is no other work, and returns how many of these
    /// generations it completed. It stops at the next edit in the log, which is then sought.
    pub fn step(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let next_edit = self.log.entries.get(self.edits);
        let to_next_edit =
            next_edit.map(|entry| &entry.generation - self.simulation.exact_generation());
        let generations = to_next_edit.as_ref().map_or(generations, |left| left.min(generations));
        let done = self.advance(generations, budget)?;
        let end_of_generation = self.log.end_of(self.actual().generation);
        let has_edits_to_make = end_of_generation != self.actual();
        self.target = has_edits_to_make.then_some(end_of_generation);
        Ok(done)
    }

    /// Steps for one time slice, but not past the world's last generation, and times that.
    fn advance(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let began = Instant::now();
        let last = self.simulation.world().last_generation();
        let left = last.saturating_sub(self.simulation.exact_generation());
        let done = self.simulation.advance(generations.min(&left), budget)?;
        self.step_time += began.elapsed();
        if !done.is_zero() {
            self.completed_step_time = self.step_time;
            self.log.furthest = self.simulation.exact_generation().max(&self.log.furthest).clone();
        }
        Ok(done)
    }

    /// Replays towards the target, unless it lies behind or a keyframe is much nearer to it.
    fn approach(&mut self, target: &Moment, budget: Duration) -> Result<CellsState> {
        let actual = self.actual();
        let skipped = |keyframe: &Keyframe| {
            keyframe.moment.generation.saturating_sub(&actual.generation).saturating_u64()
        };
        let has_shortcut = self.log.keyframe_for(target).map_or(0, skipped) > LAST_KEYFRAME_GAP;
        if has_shortcut || !actual.leads_to(target) {
            self.begin_restore()
        } else {
            self.replay(target, budget)
        }
    }

    /// Takes back the latest edit whose replaced cells are in the list.
    fn revert(&mut self, mut replaced: Vec<Cells>) -> Result<CellsState> {
        let Some(last) = replaced.pop() else { return Ok(CellsState::Ready) };
        self.simulation.write(&last)?;
        Ok(CellsState::Reverting(replaced))
    }

    /// Goes back to the last keyframe before the target, or else to the start.
    fn begin_restore(&mut self) -> Result<CellsState> {
        let Some(keyframe) = self.log.keyframe_for(&self.present()).cloned() else {
            self.edits = 0;
            self.simulation.restart()?;
            return Ok(CellsState::Ready);
        };
        self.edits = keyframe.moment.edits;
        let generation = keyframe.moment.generation.clone();
        // A tree is restored in one go, and a grid's cells a piece at a time.
        if keyframe.snapshot.tree.is_some() {
            self.simulation.restore(generation, &keyframe.snapshot)?;
            return Ok(CellsState::Ready);
        }
        self.simulation.clear(generation)?;
        Ok(CellsState::Restoring(keyframe, 0))
    }

    fn restore_piece(&mut self, keyframe: Keyframe, done: usize) -> Result<CellsState> {
        let Some(piece) = keyframe.snapshot.pieces().get(done) else {
            return Ok(CellsState::Ready);
        };
        self.simulation.write(piece)?;
        Ok(CellsState::Restoring(keyframe, done + 1))
    }

    /// Makes the next edit of the log, or steps towards that edit or the target.
    fn replay(&mut self, target: &Moment, budget: Duration) -> Result<CellsState> {
        let now = self.simulation.exact_generation().clone();
        let mut stop = match self.log.entries[..target.edits].get(self.edits) {
            Some(next) if next.generation == now => {
                self.make_next_edit()?;
                return Ok(CellsState::Ready);
            }
            Some(next) => next.generation.clone(),
            None => target.generation.clone(),
        };
        let last_keyframe = target.generation.saturating_sub(&LAST_KEYFRAME_GAP.into());
        let is_keyframe_ahead = last_keyframe > now;
        if is_keyframe_ahead {
            stop = stop.min(last_keyframe.clone());
        }
        self.advance(&(&stop - &now), budget)?;
        if is_keyframe_ahead && *self.simulation.exact_generation() == last_keyframe {
            return self.begin_capture();
        }
        Ok(CellsState::Ready)
    }

    fn make_next_edit(&mut self) -> Result<()> {
        let entry = &mut self.log.entries[self.edits];
        let rect = entry.edit.rect();
        if rect.is_small() {
            entry.replaced = Some(self.simulation.reader().read_around(rect)?);
        }
        entry.edit.apply(&mut self.simulation)?;
        self.edits += 1;
        Ok(())
    }

    fn is_keyframe_due(&self) -> bool {
        if self.log.keyframe_budget == 0 {
            return false;
        }
        // A soup can be made again from its seed. A file may change, so its cells are kept at once.
        let is_from_a_file = matches!(
            self.simulation.start().content,
            Content::Pattern { .. } | Content::Saved { .. }
        );
        let lacks_its_first_keyframe = is_from_a_file && self.capture_time.is_none();
        let gap = KEYFRAME_GAP.max(KEYFRAME_SHARE * self.capture_time.unwrap_or_default());
        lacks_its_first_keyframe || self.completed_step_time > gap
    }

    #[cfg(test)]
    pub fn make_keyframe_due(&mut self) {
        self.completed_step_time = Duration::MAX;
    }

    /// Begins a keyframe, unless it might not fit the budget.
    fn begin_capture(&mut self) -> Result<CellsState> {
        self.simulation.finish()?;
        let began = Instant::now();
        let capture = Capture::new(self.simulation.reader())?;
        self.step_time = Duration::ZERO;
        self.completed_step_time = Duration::ZERO;
        self.capture_time = Some(began.elapsed());
        Ok(if capture.most_bytes <= self.log.keyframe_budget {
            CellsState::Capturing(capture.into())
        } else {
            CellsState::Ready
        })
    }

    /// Reads a keyframe's next piece, or keeps the keyframe if it has them all.
    fn capture_piece(&mut self, mut capture: Box<Capture>) -> Result<CellsState> {
        let began = Instant::now();
        if capture.read_next(self.simulation.reader())? {
            *self.capture_time.get_or_insert_default() += began.elapsed();
            return Ok(CellsState::Capturing(capture));
        }
        let snapshot = Arc::new(capture.finish(self.simulation.reader())?);
        self.log.keep(Keyframe { moment: self.actual(), snapshot });
        Ok(CellsState::Ready)
    }
}
