//! What the window is asked to show, and how that can fail.

use super::balls::BallsRequest;
use crate::engine::EngineChoice;
use crate::session::{Leaving, Offer};
use crate::simulation::Start;
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// Called once it is known that the window can open, with notes on adapters that do not work.
pub type OnOpen = Box<dyn FnOnce(&[EngineNote])>;

/// What the window is to show.
pub struct Request {
    pub subject: Subject,
    pub adapter: Option<String>,
    pub paused: bool,
    pub on_open: OnOpen,
    /// Given the sessions that are to be autosaved, however the window ends. On macOS the process may
    /// end straight after.
    pub autosave: fn(Vec<Leaving>) -> Result<()>,
}

pub enum Subject {
    Life(Box<FirstWorld>, EngineChoice),
    Balls(BallsRequest),
}

pub struct FirstWorld {
    pub start: Start,
    /// Whether it is the soup that is shown when no world is asked for.
    pub is_default: bool,
    /// The worlds that can be continued.
    pub offer: Offer,
}

/// Why the window ended other than by being closed.
pub enum Failure {
    /// There is no display, or no adapter that can draw on it.
    Unavailable(Error),
    Other(Error),
}
