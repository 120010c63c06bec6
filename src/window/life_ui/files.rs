//! Opening, saving and exporting, and what comes of each background task.

use std::path::{Path, PathBuf};

use super::dialogs::{
    Dialog, GenerationDialog, MembersDialog, PromptDialog, ReplaceDialog, ReplaceReason, WorldForm,
};
use super::file_action::{FileAction, SaveDestination};
use super::state::{BUSY, LifeUi};
use super::tab::Tab;
use super::tasks::{CopyTask, ExportJob, FileContents, TaskOutcome};
use super::{paths, saving, view};
use crate::Result;
use crate::session::{GenerationToSave, SaveOutcome};
use crate::simulation::{OwnFile, Setup};
use crate::util::format;
use crate::view::render::Look;
use crate::window::actions::{ExportKind, ViewOption};
use crate::window::worker::SessionCommand;

impl LifeUi {
    pub(super) fn work_on_a_copy(&mut self, task: CopyTask) {
        self.task.work_on_a_copy(task, &mut self.tabs.shown_mut().worker);
    }

    pub(super) fn use_outcome(&mut self, outcome: TaskOutcome) -> Result<()> {
        match outcome {
            // Keys that came while the system's dialog was open were meant for that dialog.
            TaskOutcome::FileChosen(action, path) => {
                self.keyboard.drop_waiting_keys();
                // The system's dialog has asked about replacing the path that it gave, and no other.
                if paths::completed(self.state(), &action, path.clone()) == path {
                    self.use_path(action, path)?;
                } else {
                    self.use_typed_path(action, path)?;
                }
            }
            TaskOutcome::FileDialogCancelled => {
                self.keyboard.drop_waiting_keys();
                self.tabs.cancel_closing();
            }
            TaskOutcome::NoFileDialog(action) => self.ask_for_a_typed_path(action),
            TaskOutcome::Loaded(session) => {
                self.add_tab(*session);
                self.remember_file();
            }
            TaskOutcome::Continued { sessions, failure } => {
                // The first world is added last, so that it is shown.
                for session in sessions.into_iter().rev() {
                    self.add_tab(session);
                }
                self.tabs.close_the_untouched_soup();
                self.remember_file();
                if let Some(error) = failure {
                    return Err(error);
                }
            }
            TaskOutcome::Written(file, written) => self.finish_saving(file, written),
            TaskOutcome::Counted(census) => self.gallery.show_census(*census),
            TaskOutcome::LoopFound(found) => self.ask_for_path(FileAction::Loop(found.into())),
            TaskOutcome::Message(text) => self.banner.tell(text),
        }
        Ok(())
    }

    /// Makes a world in the background. It gets a tab when it is ready.
    pub(super) fn load(&mut self, setup: Setup) {
        if self.task.is_under_way() {
            self.banner.tell(BUSY);
        } else {
            self.task.load(setup, &self.host);
        }
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        match FileContents::of(&path) {
            FileContents::OnePattern => self.load(Setup::new().pattern(path)),
            FileContents::Patterns(members) => {
                self.ask(Dialog::Members(MembersDialog { archive: path, members }))
            }
            FileContents::ASearch => {
                let opened = self.gallery.open_search(path);
                self.report(opened);
            }
            FileContents::OnlyARule => {
                let form = WorldForm::for_changing(self.state()).with_rule_file(&path);
                self.ask(Dialog::World(form.into()));
            }
        }
    }

    /// Puts the shown world's file first among the recent files.
    pub(super) fn remember_file(&mut self) {
        if let Some(path) = self.tabs.shown().file() {
            self.preferences.add_recent_file(path);
        }
    }

    /// Asks with the system's dialog. If there is none, the task ends with [`TaskOutcome::NoFileDialog`].
    pub(super) fn ask_for_path(&mut self, action: FileAction) {
        if !self.host.uses_the_systems_dialog {
            return self.ask_for_a_typed_path(action);
        }
        let offered = paths::offered(self.tabs.state(), &action);
        let last_folder = self.preferences.recent_files.first().and_then(|file| file.parent());
        let folder = if action.writes() { paths::folder_of(&offered) } else { last_folder };
        self.task.choose_file(action, folder, &offered);
    }

    fn ask_for_a_typed_path(&mut self, action: FileAction) {
        let offered =
            if action.writes() { paths::offered(self.state(), &action) } else { PathBuf::new() };
        self.ask(Dialog::Prompt(PromptDialog::for_a_path(action, &offered)));
    }

    /// Uses a path that may lack its ending, may not be writable, and may be that of other work. For a
    /// path that will not do, it asks again and says why.
    pub(super) fn use_typed_path(&mut self, action: FileAction, typed: PathBuf) -> Result<()> {
        let path = paths::completed(self.state(), &action, typed.clone());
        if let Err(error) = paths::check(self.state(), &action, &path) {
            self.ask(Dialog::Prompt(PromptDialog::for_a_path(action, &typed).with_error(error)));
        } else if action.writes() && self.would_replace_other_work(&action, &path) {
            self.ask_to_replace(action, path);
        } else {
            self.use_path(action, path)?;
        }
        Ok(())
    }

    fn would_replace_other_work(&self, action: &FileAction, path: &Path) -> bool {
        match action {
            FileAction::Save(_) => saving::would_replace_other_work(self.state(), path),
            _ => path.is_file(),
        }
    }

    fn ask_to_replace(&mut self, action: FileAction, path: PathBuf) {
        let reason = if self.tabs.shown().has_file(&path) {
            ReplaceReason::ChangedOutside
        } else if self.tabs.iter().any(|tab| tab.has_file(&path)) {
            ReplaceReason::OpenInAnotherTab
        } else {
            ReplaceReason::Exists
        };
        self.ask(Dialog::Replace(ReplaceDialog { action, path, reason }));
    }

    /// Begins to open, save or export. If it cannot, any closing that was waiting for it is called off.
    pub(super) fn use_path(&mut self, action: FileAction, path: PathBuf) -> Result<()> {
        let begun = match action {
            FileAction::Open => {
                self.open(path);
                Ok(())
            }
            FileAction::Save(meant) => {
                self.task.save(&path, meant, &mut self.tabs.shown_mut().worker)
            }
            FileAction::Export(kind) => self.export(kind, &path),
            FileAction::Loop(found) => paths::check_animation(self.state(), &path)
                .map(|()| self.task.save_loop(found, path, self.look())),
            FileAction::OpenSearch => self.gallery.open_search(path),
            FileAction::SaveSearch => self.gallery.save_search(path.clone()).map(|()| {
                let path = format::path(&path);
                self.banner
                    .tell(format!("Saved the search in {path}. It is kept up to date there."));
            }),
        };
        begun.inspect_err(|_| self.tabs.cancel_closing())
    }

    /// How the shown world looks on the screen.
    fn look(&self) -> Look {
        let Tab { worker, view, .. } = self.tabs.shown();
        Look {
            palette: self.preferences.palette(),
            grid: self.preferences.is_on(ViewOption::Grid),
            inverted: view.images.inverted,
            exposure: view::exposure(&worker.state, &self.preferences),
        }
    }

    fn export(&mut self, kind: ExportKind, path: &Path) -> Result<()> {
        paths::check(self.state(), &FileAction::Export(kind), path)?;
        let job = ExportJob {
            kind,
            path: path.into(),
            selection: self.state().selection,
            camera: self.tabs.shown().view.pane.camera.clone(),
            look: self.look(),
            colouring: self.preferences.colouring,
        };
        self.work_on_a_copy(CopyTask::Export(job.into()));
        Ok(())
    }

    /// Saves the design. If the world has been stepped away from that, it asks which generation is meant.
    pub(super) fn save(&mut self, destination: SaveDestination) -> Result<()> {
        if self.state().has_left_the_design {
            self.ask(Dialog::Generation(GenerationDialog { destination }));
            return Ok(());
        }
        self.save_generation(destination, GenerationToSave::Design)
    }

    /// Saves in the world's own file, if that is meant and will do. Otherwise it asks for a path.
    pub(super) fn save_generation(
        &mut self,
        destination: SaveDestination,
        meant: GenerationToSave,
    ) -> Result<()> {
        let action = FileAction::Save(meant);
        let own_file = match destination {
            SaveDestination::OwnFile => saving::usable_own_file(self.state(), meant).cloned(),
            SaveDestination::AnotherFile => None,
        };
        match own_file {
            Some(file) if file.has_changed() => self.ask_to_replace(action, file.path),
            Some(file) => self.use_path(action, file.path)?,
            None => {
                if let Some(why) = saving::why_not_the_own_file(self.state(), meant) {
                    self.banner.tell(why);
                }
                self.ask_for_path(action);
            }
        }
        Ok(())
    }

    fn finish_saving(&mut self, file: OwnFile, written: SaveOutcome) {
        let text = saving::describe(self.state(), &file.path, &written);
        self.banner.tell_until_edited(text, written.edit_count);
        if saving::leaves_unsaved_work(self.state(), &written) {
            self.tabs.cancel_closing();
        }
        self.tabs.take_file_from_others(&file.path);
        self.tabs.send(SessionCommand::NoteWritten(file, written));
        self.remember_file();
    }
}
