//! Line charts with error bars, as SVG.

use std::io;
use std::path::Path;

use plotters::prelude::*;

use super::axis::{AxisScale, ChartAxis, tick_label};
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
/// A linear y axis goes from 0 to this many times the highest point.
const Y_HEADROOM: f64 = 1.08;
/// The margin around the chart, and the height that a footnote adds to it, in pixels.
const MARGIN: i32 = 14;
const FOOTNOTE_HEIGHT: i32 = 20;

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
    /// A point is left out if either scale has no place for it.
    pub x_scale: AxisScale,
    pub y_scale: AxisScale,
    pub series: Vec<Series>,
    /// A line of text under the chart.
    pub footnote: Option<String>,
}

impl Chart {
    /// Checks that the path ends in `.svg` and can be written.
    pub fn check(path: &Path) -> Result<()> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            refuse!("a plot's name ends in .svg, and {} does not", format::path(path));
        }
        files::check_writable(path)
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let svg = self.into_svg()?;
        files::replace(path, |out| Ok(out.write_all(svg.as_bytes())?))
    }

    pub fn into_svg(mut self) -> Result<String> {
        for series in &mut self.series {
            series.points.retain(|at| self.x_scale.can_show(at.x) && self.y_scale.can_show(at.y));
        }
        Ok(self.draw().map_err(io::Error::other)?)
    }

    fn points(&self) -> impl Iterator<Item = &ChartPoint> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn x_axis(&self) -> ChartAxis {
        let least = self.points().map(|point| point.x).reduce(f64::min).unwrap_or(1.0);
        let most = self.points().map(|point| point.x).reduce(f64::max).unwrap_or(1.0);
        if self.x_scale == AxisScale::Logarithmic {
            return ChartAxis::logarithmic(least, most);
        }
        let margin = if most > least { X_MARGIN * (most - least) } else { 0.5 };
        ChartAxis::linear((least - margin).max(0.0)..most + margin)
    }

    fn y_axis(&self) -> ChartAxis {
        let tops = self.points().map(|point| point.y + point.error);
        let most = tops.filter(|&top| top > 0.0).reduce(f64::max).unwrap_or(1.0);
        if self.y_scale == AxisScale::Linear {
            return ChartAxis::linear(0.0..Y_HEADROOM * most);
        }
        // An error bar that reaches almost to 0 would take up most of the axis, so it is cut short.
        let bottoms = self.points().map(|point| (point.y - point.error).max(point.y / 10.0));
        ChartAxis::logarithmic(bottoms.reduce(f64::min).unwrap_or(1.0), most)
    }

    /// The corner of the chart that has the fewest points.
    fn legend_position(&self) -> SeriesLabelPosition {
        let (x_axis, y_axis) = (self.x_axis(), self.y_axis());
        // Each axis is cut into thirds, which are numbered from its low end.
        let third = |axis: &ChartAxis, value: f64| (axis.map(&value, (0, 300)) / 100).clamp(0, 2);
        let points_in = |corner: [i32; 2]| {
            let thirds = self.points().map(|at| [third(&x_axis, at.x), third(&y_axis, at.y)]);
            thirds.filter(|&thirds| thirds == corner).count()
        };
        let corners = [
            (SeriesLabelPosition::UpperRight, [2, 2]),
            (SeriesLabelPosition::UpperLeft, [0, 2]),
            (SeriesLabelPosition::LowerRight, [2, 0]),
            (SeriesLabelPosition::LowerLeft, [0, 0]),
        ];
        let emptiest = corners.into_iter().min_by_key(|&(_, corner)| points_in(corner));
        emptiest.expect("there are corners").0
    }

    fn draw(&self) -> std::result::Result<String, DrawingAreaErrorKind<io::Error>> {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, PAGE).into_drawing_area();
        page.fill(&WHITE)?;
        let mut bottom_margin = MARGIN;
        if let Some(footnote) = &self.footnote {
            bottom_margin += FOOTNOTE_HEIGHT;
            let corner = (MARGIN, PAGE.1 as i32 - FOOTNOTE_HEIGHT);
            page.draw(&Text::new(footnote.as_str(), corner, ("sans-serif", 15)))?;
        }
        let mut builder = ChartBuilder::on(&page);
        builder
            .caption(&self.title, ("sans-serif", 20))
            .margin(MARGIN)
            .margin_bottom(bottom_margin)
            .margin_right(30)
            .x_label_area_size(46)
            .y_label_area_size(74);
        let mut chart = builder.build_cartesian_2d(self.x_axis(), self.y_axis())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(("sans-serif", 16))
            .x_labels(8)
            .x_label_formatter(&tick_label)
            .y_label_formatter(&tick_label)
            .x_desc(self.x_scale.title(self.x_label))
            .y_desc(self.y_scale.title(self.y_label))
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
                .position(self.legend_position())
                .label_font(("sans-serif", 16))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        page.present()?;
        drop((chart, page));
        Ok(svg)
    }
}
