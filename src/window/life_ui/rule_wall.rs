//! The wall of rules: live soups side by side, of which a click takes one's rule.

use egui::{Align, Color32, Layout, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};

use super::live_soups::{COUNT, FRAME, LiveSoups, SIDE};
use super::widgets::{Answer, card_frame, card_text, error_text};
use crate::engine::EngineSelector;
use crate::lab::search::{RuleChoice, RuleSampler, Survey};
use crate::rule::Rule;
use crate::view::palette::Palette;

const COLUMNS: usize = 5;
/// The height of the text under a picture, and the gap around the picture.
const CAPTION: f32 = 42.0;
const BORDER: f32 = 3.0;

pub struct RuleWall {
    pub chosen: Option<Rule>,
    base: Rule,
    choice: RuleChoice,
    selector: EngineSelector,
    palette: Palette,
    pub soups: LiveSoups,
    cards: Vec<(Survey, TextureHandle)>,
    failure: Option<String>,
}

impl RuleWall {
    pub fn new(rule: Rule, choice: RuleChoice, selector: EngineSelector, palette: Palette) -> Self {
        let base = RuleSampler::base_for(rule);
        let soups = LiveSoups::start(
            RuleSampler::new(base, choice, fastrand::u64(..)),
            selector.clone(),
            palette,
        );
        Self {
            chosen: None,
            base,
            choice,
            selector,
            palette,
            soups,
            cards: Vec::new(),
            failure: None,
        }
    }

    fn restart(&mut self, rule: Rule, choice: RuleChoice) {
        *self = Self::new(rule, choice, self.selector.clone(), self.palette);
    }

    fn update(&mut self, context: &egui::Context) {
        context.request_repaint_after(FRAME);
        match self.soups.take_frame() {
            Some(Ok(pictures)) => {
                for (index, (survey, image)) in pictures.into_iter().enumerate() {
                    match self.cards.get_mut(index) {
                        Some((_, texture)) => {
                            texture.set_partial([0, 0], image, TextureOptions::NEAREST)
                        }
                        None => self.cards.push((
                            survey,
                            context.load_texture("soup", image, TextureOptions::NEAREST),
                        )),
                    }
                }
            }
            Some(Err(error)) => self.failure = Some(error_text(error)),
            None => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Answer> {
        self.update(ui.ctx());
        let (gap, rows) = (ui.spacing().item_spacing, COUNT.div_ceil(COLUMNS));
        let room = (ui.ctx().content_rect().size() - vec2(60.0, 140.0))
            / vec2(COLUMNS as f32, rows as f32)
            - gap;
        let fitting = room.x.min(room.y - CAPTION).clamp(48.0, 400.0) - 2.0 * BORDER;
        // Where there is room, a cell is a whole number of pixels.
        let unit = SIDE as f32 / ui.pixels_per_point();
        let side =
            if fitting < 2.0 * unit { fitting } else { fitting - fitting % unit } + 2.0 * BORDER;
        ui.set_width(COLUMNS as f32 * (side + gap.x) - gap.x);
        let mut explored = None;
        for row in 0..rows {
            ui.horizontal(|ui| {
                for index in row * COLUMNS..(row + 1) * COLUMNS {
                    let card = self.cards.get(index);
                    let (response, rule) =
                        (show_card(ui, side, card), card.map(|(survey, _)| survey.rule));
                    if response.clicked() {
                        self.chosen = rule;
                    }
                    if response.secondary_clicked() {
                        explored = rule;
                    }
                }
            });
        }
        if let Some(text) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, text);
        }
        let is_closed = ui.horizontal(|ui| self.controls(ui)).inner;
        if let Some(rule) = explored {
            self.restart(rule, RuleChoice::Nearby);
        }
        self.chosen.map(|_| Answer::Yes).or(is_closed.then_some(Answer::Cancel))
    }

    /// Says whether it is to close.
    fn controls(&mut self, ui: &mut Ui) -> bool {
        let mut choice = self.choice;
        ui.radio_value(
            &mut choice,
            RuleChoice::Nearby,
            format!("One change from {:.24}", self.base.to_string()),
        );
        ui.radio_value(&mut choice, RuleChoice::Random, "At random");
        if ui.button("Others").clicked() || choice != self.choice {
            self.restart(self.base, choice);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close").clicked())
            .inner
    }
}

/// It is blank until its soup is there.
fn show_card(ui: &mut Ui, side: f32, card: Option<&(Survey, TextureHandle)>) -> egui::Response {
    let (area, response) = ui.allocate_exact_size(vec2(side, side + CAPTION), Sense::click());
    card_frame(ui, &response);
    let Some((survey, texture)) = card else { return response };
    let (rule, caption) = (survey.rule.to_string(), caption(survey));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &rule));
    let picture = egui::Rect::from_min_size(area.min, vec2(side, side)).shrink(BORDER);
    let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    ui.painter().image(texture.id(), picture, whole, Color32::WHITE);
    card_text(ui, area, [&rule, &caption]);
    response.on_hover_text(format!(
        "{rule}\n{caption}\nA click takes this rule. A right click shows those near it."
    ))
}

/// What a few soups have left under a rule.
fn caption(survey: &Survey) -> String {
    let speeds = Vec::from_iter(
        survey
            .ship_speeds
            .iter()
            .map(|speed| speed.replace(" orthogonal", "").replace(" oblique", "")),
    );
    match survey.longest_period {
        _ if !speeds.is_empty() => format!("ships: {}", speeds.join(", ")),
        0 => String::new(),
        1 => "still lifes".into(),
        period => format!("periods up to {period}"),
    }
}
