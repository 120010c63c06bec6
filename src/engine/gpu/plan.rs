//! Decides, before anything is allocated, whether a world fits a device and how it is cut up.

use std::borrow::Cow;
use std::time::Duration;

use wgpu::{AdapterInfo, Backend, DeviceType};

use super::layout::{Folding, Layout};
use super::one_generation;
use super::preamble::REACH;
use super::shape::{STEP, Shape};
use crate::engine::tiling::Tiling;
use crate::engine::{GridSpec, Part};
use crate::gpu::{Gpu, is_software};
use crate::grid::Size;
use crate::grid::texel::CELLS;
use crate::rule::Rule;
use crate::util::threads;

/// How long a submission of [`Plan::budget`] should take.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(30);
/// Rows in a tile are a multiple of this, so that the blocks summed for drawing never straddle two.
pub const TILE_ROW_UNIT: u32 = 32;
/// The bytes of a job: a `Patch` in `world.wgsl`.
pub const JOB_BYTES: u32 = 16;

/// What is assumed of a kind of adapter, until tuning has measured it.
#[derive(Clone, Copy, Debug)]
struct AdapterProfile {
    /// Invocations that keep it full.
    invocations: u64,
    /// Workgroups that give each of its processors one.
    workgroups: u64,
    /// Cell updates that take it some tens of milliseconds.
    budget: u64,
}

impl AdapterProfile {
    const DISCRETE: Self = Self { invocations: 1 << 16, workgroups: 256, budget: 1 << 36 };
    const INTEGRATED: Self = Self { invocations: 1 << 13, workgroups: 32, budget: 1 << 33 };

    fn of(info: &AdapterInfo) -> Self {
        let threads = threads::count() as u64;
        match info.device_type {
            DeviceType::Cpu => {
                Self { invocations: 64 * threads, workgroups: 2 * threads, budget: threads << 31 }
            }
            DeviceType::DiscreteGpu => Self::DISCRETE,
            // Apple's GPUs share the host's memory, and the largest have 80 cores.
            _ if info.backend == Backend::Metal && info.name.starts_with("Apple") => {
                Self { budget: 1 << 34, ..Self::DISCRETE }
            }
            _ => Self::INTEGRATED,
        }
    }

    /// The rows in a strip. It steps rows of halo beside its own, so the taller the better, as long
    /// as there are enough strips to fill the device.
    fn strip_rows(self, size: Size, shape: Shape) -> u32 {
        let strips =
            u64::from(size.width().div_ceil(CELLS * shape.texels)) * u64::from(size.height());
        let halo = if shape.warm_up { shape.depth } else { 2 * shape.depth };
        let efficient_rows = u64::from(8 * halo).next_power_of_two();
        let parallel_rows = strips / (self.workgroups * u64::from(shape.lanes));
        let rows = (strips / self.invocations).max(efficient_rows.min(parallel_rows));
        1 << rows.clamp(halo.max(4).into(), (4 * efficient_rows).clamp(256, 2048)).ilog2()
    }
}

/// The choices that affect speed and never the result.
#[derive(Clone, Debug)]
pub struct Plan {
    pub shape: Shape,
    pub software: bool,
    /// About how many rows an invocation steps: a power of two.
    pub strip_rows: u32,
    /// The longest side that a texture may have.
    pub texture_side: u32,
    /// Jobs in a dispatch are a multiple of this, so that a binding can start at each.
    pub chunk_unit: u32,
    /// The most cell updates of Conway's rule in one submission.
    pub budget: u64,
    /// A kernel is compiled only for a run of at least this many cell updates times its depth.
    pub payback: u64,
    /// The text of the step shader.
    pub step: Cow<'static, str>,
}

impl Plan {
    pub fn new(gpu: &Gpu, size: Size, shape: Shape) -> Self {
        Self::for_profile(
            AdapterProfile::of(&gpu.info),
            is_software(&gpu.info),
            &gpu.limits,
            size,
            shape,
        )
    }

    /// The plan on a discrete GPU with wgpu's default limits.
    pub(super) fn for_a_discrete_gpu(size: Size, shape: Shape) -> Self {
        Self::for_profile(AdapterProfile::DISCRETE, false, &wgpu::Limits::default(), size, shape)
    }

    fn for_profile(
        profile: AdapterProfile,
        software: bool,
        limits: &wgpu::Limits,
        size: Size,
        shape: Shape,
    ) -> Self {
        Self {
            shape,
            software,
            strip_rows: shape.height.unwrap_or_else(|| profile.strip_rows(size, shape)),
            texture_side: limits.max_texture_dimension_2d,
            chunk_unit: limits.min_storage_buffer_offset_alignment.div_ceil(JOB_BYTES),
            budget: profile.budget,
            payback: if software { 1 << 28 } else { 0 },
            step: STEP.into(),
        }
    }

    /// The layout of a world that fits, whose rule takes as long as this many gates.
    pub fn layout(&self, world: GridSpec, part: Part, gates: usize) -> Layout {
        let strip_rows = if one_generation::is_needed(world) {
            one_generation::strip_rows(world.rule, self.strip_rows)
        } else {
            self.strip_rows
        };
        let shape = self.shape.suited_to(world, gates, self.software);
        let tiling = Tiling::new(world.size, shape.tile_columns() * CELLS, strip_rows.max(REACH));
        let chunk_tiles = self.budget / tile_cost(world, tiling, gates, shape.depth);
        Layout {
            world,
            part,
            shape,
            tiling,
            strip_rows,
            folding: Folding::new(part.stored(world.size), world.rule.layers(), self.texture_side)
                .expect("it fits"),
            chunk_tiles: chunk_tiles.clamp(self.chunk_unit.into(), 1 << 15) as u32
                / self.chunk_unit
                * self.chunk_unit,
        }
    }
}

/// What a pass over one tile takes out of a submission's budget. Short passes are bound by memory.
pub fn tile_cost(world: GridSpec, tiling: Tiling, gates: usize, length: u32) -> u64 {
    let weight = gates.div_ceil(24).max(world.rule.layers()) as u64;
    let rows = tiling.height.min(world.size.height() + 2 * length);
    u64::from(tiling.width) * u64::from(rows) * u64::from(length.max(6)) * weight
}

/// The host's memory that a world on this device takes.
pub fn host_bytes_needed(gpu: &Gpu, size: Size, rule: Rule) -> u64 {
    let shares_memory = is_software(&gpu.info) || gpu.info.device_type == DeviceType::IntegratedGpu;
    2 * u64::from(shares_memory) * texture_bytes(gpu, size, rule)
}

/// The size of one of a world's two textures, or of all its slabs' if it is too large for that.
pub fn texture_bytes(gpu: &Gpu, size: Size, rule: Rule) -> u64 {
    let unfolded = (u64::from(size.width().div_ceil(CELLS)) * u64::from(size.height()))
        .saturating_mul(16 * rule.layers() as u64);
    let folding = Folding::new(size, rule.layers(), gpu.limits.max_texture_dimension_2d);
    folding.map_or(unfolded.max(largest_texture(&gpu.limits) + 1), |folding| folding.bytes())
}

/// wgpu has no limit for a texture's bytes. Its limit for a buffer is the driver's largest
/// allocation, except where it is 2 GiB less a byte: that is wgpu's own cap on buffers, on DX12,
/// OpenGL and Mesa. Vulkan promises images of 2 GiB.
fn largest_texture(limits: &wgpu::Limits) -> u64 {
    let side = u64::from(limits.max_texture_dimension_2d);
    let allocation = limits.max_buffer_size + u64::from(limits.max_buffer_size == i32::MAX as u64);
    allocation.min(16 * side * side)
}

pub fn fits_a_texture(gpu: &Gpu, size: Size, rule: Rule) -> bool {
    texture_bytes(gpu, size, rule) <= largest_texture(&gpu.limits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_side_of_131072_is_one_texture_where_wgpu_caps_buffers() {
        let limits = |max_buffer_size| wgpu::Limits {
            max_buffer_size,
            max_texture_dimension_2d: 16384,
            ..Default::default()
        };
        let bytes = Folding::new(Size::new(131_072, 131_072).unwrap(), 1, 16384).unwrap().bytes();
        assert_eq!(bytes, largest_texture(&limits(i32::MAX as u64)));
        assert_eq!(largest_texture(&limits(1 << 30)), 1 << 30);
    }

    #[test]
    fn a_row_stays_within_512_kib_on_an_adapter_that_allows_longer_ones() {
        let own = wgpu::Limits { max_texture_dimension_2d: 1 << 17, ..Default::default() };
        let side = crate::gpu::usable_limits(own).max_texture_dimension_2d;
        // The first is too wide. The second is too tall, and so its folds lie side by side.
        for (width, height) in [(10_000_000, 100), (65536, 2_000_000)] {
            let folding = Folding::new(Size::new(width, height).unwrap(), 1, side).unwrap();
            assert!(16 * folding.extent[0] <= 512 << 10, "{folding:?}");
        }
    }
}
