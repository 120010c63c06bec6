//! What the user can ask for through a bar, a panel, a dialog or the keyboard.
//!
//! Each of those changes only its own state. For anything else it returns an [`Intent`], which
//! `LifeUi::carry_out` acts on.

use std::path::PathBuf;

use super::closing::{CloseTarget, UnsavedChoice};
use super::file_action::{FileAction, SaveDestination};
use super::pattern_name::PatternName;
use crate::Count;
use crate::grid::BigPoint;
use crate::pattern::Metadata;
use crate::rule::Rule;
use crate::session::Meant;
use crate::simulation::Setup;
use crate::window::worker::SessionCommand;

pub enum Intent {
    /// Send a command to the world that is shown.
    Send(SessionCommand),
    ChangeRule(Rule),
    /// Give the world this name, author and comments, unless it has them already.
    SetMetadata(Metadata),

    // Settings and tools.
    SetLongStep(Count),
    /// Read a pattern, and put it under the pointer.
    StampPattern(PatternName),

    // The view. Moving it stops it following the pattern.
    CentreOn(BigPoint),

    // Opening worlds, each in a tab of its own.
    /// Make a new world. If it is empty, take the drawing tool too.
    Create(Box<Setup>),
    Load(Box<Setup>),
    Open(PathBuf),
    /// Delete the unsaved work that earlier runs of the program have kept.
    DiscardOffer,

    // Paths and saving.
    /// Ask for a path in a dialog of our own, whose field begins with this path.
    AskForTypedPath(FileAction, PathBuf),
    /// Use a path that was typed, asking first if that would replace a file.
    UseTypedPath(FileAction, PathBuf),
    /// Use a path with no more questions.
    UsePath(FileAction, PathBuf),
    Save(SaveDestination, Meant),

    // Tabs, and closing.
    SaveAndClose(CloseTarget),
    CloseUnsaved(CloseTarget, UnsavedChoice),
    /// A dialog was left with no answer. Any closing that was under way is called off.
    Cancel,
}
