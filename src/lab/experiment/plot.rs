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
/// The picture's width and height, in pixels.
const PAGE: (u32, u32) = (760, 460);
/// A linear x axis reaches this share of its length past the points at each end.
const X_MARGIN: f64 = 0.02;
/// A logarithmic x axis reaches this factor past the points at each end.
const LOG_X_MARGIN: f64 = 1.2;
/// The y axis goes from 0 to this many times the highest point.
const Y_HEADROOM: f64 = 1.08;

#[derive(Clone, Copy)]
pub struct ChartPoint {
    pub x: f64,
    pub y: f64,
    /// Half the height of its error bar. It has none if this is 0.
    pub error: f64,
}

/// One line of a chart.
pub struct Series {
    /// Its name in the legend, which only a chart of several lines has.
    pub name: String,
    pub points: Vec<ChartPoint>,
}

pub struct Chart {
    pub title: String,
    pub x_label: &'static str,
    pub y_label: &'static str,
    /// Whether the x axis is logarithmic. Points at 0 are then left out.
    pub is_logarithmic: bool,
    pub series: Vec<Series>,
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
        if self.is_logarithmic {
            for series in &mut self.series {
                series.points.retain(|point| point.x > 0.0);
            }
        }
        let least = self.points().map(|point| point.x).reduce(f64::min).unwrap_or(1.0);
        let most = self.points().map(|point| point.x).reduce(f64::max).unwrap_or(1.0);
        let svg = if self.is_logarithmic {
            self.draw((least / LOG_X_MARGIN..most * LOG_X_MARGIN).log_scale())
        } else {
            let margin = if most > least { X_MARGIN * (most - least) } else { 0.5 };
            self.draw((least - margin).max(0.0)..most + margin)
        };
        files::replace(path, |out| Ok(out.write_all(svg.map_err(io::Error::other)?.as_bytes())?))
    }

    fn points(&self) -> impl Iterator<Item = &ChartPoint> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn y_range(&self) -> Range<f64> {
        let tops = self.points().map(|point| point.y + point.error);
        0.0..Y_HEADROOM * tops.filter(|&top| top > 0.0).reduce(f64::max).unwrap_or(1.0)
    }

    /// The chart as SVG, with this range and scale on the x axis.
    fn draw<X>(&self, xs: X) -> std::result::Result<String, DrawingAreaErrorKind<io::Error>>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, PAGE).into_drawing_area();
        page.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&page);
        builder
            .caption(&self.title, ("sans-serif", 20))
            .margin(14)
            .margin_right(30)
            .x_label_area_size(46)
            .y_label_area_size(74);
        let mut chart = builder.build_cartesian_2d(xs, self.y_range())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(("sans-serif", 16))
            .x_labels(8)
            .x_label_formatter(&tick_label)
            .y_label_formatter(&tick_label)
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .draw()?;
        for (Series { name, points }, &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let line = LineSeries::new(
                points.iter().map(|point| (point.x, point.y)),
                colour.filled().stroke_width(2),
            );
            let dot_radius = if points.len() <= MAX_DOTS { 2 } else { 0 };
            let drawn = chart.draw_series(line.point_size(dot_radius))?;
            drawn.label(name).legend(move |(x, y)| {
                PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2))
            });
            let uncertain = points.iter().filter(|point| point.error > 0.0);
            chart.draw_series(uncertain.map(|&ChartPoint { x, y, error }| {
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

/// A number on an axis. A small one has four significant digits, so that rounding errors do not show.
fn tick_label(value: &f64) -> String {
    let rounded = format!("{value:.3e}").parse().unwrap_or(*value);
    if rounded >= 1e7 {
        format!("{rounded:e}")
    } else if rounded >= 1000.0 {
        format::grouped(value.round() as u64)
    } else {
        rounded.to_string()
    }
}
