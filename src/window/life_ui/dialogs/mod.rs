//! The dialogs. One is open at a time, and the world goes on behind it.
//!
//! Each dialog keeps what has been typed in it. Its `show` returns `None` until the user answers, and
//! then the [`Intent`] that the answer stands for.

mod browser;
mod confirmations;
mod help;
mod info;
mod live_soups;
mod members;
mod parts;
mod prompt;
mod rule_wall;
mod thumbnails;
mod world_form;

use egui::{Context, Frame, Modal, Ui};

use super::host::Host;
use super::intent::Intent;
use super::tab::Tab;
use crate::window::actions::HelpPage;
pub use browser::Browser;
pub use confirmations::{
    DiscardOfferDialog, GenerationDialog, ReplaceDialog, ReplaceReason, UnsavedDialog,
};
pub use info::InfoDialog;
pub use members::MembersDialog;
pub use prompt::{PromptDialog, PromptKind};
pub use rule_wall::RuleWall;
pub use world_form::WorldForm;

pub enum Dialog {
    World(Box<WorldForm>),
    Browser(Box<Browser>),
    Wall(Box<RuleWall>),
    Prompt(PromptDialog),
    Info(InfoDialog),
    Members(MembersDialog),
    Replace(ReplaceDialog),
    Generation(GenerationDialog),
    Unsaved(UnsavedDialog),
    DiscardOffer(DiscardOfferDialog),
    Help(HelpPage),
}

impl Dialog {
    pub fn title(&self) -> &'static str {
        match self {
            Self::World(form) => form.title(),
            Self::Browser(_) => "Patterns and files",
            Self::Wall(_) => "Click a soup to open it",
            Self::Prompt(prompt) => prompt.title(),
            Self::Info(_) => "About this pattern",
            Self::Members(_) => "Which pattern?",
            Self::Replace(_) => "Replace the file?",
            Self::Generation(_) => "Save which generation?",
            Self::Unsaved(_) => "Save your edits?",
            Self::DiscardOffer(_) => "Discard the unsaved work?",
            Self::Help(_) => "Help",
        }
    }

    /// Shows the dialog over everything else. If it returns an intent, the dialog is to be closed.
    /// `tab` is the tab that is shown, and `has_task` says whether a background task is under way.
    pub fn show(
        &mut self,
        context: &Context,
        tab: &Tab,
        host: &Host,
        has_task: bool,
    ) -> Option<Intent> {
        let title = self.title();
        let contents = |ui: &mut Ui| {
            ui.heading(title);
            ui.add_space(4.0);
            match self {
                Self::World(form) => form.show(ui, &host.selector, &host.rule_access),
                Self::Browser(browser) => browser.show(ui),
                Self::Wall(wall) => wall.show(ui),
                Self::Prompt(prompt) => prompt.show(ui, &tab.worker.state),
                Self::Info(dialog) => dialog.show(ui, tab.file()),
                Self::Members(dialog) => dialog.show(ui),
                Self::Replace(dialog) => dialog.show(ui),
                Self::Generation(dialog) => dialog.show(ui, &tab.worker.state),
                Self::Unsaved(dialog) => dialog.show(ui, tab, has_task),
                Self::DiscardOffer(dialog) => dialog.show(ui),
                Self::Help(page) => help::show(ui, page),
            }
        };
        let frame = Frame::popup(&context.global_style()).inner_margin(16);
        let modal = Modal::new(egui::Id::unique(title)).frame(frame).show(context, contents);
        // Escape cancels, and so does a click outside, except where it would lose typed comments.
        let is_a_stray_click = matches!(self, Self::Info(_)) && modal.backdrop_response.clicked();
        let is_cancelled = modal.should_close() && !is_a_stray_click;
        modal.inner.or(is_cancelled.then_some(Intent::Cancel))
    }

    /// Whether another thread has made something for the dialog to show.
    pub fn has_updates(&self) -> bool {
        matches!(self, Self::Browser(browser) if browser.has_updates())
    }

    /// Gives up all that is on the device. A dialog that has textures cannot stay open without them.
    pub fn release_device(self) -> Option<Self> {
        match self {
            Self::Browser(_) => None,
            Self::Wall(wall) => {
                wall.stop();
                None
            }
            other => Some(other),
        }
    }
}
