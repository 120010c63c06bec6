//! Makes the plane's engines.

use std::sync::Arc;

use super::chooser::Method;
use super::engine::PlaneEngine;
use crate::Result;
use crate::engine::cpu::CpuEngine;
use crate::engine::{Backend, Engine, WorldSpec};
use crate::gpu::Gpu;
use crate::util::error::refuse;
use crate::util::memory;

#[derive(Clone, Copy, Debug, Default)]
pub struct PlaneBackend {
    /// `None` for whichever is faster from moment to moment.
    pub method: Option<Method>,
    /// The bytes that an engine may take; `None` for half of what is free when it is made.
    pub memory: Option<u64>,
}

impl Backend for PlaneBackend {
    fn name(&self) -> &'static str {
        self.method.map_or("auto", Method::name)
    }

    fn describe(&self) -> String {
        let methods = if self.method.is_none() { "hashlife and sparse; " } else { "" };
        format!("{methods}{}", CpuEngine::describe())
    }

    /// An engine begins with next to nothing, and grows with its pattern.
    fn memory_needed(&self, WorldSpec { rule, .. }: WorldSpec) -> Result<u64> {
        if !rule.can_be_on_the_plane() {
            refuse!("{rule} changes empty space, so it needs a bounded grid");
        }
        if rule.range_rule().is_some() && self.method == Some(Method::Hashlife) {
            refuse!("hashlife cannot step a range rule such as {rule}; the sparse engine can");
        }
        Ok(0)
    }

    fn engine(&self, world: WorldSpec) -> Result<Box<dyn Engine>> {
        self.memory_needed(world)?;
        let budget = self.memory.unwrap_or_else(|| memory::available() / 2);
        Ok(Box::new(PlaneEngine::new(world, self.method, budget)))
    }

    fn on_cpu(&self) -> Arc<dyn Backend> {
        Arc::new(*self)
    }

    fn gpu(&self) -> Option<&Gpu> {
        None
    }
}
