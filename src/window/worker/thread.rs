//! The worker's loop, which shares one thread between commands, stepping, drawing and counting.
//!
//! Each kind of work has a `next_…` method that says when it is due. The loop sleeps until the earliest
//! of those times or the next message, handles every message, and then does the work that is due.

use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::command::{SessionCommand, WorkerEvent};
use super::frame::{FrameMaker, ViewSettings};
use super::mailbox::{Mailbox, WorkerActivity, WorkerMessage};
use super::state::{PointedCell, SessionState};
use crate::Result;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::grid::Point;
use crate::session::{Session, Speedometer};
use crate::simulation::Revision;
use crate::util::error::catch_panic;
use crate::util::throttle::Throttle;

/// A time slice of stepping. It is short because, on a GPU, the window's frames queue behind two slices.
const SLICE: Duration = Duration::from_millis(15);
/// A counted run with no more generations than this left is finished before the next command.
const FEW_STEPS: u64 = 64;
/// A rewind that takes longer than this is shown as it goes.
const LONG_SEEK: Duration = Duration::from_millis(150);
/// The progress of a stride is shown once that has taken this long.
const LONG_STRIDE: Duration = Duration::from_millis(300);
/// A running world's population is counted at most so often. While stepping is behind, counting gets
/// one part in `COUNT_SHARE` of the time.
const COUNT_GAP: Duration = Duration::from_millis(100);
const COUNT_SHARE: u32 = 40;

pub struct WorkerThread {
    session: Session,
    mailbox: Arc<Mailbox>,
    /// The device that draws the window. `None` in tests, and while the window has no device.
    screen: Option<Gpu>,
    /// Made when the first frame is needed, and again for each new engine.
    frames: Option<FrameMaker>,
    /// The view that the window last asked for.
    view: Option<ViewSettings>,
    /// The state of the cells when they were last counted.
    counted: Option<Revision>,
    count_throttle: Throttle,
    speedometer: Speedometer,
    health: WorkerHealth,
    /// Whether the last time slice left stepping that is due at once.
    is_behind: bool,
    /// When the last time slice began.
    last_slice: Instant,
    /// When the rewind that is under way began.
    seeking_since: Option<Instant>,
    /// When the stride that is under way was first left unfinished.
    striding_since: Option<Instant>,
    /// The cell whose state the window wants.
    pointed_at: Option<Point>,
    /// The cell that was last read for that. It is read again whenever the cells are counted.
    pointed: Option<PointedCell>,
    /// The state that the window was last sent.
    published: Option<SessionState>,
    /// The commands that have been done since a state was last sent.
    commands_done: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WorkerHealth {
    Working,
    /// Work has failed, and is tried again after the next command.
    Stalled,
    /// The device has failed, or there was a panic. Only a new engine will do.
    Broken,
    /// The window has no device.
    Suspended,
}

impl WorkerThread {
    pub fn new(session: Session, mailbox: Arc<Mailbox>, screen: Option<Gpu>) -> Self {
        Self {
            session,
            mailbox,
            screen,
            frames: None,
            view: None,
            counted: None,
            count_throttle: Throttle::new(COUNT_GAP, COUNT_SHARE),
            speedometer: Speedometer::default(),
            health: WorkerHealth::Working,
            is_behind: false,
            last_slice: Instant::now(),
            seeking_since: None,
            striding_since: None,
            pointed_at: None,
            pointed: None,
            published: None,
            commands_done: 0,
        }
    }

    /// Works until the window drops its sender.
    pub fn run(mut self, messages: Receiver<WorkerMessage>) -> Session {
        loop {
            let timeout = match self.next_due() {
                Some(due) => due.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            if !timeout.is_zero() {
                self.mailbox.become_idle();
            }
            let first = match messages.recv_timeout(timeout) {
                Ok(message) => Some(message),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            for message in first.into_iter().chain(messages.try_iter()) {
                self.attempt(|worker| worker.handle(message));
            }
            if self.commands_done > 0 {
                self.publish();
            }
            if self.is_working() {
                let has_worked = self.attempt(Self::work);
                if !has_worked {
                    self.stall();
                }
            }
            if self.is_working() {
                self.attempt(Self::autosave_if_due);
            }
        }
        if self.health == WorkerHealth::Broken {
            self.attempt(Self::release_device);
        }
        self.session.pause();
        self.session
    }

    fn is_working(&self) -> bool {
        self.health == WorkerHealth::Working
    }

    /// Pauses after work has failed, so that it does not fail again and again.
    fn stall(&mut self) {
        self.session.pause();
        if self.is_working() {
            self.health = WorkerHealth::Stalled;
        }
        self.publish();
    }

    /// Does something, tells the window if it fails, and says whether it succeeded.
    fn attempt(&mut self, act: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let Err(error) = catch_panic(|| act(self)) else { return true };
        if error.is_device_failure() {
            self.health = WorkerHealth::Broken;
            self.mailbox.post_event(WorkerEvent::DeviceFailure(error));
        } else {
            self.mailbox.post_event(WorkerEvent::Error(error));
        }
        false
    }

    fn handle(&mut self, message: WorkerMessage) -> Result<()> {
        match message {
            WorkerMessage::Command(command) => self.apply(command),
            WorkerMessage::View(view) => {
                self.view = Some(*view);
                Ok(())
            }
            WorkerMessage::PointAt(cell) => {
                self.pointed_at = cell;
                Ok(())
            }
            WorkerMessage::ReleaseDevice(_dropped_when_done) => self.release_device(),
            WorkerMessage::Resume { selector, screen } => self.resume(*selector, *screen),
        }
    }

    fn apply(&mut self, command: SessionCommand) -> Result<()> {
        use SessionCommand::*;
        self.commands_done += 1;
        if !matches!(command, Step(_) | TakeAStride(_)) {
            self.finish_a_short_run();
        }
        if self.health == WorkerHealth::Stalled {
            self.health = WorkerHealth::Working;
        }
        if self.is_working() && command.needs_a_whole_stride(&self.session) {
            self.session.leave_the_stride()?;
        }
        if matches!(command, RunOrPause | Step(_) | TakeAStride(_) | SetSpeed(_)) {
            self.speedometer = Speedometer::default();
        }
        self.mailbox.begin(match command {
            CopyWorld | BeginSave(_) | ChangeWorld(_) => WorkerActivity::Copying,
            _ if self.session.is_seeking() => WorkerActivity::Rewinding,
            RefreshStats | SelectAll => WorkerActivity::Counting,
            _ => WorkerActivity::Editing,
        });

        let counts_the_cells =
            matches!(command, RefreshStats) && !self.session.is_within_a_stride();
        let world_before = self.session.simulation().world();
        let ages = self.frames.as_ref().and_then(|frames| frames.renderer.ages());
        let answer = command.apply(&mut self.session, ages);
        // Another rule or grid has another engine, which needs its own renderer.
        if self.session.simulation().world() != world_before {
            self.frames = None;
        }
        if let Some(event) = answer? {
            self.mailbox.post_event(event);
        }
        if counts_the_cells {
            self.counted = Some(self.revision());
            self.pointed = None;
        }
        Ok(())
    }

    /// Makes the steps that are owed, if they are few, so that commands take effect in the order given.
    fn finish_a_short_run(&mut self) {
        loop {
            let owed = self.session.generations_owed().saturating_u64();
            if owed == 0 || owed > FEW_STEPS || !self.is_working() {
                return;
            }
            let has_stepped = self.attempt(Self::step);
            if !has_stepped {
                return;
            }
        }
    }

    /// Moves the world to the CPU if it is on a GPU or its engine is broken, and drops all else that is
    /// on a device.
    fn release_device(&mut self) -> Result<()> {
        let was_broken = self.health == WorkerHealth::Broken;
        self.health = WorkerHealth::Suspended;
        self.frames = None;
        self.screen = None;
        self.mailbox.lock().frame = None;
        self.session.selector = EngineSelector::cpu();
        if was_broken || self.session.simulation().backend().gpu().is_some() {
            self.session.leave_device()?;
        }
        Ok(())
    }

    /// If the world cannot go back to a GPU, it stays on the CPU.
    fn resume(&mut self, selector: EngineSelector, screen: Gpu) -> Result<()> {
        self.health = WorkerHealth::Working;
        self.screen = Some(screen);
        self.mailbox.begin(WorkerActivity::Loading);
        self.session.selector = selector;
        let backend = self.session.selector.select(self.session.simulation().world())?;
        if backend.gpu().is_some() { self.session.rebuild(backend) } else { Ok(()) }
    }

    fn revision(&self) -> Revision {
        self.session.simulation().revision()
    }

    /// The view as it is to be drawn now. `None` if the window has not asked for a view of the grid that
    /// the world has now.
    fn wanted_view(&self) -> Option<ViewSettings> {
        let mut view = self.view.clone()?;
        if view.camera.space() != self.session.simulation().world().space {
            return None;
        }
        if let Some(bounds) = &self.session.population_series.bounds {
            view.follow(bounds);
        }
        Some(view)
    }

    /// Whether the user has asked to see something that can be drawn now, and has not been.
    fn has_new_view(&self) -> bool {
        let Some(view) = self.wanted_view().filter(|_| !self.session.is_within_a_stride()) else {
            return false;
        };
        self.frames.as_ref().is_none_or(|frames| !frames.has_drawn(&view))
    }

    /// When there is next anything to do. `None` means not before the next message.
    fn next_due(&self) -> Option<Instant> {
        if !self.is_working() {
            return None;
        }
        let times = [
            self.next_step(),
            self.next_frame(),
            self.next_count(),
            self.next_look(),
            self.session.autosave_due(),
        ];
        times.into_iter().flatten().min()
    }

    /// A world that keeps up with its pace is stepped once a slice, however high that pace is.
    fn next_step(&self) -> Option<Instant> {
        let due = self.session.next_due()?;
        let keeps_up =
            self.session.pace.is_running() && !self.is_behind && !self.session.is_seeking();
        Some(if keeps_up { due.max(self.last_slice + SLICE) } else { due })
    }

    fn is_long_seek(&self) -> bool {
        self.seeking_since.is_some_and(|start| start.elapsed() > LONG_SEEK)
    }

    fn next_frame(&self) -> Option<Instant> {
        let shows_the_rewind = self.is_long_seek() && self.session.is_consistent();
        if (self.session.is_seeking() && !shows_the_rewind) || self.session.is_within_a_stride() {
            return None;
        }
        let view = self.wanted_view()?;
        let Some(frames) = self.frames.as_ref().filter(|frames| frames.has_drawn(&view)) else {
            // A new view is drawn at once.
            return Some(Instant::now());
        };
        // When the window takes the frame that is waiting, it sends its view again, which wakes the loop.
        let is_a_frame_waiting = self.mailbox.lock().frame.is_some();
        if is_a_frame_waiting || frames.is_current(&self.session) {
            return None;
        }
        Some(frames.throttle.next(self.is_behind))
    }

    /// Whether the cells are those of the generation that the window is told of.
    fn has_the_shown_cells(&self) -> bool {
        !self.session.is_seeking() && !self.session.is_within_a_stride()
    }

    /// When the cell under the pointer is to be read.
    fn next_look(&self) -> Option<Instant> {
        let is_unread = self.pointed_at != self.pointed.map(|cell| cell.at);
        (is_unread && self.has_the_shown_cells()).then(Instant::now)
    }

    fn next_count(&self) -> Option<Instant> {
        if !self.has_the_shown_cells() || self.counted == Some(self.revision()) {
            None
        } else if self.session.is_running() {
            Some(self.count_throttle.next(self.is_behind))
        } else {
            Some(Instant::now())
        }
    }

    /// Steps, draws and counts, as far as each is due.
    fn work(&mut self) -> Result<()> {
        let was_running = self.session.is_running();
        let was_seeking = self.session.is_seeking();
        // What the user has just asked to see comes before more stepping.
        if is_due(self.next_step()) && (was_seeking || !self.has_new_view()) {
            self.step()?;
        }

        let frame_is_due = is_due(self.next_frame());
        let count_was_due = is_due(self.next_count());
        if frame_is_due {
            // A view that follows the pattern needs its present bounds, which counting finds.
            let follows = self.view.as_ref().is_some_and(|view| view.follows);
            if follows && self.next_count().is_some() {
                self.count()?;
            }
            if let Some(view) = self.wanted_view() {
                self.draw(view)?;
            }
        }
        if is_due(self.next_count()) {
            self.count()?;
        }
        let look_was_due = is_due(self.next_look());
        if look_was_due {
            self.look_under_the_pointer()?;
        }

        let has_started_or_stopped =
            was_running != self.session.is_running() || was_seeking != self.session.is_seeking();
        let has_news = frame_is_due || count_was_due || look_was_due || has_started_or_stopped;
        if has_news || self.stride_percentage().is_some() {
            self.publish();
        }
        Ok(())
    }

    /// Does one time slice of stepping or of rewinding.
    fn step(&mut self) -> Result<()> {
        let start = Instant::now();
        let session = &mut self.session;
        let has_more = if session.is_seeking() {
            self.seeking_since.get_or_insert(start);
            self.mailbox.begin(WorkerActivity::Rewinding);
            while session.is_seeking() && start.elapsed() < SLICE {
                session.work(SLICE)?;
            }
            session.is_seeking()
        } else {
            let age_recorder =
                self.frames.as_mut().filter(|frames| frames.needs_every_generation());
            let most_at_once = if age_recorder.is_some() { 1 } else { u64::MAX };
            self.mailbox.begin(WorkerActivity::Compiling);
            session.prepare(most_at_once)?;
            self.mailbox.begin(WorkerActivity::Stepping);
            match age_recorder {
                Some(frames) => session
                    .work_observed(SLICE, |cells, generation| frames.record(cells, generation))?,
                None => session.work(SLICE)?,
            }
        };
        self.is_behind = has_more && session.next_due().is_some();
        if !session.is_seeking() {
            self.seeking_since = None;
        }
        self.striding_since =
            session.is_within_a_stride().then(|| self.striding_since.unwrap_or(start));
        self.last_slice = start;
        Ok(())
    }

    fn stride_percentage(&self) -> Option<u8> {
        self.striding_since.filter(|start| start.elapsed() > LONG_STRIDE)?;
        self.session.stride_progress().map(|share| (100.0 * share) as u8)
    }

    fn look_under_the_pointer(&mut self) -> Result<()> {
        let read = |at| self.session.state_at(at).map(|state| PointedCell { at, state });
        self.pointed = self.pointed_at.map(read).transpose()?;
        Ok(())
    }

    fn autosave_if_due(&mut self) -> Result<()> {
        if !is_due(self.session.autosave_due()) {
            return Ok(());
        }
        self.mailbox.begin(WorkerActivity::Autosaving);
        let autosaved = self.session.autosave();
        // The state says whether the autosave has failed, so it is sent either way.
        self.publish();
        autosaved
    }

    /// Finds the population and the pattern's bounds.
    fn count(&mut self) -> Result<()> {
        self.session.wait_for_engine()?;
        self.mailbox.begin(WorkerActivity::Counting);
        let start = Instant::now();
        self.speedometer.record(start, self.session.generation());
        self.session.refresh_stats()?;
        self.look_under_the_pointer()?;
        self.counted = Some(self.revision());
        self.count_throttle.done(start);
        Ok(())
    }

    fn draw(&mut self, view: ViewSettings) -> Result<()> {
        self.session.wait_for_engine()?;
        self.mailbox.begin(WorkerActivity::Drawing);
        let frames = match &mut self.frames {
            Some(frames) => frames,
            None => self.frames.insert(FrameMaker::new(&mut self.session, self.screen.as_ref())?),
        };
        if let Err(error) = frames.set_colouring(&mut self.session, view.colouring) {
            self.mailbox.post_event(WorkerEvent::ColouringRefused(error));
        }
        let mut frame = frames.draw(&mut self.session, view)?;
        self.mailbox.post(|inbox| {
            // A frame that the window never took may have the only copy of the latest minimap.
            let unseen_minimap = inbox.frame.take().and_then(|unseen| unseen.minimap);
            frame.minimap = frame.minimap.or(unseen_minimap);
            inbox.frame = Some(frame);
        });
        Ok(())
    }

    /// Sends the window the session's state, if it has changed or a command has been done.
    fn publish(&mut self) {
        let rate = self.speedometer.rate();
        let is_behind = self.is_behind && (self.session.is_running() || self.is_long_seek());
        let state = SessionState {
            rate,
            is_behind,
            stride_percentage: self.stride_percentage(),
            pointed: self.pointed,
            ..SessionState::of(&self.session)
        };
        let done = mem::take(&mut self.commands_done);
        if done > 0 || self.published.as_ref() != Some(&state) {
            self.published = Some(state.clone());
            self.mailbox.post(|inbox| {
                inbox.state = Some(state);
                inbox.commands_done += done;
            });
        }
    }
}

fn is_due(time: Option<Instant>) -> bool {
    time.is_some_and(|time| time <= Instant::now())
}
