//! A simulation with its history. It brings the simulation to any moment of that, a time slice at a
//! time, and takes keyframes on the way.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::edit::Edit;
use super::history::{History, Keyframe, LogEntry, Moment};
use crate::engine::{Backend, Capture};
use crate::grid::Cells;
use crate::simulation::{Content, Simulation};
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
    /// The first so many pieces of a keyframe.
    Restoring(Keyframe, usize),
    /// No moment of the history.
    Invalid,
}

pub struct Timeline {
    pub simulation: Simulation,
    pub history: History,
    state: State,
    /// How many edits of the log the simulation has had.
    edits: usize,
    /// The moment to go to. There is one whenever the state is `Restoring` or `Invalid`.
    target: Option<Moment>,
    /// The time spent on the last keyframe; `None` before the first.
    capturing: Option<Duration>,
    /// The time spent stepping since then: in all, and up to the last generation that was completed.
    stepping: Duration,
    stepped: Duration,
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
            capturing: None,
            stepping: Duration::ZERO,
            stepped: Duration::ZERO,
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
    pub fn is_whole(&self) -> bool {
        matches!(self.state, State::Ready | State::Capturing(_))
    }

    pub fn seek(&mut self, moment: Moment) {
        self.target = Some(moment);
    }

    /// Forgets all that came after the present moment.
    pub fn cut(&mut self) {
        if !self.actual().leads_to(&self.present()) {
            self.state = State::Invalid;
        }
        self.history.cut(&self.present());
    }

    /// Logs an edit at the present moment, in place of all that came after it.
    pub fn push(&mut self, edit: Edit) {
        let Moment { generation, edits } = self.present();
        self.cut();
        self.history.log.push(LogEntry { generation: generation.clone(), edit, replaced: None });
        self.seek(Moment { generation, edits: edits + 1 });
    }

    /// Forgets every other moment. It must not be seeking, and cannot seek back afterwards.
    pub fn forget_history(&mut self) {
        self.simulation.forget_first_cells();
        (self.history, self.edits) = (History::new(self.actual().generation, 0), 0);
    }

    /// Moves to a new engine, and heads for the present moment there.
    pub fn rebuild(&mut self, backend: Arc<dyn Backend>) -> Result<()> {
        let present = self.present();
        self.simulation = Simulation::empty(self.simulation.start().clone(), backend)?;
        (self.state, self.edits, self.target) = (State::Invalid, 0, Some(present));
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
            (State::Invalid, _) => self.begin_restore()?,
            (State::Ready, None) => self.begin_capture()?,
            (State::Capturing(capture), None) => self.capture_piece(capture)?,
            (State::Capturing(capture), Some(target)) if actual.generation < target.generation => {
                self.capture_piece(capture)?
            }
            // The user is waiting for an edit or a rewind, so any capture is given up.
            (State::Ready | State::Capturing(_), Some(target)) => self.approach(&target, budget)?,
        };
        if self.is_whole() && self.actual() == self.present() {
            self.target = None;
        }
        Ok(())
    }

    /// As [`Simulation::advance`], when there is no other work.
    pub fn advance(&mut self, generations: &Count, budget: Duration) -> Result<Count> {
        let start = Instant::now();
        let done = self.simulation.advance(generations, budget)?;
        self.stepping += start.elapsed();
        if !done.is_zero() {
            self.stepped = self.stepping;
            self.history.furthest =
                self.simulation.exact_generation().max(&self.history.furthest).clone();
        }
        Ok(done)
    }

    fn approach(&mut self, target: &Moment, budget: Duration) -> Result<State> {
        let actual = self.actual();
        let skipped = |keyframe: &Keyframe| {
            keyframe.moment.generation.saturating_sub(&actual.generation).saturating_u64()
        };
        let has_shortcut = self.history.keyframe_for(target).map_or(0, skipped) > LAST_KEYFRAME_GAP;
        if let Some(replaced) = self.replaced_by_last_edit(target) {
            self.simulation.write(&replaced)?;
            self.edits -= 1;
            Ok(State::Ready)
        } else if has_shortcut || !actual.leads_to(target) {
            self.begin_restore()
        } else {
            self.replay(target, budget)
        }
    }

    /// What undoes the last edit in place, if the target is earlier in the same generation.
    fn replaced_by_last_edit(&self, target: &Moment) -> Option<Cells> {
        let actual = self.actual();
        let applies = actual.generation == target.generation && actual.edits > target.edits;
        applies.then(|| self.history.log[actual.edits - 1].replaced.clone())?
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
        let gap = KEYFRAME_GAP.max(KEYFRAME_SHARE * self.capturing.unwrap_or_default());
        self.history.budget > 0
            && (self.stepped > gap || (is_from_a_file && self.capturing.is_none()))
    }

    #[cfg(test)]
    pub fn make_keyframe_due(&mut self) {
        self.stepped = Duration::MAX;
    }

    fn begin_capture(&mut self) -> Result<State> {
        self.simulation.finish()?;
        let start = Instant::now();
        let capture = Capture::new(self.simulation.cells())?;
        (self.stepping, self.stepped) = (Duration::ZERO, Duration::ZERO);
        self.capturing = Some(start.elapsed());
        Ok(if capture.most_bytes <= self.history.budget {
            State::Capturing(capture.into())
        } else {
            State::Ready
        })
    }

    fn capture_piece(&mut self, mut capture: Box<Capture>) -> Result<State> {
        let start = Instant::now();
        if capture.read_next(self.simulation.cells())? {
            *self.capturing.get_or_insert_default() += start.elapsed();
            return Ok(State::Capturing(capture));
        }
        let snapshot = Arc::new(capture.finish(self.simulation.cells())?);
        self.history.keep(Keyframe { moment: self.actual(), snapshot });
        Ok(State::Ready)
    }
}
