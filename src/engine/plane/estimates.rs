//! Estimates of what each algorithm would cost, before it has been timed.
//!
//! The figures are from soups of Life on two cores of an AMD EPYC. They need only be right to a factor
//! of a few, since they decide what the chooser tries, and never what leads after a trial.

use std::time::Duration;

use super::algorithm::Algorithm;

/// What a trial of sparse costs for each tile.
pub const SPARSE_TRIAL_PER_TILE: Duration = Duration::from_micros(4);
/// What a trial of hashlife costs for each tile of chaos.
const HASHLIFE_TRIAL_PER_TILE: Duration = Duration::from_micros(10);
/// The generations of the shortest trial of hashlife, which is its first three steps.
/// Each of those includes the one before.
const HASHLIFE_TRIAL_GENERATIONS: f64 = 128.0;
/// The cell updates in a second on one core of the cpu engine.
const CPU_UPDATES_PER_SECOND: f64 = 1.5e11;
/// Its updates in a second under a rule that it steps by lookups.
const CPU_LOOKUPS_PER_SECOND: f64 = 5e8;
/// What a new grid costs, however small it is.
const NEW_GRID_TIME: Duration = Duration::from_micros(500);
/// The cells that are copied into a grid and out again in a second.
const COPIED_CELLS_PER_SECOND: f64 = 1e9;
/// A guess at what it costs to open a GPU.
const OPENING_TIME: Duration = Duration::from_millis(300);
/// A guess at what it costs to compile a GPU's kernels.
const COMPILING_TIME: Duration = Duration::from_millis(200);

/// What is known of the work ahead, when a trial is to be chosen.
#[derive(Clone, Copy)]
pub struct WorkAhead {
    /// The generations that have been asked for and are not yet done.
    pub generations: f64,
    /// The cells in the pattern's bounds.
    pub area: f64,
    /// About how many different tiles of 32x32 cells the pattern has.
    pub tiles: f64,
    /// The cores that the cpu engine would have.
    pub cores: usize,
    pub is_gpu_open: bool,
    /// Whether the rule is stepped by lookups, and not by a circuit.
    pub needs_lookups: bool,
}

impl WorkAhead {
    /// The generations that the cpu engine would step in a second, if it skipped nothing.
    pub fn cpu_rate(self) -> f64 {
        let updates =
            if self.needs_lookups { CPU_LOOKUPS_PER_SECOND } else { CPU_UPDATES_PER_SECOND };
        updates * self.cores as f64 / self.area.max(1.0)
    }

    /// The seconds that a trial of an algorithm would take.
    pub fn trial_cost(self, algorithm: Algorithm) -> f64 {
        let copying = NEW_GRID_TIME.as_secs_f64() + self.area / COPIED_CELLS_PER_SECOND;
        let opening = if self.is_gpu_open { Duration::ZERO } else { OPENING_TIME };
        match algorithm {
            Algorithm::Hashlife => HASHLIFE_TRIAL_PER_TILE.as_secs_f64() * self.tiles,
            Algorithm::Sparse => SPARSE_TRIAL_PER_TILE.as_secs_f64() * self.tiles,
            Algorithm::Cpu => copying,
            Algorithm::Gpu => copying + (opening + COMPILING_TIME).as_secs_f64(),
        }
    }

    /// The seconds that the cpu engine would take to start, and to go as far as a trial of hashlife.
    pub fn cpu_cost_of_a_hashlife_trial(self) -> f64 {
        self.trial_cost(Algorithm::Cpu) + HASHLIFE_TRIAL_GENERATIONS / self.cpu_rate()
    }
}
