//! The population so far.

use crate::Count;
use crate::grid::BigRect;

const MAX_SAMPLES: usize = 2000;

/// The latest count, and the populations of earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PopulationHistory {
    /// The generation and the population.
    pub latest: Option<[Count; 2]>,
    pub bounds: Option<BigRect>,
    /// Generation and population, in order, as nearly as a graph needs them.
    pub samples: Vec<[f64; 2]>,
}

impl PopulationHistory {
    /// Records a count in place of any from this generation on.
    pub fn record(&mut self, generation: Count, population: Count, bounds: Option<BigRect>) {
        let sample = [generation.to_f64(), population.to_f64()];
        self.samples.truncate(self.samples.partition_point(|&[earlier, _]| earlier < sample[0]));
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
        }
        self.samples.push(sample);
        (self.latest, self.bounds) = (Some([generation, population]), bounds);
    }
}
