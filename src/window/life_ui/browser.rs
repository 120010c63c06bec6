//! The dialog of patterns: the built-in ones, recent files, Golly's collection, and any folder.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use egui::{Color32, Key, Label, RichText, ScrollArea, Sense, Ui, pos2, vec2};

use super::thumbnails::{PatternName, Thumbnails};
use super::widgets::{Answer, card_frame, card_text, field};
use crate::pattern::library::ENTRIES;
use crate::rule::RuleFinder;
use crate::util::format;

const CARD: egui::Vec2 = vec2(152.0, 128.0);

const EXTENSIONS: [&str; 14] = [
    "rle", "mc", "mcl", "lif", "life", "l", "l105", "l106", "cells", "tlife", "apg", "zip", "gz",
    "png",
];

/// A search looks at up to so many entries of a folder and of those within it.
const MAX_SEARCHED: usize = 5000;

#[derive(Clone, PartialEq)]
enum Place {
    BuiltIn,
    Recent,
    Folder(PathBuf),
}

enum Target {
    Folder(PathBuf),
    Pattern(PatternName),
}

struct Card {
    target: Target,
    title: String,
    /// A file has its rule in place of this.
    caption: Option<String>,
    /// What a search looks at, in lower case.
    words: String,
}

impl Card {
    fn of_path(path: PathBuf, is_a_folder: bool, within: &Path) -> Self {
        Self {
            title: format::path(path.file_name().unwrap_or_default().as_ref()),
            words: path.strip_prefix(within).unwrap_or(&path).to_string_lossy().to_lowercase(),
            caption: is_a_folder.then(|| "folder".into()),
            target: if is_a_folder {
                Target::Folder(path)
            } else {
                Target::Pattern(PatternName::File(path))
            },
        }
    }
}

pub struct Browser {
    pub thumbnails: Thumbnails,
    /// Whether a chosen pattern is stamped into this world, and not opened in a tab.
    stamps_files: bool,
    stamps_built_in: bool,
    pub chosen: Option<PatternName>,
    search: String,
    place: Place,
    recent_files: Vec<PathBuf>,
    golly: Option<PathBuf>,
    cards: Vec<Card>,
    /// The place that the cards are of, and whether with its inner folders.
    listed: Option<(Place, bool)>,
}

impl Browser {
    pub fn new(thumbnails: Thumbnails, recent_files: Vec<PathBuf>, stamps_built_in: bool) -> Self {
        Self {
            thumbnails,
            stamps_files: false,
            stamps_built_in,
            chosen: None,
            search: String::new(),
            place: Place::BuiltIn,
            recent_files,
            golly: RuleFinder::golly_patterns(),
            cards: Vec::new(),
            listed: None,
        }
    }

    pub fn stamps(&self) -> bool {
        if self.place == Place::BuiltIn { self.stamps_built_in } else { self.stamps_files }
    }

    /// Enter chooses the first card that matches the search.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Answer> {
        self.thumbnails.collect();
        let room = (ui.ctx().content_rect().size() - vec2(80.0, 240.0)).max(CARD);
        let columns = ((room.x / (CARD.x + 8.0)) as usize).clamp(3, 5);
        ui.set_width(columns as f32 * (CARD.x + 8.0));
        ui.horizontal(|ui| self.places(ui));
        field(
            ui,
            &mut self.search,
            if self.place == Place::BuiltIn {
                "Search by name, kind or discoverer"
            } else {
                "Search by name"
            },
        );
        self.list();
        let search = self.search.trim().to_lowercase();
        let mut found = Vec::from_iter(
            self.cards
                .iter()
                .filter(|card| search.split_whitespace().all(|word| card.words.contains(word))),
        );
        found.sort_by_key(|card| !card.title.to_lowercase().starts_with(&search));
        let mut picked =
            found.first().copied().filter(|_| ui.input(|input| input.key_pressed(Key::Enter)));
        let (height, rows) = (room.y.min(540.0), Vec::from_iter(found.chunks(columns)));
        let scrolled = ScrollArea::vertical()
            .id_salt(self.cards.first().map(|card| &card.words))
            .max_height(height)
            .min_scrolled_height(height);
        scrolled.auto_shrink(false).show_rows(ui, CARD.y, rows.len(), |ui, shown| {
            if rows.is_empty() {
                ui.label("There is no pattern to show.");
            }
            for row in &rows[shown] {
                ui.horizontal(|ui| {
                    for &card in *row {
                        if show_card(ui, card, &mut self.thumbnails) {
                            picked = Some(card);
                        }
                    }
                });
            }
        });
        match picked.map(|card| &card.target) {
            Some(Target::Folder(folder)) => {
                self.place = Place::Folder(folder.clone());
                self.search.clear();
            }
            Some(Target::Pattern(name)) => self.chosen = Some(name.clone()),
            None => {}
        }
        let last_row = ui.horizontal(|ui| {
            let stamps = if self.place == Place::BuiltIn {
                &mut self.stamps_built_in
            } else {
                &mut self.stamps_files
            };
            ui.radio_value(stamps, true, "Stamp into this world");
            ui.radio_value(stamps, false, "Open in a tab");
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.button("Close").clicked()
            })
            .inner
        });
        self.chosen.as_ref().map(|_| Answer::Yes).or(last_row.inner.then_some(Answer::Cancel))
    }

    fn places(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.place, Place::BuiltIn, "Built in");
        ui.selectable_value(&mut self.place, Place::Recent, "Recent");
        let folder =
            if let Place::Folder(folder) = &self.place { Some(folder.clone()) } else { None };
        let is_gollys =
            |path: &Path| self.golly.as_ref().is_some_and(|golly| path.starts_with(golly));
        if let Some(golly) = &self.golly
            && ui.selectable_label(folder.as_deref().is_some_and(is_gollys), "Golly's").clicked()
        {
            self.place = Place::Folder(golly.clone());
        }
        if ui
            .selectable_label(folder.as_deref().is_some_and(|folder| !is_gollys(folder)), "Files")
            .clicked()
        {
            let latest = self
                .recent_files
                .iter()
                .filter_map(|file| file.parent())
                .find(|folder| folder.is_dir() && !is_gollys(folder));
            self.place = Place::Folder(
                latest.map_or_else(|| std::env::current_dir().unwrap_or_default(), PathBuf::from),
            );
        }
        if let Some(folder) = folder {
            ui.separator();
            if let Some(parent) = folder.parent()
                && ui.button("Up").clicked()
            {
                self.place = Place::Folder(parent.into());
            }
            ui.add(Label::new(RichText::new(format::path(&folder)).weak()).truncate());
        }
    }

    /// Makes the cards again, if the place has changed or a search has begun or ended.
    fn list(&mut self) {
        let wanted = (self.place.clone(), !self.search.trim().is_empty());
        if self.listed.as_ref() != Some(&wanted) {
            self.cards = match &wanted {
                (Place::BuiltIn, _) => built_in_cards(),
                (Place::Recent, _) => self
                    .recent_files
                    .iter()
                    .map(|path| Card::of_path(path.clone(), false, "".as_ref()))
                    .collect(),
                (Place::Folder(folder), is_deep) => folder_cards(folder, *is_deep),
            };
            self.listed = Some(wanted);
        }
    }
}

fn built_in_cards() -> Vec<Card> {
    let cards = ENTRIES.iter().map(|entry| Card {
        target: Target::Pattern(PatternName::BuiltIn(entry.name)),
        title: entry.name.into(),
        caption: Some(entry.kind.to_string()),
        words: format!(
            "{} {} {} {}",
            entry.name,
            entry.kind,
            entry.description,
            entry.discoverer.unwrap_or("")
        )
        .to_lowercase(),
    });
    cards.collect()
}

/// Folders come first. One that cannot be read has no cards.
fn folder_cards(top: &Path, is_deep: bool) -> Vec<Card> {
    let mut cards = Vec::new();
    let mut folders = VecDeque::from([top.to_owned()]);
    let mut left = if is_deep { MAX_SEARCHED } else { usize::MAX };
    while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let is_a_pattern = path
                .extension()
                .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
            let is_a_folder = path.is_dir();
            left = left.saturating_sub(1);
            if !is_hidden && (is_a_folder || is_a_pattern) {
                if is_deep && is_a_folder {
                    folders.push_back(path.clone());
                }
                cards.push(Card::of_path(path, is_a_folder, top));
            }
        }
    }
    cards
        .sort_by_cached_key(|card| (matches!(card.target, Target::Pattern(_)), card.words.clone()));
    cards
}

/// Says whether it was clicked.
fn show_card(ui: &mut Ui, card: &Card, thumbnails: &mut Thumbnails) -> bool {
    let (area, response) = ui.allocate_exact_size(CARD, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &card.title));
    card_frame(ui, &response);
    let (painter, visuals) = (ui.painter(), ui.visuals());
    let middle = area.center_top() + vec2(0.0, 46.0);
    let thumbnail = match &card.target {
        Target::Pattern(name) => thumbnails.get(name),
        Target::Folder(_) => {
            let body = egui::Rect::from_center_size(middle, vec2(56.0, 38.0));
            let fill = visuals.selection.bg_fill;
            painter.rect_filled(
                egui::Rect::from_min_size(body.min - vec2(0.0, 6.0), vec2(24.0, 12.0)),
                3.0,
                fill,
            );
            painter.rect_filled(body, 4.0, fill);
            None
        }
    };
    if let Some(texture) = thumbnail.and_then(|thumbnail| thumbnail.texture.as_ref()) {
        let size = texture.resolution_vec2()
            * (vec2(136.0, 74.0) / texture.resolution_vec2()).min_elem().min(1.0);
        painter.image(
            texture.id(),
            egui::Rect::from_center_size(middle, size),
            egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }
    let caption = card.caption.as_ref().or(thumbnail.map(|thumbnail| &thumbnail.rule));
    card_text(ui, area, [&card.title, caption.map_or("", String::as_str)]);
    let description =
        thumbnail.map(|thumbnail| &thumbnail.description).filter(|text| !text.is_empty());
    response.on_hover_text(description.unwrap_or(&card.title)).clicked()
}
