//! A world in an engine: how it is made from settings, stepped, and saved.
//!
//! 1. A [`Setup`] holds the user's settings.
//! 2. [`Setup::start`] weighs them against the pattern's file and the defaults, and gives a [`Start`]:
//!    a world's header and the source of its first cells.
//! 3. A [`Simulation`] loads a start into an engine. Every change to the cells goes through it.
//! 4. A [`Runner`] steps a simulation that no user is playing with, and [`Stability`] runs one until
//!    it settles.
//! 5. [`SaveData`] writes a world to a file of any format.

mod boards;
mod building;
mod choose_space;
mod clip;
mod contents;
mod copy;
mod default_torus;
mod export;
pub mod fields;
mod file_background;
mod fingerprint;
mod loading;
mod losses;
mod naming;
mod own_file;
mod pasting;
mod pattern_loader;
mod public;
mod regions;
mod resolve;
mod runner;
mod save;
mod settle;
mod setup;
mod start;
mod world;

pub use clip::Clip;
#[cfg(feature = "bindings")]
pub use contents::WorldContents;
pub use copy::WorldCopy;
pub use fingerprint::fingerprint;
pub use losses::losses;
#[cfg(any(feature = "window", feature = "terminal"))]
pub use losses::usual_ending;
pub use own_file::OwnFile;
pub use runner::{Runner, Watcher};
pub use save::SaveData;
pub use settle::{Settling, Stability};
pub use setup::Setup;
pub use start::{Content, Start};
pub use world::{Revision, Simulation};
