//! Opening and saving worlds, and acting on the result of a background task.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::{Duration, Instant};

use super::dialog::Dialog;
use super::export::ExportJob;
use super::question::Question;
use super::tab::Origin;
use super::tasks::{FileAction, SnapshotTask, TaskKind, TaskResult};
use super::{LifeUi, Message, new_session};
use crate::Result;
use crate::pattern::{Output, Source};
use crate::simulation::Setup;
use crate::view::render::Look;
use crate::window::actions::Toggle;
use crate::window::worker::Command;

/// A system's file dialog that closes sooner than this never opened.
const NO_DIALOG: Duration = Duration::from_millis(600);

const CREDIT_NOTE: &str = "Its name and author are now in a comment, as what it was built from. The File menu changes them.";

impl LifeUi {
    /// Acts on the result of a task that has finished.
    pub(super) fn collect_task(&mut self) -> Result<()> {
        let Some(result) = self.tasks.take_finished() else { return Ok(()) };
        result.and_then(|result| self.use_result(result)).inspect_err(|_| self.cancel_close())
    }

    fn use_result(&mut self, result: TaskResult) -> Result<()> {
        if matches!(result, TaskResult::Chosen(..) | TaskResult::Cancelled) {
            self.keyboard.queue.clear();
        }
        match result {
            TaskResult::Chosen(file_action, path) => self.use_path(file_action, path)?,
            TaskResult::Cancelled => self.cancel_close(),
            TaskResult::NoDialog(file_action) => {
                let own = self
                    .tab
                    .file()
                    .filter(|_| file_action == FileAction::Save)
                    .map(|path| path.to_string_lossy().into());
                self.dialog =
                    Some(Dialog::Question(Question::Path(file_action), own.unwrap_or_default()))
            }
            TaskResult::Loaded(sessions, origin) => {
                for session in sessions.into_iter().rev() {
                    self.add_tab(session, origin.clone());
                }
                self.remember_file();
            }
            TaskResult::Saved { path, message, edit_count } => {
                self.tab.worker.send(Command::MarkSaved(edit_count));
                for tab in self.other_tabs.iter_mut().filter(|tab| tab.has_file(&path)) {
                    tab.earlier_name =
                        Some(format!("earlier {}", tab.name().trim_end_matches('*')));
                    tab.origin = Origin::ReplacedFile;
                }
                self.tab.origin = Origin::File(path);
                self.remember_file();
                self.message =
                    Some(Message { text: message, is_error: false, edit_count: Some(edit_count) });
            }
            TaskResult::Counted(gallery) => {
                self.close_census();
                self.galleries.push(*gallery);
            }
            TaskResult::Message(message) => self.tell(message),
        }
        Ok(())
    }

    fn remember_file(&mut self) {
        if let Some(path) = self.tab.file() {
            self.preferences.add_recent_file(path);
        }
    }

    /// Closes the tab or the window, if that was waiting for a save that has now ended.
    pub(super) fn close_after_saving(&mut self) {
        let is_ready = self.tasks.kind().is_none() && self.dialog.is_none();
        if let Some(close) = self.tasks.after_saving.take_if(|_| is_ready) {
            self.request_close(close);
        }
    }

    /// Makes worlds in the background, and gives each a tab. The first is shown.
    pub(super) fn load(&mut self, setups: Vec<Setup>, origin: Origin) {
        if self.tasks.kind().is_some() {
            return self.tell("Another job is under way; try again when it is done.");
        }
        let selector = self.host.selector.clone();
        self.tasks.spawn(TaskKind::Loading, move || {
            let sessions = setups.into_iter().map(|setup| new_session(setup.start()?, &selector));
            Ok(TaskResult::Loaded(sessions.collect::<Result<_>>()?, origin))
        });
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        // Any fault in the file is reported when it is loaded.
        let choices = path
            .is_file()
            .then(|| Source::file(&path)?.choices())
            .and_then(Result::ok)
            .unwrap_or_default();
        let origin = if path.ancestors().any(|path| path.is_file()) {
            Origin::File(path.clone())
        } else {
            Origin::Other
        };
        match choices.is_empty() {
            true => self.load(vec![Setup::new().pattern(path)], origin),
            false => self.dialog = Some(Dialog::Members(path, choices)),
        }
    }

    /// Saves to the world's own file, or asks for another if that cannot be written.
    pub(super) fn save(&mut self) -> Result<()> {
        match self.tab.file().filter(|path| Output::new(path).is_ok()) {
            Some(path) => self.use_path(FileAction::Save, path.clone())?,
            None => self.ask_for_path(FileAction::Save),
        }
        Ok(())
    }

    /// Asks with the system's dialog, or with our own where there is none.
    pub(super) fn ask_for_path(&mut self, file_action: FileAction) {
        let (file, mut dialog) = (self.tab.file(), rfd::AsyncFileDialog::new());
        if let Some(folder) = self.preferences.recent_files.first().and_then(|file| file.parent()) {
            dialog = dialog.set_directory(folder);
        }
        let stem = file
            .and_then(|path| path.file_stem())
            .map_or("world".into(), |stem| stem.to_string_lossy());
        let answer: Pin<Box<dyn Future<Output = _> + Send>> = match file_action {
            FileAction::Open => Box::pin(dialog.pick_file()),
            _ => Box::pin(
                dialog
                    .set_file_name(format!("{stem}.{}", file_action.usual_extension()))
                    .save_file(),
            ),
        };
        self.tasks.spawn(TaskKind::ChoosingFile, move || {
            let start = Instant::now();
            Ok(match pollster::block_on(answer) {
                Some(file) => TaskResult::Chosen(file_action, file.path().into()),
                None if start.elapsed() < NO_DIALOG => TaskResult::NoDialog(file_action),
                None => TaskResult::Cancelled,
            })
        });
    }

    pub(super) fn use_path(&mut self, file_action: FileAction, path: PathBuf) -> Result<()> {
        let task = match file_action {
            FileAction::Open => {
                self.open(path);
                return Ok(());
            }
            FileAction::Save => Output::new(&path).map(|output| SnapshotTask::Save {
                output,
                note: self.credit_source(&path),
                path,
            }),
            FileAction::Export(picture) => {
                let look = Look {
                    palette: self.palette(),
                    grid: self.is_shown(Toggle::Grid),
                    inverted: self.tab.images.inverted,
                };
                let (selection, camera) = (self.state().selection, self.tab.main.camera.clone());
                ExportJob::new(picture, path, selection, camera, look, self.preferences.colouring)
                    .map(|job| SnapshotTask::Export(job.into()))
            }
        };
        task.map(|task| self.work_on_a_copy(task)).inspect_err(|_| self.cancel_close())
    }

    /// Someone's pattern that is edited, and saved as another file, no longer has them as its author.
    fn credit_source(&mut self, path: &Path) -> Option<&'static str> {
        let state = self.state();
        let is_another_file = self.tab.file().is_some() && !self.tab.has_file(path);
        let is_derived = is_another_file
            && state.has_unsaved_edits
            && state.metadata.author.is_some()
            && !self.tab.has_own_credits;
        let derived = is_derived.then(|| state.metadata.derived())?;
        self.tab.worker.send(Command::SetMetadata(derived.into()));
        Some(CREDIT_NOTE)
    }
}
