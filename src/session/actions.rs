//! What every command does before it changes the world, so that it can be undone and gets saved.
//!
//! An *action* is what one undo takes back: a run, a jump, a change of world, or some edits. An
//! *edit* changes the cells, and is one entry of the edit log.

use std::sync::Arc;

use super::edit::Edit;
use super::state::Session;
use super::undo_step::{Replaced, UndoStep};
use crate::pattern::Metadata;

impl Session {
    /// Begins an action that makes no edit.
    pub(super) fn begin_action(&mut self) {
        self.push_undo(self.undo_step());
    }

    /// Begins an action of one or more edits. They take the place of any later ones in the log.
    pub(super) fn begin_edit(&mut self) {
        let later = self.timeline.cut();
        self.push_undo(UndoStep { replaced: Some(Replaced::Tail(later)), ..self.undo_step() });
        if !self.metadata.is_edited() {
            let mut metadata = Metadata::clone(&self.metadata);
            metadata.note_edit();
            self.use_metadata(metadata.into());
        }
    }

    /// Adds an edit to the action that [`Session::begin_edit`] began.
    pub(super) fn push_edit(&mut self, edit: Edit) {
        self.count_edit();
        self.timeline.push(edit);
    }

    /// The step that would bring the session back to where it is now, if its timeline stayed.
    pub(super) fn undo_step(&self) -> UndoStep {
        UndoStep {
            generation: self.generation(),
            selection: self.selection,
            metadata: self.metadata.clone(),
            replaced: None,
        }
    }

    pub(super) fn push_undo(&mut self, step: UndoStep) {
        self.lifted = None;
        self.redo.clear();
        self.undo.push(step);
    }

    /// Rises whenever an edit is made, undone or redone.
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    /// Takes note that the world now differs from any file of it.
    pub(super) fn count_edit(&mut self) {
        self.edit_count += 1;
        self.autosaver.schedule();
    }

    /// Changes the name, the author and the comments, or confirms them after an edit.
    pub fn set_metadata(&mut self, metadata: Arc<Metadata>) {
        if metadata != self.metadata || self.metadata.has_stale_credit() {
            self.begin_action();
            self.count_edit();
            self.use_metadata(metadata);
        }
    }

    /// Gives both the session and its simulation this metadata. That is no action of its own.
    pub(super) fn use_metadata(&mut self, metadata: Arc<Metadata>) {
        self.timeline.simulation.set_metadata(Metadata::clone(&metadata));
        self.metadata = metadata;
    }
}
