//! The population so far.

use crate::grid::Tally;

const MAX_SAMPLES: usize = 2000;

/// The latest tally, and the populations of earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PopulationHistory {
    pub tally: Tally,
    /// Generation and population, in order.
    pub samples: Vec<[u64; 2]>,
}

impl PopulationHistory {
    /// Records a tally in place of any from this generation on.
    pub fn record(&mut self, generation: u64, tally: Tally) {
        self.samples.truncate(self.samples.partition_point(|&[earlier, _]| earlier < generation));
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
        }
        self.samples.push([generation, tally.population]);
        self.tally = tally;
    }
}
