//! The counts that the step kernel makes of each generation, and their way to the host.

use std::mem;

use wgpu::{BindingResource, Buffer, BufferUsages};

use crate::Result;
use crate::engine::{Counting, GenerationCounts};
use crate::gpu::{Commands, Download, Gpu};
use crate::grid::Turnover;

/// The most generations that one submission may count.
pub const LOGGED_GENERATIONS: u64 = 2048;
/// The words of one generation in `log.wgsl`, which has one more word before them all.
const GENERATION_WORDS: usize = 6;

pub struct GenerationLog {
    pub counting: Counting,
    buffer: Buffer,
    /// The counts of each submission, until they are taken.
    downloads: Vec<Download<Vec<GenerationCounts>>>,
}

impl GenerationLog {
    pub async fn new(gpu: &Gpu, counting: Counting) -> Result<Self> {
        let words = 1 + LOGGED_GENERATIONS * GENERATION_WORDS as u64;
        let buffer = gpu.storage::<u32>(words, BufferUsages::empty()).await?;
        Ok(Self { counting, buffer, downloads: Vec::new() })
    }

    pub fn binding(&self) -> (u32, BindingResource<'_>) {
        (7, self.buffer.as_entire_binding())
    }

    /// Empties it, for a submission that begins with a new pass.
    pub fn clear(&self, gpu: &Gpu) {
        gpu.submit(|commands: &mut Commands<'_>| {
            commands.copies().clear_buffer(&self.buffer, 0, None)
        });
    }

    /// Asks for the counts of the last submission, which has completed so many generations.
    pub async fn request(&mut self, gpu: &Gpu, generations: u64) -> Result<()> {
        let decode = move |words: &[u32]| {
            let logged = words[1..].as_chunks::<GENERATION_WORDS>().0;
            let counts_of = |&words: &[u32; GENERATION_WORDS]| {
                let [population, births, deaths] = bytemuck::cast(words);
                GenerationCounts { population, turnover: Turnover { births, deaths } }
            };
            logged[..generations as usize].iter().map(counts_of).collect()
        };
        self.downloads.push(gpu.request_buffer(|_| {}, &self.buffer, decode).await?);
        Ok(())
    }

    /// All the counts that have been asked for since the last call, in order.
    pub async fn take(&mut self) -> Result<Vec<GenerationCounts>> {
        let mut counts = Vec::new();
        for download in mem::take(&mut self.downloads) {
            counts.extend(download.await?);
        }
        Ok(counts)
    }
}
