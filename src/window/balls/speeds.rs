//! The distribution of the balls' speeds, beside the one that an elastic gas tends to.

use egui_plot::{AxisHints, Bar, BarChart, Line, Plot};

use crate::Result;
use crate::balls::{Ball, BallSim, Collisions, kinetic_energy};
use crate::view::palette::Palette;
use crate::window::theme::colour;

const BINS: usize = 24;
/// The most balls that are measured at once.
const SAMPLE: usize = 20_000;
/// With few balls, the histogram keeps up to this share of its earlier counts, to smooth it.
const MAX_RETAINED: f64 = 0.97;

#[derive(Default)]
pub struct Speeds {
    bin_width: f64,
    /// The balls in each bin.
    counts: [f64; BINS],
    /// Maxwell and Boltzmann's density for these masses, at the bins' edges.
    law: Vec<[f64; 2]>,
}

impl Speeds {
    pub fn is_empty(&self) -> bool {
        self.bin_width == 0.0
    }

    pub fn record(&mut self, sim: &BallSim) -> Result<()> {
        let balls = sim.first_balls(SAMPLE)?;
        self.bin_width = sim.top_speed().max(1e-6) / BINS as f64;
        let retained = (1.0 - balls.len() as f64 / 2000.0).clamp(0.0, MAX_RETAINED);
        self.counts = self.counts.map(|count| count * retained);
        for ball in &balls {
            if let Some(count) = self.counts.get_mut((ball.speed() / self.bin_width) as usize) {
                *count += 1.0;
            }
        }
        // In a plane, kT is the mean energy of a ball.
        let temperature = kinetic_energy(&balls) / balls.len() as f64;
        let few_balls = &balls[..balls.len().min(500)];
        let law = |speed: f64| {
            let density = |ball: &Ball| {
                ball.mass() * speed / temperature
                    * (-ball.mass() * speed * speed / (2.0 * temperature)).exp()
            };
            [speed, few_balls.iter().map(density).sum::<f64>() / few_balls.len() as f64]
        };
        let is_thermal = sim.physics.collisions == Collisions::Elastic && temperature > 0.0;
        self.law = (0..=BINS)
            .filter(|_| is_thermal)
            .map(|edge| law(edge as f64 * self.bin_width))
            .collect();
        Ok(())
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        ui.label(if self.law.is_empty() {
            "Speeds"
        } else {
            "Speeds, and Maxwell-Boltzmann's law"
        });
        let area = self.counts.iter().sum::<f64>().max(1.0) * self.bin_width;
        let bar = |(bin, count): (i32, f64)| {
            Bar::new((f64::from(bin) + 0.5) * self.bin_width, count / area).width(self.bin_width)
        };
        let plot = Plot::new("speeds")
            .height(100.0)
            .show_axes([true, false])
            .show_grid(false)
            .show_x(false)
            .show_y(false);
        let plot = plot.custom_x_axes(vec![AxisHints::new_x().label_spacing(24.0..=30.0)]);
        plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(
            ui,
            |plot| {
                plot.bar_chart(
                    BarChart::new("", (0..).zip(self.counts).map(bar).collect())
                        .color(colour(Palette::LIGHT.accent))
                        .allow_hover(false),
                );
                plot.line(
                    Line::new("", self.law.clone()).color(colour(Palette::LIGHT.hot)).width(1.5),
                );
            },
        );
    }
}
