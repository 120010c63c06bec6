//! What the user can ask for through a bar, a panel, a dialog or the keyboard.
//!
//! Each of those changes only its own state. For anything else it returns an [`Intent`], which
//! `LifeUi::carry_out` acts on.

use std::path::PathBuf;

use super::closing::{CloseTarget, UnsavedChoice};
use super::file_action::{FileAction, SaveDestination};
use super::pattern_name::PatternName;
use crate::Count;
use crate::grid::{BigPoint, BigRect, PasteMode};
use crate::pattern::{Metadata, Symmetry};
use crate::rule::Rule;
use crate::session::GenerationToSave;
use crate::simulation::{Clip, Setup};
use crate::window::actions::{Action, ViewOption};
use crate::window::worker::SessionCommand;

pub enum Intent {
    /// Do what this menu item does, if it is enabled.
    Perform(Action),
    /// Send a command to the world that is shown.
    Send(SessionCommand),
    ChangeRule(Rule),
    /// Give the world this name, author and comments, unless it has them already.
    SetMetadata(Metadata),
    /// Show a message in the banner.
    Tell(String),

    // Settings and tools.
    Toggle(ViewOption),
    SetPasteMode(PasteMode),
    /// Run the world that is shown in steps of so many generations.
    SetStep(Count),
    /// Run by single generations, and take so many at once for a long step, in any world.
    SetLongStep(Count),
    /// Take the drawing tool, with this state.
    DrawState(u8),
    /// Put these cells under the pointer, to be pasted with a click.
    Stamp(Clip),
    /// Read a pattern, and put it under the pointer.
    StampPattern(PatternName),
    /// Let an empty world keep its rule when the pattern under the pointer is pasted.
    KeepTheRule,
    /// Put the clipboard's pattern under the pointer, or open it if that was asked for.
    UseClipboard(String),
    /// Put these cells on the clipboard.
    Copy(Clip),

    // The view. Moving it stops it following the pattern.
    CentreOn(BigPoint),
    /// Zoom to an object, and select it.
    Visit(BigRect),
    /// Search this rule's soups, in place of any other search.
    StartSearch(Rule, Symmetry),

    // Opening worlds, each in a tab of its own.
    /// Make a new world. If it is empty, take the drawing tool too.
    Create(Box<Setup>),
    Load(Box<Setup>),
    Open(PathBuf),
    AskToDiscardOffer,
    /// Delete the unsaved work that earlier runs of the program have kept.
    DiscardOffer,

    // Paths and saving.
    /// Ask for a path with the system's dialog, if there is one.
    AskForPath(FileAction),
    /// Ask for a path in a dialog of our own, whose field begins with this path.
    AskForTypedPath(FileAction, PathBuf),
    /// Use a path that was typed, asking first if that would replace a file.
    UseTypedPath(FileAction, PathBuf),
    /// Use a path with no more questions.
    UsePath(FileAction, PathBuf),
    Save(SaveDestination, GenerationToSave),

    // Tabs, and closing.
    /// Show the tab that has this place in the bar.
    ShowTab(usize),
    /// Close, asking first about any unsaved work.
    Close(CloseTarget),
    SaveAndClose(CloseTarget),
    CloseUnsaved(CloseTarget, UnsavedChoice),
    /// A dialog was left with no answer. Any closing that was under way is called off.
    Cancel,
}
