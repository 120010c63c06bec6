//! The controls' colours and spacing, taken from the world's palette.

use egui::{Color32, CornerRadius, Stroke, Ui, Visuals, vec2};

use crate::view::palette::{Colour, Palette};

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Styles the controls in the colours of a palette, for this frame and for all popups.
pub fn apply(ui: &mut Ui, palette: &Palette) {
    // Backgrounds lie between the colour of a dead cell, at 0, and that of the grid's lines, at 1.
    let tone = |share: f32| colour(palette.dead).lerp_to_gamma(colour(palette.lines), share);
    let text = colour(palette.alive).lerp_to_gamma(colour(palette.dead), 0.14);
    let mut visuals = if palette.is_light() { Visuals::light() } else { Visuals::dark() };
    visuals.panel_fill = tone(0.16);
    visuals.window_fill = tone(0.16);
    visuals.extreme_bg_color = colour(palette.dead);
    visuals.window_stroke = Stroke::new(1.0, tone(0.55));
    visuals.selection.bg_fill = colour(palette.dead).lerp_to_gamma(colour(palette.accent), 0.4);
    visuals.selection.stroke.color = colour(palette.alive);
    visuals.error_fg_color = colour(palette.hot);
    visuals.slider_trailing_fill = true;
    // A blinking cursor would keep a paused window busy.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = tone(0.45);
    for (widget, share) in [
        (&mut widgets.noninteractive, 0.16),
        (&mut widgets.inactive, 0.42),
        (&mut widgets.hovered, 0.65),
        (&mut widgets.open, 0.55),
    ] {
        widget.bg_fill = tone(share);
        widget.weak_bg_fill = tone(share);
        widget.fg_stroke.color = text;
        widget.corner_radius = CornerRadius::same(5);
    }

    let mut style = egui::Style { visuals, animation_time: 0.0, ..Default::default() };
    style.spacing.button_padding = vec2(10.0, 4.0);
    style.spacing.item_spacing = vec2(8.0, 6.0);
    style.interaction.selectable_labels = false;
    ui.ctx().all_styles_mut(|own| *own = style.clone());
    ui.ctx().options_mut(|options| options.zoom_with_keyboard = false);
    ui.set_style(style);
}
