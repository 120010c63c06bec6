//! Saving a tab's world: which generation, in which file, and what follows from that.

use std::path::Path;

use super::dialogs::{Dialog, GenerationDialog};
use super::file_action::{FileAction, SaveDestination};
use super::saving;
use super::tasks::{TaskKind, TaskResult};
use super::{LifeUi, Message};
use crate::Result;
use crate::pattern::Output;
use crate::session::{Meant, SaveJob, Written};
use crate::simulation::OwnFile;
use crate::window::worker::SessionCommand;

impl LifeUi {
    /// Asks which generation is meant, if the world has been stepped away from its design.
    pub(super) fn save(&mut self, destination: SaveDestination) -> Result<()> {
        if self.state().has_left_the_design {
            self.dialog = Some(Dialog::Generation(GenerationDialog { destination }));
            return Ok(());
        }
        self.save_generation(destination, Meant::Design)
    }

    /// Asks for a path, unless the world's own file is meant, can be written and holds all of it.
    pub(super) fn save_generation(
        &mut self,
        destination: SaveDestination,
        meant: Meant,
    ) -> Result<()> {
        let own = saving::usable_own_file(self.state(), meant).cloned();
        let action = FileAction::Save(meant);
        match own.filter(|_| destination == SaveDestination::OwnFile) {
            Some(file) if file.has_changed() => self.ask_to_replace(action, file.path),
            Some(file) => self.use_path(action, file.path)?,
            None => {
                if let Some(why) = saving::why_not_the_own_file(self.state(), meant) {
                    self.tell(why);
                }
                self.ask_for_path(action);
            }
        }
        Ok(())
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
        let text = saving::describe(self.state(), &file.path, &written);
        if saving::leaves_unsaved_work(self.state(), &written) {
            self.cancel_close();
        }
        for tab in self.other_tabs.iter_mut().filter(|tab| tab.has_file(&file.path)) {
            tab.earlier_name = Some(format!("earlier {}", tab.name().trim_end_matches('*')));
            tab.worker.send(SessionCommand::LoseFile);
        }
        self.message =
            Some(Message { text, is_error: false, edit_count: Some(written.edit_count) });
        self.tab.worker.send(SessionCommand::NoteWritten(file, written));
        self.remember_file();
    }
}
