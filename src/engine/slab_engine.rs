//! What `slabs` needs of the engines that it cuts a world into.

use std::sync::Arc;
use std::time::Duration;

use super::border::GridSides;
use super::store::{Area, TexelStore};
use super::{Engine, GridSpec, SlabPart};
use crate::Result;
use crate::gpu::Gpu;
use crate::grid::Size;
use crate::rule::Rule;

/// An engine that can be stepped in lockstep with others. Its areas are counted in stored rows.
pub trait SlabEngine: Engine + TexelStore {
    /// Areas outside which every cell is dead.
    fn occupied_areas(&mut self) -> Result<Vec<Area>>;

    /// Copies an area of another slab on the same device to the same columns of this slab, from row
    /// `top` on.
    fn copy_from(&mut self, source: &mut dyn SlabEngine, area: &Area, top: u32) -> Result<()> {
        self.save(&area.moved_to(top), &source.load(area)?)
    }

    /// Sets what lies across the twisted edges of the whole world, for the next pass.
    fn set_sides(&mut self, sides: &Arc<GridSides>);

    /// The generations in its usual pass.
    fn pass_length(&self) -> u32;

    /// Works for about `budget` on a pass of `length` generations, which is at most
    /// [`SlabEngine::pass_length`]. Reads see the earlier generation until the pass is committed. A
    /// write, or a pass of another length, abandons it.
    fn work_on_pass(&mut self, length: u32, budget: Duration) -> Result<()>;

    /// Whether a pass of this length is ready to be committed.
    fn has_finished_pass(&self, length: u32) -> bool;

    /// Makes the result of a finished pass the present generation.
    fn commit_pass(&mut self);
}

/// The hardware that slabs are made on.
pub trait SlabDevices: Send + Sync {
    /// The name of their engine on the command line.
    fn name(&self) -> &'static str;

    /// The hardware, in a few words.
    fn describe(&self) -> String;

    /// The devices, if they are GPUs. The CPU counts as one device.
    fn gpus(&self) -> &[Gpu] {
        &[]
    }

    /// Whether one slab can store a grid of this size, which includes any ghost rows.
    fn fits_one_slab(&self, _stored: Size, _rule: Rule) -> bool {
        true
    }

    /// The bytes that a world takes, or an error if they are not available. `stored` adds the ghost
    /// rows to a size.
    fn memory_needed(&self, world: GridSpec, stored: &dyn Fn(Size) -> Size) -> Result<u64>;

    /// Makes a slab on the device of this number. The size of `world` is that of the slab's own
    /// rows.
    fn slab(&self, device: usize, world: GridSpec, part: SlabPart) -> Result<Box<dyn SlabEngine>>;
}
