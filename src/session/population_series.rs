//! The population so far, and when to count it.

use std::time::Duration;

use crate::Count;
use crate::grid::BigRect;

const MAX_SAMPLES: usize = 4000;

/// Samples are kept apart by at least this share of the generations before them.
const LEAST_GAP: f64 = 1.0 / 512.0;

/// The latest count, and the populations of earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PopulationSeries {
    /// The generation and the population.
    pub latest: Option<[Count; 2]>,
    pub bounds: Option<BigRect>,
    /// Generation and population, in order, as nearly as a graph needs them.
    pub samples: Vec<[f64; 2]>,
}

impl PopulationSeries {
    /// Records a count in place of any from this generation on.
    pub fn record(&mut self, generation: Count, population: Count, bounds: Option<BigRect>) {
        self.sample(&generation, &population);
        self.latest = Some([generation, population]);
        self.bounds = bounds;
    }

    /// The same, for the graph alone.
    pub(super) fn sample(&mut self, generation: &Count, population: &Count) {
        let sample = [generation.to_f64(), population.to_f64()];
        self.samples.truncate(self.samples.partition_point(|&[earlier, _]| earlier < sample[0]));
        if let [[first, _], .., [before, _], [last, _]] = self.samples[..]
            && last - before < LEAST_GAP * (last - first)
        {
            self.samples.pop();
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
        }
        self.samples.push(sample);
    }
}

/// Says where a run stops to be counted. The steps to such stops get a fixed allowance of time, and a
/// tenth of the rest of the run's.
#[derive(Default)]
pub(super) struct Sampler {
    sampling: Duration,
    stepping: Duration,
}

impl Sampler {
    const ALLOWANCE: Duration = Duration::from_millis(500);

    /// The generations to the next sample, in a world that is so many old, unless the time is used up.
    /// There are 128 in each doubling of the age, and none closer than a millionth of `length`.
    pub fn next_sample(&self, age: &Count, length: &Count) -> Option<Count> {
        let exponent = age.0.bits().saturating_sub(8).max(length.0.bits().saturating_sub(21));
        let gap = Count::power_of_two(exponent as u32);
        (self.sampling < Self::ALLOWANCE + self.stepping / 10)
            .then(|| &gap - &Count(&age.0 % &gap.0))
    }

    pub fn spent(&mut self, time: Duration, is_sampling: bool) {
        if is_sampling {
            self.sampling += time;
        } else {
            self.stepping += time;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_early_samples_and_covers_its_end() {
        let mut history = PopulationSeries::default();
        (0..200_000).for_each(|generation| history.sample(&generation.into(), &1.into()));
        let gaps = history
            .samples
            .windows(2)
            .map(|pair| (pair[1][0] - pair[0][0]) / pair[1][0].max(200.0));
        assert!(gaps.fold(0.0, f64::max) <= 0.005);
        assert_eq!(history.samples.last(), Some(&[199_999.0, 1.0]));
    }

    #[test]
    fn samples_thin_out_with_age_and_stop_when_they_take_too_long() {
        let mut sampler = Sampler::default();
        let next = |sampler: &Sampler, age: u64| sampler.next_sample(&age.into(), &5206.into());
        assert_eq!([0, 255, 256, 5000].map(|age| next(&sampler, age).unwrap()), [1, 1, 2, 24]);
        sampler.spent(Duration::from_secs(1), true);
        assert_eq!(next(&sampler, 9), None);
        sampler.spent(Duration::from_secs(6), false);
        assert_eq!(next(&sampler, 9), Some(1.into()));
    }
}
