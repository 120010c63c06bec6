//! Runs with no user: one world with its statistics, checkpoints and animation, or a sweep of many
//! soups. Start with [`Experiment`] in `run.rs`, or with [`Sweep`].

mod checkpoint;
mod framing;
mod plot;
mod recording;
mod resume;
mod row_file;
mod run;
mod soup_ensemble;
mod stats;
mod stats_file;
mod stats_plan;
mod summary;
mod sweep;
mod sweep_csv;
pub mod value_list;

pub use checkpoint::Checkpoint;
pub use framing::Framing;
pub use plot::Chart;
pub use recording::{Recorder, RecordingPlan};
pub use resume::WhyNotResumed;
pub use run::{
    Beginning, Conclusion, Experiment, ExperimentPlan, RunEnding, RunFindings, RunLength,
};
pub use stats_plan::{Every, StatsPlan};
pub use summary::SweepSummary;
pub use sweep::{Sweep, SweepResults};
