//! The menus and buttons above the world, and the timeline and status line below it.

use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, ProgressBar, RichText, Slider, Ui};

use super::LifeUi;
use crate::session::Pace;
use crate::util::format;
use crate::window::actions::{Action, Item, MENUS, Tool};

fn bar_frame(ui: &Ui) -> Frame {
    Frame::side_top_panel(ui.style()).inner_margin(Margin::symmetric(10, 6))
}

impl LifeUi {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        Panel::top("top").frame(bar_frame(ui)).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                self.menus(ui);
                ui.separator();
                self.button(ui, Action::Library, "Patterns");
                ui.separator();
                for tool in [Tool::Pan, Tool::Draw, Tool::Erase, Tool::Select].map(Action::Use) {
                    self.button(ui, tool, tool.item().label);
                }
                ui.separator();
                self.button(ui, Action::Fit, "Fit");
                ui.separator();
                let mut setting = self.session.pace.setting();
                let slider = Slider::new(&mut setting, Pace::SETTINGS).show_value(false);
                if ui.add(slider.text(format!("Speed: {}", self.session.pace))).changed() {
                    self.session.pace.set(setting);
                }
            });
        });
    }

    fn menus(&mut self, ui: &mut Ui) {
        for menu in MENUS.iter().filter(|menu| !menu.0.is_empty()) {
            let button = Button::new(menu.0).frame_when_inactive(false);
            egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
                ui.set_min_width(230.0);
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().button_padding = egui::vec2(8.0, 2.0);
                for (index, group) in menu.1.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|item| self.menu_item(ui, item));
                }
            });
        }
    }

    fn menu_item(&mut self, ui: &mut Ui, item: &Item) {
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
                    if self.session.is_running() { "Pause" } else { "Run" },
                );
                for action in [Action::Step, Action::StepBack, Action::Reset] {
                    self.button(ui, action, action.item().label);
                }
                self.timeline(ui);
            });
            ui.horizontal(|ui| self.status(ui));
        });
    }

    fn timeline(&mut self, ui: &mut Ui) {
        if let Some(progress) = self.session.progress().filter(|&progress| progress > 0.0) {
            if ui.button("Cancel").clicked() {
                self.session.pause();
            }
            ui.add(ProgressBar::new(progress).show_percentage());
            return;
        }
        let (timeline, mut generation) = (self.session.timeline(), self.session.generation());
        ui.spacing_mut().slider_width = (ui.available_width() - 4.0).max(20.0);
        let has_a_past = timeline.start() < timeline.end();
        let range = *timeline.start()..=timeline.start().saturating_add(1).max(*timeline.end());
        let slider = Slider::new(&mut generation, range).show_value(false).smart_aim(false);
        let response = ui.add_enabled(has_a_past, slider).on_hover_text("Drag to rewind");
        if response.drag_started() {
            self.session.jump_to(generation);
        } else if response.changed() {
            self.session.rewind_to(generation);
        }
    }

    fn status(&mut self, ui: &mut Ui) {
        let simulation = self.session.simulation();
        let figure = |ui: &mut Ui, name: &str, value: u64| {
            ui.label(format!("{name} {}", format::grouped(value)));
            ui.separator();
        };
        figure(ui, "Generation", self.session.generation());
        figure(ui, "Population", self.session.population_history.tally.population);
        let catching_up = self.session.is_seeking().then_some("catching up…");
        ui.label(self.tasks.doing().or(catching_up).map_or(self.rate(), String::from));
        if let Some(at) =
            self.main.pointer.and_then(|pixel| simulation.on_grid(self.main.camera.cell_at(pixel)))
        {
            ui.separator();
            ui.label(format!("Cell {at}"));
        }
        if let Some(selection) = self.session.selection() {
            ui.separator();
            ui.label(format!("Selected {}x{}", selection.width, selection.height));
        }
        let adapter = simulation.backend().gpu().map_or("CPU", |gpu| &gpu.info.name);
        let seed = simulation.seed().map(|seed| format!("  ·  seed {seed}")).unwrap_or_default();
        let world = format!(
            "{} {}  ·  {}{seed}  ·  {adapter}",
            simulation.size(),
            simulation.edges(),
            simulation.rule()
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(world).weak()).truncate())
        });
    }
}
