//! Runs with no user: one world with its statistics, checkpoints and animation, or a sweep of many
//! soups. Start with [`Experiment`] in `run.rs`, or with [`Sweep`].

mod axis;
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
mod sweep_builder;
mod sweep_csv;
mod sweep_ledger;
mod sweep_plot;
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
pub use summary::{SeedGroup, SweepSummary};
pub use sweep::{Sweep, SweepResults};
pub use sweep_builder::SweepReport;
pub use sweep_csv::{RunResults, SweepRow, SweepSettings};
pub use sweep_plot::SweepPlot;
