//! The bar above the world: the menus, the tools and the speed.

use egui::containers::menu::MenuButton;
use egui::{Button, ComboBox, Panel, Role, ScrollArea, Sense, Slider, Ui, WidgetInfo, vec2};

use super::action_button::action_button;
use crate::session::Speed;
use crate::view::palette::Colour;
use crate::window::actions::{Action, MENUS, Menu, MenuItem, Tool};
use crate::window::life_ui::action_states::ActionStates;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::bar_frame;
use crate::window::theme::colour;
use crate::window::worker::SessionCommand;

const TOOLS: [Tool; 6] =
    [Tool::Pan, Tool::Draw, Tool::Line, Tool::Rectangle, Tool::Erase, Tool::Select];
/// A menu scrolls if it would leave less of the window's height than this, in points.
const AROUND_A_MENU: f32 = 70.0;
/// The width of the speed's slider, and its width with its longest label, in points.
const SLIDER_WIDTH: f32 = 90.0;
const SPEED_WIDTH: f32 = 240.0;

pub struct TopBar<'a> {
    pub states: ActionStates<'a>,
    /// The state that is drawn.
    pub pen: u8,
}

impl TopBar<'_> {
    pub fn show(&self, ui: &mut Ui) -> Vec<Intent> {
        let panel = Panel::top("top").frame(bar_frame(ui));
        panel.show(ui, |ui| ui.horizontal_wrapped(|ui| self.contents(ui)).inner).inner
    }

    fn contents(&self, ui: &mut Ui) -> Vec<Intent> {
        let mut intents = Vec::new();
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 7.0;
        for menu in &MENUS {
            let button = MenuButton::from_button(Button::new(menu.name).frame_when_inactive(false));
            button.ui(ui, |ui| intents.extend(self.menu(ui, menu)));
        }
        ui.separator();
        intents.extend(action_button(ui, &self.states, Action::BrowsePatterns, "Patterns"));
        ui.separator();
        for action in TOOLS.map(Action::UseTool) {
            intents.extend(action_button(ui, &self.states, action, action.item().label));
        }
        // With two states there is nothing to choose.
        if self.states.state.world.rule.states() > 2 {
            intents.extend(self.pen_choice(ui));
        }
        ui.separator();
        intents.extend(action_button(ui, &self.states, Action::Fit, "Fit"));
        ui.separator();
        intents.extend(self.speed_slider(ui));
        intents
    }

    /// Shows the items of a menu that is open.
    fn menu(&self, ui: &mut Ui, menu: &Menu) -> Vec<Intent> {
        ui.set_min_width(230.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().button_padding = vec2(8.0, 2.0);
        let height = ui.ctx().content_rect().height() - AROUND_A_MENU;
        let mut intents = Vec::new();
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            for (index, &group) in menu.groups.iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for item in group.iter().filter(|item| item.is_in_the_menu) {
                    intents.extend(self.menu_item(ui, item));
                }
            }
        });
        intents
    }

    fn menu_item(&self, ui: &mut Ui, item: &MenuItem) -> Option<Intent> {
        let button = Button::new(item.label)
            .shortcut_text(item.shortcut(ui.ctx()))
            .selected(self.states.is_chosen(item.action) == Some(true));
        let is_clicked = ui.add_enabled(self.states.is_enabled(item.action), button).clicked();
        is_clicked.then_some(Intent::Perform(item.action))
    }

    /// The choice of the state to draw.
    fn pen_choice(&self, ui: &mut Ui) -> Option<Intent> {
        let rule = self.states.state.world.rule;
        // The list of colours begins with that of state 1.
        let colours = self.states.preferences.palette().for_rule(rule).state_colours();
        let colour_of = |state: u8| colours.get(usize::from(state - 1)).copied();
        swatch(ui, colour_of(self.pen));
        let is_picking = self.states.tool == Tool::Pick;
        let label = if is_picking { "Click a cell".into() } else { rule.state_label(self.pen) };
        let last_state = (rule.states() - 1) as u8;
        let mut chosen = None;
        let list = ComboBox::from_id_salt("pen").height(400.0).selected_text(label);
        let list = list.show_ui(ui, |ui| {
            if ui.selectable_label(is_picking, "Pick from a cell (F3)").clicked() {
                chosen = Some(Intent::Perform(Action::UseTool(Tool::Pick)));
            }
            for state in 1..=last_state {
                ui.horizontal(|ui| {
                    swatch(ui, colour_of(state));
                    if ui.selectable_label(state == self.pen, rule.state_label(state)).clicked() {
                        chosen = Some(Intent::DrawState(state));
                    }
                });
            }
        });
        list.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "State to draw"));
        chosen
    }

    fn speed_slider(&self, ui: &mut Ui) -> Option<Intent> {
        let state = self.states.state;
        if ui.available_size_before_wrap().x < SPEED_WIDTH {
            ui.end_row();
        }
        ui.spacing_mut().slider_width = SLIDER_WIDTH;
        let mut speed = state.speed.clone();
        let label = format!("Speed: {speed}");
        let slider = Slider::new(&mut speed.setting, Speed::settings(state.world.is_unbounded()));
        let is_changed = ui.add(slider.show_value(false).text(label)).changed();
        is_changed.then_some(Intent::Send(SessionCommand::SetSpeed(speed)))
    }
}

/// A small square of a state's colour, if the state has one.
fn swatch(ui: &mut Ui, fill: Option<Colour>) {
    if let Some(fill) = fill {
        let (area, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
        ui.painter().rect_filled(area, 3.0, colour(fill));
    }
}
