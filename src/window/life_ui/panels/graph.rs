//! The graph of the population. It has a panel of its own, so that it hides no cell.

use egui::{Panel, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, Plot};

use crate::Count;
use crate::util::format;
use crate::window::actions::ViewOption;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::widgets::bar_frame;
use crate::window::preferences::Preferences;
use crate::window::theme::colour;
use crate::window::worker::SessionState;

/// The panel's height below the view, in points. It goes there if that leaves the view half as much again.
const HEIGHT: f32 = 190.0;
/// The share of the width that the panel takes when it is beside the view.
const WIDTH_SHARE: f32 = 0.42;
/// The room for each label along the axis of generations and the axis of population, in points.
const LABEL_WIDTH: f32 = 110.0;
const LABEL_HEIGHT: f32 = 30.0;
/// The graph spans at least so many generations.
const MIN_GENERATIONS: f64 = 10.0;

pub struct PopulationGraph<'a> {
    pub state: &'a SessionState,
    pub preferences: &'a Preferences,
}

impl PopulationGraph<'_> {
    /// Shows the panel, if it is on: below the view, or beside it in a window that is not tall.
    pub fn show(&self, ui: &mut Ui) -> Option<Intent> {
        if !self.preferences.is_on(ViewOption::Graph) {
            return None;
        }
        let room = ui.available_size();
        let panel = if room.y > 2.5 * HEIGHT {
            Panel::bottom("graph below").exact_size(HEIGHT)
        } else {
            Panel::right("graph beside").exact_size(WIDTH_SHARE * room.x)
        };
        let shown = panel.resizable(false).frame(bar_frame(ui)).show(ui, |ui| {
            let intent = ui.horizontal_wrapped(|ui| self.controls(ui)).inner;
            self.plot(ui);
            intent
        });
        shown.inner
    }

    fn controls(&self, ui: &mut Ui) -> Option<Intent> {
        ui.label("Population by generation");
        let mut intent = None;
        for (toggle, label) in [
            (ViewOption::LogGenerations, "Log generation"),
            (ViewOption::LogPopulation, "Log population"),
        ] {
            if ui.checkbox(&mut self.preferences.is_on(toggle), label).changed() {
                intent = Some(Intent::Toggle(toggle));
            }
        }
        intent
    }

    fn plot(&self, ui: &mut Ui) {
        let x = GraphAxis { is_logarithmic: self.preferences.is_on(ViewOption::LogGenerations) };
        let y = GraphAxis { is_logarithmic: self.preferences.is_on(ViewOption::LogPopulation) };
        let samples = self.state.population_series.samples.iter();
        let points: Vec<_> = samples
            .map(|sample| [x.place(sample.generation), y.place(sample.population)])
            .collect();
        let labels_in = |room: f32, each: f32| f64::from((room / each).max(3.0).floor());
        let x_labels = labels_in(ui.available_width(), LABEL_WIDTH);
        let y_labels = labels_in(ui.available_height(), LABEL_HEIGHT);
        let palette = self.preferences.palette();
        let line = Line::new("population", points).color(colour(palette.accent)).width(1.5);
        Plot::new("population")
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .include_x(x.place(self.state.generations.start().to_f64() + MIN_GENERATIONS))
            .include_y(0.0)
            .set_margin_fraction(egui::vec2(0.03, 0.08))
            .grid_color(colour(palette.lines).gamma_multiply(0.5))
            .x_grid_spacer(move |input| round_marks(input, x_labels))
            .y_grid_spacer(move |input| round_marks(input, y_labels))
            .custom_x_axes(vec![x.with_labels(AxisHints::new_x())])
            .custom_y_axes(vec![y.with_labels(AxisHints::new_y()).min_thickness(40.0)])
            .label_formatter(move |hover| {
                let (HoverPosition::NearDataPoint { position, .. }
                | HoverPosition::Elsewhere { position }) = hover;
                let generation = Count::rounded(x.value(position.x)).brief();
                let population = Count::rounded(y.value(position.y)).brief();
                Some(format!("generation {generation}\npopulation {population}"))
            })
            .show(ui, |plot| plot.line(line));
    }
}

/// How an axis turns a value into a place along it. The plot itself knows only places.
#[derive(Clone, Copy)]
struct GraphAxis {
    is_logarithmic: bool,
}

impl GraphAxis {
    /// A logarithmic axis puts 0 at the same place as 1.
    fn place(self, value: f64) -> f64 {
        if self.is_logarithmic { value.max(1.0).log10() } else { value }
    }

    fn value(self, place: f64) -> f64 {
        if self.is_logarithmic { 10f64.powf(place) } else { place }
    }

    /// Writes a value as `2,000`, or from 100,000 on as `5e5` or `1.5e6`.
    fn label(self, place: f64) -> String {
        let value = self.value(place).round();
        if value < 1e5 {
            format::grouped(value as u64)
        } else {
            format!("{value:.2e}").replace(".00e", "e").replace("0e", "e")
        }
    }

    fn with_labels(self, hints: AxisHints<'static>) -> AxisHints<'static> {
        hints.label_spacing(4.0..=8.0).formatter(move |mark, _| self.label(mark.value))
    }
}

/// Marks that cut an axis into at most `most` parts. They are at multiples of a step, which is 1, 2 or 5
/// times a power of ten.
fn round_marks(GridInput { bounds: (low, high), .. }: GridInput, most: f64) -> Vec<GridMark> {
    let least_step = ((high - low) / most).max(1.0);
    let power = 10f64.powf(least_step.log10().floor());
    let mut steps = [power, 2.0 * power, 5.0 * power].into_iter();
    let step = steps.find(|&step| step >= least_step).unwrap_or(10.0 * power);
    let first = (low.max(0.0) / step).ceil();
    (0..=most as u32)
        .map(|index| (first + f64::from(index)) * step)
        .filter(|&value| value <= high)
        .map(|value| GridMark { value, step_size: step })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_have_a_few_round_labels() {
        let labels = |is_logarithmic, high: f64| {
            let axis = GraphAxis { is_logarithmic };
            let input = GridInput { bounds: (-0.1, axis.place(high)), base_step_size: 1.0 };
            Vec::from_iter(round_marks(input, 4.0).iter().map(|mark| axis.label(mark.value)))
        };
        assert_eq!(labels(false, 5206.0), ["0", "2,000", "4,000"]);
        assert_eq!(labels(false, 1.6e6), ["0", "5e5", "1e6", "1.5e6"]);
        assert_eq!(labels(true, 3e30), ["1", "1e10", "1e20", "1e30"]);
    }
}
