//! The gallery beside the view, and what a click on an object does.

use std::time::Duration;

use egui::{Align, ComboBox, Label, Layout, Panel, RichText, ScrollArea, Ui};

use super::LifeUi;
use super::gallery::{FILTERS, Gallery, Location};
use super::object_card::CARD;
use super::widgets::bar_frame;
use crate::Result;
use crate::grid::{BigRect, Point, Rect};
use crate::lab::search::{BackgroundSearch, Search};
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::session::Clip;
use crate::simulation::Setup;
use crate::util::format;
use crate::view::palette::Palette;
use crate::window::actions::Action;
use crate::window::worker::SessionCommand;

/// How often a running search is looked at.
const POLL: Duration = Duration::from_millis(200);
/// The cells that are shown around an object.
const SURROUNDINGS: i64 = 12;

enum GalleryAction {
    Close,
    CountAgain,
    Search(Symmetry),
    /// A soup, by its name.
    Open(String),
    /// A click on one of the gallery's kinds.
    Use(usize),
}

impl LifeUi {
    /// Shows the search of the world's rule, which starts if there is none.
    pub(super) fn show_search(&mut self) -> Result<()> {
        let rule = self.state().world.rule;
        if self.galleries.iter().any(|gallery| gallery.search.is_some() && gallery.rule == rule) {
            self.close_census();
            return Ok(());
        }
        self.start_search(rule, Symmetry::default())
    }

    pub(super) fn close_census(&mut self) {
        self.galleries.retain(|gallery| gallery.search.is_some());
    }

    fn start_search(&mut self, rule: Rule, symmetry: Symmetry) -> Result<()> {
        let search = Search::new(rule, symmetry, None)?;
        self.galleries = vec![Gallery::of_search(BackgroundSearch::start(search))];
        Ok(())
    }

    pub(super) fn gallery_panel(&mut self, ui: &mut Ui) {
        let (palette, columns) = (self.palette(), if ui.available_width() < 900.0 { 2 } else { 3 });
        let Some(gallery) = self.galleries.last_mut() else { return };
        let width = columns as f32 * (CARD.x + ui.spacing().item_spacing.x) + 24.0;
        let panel = Panel::right("gallery").frame(bar_frame(ui)).exact_size(width).resizable(false);
        let shown =
            panel.show(ui, |ui| controls(ui, gallery).or(cards(ui, gallery, columns, &palette)));
        let rule = gallery.rule;
        let state = &self.tab.worker.state;
        let now = (state.generation.clone(), state.edit_count);
        let is_stale =
            !gallery.stamps && gallery.counted_at.as_ref().is_some_and(|then| *then != now);
        match shown.inner {
            Some(GalleryAction::Close) => drop(self.galleries.pop()),
            Some(GalleryAction::CountAgain) => self.perform(ui.ctx(), Action::Census),
            Some(GalleryAction::Search(symmetry)) => {
                self.attempt(|life_ui| life_ui.start_search(rule, symmetry))
            }
            Some(GalleryAction::Open(name)) => self.load(Setup::new().pattern(name).rule(rule)),
            Some(GalleryAction::Use(_)) if is_stale => {
                self.perform(ui.ctx(), Action::Census);
                self.tell("The world has changed, and is counted again.");
            }
            Some(GalleryAction::Use(index)) => self.attempt(|life_ui| life_ui.use_kind(index)),
            None => return,
        }
        ui.ctx().request_repaint();
    }

    fn use_kind(&mut self, index: usize) -> Result<()> {
        let Some(gallery) = self.galleries.last_mut() else { return Ok(()) };
        let (rule, stamps) = (gallery.rule, gallery.stamps);
        let Some((kind, picture)) = gallery.kind(index) else { return Ok(()) };
        let (first, hull) = (picture.cycle.first(), picture.frames.bounds);
        match &mut kind.location {
            _ if stamps => {
                let clip = Clip::new(first.cells(first.bounds().unwrap_or(hull)), Some(rule));
                self.float(clip);
            }
            Location::Soup(name) => {
                let setup = Setup::new().pattern(&*name).rule(rule);
                self.load(setup);
            }
            Location::Places { middles: places, visits } => {
                let (number, radius) =
                    (*visits % places.len(), hull.width.max(hull.height) / 2 + 1);
                let object = BigRect::from(Rect::new(Point::default(), 1, 1).grown(radius))
                    .shifted(&places[number]);
                let text = format!(
                    "{} {} of {}, at {}",
                    kind.name.unwrap_or("Object"),
                    number + 1,
                    format::grouped(kind.count),
                    places[number]
                );
                *visits += 1;
                self.preferences.stop_following();
                self.tab.main.camera.fit(object.grown(SURROUNDINGS));
                self.tab.worker.send(SessionCommand::Select(object.near()));
                self.shows_welcome = false;
                self.tell(text);
            }
        }
        Ok(())
    }
}

fn controls(ui: &mut Ui, gallery: &mut Gallery) -> Option<GalleryAction> {
    let mut request = None;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            request = ui.button("Close").clicked().then_some(GalleryAction::Close);
            match &mut gallery.search {
                Some(search) if search.is_running() => {
                    ui.ctx().request_repaint_after(POLL);
                    if ui.button("Pause").clicked() {
                        search.pause();
                    }
                }
                Some(search) if ui.button("Go on").clicked() => search.resume(),
                None if ui.button("Count again").clicked() => {
                    request = Some(GalleryAction::CountAgain)
                }
                _ => {}
            }
            let title = if gallery.search.is_some() {
                format!("Soups of {}", gallery.rule)
            } else {
                "Census".into()
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(title).strong()).truncate())
            });
        })
    });
    ui.label(&gallery.summary);
    if let Some(background) = &gallery.search {
        request = ui.horizontal_wrapped(|ui| notable_soups(ui, background)).inner.or(request);
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        FILTERS.into_iter().for_each(|(label, prefix)| {
            _ = ui.selectable_value(&mut gallery.prefix, prefix, label)
        });
        if let Some(background) = &gallery.search {
            let own = background.search.symmetry;
            let list = ComboBox::from_id_salt("symmetry")
                .width(50.0)
                .selected_text(own.to_string())
                .show_ui(ui, |ui| {
                    let all = Symmetry::ALL.into_iter();
                    for symmetry in all.filter(|symmetry| symmetry.check(gallery.rule).is_ok()) {
                        if ui.selectable_label(symmetry == own, symmetry.to_string()).clicked()
                            && symmetry != own
                        {
                            request = Some(GalleryAction::Search(symmetry));
                        }
                    }
                });
            list.response.on_hover_text("The soups' symmetry. Another starts a new search.");
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.weak("A click");
        let usual = if gallery.search.is_some() { "opens its soup" } else { "goes to the next" };
        ui.radio_value(&mut gallery.stamps, false, usual);
        ui.radio_value(&mut gallery.stamps, true, "stamps it");
    });
    request
}

/// Buttons that open the longest-lived soup, and the first that grows for ever.
fn notable_soups(ui: &mut Ui, background: &BackgroundSearch) -> Option<GalleryAction> {
    let findings = background.findings();
    let longest = findings
        .longest
        .first()
        .map(|long| (format!("Longest-lived: {}", format::grouped(long.lifespan)), long.soup));
    let growing = findings.growing.soups.first().map(|&soup| ("Grows for ever".to_owned(), soup));
    let mut request = None;
    for (label, soup) in longest.into_iter().chain(growing) {
        if ui.button(label).on_hover_text("Opens that soup").clicked() {
            request = Some(GalleryAction::Open(background.search.pattern_name(soup)));
        }
    }
    request
}

fn cards(
    ui: &mut Ui,
    gallery: &mut Gallery,
    columns: usize,
    palette: &Palette,
) -> Option<GalleryAction> {
    // A card stays under the pointer while the search goes on.
    gallery.update(
        gallery.kinds.is_empty() || !ui.rect_contains_pointer(ui.available_rect_before_wrap()),
    );
    let shown = (0..gallery.kinds.len())
        .filter(|&index| gallery.kinds[index].apgcode.starts_with(gallery.prefix));
    let (shown, mut request) = (Vec::from_iter(shown), None);
    if shown.is_empty() {
        ui.weak("None found.");
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        CARD.y,
        shown.len().div_ceil(columns),
        |ui, rows| {
            for row in shown.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for &index in row {
                        let Some((kind, picture)) = gallery.kind(index) else { continue };
                        let card =
                            picture.show(ui, kind.name, kind.count, palette).on_hover_ui(|ui| {
                                ui.label(format!(
                                    "{}\n{:.200}",
                                    picture.cycle.motion(),
                                    kind.apgcode
                                ));
                                if let Location::Soup(name) = &kind.location {
                                    ui.weak(name);
                                }
                            });
                        if card.clicked() {
                            request = Some(GalleryAction::Use(index));
                        }
                    }
                });
            }
        },
    );
    request
}
