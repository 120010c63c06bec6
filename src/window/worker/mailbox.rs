//! What passes between the window's thread and the worker's.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::command::{Command, Event};
use super::frame::{Frame, View};
use super::state::SessionState;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;

/// Wakes the window's event loop from any thread.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// To the worker.
pub enum Message {
    Command(Command),
    View(Box<View>),
    /// Drop everything that is on a device, and then this sender.
    ReleaseDevice(Sender<()>),
    /// Go on, with a new selector and the screen's new device.
    Resume(Box<(EngineSelector, Gpu)>),
}

/// What the worker may be held up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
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

impl Wait {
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

/// From the worker: all that the window has not taken yet.
#[derive(Default)]
pub struct Inbox {
    pub state: Option<SessionState>,
    /// How many more commands that state is the result of.
    pub commands_done: usize,
    pub events: Vec<Event>,
    pub frame: Option<Frame>,
    /// What the worker is doing now, and since when.
    pub wait: Option<(Wait, Instant)>,
}

/// The lock is never held during any work.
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

    pub fn wait_for(&self, timeout: Duration, is_there: impl Fn(&Inbox) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), timeout, |inbox| !is_there(inbox)));
    }

    /// Records what the worker is about to do. Doing the same again keeps the first time.
    pub fn begin(&self, wait: Option<Wait>) {
        let mut inbox = self.lock();
        if inbox.wait.map(|(current, _)| current) != wait {
            inbox.wait = wait.map(|wait| (wait, Instant::now()));
        }
    }
}
