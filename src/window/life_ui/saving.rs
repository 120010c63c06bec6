//! Saving a tab's world: which generation, in which file, and what follows from that.

use std::path::{Path, PathBuf};

use super::dialog::Dialog;
use super::tasks::{Destination, FileAction, TaskKind, TaskResult};
use super::{LifeUi, Message};
use crate::Result;
use crate::pattern::{FileFormat, Output};
use crate::session::{Meant, SaveJob, Written};
use crate::simulation::{OwnFile, losses};
use crate::util::format;
use crate::window::worker::SessionCommand;

const CREDIT_NOTE: &str = "Its name and author are now in a comment, as what it was built from. The File menu changes them.";
const UNSAVED_NOTE: &str = "The edits still count as unsaved.";

impl LifeUi {
    /// Asks which generation is meant, if the world has been stepped away from its design.
    pub(super) fn save(&mut self, destination: Destination) -> Result<()> {
        if self.state().has_left_the_design {
            self.dialog = Some(Dialog::Generation(destination));
            return Ok(());
        }
        self.save_generation(destination, Meant::Design)
    }

    /// Asks for a path, unless the world's own file is meant, can be written and holds all of it.
    pub(super) fn save_generation(&mut self, destination: Destination, meant: Meant) -> Result<()> {
        let can_be_used =
            |file: &OwnFile| self.holds_all(&file.path, meant) && Output::new(&file.path).is_ok();
        let own = self.state().file.clone().filter(|_| destination == Destination::OwnFile);
        let action = FileAction::Save(meant);
        match own.filter(can_be_used) {
            Some(file) if file.has_changed() => {
                self.dialog = Some(Dialog::Replace(action, file.path))
            }
            Some(file) => self.use_path(action, file.path)?,
            None => {
                if let Some(why) = self.why_not_the_own_file(meant) {
                    self.tell(why);
                }
                self.ask_for_path(action);
            }
        }
        Ok(())
    }

    /// What the format that a path asks for would leave out, if anything.
    fn losses_in(&self, path: &Path, meant: Meant) -> Result<Option<String>> {
        let state = self.state();
        let generation = if meant == Meant::Design { &state.design } else { &state.generation };
        Ok(losses(FileFormat::of(path)?, state.world, generation, &state.metadata))
    }

    fn holds_all(&self, path: &Path, meant: Meant) -> bool {
        matches!(self.losses_in(path, meant), Ok(None))
    }

    /// Says why the world needs another file, if its own cannot hold it.
    pub(super) fn why_not_the_own_file(&self, meant: Meant) -> Option<String> {
        let losses = self.losses_in(self.tab.file()?, meant).ok()??;
        Some(format!("It needs a new file, since {losses}."))
    }

    /// The path, with another ending if its own would leave something out.
    pub(super) fn path_that_holds_all(&self, path: PathBuf, meant: Meant) -> PathBuf {
        let own = Some(path.clone()).filter(|path| path.extension().is_some());
        let mut usual = own.into_iter().chain([path.with_extension("rle")]);
        usual.find(|path| self.holds_all(path, meant)).unwrap_or(path.with_extension("tlife"))
    }

    /// Asks the worker for a job that writes this file.
    pub(super) fn begin_saving(&mut self, path: &Path, meant: Meant) -> Result<()> {
        self.tasks.wait_for_save_job(Output::new(path)?);
        self.tab.worker.send(SessionCommand::BeginSave(meant));
        Ok(())
    }

    pub(super) fn run_save_job(&mut self, job: Result<Box<SaveJob>>) -> Result<()> {
        let Some(output) = self.tasks.take_output() else { return Ok(()) };
        let job = job.inspect_err(|_| self.cancel_close())?;
        self.tasks.spawn(TaskKind::Saving, move || {
            let written = job.run(&output)?;
            Ok(TaskResult::Written(OwnFile::at(&output.path), written))
        });
        Ok(())
    }

    pub(super) fn finish_saving(&mut self, file: OwnFile, written: Written) {
        let mut lines = vec![written.describe(&format::path(&file.path))];
        if self.state().metadata.has_stale_credit() && !self.tab.has_file(&file.path) {
            lines.push(CREDIT_NOTE.into());
        }
        if !written.is_a_save() && self.state().has_unsaved_edits {
            lines.push(UNSAVED_NOTE.into());
            self.cancel_close();
        }
        for tab in self.other_tabs.iter_mut().filter(|tab| tab.has_file(&file.path)) {
            tab.earlier_name = Some(format!("earlier {}", tab.name().trim_end_matches('*')));
            tab.worker.send(SessionCommand::LoseFile);
        }
        self.message = Some(Message {
            text: lines.join("\n"),
            is_error: false,
            edit_count: Some(written.edit_count),
        });
        self.tab.worker.send(SessionCommand::NoteWritten(file, written));
        self.remember_file();
    }
}
