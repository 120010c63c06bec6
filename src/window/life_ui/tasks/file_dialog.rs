//! The system's own dialog for choosing a file.

use std::path::Path;
use std::pin::Pin;
use std::time::{Duration, Instant};

use super::outcome::TaskOutcome;
use crate::window::life_ui::file_action::FileAction;

/// rfd gives the same answer when there is no dialog as when the user cancels. A dialog that closes
/// sooner than this is taken never to have opened.
const SHORTEST_DIALOG: Duration = Duration::from_millis(600);

/// Asks for the dialog, and returns a function that blocks until the user has answered.
pub fn open(
    action: FileAction,
    folder: Option<&Path>,
    offered: &Path,
) -> impl FnOnce() -> TaskOutcome + Send + use<> {
    let mut dialog = rfd::AsyncFileDialog::new();
    if let Some(folder) = folder {
        dialog = dialog.set_directory(folder);
    }
    let name = offered.file_name().unwrap_or_default().to_string_lossy();
    let answer: Pin<Box<dyn Future<Output = _> + Send>> = if action.writes() {
        Box::pin(dialog.set_file_name(name).save_file())
    } else {
        Box::pin(dialog.pick_file())
    };
    move || {
        let start = Instant::now();
        match pollster::block_on(answer) {
            Some(file) => TaskOutcome::FileChosen(action, file.path().into()),
            None if start.elapsed() < SHORTEST_DIALOG => TaskOutcome::NoFileDialog(action),
            None => TaskOutcome::FileDialogCancelled,
        }
    }
}
