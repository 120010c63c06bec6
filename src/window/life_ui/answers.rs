//! Shows the open dialog, and acts on its answer.

use egui::Context;

use super::LifeUi;
use super::dialogs::{Dialog, ReplaceDialog, ReplaceReason};
use super::file_action::{FileAction, SaveDestination};
use super::intent::Intent;
use super::saving;
use crate::Result;
use crate::engine::WorldSpec;
use crate::session::Clip;
use crate::util::count::JsonCount;
use crate::window::actions::Tool;
use crate::window::worker::SessionCommand;

impl LifeUi {
    pub(super) fn dialogs(&mut self, context: &Context) {
        let Some(dialog) = &mut self.dialog else { return };
        let has_task = self.tasks.kind().is_some();
        if let Some(answer) = dialog.show(context, &self.tab, &self.host.selector, has_task) {
            self.dialog = None;
            self.attempt(|life_ui| life_ui.carry_out(answer));
            context.request_repaint();
        }
    }

    pub(super) fn ask_to_replace(&mut self, action: FileAction, path: std::path::PathBuf) {
        let reason = if self.tab.has_file(&path) {
            ReplaceReason::ChangedOutside
        } else if self.other_tabs.iter().any(|tab| tab.has_file(&path)) {
            ReplaceReason::OpenInAnotherTab
        } else {
            ReplaceReason::Exists
        };
        self.dialog = Some(Dialog::Replace(ReplaceDialog { action, path, reason }));
    }

    fn carry_out(&mut self, intent: Intent) -> Result<()> {
        let world = self.state().world;
        match intent {
            Intent::Send(command) => self.tab.worker.send(command),
            Intent::ChangeRule(rule) => {
                self.tab.worker.send(SessionCommand::ChangeWorld(WorldSpec { rule, ..world }))
            }
            Intent::SetMetadata(metadata) => {
                if metadata != *self.state().metadata || self.state().metadata.has_stale_credit() {
                    self.tab.worker.send(SessionCommand::SetMetadata(metadata.into()));
                }
            }
            Intent::SetLongStep(step) => self.preferences.step = JsonCount(step),
            Intent::StampPattern(name) => self.float(Clip::read(name.source()?, world.rule)?),
            Intent::CentreOn(cell) => {
                self.preferences.stop_following();
                self.tab.main.camera.centre_on(cell);
            }
            Intent::Create(setup) => {
                if setup.fill.is_none() {
                    self.tool = Tool::Draw;
                }
                self.load(*setup);
            }
            Intent::Load(setup) => self.load(*setup),
            Intent::Open(path) => self.open(path),
            Intent::DiscardOffer => self.discard_unsaved_work()?,
            Intent::AskForTypedPath(action, path) => self.ask_for_typed_path(action, &path),
            Intent::UseTypedPath(action, path)
                if action != FileAction::Open
                    && saving::would_replace_other_work(self.state(), &path) =>
            {
                self.ask_to_replace(action, path)
            }
            Intent::UseTypedPath(action, path) | Intent::UsePath(action, path) => {
                self.use_path(action, path)?
            }
            Intent::Save(destination, meant) => self.save_generation(destination, meant)?,
            Intent::SaveAndClose(target) => {
                self.tasks.after_saving = Some(target);
                self.save(SaveDestination::OwnFile)?;
            }
            Intent::CloseUnsaved(target, choice) => {
                self.tab.unsaved_choice = Some(choice);
                self.request_close(target);
            }
            Intent::Cancel => self.cancel_close(),
        }
        Ok(())
    }
}
