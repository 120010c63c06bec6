//! Line charts with error bars, as SVG.

use std::io;
use std::ops::Range;
use std::path::Path;

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use crate::Result;
use crate::util::error::refuse;
use crate::util::{files, format};

/// Okabe and Ito's colours, which colour-blind people can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
/// A series of up to this many points shows each as a dot.
const MAX_DOTS: usize = 100;

pub struct Chart {
    pub title: String,
    pub axes: [&'static str; 2],
    /// Whether the x axis is logarithmic. Points at 0 are then left out.
    pub is_logarithmic: bool,
    /// Each has a name, and points of x, y and the error in y.
    pub series: Vec<(String, Vec<[f64; 3]>)>,
}

impl Chart {
    /// Checks that the path ends in `.svg` and can be written.
    pub fn check(path: &Path) -> Result<()> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            refuse!("a plot's name ends in .svg, and {} does not", format::path(path));
        }
        files::check_writable(path)
    }

    pub fn save(mut self, path: &Path) -> Result<()> {
        for (_, points) in &mut self.series {
            points.retain(|&[x, ..]| x > 0.0 || !self.is_logarithmic);
        }
        let xs = || self.series.iter().flat_map(|(_, points)| points).map(|&[x, ..]| x);
        let least = xs().reduce(f64::min).unwrap_or(1.0);
        let most = xs().reduce(f64::max).unwrap_or(1.0);
        let margin = if most > least { 0.02 * (most - least) } else { 0.5 };
        let svg = match self.is_logarithmic {
            true => self.draw((least / 1.2..most * 1.2).log_scale()),
            false => self.draw((least - margin).max(0.0)..most + margin),
        };
        files::replace(path, |out| Ok(out.write_all(svg.map_err(io::Error::other)?.as_bytes())?))
    }

    fn y_range(&self) -> Range<f64> {
        let tops = self.series.iter().flat_map(|(_, points)| points).map(|[_, y, error]| y + error);
        0.0..1.08 * tops.filter(|&top| top > 0.0).reduce(f64::max).unwrap_or(1.0)
    }

    fn draw<X>(&self, xs: X) -> std::result::Result<String, DrawingAreaErrorKind<io::Error>>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, (760, 460)).into_drawing_area();
        page.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&page);
        builder
            .caption(&self.title, ("sans-serif", 20))
            .margin(14)
            .margin_right(30)
            .x_label_area_size(46)
            .y_label_area_size(74);
        let mut chart = builder.build_cartesian_2d(xs, self.y_range())?;
        let label = |value: &f64| match format!("{value:.3e}").parse::<f64>().unwrap_or(*value) {
            rounded if rounded >= 1e7 => format!("{rounded:e}"),
            rounded if rounded >= 1000.0 => format::grouped(value.round() as u64),
            rounded => rounded.to_string(),
        };
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(("sans-serif", 16))
            .x_labels(8)
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .draw()?;
        for ((name, points), &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let line = LineSeries::new(
                points.iter().map(|&[x, y, _]| (x, y)),
                colour.filled().stroke_width(2),
            );
            let drawn =
                chart.draw_series(line.point_size(if points.len() <= MAX_DOTS { 2 } else { 0 }))?;
            drawn.label(name).legend(move |(x, y)| {
                PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2))
            });
            let uncertain = points.iter().filter(|&&[.., error]| error > 0.0);
            chart.draw_series(uncertain.map(|&[x, y, error]| {
                ErrorBar::new_vertical(x, y - error, y, y + error, colour, 6)
            }))?;
        }
        if self.series.len() > 1 {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::UpperRight)
                .label_font(("sans-serif", 16))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        page.present()?;
        drop((chart, page));
        Ok(svg)
    }
}
