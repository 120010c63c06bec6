//! The dialog for a pattern's name, author and comments.

use std::path::Path;

use egui::{Grid, TextEdit, TextStyle, Ui, vec2};

use super::parts::{ButtonRow, focus_if_first, room_for_contents, scrolling_past};
use crate::pattern::Metadata;
use crate::util::format;
use crate::window::life_ui::intent::Intent;

/// The largest size of the comments' field, and the height of the two fields above it, in points.
const MAX_COMMENTS_SIZE: egui::Vec2 = vec2(620.0, 360.0);
const NAME_AND_AUTHOR_HEIGHT: f32 = 50.0;

pub struct InfoDialog {
    name: String,
    author: String,
    /// One comment to a line.
    comments: String,
}

impl InfoDialog {
    pub fn new(metadata: &Metadata) -> Self {
        Self {
            name: metadata.name.clone().unwrap_or_default(),
            author: metadata.author.clone().unwrap_or_default(),
            comments: metadata.comments.join("\n"),
        }
    }

    /// `file` is the world's own file, if it has one.
    pub fn show(&mut self, ui: &mut Ui, file: Option<&Path>) -> Option<Intent> {
        if let Some(path) = file {
            ui.weak(format::path(path));
        }
        let size =
            (room_for_contents(ui) - vec2(0.0, NAME_AND_AUTHOR_HEIGHT)).min(MAX_COMMENTS_SIZE);
        ui.set_width(size.x);
        Grid::new("info").num_columns(2).show(ui, |ui| {
            for (label, text) in [("Name", &mut self.name), ("Author", &mut self.author)] {
                let label = ui.label(label);
                let field = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY));
                focus_if_first(ui, &field.labelled_by(label.id));
                ui.end_row();
            }
        });
        let comments = TextEdit::multiline(&mut self.comments)
            .hint_text("Comments")
            .font(TextStyle::Monospace)
            .desired_width(size.x)
            .desired_rows(8);
        let comments = scrolling_past(size.y).show(ui, |ui| ui.add(comments)).inner;

        let metadata = Metadata::from_fields(&self.name, &self.author, &self.comments);
        let buttons = ButtonRow::new("OK", Intent::SetMetadata(metadata));
        // Among the comments, Enter begins a new line.
        if comments.has_focus() { buttons.ignoring_enter().show(ui) } else { buttons.show(ui) }
    }
}
