//! The population so far, and when to count it.

use std::time::Duration;

use crate::Count;
use crate::grid::BigRect;

/// Once there are this many samples, they are merged in pairs.
const MAX_SAMPLES: usize = 4000;

/// Samples are kept apart by at least this share of the generations before them.
const LEAST_GAP: f64 = 1.0 / 512.0;

/// The population at one generation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PopulationCount {
    pub generation: Count,
    pub population: Count,
}

/// A point of the graph. It stands for one count, and for any later ones that were merged into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GraphPoint {
    pub generation: f64,
    /// The population at that generation.
    pub population: f64,
    /// The least and the greatest population in all those counts.
    pub least: f64,
    pub greatest: f64,
}

impl GraphPoint {
    pub fn merged_with(self, later: Self) -> Self {
        let least = self.least.min(later.least);
        let greatest = self.greatest.max(later.greatest);
        Self { least, greatest, ..self }
    }
}

/// The latest count, and the populations of earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PopulationSeries {
    /// `None` until the cells have been counted.
    pub latest: Option<PopulationCount>,
    /// The cells' bounds at the latest count.
    pub bounds: Option<BigRect>,
    /// The graph's points in order. The last is of one count alone.
    pub samples: Vec<GraphPoint>,
}

impl PopulationSeries {
    /// Records a count in place of any from this generation on.
    pub fn record(&mut self, generation: Count, population: Count, bounds: Option<BigRect>) {
        self.sample(&generation, &population);
        self.latest = Some(PopulationCount { generation, population });
        self.bounds = bounds;
    }

    /// Adds a point to the graph, in place of any from this generation on.
    pub(super) fn sample(&mut self, generation: &Count, population: &Count) {
        let generation = generation.to_f64();
        let population = population.to_f64();
        let samples = &mut self.samples;
        samples.truncate(samples.partition_point(|earlier| earlier.generation < generation));
        // The last sample stays apart only if it is far enough from the one before it.
        if let [first, .., before, last] = &mut samples[..]
            && last.generation - before.generation
                < LEAST_GAP * (last.generation - first.generation)
        {
            *before = before.merged_with(*last);
            samples.pop();
        }
        if samples.len() == MAX_SAMPLES {
            *samples = samples.chunks(2).map(|pair| pair[0].merged_with(pair[1])).collect();
        }
        samples.push(GraphPoint {
            generation,
            population,
            least: population,
            greatest: population,
        });
    }
}

/// How often a run stops for its population to be counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    #[default]
    Never,
    /// Less and less often as the world grows older.
    ByAge,
    /// At every generation, so that no peak is missed. Once that has taken its time, by age.
    EveryGeneration,
}

/// Says where a run stops for its population to be counted. Such stops slow a run down, so the time
/// spent in stepping to them is limited.
#[derive(Default)]
pub(super) struct SampleSchedule {
    pub wanted: Sampling,
    /// The time that this run has spent in slices that headed for a sample.
    sampling: Duration,
    /// The time that it has spent in all other slices.
    stepping: Duration,
}

impl SampleSchedule {
    /// Sampling may take this long in any run.
    const ALLOWANCE: Duration = Duration::from_millis(500);
    /// Sampling every generation may take this long, on top of that.
    const EVERY_GENERATION_ALLOWANCE: Duration = Duration::from_secs(1);
    /// Beyond the allowance, the other slices get this many times as long as sampling does.
    const STEPPING_SHARE: u32 = 10;
    /// There are 2 to this power samples each time the world's age doubles.
    const DOUBLING_EXPONENT: u32 = 7;
    /// Samples are no closer than a run's length over 2 to this power, rounded down to a power of two.
    const RUN_EXPONENT: u32 = 20;

    /// The generations to the next sample, in a world that is `age` generations old, during a run of
    /// `run_length` generations. `None` if no sample is wanted, or sampling has used up its time.
    pub fn next_sample(&self, age: &Count, run_length: &Count) -> Option<Count> {
        let for_every_generation = match self.wanted {
            Sampling::Never => return None,
            Sampling::ByAge => Duration::ZERO,
            Sampling::EveryGeneration => Self::EVERY_GENERATION_ALLOWANCE,
        };
        if self.sampling < for_every_generation {
            return Some(1.into());
        }
        let allowance = for_every_generation + Self::ALLOWANCE;
        if self.sampling >= allowance + self.stepping / Self::STEPPING_SHARE {
            return None;
        }
        let log2 = |count: &Count| count.0.bits().saturating_sub(1) as u32;
        let by_age = log2(age).saturating_sub(Self::DOUBLING_EXPONENT);
        let by_length = log2(run_length).saturating_sub(Self::RUN_EXPONENT);
        // Samples are taken where the age is a multiple of the gap.
        let gap = Count::power_of_two(by_age.max(by_length));
        Some(&gap - &Count(&age.0 % &gap.0))
    }

    /// Gives a new run its own allowance of time.
    pub fn restart(&mut self) {
        *self = Self { wanted: self.wanted, ..Self::default() };
    }

    pub fn add_sampling_time(&mut self, time: Duration) {
        self.sampling += time;
    }

    pub fn add_stepping_time(&mut self, time: Duration) {
        self.stepping += time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_early_samples_and_covers_its_end() {
        let mut series = PopulationSeries::default();
        (0..200_000).for_each(|generation| series.sample(&generation.into(), &1.into()));
        let generations = Vec::from_iter(series.samples.iter().map(|sample| sample.generation));
        let gaps = generations.windows(2).map(|pair| (pair[1] - pair[0]) / pair[1].max(200.0));
        assert!(gaps.fold(0.0, f64::max) <= 0.005);
        assert_eq!(generations.last(), Some(&199_999.0));
    }

    #[test]
    fn merged_samples_keep_the_least_and_the_greatest_population() {
        let mut series = PopulationSeries::default();
        for generation in 0..2_000_000u64 {
            let population = match generation {
                70_001 => 9,
                70_002 => 1,
                _ => 5,
            };
            series.sample(&generation.into(), &population.into());
        }
        let all = series.samples.into_iter().reduce(GraphPoint::merged_with).unwrap();
        assert_eq!([all.least, all.greatest], [1.0, 9.0]);
    }

    #[test]
    fn samples_thin_out_with_age_and_stop_when_they_take_too_long() {
        let mut schedule = SampleSchedule { wanted: Sampling::ByAge, ..Default::default() };
        let next =
            |schedule: &SampleSchedule, age: u64| schedule.next_sample(&age.into(), &5206.into());
        assert_eq!([0, 255, 256, 5000].map(|age| next(&schedule, age).unwrap()), [1, 1, 2, 24]);
        schedule.add_sampling_time(Duration::from_secs(1));
        assert_eq!(next(&schedule, 9), None);
        schedule.add_stepping_time(Duration::from_secs(6));
        assert_eq!(next(&schedule, 9), Some(1.into()));
    }
}
