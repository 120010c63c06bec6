//! Experiments on a run: statistics, checkpoints, recordings, the search for a period,
//! and sweeps of many runs.

mod checkpoint;
mod fingerprint;
mod plot;
mod recording;
mod row_file;
mod settle;
mod settle_proof;
mod stats;
mod stats_file;
mod stats_plan;
mod summary;
mod sweep;
mod sweep_csv;

pub use checkpoint::Checkpoint;
pub use fingerprint::fingerprint;
pub use plot::Chart;
pub use recording::Recording;
pub use settle::{Settled, Stability};
pub use stats::{LastRow, Stats};
pub use stats_plan::{Every, StatsPlan};
pub use summary::Summary;
pub use sweep::{Sweep, SweepResults};
