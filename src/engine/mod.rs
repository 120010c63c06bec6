//! The engines, which hold a world's cells and step them, and the reference that checks them.
//!
//! Start with the traits: [`CellReader`] reads cells, [`Engine`] also changes and steps them, and a
//! [`Backend`] makes engines. [`CellReaderExt`] and [`EngineExt`] add what is built from those.
//! [`EngineSelector`] picks the backend for a world.
//!
//! | module | steps |
//! |---|---|
//! | `cpu`, `gpu` | a bounded grid, or one *slab* of it: a run of whole rows |
//! | `slabs` | a grid as several of those, which exchange *ghost rows* |
//! | `cluster` | a grid as one `slabs` engine on each MPI rank |
//! | `plane` | the unbounded plane or a strip, in a tree or on one of the engines above |
//! | `ensemble` | many small grids at once, in `bundle`s, on the CPU or a GPU |
//! | `reference` | a grid, a cell at a time, to check the others |
//!
//! `border`, `part`, `slab_engine`, `store` and `tiling` are what `cpu` and `gpu` have in common.

mod backend;
mod border;
mod bundle;
mod choice;
#[cfg(feature = "mpi")]
pub mod cluster;
pub mod comparison;
mod counts;
pub mod cpu;
mod engine_ext;
mod ensemble;
pub mod gpu;
mod interface;
mod part;
pub mod patches;
pub mod plane;
mod reader;
mod reader_ext;
pub mod reference;
mod selector;
mod slab_engine;
mod slabs;
mod snapshot;
mod store;
mod tiling;
mod world_spec;

#[cfg(test)]
mod tests;

pub use backend::Backend;
pub use bundle::Bundle;
pub use choice::{EngineChoice, EngineKind, OpenedGpus};
pub use counts::{Counting, GenerationCounts};
pub use engine_ext::EngineExt;
pub use ensemble::{Ensemble, EnsembleStepper};
pub use interface::{Engine, TIME_SLICE, UnboundedEngine};
pub use part::{GhostRows, SlabPart};
pub use reader::{CellReader, Partition, PlacedGrid, UnboundedReader};
pub use reader_ext::CellReaderExt;
pub use selector::{EngineSelector, Selected};
pub use slabs::SlabBackend;
pub use snapshot::{Capture, Snapshot};
pub use world_spec::{GridSpec, WorldSpec};
