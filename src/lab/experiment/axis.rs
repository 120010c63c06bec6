//! An axis of a chart: its range, and the numbers that are written along it.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::util::format;

/// A logarithmic axis reaches this factor past the points at each end.
const LOG_MARGIN: f64 = 1.2;
/// The multiples of each power of ten that a logarithmic axis may show, from the most to the fewest.
const LOG_TICKS: [&[u32]; 3] = [&[1, 2, 3, 4, 5, 6, 7, 8, 9], &[1, 2, 5], &[1]];
/// A logarithmic axis with fewer of those than this is short, and gets evenly spaced numbers.
const LEAST_LOG_TICKS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisScale {
    Linear,
    /// It has no place for 0.
    Logarithmic,
}

impl AxisScale {
    pub fn can_show(self, value: f64) -> bool {
        self == Self::Linear || value > 0.0
    }

    /// An axis's title, which says so if the scale is logarithmic.
    pub fn title(self, quantity: &str) -> String {
        match self {
            Self::Linear => quantity.into(),
            Self::Logarithmic => format!("{quantity} (log scale)"),
        }
    }
}

/// It takes the place of the logarithmic axis of plotters, which shows no number at all between two
/// powers of ten.
pub struct ChartAxis {
    scale: AxisScale,
    range: Range<f64>,
}

impl ChartAxis {
    pub fn linear(range: Range<f64>) -> Self {
        Self { scale: AxisScale::Linear, range }
    }

    /// An axis around the values from `least` to `most`, which are above 0.
    pub fn logarithmic(least: f64, most: f64) -> Self {
        Self { scale: AxisScale::Logarithmic, range: least / LOG_MARGIN..most * LOG_MARGIN }
    }

    /// At most so many round numbers within its range.
    fn ticks(&self, most: usize) -> Vec<f64> {
        let evenly_spaced = || RangedCoordf64::from(self.range.clone()).key_points(most);
        if self.scale == AxisScale::Linear || most == 0 {
            return evenly_spaced();
        }
        let mut choices = LOG_TICKS.into_iter().map(|multiples| self.log_ticks(multiples));
        match choices.find(|ticks| ticks.len() <= most) {
            Some(ticks) if ticks.len() >= LEAST_LOG_TICKS => ticks,
            Some(_) => evenly_spaced(),
            None => {
                let powers = self.log_ticks(&[1]);
                let stride = powers.len().div_ceil(most);
                powers.into_iter().step_by(stride).collect()
            }
        }
    }

    /// These multiples of every power of ten, as far as they are within its range.
    fn log_ticks(&self, multiples: &[u32]) -> Vec<f64> {
        let exponent_of = |value: f64| value.min(f64::MAX).log10().floor() as i32;
        let mut ticks = Vec::new();
        for exponent in exponent_of(self.range.start)..=exponent_of(self.range.end) {
            let power = 10f64.powi(exponent);
            ticks.extend(multiples.iter().map(|&multiple| f64::from(multiple) * power));
        }
        ticks.retain(|tick| self.range.contains(tick));
        ticks
    }
}

impl Ranged for ChartAxis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    /// The pixel of a value, given the pixels of the axis's two ends.
    fn map(&self, value: &f64, ends: (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        match self.scale {
            AxisScale::Linear => RangedCoordf64::from(start..end).map(value, ends),
            // An error bar may reach down to 0, and then stops at the end of the axis.
            AxisScale::Logarithmic => {
                RangedCoordf64::from(start.ln()..end.ln()).map(&value.max(start).ln(), ends)
            }
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks(hint.max_num_points())
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

/// A number on an axis. A small one has four significant digits, so that rounding errors do not show.
pub fn tick_label(value: &f64) -> String {
    let rounded = format!("{value:.3e}").parse().unwrap_or(*value);
    if rounded >= 1e7 {
        format!("{rounded:e}")
    } else if rounded >= 1000.0 {
        format::grouped(value.round() as u64)
    } else {
        rounded.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithmic_axis_has_numbers_however_short_or_long_it_is() {
        let labels = |least, most| {
            let ticks = ChartAxis::logarithmic(least, most).ticks(8);
            Vec::from_iter(ticks.iter().map(tick_label)).join(" ")
        };
        assert_eq!(labels(16.0, 64.0), "20 30 40 50 60 70");
        assert_eq!(labels(16.0, 512.0), "20 50 100 200 500");
        assert_eq!(labels(1.0, 30_000.0), "1 10 100 1,000 10,000");
        assert_eq!(labels(1.0, 1e15), "1 100 10,000 1,000,000 1e8 1e10 1e12 1e14");
        assert_eq!(labels(140.0, 140.0), "120 130 140 150 160");
    }
}
