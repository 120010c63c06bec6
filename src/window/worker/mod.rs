//! A session on a thread of its own, so that nothing that an engine does can hold up the window.
//!
//! The window sends commands and the view that it wants. It gets back the session's state, events,
//! and frames. It waits for none of them for longer than [`FRAME_WAIT`].

mod command;
mod frame;
mod mailbox;
mod state;
mod thread;

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::grid::Point;
use crate::session::Session;
use crate::util::error::catch_panic;
use crate::{Error, Result};
pub use command::{CopiedWorld, SessionCommand, WorkerEvent};
pub use frame::{ViewSettings, WorldFrame};
use mailbox::{Mailbox, WorkerMessage};
pub use mailbox::{Waker, WorkerActivity};
pub use state::SessionState;
use thread::WorkerThread;

/// How long the window waits for the frame of a new view, before it moves the last frame instead.
const FRAME_WAIT: Duration = Duration::from_millis(25);
/// The user is told of any activity that holds up the worker for longer than this.
const SLOW_ACTIVITY: Duration = Duration::from_millis(200);

/// The window's end of the worker. When it is dropped, the thread ends by itself.
pub struct Worker {
    /// The last state that was published, with the effects of the pending commands predicted.
    pub state: SessionState,
    /// The commands that have been sent, and that no published state reflects yet. The oldest is first.
    pending: VecDeque<SessionCommand>,
    /// The view that was last asked for.
    view: Option<ViewSettings>,
    /// The cell whose state was last asked for.
    pointed_at: Option<Point>,
    sender: Sender<WorkerMessage>,
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<Result<Session>>,
}

impl Worker {
    /// Starts a thread, which first calls `load`. Until that is done, commands wait, and `state` is shown.
    pub fn spawn(
        state: SessionState,
        screen: Option<Gpu>,
        waker: Waker,
        load: impl FnOnce() -> Result<Session> + Send + 'static,
    ) -> Self {
        let (sender, messages) = mpsc::channel();
        let mailbox = Arc::new(Mailbox::new(waker));
        mailbox.begin(WorkerActivity::Loading);
        let shared = mailbox.clone();
        let thread = std::thread::spawn(move || {
            let session =
                catch_panic(load).inspect_err(|_| shared.post_event(WorkerEvent::LoadFailure))?;
            shared.post_event(WorkerEvent::Notes(session.simulation().notes().to_vec()));
            Ok(WorkerThread::new(session, shared, screen).run(messages))
        });
        Self {
            state,
            pending: VecDeque::new(),
            view: None,
            pointed_at: None,
            sender,
            mailbox,
            thread,
        }
    }

    /// A thread that has ended has already said why, so a message to it is dropped.
    fn post(&self, message: WorkerMessage) {
        let _ = self.sender.send(message);
    }

    pub fn send(&mut self, command: SessionCommand) {
        self.state.predict(&command);
        self.pending.push_back(command.clone());
        self.post(WorkerMessage::Command(command));
    }

    /// Asks for this cell's state to be in [`Worker::state`] from now on.
    pub fn point_at(&mut self, cell: Option<Point>) {
        if mem::replace(&mut self.pointed_at, cell) != cell {
            self.post(WorkerMessage::PointAt(cell));
        }
    }

    /// Whether [`Worker::state`] is the result of every command so far.
    pub fn is_caught_up(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether there is a state, an event or a frame to take.
    pub fn has_updates(&self) -> bool {
        let inbox = self.mailbox.lock();
        inbox.state.is_some() || !inbox.events.is_empty() || inbox.frame.is_some()
    }

    pub fn is_busy(&self) -> bool {
        !self.is_caught_up() || self.mailbox.lock().activity.is_some()
    }

    /// What the worker is doing, if that has taken long enough to tell the user.
    pub fn slow_activity(&self) -> Option<WorkerActivity> {
        self.mailbox.activity_longer_than(SLOW_ACTIVITY)
    }

    /// Brings [`Worker::state`] up to date, and returns the events since the last call.
    pub fn poll(&mut self) -> Vec<WorkerEvent> {
        let mut inbox = self.mailbox.lock();
        if let Some(state) = inbox.state.take() {
            self.pending.drain(..mem::take(&mut inbox.commands_done));
            self.state = state;
            for command in &self.pending {
                self.state.predict(command);
            }
        }
        mem::take(&mut inbox.events)
    }

    /// Asks for frames of this view, and takes the newest frame if there is one. That frame may be of
    /// an earlier view.
    pub fn frame(&mut self, view: &ViewSettings) -> Option<WorldFrame> {
        if self.view.as_ref() != Some(view) {
            self.view = Some(view.clone());
            self.post(WorkerMessage::View(view.clone().into()));
            // A view that follows the pattern comes back with another camera, so it cannot be awaited.
            let is_held_up = self.mailbox.activity_longer_than(FRAME_WAIT).is_some()
                || self.state.stride_percentage.is_some();
            if !is_held_up && !view.follows {
                self.mailbox.wait_for(FRAME_WAIT, |inbox| {
                    inbox.frame.as_ref().is_some_and(|frame| frame.view == *view)
                });
            }
        }
        let frame = self.mailbox.lock().frame.take()?;
        // The worker does not redraw a view until its last frame is taken, so this wakes it.
        self.post(WorkerMessage::View(view.clone().into()));
        Some(frame)
    }

    /// Has the worker drop everything that is on a device, and waits until it has.
    pub fn release_device(&mut self) {
        let (sender, done) = mpsc::channel();
        self.post(WorkerMessage::ReleaseDevice(sender));
        let _ = done.recv();
        // Any failure that is still to be reported was that of the device that has now gone.
        self.mailbox.lock().events.retain(|event| !matches!(event, WorkerEvent::DeviceFailure(_)));
    }

    /// Has the worker go on after [`Worker::release_device`], on a new device.
    pub fn resume(&mut self, selector: EngineSelector, screen: Gpu) {
        self.post(WorkerMessage::Resume { selector: selector.into(), screen: screen.into() });
    }

    /// Waits for the pending commands, and ends the thread. It fails if the world never loaded.
    pub fn into_session(self) -> Result<Session> {
        drop(self.sender);
        self.thread.join().map_err(|_| Error::Panic("the worker thread has panicked".into()))?
    }
}
