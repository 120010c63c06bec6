//! The candidate kernels for GPUs, as `examples/kernel_stats` sees them: their sources for Conway's
//! rule on a torus, and a model of their work.

use super::plan::Plan;
use super::shape::{KernelShape, STEP};
use crate::engine::{GridSpec, SlabPart};
use crate::grid::texel::CELLS;
use crate::grid::{Edges, Size};
use crate::rule::Rule;

/// One candidate.
#[derive(Clone, Copy, Debug)]
pub struct HardwareKernel(KernelShape);

/// The cost of a pass over every cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct PassCost {
    /// The workgroups that have rows to step.
    pub workgroups: u64,
    /// The work that is done, divided by the useful work. It counts rows of halo and lanes that
    /// write nothing.
    pub work: f64,
}

/// Every candidate for GPUs.
pub fn hardware_kernels() -> impl Iterator<Item = HardwareKernel> {
    KernelShape::all(false).map(HardwareKernel)
}

/// The side of the world that the sources are written for. Any multiple of a texel gives the same.
const SOURCE_SIDE: u32 = 16384;

/// A square torus under Conway's rule.
fn world(side: u32) -> GridSpec {
    GridSpec::new(Size::new(side, side).expect("a size"), Edges::Torus, Rule::default())
}

impl HardwareKernel {
    /// Its shape, as `TERALIFE_KERNEL` spells it.
    pub fn name(self) -> String {
        self.0.to_string()
    }

    /// Generations in a pass.
    pub fn depth(self) -> u32 {
        self.0.depth
    }

    /// The fraction of a full workgroup's lanes that are not halo.
    pub fn useful_lanes(self) -> f64 {
        f64::from(self.0.tile_columns()) / f64::from(self.0.lanes * self.0.texels)
    }

    /// The useful words that an invocation steps, for each generation, in one iteration of its
    /// loop.
    pub fn words_a_turn(self) -> f64 {
        f64::from(4 * self.0.texels * self.0.rows_a_turn) * self.useful_lanes()
    }

    /// The whole shader.
    pub fn source(self) -> String {
        self.0.source(world(SOURCE_SIDE), None, STEP).text().into()
    }

    /// Its source at another depth, with the main loop alone.
    pub fn main_loop(self, depth: u32) -> String {
        Self(KernelShape { depth, warm_up: false, ..self.0 }).source()
    }

    /// The cost for a square world on a discrete GPU before any tuning, by the arithmetic of
    /// `strip_of` in `step.wgsl`.
    pub fn pass_cost(self, side: u32) -> PassCost {
        let world = world(side);
        let KernelShape { depth, texels, rows_a_turn, lanes, shuffle, warm_up, .. } = self.0;
        let plan = Plan::for_a_discrete_gpu(world.size, self.0);
        let layout = plan.layout(world, SlabPart::all_of(world.size));
        let mut cost = PassCost::default();
        for tile in 0..layout.tiling.count() {
            let columns = (layout.tiling.columns(tile).len() as u32).div_ceil(CELLS);
            let rows = layout.tiling.rows(tile).len() as u32;
            let lanes_a_band = columns.div_ceil(texels) + u32::from(shuffle);
            let bands = lanes / lanes_a_band;
            let groups = layout.groups_for(rows, bands);
            let band_rows = rows.div_ceil(bands * groups);
            let rows_read = (band_rows + 2 * depth).next_multiple_of(rows_a_turn);
            // In the warm-up, stage g skips 2g rows, which is one less than the depth on average.
            let stepped = rows_read - if warm_up { depth - 1 } else { 0 };
            cost.workgroups += u64::from(groups);
            cost.work += f64::from(groups * lanes * texels * CELLS) * f64::from(stepped);
        }
        PassCost { work: cost.work / world.size.area() as f64, ..cost }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_gpu_is_filled_and_wastes_little() {
        for kernel in hardware_kernels() {
            let [small, middling, large] = [4096, 16384, 65536].map(|side| kernel.pass_cost(side));
            assert!(small.workgroups >= 132, "{kernel:?}: {small:?}");
            assert!(middling.work <= 1.25, "{kernel:?}: {middling:?}");
            assert!(large.work <= 1.1, "{kernel:?}: {large:?}");
        }
    }
}
