//! The one job at a time that runs in the background: loading, saving, exporting, identifying,
//! counting, verifying, or a file dialog.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::closing::CloseTarget;
use super::export::ExportJob;
use super::file_action::FileAction;
use super::gallery::Gallery;
use crate::grid::Rect;
use crate::pattern::Output;
use crate::session::{Session, Written};
use crate::simulation::OwnFile;
use crate::{Error, Result};

/// What a copy of the world is wanted for.
pub enum SnapshotTask {
    Export(Box<ExportJob>),
    /// Of the selection, or of the whole world.
    Identify(Option<Rect>),
    Census,
    Verify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    ChoosingFile,
    Loading,
    Saving,
    Identifying,
    Counting,
    Verifying,
}

impl TaskKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::ChoosingFile => "Choosing a file…",
            Self::Loading => "Loading…",
            Self::Saving => "Saving…",
            Self::Identifying => "Identifying…",
            Self::Counting => "Counting objects…",
            Self::Verifying => "Verifying…",
        }
    }
}

impl SnapshotTask {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Export(_) => TaskKind::Saving,
            Self::Identify(_) => TaskKind::Identifying,
            Self::Census => TaskKind::Counting,
            Self::Verify => TaskKind::Verifying,
        }
    }
}

pub enum TaskResult {
    Chosen(FileAction, PathBuf),
    Cancelled,
    /// The system has no file dialog.
    NoDialog(FileAction),
    /// The worlds that were opened, and why any other was not.
    Loaded(Vec<Session>, Option<Error>),
    Written(OwnFile, Written),
    Counted(Box<Gallery>),
    Message(String),
}

enum Task {
    WaitingForCopy(Box<SnapshotTask>),
    WaitingForSaveJob(Output),
    Running(TaskKind, JoinHandle<Result<TaskResult>>),
}

#[derive(Default)]
pub struct Tasks {
    current: Option<Task>,
    /// What to do once the world is saved.
    pub after_saving: Option<CloseTarget>,
}

impl Tasks {
    pub fn kind(&self) -> Option<TaskKind> {
        self.current.as_ref().map(|task| match task {
            Task::WaitingForCopy(task) => task.kind(),
            Task::WaitingForSaveJob(_) => TaskKind::Saving,
            Task::Running(kind, _) => *kind,
        })
    }

    pub fn wait_for_copy(&mut self, task: SnapshotTask) {
        self.current = Some(Task::WaitingForCopy(task.into()));
    }

    /// The task that was waiting for a copy.
    pub fn take_waiting(&mut self) -> Option<SnapshotTask> {
        match self.current.take_if(|task| matches!(task, Task::WaitingForCopy(_)))? {
            Task::WaitingForCopy(task) => Some(*task),
            _ => None,
        }
    }

    pub fn wait_for_save_job(&mut self, output: Output) {
        self.current = Some(Task::WaitingForSaveJob(output));
    }

    /// The file that was waiting for a job to write it.
    pub fn take_output(&mut self) -> Option<Output> {
        match self.current.take_if(|task| matches!(task, Task::WaitingForSaveJob(_)))? {
            Task::WaitingForSaveJob(output) => Some(output),
            _ => None,
        }
    }

    pub fn spawn(
        &mut self,
        kind: TaskKind,
        task: impl FnOnce() -> Result<TaskResult> + Send + 'static,
    ) {
        self.current = Some(Task::Running(kind, thread::spawn(task)));
    }

    pub fn is_finished(&self) -> bool {
        matches!(&self.current, Some(Task::Running(_, thread)) if thread.is_finished())
    }

    pub fn take_finished(&mut self) -> Option<Result<TaskResult>> {
        let is_finished = self.is_finished();
        let Task::Running(_, thread) = self.current.take_if(|_| is_finished)? else { return None };
        Some(thread.join().unwrap_or_else(|_| Err(Error::Panic("a background task failed".into()))))
    }

    /// Forgets a world that is being made on a device that is lost.
    pub fn abandon_loading(&mut self) {
        self.current.take_if(|task| matches!(task, Task::Running(TaskKind::Loading, _)));
    }
}
