//! Offers the autosaved worlds, and continues or discards them.

use std::mem;

use egui::{Button, Ui};

use super::LifeUi;
use super::dialogs::{Dialog, DiscardOfferDialog};
use super::tasks::{TaskKind, TaskResult};
use crate::Result;
use crate::session::Autosaved;
use crate::util::format;
use crate::window::actions::Action;

impl LifeUi {
    pub(super) fn offer_banner(&mut self, ui: &mut Ui) {
        let unsaved = Vec::from_iter(self.offer.unsaved_work());
        let last = self.offer.worlds.first().filter(|world| !world.is_unsaved());
        let mut sentences =
            Vec::from_iter(last.map(|last| format!("Your last world was autosaved: {last}.")));
        sentences.extend(unsaved.split_first().map(|(first, others)| match others.len() as u64 {
            0 => format!("Unsaved work was kept: {first}."),
            count => format!(
                "Unsaved work was kept: {first}, and {}.",
                format::counted(count, "other world")
            ),
        }));
        let has_unsaved_work = !unsaved.is_empty();
        ui.label(sentences.join("\n"));
        let continues = if self.offer.worlds.len() == 1 { "Continue it" } else { "Continue them" };
        if ui.add(Button::new(continues).selected(true)).clicked() {
            self.perform(ui.ctx(), Action::Continue);
        }
        if has_unsaved_work && ui.button("Discard…").clicked() {
            let worlds = self.offer.unsaved_work().map(|world| world.to_string()).collect();
            self.dialog = Some(Dialog::DiscardOffer(DiscardOfferDialog { worlds }));
        }
        if ui.button(if has_unsaved_work { "Later" } else { "Keep this one" }).clicked() {
            self.shows_offer = false;
        }
    }

    /// Gives each autosaved world a tab. One that cannot be opened is offered again at the next start.
    pub(super) fn continue_autosaves(&mut self) {
        let (worlds, selector) = (mem::take(&mut self.offer.worlds), self.host.selector.clone());
        self.shows_offer = false;
        self.tasks.spawn(TaskKind::Loading, move || {
            let (mut sessions, mut failure) = (Vec::new(), None);
            for world in worlds {
                match world.open(&selector) {
                    Ok(mut session) => {
                        session.sample_population();
                        sessions.push(session);
                    }
                    Err(error) => failure = Some(error),
                }
            }
            Ok(TaskResult::Loaded(sessions, failure))
        });
    }

    pub(super) fn discard_unsaved_work(&mut self) -> Result<()> {
        let unsaved = Vec::from_iter(self.offer.worlds.extract_if(.., |world| world.is_unsaved()));
        self.shows_offer = !self.offer.worlds.is_empty();
        unsaved.iter().try_for_each(Autosaved::discard)
    }
}
