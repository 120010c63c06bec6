//! What the controls need from the window around them, to make worlds and to run them.

use crate::Result;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::rule::RuleAccess;
use crate::session::{AutosaveFolder, Sampling, Session};
use crate::simulation::{Simulation, Start};
use crate::window::worker::{SessionState, Waker, Worker};

pub struct Host {
    /// Gives new worlds their engines.
    pub selector: EngineSelector,
    /// Where the rules of opened, previewed and pasted patterns are found.
    pub rule_access: RuleAccess,
    /// The device that draws the window. `None` in tests, and while the window has no device.
    pub screen: Option<Gpu>,
    pub waker: Waker,
    /// Whether the system is asked for its dialog for files. If not, paths are typed.
    pub uses_the_systems_dialog: bool,
    /// Where edits are autosaved while the window is open.
    pub autosaves: Option<AutosaveFolder>,
}

impl Host {
    /// A function that makes a session for a tab. That can take long, so it is for another thread to call.
    pub fn session_maker(&self) -> impl FnOnce(Start) -> Result<Session> + Send + use<> {
        let selector = self.selector.clone();
        let autosaves = self.autosaves.clone();
        move |start| {
            let mut session = Session::new(Simulation::selected(start, &selector)?);
            session.selector = selector;
            session.sample_population(Sampling::ByAge);
            if let Some(folder) = autosaves {
                session.autosave_in(folder);
            }
            Ok(session)
        }
    }

    /// A worker that begins by loading its world.
    pub fn worker_that_loads(&self, start: Start) -> Worker {
        let state = SessionState::before_loading(&start);
        let make_session = self.session_maker();
        Worker::spawn(state, self.screen.clone(), self.waker.clone(), || make_session(start))
    }

    /// A worker for a world that is loaded already.
    pub fn worker_for(&self, session: Session) -> Worker {
        let state = SessionState::of(&session);
        Worker::spawn(state, self.screen.clone(), self.waker.clone(), || Ok(session))
    }
}
