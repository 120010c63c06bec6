//! The wall of rules: live soups side by side, each under another rule. A click opens a soup.

use egui::{Response, TextureHandle, TextureOptions, Ui, Vec2, vec2};

use super::live_soups::{FRAME_TIME, LiveSoups, SOUP_COUNT, SoupPicture, WORLD_SIDE, world_of};
use super::parts::close_at_the_right;
use crate::engine::EngineSelector;
use crate::lab::search::{RuleChoice, RuleSampler, Survey};
use crate::rule::Rule;
use crate::view::palette::Palette;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::{blank_card, error_text, label_card, paint_texture};

const COLUMNS: usize = 5;
const ROWS: usize = SOUP_COUNT.div_ceil(COLUMNS);
// Sizes are in points.
/// The height of the text under a picture.
const CAPTION_HEIGHT: f32 = 42.0;
/// The gap between a picture and the edge of its card.
const BORDER: f32 = 3.0;
const MIN_CARD_WIDTH: f32 = 48.0;
const MAX_CARD_WIDTH: f32 = 400.0;
/// The width of the row of controls below the cards.
const CONTROLS_WIDTH: f32 = 480.0;
/// The part of the window that the cards leave for the margins, the title and the controls.
const AROUND_THE_CARDS: Vec2 = vec2(60.0, 140.0);

pub struct RuleWall {
    /// The rule that the others are made from.
    base: Rule,
    choice: RuleChoice,
    selector: EngineSelector,
    palette: Palette,
    soups: LiveSoups,
    /// A card for each soup that has begun. They come one by one.
    cards: Vec<SoupCard>,
    /// Why the soups have stopped, if they have.
    failure: Option<String>,
}

struct SoupCard {
    survey: Survey,
    /// The name of the soup that is shown now.
    soup: String,
    texture: TextureHandle,
}

impl RuleWall {
    pub fn new(rule: Rule, choice: RuleChoice, selector: EngineSelector, palette: Palette) -> Self {
        let base = RuleSampler::base_for(rule);
        let sampler = RuleSampler::new(base, choice, fastrand::u64(..));
        let soups = LiveSoups::start(sampler, selector.clone(), palette);
        Self { base, choice, selector, palette, soups, cards: Vec::new(), failure: None }
    }

    /// Waits until the soups are off their device.
    pub fn stop(self) {
        self.soups.stop();
    }

    fn restart(&mut self, rule: Rule, choice: RuleChoice) {
        *self = Self::new(rule, choice, self.selector.clone(), self.palette);
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Intent> {
        self.update_cards(ui.ctx());
        let width = card_width(ui);
        let gap = ui.spacing().item_spacing.x;
        ui.set_width((COLUMNS as f32 * (width + gap) - gap).max(CONTROLS_WIDTH));
        let mut chosen = None;
        let mut to_explore = None;
        for row in 0..ROWS {
            ui.horizontal(|ui| {
                for index in row * COLUMNS..(row + 1) * COLUMNS {
                    let response = blank_card(ui, vec2(width, width + CAPTION_HEIGHT));
                    let Some(card) = self.cards.get(index) else { continue };
                    let response = card.paint(ui, response);
                    if response.clicked() {
                        chosen = Some(Intent::Load(world_of(&card.soup, card.survey.rule).into()));
                    }
                    if response.secondary_clicked() {
                        to_explore = Some(card.survey.rule);
                    }
                }
            });
        }
        if let Some(text) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, text);
        }
        let closed = ui.horizontal(|ui| self.show_controls(ui)).inner;
        if let Some(rule) = to_explore {
            self.restart(rule, RuleChoice::Nearby);
        }
        chosen.or(closed)
    }

    /// Takes the soups' next pictures, if they are ready.
    fn update_cards(&mut self, context: &egui::Context) {
        context.request_repaint_after(FRAME_TIME);
        let pictures = match self.soups.take_frame() {
            Some(Ok(pictures)) => pictures,
            Some(Err(error)) => {
                self.failure = Some(error_text(error));
                return;
            }
            None => return,
        };
        for (index, SoupPicture { survey, soup, image }) in pictures.into_iter().enumerate() {
            if let Some(card) = self.cards.get_mut(index) {
                card.soup = soup;
                card.texture.set_partial([0, 0], image, TextureOptions::NEAREST);
            } else {
                let texture = context.load_texture("soup", image, TextureOptions::NEAREST);
                self.cards.push(SoupCard { survey, soup, texture });
            }
        }
    }

    fn show_controls(&mut self, ui: &mut Ui) -> Option<Intent> {
        let mut choice = self.choice;
        let nearby = format!("One change from {:.24}", self.base.to_string());
        ui.radio_value(&mut choice, RuleChoice::Nearby, nearby);
        ui.radio_value(&mut choice, RuleChoice::Random, "At random");
        if ui.button("Others").clicked() || choice != self.choice {
            self.restart(self.base, choice);
        }
        close_at_the_right(ui)
    }
}

/// The width at which all the cards fit in the window.
fn card_width(ui: &Ui) -> f32 {
    let wall = ui.ctx().content_rect().size() - AROUND_THE_CARDS;
    let room = wall / vec2(COLUMNS as f32, ROWS as f32) - ui.spacing().item_spacing;
    let fitting = room.x.min(room.y - CAPTION_HEIGHT).clamp(MIN_CARD_WIDTH, MAX_CARD_WIDTH);
    let mut picture = fitting - 2.0 * BORDER;
    // If a cell can have two pixels or more, it has a whole number of them.
    let at_one_pixel_a_cell = WORLD_SIDE as f32 / ui.pixels_per_point();
    if picture >= 2.0 * at_one_pixel_a_cell {
        picture -= picture % at_one_pixel_a_cell;
    }
    picture + 2.0 * BORDER
}

impl SoupCard {
    /// Puts the picture and the text on a blank card.
    fn paint(&self, ui: &Ui, card: Response) -> Response {
        let square = egui::Rect::from_min_size(card.rect.min, Vec2::splat(card.rect.width()));
        paint_texture(ui.painter(), self.texture.id(), square.shrink(BORDER));
        let rule = self.survey.rule.to_string();
        let caption = self.caption();
        label_card(ui, &card, &rule, &caption);
        card.on_hover_text(format!(
            "{rule}\n{caption}\nA click opens this soup in a tab. A right click shows the rules near it."
        ))
    }

    /// The most interesting things that the trial soups have left: ships, or else oscillators.
    fn caption(&self) -> String {
        let Survey { ship_speeds, longest_period, .. } = &self.survey;
        if !ship_speeds.is_empty() {
            let shortened =
                |speed: &String| speed.replace(" orthogonal", "").replace(" oblique", "");
            let speeds: Vec<_> = ship_speeds.iter().map(shortened).collect();
            return format!("ships: {}", speeds.join(", "));
        }
        match longest_period {
            0 => String::new(),
            1 => "still lifes".into(),
            period => format!("periods up to {period}"),
        }
    }
}
