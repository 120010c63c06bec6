//! The legend in a corner of the view, for every colouring but that by state.

use egui::{Align2, Context};

use crate::view::camera::Camera;
use crate::view::palette::{Palette, blend};
use crate::view::picture::Ages;
use crate::view::render::Colouring;
use crate::window::legend::colour_scale;
use crate::window::life_ui::widgets::floating_row;

pub struct ColourLegend<'a> {
    pub colouring: Colouring,
    /// The palette, as the world's rule has it.
    pub palette: Palette,
    /// The view's camera. Ages are not kept for a view that has too many cells.
    pub camera: &'a Camera,
}

impl ColourLegend<'_> {
    /// Floats over the view, which covers `view`.
    pub fn show(&self, context: &Context, view: egui::Rect) {
        let Self { colouring, palette, camera } = *self;
        if colouring == Colouring::State {
            return;
        }
        let is_too_far = colouring.needs_ages() && !colouring.tracks_ages_in(camera);
        floating_row(context, view, "legend", Align2::LEFT_BOTTOM, |ui| match colouring {
            Colouring::State => {}
            _ if is_too_far => {
                ui.label("Zoom in to see ages and trails.");
            }
            Colouring::Age => {
                let oldest = format!("{}+ generations old", Ages::OLDEST);
                colour_scale(ui, "Newborn", &oldest, &palette.age_ramp());
            }
            Colouring::Trails => {
                let faded = format!("{} generations ago", Ages::TRAIL);
                colour_scale(ui, "Just died", &faded, &palette.trail_ramp());
            }
            Colouring::Activity => {
                let settled = blend(&[palette.dead, palette.alive], 0.4);
                colour_scale(ui, "Changing", "settled", &[palette.hot, settled]);
            }
        });
    }
}
