//! A pattern's population after each pass of the small plane, and what that suggests about its
//! future.

use super::period::population::has_period;
use crate::engine::plane::SmallPlane;

/// The populations are taken to repeat once a period has held twice over, and for at least so many
/// passes.
const LEAST_REPEATING_PASSES: usize = 16;
/// Growth counts as linear only after so many passes.
const LEAST_GROWING_PASSES: usize = 512;
/// A puffer or two may gain so many cells in a generation.
const MAX_SLOW_GAIN: u64 = 2;

/// How the population of a pattern that grows linearly rises.
#[derive(Clone, Copy)]
pub struct LinearTrend {
    /// In generations. It is a whole number of passes.
    pub period: u64,
    /// The cells that the pattern gained in the last period, and will in each that follows.
    pub gain: u64,
}

pub struct PopulationLog {
    /// At the start, and after each pass. It is never empty.
    populations: Vec<u64>,
}

impl PopulationLog {
    pub fn new() -> Self {
        Self { populations: vec![0] }
    }

    /// Forgets the last pattern, and starts on one with this population.
    pub fn restart(&mut self, population: u64) {
        self.populations.clear();
        self.populations.push(population);
    }

    /// Records the population after one more pass.
    pub fn record(&mut self, population: u64) {
        self.populations.push(population);
    }

    pub fn passes(&self) -> usize {
        self.populations.len() - 1
    }

    pub fn generation(&self) -> u64 {
        self.passes() as u64 * SmallPlane::PASS
    }

    pub fn latest(&self) -> u64 {
        self.populations[self.passes()]
    }

    /// Whether the latest populations repeat, with any period.
    pub fn repeats(&self) -> bool {
        let count = self.populations.len();
        (1..=count / 3).any(|period| {
            let stretch = (2 * period).max(LEAST_REPEATING_PASSES);
            has_period(period, count.saturating_sub(stretch)..count, |pass| self.populations[pass])
        })
    }

    /// The shortest period in which the pattern has gained cells, and as many as in the period
    /// before, for all the later half of the run. The gain may differ from one pass to the next,
    /// since what the pattern makes may oscillate.
    pub fn linear_trend(&self) -> Option<LinearTrend> {
        let count = self.populations.len();
        if count < LEAST_GROWING_PASSES {
            return None;
        }
        (1..=count / 4).find_map(|period| {
            let gain = |pass: usize| self.gain(pass - period, pass);
            let mut later_half = count / 2..count;
            // The latest gain goes first, since it rules out a flat population at once.
            let is_linear = gain(count - 1) > 0
                && has_period(period, later_half.clone(), gain)
                && later_half.all(|pass| gain(pass) > 0);
            is_linear.then(|| LinearTrend {
                period: period as u64 * SmallPlane::PASS,
                gain: gain(count - 1),
            })
        })
    }

    /// Whether the population has risen as a puffer's does: slowly, and by about as much in each of
    /// the last three sixths of the run. This does not need the puffer's exact period, which takes
    /// long to show if ships of other periods fly with it.
    pub fn grows_slowly_and_evenly(&self) -> bool {
        let passes = self.passes();
        if passes < LEAST_GROWING_PASSES || self.latest() > MAX_SLOW_GAIN * self.generation() {
            return false;
        }
        let sixths_ago = |sixths: usize| passes - sixths * passes / 6;
        let mut gains =
            [0, 1, 2].map(|sixths| self.gain(sixths_ago(sixths + 1), sixths_ago(sixths)));
        gains.sort_unstable();
        let [least, _, most] = gains;
        most < least + least / 4
    }

    /// The cells that were gained from one pass to a later one. A loss counts as no gain.
    fn gain(&self, from: usize, to: usize) -> u64 {
        self.populations[to].saturating_sub(self.populations[from])
    }
}
