//! What a file is wanted for.

use crate::session::GenerationToSave;
use crate::window::actions::ExportKind;

/// What is to be done with the path that the user is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileAction {
    Open,
    Save(GenerationToSave),
    Export(ExportKind),
}

/// Which file a world is to be saved in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveDestination {
    /// The file that it came from, or was last saved in, if that will do.
    OwnFile,
    AnotherFile,
}
