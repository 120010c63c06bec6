//! The distribution of the balls' speeds, beside the distribution that an elastic gas tends to.

use egui_plot::{AxisHints, Bar, BarChart, Line, Plot};

use crate::Result;
use crate::balls::{Ball, BallSim, Collisions, kinetic_energy};
use crate::view::palette::Palette;
use crate::window::theme::colour;

const BINS: usize = 24;
/// The most balls that are read for the histogram, and the most whose masses shape the law's curve.
const HISTOGRAM_SAMPLE: usize = 20_000;
const LAW_SAMPLE: usize = 500;
/// A histogram of few balls is noisy, so it keeps a share of its earlier counts: enough to hold about
/// `SMOOTH_COUNT` speeds in all, but never more than `MAX_RETAINED`.
const SMOOTH_COUNT: f64 = 2000.0;
const MAX_RETAINED: f64 = 0.97;
/// The least speed that the bins span, so that they have a width when every ball is at rest.
const MIN_TOP_SPEED: f64 = 1e-6;

#[derive(Default)]
pub struct SpeedPlot {
    /// The range of speeds in one bin. It is 0 until something has been recorded.
    bin_width: f64,
    /// The balls in each bin, with what is retained of earlier counts.
    counts: [f64; BINS],
    /// The speed at each edge of a bin, and the Maxwell-Boltzmann density there. It is empty unless
    /// the collisions are elastic.
    law: Vec<[f64; 2]>,
}

impl SpeedPlot {
    pub fn is_empty(&self) -> bool {
        self.bin_width == 0.0
    }

    pub fn record(&mut self, sim: &BallSim) -> Result<()> {
        let balls = sim.first_balls(HISTOGRAM_SAMPLE)?;
        self.bin_width = sim.top_speed().max(MIN_TOP_SPEED) / BINS as f64;
        let retained = (1.0 - balls.len() as f64 / SMOOTH_COUNT).clamp(0.0, MAX_RETAINED);
        self.counts = self.counts.map(|count| count * retained);
        for ball in &balls {
            let bin = (ball.speed() / self.bin_width) as usize;
            if let Some(count) = self.counts.get_mut(bin) {
                *count += 1.0;
            }
        }

        // In two dimensions, kT is the mean energy of a ball.
        let temperature = kinetic_energy(&balls) / balls.len() as f64;
        self.law.clear();
        if sim.physics.collisions == Collisions::Elastic && temperature > 0.0 {
            let sample = &balls[..balls.len().min(LAW_SAMPLE)];
            for edge in 0..=BINS {
                let speed = edge as f64 * self.bin_width;
                self.law.push([speed, maxwell_boltzmann(sample, temperature, speed)]);
            }
        }
        Ok(())
    }

    pub fn show(&self, ui: &mut egui::Ui, theme: &Palette) {
        let title =
            if self.law.is_empty() { "Speeds" } else { "Speeds, and Maxwell-Boltzmann's law" };
        ui.label(title);
        // The bars are scaled to an area of 1, so that they can be compared with a density.
        let area = self.counts.iter().sum::<f64>().max(1.0) * self.bin_width;
        let bars = self.counts.iter().enumerate().map(|(bin, count)| {
            let middle = (bin as f64 + 0.5) * self.bin_width;
            Bar::new(middle, count / area).width(self.bin_width)
        });
        let histogram =
            BarChart::new("", bars.collect()).color(colour(theme.accent)).allow_hover(false);
        let law = Line::new("", self.law.clone()).color(colour(theme.hot)).width(1.5);
        Plot::new("speeds")
            .height(100.0)
            .show_axes([true, false])
            .show_grid(false)
            .show_x(false)
            .show_y(false)
            .custom_x_axes(vec![AxisHints::new_x().label_spacing(24.0..=30.0)])
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .show(ui, |plot| {
                plot.bar_chart(histogram);
                plot.line(law);
            });
    }
}

/// The probability density of a speed in a two-dimensional gas with these balls' masses, where
/// `temperature` is kT.
fn maxwell_boltzmann(balls: &[Ball], temperature: f64, speed: f64) -> f64 {
    let density = |ball: &Ball| {
        let energy = ball.mass() * speed * speed / 2.0;
        ball.mass() * speed / temperature * (-energy / temperature).exp()
    };
    balls.iter().map(density).sum::<f64>() / balls.len() as f64
}
