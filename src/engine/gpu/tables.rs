//! The buffers that a one-generation kernel reads besides its cells and jobs.

use wgpu::{BindingResource, Buffer, BufferUsages};

use super::layout::Layout;
use super::one_generation::NO_ROW;
use super::range_plan::RangePlan;
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::ring::Ring;
use crate::gpu::Gpu;
use crate::rule::Method;

pub struct Tables {
    /// `entries` in `neighbours.wgsl` or `range.wgsl`. A circuit has none.
    entries: Option<Buffer>,
    /// `ring` in `neighbours.wgsl`, if the edges are twisted.
    ring: Option<Buffer>,
}

impl Tables {
    pub async fn new(gpu: &Gpu, layout: &Layout) -> Result<Self> {
        let buffer_of = async |words: &[u32]| gpu.storage_of(words, BufferUsages::empty()).await;
        let whole = GridSpec { size: layout.part.whole, ..layout.world };
        let entries = match whole.rule.method() {
            Method::Circuit => None,
            Method::Lookup(lookup) => Some(buffer_of(&lookup.entries).await?),
            Method::Range(rule) => {
                Some(buffer_of(bytemuck::cast_slice(&RangePlan::new(&rule).entries())).await?)
            }
        };
        let ring = if whole.edges.is_twisted() {
            Some(buffer_of(Ring::sources(whole.topology()).as_flattened()).await?)
        } else {
            None
        };
        Ok(Self { entries, ring })
    }

    /// The buffers that this world has, each with its binding number.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        let entries = self.entries.as_ref().map(|buffer| (5, buffer.as_entire_binding()));
        let ring = self.ring.as_ref().map(|buffer| (6, buffer.as_entire_binding()));
        entries.into_iter().chain(ring)
    }

    /// Puts the ring's cells in place of their columns and rows. A slab needs that, because the
    /// cells across a twisted edge may be in another slab.
    pub fn set_ring(&self, gpu: &Gpu, ring: &Ring) {
        if let Some(buffer) = &self.ring {
            let cells = Vec::from_iter(ring.cells.iter().map(|&bits| [bits, NO_ROW]));
            gpu.write(buffer, bytemuck::cast_slice(&cells));
        }
    }
}
