//! Decides which file a world can be saved in, and words what a save has done.

use std::path::Path;

use crate::Result;
use crate::pattern::{FileFormat, Output};
use crate::session::{GenerationToSave, SaveOutcome};
use crate::simulation::{OwnFile, losses};
use crate::util::format;
use crate::window::worker::SessionState;

const CREDIT_NOTE: &str = "Its name and author are now in a comment, as what it was built from. \
                           The File menu changes them.";
const UNSAVED_NOTE: &str = "The edits still count as unsaved.";

/// What would be left out of a file in the format that this path asks for, if anything.
fn losses_in(state: &SessionState, path: &Path, meant: GenerationToSave) -> Result<Option<String>> {
    let generation =
        if meant == GenerationToSave::Design { &state.design } else { &state.generation };
    Ok(losses(FileFormat::of(path)?, state.world, generation, &state.metadata))
}

pub fn holds_all(state: &SessionState, path: &Path, meant: GenerationToSave) -> bool {
    matches!(losses_in(state, path, meant), Ok(None))
}

/// The world's own file, if that can be written and its format holds all of the world.
pub fn usable_own_file(state: &SessionState, meant: GenerationToSave) -> Option<&OwnFile> {
    let file = state.file.as_ref()?;
    (holds_all(state, &file.path, meant) && Output::new(&file.path).is_ok()).then_some(file)
}

/// Says why the world needs another file, if the format of its own file cannot hold it.
pub fn why_not_the_own_file(state: &SessionState, meant: GenerationToSave) -> Option<String> {
    let path = &state.file.as_ref()?.path;
    let Ok(Some(losses)) = losses_in(state, path, meant) else { return None };
    Some(format!("It needs a new file, since {losses}."))
}

/// Whether writing to this path would lose anything but the world's own last save.
pub fn would_replace_other_work(state: &SessionState, path: &Path) -> bool {
    let is_the_last_save = |own: &OwnFile| own.is(path) && !own.has_changed();
    path.is_file() && !state.file.as_ref().is_some_and(is_the_last_save)
}

/// Whether there is still unsaved work after this was written, as there may be after an export.
pub fn leaves_unsaved_work(state: &SessionState, written: &SaveOutcome) -> bool {
    !written.is_a_save() && state.has_unsaved_edits
}

/// The message for a file that has been written. `state` is from before the session is told of it.
pub fn describe(state: &SessionState, path: &Path, written: &SaveOutcome) -> String {
    let mut lines = vec![written.describe(&format::path(path))];
    let is_the_own_file = state.file.as_ref().is_some_and(|own| own.is(path));
    if state.metadata.has_stale_credit() && !is_the_own_file {
        lines.push(CREDIT_NOTE.into());
    }
    if leaves_unsaved_work(state, written) {
        lines.push(UNSAVED_NOTE.into());
    }
    lines.join("\n")
}
