//! Opening, saving and leaving worlds, and the other jobs that work on a copy of one.

use std::path::PathBuf;
use std::pin::Pin;
use std::time::{Duration, Instant};

use super::dialog::Dialog;
use super::export::{self, ExportJob};
use super::tasks::{FileAction, PendingClose, SnapshotTask, TaskKind, TaskResult};
use super::{LifeUi, new_session};
use crate::engine::EngineSelector;
use crate::lab::experiment::Runner;
use crate::lab::verify;
use crate::pattern::Output;
use crate::pattern::Source;
use crate::simulation::{Setup, Simulation, WorldCopy};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::picture::Style;
use crate::window::actions::Toggle;
use crate::window::worker::Command;
use crate::{Result, analysis};

const VERIFIED_GENERATIONS: u64 = 256;
/// A system's file dialog that closes sooner than this never opened.
const NO_DIALOG: Duration = Duration::from_millis(600);

impl LifeUi {
    /// Acts on the result of a task that has finished.
    pub(super) fn collect_task(&mut self) -> Result<()> {
        let Some(result) = self.tasks.take_finished() else { return Ok(()) };
        result
            .and_then(|result| self.use_result(result))
            .inspect_err(|_| self.tasks.after_saving = None)
    }

    fn use_result(&mut self, result: TaskResult) -> Result<()> {
        match result {
            TaskResult::Chosen(file_action, path) => self.use_path(file_action, path)?,
            TaskResult::Cancelled => self.tasks.after_saving = None,
            TaskResult::NoDialog(file_action) => {
                self.dialog = Some(Dialog::Path { file_action, text: String::new() })
            }
            TaskResult::Loaded(session) => self.replace(*session, false),
            TaskResult::RuleChanged(mut session) => {
                if self.state().has_unsaved_edits {
                    session.mark_unsaved();
                }
                self.replace(*session, true);
            }
            TaskResult::Saved { message, edit_count } => {
                self.worker.send(Command::MarkSaved(edit_count));
                self.tell(message);
            }
            TaskResult::Message(message) => self.tell(message),
        }
        Ok(())
    }

    /// Does what was waiting for a save.
    pub(super) fn close_after_saving(&mut self) {
        let is_ready = self.tasks.kind().is_none() && self.dialog.is_none();
        if let Some(close) = self.tasks.after_saving.take_if(|_| is_ready) {
            self.leave(close);
        }
    }

    /// Leaves the world, asking first if that would lose edits.
    pub(super) fn leave(&mut self, close: PendingClose) {
        match (&close, self.tasks.kind()) {
            (PendingClose::Quit, Some(TaskKind::Saving)) => self.tasks.after_saving = Some(close),
            (PendingClose::For(_), Some(_)) => {
                self.tell("Another job is under way; try again when it is done.")
            }
            _ if self.state().has_unsaved_edits => self.dialog = Some(Dialog::Unsaved(close)),
            _ => self.leave_now(close),
        }
    }

    /// A new world is made beside the old one, which stays if anything goes wrong.
    pub(super) fn leave_now(&mut self, close: PendingClose) {
        let selector = self.host.selector.clone();
        match close {
            PendingClose::Quit => self.requests.quit = true,
            PendingClose::For(setup) => self.tasks.spawn(TaskKind::Loading, move || {
                Ok(TaskResult::Loaded(new_session(setup.interactive().start()?, &selector)?.into()))
            }),
        }
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        // Any fault in the file is reported when it is loaded.
        let choices = path
            .is_file()
            .then(|| Source::file(&path)?.choices())
            .and_then(Result::ok)
            .unwrap_or_default();
        match choices.is_empty() {
            true => self.leave(PendingClose::For(Setup::new().pattern(path).into())),
            false => self.dialog = Some(Dialog::Members(path, choices)),
        }
    }

    /// Asks with the system's dialog, or with our own where there is none.
    pub(super) fn ask_for_path(&mut self, file_action: FileAction) {
        let dialog = rfd::AsyncFileDialog::new();
        let answer: Pin<Box<dyn Future<Output = _> + Send>> = match file_action {
            FileAction::Open => Box::pin(dialog.pick_file()),
            _ => Box::pin(dialog.set_file_name(file_action.suggestion().0).save_file()),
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
            FileAction::Save => Output::new(&path)
                .map(|output| SnapshotTask::Save { output, name: format::path(&path) }),
            FileAction::Export(picture) => {
                let style = Style {
                    scale: None,
                    palette: self.palette(),
                    grid: self.is_shown(Toggle::Grid),
                };
                ExportJob::new(picture, path, self.state().selection, &self.main.camera, style)
                    .map(SnapshotTask::Export)
            }
        };
        task.map(|task| self.work_on_a_copy(task)).inspect_err(|_| self.tasks.after_saving = None)
    }

    pub(super) fn work_on_a_copy(&mut self, task: SnapshotTask) {
        if matches!(task, SnapshotTask::ChangeRule(_)) {
            self.worker.send(Command::Pause);
        }
        self.worker.send(Command::CopyWorld);
        self.tasks.wait_for_copy(task);
    }

    pub(super) fn use_copy(&mut self, copy: Result<(Box<WorldCopy>, u64)>) -> Result<()> {
        let Some(task) = self.tasks.take_waiting() else { return Ok(()) };
        let (copy, edit_count) = copy.inspect_err(|_| self.tasks.after_saving = None)?;
        let selector = self.host.selector.clone();
        self.tasks.spawn(task.kind(), move || run(task, *copy, edit_count, &selector));
        Ok(())
    }
}

fn run(
    task: SnapshotTask,
    copy: WorldCopy,
    edit_count: u64,
    selector: &EngineSelector,
) -> Result<TaskResult> {
    let simulation = |copy: WorldCopy| Simulation::selected(copy.into_start(), selector);
    Ok(match task {
        SnapshotTask::ChangeRule(rule) => {
            TaskResult::RuleChanged(new_session(copy.into_start_under(rule), selector)?.into())
        }
        SnapshotTask::Save { output, name } => {
            let losses =
                copy.save(&output)?.map(|losses| format!("\n{losses}")).unwrap_or_default();
            TaskResult::Saved { message: format!("Saved {name}{losses}"), edit_count }
        }
        SnapshotTask::Export(job) => TaskResult::Message(job.run(&mut simulation(copy)?)?),
        SnapshotTask::Identify(selection) => {
            let pattern = export::selected_pattern(&mut simulation(copy)?, selection)?;
            TaskResult::Message(analysis::identify(&pattern, analysis::GENERATIONS).to_string())
        }
        SnapshotTask::Verify => TaskResult::Message(verify_from(&mut simulation(copy)?)?),
    })
}

fn verify_from(simulation: &mut Simulation) -> Result<String> {
    let first = simulation.exact_generation().short();
    let verdict = verify::run(simulation, &VERIFIED_GENERATIONS.into(), &mut Runner::default())?;
    if let Some(fault) = verdict.fault {
        refuse!("Verification failed: {fault}");
    }
    Ok(format!("Verified {VERIFIED_GENERATIONS} generations from {first}: {}.", verdict.compared))
}
