//! The chart of a sweep's summary.

use super::axis::AxisScale;
use super::plot::{Chart, ChartPoint, Series};
use super::summary::SeedGroup;
use crate::Result;
use crate::util::error::refuse;
use crate::util::format;

/// What a sweep's plot shows. That is drawn against the first density, or against the width if the
/// sweep has several sizes and one density.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SweepPlot {
    /// The share of the cells that are not dead at the end.
    #[default]
    FinalDensity,
    /// The generation at which the runs settled. Both axes are logarithmic.
    SettlingTime,
}

impl SweepPlot {
    /// Its spelling in flags.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::FinalDensity => "final-density",
            Self::SettlingTime => "settling-time",
        }
    }

    /// The chart of some groups, with a line for each rule and each size or density.
    pub(crate) fn chart(self, groups: &[SeedGroup]) -> Result<Chart> {
        let Some(first) = groups.first() else { refuse!("the summary has no rows to plot") };
        if self == Self::SettlingTime && !groups.iter().any(SeedGroup::was_waited_for) {
            refuse!("the sweep did not run its soups until stable, so it has no settling times");
        }
        let is_by_size = groups.iter().all(|group| group.density == first.density)
            && groups.iter().any(|group| group.width != first.width);
        let series = self.series(groups, is_by_size);

        let soups = format::counted(first.runs as u64, "soup");
        let title = match &series[..] {
            [only] => format!("{}: mean and standard error of {soups}", only.name),
            _ => format!("Mean and standard error of {soups}"),
        };
        let (y_label, y_scale) = match self {
            Self::FinalDensity => ("final density", AxisScale::Linear),
            Self::SettlingTime => ("settling time in generations", AxisScale::Logarithmic),
        };
        let drawn: usize = series.iter().map(|line| line.points.len()).sum();
        if drawn == 0 {
            refuse!(
                "there is no settling time to plot, since each mean is 0 or lacks a run that did \
                 not settle; allow more generations"
            );
        }
        let left_out = groups.len() - drawn;
        let footnote = (left_out > 0).then(|| {
            let points = format::counted(left_out as u64, "point");
            format!("Not shown: {points} at which a run did not settle, or the mean is 0")
        });
        Ok(Chart {
            title,
            x_label: if is_by_size { "width" } else { "first density" },
            y_label,
            x_scale: if is_by_size { AxisScale::Logarithmic } else { y_scale },
            y_scale,
            series,
            footnote,
        })
    }

    fn series(self, groups: &[SeedGroup], is_by_size: bool) -> Vec<Series> {
        let mut series: Vec<Series> = Vec::new();
        for group in groups {
            let SeedGroup { width, height, rule, density, .. } = group;
            let (name, x) = if is_by_size {
                (format!("{rule} from density {density}"), f64::from(*width))
            } else {
                (format!("{rule} on {width}x{height}"), *density)
            };
            let point = self.point(group, x);
            // The groups of one line are consecutive.
            match series.last_mut() {
                Some(line) if line.name == name => line.points.extend(point),
                _ => series.push(Series { name, points: Vec::from_iter(point) }),
            }
        }
        for line in &mut series {
            line.points.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        series
    }

    /// A group's point, if it has one that the axes can show.
    fn point(self, group: &SeedGroup, x: f64) -> Option<ChartPoint> {
        let (mean, stderr) = match self {
            Self::FinalDensity => (group.final_density_mean, group.final_density_stderr),
            Self::SettlingTime => {
                (group.stable_since_mean.filter(|&mean| mean > 0.0), group.stable_since_stderr)
            }
        };
        Some(ChartPoint { x, y: mean?, error: stderr.unwrap_or(0.0) })
    }
}
