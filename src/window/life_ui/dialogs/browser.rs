//! The dialog of patterns: the built-in ones, recent files, Golly's collection, and any folder.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use egui::{Context, Key, Label, Pos2, Rect, RichText, Ui, Vec2, vec2};

use super::parts::{close_at_the_right, only_field, scrolling_past};
use super::thumbnails::Thumbnails;
use crate::pattern::library::ENTRIES;
use crate::rule::{RuleAccess, RuleFinder};
use crate::simulation::Setup;
use crate::util::format;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::pattern_name::PatternName;
use crate::window::life_ui::widgets::{blank_card, label_card, paint_texture};
use crate::window::preferences::Preferences;
use crate::window::worker::{SessionState, Waker};

// Sizes are in points.
const CARD_SIZE: Vec2 = vec2(152.0, 128.0);
/// The width of a card with the gap beside it.
const COLUMN_WIDTH: f32 = CARD_SIZE.x + 8.0;
/// A thumbnail is shrunk to fit this size. Its middle is `PICTURE_DROP` below the top of its card.
const PICTURE_SIZE: Vec2 = vec2(136.0, 74.0);
const PICTURE_DROP: f32 = 46.0;
/// The part of the window that the cards leave for the margins and the dialog's other rows.
const AROUND_THE_CARDS: Vec2 = vec2(80.0, 240.0);
const MAX_CARDS_HEIGHT: f32 = 540.0;

/// The endings of the files that are listed.
const EXTENSIONS: [&str; 14] = [
    "rle", "mc", "mcl", "lif", "life", "l", "l105", "l106", "cells", "tlife", "apg", "zip", "gz",
    "png",
];

/// A search opens no more folders once it has looked at so many entries.
const MAX_SEARCHED: usize = 5000;

/// Where the browser is looking.
#[derive(Clone, PartialEq)]
enum BrowserPlace {
    BuiltIn,
    Recent,
    Folder(PathBuf),
}

/// What a list of cards was made from.
#[derive(PartialEq)]
struct CardSource {
    place: BrowserPlace,
    /// Whether there is a search. That looks in inner folders too, and from the built-in patterns it
    /// looks in Golly's.
    is_deep: bool,
}

#[derive(Clone)]
enum CardTarget {
    Folder(PathBuf),
    Pattern(PatternName),
}

struct BrowserCard {
    target: CardTarget,
    title: String,
    /// `None` for a file, whose card shows its rule once that has been read.
    caption: Option<String>,
    /// The text that a search looks in, in lower case.
    words: String,
}

pub struct Browser {
    thumbnails: Thumbnails,
    /// Whether a file is stamped into the world that is shown, and not opened in a tab.
    stamps_files: bool,
    /// Whether a built-in pattern is stamped into the world that is shown, and not opened in a tab.
    stamps_built_in: bool,
    search: String,
    place: BrowserPlace,
    recent_files: Vec<PathBuf>,
    /// The folder of Golly's patterns, if Golly is installed.
    golly: Option<PathBuf>,
    /// Every card of `listed`, whether or not it matches the search.
    cards: Vec<BrowserCard>,
    listed: Option<CardSource>,
}

impl Browser {
    /// `state` is that of the world that is shown.
    pub fn new(
        context: &Context,
        state: &SessionState,
        preferences: &Preferences,
        rule_access: RuleAccess,
        waker: Waker,
    ) -> Self {
        // In a soup that nobody has edited, a stamped pattern would be lost at once.
        let is_an_untouched_soup = state.seed.is_some() && state.edit_count == 0;
        Self {
            thumbnails: Thumbnails::new(context.clone(), preferences.palette(), rule_access, waker),
            stamps_files: false,
            stamps_built_in: !is_an_untouched_soup,
            search: String::new(),
            place: BrowserPlace::BuiltIn,
            recent_files: preferences.recent_files.clone(),
            golly: RuleFinder::golly_patterns(),
            cards: Vec::new(),
            listed: None,
        }
    }

    /// Whether there are new thumbnails to show.
    pub fn has_updates(&self) -> bool {
        self.thumbnails.has_updates()
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Intent> {
        self.thumbnails.collect();
        let room = (ui.ctx().content_rect().size() - AROUND_THE_CARDS).max(CARD_SIZE);
        let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(3, 5);
        ui.set_width(columns as f32 * COLUMN_WIDTH);
        ui.horizontal(|ui| self.show_places(ui));
        let hint = match self.place {
            BrowserPlace::BuiltIn => "Search by name, kind or discoverer",
            _ => "Search by name",
        };
        only_field(ui, &mut self.search, hint);
        self.update_cards();

        let chosen = match self.show_cards(ui, columns, room.y.min(MAX_CARDS_HEIGHT)) {
            Some(CardTarget::Folder(folder)) => {
                self.place = BrowserPlace::Folder(folder);
                self.search.clear();
                None
            }
            Some(CardTarget::Pattern(name)) => Some(name),
            None => None,
        };
        let stamps = match self.place {
            BrowserPlace::BuiltIn => &mut self.stamps_built_in,
            _ => &mut self.stamps_files,
        };
        let last_row = ui.horizontal(|ui| {
            ui.radio_value(stamps, true, "Stamp into this world");
            ui.radio_value(stamps, false, "Open in a tab");
            close_at_the_right(ui)
        });
        match chosen {
            Some(name) if *stamps => Some(Intent::StampPattern(name)),
            Some(PatternName::File(path)) => Some(Intent::Open(path)),
            Some(PatternName::BuiltIn(name)) => {
                Some(Intent::Load(Setup::new().built_in(name).into()))
            }
            None => last_row.inner,
        }
    }

    /// The row that chooses where to look.
    fn show_places(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.place, BrowserPlace::BuiltIn, "Built in");
        ui.selectable_value(&mut self.place, BrowserPlace::Recent, "Recent");
        let folder = match &self.place {
            BrowserPlace::Folder(folder) => Some(folder.clone()),
            _ => None,
        };
        let is_in_golly = folder.as_ref().is_some_and(|folder| self.is_gollys(folder));
        if let Some(golly) = &self.golly
            && ui.selectable_label(is_in_golly, "Golly's").clicked()
        {
            self.place = BrowserPlace::Folder(golly.clone());
        }
        if ui.selectable_label(folder.is_some() && !is_in_golly, "Files").clicked() {
            self.place = BrowserPlace::Folder(self.first_folder());
        }
        if let Some(folder) = folder {
            ui.separator();
            if let Some(parent) = folder.parent()
                && ui.button("Up").clicked()
            {
                self.place = BrowserPlace::Folder(parent.into());
            }
            ui.add(Label::new(RichText::new(format::path(&folder)).weak()).truncate());
        }
    }

    fn is_gollys(&self, path: &Path) -> bool {
        self.golly.as_ref().is_some_and(|golly| path.starts_with(golly))
    }

    /// Where *Files* begins: beside the latest file that is not Golly's, or else in the current folder.
    fn first_folder(&self) -> PathBuf {
        let mut folders = self.recent_files.iter().filter_map(|file| file.parent());
        match folders.find(|folder| folder.is_dir() && !self.is_gollys(folder)) {
            Some(folder) => folder.into(),
            None => std::env::current_dir().unwrap_or_default(),
        }
    }

    /// Makes the cards again, if the place has changed or a search has begun or ended.
    fn update_cards(&mut self) {
        let wanted =
            CardSource { place: self.place.clone(), is_deep: !self.search.trim().is_empty() };
        if self.listed.as_ref() == Some(&wanted) {
            return;
        }
        self.cards = match &wanted.place {
            BrowserPlace::BuiltIn => {
                let gollys = self.golly.iter().filter(|_| wanted.is_deep);
                let gollys = gollys.flat_map(|folder| folder_cards(folder, true));
                built_in_cards()
                    .into_iter()
                    .chain(gollys.filter(BrowserCard::is_a_pattern))
                    .collect()
            }
            BrowserPlace::Recent => {
                let card = |path: &PathBuf| BrowserCard::of_file(path.clone(), Path::new(""));
                self.recent_files.iter().map(card).collect()
            }
            BrowserPlace::Folder(folder) => folder_cards(folder, wanted.is_deep),
        };
        self.listed = Some(wanted);
    }

    /// Shows the cards that have every word of the search, and returns what the user has picked.
    /// Titles that begin with the search come first, and then the other built-in patterns. Enter picks
    /// the first card.
    fn show_cards(&mut self, ui: &mut Ui, columns: usize, height: f32) -> Option<CardTarget> {
        let search = self.search.trim().to_lowercase();
        let matches =
            |card: &&BrowserCard| search.split_whitespace().all(|word| card.words.contains(word));
        let mut found: Vec<_> = self.cards.iter().filter(matches).collect();
        found.sort_by_cached_key(|card| {
            let title = card.title.to_lowercase();
            let is_built_in = matches!(card.target, CardTarget::Pattern(PatternName::BuiltIn(_)));
            Reverse((title.starts_with(&search), is_built_in, title.contains(&search)))
        });

        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let mut picked = if is_entered { found.first().copied() } else { None };
        let rows: Vec<_> = found.chunks(columns).collect();
        // Each place is scrolled on its own. Its first card tells it from the others.
        let place_id = self.cards.first().map(|card| &card.words);
        let scroll = scrolling_past(height).id_salt(place_id).auto_shrink(false);
        scroll.show_rows(ui, CARD_SIZE.y, rows.len(), |ui, visible| {
            if rows.is_empty() {
                ui.label("There is no pattern to show.");
            }
            for &row in &rows[visible] {
                ui.horizontal(|ui| {
                    for &card in row {
                        if card.show(ui, &mut self.thumbnails).clicked() {
                            picked = Some(card);
                        }
                    }
                });
            }
        });
        picked.map(|card| card.target.clone())
    }
}

impl BrowserCard {
    /// A search looks in the part of the path that is below `top`.
    fn of_file(path: PathBuf, top: &Path) -> Self {
        Self {
            title: format::path(path.file_name().unwrap_or_default().as_ref()),
            words: path.strip_prefix(top).unwrap_or(&path).to_string_lossy().to_lowercase(),
            caption: None,
            target: CardTarget::Pattern(PatternName::File(path)),
        }
    }

    fn of_folder(path: PathBuf, top: &Path) -> Self {
        let target = CardTarget::Folder(path.clone());
        Self { target, caption: Some("folder".into()), ..Self::of_file(path, top) }
    }

    fn is_a_pattern(&self) -> bool {
        matches!(self.target, CardTarget::Pattern(_))
    }

    fn show(&self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> egui::Response {
        let card = blank_card(ui, CARD_SIZE);
        let middle = card.rect.center_top() + vec2(0.0, PICTURE_DROP);
        let thumbnail = match &self.target {
            CardTarget::Pattern(name) => thumbnails.get_or_request(name),
            CardTarget::Folder(_) => {
                paint_folder(ui, middle);
                None
            }
        };
        if let Some(texture) = thumbnail.and_then(|thumbnail| thumbnail.texture.as_ref()) {
            let size = texture.resolution_vec2();
            let shrinking = (PICTURE_SIZE / size).min_elem().min(1.0);
            paint_texture(
                ui.painter(),
                texture.id(),
                Rect::from_center_size(middle, size * shrinking),
            );
        }
        let caption = self.caption.as_ref().or(thumbnail.map(|thumbnail| &thumbnail.rule));
        label_card(ui, &card, &self.title, caption.map_or("", String::as_str));
        let description =
            thumbnail.map(|thumbnail| &thumbnail.description).filter(|text| !text.is_empty());
        card.on_hover_text(description.unwrap_or(&self.title))
    }
}

fn paint_folder(ui: &Ui, middle: Pos2) {
    let body = Rect::from_center_size(middle, vec2(56.0, 38.0));
    let flap = Rect::from_min_size(body.min - vec2(0.0, 6.0), vec2(24.0, 12.0));
    let fill = ui.visuals().selection.bg_fill;
    ui.painter().rect_filled(flap, 3.0, fill);
    ui.painter().rect_filled(body, 4.0, fill);
}

fn built_in_cards() -> Vec<BrowserCard> {
    let cards = ENTRIES.iter().map(|entry| {
        let discoverer = entry.discoverer.unwrap_or("");
        let words = format!("{} {} {} {discoverer}", entry.name, entry.kind, entry.description);
        BrowserCard {
            target: CardTarget::Pattern(PatternName::BuiltIn(entry.name)),
            title: entry.name.into(),
            caption: Some(entry.kind.to_string()),
            words: words.to_lowercase(),
        }
    });
    cards.collect()
}

/// The cards of a folder's inner folders, and then those of its patterns. If `is_deep`, the inner
/// folders are listed too, the nearest first. A folder that cannot be read has no cards.
fn folder_cards(top: &Path, is_deep: bool) -> Vec<BrowserCard> {
    let mut cards = Vec::new();
    let mut folders = VecDeque::from([top.to_owned()]);
    let mut entries_seen = 0;
    while entries_seen < MAX_SEARCHED
        && let Some(folder) = folders.pop_front()
    {
        let Ok(entries) = fs::read_dir(folder) else { continue };
        for path in entries.flatten().map(|entry| entry.path()) {
            entries_seen += 1;
            if is_hidden(&path) {
                continue;
            }
            if path.is_dir() {
                if is_deep {
                    folders.push_back(path.clone());
                }
                cards.push(BrowserCard::of_folder(path, top));
            } else if has_a_pattern_ending(&path) {
                cards.push(BrowserCard::of_file(path, top));
            }
        }
    }
    cards.sort_by_cached_key(|card| (card.is_a_pattern(), card.words.clone()));
    cards
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn has_a_pattern_ending(path: &Path) -> bool {
    let Some(ending) = path.extension() else { return false };
    EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}
