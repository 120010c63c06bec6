//! What the window is asked to show, and how that can fail.

use super::balls::BallsRequest;
use crate::engine::EngineChoice;
use crate::rule::RuleAccess;
use crate::session::{AvailableAutosaves, ClosingSession};
use crate::simulation::Start;
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// Called once it is known that the window can open, with notes on adapters that do not work.
pub type OnOpen = Box<dyn FnOnce(&[EngineNote])>;

/// What the window is to show.
pub struct WindowRequest {
    pub subject: Subject,
    /// The name of the adapter that is to draw the window, if the user gave one.
    pub adapter: Option<String>,
    pub paused: bool,
    pub on_open: OnOpen,
    /// Called with the sessions that are to be autosaved, however the window ends. It is a callback
    /// because on macOS the process may end without the event loop returning.
    pub autosave: fn(Vec<ClosingSession>) -> Result<()>,
}

/// The scene that the window opens with.
pub enum Subject {
    Life(Box<FirstWorld>, EngineChoice, RuleAccess),
    Balls(BallsRequest),
}

/// The world in the first tab.
pub struct FirstWorld {
    pub start: Start,
    /// Whether it is the soup that is shown when no world is asked for.
    pub is_default: bool,
    /// The autosaved worlds that can be continued.
    pub offer: AvailableAutosaves,
}

/// Why the window ended other than by being closed.
pub enum WindowFailure {
    /// There is no display, or no adapter that can draw on it.
    Unavailable(Error),
    Other(Error),
}
