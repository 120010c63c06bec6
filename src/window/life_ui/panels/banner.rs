//! The line at the top of the view. It shows the first of these that there is: a message, the choices
//! for a paste, the offer of autosaved worlds, or advice.

use egui::{Align2, Context, RichText, Ui};

use super::offer::AutosaveOffer;
use super::paste_banner::PasteBanner;
use crate::Error;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::{error_text, floating_row};

const WELCOME: &str = "Scroll to zoom, and drag to pan.  Enter runs and pauses.  \
                       Try the Patterns, or press ? for all keys.";
const NEIGHBOUR_COUNTS: &str =
    "Numbers count live neighbours. A ring marks a birth to come, and a diamond a death.";
const TOO_FAR_FOR_NEIGHBOUR_COUNTS: &str = "Zoom in to see the neighbour counts.";

/// A message stays until it is dismissed or replaced.
struct BannerMessage {
    text: String,
    is_error: bool,
    /// For a message that holds only until the next edit: the world's count of edits when it was told.
    edit_count: Option<u64>,
}

pub struct Banner {
    message: Option<BannerMessage>,
    /// The welcome is shown until the user first does something.
    shows_welcome: bool,
}

impl Default for Banner {
    fn default() -> Self {
        Self { message: None, shows_welcome: true }
    }
}

impl Banner {
    pub fn tell(&mut self, text: impl Into<String>) {
        self.message = Some(BannerMessage { text: text.into(), is_error: false, edit_count: None });
    }

    /// Shows a message for as long as the world's count of edits is `edit_count`.
    pub fn tell_until_edited(&mut self, text: String, edit_count: u64) {
        self.message = Some(BannerMessage { text, is_error: false, edit_count: Some(edit_count) });
    }

    pub fn tell_error(&mut self, error: Error) {
        self.message =
            Some(BannerMessage { text: error_text(error), is_error: true, edit_count: None });
    }

    /// Shows notes, one to a line. If there are none, any earlier message stays.
    pub fn tell_notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.tell(notes.join("\n"));
        }
    }

    pub fn message(&self) -> Option<&str> {
        self.message.as_ref().map(|message| message.text.as_str())
    }

    pub fn dismiss_message(&mut self) {
        self.message = None;
    }

    pub fn dismiss_welcome(&mut self) {
        self.shows_welcome = false;
    }

    /// Drops a message that held only for another count of edits.
    pub fn note_edit_count(&mut self, edit_count: u64) {
        self.message.take_if(|message| message.edit_count.is_some_and(|own| own != edit_count));
    }

    /// The advice for when there is nothing else to show.
    pub fn advice(
        &self,
        wants_neighbour_counts: bool,
        can_show_them: bool,
    ) -> Option<&'static str> {
        if !wants_neighbour_counts {
            self.shows_welcome.then_some(WELCOME)
        } else if can_show_them {
            Some(NEIGHBOUR_COUNTS)
        } else {
            Some(TOO_FAR_FOR_NEIGHBOUR_COUNTS)
        }
    }

    /// Floats over the view, which covers `view`.
    pub fn show(
        &mut self,
        context: &Context,
        view: egui::Rect,
        paste: Option<PasteBanner>,
        offer: &mut AutosaveOffer,
        advice: Option<&str>,
    ) -> Option<Intent> {
        let row = |contents: &mut dyn FnMut(&mut Ui) -> Option<Intent>| {
            floating_row(context, view, "banner", Align2::CENTER_TOP, contents)
        };
        if self.message.is_some() {
            row(&mut |ui| {
                self.show_message(ui);
                None
            })
        } else if let Some(paste) = paste {
            row(&mut |ui| paste.show(ui))
        } else if offer.is_shown() {
            row(&mut |ui| offer.show(ui))
        } else {
            let advice = advice?;
            row(&mut |ui| {
                ui.label(advice);
                None
            })
        }
    }

    fn show_message(&mut self, ui: &mut Ui) {
        let Some(BannerMessage { text, is_error, .. }) = &self.message else { return };
        let ink = if *is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
        ui.label(RichText::new(text).color(ink));
        if ui.button("OK").clicked() {
            self.message = None;
        }
    }
}
