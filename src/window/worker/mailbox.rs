//! What passes between the window's thread and the worker's.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::command::{SessionCommand, WorkerEvent};
use super::frame::{ViewSettings, WorldFrame};
use super::state::SessionState;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::grid::Point;

/// Wakes the window's event loop from any thread.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// What the window sends to the worker.
pub enum WorkerMessage {
    Command(SessionCommand),
    /// Draw this view from now on.
    View(Box<ViewSettings>),
    /// Report the state of this cell from now on.
    PointAt(Option<Point>),
    /// Drop everything that is on a device. Dropping the sender then tells the window that it is done.
    ReleaseDevice(Sender<()>),
    /// Go on after [`WorkerMessage::ReleaseDevice`], with the window's new device.
    Resume {
        selector: Box<EngineSelector>,
        screen: Box<Gpu>,
    },
}

/// What the worker is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkerActivity {
    Loading,
    Compiling,
    Rewinding,
    Stepping,
    Editing,
    Copying,
    Counting,
    Drawing,
    Autosaving,
}

impl WorkerActivity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Loading => "Loading the world…",
            Self::Compiling => "Compiling the kernel…",
            Self::Rewinding => "Rewinding…",
            Self::Stepping => "Stepping…",
            Self::Editing => "Editing…",
            Self::Copying => "Copying the world…",
            Self::Counting => "Counting…",
            Self::Drawing => "Drawing…",
            Self::Autosaving => "Autosaving…",
        }
    }
}

/// All that the worker has posted, and the window has not taken yet.
#[derive(Default)]
pub struct Inbox {
    /// Only the newest state is kept.
    pub state: Option<SessionState>,
    /// How many commands `state` reflects that the last state taken did not.
    pub commands_done: usize,
    pub events: Vec<WorkerEvent>,
    /// Only the newest frame is kept.
    pub frame: Option<WorldFrame>,
    /// What the worker is doing now, and since when. `None` while it is idle.
    pub activity: Option<(WorkerActivity, Instant)>,
}

/// The inbox, as both threads share it. Neither holds its lock during any work.
pub struct Mailbox {
    inbox: Mutex<Inbox>,
    changed: Condvar,
    waker: Waker,
}

impl Mailbox {
    pub fn new(waker: Waker) -> Self {
        Self { inbox: Mutex::default(), changed: Condvar::new(), waker }
    }

    pub fn lock(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the inbox, and wakes the window.
    pub fn post(&self, change: impl FnOnce(&mut Inbox)) {
        change(&mut self.lock());
        self.changed.notify_all();
        (self.waker)();
    }

    pub fn post_event(&self, event: WorkerEvent) {
        self.post(|inbox| inbox.events.push(event));
    }

    /// Blocks until the inbox has what is wanted, or the time is up.
    pub fn wait_for(&self, timeout: Duration, has_arrived: impl Fn(&Inbox) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), timeout, |inbox| !has_arrived(inbox)));
    }

    /// Records what the worker is about to do. Repeating an activity does not restart its clock.
    pub fn begin(&self, activity: WorkerActivity) {
        let mut inbox = self.lock();
        if inbox.activity.is_none_or(|(current, _)| current != activity) {
            inbox.activity = Some((activity, Instant::now()));
        }
    }

    pub fn become_idle(&self) {
        self.lock().activity = None;
    }

    /// What the worker is doing, if it has been doing that for longer than `time`.
    pub fn activity_longer_than(&self, time: Duration) -> Option<WorkerActivity> {
        let (activity, start) = self.lock().activity?;
        (start.elapsed() > time).then_some(activity)
    }
}
