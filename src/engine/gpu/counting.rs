//! Counts the population, or a generation's births and deaths, on the device.

use wgpu::{Buffer, BufferUsages};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Commands, Download, Kernel};
use crate::grid::Turnover;

pub fn source(world: GridSpec) -> ShaderSource {
    preamble(world).code(include_str!("../../../shaders/count.wgsl"))
}

/// What `count.wgsl` finds in one tile: its population and 0, or its births and its deaths.
type TileCounts = [u32; 2];

pub struct CellCounter {
    population: Kernel,
    turnover: Kernel,
    /// The [`TileCounts`] of each tile. The host adds them up, since a sum may not fit 32 bits.
    counts: Buffer,
}

impl CellCounter {
    /// The counter in `slot`, which is made if there is none yet.
    pub async fn kept_in<'a>(slot: &'a mut Option<Self>, textures: &Textures) -> Result<&'a Self> {
        match slot {
            Some(counter) => Ok(counter),
            None => Ok(slot.insert(Self::new(textures).await?)),
        }
    }

    async fn new(textures: &Textures) -> Result<Self> {
        let Textures { gpu, layout, .. } = textures;
        let source = source(layout.world);
        let counts =
            gpu.storage::<TileCounts>(layout.tiles().into(), BufferUsages::empty()).await?;
        let mut population = gpu.kernel(&source, "population").await?;
        let mut turnover = gpu.kernel(&source, "turnover").await?;
        for current in 0..2 {
            let mut resources = vec![
                textures.world_binding(),
                textures.binding(1, current),
                (3, textures.tiles.as_entire_binding()),
                (4, counts.as_entire_binding()),
            ];
            population.bind(gpu, &resources);
            resources.push(textures.binding(2, 1 - current));
            turnover.bind(gpu, &resources);
        }
        Ok(Self { population, turnover, counts })
    }

    pub async fn request_population(&self, textures: &Textures) -> Result<Download<u64>> {
        let add_up = |tiles: &[TileCounts]| tiles.iter().map(|&[cells, _]| u64::from(cells)).sum();
        self.request(textures, &self.population, add_up).await
    }

    /// Compares the two textures, which after a pass of length 1 hold successive generations.
    pub async fn request_turnover(&self, textures: &Textures) -> Result<Download<Turnover>> {
        let add_up = |tiles: &[TileCounts]| Turnover {
            births: tiles.iter().map(|&[births, _]| u64::from(births)).sum(),
            deaths: tiles.iter().map(|&[_, deaths]| u64::from(deaths)).sum(),
        };
        self.request(textures, &self.turnover, add_up).await
    }

    async fn request<T: 'static>(
        &self,
        textures: &Textures,
        kernel: &Kernel,
        add_up: fn(&[TileCounts]) -> T,
    ) -> Result<Download<T>> {
        let count = |commands: &mut Commands<'_>| {
            commands.copies().clear_buffer(&self.counts, 0, None);
            textures.run_per_tile(commands, kernel);
        };
        textures.gpu.request_buffer(count, &self.counts, add_up).await
    }
}
