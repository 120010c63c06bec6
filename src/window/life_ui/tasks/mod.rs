//! The one task at a time that runs in the background: loading, saving, exporting, identifying,
//! counting, verifying, or the system's file dialog.
//!
//! A task that needs the world's cells has two stages. The worker is first asked for a copy, and the
//! task's own thread starts when that arrives. So the world can go on meanwhile.

mod export;
mod file_dialog;
mod loading;
mod on_a_copy;
mod outcome;
mod period_loop;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::file_action::FileAction;
use super::host::Host;
use crate::analysis::Cycle;
use crate::engine::EngineSelector;
use crate::pattern::Output;
use crate::session::{Autosaved, GenerationToSave, SaveJob};
use crate::simulation::{OwnFile, Setup};
use crate::view::render::Look;
use crate::window::worker::{CopiedWorld, SessionCommand, Worker};
use crate::{Error, Result};
pub use export::ExportJob;
pub use loading::FileContents;
pub use on_a_copy::CopyTask;
use on_a_copy::TaskProgress;
pub use outcome::{TaskKind, TaskOutcome};

enum TaskStage {
    WaitingForCopy(Box<CopyTask>),
    /// The worker has been asked for a job that will write this file.
    WaitingForSaveJob(Output),
    Running(TaskKind, JoinHandle<Result<TaskOutcome>>),
}

#[derive(Default)]
pub struct BackgroundTask {
    /// `None` while there is no task.
    stage: Option<TaskStage>,
    /// How far the task has come, if it says.
    progress: Arc<TaskProgress>,
}

impl BackgroundTask {
    /// The kind of the task that is under way, if there is one.
    pub fn kind(&self) -> Option<TaskKind> {
        self.stage.as_ref().map(|stage| match stage {
            TaskStage::WaitingForCopy(task) => task.kind(),
            TaskStage::WaitingForSaveJob(_) => TaskKind::Saving,
            TaskStage::Running(kind, _) => *kind,
        })
    }

    /// What the status line says of the task, if there is one.
    pub fn label(&self) -> Option<String> {
        let label = self.kind()?.label();
        Some(match self.progress.percentage() {
            0 => label.into(),
            percentage => format!("{label} {percentage}%"),
        })
    }

    pub fn is_under_way(&self) -> bool {
        self.stage.is_some()
    }

    fn spawn(
        &mut self,
        kind: TaskKind,
        task: impl FnOnce() -> Result<TaskOutcome> + Send + 'static,
    ) {
        self.stage = Some(TaskStage::Running(kind, thread::spawn(task)));
    }

    /// Makes a world.
    pub fn load(&mut self, setup: Setup, host: &Host) {
        let setup = Setup { rule_access: host.rule_access.clone(), ..setup };
        let make_session = host.session_maker();
        self.spawn(TaskKind::Loading, move || {
            let session = make_session(setup.start()?)?;
            Ok(TaskOutcome::Loaded(session.into()))
        });
    }

    pub fn save_loop(&mut self, cycle: Arc<Cycle>, path: PathBuf, look: Look) {
        self.spawn(TaskKind::Saving, move || {
            period_loop::save(&cycle, &path, look).map(TaskOutcome::Message)
        });
    }

    pub fn continue_autosaves(&mut self, worlds: Vec<Autosaved>, selector: EngineSelector) {
        self.spawn(TaskKind::Loading, move || Ok(loading::open_autosaves(worlds, &selector)));
    }

    /// Opens the system's file dialog in `folder`. For a file that is to be written, it begins with the
    /// name of the `offered` path.
    pub fn choose_file(&mut self, action: FileAction, folder: Option<&Path>, offered: &Path) {
        let wait_for_answer = file_dialog::open(action, folder, offered);
        self.spawn(TaskKind::ChoosingFile, || Ok(wait_for_answer()));
    }

    /// Asks a worker for a copy of its world. Its answer is to be given to [`Self::use_copy`].
    pub fn work_on_a_copy(&mut self, task: CopyTask, worker: &mut Worker) {
        worker.send(SessionCommand::CopyWorld);
        self.stage = Some(TaskStage::WaitingForCopy(task.into()));
    }

    /// Starts the task that was waiting for a copy. If the copy has failed, so has the task.
    pub fn use_copy(
        &mut self,
        copy: Result<Box<CopiedWorld>>,
        selector: EngineSelector,
    ) -> Result<()> {
        match self.stage.take() {
            Some(TaskStage::WaitingForCopy(task)) => {
                let copy = copy?;
                let progress = self.progress.clone();
                self.spawn(task.kind(), move || task.run(*copy, &selector, &progress));
            }
            other => self.stage = other,
        }
        Ok(())
    }

    /// Asks a worker for a job that writes this file. Its answer is to be given to [`Self::use_save_job`].
    pub fn save(
        &mut self,
        path: &Path,
        meant: GenerationToSave,
        worker: &mut Worker,
    ) -> Result<()> {
        self.stage = Some(TaskStage::WaitingForSaveJob(Output::new(path)?));
        worker.send(SessionCommand::BeginSave(meant));
        Ok(())
    }

    /// Starts the save that was waiting for a job. If there is no job, the save has failed.
    pub fn use_save_job(&mut self, job: Result<Box<SaveJob>>) -> Result<()> {
        match self.stage.take() {
            Some(TaskStage::WaitingForSaveJob(output)) => {
                let job = job?;
                self.spawn(TaskKind::Saving, move || {
                    let written = job.run(&output)?;
                    Ok(TaskOutcome::Written(OwnFile::at(&output.path), written))
                });
            }
            other => self.stage = other,
        }
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        matches!(&self.stage, Some(TaskStage::Running(_, thread)) if thread.is_finished())
    }

    /// How the task has ended, if it has. There is then no task.
    pub fn take_outcome(&mut self) -> Option<Result<TaskOutcome>> {
        match self.stage.take() {
            Some(TaskStage::Running(_, thread)) if thread.is_finished() => {
                self.progress = Arc::default();
                let panicked = |_| Err(Error::Panic("a background task failed".into()));
                Some(thread.join().unwrap_or_else(panicked))
            }
            other => {
                self.stage = other;
                None
            }
        }
    }

    /// Forgets a world that is being made, for when the device that it is on has been lost.
    pub fn abandon_loading(&mut self) {
        self.stage.take_if(|stage| matches!(stage, TaskStage::Running(TaskKind::Loading, _)));
    }

    /// Forgets a task that is still waiting for its copy, for when its tab is no longer shown. Only the
    /// shown tab's worker is listened to, so the task would wait for ever.
    pub fn abandon_waiting_for_a_copy(&mut self) {
        self.stage.take_if(|stage| matches!(stage, TaskStage::WaitingForCopy(_)));
    }
}
