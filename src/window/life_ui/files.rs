//! Opening worlds, choosing files, and acting on the result of a background task.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::{Duration, Instant};

use super::dialogs::{Dialog, MembersDialog, Prompt, WorldForm};
use super::export::ExportJob;
use super::file_action::FileAction;
use super::saving;
use super::tasks::{SnapshotTask, TaskKind, TaskResult};
use super::{LifeUi, new_session};
use crate::Result;
use crate::pattern::{Pattern, Source};
use crate::rule::RuleSource;
use crate::simulation::Setup;
use crate::view::render::Look;
use crate::window::actions::{ExportKind, Toggle};

/// A system's file dialog that closes sooner than this never opened.
const NO_DIALOG: Duration = Duration::from_millis(600);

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
                let offered = match file_action {
                    FileAction::Save(_) if self.tab.file().is_some() => {
                        saving::offered_path(self.state(), file_action)
                    }
                    _ => PathBuf::new(),
                };
                self.ask_for_typed_path(file_action, &offered);
            }
            TaskResult::Loaded(sessions, failure) => {
                for session in sessions.into_iter().rev() {
                    self.add_tab(session);
                }
                self.remember_file();
                failure.map_or(Ok(()), Err)?;
            }
            TaskResult::Written(file, written) => self.finish_saving(file, written),
            TaskResult::Counted(gallery) => {
                self.close_census();
                self.galleries.push(*gallery);
            }
            TaskResult::Message(message) => self.tell(message),
        }
        Ok(())
    }

    pub(super) fn remember_file(&mut self) {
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

    /// Makes a world in the background, and gives it a tab.
    pub(super) fn load(&mut self, setup: Setup) {
        if self.tasks.kind().is_some() {
            return self.tell("Another job is under way; try again when it is done.");
        }
        let (selector, autosaves) = (self.host.selector.clone(), self.host.autosaves.clone());
        self.tasks.spawn(TaskKind::Loading, move || {
            Ok(TaskResult::Loaded(vec![new_session(setup.start()?, &selector, autosaves)?], None))
        });
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        if is_only_a_rule(&path) {
            self.dialog = Some(Dialog::World(
                WorldForm::for_changing(self.state()).with_rule_file(&path).into(),
            ));
            return;
        }
        // Any fault in the file is reported when it is loaded.
        let choices = path
            .is_file()
            .then(|| Source::file(&path)?.choices())
            .and_then(Result::ok)
            .unwrap_or_default();
        match choices.is_empty() {
            true => self.load(Setup::new().pattern(path)),
            false => {
                self.dialog =
                    Some(Dialog::Members(MembersDialog { archive: path, members: choices }))
            }
        }
    }

    pub(super) fn ask_for_typed_path(&mut self, file_action: FileAction, offered: &Path) {
        self.dialog = Some(Dialog::Prompt(Prompt::for_a_path(file_action, offered)));
    }

    /// Asks with the system's dialog, or with our own where there is none.
    pub(super) fn ask_for_path(&mut self, file_action: FileAction) {
        let mut dialog = rfd::AsyncFileDialog::new();
        if let Some(folder) = self.preferences.recent_files.first().and_then(|file| file.parent()) {
            dialog = dialog.set_directory(folder);
        }
        let offered = saving::offered_path(self.state(), file_action);
        let name = offered.file_name().unwrap_or_default().to_string_lossy();
        let answer: Pin<Box<dyn Future<Output = _> + Send>> = match file_action {
            FileAction::Open => Box::pin(dialog.pick_file()),
            _ => Box::pin(dialog.set_file_name(name).save_file()),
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
        match file_action {
            FileAction::Open => {
                self.open(path);
                Ok(())
            }
            FileAction::Save(meant) => self.begin_saving(&path, meant),
            FileAction::Export(picture) => self.begin_exporting(picture, path),
        }
        .inspect_err(|_| self.cancel_close())
    }

    fn begin_exporting(&mut self, picture: ExportKind, path: PathBuf) -> Result<()> {
        if let Some(file) = &self.state().file {
            file.check_picture(&path)?;
        }
        let look = Look {
            palette: self.palette(),
            grid: self.is_shown(Toggle::Grid),
            inverted: self.tab.images.inverted,
        };
        let (selection, camera) = (self.state().selection, self.tab.main.camera.clone());
        let job =
            ExportJob::new(picture, path, selection, camera, look, self.preferences.colouring)?;
        self.work_on_a_copy(SnapshotTask::Export(job.into()));
        Ok(())
    }
}

/// Whether a file is a rule file with no pattern after its rule.
fn is_only_a_rule(path: &Path) -> bool {
    RuleSource::has_extension(&path.to_string_lossy())
        && path.is_file()
        && Source::file(path).and_then(|source| Pattern::open(source, None)).is_err()
}
