//! The engines, which hold a world's cells and step them, and the reference that checks them.

mod backend;
#[cfg(feature = "mpi")]
pub mod cluster;
pub mod cpu;
pub mod gpu;
mod interface;
mod part;
pub mod plane;
mod reader;
pub mod reference;
mod ring;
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
pub use interface::{Engine, TIME_SLICE};
pub use part::Part;
pub use reader::CellReader;
pub use selector::{EngineChoice, EngineKind, EngineSelector};
pub use slabs::SlabBackend;
pub use snapshot::{Capture, Snapshot};
pub use world_spec::WorldSpec;
