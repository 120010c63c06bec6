//! A world that someone is playing with: running, editing, selecting, undoing and rewinding.
//!
//! A command only says where the world should be. [`Session::work`] gets it there, a time slice at a
//! time. Compiling a kernel, counting the cells and reloading the start are not cut into slices.
//!
//! The cells and their past are in a `Timeline`, which is the place to start reading. `state.rs` has
//! [`Session`] itself. Each of these files adds a group of commands, and calls only the ones before it:
//! `actions.rs`, `running.rs`, `bounded_run.rs`, `editing.rs`, `selection.rs`, `rewinding.rs`,
//! `undo.rs`, `saving.rs`, and `autosave`.

mod actions;
mod autosave;
mod bounded_run;
mod edit;
mod edit_log;
mod editing;
mod neighbour_counts;
mod pace;
mod population_series;
mod rewinding;
mod running;
mod saving;
mod selection;
mod speed;
mod speedometer;
mod state;
mod timeline;
mod undo;
mod undo_step;

#[cfg(test)]
mod clip_tests;
#[cfg(test)]
mod tests;

pub use autosave::{AutosaveFolder, Autosaved, AvailableAutosaves, ClosingSession};
pub use edit::line;
pub use editing::{state_beside, too_far_to_edit};
pub use neighbour_counts::{NeighbourCount, neighbour_counts};
pub use pace::Pace;
pub use population_series::{GraphPoint, PopulationCount, PopulationSeries, Sampling};
pub use saving::{GenerationToSave, SaveJob, SaveOutcome};
pub use speed::{DEFAULT_LONG_STEP, SPEEDS, Speed};
pub use speedometer::Speedometer;
pub use state::Session;
