//! The menus and buttons above the world, and the timeline and status line below it.

use egui::{
    Align, Button, Label, Layout, Panel, ProgressBar, RichText, ScrollArea, Sense, Slider, Ui,
};

use super::LifeUi;
use super::tasks::TaskKind;
use super::widgets::bar_frame;
use crate::Count;
use crate::session::Pace;
use crate::view::camera::Camera;
use crate::window::actions::{Action, MENUS, MenuItem, Tool};
use crate::window::theme::colour;
use crate::window::worker::{SessionCommand, WorkerActivity};

impl LifeUi {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        Panel::top("top").frame(bar_frame(ui)).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.spacing_mut().button_padding.x = 8.0;
                self.menus(ui);
                ui.separator();
                self.button(ui, Action::BrowsePatterns, "Patterns");
                ui.separator();
                for tool in
                    [Tool::Pan, Tool::Draw, Tool::Line, Tool::Rectangle, Tool::Erase, Tool::Select]
                        .map(Action::UseTool)
                {
                    self.button(ui, tool, tool.item().label);
                }
                self.pen_choice(ui);
                ui.separator();
                self.button(ui, Action::Fit, "Fit");
                ui.separator();
                let mut setting = self.state().speed;
                let text = format!("Speed: {}", Pace::describe(setting));
                let slider =
                    Slider::new(&mut setting, Pace::settings(self.state().world.is_unbounded()))
                        .show_value(false);
                if ui.add(slider.text(text)).changed() {
                    self.tab.worker.send(SessionCommand::SetSpeed(setting));
                }
            });
        });
    }

    fn menus(&mut self, ui: &mut Ui) {
        for menu in MENUS.iter().filter(|menu| !menu.name.is_empty()) {
            let button = Button::new(menu.name).frame_when_inactive(false);
            egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
                ui.set_min_width(230.0);
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().button_padding = egui::vec2(8.0, 2.0);
                let height = ui.ctx().content_rect().height() - 70.0;
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(
                    ui,
                    |ui| {
                        for (index, group) in menu.groups.iter().enumerate() {
                            if index > 0 {
                                ui.separator();
                            }
                            group.iter().for_each(|item| self.menu_item(ui, item));
                        }
                    },
                );
            });
        }
    }

    fn menu_item(&mut self, ui: &mut Ui, item: &MenuItem) {
        let button = Button::new(item.label).shortcut_text(item.shortcut(ui.ctx()));
        let button = button.selected(self.is_chosen(item.action) == Some(true));
        if ui.add_enabled(self.is_enabled(item.action), button).clicked() {
            self.perform(ui.ctx(), item.action);
        }
    }

    fn button(&mut self, ui: &mut Ui, action: Action, label: &str) {
        let chosen = self.is_chosen(action);
        let button =
            Button::new(label).selected(chosen == Some(true) || action == Action::RunOrPause);
        let button = button.frame_when_inactive(chosen != Some(false));
        let width = if action == Action::RunOrPause { 64.0 } else { 0.0 };
        let response =
            ui.add_enabled(self.is_enabled(action), button.min_size(egui::vec2(width, 0.0)));
        if response.on_hover_text(action.item().shortcut(ui.ctx())).clicked() {
            self.perform(ui.ctx(), action);
        }
    }

    pub(super) fn bottom_bar(&mut self, ui: &mut Ui) {
        Panel::bottom("bottom").frame(bar_frame(ui)).show(ui, |ui| {
            ui.horizontal(|ui| {
                self.button(
                    ui,
                    Action::RunOrPause,
                    if self.state().is_running { "Pause" } else { "Run" },
                );
                self.button(ui, Action::Step, "Step");
                self.button(ui, Action::LongStep, &format!("Step {}", self.long_step().brief()));
                for action in [Action::StepBack, Action::Reset] {
                    self.button(ui, action, action.item().label);
                }
                self.timeline(ui);
            });
            ui.horizontal(|ui| self.status_line(ui));
        });
    }

    fn timeline(&mut self, ui: &mut Ui) {
        if let Some(progress) = self.state().progress.filter(|&progress| progress > 0.0) {
            if ui.button("Cancel").clicked() {
                self.tab.worker.send(SessionCommand::Pause);
            }
            ui.add(ProgressBar::new(progress).show_percentage());
            return;
        }
        let (first, last) = self.state().generations.clone().into_inner();
        // The slider counts in `f64`, so each of its positions may stand for 2^`shift` generations.
        let shift = (&last - &first).0.bits().saturating_sub(40);
        let position_of = |generation: &Count| {
            Count(generation.saturating_sub(&first).0 >> shift).saturating_u64()
        };
        let (mut position, end) = (position_of(&self.state().generation), position_of(&last));
        ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(20.0);
        let slider = Slider::new(&mut position, 0..=end.max(1)).show_value(false).smart_aim(false);
        let response = ui.add_enabled(end > 0, slider).on_hover_text("Drag to rewind");
        let generation =
            if position == end { last } else { &first + &Count(Count::from(position).0 << shift) };
        if response.drag_started() {
            self.tab.worker.send(SessionCommand::JumpTo(generation));
        } else if response.changed() {
            self.tab.worker.send(SessionCommand::RewindTo(generation));
        }
    }

    fn status_line(&mut self, ui: &mut Ui) {
        let state = self.state();
        let number = |ui: &mut Ui, name: &str, value: Option<&Count>| {
            let label = ui.label(format!("{name} {}", value.map_or("…".into(), Count::brief)));
            if let Some(long) = value.filter(|value| value.to_u64().is_none()) {
                label.on_hover_text(long.to_string());
            }
            ui.separator();
        };
        number(ui, "Generation", Some(&state.generation));
        number(
            ui,
            "Population",
            state.population_series.latest.as_ref().map(|[_, population]| population),
        );
        let wait = self
            .wait
            .or(state.is_seeking.then_some(WorkerActivity::Rewinding).filter(|_| state.is_behind));
        match self.tasks.kind().map(TaskKind::label).or(wait.map(WorkerActivity::label)) {
            Some(label) => ui.colored_label(colour(self.palette().accent), label),
            None => ui.label(self.state().describe_rate()),
        };
        ui.separator();
        ui.label(scale(&self.tab.main.camera));
        if let Some(at) = self
            .tab
            .main
            .pointer
            .and_then(|pixel| state.world.space.cell_at(self.tab.main.cell_at(pixel)))
        {
            ui.separator();
            ui.label(format!("Cell {at}"));
        }
        if let Some(selection) = state.selection {
            ui.separator();
            ui.label(format!("Selected {}x{}", selection.width, selection.height));
        }
        let mut facts = vec![state.world.space.to_string(), state.world.rule.to_string()];
        facts.extend(state.seed.map(|seed| format!("seed {seed}")));
        facts.extend(Some(state.engine.clone()).filter(|engine| !engine.is_empty()));
        let world = facts.join("  ·  ");
        let label = Label::new(RichText::new(world).weak()).truncate().sense(Sense::click());
        let response =
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(label)).inner;
        if response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_text("Change the rule, size or edges")
            .clicked()
        {
            self.perform(ui.ctx(), Action::ChangeWorld);
        }
    }
}

/// Cells to pixels, as Golly gives it.
fn scale(camera: &Camera) -> String {
    let rounded =
        |ratio: f64| if ratio < 10.0 { (10.0 * ratio).round() / 10.0 } else { ratio.round() };
    match camera.pixels_a_cell() {
        pixels @ 1.0.. => format!("Scale 1:{}", rounded(pixels)),
        pixels @ 1e-5.. => format!("Scale {}:1", rounded(pixels.recip())),
        _ => format!("Scale 2^{}:1", camera.level()),
    }
}
