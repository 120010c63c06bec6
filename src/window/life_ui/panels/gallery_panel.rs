//! The gallery beside the view, and what a click on an object asks for.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Align, ComboBox, Label, Layout, Panel, RichText, ScrollArea, Ui};

use super::gallery::{FILTERS, Gallery, GallerySource, ObjectLocation};
use super::gallery_search::GallerySearch;
use super::object_card::{CARD_SIZE, ObjectPicture};
use crate::Result;
use crate::grid::{BigRect, Point, Rect, TreeCells};
use crate::lab::search::{BackgroundSearch, SearchEffort, SearchSettings, SoupSearch};
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::simulation::{Clip, Setup};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::palette::Palette;
use crate::window::actions::Action;
use crate::window::life_ui::file_action::FileAction;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::bar_frame;
use crate::window::worker::SessionState;

/// How often a running search is looked at.
const POLL: Duration = Duration::from_millis(200);
/// A window that is at least so many points wide has three columns of cards, and any other has two.
const WIDE_WINDOW: f32 = 900.0;
/// The panel's width beyond its cards, in points.
const MARGINS: f32 = 24.0;

/// The panel shows the census if there is one. A search goes on beneath it.
#[derive(Default)]
pub struct GalleryPanel {
    census: Option<Gallery>,
    search: Option<Gallery>,
}

impl GalleryPanel {
    pub fn show_census(&mut self, census: Gallery) {
        self.census = Some(census);
    }

    pub fn close_census(&mut self) {
        self.census = None;
    }

    /// Shows the search of a rule, which starts unless it is the search that is open already.
    pub fn show_search(&mut self, rule: Rule) -> Result<()> {
        if self.search.as_ref().is_some_and(|gallery| gallery.rule == rule) {
            self.close_census();
            return Ok(());
        }
        self.start_search(rule, Symmetry::default())
    }

    /// Shows a new search, in place of any census or other search.
    pub fn start_search(&mut self, rule: Rule, symmetry: Symmetry) -> Result<()> {
        let settings = SearchSettings::new(symmetry.into(), SearchEffort::Full, None)?;
        self.show_new_search(GallerySearch::start(SoupSearch::new(rule, settings)?));
        Ok(())
    }

    /// Goes on with a saved search, in place of any census or other search.
    pub fn open_search(&mut self, path: PathBuf) -> Result<()> {
        if self.search_mut().is_some_and(|search| search.is_kept_in(&path)) {
            self.close_census();
        } else {
            self.show_new_search(GallerySearch::open(path)?);
        }
        Ok(())
    }

    fn show_new_search(&mut self, search: GallerySearch) {
        *self = Self { census: None, search: Some(Gallery::of_search(search)) };
    }

    fn search_mut(&mut self) -> Option<&mut GallerySearch> {
        self.search.as_mut()?.search_mut()
    }

    pub fn save_search(&mut self, path: PathBuf) -> Result<()> {
        let Some(search) = self.search_mut() else { refuse!("the search has been closed") };
        search.save_as(path)
    }

    pub fn save_the_search_if_due(&mut self) -> Result<()> {
        self.search_mut().map_or(Ok(()), GallerySearch::save_if_due)
    }

    /// `state` is that of the world that is shown.
    pub fn show(&mut self, ui: &mut Ui, state: &SessionState, palette: &Palette) -> Vec<Intent> {
        let shown = if self.census.is_some() { &mut self.census } else { &mut self.search };
        let Some(gallery) = shown else { return Vec::new() };
        let columns = if ui.available_width() < WIDE_WINDOW { 2 } else { 3 };
        let width = columns as f32 * (CARD_SIZE.x + ui.spacing().item_spacing.x) + MARGINS;
        let panel = Panel::right("gallery").frame(bar_frame(ui)).exact_size(width).resizable(false);
        let mut intents = Vec::new();
        let mut is_closed = false;
        panel.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    is_closed = ui.button("Close").clicked();
                    intents.extend(source_button(ui, &mut gallery.source));
                    title(ui, gallery);
                });
            });
            ui.label(&gallery.summary);
            if let Some(search) = gallery.search() {
                ui.horizontal_wrapped(|ui| intents.extend(notable_soups(ui, search, gallery.rule)));
            }
            if let Some(search) = gallery.search_mut() {
                intents.extend(saving_row(ui, search));
            }
            ui.horizontal_wrapped(|ui| intents.extend(filters(ui, gallery)));
            ui.horizontal_wrapped(|ui| meaning_of_a_click(ui, gallery));
            if let Some(index) = cards(ui, gallery, columns, palette, &mut intents) {
                intents.extend(use_kind(gallery, index, state));
            }
        });
        if is_closed {
            *shown = None;
            ui.ctx().request_repaint();
        }
        intents
    }
}

/// The button that takes a census again, or that pauses and resumes a search.
fn source_button(ui: &mut Ui, source: &mut GallerySource) -> Option<Intent> {
    let GallerySource::Search { search, .. } = source else {
        return ui.button("Count again").clicked().then_some(Intent::Perform(Action::Census));
    };
    let search = &mut search.background;
    if search.is_running() {
        ui.ctx().request_repaint_after(POLL);
        if ui.button("Pause").clicked() {
            search.pause();
        }
    } else if ui.button("Go on").clicked() {
        search.resume();
    }
    None
}

/// The button that saves a search, or else the name of the file in which it is kept.
fn saving_row(ui: &mut Ui, search: &GallerySearch) -> Option<Intent> {
    let Some(path) = search.path() else {
        let button = ui.button("Save the search…");
        return button.clicked().then_some(Intent::AskForPath(FileAction::SaveSearch));
    };
    let name = format::path(path.file_name().unwrap_or_default().as_ref());
    ui.add(Label::new(RichText::new(format!("Kept in {name}")).weak()).truncate());
    None
}

/// Fills what is left of the first row.
fn title(ui: &mut Ui, gallery: &Gallery) {
    let title = match gallery.source {
        GallerySource::Census { .. } => "Census".into(),
        GallerySource::Search { .. } => format!("Soups of {}", gallery.rule),
    };
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(RichText::new(title).strong()).truncate())
    });
}

/// Opens a soup by its name, or an object by its apgcode.
fn open_by_name(name: &str, rule: Rule) -> Intent {
    Intent::Load(Setup::new().pattern(name).rule(rule).into())
}

/// Buttons that open the longest-lived soup, and the first that grows for ever.
fn notable_soups(ui: &mut Ui, background: &BackgroundSearch, rule: Rule) -> Option<Intent> {
    let findings = background.findings();
    let mut intent = None;
    let mut button = |label: &str, soup| {
        if ui.button(label).on_hover_text("Opens that soup").clicked() {
            intent = Some(open_by_name(&background.search.settings.pattern_name(soup), rule));
        }
    };
    if let Some(longest) = findings.longest.first() {
        button(&format!("Longest-lived: {}", format::grouped(longest.lifespan)), longest.soup);
    }
    if let Some(&soup) = findings.growing.soups.first() {
        button("Grows for ever", soup);
    }
    intent
}

/// The choice of a class of objects and, for a search, of the soups' symmetry.
fn filters(ui: &mut Ui, gallery: &mut Gallery) -> Option<Intent> {
    ui.spacing_mut().item_spacing.x = 2.0;
    for filter in FILTERS {
        ui.selectable_value(&mut gallery.filter, filter, filter.label);
    }
    let present = gallery.search()?.search.settings.kind.symmetry();
    let mut chosen = present;
    let list = ComboBox::from_id_salt("symmetry").width(50.0).selected_text(present.to_string());
    let list = list.show_ui(ui, |ui| {
        for symmetry in Symmetry::ALL {
            if symmetry.check(gallery.rule).is_ok() {
                ui.selectable_value(&mut chosen, symmetry, symmetry.to_string());
            }
        }
    });
    list.response.on_hover_text("The soups' symmetry. Another starts a new search.");
    (chosen != present).then_some(Intent::StartSearch(gallery.rule, chosen))
}

fn meaning_of_a_click(ui: &mut Ui, gallery: &mut Gallery) {
    ui.weak("A click");
    let usual = if gallery.search().is_some() { "opens its soup" } else { "goes to the next" };
    ui.radio_value(&mut gallery.stamps, false, usual);
    ui.radio_value(&mut gallery.stamps, true, "stamps it");
}

/// Shows the cards that pass the filter, and returns the index of the kind that was clicked. What is
/// chosen in a card's menu is added to `intents`.
fn cards(
    ui: &mut Ui,
    gallery: &mut Gallery,
    columns: usize,
    palette: &Palette,
    intents: &mut Vec<Intent>,
) -> Option<usize> {
    // A card stays under the pointer, and under its menu, while the search goes on.
    let is_pointed_at = ui.rect_contains_pointer(ui.available_rect_before_wrap())
        || egui::Popup::is_any_open(ui.ctx());
    gallery.update(gallery.kinds.is_empty() || !is_pointed_at);
    let admitted: Vec<_> = (0..gallery.kinds.len())
        .filter(|&index| gallery.filter.admits(&gallery.kinds[index]))
        .collect();
    if admitted.is_empty() {
        ui.weak("None found.");
    }
    let rows = admitted.chunks(columns);
    let mut clicked = None;
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        CARD_SIZE.y,
        rows.len(),
        |ui, visible| {
            for row in rows.take(visible.end).skip(visible.start) {
                ui.horizontal(|ui| {
                    for &index in row {
                        let card = card(ui, gallery, index, palette, intents);
                        if card.is_some_and(|card| card.clicked()) {
                            clicked = Some(index);
                        }
                    }
                });
            }
        },
    );
    clicked
}

/// Adds the card of one kind, if that can be drawn.
fn card(
    ui: &mut Ui,
    gallery: &mut Gallery,
    index: usize,
    palette: &Palette,
    intents: &mut Vec<Intent>,
) -> Option<egui::Response> {
    let rule = gallery.rule;
    let (kind, picture) = gallery.kind(index)?;
    let card = picture.show(ui, kind.name, kind.count, palette);
    card.context_menu(|ui| intents.extend(card_menu(ui, &kind.apgcode, picture, rule)));
    Some(card.on_hover_ui(|ui| {
        ui.label(format!("{}\n{:.200}", picture.cycle.motion(), kind.apgcode));
        if let ObjectLocation::InASoup(name) = &kind.location {
            ui.weak(name);
        }
        ui.weak("A right click opens it alone, copies it, or saves a GIF.");
    }))
}

fn card_menu(ui: &mut Ui, apgcode: &str, picture: &ObjectPicture, rule: Rule) -> Option<Intent> {
    let mut intent = None;
    if ui.button("Open alone").clicked() {
        intent = Some(open_by_name(apgcode, rule));
    }
    if ui.button("Copy as RLE").clicked() {
        intent = Some(Intent::Copy(first_phase(picture, rule)));
    }
    if ui.button("Save as a GIF…").clicked() {
        intent = Some(Intent::AskForPath(FileAction::Loop(picture.cycle.clone().into())));
    }
    intent
}

fn first_phase(picture: &ObjectPicture, rule: Rule) -> Clip {
    let first = picture.cycle.first();
    let cells = first.cells(first.bounds().unwrap_or(picture.frames.bounds));
    Clip::new(TreeCells::from(&cells), Some(rule))
}

/// What a click on the kind at this index asks for.
fn use_kind(gallery: &mut Gallery, index: usize, state: &SessionState) -> Vec<Intent> {
    let Gallery { rule, stamps, .. } = *gallery;
    if !stamps && gallery.is_out_of_date(state) {
        let why = "The world has changed, and is counted again.";
        return vec![Intent::Perform(Action::Census), Intent::Tell(why.into())];
    }
    let Some((kind, picture)) = gallery.kind(index) else { return Vec::new() };
    // These are the bounds of all its phases together.
    let hull = picture.frames.bounds;
    if stamps {
        return vec![Intent::Stamp(first_phase(picture, rule))];
    }
    match &mut kind.location {
        ObjectLocation::InASoup(name) => vec![open_by_name(name, rule)],
        ObjectLocation::InTheWorld { middles, visits } => {
            let next = *visits % middles.len();
            *visits += 1;
            let middle = &middles[next];
            // The object may lie any way round, so the square has room for its longer side.
            let radius = hull.width.max(hull.height) / 2 + 1;
            let square =
                BigRect::from(Rect::new(Point::default(), 1, 1).grown(radius)).shifted(middle);
            let name = kind.name.unwrap_or("Object");
            let caption =
                format!("{name} {} of {}, at {middle}", next + 1, format::grouped(kind.count));
            vec![Intent::Visit(square), Intent::Tell(caption)]
        }
    }
}
