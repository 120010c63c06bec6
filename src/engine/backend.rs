//! A factory for one kind of engine on some hardware.

use std::sync::Arc;

use super::{Engine, WorldSpec};
use crate::Result;
use crate::gpu::Gpu;

/// Says which worlds its engine supports, and makes that engine.
///
/// A backend for grids refuses every other space. The plane's backend wraps such a backend to step
/// a strip or the plane on it.
pub trait Backend: Send + Sync {
    /// The engine's name on the command line.
    fn name(&self) -> &'static str;

    /// The hardware, in a few words.
    fn describe(&self) -> String;

    /// The bytes that a world takes. If the engine does not support the world's space, rule or
    /// size, the error says why.
    fn memory_needed(&self, world: WorldSpec) -> Result<u64>;

    /// A new engine for a world, in which every cell is dead.
    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>>;

    /// The backend of the cpu engine on the same machines, to check this engine or to replace it.
    fn on_cpu(&self) -> Arc<dyn Backend>;

    /// The first graphics device that it uses, if it uses any.
    fn gpu(&self) -> Option<&Gpu>;

    /// The number of processes that share a world.
    fn ranks(&self) -> usize {
        1
    }
}
