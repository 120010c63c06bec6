//! Times every shape of the step kernel, at every height of strip.

use std::collections::HashMap;
use std::iter;

use serde::Serialize;

use crate::Result;
use crate::engine::gpu::race::{STRIP_ROWS, measure_rate, timed_engine, timed_soup, timed_world};
use crate::engine::gpu::{KernelShape, Plan, candidates, fits_a_texture, step_source, tuned_plan};
use crate::engine::{Backend, CellReader, EngineExt, SlabBackend};
use crate::gpu::Gpu;
use crate::grid::{Size, Tally};
use crate::{Error, Rule};

/// The sides of the squares that are timed.
pub const KERNEL_SIDES: [u32; 3] = [4096, 16384, 65536];

/// Every height of strip, from the shortest.
pub fn strip_heights() -> impl Iterator<Item = u32> {
    iter::successors(Some(*STRIP_ROWS.start()), |rows| Some(rows * 2))
        .take_while(|rows| STRIP_ROWS.contains(rows))
}

/// One shape at one height of strip. The field names are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct KernelRow {
    pub side: u32,
    /// The shape with its height, as `TERALIFE_KERNEL` takes it.
    pub kernel: String,
    pub strip_rows: u32,
    /// `None` if its cells differ from the cpu engine's.
    pub cell_updates_per_second: Option<f64>,
    /// Whether an ordinary run of this size uses it.
    pub chosen: bool,
}

/// Times the kernels on a soup of one size.
pub struct KernelBench<'a> {
    gpu: &'a Gpu,
    size: Size,
    /// The kernel that an ordinary run uses.
    chosen: KernelShape,
    /// For each depth of pass, the cpu engine's tally of the soup after so many generations.
    expected: HashMap<u32, Tally>,
}

impl<'a> KernelBench<'a> {
    pub fn new(gpu: &'a Gpu, side: u32) -> Result<Self> {
        let size = Size::new(side, side)?;
        if !fits_a_texture(gpu, size, Rule::default()) {
            return Err(Error::Limit(format!("a {size} world is more than one texture here")));
        }
        // This refuses a world that the GPU has no memory for.
        SlabBackend::gpus(vec![gpu.clone()]).memory_needed(timed_world(size).into())?;
        let expected = expected_tallies(gpu, size)?;
        let usual = tuned_plan(gpu, size)?;
        let chosen = KernelShape { height: Some(usual.strip_rows), ..usual.shape };
        Ok(Self { gpu, size, chosen, expected })
    }

    /// Checks one pass of one of the adapter's candidates, and times some more.
    pub fn run(&self, shape: KernelShape, strip_rows: u32) -> Result<KernelRow> {
        let shape = KernelShape { height: Some(strip_rows), ..shape };
        let plan = Plan { step: step_source()?, ..Plan::new(self.gpu, self.size, shape) };
        let mut engine = timed_engine(self.gpu, self.size, plan)?;
        engine.step(shape.depth.into())?;
        let is_right = engine.tally()? == self.expected[&shape.depth];
        Ok(KernelRow {
            side: self.size.width(),
            kernel: shape.to_string(),
            strip_rows,
            cell_updates_per_second: is_right.then(|| measure_rate(&mut engine)).transpose()?,
            chosen: shape == self.chosen,
        })
    }
}

/// The cpu engine's tally of the timed soup, after one pass of each depth that the adapter's
/// candidates have.
fn expected_tallies(gpu: &Gpu, size: Size) -> Result<HashMap<u32, Tally>> {
    let mut depths = Vec::from_iter(candidates(gpu).iter().map(|shape| shape.depth));
    depths.sort_unstable();
    let mut cpu = SlabBackend::cpu().engine(timed_world(size).into())?;
    cpu.fill_random(&timed_soup(size)?)?;
    let mut tallies = HashMap::new();
    let mut generation = 0;
    for depth in depths {
        cpu.step((depth - generation).into())?;
        generation = depth;
        tallies.insert(depth, cpu.tally()?);
    }
    Ok(tallies)
}
