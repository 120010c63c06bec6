//! The graph of the population. It has a panel of its own, so that it hides no cell.

use egui::{Panel, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, Line, Plot};

use super::LifeUi;
use super::widgets::bar_frame;
use crate::Count;
use crate::util::format;
use crate::window::actions::Toggle;
use crate::window::theme::colour;

const HEIGHT: f32 = 190.0;

/// How an axis places its numbers.
#[derive(Clone, Copy)]
struct Axis {
    is_logarithmic: bool,
}

impl Axis {
    /// A logarithmic axis has 0 where it has 1.
    fn place(self, value: f64) -> f64 {
        if self.is_logarithmic { value.max(1.0).log10() } else { value }
    }

    fn value(self, place: f64) -> f64 {
        if self.is_logarithmic { 10f64.powf(place) } else { place }
    }

    fn label(self, place: f64) -> String {
        match self.value(place).round() {
            value @ ..1e5 => format::grouped(value as u64),
            value => format!("{value:.2e}").replace(".00e", "e").replace("0e", "e"),
        }
    }

    /// At most so many marks, at whole multiples of 1, 2 or 5 times a power of ten.
    fn marks(GridInput { bounds: (low, high), .. }: GridInput, most: f64) -> Vec<GridMark> {
        let least = ((high - low) / most).max(1.0);
        let unit = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|factor| factor * unit)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * unit);
        let values =
            (0..=most as u32).map(|index| ((low.max(0.0) / step).ceil() + f64::from(index)) * step);
        values
            .filter(|&value| value <= high)
            .map(|value| GridMark { value, step_size: step })
            .collect()
    }

    fn hints(self, hints: AxisHints<'static>) -> AxisHints<'static> {
        hints.label_spacing(4.0..=8.0).formatter(move |mark, _| self.label(mark.value))
    }
}

impl LifeUi {
    /// It lies below the view, or beside it in a window that is not tall.
    pub(super) fn graph_panel(&mut self, ui: &mut Ui) {
        if self.is_shown(Toggle::Graph) {
            let panel = match ui.available_size() {
                room if room.y > 2.5 * HEIGHT => Panel::bottom("graph below").exact_size(HEIGHT),
                room => Panel::right("graph beside").exact_size(0.42 * room.x),
            };
            panel.resizable(false).frame(bar_frame(ui)).show(ui, |ui| self.graph(ui));
        }
    }

    fn graph(&mut self, ui: &mut Ui) {
        let toggles =
            [(Toggle::LogGenerations, "Log generation"), (Toggle::LogPopulation, "Log population")];
        ui.horizontal_wrapped(|ui| {
            ui.label("Population by generation");
            for (toggle, name) in toggles {
                if ui.checkbox(&mut self.is_shown(toggle), name).changed() {
                    self.toggle(toggle);
                }
            }
        });
        let [x, y] = toggles.map(|(toggle, _)| Axis { is_logarithmic: self.is_shown(toggle) });
        let samples = self.state().population_series.samples.iter();
        let points = Vec::from_iter(
            samples.map(|&[generation, population]| [x.place(generation), y.place(population)]),
        );
        let [across, down] = [ui.available_width() / 110.0, ui.available_height() / 30.0]
            .map(|marks| f64::from(marks.max(3.0).floor()));
        let palette = self.palette();
        Plot::new("population")
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .include_x(x.place(self.state().generations.start().to_f64() + 10.0))
            .include_y(0.0)
            .set_margin_fraction(egui::vec2(0.03, 0.08))
            .grid_color(colour(palette.lines).gamma_multiply(0.5))
            .x_grid_spacer(move |input| Axis::marks(input, across))
            .y_grid_spacer(move |input| Axis::marks(input, down))
            .custom_x_axes(vec![x.hints(AxisHints::new_x())])
            .custom_y_axes(vec![y.hints(AxisHints::new_y()).min_thickness(40.0)])
            .label_formatter(move |hover| {
                let (egui_plot::HoverPosition::NearDataPoint { position, .. }
                | egui_plot::HoverPosition::Elsewhere { position }) = hover;
                let [generation, population] = [x.value(position.x), y.value(position.y)]
                    .map(|value| Count::rounded(value).brief());
                Some(format!("generation {generation}\npopulation {population}"))
            })
            .show(ui, |plot| {
                plot.line(Line::new("population", points).color(colour(palette.accent)).width(1.5))
            });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_have_a_few_round_labels() {
        let labels = |is_logarithmic, high: f64| {
            let axis = Axis { is_logarithmic };
            let marks = Axis::marks(
                GridInput { bounds: (-0.1, axis.place(high)), base_step_size: 1.0 },
                4.0,
            );
            Vec::from_iter(marks.iter().map(|mark| axis.label(mark.value)))
        };
        assert_eq!(labels(false, 5206.0), ["0", "2,000", "4,000"]);
        assert_eq!(labels(false, 1.6e6), ["0", "5e5", "1e6", "1.5e6"]);
        assert_eq!(labels(true, 3e30), ["1", "1e10", "1e20", "1e30"]);
    }
}
