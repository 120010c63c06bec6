//! Counts the population, or a generation's births and deaths, on the device.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Commands, Kernel};
use crate::grid::Turnover;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../shaders/count.wgsl"))
}

pub struct Counter {
    population: Kernel,
    turnover: Kernel,
    counts: Buffer,
}

impl Counter {
    pub fn new(textures: &Textures) -> Result<Self> {
        let (gpu, source) = (&textures.gpu, source(textures.layout.world));
        let counts =
            gpu.storage::<[u32; 2]>(textures.layout.tiles().into(), BufferUsages::empty())?;
        let mut population = gpu.kernel(&source, "population")?;
        let mut turnover = gpu.kernel(&source, "turnover")?;
        for which in 0..2 {
            let resources = [
                textures.binding(2, 1 - which),
                textures.world_binding(),
                textures.binding(1, which),
                (3, textures.tiles.as_entire_binding()),
                (4, counts.as_entire_binding()),
            ];
            population.bind(gpu, &resources[1..]);
            turnover.bind(gpu, &resources);
        }
        Ok(Self { population, turnover, counts })
    }

    pub fn population(&self, textures: &Textures) -> Result<u64> {
        Ok(self.count(textures, &self.population)?[0])
    }

    pub fn turnover(&self, textures: &Textures) -> Result<Turnover> {
        self.count(textures, &self.turnover).map(|[births, deaths]| Turnover { births, deaths })
    }

    fn count(&self, textures: &Textures, kernel: &Kernel) -> Result<[u64; 2]> {
        let record = |commands: &mut Commands<'_>| {
            commands.copies().clear_buffer(&self.counts, 0, None);
            textures.run_per_tile(commands, kernel);
        };
        let tiles: Vec<[u32; 2]> = textures.gpu.read_after(record, &self.counts)?;
        Ok([0, 1].map(|which| tiles.iter().map(|tile| u64::from(tile[which])).sum()))
    }
}
