//! Makes reference steppers, as the grids of an unbounded world.

use std::sync::Arc;

use super::stepper::Reference;
use crate::Result;
use crate::engine::{Backend, Engine, WorldSpec};
use crate::gpu::Gpu;

pub struct ReferenceBackend;

impl Backend for ReferenceBackend {
    fn name(&self) -> &'static str {
        "reference"
    }

    fn describe(&self) -> String {
        "a byte a cell".into()
    }

    fn memory_needed(&self, world: WorldSpec) -> Result<u64> {
        Ok(Reference::bytes_needed(world.require_a_grid()?.size))
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Reference::new(world.require_a_grid()?)))
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(Self)
    }

    fn gpu(&self) -> Option<&Gpu> {
        None
    }
}
