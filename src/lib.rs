//! Conway's Game of Life and its relatives, on the GPU or on every core, for very large worlds.
//!
//! Describe a world with a [`Setup`], and it builds a [`Simulation`]:
//!
//! ```
//! use teralife::Setup;
//!
//! let mut life = Setup::new().pattern("r-pentomino").build()?;
//! life.step(1103)?;
//! assert_eq!(life.population()?, 116);
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! A pattern is on the unbounded plane, unless it is given a size or edges. Coordinates are Golly's:
//! y runs down, and (0, 0) is in the middle of a grid.
//!
//! | to | use |
//! |---|---|
//! | make an empty plane | `Setup::new().edges(Edges::None).fill(Fill::Cells(0))` |
//! | build a pattern from parts | [`Clip`] and [`Simulation::paste`], as `examples/collisions.rs` does |
//! | take the cells out, or compare them | [`Simulation::cells`], [`Simulation::to_rle`], [`Simulation::equals`] |
//! | find when a world settles | [`Simulation::settle`] |
//! | run many soups, and average them | `Sweep`, which needs the feature `lab` |

// The front ends are the only users of much that lies below them.
#![cfg_attr(
    not(all(
        feature = "cli",
        feature = "window",
        feature = "terminal",
        feature = "web",
        feature = "site"
    )),
    allow(dead_code, unused_imports)
)]

mod analysis;
#[cfg(feature = "lab")]
mod balls;
#[cfg(feature = "bindings")]
mod bindings;
#[cfg(feature = "cli")]
mod cli;
mod engine;
mod fuzzing;
mod gpu;
mod grid;
#[cfg(feature = "lab")]
mod lab;
mod page;
mod pattern;
mod rule;
#[cfg(feature = "web")]
mod server;
mod session;
mod simulation;
#[cfg(feature = "site")]
mod site;
#[cfg(feature = "terminal")]
mod terminal;
mod util;
mod view;
#[cfg(feature = "window")]
mod window;

#[cfg(test)]
mod testing;

pub use analysis::{Census, Fate, FateKind, Identification, ObjectCount, Statistics};
pub use engine::EngineKind;
pub use grid::{Cell, Digest, Edges, Fill, Size, Turn};
#[cfg(feature = "lab")]
pub use lab::experiment::{
    RunResults, SeedGroup, Sweep, SweepPlot, SweepReport, SweepRow, SweepSettings,
};
pub use rule::Rule;
pub use simulation::{Clip, Settling, Setup, Simulation, Stability};
pub use util::count::Count;
pub use util::error::{Error, Result};

/// For the binary, the Python package, the site, the development tools and the fuzzers. No promise covers it.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "bindings")]
    pub mod bindings {
        pub use crate::bindings::*;
    }
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    pub use crate::engine::gpu::{HardwareKernel, hardware_kernels};
    pub use crate::fuzzing::round_trip;
    #[cfg(feature = "site")]
    pub use crate::site::{WorkerHost, set_suspender};
}
