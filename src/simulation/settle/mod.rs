//! Runs a simulation until its cells, or its population, begin to repeat. Start with [`Stability`].

mod proof;
mod public;
mod rewinding_run;
mod stability;
mod world;

pub use public::Settling;
pub use stability::Stability;
