//! The kinds of background task, and how each can end.

use std::path::PathBuf;

use crate::Error;
use crate::analysis::Cycle;
use crate::session::{SaveOutcome, Session};
use crate::simulation::OwnFile;
use crate::window::life_ui::file_action::FileAction;
use crate::window::life_ui::panels::Gallery;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    ChoosingFile,
    Loading,
    /// Writing a world or a picture. The window does not close until this has ended.
    Saving,
    Identifying,
    Counting,
    Verifying,
}

impl TaskKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::ChoosingFile => "Choosing a file…",
            Self::Loading => "Loading…",
            Self::Saving => "Saving…",
            Self::Identifying => "Identifying…",
            Self::Counting => "Counting objects…",
            Self::Verifying => "Verifying…",
        }
    }
}

pub enum TaskOutcome {
    FileChosen(FileAction, PathBuf),
    FileDialogCancelled,
    /// The system has no file dialog, so the path must be typed.
    NoFileDialog(FileAction),
    Loaded(Box<Session>),
    /// The autosaved worlds that were opened, and why any other was not.
    Continued {
        sessions: Vec<Session>,
        failure: Option<Error>,
    },
    Written(OwnFile, SaveOutcome),
    Counted(Box<Gallery>),
    /// The ship or the oscillator that a loop is to show.
    LoopFound(Cycle),
    /// A message for the user, and nothing else.
    Message(String),
}
