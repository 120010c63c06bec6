//! Brings a session's world to the moment that was asked for, and keeps keyframes on the way.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Session;
use super::history::{Keyframe, Moment};
use crate::Result;
use crate::grid::{Cells, Soup};
use crate::pattern::Output;
use crate::simulation::snapshot::{Capture, Snapshot};
use crate::simulation::start::Content;
use crate::simulation::{Backend, Simulation, Start};
use crate::util::error::refuse;

/// Stepping gets this many times as long as keyframes do, and at least so long between two.
const KEYFRAME_SHARE: u32 = 25;
const KEYFRAME_GAP: Duration = Duration::from_millis(250);
/// A long replay leaves a keyframe this far short of its end, so that the next steps back are quick.
const LAST_KEYFRAME_GAP: u64 = 64;
/// How long a command that reads cells waits for a rewind.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// The most cells that an edit keeps of what it replaced.
const SMALL_EDIT: i64 = 1 << 20;

/// How far the engine has got.
#[derive(Default)]
pub struct Worker {
    /// The edits of the log that the engine has had.
    pub edits: usize,
    pub target: Option<Moment>,
    /// Whether the engine holds cells that are no moment of the history.
    pub needs_restore: bool,
    /// A keyframe that is being put back, and its next band.
    restoring: Option<(Keyframe, usize)>,
    capture: Option<(Moment, Capture)>,
    /// Whether a copy of the world has been asked for, and that copy.
    wants_copy: bool,
    copy: Option<Start>,
    /// The time spent stepping since the last keyframe, and on taking that.
    stepping: Duration,
    capturing: Duration,
    revision: u64,
}

impl Worker {
    /// Gives up a keyframe in the making, or on its way back, that a cut has made untrue.
    pub fn forget_keyframe_after(&mut self, moment: Moment) {
        self.capture.take_if(|(taken, _)| !taken.leads_to(moment));
        self.needs_restore |=
            self.restoring.take_if(|(keyframe, _)| !keyframe.moment.leads_to(moment)).is_some();
    }
}

impl Session {
    /// A number that changes whenever the cells do.
    pub fn revision(&self) -> u64 {
        self.worker.revision
    }

    /// Whether the engine holds something other than what was asked for.
    pub fn is_seeking(&self) -> bool {
        self.worker.target.is_some()
    }

    /// When there will next be work to do; `None` for not until a command.
    pub fn next_due(&self) -> Option<Instant> {
        let is_busy = self.is_seeking() || self.worker.capture.is_some() || self.worker.wants_copy;
        if is_busy || self.run.is_some() { Some(Instant::now()) } else { self.pace.next_due() }
    }

    /// Does one short spell of work, of at most `stride` generations when it is running.
    /// Says whether there is more to do at once.
    pub fn work(&mut self, stride: u64) -> Result<bool> {
        let is_for_a_copy = self.worker.wants_copy && self.worker.capture.is_some();
        if let Some(target) = self.worker.target.filter(|_| !is_for_a_copy) {
            self.approach(target)?;
        } else if self.worker.capture.is_some() {
            self.capture_band()?;
        } else if self.worker.wants_copy || self.is_keyframe_due() {
            self.begin_capture()?;
        } else {
            return self.run_on(stride);
        }
        Ok(true)
    }

    /// Works until the engine holds what was asked for, unless that is a long way off.
    pub(super) fn settle(&mut self) -> Result<()> {
        let start = Instant::now();
        while self.is_seeking() {
            if start.elapsed() > LONGEST_WAIT {
                refuse!("the world is still catching up; try again in a moment");
            }
            self.work(0)?;
        }
        Ok(())
    }

    /// Saves the world as the user last asked for it, however long that takes to reach.
    pub fn save(&mut self, output: &Output) -> Result<Option<String>> {
        while self.is_seeking() {
            self.work(0)?;
        }
        self.simulation.save_to(output)
    }

    /// Counts the cells.
    pub fn refresh_stats(&mut self) -> Result<()> {
        let tally = self.engine().tally()?;
        self.population_history.record(self.simulation.generation(), tally);
        Ok(())
    }

    /// Asks for a copy of the world, to save or check while the world itself goes on.
    pub fn request_copy(&mut self) {
        // A keyframe in the making may be of an earlier moment.
        (self.worker.wants_copy, self.worker.copy, self.worker.capture) = (true, None, None);
    }

    pub fn is_copying(&self) -> bool {
        self.worker.wants_copy
    }

    pub fn take_copy(&mut self) -> Option<Start> {
        self.worker.copy.take()
    }

    /// Lets go of an engine that cannot be trusted, and of its device. The CPU then has the world.
    pub fn leave_device(&mut self) -> Result<()> {
        self.rebuild(self.simulation.backend().cpus())
    }

    /// Moves to another device, when this one is lost, and heads for the same moment there.
    pub fn rebuild(&mut self, backend: Backend) -> Result<()> {
        let present = self.present();
        self.simulation = Simulation::empty(self.simulation.start().clone(), backend)?;
        let Worker { wants_copy, revision, .. } = self.worker;
        self.worker = Worker {
            target: Some(present),
            needs_restore: true,
            wants_copy,
            revision,
            ..Worker::default()
        };
        Ok(())
    }

    fn run_on(&mut self, stride: u64) -> Result<bool> {
        let paced = self.pace.due(Instant::now());
        let due = self.run.map_or(paced, |[_, last]| last - self.generation());
        let done = self.advance(due.min(stride))?;
        self.pace.stepped(done);
        self.run = self.run.filter(|_| done < due);
        Ok(done < due)
    }

    fn advance(&mut self, generations: u64) -> Result<u64> {
        if generations == 0 {
            return Ok(0);
        }
        let start = Instant::now();
        let done = self.simulation.advance(generations)?;
        self.worker.stepping += start.elapsed();
        self.worker.revision += u64::from(done > 0);
        self.history.furthest = self.history.furthest.max(self.simulation.generation());
        Ok(done)
    }

    /// One step towards the target: back to a keyframe if need be, then forwards.
    fn approach(&mut self, target: Moment) -> Result<()> {
        let actual = self.actual();
        if self.worker.capture.is_some() && actual.generation < target.generation {
            return self.capture_band();
        }
        self.worker.capture = None;
        let keyframe = self.history.keyframe_for(target).cloned();
        let is_shortcut = keyframe.as_ref().is_some_and(|k| {
            k.moment.generation.saturating_sub(actual.generation) > LAST_KEYFRAME_GAP
        });
        if let Some((keyframe, band)) = self.worker.restoring.take() {
            self.restore_band(keyframe, band)?;
        } else if let Some(replaced) = self.replaced_by_last_edit(target) {
            self.engine().write_around(&replaced)?;
            self.worker.edits -= 1;
        } else if self.worker.needs_restore || !actual.leads_to(target) || is_shortcut {
            self.begin_restore(keyframe)?;
        } else {
            self.replay(target)?;
        }
        self.worker.revision += 1;
        if self.actual() == target && self.worker.restoring.is_none() {
            self.worker.target = None;
        }
        Ok(())
    }

    /// What undoes the last edit in place, if the target is earlier in the same generation.
    fn replaced_by_last_edit(&self, target: Moment) -> Option<Cells> {
        let actual = self.actual();
        let applies = !self.worker.needs_restore
            && actual.generation == target.generation
            && actual.edits > target.edits;
        applies.then(|| self.history.log[actual.edits - 1].replaced.clone())?
    }

    fn begin_restore(&mut self, keyframe: Option<Keyframe>) -> Result<()> {
        let start = self.simulation.start().clone();
        let moment = keyframe
            .as_ref()
            .map_or(Moment { generation: start.generation, edits: 0 }, |k| k.moment);
        // Were this to fail half way, the cells would be no moment at all.
        self.worker.needs_restore = true;
        match keyframe {
            Some(_) => self.engine().fill_random(&Soup::uniform(start.world.size, false))?,
            None => start.reload(self.engine())?,
        }
        (self.simulation.generation, self.worker.edits) = (moment.generation, moment.edits);
        (self.worker.restoring, self.worker.needs_restore) =
            (keyframe.map(|keyframe| (keyframe, 0)), false);
        Ok(())
    }

    fn restore_band(&mut self, keyframe: Keyframe, band: usize) -> Result<()> {
        if let Some(cells) = keyframe.snapshot.bands().get(band) {
            self.engine().write(cells)?;
            self.worker.restoring = Some((keyframe, band + 1));
        }
        Ok(())
    }

    fn replay(&mut self, target: Moment) -> Result<()> {
        let actual = self.actual();
        let next = self.history.log[..target.edits].get_mut(actual.edits);
        let stop = next.as_ref().map_or(target.generation, |entry| entry.generation);
        if let Some(entry) = next.filter(|entry| entry.generation == actual.generation) {
            let (rect, engine) = (entry.edit.rect(), self.simulation.engine());
            if rect.width * rect.height <= SMALL_EDIT {
                entry.replaced = Some(engine.read_around(rect)?);
            }
            entry.edit.apply(engine)?;
            self.worker.edits += 1;
            return Ok(());
        }
        let landing = Some(target.generation.saturating_sub(LAST_KEYFRAME_GAP))
            .filter(|&at| at > actual.generation);
        self.advance(landing.map_or(stop, |landing| landing.min(stop)) - actual.generation)?;
        if landing == Some(self.simulation.generation()) && !self.worker.wants_copy {
            self.begin_capture_of_keyframe()?;
        }
        Ok(())
    }

    /// A soup's first keyframe is its seed. A file may change, so its cells are kept at once.
    fn is_keyframe_due(&self) -> bool {
        let is_first = self.worker.capturing.is_zero()
            && matches!(
                self.simulation.start().content,
                Content::Pattern { .. } | Content::Saved { .. }
            );
        is_first || self.worker.stepping > KEYFRAME_GAP.max(KEYFRAME_SHARE * self.worker.capturing)
    }

    fn begin_capture(&mut self) -> Result<()> {
        if !self.worker.wants_copy {
            return self.begin_capture_of_keyframe();
        }
        let bounds = self.engine().tally()?.bounds;
        Snapshot::check_room(bounds, self.simulation.rule().planes())
            .inspect_err(|_| self.worker.wants_copy = false)?;
        self.worker.capture = Some((self.actual(), Capture::new(bounds)));
        Ok(())
    }

    fn begin_capture_of_keyframe(&mut self) -> Result<()> {
        self.engine().finish()?;
        let start = Instant::now();
        let bounds = self.engine().tally()?.bounds;
        if Snapshot::bytes_for(bounds, self.simulation.rule().planes()) <= self.history.budget {
            self.worker.capture = Some((self.actual(), Capture::new(bounds)));
        }
        (self.worker.stepping, self.worker.capturing) =
            (Duration::ZERO, start.elapsed().max(Duration::from_nanos(1)));
        Ok(())
    }

    fn capture_band(&mut self) -> Result<()> {
        let Some((moment, capture)) = &mut self.worker.capture else { return Ok(()) };
        let (start, moment) = (Instant::now(), *moment);
        if let Some(snapshot) = capture.advance(self.simulation.engine())?.map(Arc::new) {
            self.worker.capture = None;
            if self.worker.wants_copy {
                let copy = self.simulation.start().resumed(moment.generation, snapshot.clone());
                self.worker.copy = Some(copy);
                self.worker.wants_copy = false;
            }
            self.history.keep(Keyframe { moment, snapshot });
        }
        self.worker.capturing += start.elapsed();
        Ok(())
    }
}
