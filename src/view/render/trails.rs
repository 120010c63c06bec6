//! Colouring by age and by activity. Each needs a record that is kept only while it is shown.

use wgpu::{Buffer, BufferUsages};

use crate::engine::WorldSpec;
use crate::engine::gpu::layout::preamble;
use crate::engine::gpu::{GpuEngine, Textures};
use crate::gpu::shader::Source;
use crate::gpu::{Kernel, dispatch_many};
use crate::grid::texel::{CELLS, Texel};
use crate::{Error, Result};

/// Ages are counted up to 2^this - 1.
pub const AGE_DIGITS: u32 = 7;
/// The most texels for which ages are kept: those of 8192x8192 cells.
const MOST_AGED: u32 = 1 << 19;

/// What a live cell's colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Colouring {
    #[default]
    State,
    Age,
    Activity,
}

pub fn source(world: WorldSpec) -> Source {
    preamble(world)
        .number("AGE_DIGITS", AGE_DIGITS)
        .code(include_str!("../../../shaders/trails.wgsl"))
}

pub struct Trails {
    pub colouring: Colouring,
    pub buffer: Buffer,
    kernel: Kernel,
    invocations: u32,
    /// The generation that was last recorded.
    generation: Option<u64>,
}

impl Trails {
    pub fn new(textures: &Textures, colouring: Colouring) -> Result<Self> {
        let (gpu, size) = (&textures.gpu, textures.layout.world.size);
        let columns = size.width().div_ceil(CELLS);
        let (entry_point, invocations, texels_each) = match colouring {
            Colouring::Age if columns * size.height() > MOST_AGED => {
                return Err(Error::Limit(
                    "colour by age is limited to worlds of 8192x8192 cells".into(),
                ));
            }
            Colouring::Age => ("grow_older", columns * size.height(), AGE_DIGITS),
            _ => ("feel_heat", columns * size.height().div_ceil(32), 1),
        };
        let buffer = gpu.allocate(|| {
            gpu.storage::<Texel>((invocations * texels_each).into(), BufferUsages::empty())
        })?;
        let kernel = textures.reader(&source(textures.layout.world), entry_point, &[&buffer]);
        Ok(Self { colouring, buffer, kernel, invocations, generation: None })
    }

    /// Takes in the engine's cells. Ages start again unless this is the very next generation.
    /// Activity is felt only over even gaps, so that blinkers count as settled.
    pub fn record(&mut self, engine: &GpuEngine, generation: u64) {
        let gap = self.generation.and_then(|last| generation.checked_sub(last));
        let goes_on = match (self.colouring, gap) {
            (_, Some(0)) => return,
            (Colouring::Age, gap) => gap == Some(1),
            (_, Some(gap)) if gap % 2 == 1 => return,
            (_, gap) => gap.is_some(),
        };
        self.generation = Some(generation);
        let textures = engine.textures();
        textures.gpu.submit(|encoder| {
            if !goes_on {
                encoder.clear_buffer(&self.buffer, 0, None);
            }
            let mut pass = encoder.begin_compute_pass(&Default::default());
            self.kernel.select(&mut pass, textures.current);
            dispatch_many(&mut pass, self.invocations.div_ceil(64));
        });
    }
}
