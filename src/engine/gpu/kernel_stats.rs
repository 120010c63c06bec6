//! The candidate kernels for GPUs, as `examples/kernel_stats` sees them: their sources for Conway's
//! rule on a torus, and a model of their work.

use super::plan::Plan;
use super::shape::{STEP, Shape};
use crate::engine::{GridSpec, Part};
use crate::grid::texel::CELLS;
use crate::grid::{Edges, Size};
use crate::rule::Rule;

/// One candidate.
#[derive(Clone, Copy, Debug)]
pub struct HardwareKernel(Shape);

/// The cost of a pass over every cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub workgroups: u64,
    /// The work done over the useful work, counting rows of halo and lanes that write nothing.
    pub work: f64,
}

/// Every candidate for GPUs.
pub fn hardware_kernels() -> impl Iterator<Item = HardwareKernel> {
    Shape::all(false).map(HardwareKernel)
}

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
        self.0.source(world(16384), STEP).text().into()
    }

    /// Its source at another depth, with the main loop alone.
    pub fn main_loop(self, depth: u32) -> String {
        Self(Shape { depth, warm_up: false, ..self.0 }).source()
    }

    /// The cost for a square world on a discrete GPU before any tuning, by the arithmetic of
    /// `strip_of` in `step.wgsl`.
    pub fn effort(self, side: u32) -> Effort {
        let world = world(side);
        let Shape { depth, texels, rows_a_turn, lanes, shuffle, warm_up, .. } = self.0;
        let layout = Plan::for_a_discrete_gpu(world.size, self.0).layout(
            world,
            Part::all_of(world.size),
            world.rule.circuit().gates(),
        );
        let mut effort = Effort::default();
        for (columns, rows) in (0..layout.tiling.count()).map(|tile| layout.tiling.extent(tile)) {
            let columns = (columns.len() as u32).div_ceil(CELLS);
            let rows = rows.len() as u32;
            let bands = lanes / (columns.div_ceil(texels) + u32::from(shuffle));
            let groups = layout.groups_for(rows, bands);
            let fed = (rows.div_ceil(bands * groups) + 2 * depth).next_multiple_of(rows_a_turn);
            // Stage g skips 2g rows, which is one less than the depth on average.
            let stepped = fed - if warm_up { depth - 1 } else { 0 };
            effort.workgroups += u64::from(groups);
            effort.work += f64::from(groups * lanes * texels * CELLS) * f64::from(stepped);
        }
        Effort { work: effort.work / world.size.area() as f64, ..effort }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_gpu_is_filled_and_wastes_little() {
        for kernel in hardware_kernels() {
            let [small, middling, large] = [4096, 16384, 65536].map(|side| kernel.effort(side));
            assert!(small.workgroups >= 132, "{kernel:?}: {small:?}");
            assert!(middling.work <= 1.25, "{kernel:?}: {middling:?}");
            assert!(large.work <= 1.1, "{kernel:?}: {large:?}");
        }
    }
}
