//! The parts that dialogs and panels share.

use egui::text::{CCursor, CCursorRange, LayoutJob, TextWrapping};
use egui::{Align2, Area, Context, Frame, Key, Rect, TextEdit, Ui};

use crate::Error;
use crate::util::remedy::Remedy;

/// Which way a dialog was closed.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    /// Throws unsaved work away.
    Discard,
    Cancel,
}

/// A dialog's last row: the button for yes, any others, and Cancel. Enter is the first.
pub fn buttons(
    ui: &mut Ui,
    yes: &str,
    is_ready: bool,
    others: &[(&str, Answer)],
) -> Option<Answer> {
    let is_entered = is_ready && ui.input(|input| input.key_pressed(Key::Enter));
    buttons_to_click(ui, yes, is_ready, others).or(is_entered.then_some(Answer::Yes))
}

/// The same, where Enter must not answer.
pub fn buttons_to_click(
    ui: &mut Ui,
    yes: &str,
    is_ready: bool,
    others: &[(&str, Answer)],
) -> Option<Answer> {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let yes = ui.add_enabled(is_ready, egui::Button::new(yes).selected(true));
        let mut given = yes.clicked().then_some(Answer::Yes);
        for &(label, answer) in others.iter().chain(&[("Cancel", Answer::Cancel)]) {
            if ui.button(label).clicked() {
                given = Some(answer);
            }
        }
        given
    });
    row.inner
}

/// A dialog's only field, which has the keyboard.
pub fn field(ui: &mut Ui, text: &mut String, hint: &str) {
    let response = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(380.0));
    focus_first(ui, &response);
}

/// Gives a field the keyboard if nothing has it.
pub fn focus_first(ui: &Ui, field: &egui::Response) {
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
        // What is typed then replaces the text that it has.
        let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX))));
        state.store(ui.ctx(), field.id);
    }
}

/// An error as the window words it.
pub fn error_text(error: Error) -> String {
    let words = |remedy| match remedy {
        Remedy::SmallerWorldOrCpu => {
            "use a smaller size, or start teralife with --engine cpu".into()
        }
        Remedy::RunUntilStable => "select a smaller part of it".into(),
        Remedy::SmallerPicture => "zoom out, or select a smaller part".into(),
        other => other.to_string(),
    };
    error.with_remedy_text(words).to_string()
}

/// The gap between the edge of the view and what floats over it.
pub const MARGIN: f32 = 12.0;

/// Floats a row of widgets at a side or a corner of the view.
pub fn panel(
    context: &Context,
    area: Rect,
    name: &str,
    anchor: Align2,
    contents: impl FnOnce(&mut Ui),
) {
    let place = anchor.pos_in_rect(&area.shrink(MARGIN));
    Area::new(egui::Id::unique(name)).pivot(anchor).fixed_pos(place).fade_in(false).show(
        context,
        |ui| {
            ui.set_max_width((area.width() - 4.0 * MARGIN).clamp(50.0, 860.0));
            Frame::popup(ui.style())
                .inner_margin(egui::Margin::symmetric(10, 6))
                .show(ui, |ui| ui.horizontal_wrapped(contents));
        },
    );
}

/// The background of a card that can be clicked.
pub fn card_frame(ui: &Ui, card: &egui::Response) {
    let visuals = ui.visuals();
    let outline = if card.hovered() { visuals.selection.stroke } else { egui::Stroke::NONE };
    ui.painter().rect(card.rect, 6.0, visuals.extreme_bg_color, outline, egui::StrokeKind::Inside);
}

/// A title and a caption at the foot of a card.
pub fn card_text(ui: &Ui, card: Rect, [title, caption]: [&str; 2]) {
    let (painter, visuals) = (ui.painter(), ui.visuals());
    for (rise, text, size, ink) in [
        (32.0, title, 13.5, visuals.text_color()),
        (14.0, caption, 11.0, visuals.weak_text_color()),
    ] {
        let mut job =
            LayoutJob::simple_singleline(text.into(), egui::FontId::proportional(size), ink);
        job.wrap = TextWrapping::truncate_at_width(card.width() - 10.0);
        let galley = painter.layout_job(job);
        painter.galley(
            card.center_bottom() - egui::vec2(0.0, rise) - galley.size() / 2.0,
            galley,
            ink,
        );
    }
}
