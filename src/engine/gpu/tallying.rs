//! Tallies a world on the device. Each tile's tally is kept until the tile changes.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::Kernel;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::grid::{Rect, Size, Tally};

shared_struct! {
    struct TileTally {
        /// The least and the greatest column and row of any cell.
        least: [u32; 2],
        greatest: [u32; 2],
        hashes: [u32; 2],
        population: u32,
        padding: u32,
    }
}

impl TileTally {
    fn widen(self, size: Size) -> Tally {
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
    tallies: Buffer,
}

impl Tallier {
    pub fn new(textures: &Textures) -> Result<Self> {
        let gpu = &textures.gpu;
        let tallies =
            gpu.storage::<TileTally>(textures.layout.tiles().into(), BufferUsages::empty())?;
        let kernel = textures.reader(
            &source(textures.layout.world),
            "tally",
            &[&textures.tiles, &tallies],
        )?;
        Ok(Self { kernel, tallies })
    }

    pub fn tally(&self, textures: &Textures) -> Result<Tally> {
        let tiles: Vec<TileTally> = textures
            .gpu
            .read_after(|commands| textures.run_per_tile(commands, &self.kernel), &self.tallies)?;
        let size = textures.layout.world.size;
        Ok(tiles.into_iter().map(|tile| tile.widen(size)).fold(Tally::default(), Tally::plus))
    }
}
