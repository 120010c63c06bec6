//! Tallies a world on the device. Each tile's tally is kept until the tile changes.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Commands, Download, Kernel};
use crate::grid::{Rect, Size, Tally};

shared_struct! {
    /// The [`Tally`] of one tile, as `tally.wgsl` writes it.
    struct TileTally {
        /// The least and the greatest column and row of any cell. They mean nothing in an empty
        /// tile.
        least: [u32; 2],
        greatest: [u32; 2],
        hashes: [u32; 2],
        population: u32,
        padding: u32,
    }
}

impl TileTally {
    /// The tally, with its bounds in the coordinates of a grid of this size.
    fn to_tally(self, size: Size) -> Tally {
        let cell = |[column, row]: [u32; 2]| Rect::new(size.point(column, row), 1, 1);
        let bounds =
            (self.population > 0).then(|| cell(self.least).including(Some(cell(self.greatest))));
        Tally { population: self.population.into(), hashes: self.hashes, bounds }
    }
}

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world)
        .code(&TileTally::declaration())
        .code(include_str!("../../../shaders/tally.wgsl"))
}

pub struct Tallier {
    kernel: Kernel,
    /// A [`TileTally`] for each tile. It is right unless the tile's record says that it is stale.
    tallies: Buffer,
}

impl Tallier {
    pub async fn new(textures: &Textures) -> Result<Self> {
        let Textures { gpu, layout, tiles, .. } = textures;
        let tallies =
            gpu.storage::<TileTally>(layout.tiles().into(), BufferUsages::empty()).await?;
        let kernel = textures.reader(&source(layout.world), "tally", &[tiles, &tallies]).await?;
        Ok(Self { kernel, tallies })
    }

    /// Has the device tally the tiles that have changed. The host adds up all of them.
    pub async fn request(&self, textures: &Textures) -> Result<Download<Tally>> {
        let size = textures.layout.world.size;
        let refresh = |commands: &mut Commands<'_>| textures.run_per_tile(commands, &self.kernel);
        let add_up = move |tiles: &[TileTally]| {
            tiles.iter().map(|tile| tile.to_tally(size)).fold(Tally::default(), Tally::plus)
        };
        textures.gpu.request_buffer(refresh, &self.tallies, add_up).await
    }
}
