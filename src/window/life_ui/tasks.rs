//! Loading, saving, exporting, verifying and file dialogs, each on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::LifeUi;
use super::dialogs::Dialog;
use super::export::{self, ExportJob};
use crate::analysis;
use crate::grid::Rect;
use crate::lab::experiment::Runner;
use crate::lab::verify;
use crate::pattern::Output;
use crate::rule::Rule;
use crate::session::Session;
use crate::simulation::{Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::window::actions::Picture;
use crate::{Error, Result};

const VERIFIED_GENERATIONS: u64 = 256;
/// A system's file dialog that closes sooner than this never opened.
const NO_DIALOG: Duration = Duration::from_millis(600);

/// A way to leave the present world.
pub enum PendingClose {
    Quit,
    For(Box<Setup>),
}

/// What a path is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileAction {
    Open,
    Save,
    Export(Picture),
}

impl FileAction {
    /// A name for the file, and a hint of what names will do.
    pub fn suggestion(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("", "The file's path"),
            Self::Save => ("world.rle", "A path that ends in .tlife, .rle, .mc, .cells or .lif"),
            Self::Export(Picture::Still) => ("world.png", "A path that ends in .png"),
            Self::Export(_) => ("world.gif", "A path that ends in .gif or .png"),
        }
    }
}

/// Why a copy of the world is being made.
pub enum SnapshotTask {
    Save {
        output: Output,
        name: String,
        changes: u64,
    },
    Export(ExportJob),
    /// Of the selection, or of the whole world.
    Identify(Option<Rect>),
    Verify,
    ChangeRule(Rule),
}

/// What a finished task does to the desk.
type Outcome = Box<dyn FnOnce(&mut LifeUi) -> Result<()> + Send>;

/// One thing at a time.
#[derive(Default)]
pub struct Tasks {
    waiting_for_copy: Option<SnapshotTask>,
    running: Option<(&'static str, Receiver<Result<Outcome>>)>,
    /// What to do once the world is saved.
    pub after_saving: Option<PendingClose>,
}

impl Tasks {
    pub fn doing(&self) -> Option<&'static str> {
        self.running
            .as_ref()
            .map(|&(doing, _)| doing)
            .or(self.waiting_for_copy.as_ref().map(|_| "Copying the world…"))
    }

    fn spawn(
        &mut self,
        doing: &'static str,
        task: impl FnOnce() -> Result<Outcome> + Send + 'static,
    ) {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || drop(sender.send(task())));
        self.running = Some((doing, receiver));
    }
}

impl LifeUi {
    pub fn has_a_task(&self) -> bool {
        self.tasks.doing().is_some()
    }

    /// Drops a world that is being made on a device that is lost.
    pub fn give_up_loading(&mut self) {
        self.tasks.running.take_if(|(doing, _)| *doing == LOADING);
    }

    pub(super) fn collect_tasks(&mut self) -> Result<()> {
        if self.tasks.waiting_for_copy.is_some() && !self.session.is_copying() {
            // With no copy, the session has already said why.
            if let Some((purpose, copy)) =
                self.tasks.waiting_for_copy.take().zip(self.session.take_copy())
            {
                self.use_copy(purpose, copy);
            }
        }
        let outcome = match self.tasks.running.as_ref().map(|(_, receiver)| receiver.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return Ok(()),
            Some(received) => {
                received.unwrap_or_else(|_| Err(Error::Device("a background task failed".into())))
            }
        };
        self.tasks.running = None;
        outcome.and_then(|outcome| outcome(self)).inspect_err(|_| self.tasks.after_saving = None)
    }

    /// Leaves the world, asking first if that would lose edits.
    pub(super) fn leave(&mut self, close: PendingClose) {
        match close {
            PendingClose::Quit if self.tasks.doing().is_some_and(|doing| doing == SAVING) => {
                self.tasks.after_saving = Some(close)
            }
            PendingClose::For(_) if self.has_a_task() => {
                self.tell("Another job is under way; try again when it is done.")
            }
            _ if self.session.has_unsaved_edits() => self.dialog = Some(Dialog::Unsaved(close)),
            _ => self.leave_now(close),
        }
    }

    pub(super) fn leave_now(&mut self, close: PendingClose) {
        match close {
            PendingClose::Quit => self.requests.quit = true,
            PendingClose::For(setup) => self.load(move || setup.start(), false),
        }
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        self.leave(PendingClose::For(Setup::new().pattern(path).into()));
    }

    /// Makes the new world beside the old, which stays if anything goes wrong.
    fn load(
        &mut self,
        start: impl FnOnce() -> Result<Start> + Send + 'static,
        is_same_cells: bool,
    ) {
        let backend = self.session.simulation().backend().clone();
        self.tasks.spawn(LOADING, move || {
            let simulation = Simulation::new(start()?, backend)?;
            Ok(Box::new(move |life_ui| {
                let mut session = Session::new(simulation, false);
                if is_same_cells && life_ui.session.has_unsaved_edits() {
                    session.mark_saved(u64::MAX);
                }
                life_ui.replace(session, is_same_cells);
                Ok(())
            }))
        });
    }

    /// Asks with the system's dialog, or with our own where there is none.
    pub(super) fn ask_for_path(&mut self, file_action: FileAction) {
        let dialog = rfd::AsyncFileDialog::new();
        let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match file_action {
            FileAction::Open => Box::pin(dialog.pick_file()),
            _ => Box::pin(dialog.set_file_name(file_action.suggestion().0).save_file()),
        };
        self.tasks.spawn("Choosing a file…", move || {
            let start = Instant::now();
            let path = pollster::block_on(answer).map(|file| file.path().to_owned());
            let never_opened = start.elapsed() < NO_DIALOG;
            Ok(Box::new(move |life_ui| {
                match path {
                    Some(path) => return life_ui.use_path(file_action, path),
                    None if never_opened => {
                        life_ui.dialog = Some(Dialog::Path { file_action, text: String::new() })
                    }
                    None => life_ui.tasks.after_saving = None,
                }
                Ok(())
            }))
        });
    }

    pub(super) fn use_path(&mut self, file_action: FileAction, path: PathBuf) -> Result<()> {
        match file_action {
            FileAction::Open => self.open(path),
            FileAction::Save => {
                let (output, changes) = (Output::new(&path)?, self.session.changes());
                self.work_on_a_copy(SnapshotTask::Save {
                    output,
                    name: format::path(&path),
                    changes,
                });
            }
            FileAction::Export(picture) => {
                self.work_on_a_copy(SnapshotTask::Export(self.export_job(picture, path)?))
            }
        }
        Ok(())
    }

    pub(super) fn work_on_a_copy(&mut self, purpose: SnapshotTask) {
        if matches!(purpose, SnapshotTask::ChangeRule(_)) {
            self.session.pause();
        }
        self.session.request_copy();
        self.tasks.waiting_for_copy = Some(purpose);
    }

    fn use_copy(&mut self, purpose: SnapshotTask, copy: Start) {
        match purpose {
            SnapshotTask::ChangeRule(rule) => self.load(move || Ok(copy.under(rule)), true),
            SnapshotTask::Save { output, name, changes } => self.tasks.spawn(SAVING, move || {
                let losses = copy.save(&output)?;
                Ok(Box::new(move |life_ui| {
                    life_ui.session.mark_saved(changes);
                    life_ui.tell(format!(
                        "Saved {name}{}",
                        losses.map(|losses| format!("\n{losses}")).unwrap_or_default()
                    ));
                    life_ui
                        .tasks
                        .after_saving
                        .take()
                        .into_iter()
                        .for_each(|close| life_ui.leave(close));
                    Ok(())
                }))
            }),
            SnapshotTask::Export(export_job) => {
                self.study(SAVING, copy, |simulation| export_job.run(simulation))
            }
            SnapshotTask::Identify(selection) => {
                self.study("Identifying…", copy, move |simulation| {
                    Ok(analysis::identify(
                        &export::sparse(simulation, selection)?,
                        analysis::GENERATIONS,
                    )
                    .to_string())
                })
            }
            SnapshotTask::Verify => self.study("Verifying…", copy, |simulation| {
                let first = simulation.generation();
                let verdict =
                    verify::run(simulation, VERIFIED_GENERATIONS, &mut Runner::default())?;
                if let Some(fault) = verdict.fault {
                    refuse!("Verification failed: {fault}");
                }
                Ok(format!("Verified {VERIFIED_GENERATIONS} generations from {first}: {verdict}."))
            }),
        }
    }

    /// Lets `work` have a world of its own, and tells the user what it says.
    fn study(
        &mut self,
        doing: &'static str,
        copy: Start,
        work: impl FnOnce(&mut Simulation) -> Result<String> + Send + 'static,
    ) {
        let backend = self.session.simulation().backend().clone();
        self.tasks.spawn(doing, move || {
            let text = work(&mut Simulation::new(copy, backend)?)?;
            Ok(Box::new(move |life_ui| {
                life_ui.tell(text);
                life_ui
                    .tasks
                    .after_saving
                    .take()
                    .into_iter()
                    .for_each(|close| life_ui.leave(close));
                Ok(())
            }))
        });
    }
}

const LOADING: &str = "Loading…";
const SAVING: &str = "Saving…";
