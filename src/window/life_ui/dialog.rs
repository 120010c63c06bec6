//! Which dialog is open, and what has been typed in it.

use std::path::PathBuf;

use super::tasks::{FileAction, PendingClose};
use super::{library, new_world};

pub enum Dialog {
    New(new_world::NewWorldForm),
    Library(library::LibraryDialog),
    RunFor(String),
    Path {
        file_action: FileAction,
        text: String,
    },
    Unsaved(PendingClose),
    Keys,
    /// An archive, and the patterns in it.
    Members(PathBuf, Vec<String>),
}

impl Dialog {
    pub fn title(&self) -> &'static str {
        match self {
            Self::New(_) => "New world",
            Self::Library(_) => "Pattern library",
            Self::RunFor(_) => "Run for how many generations?",
            Self::Path { file_action: FileAction::Save, .. } => "Save as",
            Self::Path { file_action: FileAction::Open, .. } => "Open a file",
            Self::Path { .. } => "Export as",
            Self::Unsaved(_) => "Save your edits?",
            Self::Members(..) => "Which pattern?",
            Self::Keys => "Mouse and keys",
        }
    }
}
