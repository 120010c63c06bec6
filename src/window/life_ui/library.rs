//! The built-in patterns, with thumbnails and a search.

use egui::{
    Align2, Color32, ColorImage, Context, FontId, Key, ScrollArea, Sense, TextureHandle,
    TextureOptions, Ui, pos2, vec2,
};

use super::widgets::field;
use crate::Result;
use crate::pattern::library::{ENTRIES, Entry};
use crate::session::Clip;
use crate::view::palette::Palette;
use crate::window::theme::colour;

const CARD: egui::Vec2 = vec2(152.0, 128.0);

pub struct LibraryDialog {
    search: String,
    /// For each entry, white where it has a cell.
    thumbnails: Vec<TextureHandle>,
}

impl LibraryDialog {
    pub fn new(context: &Context) -> Result<Self> {
        let thumbnail = |entry: &Entry| {
            let cells = Clip::parse(&entry.text(), Default::default())?.cells;
            let shade = |at| {
                [Color32::TRANSPARENT, Color32::WHITE, Color32::from_white_alpha(90)]
                    [usize::from(cells.get(at).state().min(2))]
            };
            let size = [cells.rect().width as usize, cells.rect().height as usize];
            let image = ColorImage::new(size, cells.rect().points().map(shade).collect());
            Ok(context.load_texture(entry.name, image, TextureOptions::NEAREST))
        };
        Ok(Self {
            search: String::new(),
            thumbnails: ENTRIES.iter().map(thumbnail).collect::<Result<_>>()?,
        })
    }

    /// Shows the patterns that match the search, and gives the one that is chosen. Enter chooses the first.
    pub fn show(&mut self, ui: &mut Ui, palette: &Palette) -> Option<&'static str> {
        let room = (ui.ctx().content_rect().size() - vec2(80.0, 230.0)).max(CARD);
        let columns = ((room.x / (CARD.x + 8.0)) as usize).clamp(1, 5);
        ui.set_width(columns as f32 * (CARD.x + 8.0));
        field(ui, &mut self.search, "Search by name, kind or discoverer");
        let search = self.search.to_lowercase();
        let matches = |entry: &Entry| {
            let words = format!(
                "{} {} {} {}",
                entry.name,
                entry.kind,
                entry.description,
                entry.discoverer.unwrap_or("")
            );
            search.split_whitespace().all(|word| words.to_lowercase().contains(word))
        };
        let mut found: Vec<_> =
            ENTRIES.iter().zip(&self.thumbnails).filter(|(entry, _)| matches(entry)).collect();
        found.sort_by_key(|(entry, _)| !entry.name.starts_with(search.trim()));
        let mut chosen = found
            .first()
            .filter(|_| ui.input(|input| input.key_pressed(Key::Enter)))
            .map(|(entry, _)| entry.name);
        let height = room.y.min(540.0);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .show(ui, |ui| {
                if found.is_empty() {
                    ui.label("No pattern matches.");
                }
                for row in found.chunks(columns) {
                    ui.horizontal(|ui| {
                        chosen = row
                            .iter()
                            .filter(|(entry, image)| card(ui, entry, image, palette))
                            .last()
                            .map(|(entry, _)| entry.name)
                            .or(chosen)
                    });
                }
            });
        chosen
    }
}

/// Says whether it was clicked.
fn card(ui: &mut Ui, entry: &Entry, thumbnail: &TextureHandle, palette: &Palette) -> bool {
    let (area, response) = ui.allocate_exact_size(CARD, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, entry.name));
    let (painter, visuals) = (ui.painter(), ui.visuals());
    painter.rect_filled(
        area,
        6.0,
        if response.hovered() { visuals.selection.bg_fill } else { colour(palette.dead) },
    );

    let pixels = ui.ctx().pixels_per_point();
    let scale = ((vec2(128.0, 68.0) / thumbnail.resolution_vec2()).min_elem().min(11.0) * pixels)
        .floor()
        .max(1.0)
        / pixels;
    let picture = egui::Rect::from_center_size(
        area.center_top() + vec2(0.0, 44.0),
        thumbnail.resolution_vec2() * scale,
    );
    painter.image(
        thumbnail.id(),
        picture,
        egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
        colour(palette.alive),
    );
    let caption = |rise: f32, text: String, size: f32, ink| {
        painter.text(
            area.center_bottom() - vec2(0.0, rise),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            ink,
        )
    };
    caption(32.0, entry.name.into(), 13.5, visuals.text_color());
    caption(14.0, entry.kind.to_string(), 11.0, visuals.weak_text_color());
    let discoverer = entry.discoverer.map(|who| format!("\n{who}")).unwrap_or_default();
    response.on_hover_text(format!("{}{discoverer}", entry.description)).clicked()
}
