//! Conway's Game of Life and its relatives, on the GPU or on every core, for very large worlds.
//!
//! Describe a world with a [`Setup`], and it builds a [`Simulation`]:
//!
//! ```
//! use teralife::{EngineKind, Setup, Size};
//!
//! let mut life = Setup::new()
//!     .pattern("r-pentomino")
//!     .size(Size::new(1024, 1024)?)
//!     .engine(EngineKind::Cpu)
//!     .build()?;
//! life.step(1103)?;
//! assert_eq!(life.population()?, 116);
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! Coordinates are Golly's: y runs down, and (0, 0) is in the middle of the grid.

mod analysis;
mod balls;
mod cli;
mod engine;
mod gpu;
mod grid;
mod lab;
mod pattern;
mod rule;
mod session;
mod simulation;
mod terminal;
mod util;
mod view;
mod web;
mod window;

#[cfg(test)]
mod testing;

pub use grid::{Cell, Digest, Edges, Fill, Size};
pub use rule::Rule;
pub use simulation::{EngineKind, Setup, Simulation};
pub use util::error::{Error, Result};

/// For the binary, the development tools and the fuzzers. No promise covers it.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::main;
    pub use crate::engine::gpu::{HardwareKernel, hardware_kernels};
    pub use crate::simulation::round_trip;
}
