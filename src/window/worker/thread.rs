//! The worker's loop. It shares its thread between commands, stepping, counting and drawing.

use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::command::{Command, Event};
use super::frame::{FrameMaker, View};
use super::mailbox::{Mailbox, Message, Wait};
use super::state::SessionState;
use crate::Result;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::session::{Session, Speedometer};
use crate::simulation::Revision;
use crate::util::error::catch_panic;
use crate::util::throttle::Throttle;

/// A time slice. On a GPU, the window's own frames queue behind two of them.
const SLICE: Duration = Duration::from_millis(15);
/// A counted run with no more than this left is finished before the next command.
const FEW_STEPS: u64 = 64;
/// A rewind that takes longer than this is shown as it goes.
const LONG_SEEK: Duration = Duration::from_millis(150);
/// A running world is counted at most so often, and gives counting a fortieth of the time.
const STATS_GAP: Duration = Duration::from_millis(100);
const STATS_SHARE: u32 = 40;

pub struct WorkerThread {
    session: Session,
    mailbox: Arc<Mailbox>,
    screen: Option<Gpu>,
    /// Made when it is first needed on each engine.
    frames: Option<FrameMaker>,
    view: Option<View>,
    /// The cells that were last counted.
    counted: Option<Revision>,
    stats_throttle: Throttle,
    speedometer: Speedometer,
    health: Health,
    is_behind: bool,
    last_slice: Instant,
    seeking_since: Option<Instant>,
    /// What the window was last told, and the commands that have been done since.
    published: Option<SessionState>,
    commands_done: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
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
            stats_throttle: Throttle::new(STATS_GAP, STATS_SHARE),
            speedometer: Speedometer::default(),
            health: Health::Working,
            is_behind: false,
            last_slice: Instant::now(),
            seeking_since: None,
            published: None,
            commands_done: 0,
        }
    }

    /// Works until the window drops its sender.
    pub fn run(mut self, messages: Receiver<Message>) -> Session {
        loop {
            let timeout = self
                .next_due()
                .map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            if !timeout.is_zero() {
                self.mailbox.begin(None);
            }
            let first = messages.recv_timeout(timeout);
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                break;
            }
            for message in first.into_iter().chain(messages.try_iter()) {
                self.attempt(|worker| worker.handle(message));
            }
            if self.commands_done > 0 {
                self.publish();
            }
            if self.health == Health::Working && !self.attempt(Self::work) {
                self.session.pause();
                if self.health == Health::Working {
                    self.health = Health::Stalled;
                }
                self.publish();
            }
            if self.health == Health::Working {
                self.attempt(Self::autosave);
            }
        }
        if self.health == Health::Broken {
            self.attempt(Self::release_device);
        }
        self.session
    }

    /// Does something, tells the window if it fails, and says whether it succeeded.
    fn attempt(&mut self, act: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let Err(error) = catch_panic(|| act(self)) else { return true };
        let event = if error.is_device_failure() {
            self.health = Health::Broken;
            Event::DeviceFailure(error)
        } else {
            Event::Error(error)
        };
        self.mailbox.post(|inbox| inbox.events.push(event));
        false
    }

    fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Command(command) => return self.apply(command),
            Message::View(view) => self.view = Some(*view),
            Message::ReleaseDevice(_dropped_when_done) => return self.release_device(),
            Message::Resume(devices) => return self.resume(devices.0, devices.1),
        }
        Ok(())
    }

    fn apply(&mut self, command: Command) -> Result<()> {
        self.commands_done += 1;
        // A few steps that are owed come first, so that commands take effect in the order given.
        if !matches!(command, Command::Step(_)) {
            while (1..=FEW_STEPS).contains(&self.session.generations_owed().saturating_u64())
                && self.health == Health::Working
                && self.attempt(Self::step)
            {}
        }
        if self.health == Health::Stalled {
            self.health = Health::Working;
        }
        if matches!(command, Command::RunOrPause | Command::Step(_) | Command::SetSpeed(_)) {
            self.speedometer = Speedometer::default();
        }
        let counts = matches!(command, Command::RefreshStats);
        self.mailbox.begin(Some(match command {
            Command::CopyWorld | Command::BeginSave(_) | Command::ChangeWorld(_) => Wait::Copying,
            _ if self.session.is_seeking() => Wait::Rewinding,
            Command::RefreshStats | Command::SelectAll => Wait::Counting,
            _ => Wait::Editing,
        }));
        let world = self.session.simulation().world();
        let ages = self.frames.as_ref().and_then(|frames| frames.renderer.ages());
        let event = command.apply(&mut self.session, ages)?;
        // Another world has another engine.
        if world != self.session.simulation().world() {
            self.frames = None;
        }
        if let Some(event) = event {
            self.mailbox.post(|inbox| inbox.events.push(event));
        }
        if counts {
            self.counted = Some(self.revision());
        }
        Ok(())
    }

    fn release_device(&mut self) -> Result<()> {
        let is_broken = mem::replace(&mut self.health, Health::Suspended) == Health::Broken;
        self.frames = None;
        self.screen = None;
        self.mailbox.lock().frame = None;
        self.session.selector = EngineSelector::cpu();
        if is_broken || self.session.simulation().backend().gpu().is_some() {
            self.session.leave_device()?;
        }
        Ok(())
    }

    /// If the world cannot go back to a GPU, it stays on the CPU.
    fn resume(&mut self, selector: EngineSelector, screen: Gpu) -> Result<()> {
        self.health = Health::Working;
        self.screen = Some(screen);
        self.mailbox.begin(Some(Wait::Loading));
        self.session.selector = selector;
        let backend = self.session.selector.select(self.session.simulation().world())?;
        if backend.gpu().is_some() { self.session.rebuild(backend) } else { Ok(()) }
    }

    fn revision(&self) -> Revision {
        self.session.simulation().revision()
    }

    /// The view as it is to be drawn now, unless it is of a grid that the world no longer has.
    fn wanted_view(&self) -> Option<View> {
        self.view
            .clone()
            .filter(|view| view.camera.space() == self.session.simulation().world().space)
            .map(|view| view.of_pattern(self.session.population_series.bounds.as_ref()))
    }

    /// Whether the user has asked to see something that has not been drawn.
    fn has_new_view(&self) -> bool {
        self.wanted_view()
            .is_some_and(|view| !self.frames.as_ref().is_some_and(|frames| frames.has_drawn(&view)))
    }

    /// When there is next anything to do; `None` for not until a message.
    fn next_due(&self) -> Option<Instant> {
        let times =
            [self.next_step(), self.next_frame(), self.next_count(), self.session.autosave_due()];
        times.into_iter().flatten().min().filter(|_| self.health == Health::Working)
    }

    /// A world that keeps up with its pace is stepped once a slice, however high that pace is.
    fn next_step(&self) -> Option<Instant> {
        let is_urgent =
            self.is_behind || !self.session.pace.is_running() || self.session.is_seeking();
        self.session
            .next_due()
            .map(|due| if is_urgent { due } else { due.max(self.last_slice + SLICE) })
    }

    fn is_long_seek(&self) -> bool {
        self.seeking_since.is_some_and(|start| start.elapsed() > LONG_SEEK)
    }

    fn next_frame(&self) -> Option<Instant> {
        if self.session.is_seeking() && !(self.is_long_seek() && self.session.is_consistent()) {
            return None;
        }
        if self.has_new_view() {
            return Some(Instant::now());
        }
        self.wanted_view()?;
        // The window sends its view again when it takes a frame.
        let frames = self.frames.as_ref().filter(|_| self.mailbox.lock().frame.is_none())?;
        (!frames.is_current(&self.session)).then(|| frames.throttle.next(self.is_behind))
    }

    fn next_count(&self) -> Option<Instant> {
        let is_stale = !self.session.is_seeking() && self.counted != Some(self.revision());
        is_stale.then(|| {
            if self.session.is_running() {
                self.stats_throttle.next(self.is_behind)
            } else {
                Instant::now()
            }
        })
    }

    fn work(&mut self) -> Result<()> {
        let is_due = |at: Option<Instant>| at.is_some_and(|at| at <= Instant::now());
        let was = (self.session.is_running(), self.session.is_seeking());
        // What the user has just asked to see comes before more stepping.
        if is_due(self.next_step()) && (self.session.is_seeking() || !self.has_new_view()) {
            self.step()?;
        }
        let follows = self.view.as_ref().is_some_and(|view| view.follows);
        let (draws, counts) = (is_due(self.next_frame()), is_due(self.next_count()));
        if draws && follows && self.next_count().is_some() {
            self.count()?;
        }
        if let Some(view) = self.wanted_view().filter(|_| draws) {
            self.draw(view)?;
        }
        if is_due(self.next_count()) {
            self.count()?;
        }
        if draws || counts || was != (self.session.is_running(), self.session.is_seeking()) {
            self.publish();
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        let (session, start) = (&mut self.session, Instant::now());
        let by_age = self.frames.as_mut().filter(|frames| frames.needs_every_generation());
        if session.is_seeking() {
            self.seeking_since.get_or_insert(start);
            self.mailbox.begin(Some(Wait::Rewinding));
            while session.is_seeking() && start.elapsed() < SLICE {
                session.work(SLICE)?;
            }
            self.is_behind = session.is_seeking();
        } else {
            self.mailbox.begin(Some(Wait::Compiling));
            session.prepare(if by_age.is_some() { 1 } else { u64::MAX })?;
            self.mailbox.begin(Some(Wait::Stepping));
            self.is_behind = match by_age {
                Some(frames) => session
                    .work_observed(SLICE, |cells, generation| frames.record(cells, generation))?,
                None => session.work(SLICE)?,
            };
        }
        self.is_behind &= session.next_due().is_some();
        if !session.is_seeking() {
            self.seeking_since = None;
        }
        self.last_slice = start;
        Ok(())
    }

    fn autosave(&mut self) -> Result<()> {
        if self.session.autosave_due().is_none_or(|due| due > Instant::now()) {
            return Ok(());
        }
        self.mailbox.begin(Some(Wait::Autosaving));
        let autosaved = self.session.autosave();
        self.publish();
        autosaved
    }

    fn count(&mut self) -> Result<()> {
        self.session.wait_for_engine()?;
        self.mailbox.begin(Some(Wait::Counting));
        let start = Instant::now();
        self.speedometer.record(start, self.session.generation());
        self.session.refresh_stats()?;
        self.counted = Some(self.revision());
        self.stats_throttle.done(start);
        Ok(())
    }

    fn draw(&mut self, view: View) -> Result<()> {
        self.session.wait_for_engine()?;
        self.mailbox.begin(Some(Wait::Drawing));
        let frames = match &mut self.frames {
            Some(frames) => frames,
            slot => slot.insert(FrameMaker::new(&mut self.session, self.screen.as_ref())?),
        };
        if mem::replace(&mut frames.colouring, view.colouring) != view.colouring
            && let Err(error) = frames.renderer.set_colouring(self.session.cells(), view.colouring)
        {
            self.mailbox.post(|inbox| inbox.events.push(Event::ColouringRefused(error)));
        }
        let mut frame = frames.draw(&mut self.session, view)?;
        self.mailbox.post(|inbox| {
            frame.minimap = frame.minimap.or(inbox.frame.take().and_then(|unseen| unseen.minimap));
            inbox.frame = Some(frame);
        });
        Ok(())
    }

    /// Tells the window the session's state, if there is anything new in it.
    fn publish(&mut self) {
        let rate = self.speedometer.rate();
        let is_behind = self.is_behind && (self.session.is_running() || self.is_long_seek());
        let state = SessionState { rate, is_behind, ..SessionState::of(&self.session) };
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
