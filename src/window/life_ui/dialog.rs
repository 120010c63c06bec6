//! Which dialog is open, and what has been typed in it.

use std::path::PathBuf;

use super::browser::Browser;
use super::question::Question;
use super::rule_wall::RuleWall;
use super::tasks::{Destination, FileAction, PendingClose};
use super::world_form::WorldForm;

pub enum Dialog {
    World(Box<WorldForm>),
    Browser(Box<Browser>),
    Wall(Box<RuleWall>),
    Question(Question, String),
    /// The name, the author and the comments.
    Info([String; 3]),
    Replace(FileAction, PathBuf),
    /// Which generation is to be saved.
    Generation(Destination),
    Unsaved(PendingClose),
    /// Whether to delete the unsaved work that is offered.
    DiscardOffer,
    Keys,
    /// An archive, and the patterns in it.
    Members(PathBuf, Vec<String>),
}

impl Dialog {
    pub fn title(&self) -> &'static str {
        match self {
            Self::World(form) if form.is_for_a_new_world() => "New world",
            Self::World(_) => "Rule, size and edges",
            Self::Browser(_) => "Patterns and files",
            Self::Wall(_) => "Click a soup to take its rule",
            Self::Question(Question::RunFor, _) => "Run for how many generations?",
            Self::Question(Question::GoTo, _) => "Go to a generation or a cell",
            Self::Question(Question::Step, _) => "How many generations does Tab step?",
            Self::Question(Question::Path(FileAction::Save(_)), _) => "Save as",
            Self::Question(Question::Path(FileAction::Open), _) => "Open a file",
            Self::Question(Question::Path(_), _) => "Export as",
            Self::Info(_) => "About this pattern",
            Self::Replace(..) => "Replace the file?",
            Self::Generation(_) => "Save which generation?",
            Self::DiscardOffer => "Discard the unsaved work?",
            Self::Unsaved(_) => "Save your edits?",
            Self::Members(..) => "Which pattern?",
            Self::Keys => "Mouse and keys",
        }
    }
}
