//! A factory for one kind of engine on some hardware.

use std::sync::Arc;

use super::{Engine, WorldSpec};
use crate::Result;
use crate::gpu::Gpu;

/// Says which worlds its engine supports, and makes that engine.
pub trait Backend: Send + Sync {
    /// The engine's name on the command line.
    fn name(&self) -> &'static str;

    /// The hardware, in a few words.
    fn describe(&self) -> String;

    /// The bytes that a world takes, or else why it is not supported.
    fn memory_needed(&self, world: WorldSpec) -> Result<u64>;

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>>;

    /// The cpu engine on the same machines, to check this one or to replace it.
    fn on_cpu(&self) -> Arc<dyn Backend>;

    /// The first graphics device that it uses.
    fn gpu(&self) -> Option<&Gpu>;

    /// The number of processes that share a world.
    fn ranks(&self) -> usize {
        1
    }
}
