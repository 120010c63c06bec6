//! The worlds that earlier runs of the program have autosaved, and the banner that offers them.

use std::mem;

use egui::{Button, Ui};

use crate::Result;
use crate::session::{Autosaved, AvailableAutosaves};
use crate::util::format;
use crate::window::actions::Action;
use crate::window::life_ui::intent::Intent;

pub struct AutosaveOffer {
    /// The worlds that have been neither continued nor discarded.
    offer: AvailableAutosaves,
    /// Whether the banner offers them. If it does not, the File menu still can.
    is_shown: bool,
}

impl AutosaveOffer {
    /// Unsaved work is offered at every start. A last world that has no unsaved work is offered only if
    /// the window `opens_the_default_soup`.
    pub fn new(mut offer: AvailableAutosaves, opens_the_default_soup: bool) -> Self {
        let has_unsaved_work = offer.unsaved_work().next().is_some();
        if has_unsaved_work && !opens_the_default_soup {
            offer.worlds.retain(Autosaved::is_unsaved);
        }
        let is_shown = has_unsaved_work || (opens_the_default_soup && !offer.worlds.is_empty());
        Self { offer, is_shown }
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub fn has_worlds(&self) -> bool {
        !self.offer.worlds.is_empty()
    }

    fn has_unsaved_work(&self) -> bool {
        self.offer.unsaved_work().next().is_some()
    }

    /// A line about each world that has unsaved work.
    pub fn describe_unsaved_work(&self) -> Vec<String> {
        self.offer.unsaved_work().map(|world| world.to_string()).collect()
    }

    /// Once the user has opened another world, only unsaved work is still worth the banner.
    pub fn note_another_world(&mut self) {
        self.is_shown &= self.has_unsaved_work();
    }

    /// Takes all the worlds, so that they can be continued.
    pub fn take_worlds(&mut self) -> Vec<Autosaved> {
        self.is_shown = false;
        mem::take(&mut self.offer.worlds)
    }

    /// Deletes the files of the worlds that have unsaved work.
    pub fn discard_unsaved_work(&mut self) -> Result<()> {
        let unsaved: Vec<_> =
            self.offer.worlds.extract_if(.., |world| world.is_unsaved()).collect();
        self.is_shown = self.has_worlds();
        unsaved.iter().try_for_each(Autosaved::discard)
    }

    /// Fills the banner.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Intent> {
        ui.label(self.describe());
        let mut intent = None;
        let label = if self.offer.worlds.len() == 1 { "Continue it" } else { "Continue them" };
        if ui.add(Button::new(label).selected(true)).clicked() {
            intent = Some(Intent::Perform(Action::Continue));
        }
        let has_unsaved_work = self.has_unsaved_work();
        if has_unsaved_work && ui.button("Discard…").clicked() {
            intent = Some(Intent::AskToDiscardOffer);
        }
        if ui.button(if has_unsaved_work { "Later" } else { "Keep this one" }).clicked() {
            self.is_shown = false;
        }
        intent
    }

    fn describe(&self) -> String {
        let mut lines = Vec::new();
        if let Some(last) = self.offer.worlds.first().filter(|world| !world.is_unsaved()) {
            lines.push(format!("Your last world was autosaved: {last}."));
        }
        match &self.describe_unsaved_work()[..] {
            [] => {}
            [only] => lines.push(format!("Unsaved work was kept: {only}.")),
            [first, others @ ..] => {
                let others = format::counted(others.len() as u64, "other world");
                lines.push(format!("Unsaved work was kept: {first}, and {others}."));
            }
        }
        lines.join("\n")
    }
}
