//! The buffers that a step kernel uses besides its cells and jobs.

use wgpu::{BindingResource, Buffer, BufferUsages};

use super::border::BorderBuffer;
use super::generation_log::GenerationLog;
use super::range_plan::RangePlan;
use super::textures::Textures;
use crate::Result;
use crate::rule::Method;

pub struct Tables {
    /// `entries` in `neighbours.wgsl` or `range.wgsl`. A circuit has none.
    entries: Option<Buffer>,
    /// It is `Some` if the edges are twisted.
    pub border: Option<BorderBuffer>,
    /// It is `Some` while the generations are counted.
    pub log: Option<GenerationLog>,
}

impl Tables {
    pub async fn new(textures: &Textures) -> Result<Self> {
        let buffer_of =
            async |words: &[u32]| textures.gpu.storage_of(words, BufferUsages::empty()).await;
        let entries = match textures.layout.world.rule.method() {
            Method::Circuit => None,
            Method::Lookup(lookup) => Some(buffer_of(&lookup.entries).await?),
            Method::Range(rule) => {
                Some(buffer_of(bytemuck::cast_slice(&RangePlan::new(&rule).entries())).await?)
            }
        };
        Ok(Self { entries, border: BorderBuffer::new(textures).await?, log: None })
    }

    /// The buffers that this world has, each with its binding number.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        let entries = self.entries.as_ref().map(|buffer| (5, buffer.as_entire_binding()));
        let border = self.border.as_ref().map(|border| (6, border.binding()));
        entries.into_iter().chain(border).chain(self.log.as_ref().map(GenerationLog::binding))
    }
}
