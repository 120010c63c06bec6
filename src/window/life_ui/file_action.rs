//! What a file is wanted for.

use std::sync::Arc;

use crate::analysis::Cycle;
use crate::session::GenerationToSave;
use crate::window::actions::ExportKind;

/// What is to be done with the path that the user is asked for.
#[derive(Clone)]
pub enum FileAction {
    Open,
    Save(GenerationToSave),
    Export(ExportKind),
    /// Write one period of this ship or oscillator.
    Loop(Arc<Cycle>),
    OpenSearch,
    SaveSearch,
}

impl FileAction {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Open | Self::OpenSearch)
    }
}

/// Which file a world is to be saved in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveDestination {
    /// The file that it came from, or was last saved in, if that will do.
    OwnFile,
    AnotherFile,
}
