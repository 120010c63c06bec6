//! The parts that bars, panels and dialogs share.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Area, Color32, Context, Frame, Margin, Painter, Rect, Response, Sense, Ui, pos2,
};

use crate::Error;
use crate::util::remedy::Remedy;

/// The gap between the edge of the view and what floats over it, in points.
pub const VIEW_MARGIN: f32 = 12.0;
/// The gap between the edge of a bar or a panel and its contents.
const PADDING: Margin = Margin::symmetric(10, 6);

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

/// The frame of a bar or a panel at a side of the window.
pub fn bar_frame(ui: &Ui) -> Frame {
    Frame::side_top_panel(ui.style()).inner_margin(PADDING)
}

/// Floats a row of widgets at a side or a corner of the view, which covers `view`.
pub fn floating_row<T>(
    context: &Context,
    view: Rect,
    name: &str,
    anchor: Align2,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let place = anchor.pos_in_rect(&view.shrink(VIEW_MARGIN));
    let area = Area::new(egui::Id::unique(name)).pivot(anchor).fixed_pos(place).fade_in(false);
    let shown = area.show(context, |ui| {
        ui.set_max_width((view.width() - 4.0 * VIEW_MARGIN).clamp(50.0, 860.0));
        let frame = Frame::popup(ui.style()).inner_margin(PADDING);
        frame.show(ui, |ui| ui.horizontal_wrapped(contents).inner).inner
    });
    shown.inner
}

/// Paints the whole of a texture over an area, in its own colours.
pub fn paint_texture(painter: &Painter, texture: egui::TextureId, area: Rect) {
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    painter.image(texture, area, whole, Color32::WHITE);
}

/// Adds a card that can be clicked, with nothing on it yet.
pub fn blank_card(ui: &mut Ui, size: egui::Vec2) -> Response {
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    let visuals = ui.visuals();
    let outline = if response.hovered() { visuals.selection.stroke } else { egui::Stroke::NONE };
    ui.painter().rect(area, 6.0, visuals.extreme_bg_color, outline, egui::StrokeKind::Inside);
    response
}

/// Writes a title and a caption at the foot of a card. To a screen reader, the card is then a button
/// with that title.
pub fn label_card(ui: &Ui, card: &Response, title: &str, caption: &str) {
    card.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, title));
    let write = |text: &str, size: f32, ink: Color32, above_the_foot: f32| {
        let mut job =
            LayoutJob::simple_singleline(text.into(), egui::FontId::proportional(size), ink);
        job.wrap = TextWrapping::truncate_at_width(card.rect.width() - 10.0);
        let galley = ui.painter().layout_job(job);
        let middle = card.rect.center_bottom() - egui::vec2(0.0, above_the_foot);
        ui.painter().galley(middle - galley.size() / 2.0, galley, ink);
    };
    write(title, 13.5, ui.visuals().text_color(), 32.0);
    write(caption, 11.0, ui.visuals().weak_text_color(), 14.0);
}
