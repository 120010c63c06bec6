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
use crate::session::Session;
use crate::util::error::catch_panic;
use crate::{Error, Result};
pub use command::{Command, Copied, Event};
pub use frame::{Frame, View};
use mailbox::{Mailbox, Message};
pub use mailbox::{Wait, Waker};
pub use state::SessionState;
use thread::WorkerThread;

/// How long the window waits for the frame of a new view, before it moves the last frame instead.
const FRAME_WAIT: Duration = Duration::from_millis(25);
/// The user is told of anything that holds up the worker for longer than this.
const LONG_WAIT: Duration = Duration::from_millis(200);

/// When it is dropped, its thread ends by itself.
pub struct Worker {
    /// The last state that was published, with the effects of the pending commands predicted.
    pub state: SessionState,
    pending: VecDeque<Command>,
    view: Option<View>,
    sender: Sender<Message>,
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<Result<Session>>,
}

impl Worker {
    /// `load` runs on the new thread. Commands wait for it, and `state` stands in until then.
    pub fn spawn(
        state: SessionState,
        screen: Option<Gpu>,
        waker: Waker,
        load: impl FnOnce() -> Result<Session> + Send + 'static,
    ) -> Self {
        let (mailbox, (sender, messages)) = (Arc::new(Mailbox::new(waker)), mpsc::channel());
        mailbox.begin(Some(Wait::Loading));
        let own = mailbox.clone();
        let thread = std::thread::spawn(move || {
            let session = catch_panic(load)
                .inspect_err(|_| own.post(|inbox| inbox.events.push(Event::LoadFailure)))?;
            let notes = session.simulation().notes().to_vec();
            own.post(|inbox| inbox.events.push(Event::Notes(notes)));
            Ok(WorkerThread::new(session, own, screen).run(messages))
        });
        Self { state, pending: VecDeque::new(), view: None, sender, mailbox, thread }
    }

    /// A thread that has ended has already said why, so a message to it is dropped.
    fn post(&self, message: Message) {
        let _ = self.sender.send(message);
    }

    pub fn send(&mut self, command: Command) {
        self.state.predict(&command);
        self.pending.push_back(command.clone());
        self.post(Message::Command(command));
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
        !self.is_caught_up() || self.mailbox.lock().wait.is_some()
    }

    /// What the worker has been held up by for a noticeable time.
    pub fn long_wait(&self) -> Option<Wait> {
        self.mailbox
            .lock()
            .wait
            .filter(|(_, start)| start.elapsed() > LONG_WAIT)
            .map(|(wait, _)| wait)
    }

    /// Takes the newest state, and gives the events so far.
    pub fn poll(&mut self) -> Vec<Event> {
        let mut inbox = self.mailbox.lock();
        if let Some(state) = inbox.state.take() {
            self.pending.drain(..mem::take(&mut inbox.commands_done));
            self.state = state;
            self.pending.iter().for_each(|command| self.state.predict(command));
        }
        mem::take(&mut inbox.events)
    }

    /// Asks for frames of this view, and takes the newest frame if there is one. It may be of an
    /// earlier view.
    pub fn frame(&mut self, view: &View) -> Option<Frame> {
        if self.view.replace(view.clone()).as_ref() != Some(view) {
            self.post(Message::View(view.clone().into()));
            let is_held_up =
                self.mailbox.lock().wait.is_some_and(|(_, start)| start.elapsed() > FRAME_WAIT);
            if !is_held_up && !view.follows {
                self.mailbox.wait_for(FRAME_WAIT, |inbox| {
                    inbox.frame.as_ref().is_some_and(|frame| frame.view == *view)
                });
            }
        }
        let frame = self.mailbox.lock().frame.take();
        if frame.is_some() {
            // The worker does not redraw a view until its last frame is taken, so this wakes it.
            self.post(Message::View(view.clone().into()));
        }
        frame
    }

    /// Has the worker drop everything that is on a device, and waits until it has.
    pub fn release_device(&mut self) {
        let (sender, done) = mpsc::channel();
        self.post(Message::ReleaseDevice(sender));
        let _ = done.recv();
        self.mailbox.lock().events.retain(|event| !matches!(event, Event::DeviceFailure(_)));
    }

    pub fn resume(&mut self, selector: EngineSelector, screen: Gpu) {
        self.post(Message::Resume((selector, screen).into()));
    }

    /// Waits for the pending commands, and ends the thread. It fails if the world never loaded.
    pub fn into_session(self) -> Result<Session> {
        drop(self.sender);
        self.thread.join().map_err(|_| Error::Panic("the worker thread has panicked".into()))?
    }
}
