//! Keeps sessions in the state folder, so that the window or the terminal can continue them.
//!
//! `last.tlife` is the world that was last shown. The next one takes its place, and it then becomes
//! `previous.tlife`, unless it has unsaved work. Such work moves to a *slot*: `last-2.tlife`,
//! `last-3.tlife` and so on. A slot stays until its work is saved or discarded. A session that has
//! a slot locks it, and writes it again soon after each edit.

pub(super) mod autosaver;
mod commands;
mod edits_json;
mod file;
mod folder;
mod offer;
mod session_json;

#[cfg(test)]
mod tests;

pub use commands::ClosingSession;
pub use folder::AutosaveFolder;
pub use offer::{Autosaved, AvailableAutosaves};
