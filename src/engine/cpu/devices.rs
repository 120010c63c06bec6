//! Makes slabs on the CPU.

use super::engine::CpuEngine;
use crate::Result;
use crate::engine::slab_engine::{SlabDevices, SlabEngine};
use crate::engine::{GridSpec, SlabPart};
use crate::grid::Size;

/// All the processor's cores, as one device.
pub struct Cpu;

impl SlabDevices for Cpu {
    fn name(&self) -> &'static str {
        "cpu"
    }

    fn describe(&self) -> String {
        CpuEngine::describe()
    }

    fn memory_needed(&self, world: GridSpec, stored: &dyn Fn(Size) -> Size) -> Result<u64> {
        CpuEngine::check_fit(world, stored)
    }

    fn slab(&self, _device: usize, world: GridSpec, part: SlabPart) -> Result<Box<dyn SlabEngine>> {
        Ok(Box::new(CpuEngine::slab(world, part)?))
    }
}
