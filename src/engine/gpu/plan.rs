//! The choices that decide how fast a world is stepped, which are made before anything is
//! allocated.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::time::Duration;

use wgpu::{AdapterInfo, Backend, DeviceType};

use super::folding::Folding;
use super::layout::{Layout, tile_cost};
use super::one_generation;
use super::preamble::{REACH, wgsl};
use super::shape::{KernelShape, STEP};
use crate::engine::tiling::Tiling;
use crate::engine::{GridSpec, SlabPart};
use crate::gpu::{Gpu, is_software};
use crate::grid::Size;
use crate::grid::texel::CELLS;
use crate::util::threads;

/// How long a submission of [`Plan::budget`] should take.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(30);
/// Rows in a tile are a multiple of this, so that the blocks summed for drawing never straddle two.
pub const TILE_ROW_UNIT: u32 = 32;

/// The most jobs in a chunk. They lie along one dimension of a dispatch, where WebGPU promises only
/// 65,535 workgroups.
const MAX_CHUNK_TILES: u64 = 1 << 15;
/// [`Plan::payback`] on a software adapter, where a deep kernel takes long to compile.
const SOFTWARE_PAYBACK: u64 = 1 << 28;

/// A strip is efficient if it has this many rows of its own for each row of halo that it steps.
const ROWS_A_HALO_ROW: u32 = 8;
/// The fewest rows in a strip.
const MIN_STRIP_ROWS: u32 = 4;
/// The most rows in a strip are four times the efficient height, but within this range.
const TALLEST_STRIP: RangeInclusive<u64> = 256..=2048;

/// What is assumed of a kind of adapter, until tuning has measured it.
#[derive(Clone, Copy, Debug)]
struct AdapterProfile {
    /// The invocations that keep the adapter full.
    invocations: u64,
    /// The workgroups that give each of its processors one.
    workgroups: u64,
    /// The cell updates that take it some tens of milliseconds.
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

    /// The tallest strip that leaves no processor without a workgroup. It may be 0.
    fn rows_for_every_processor(self, size: Size, shape: KernelShape) -> u64 {
        rows_of_all_strips(size, shape) / (self.workgroups * u64::from(shape.lanes))
    }

    /// The rows in a strip: a power of two. A strip steps rows of halo beside its own, so the
    /// taller the better, as long as there are enough strips to fill the device.
    fn strip_rows(self, size: Size, shape: KernelShape) -> u32 {
        // The warm-up loop skips half of the work on the halo.
        let halo_rows = if shape.warm_up { shape.depth } else { 2 * shape.depth };
        let efficient = u64::from(ROWS_A_HALO_ROW * halo_rows).next_power_of_two();

        // A large world keeps the device full even with tall strips. In a smaller one, strips are
        // made efficient unless that would leave some processors with no workgroup at all.
        let keeps_it_full = rows_of_all_strips(size, shape) / self.invocations;
        let rows = keeps_it_full.max(efficient.min(self.rows_for_every_processor(size, shape)));

        let fewest = u64::from(halo_rows.max(MIN_STRIP_ROWS));
        let most = (4 * efficient).clamp(*TALLEST_STRIP.start(), *TALLEST_STRIP.end());
        1 << rows.clamp(fewest, most).ilog2()
    }
}

fn rows_of_all_strips(size: Size, shape: KernelShape) -> u64 {
    u64::from(size.width().div_ceil(CELLS * shape.texels)) * u64::from(size.height())
}

/// The choices that affect speed and never the result.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The shape for Conway's rule. [`Plan::layout`] cuts it down for a heavier one.
    pub shape: KernelShape,
    /// Whether the adapter is a software renderer.
    pub software: bool,
    /// About how many rows an invocation steps: a power of two.
    pub strip_rows: u32,
    /// The tallest strip that leaves none of the adapter's processors without a workgroup.
    pub rows_for_every_processor: u64,
    /// The longest side that a texture may have.
    pub texture_side: u32,
    /// The jobs in a chunk are a multiple of this, so that a binding can start at each chunk.
    pub chunk_unit: u32,
    /// The most cell updates of Conway's rule in one submission.
    pub budget: u64,
    /// A kernel is compiled only for a run of at least this many cell updates times its depth.
    pub payback: u64,
    /// The text of the step shader.
    pub step: Cow<'static, str>,
}

impl Plan {
    /// The plan for a world of this size, by what is assumed of this kind of adapter.
    pub fn new(gpu: &Gpu, size: Size, shape: KernelShape) -> Self {
        Self::for_profile(
            AdapterProfile::of(&gpu.info),
            is_software(&gpu.info),
            &gpu.limits,
            size,
            shape,
        )
    }

    /// The plan on a discrete GPU with wgpu's default limits.
    pub(super) fn for_a_discrete_gpu(size: Size, shape: KernelShape) -> Self {
        Self::for_profile(AdapterProfile::DISCRETE, false, &wgpu::Limits::default(), size, shape)
    }

    fn for_profile(
        profile: AdapterProfile,
        software: bool,
        limits: &wgpu::Limits,
        size: Size,
        shape: KernelShape,
    ) -> Self {
        let job_bytes = size_of::<wgsl::TexelRect>() as u32;
        Self {
            shape,
            software,
            strip_rows: shape.height.unwrap_or_else(|| profile.strip_rows(size, shape)),
            rows_for_every_processor: profile.rows_for_every_processor(size, shape),
            texture_side: limits.max_texture_dimension_2d,
            chunk_unit: limits.min_storage_buffer_offset_alignment.div_ceil(job_bytes),
            budget: profile.budget,
            payback: if software { SOFTWARE_PAYBACK } else { 0 },
            step: STEP.into(),
        }
    }

    /// The layout of a world, which must fit a texture.
    pub fn layout(&self, world: GridSpec, part: SlabPart) -> Layout {
        let gates = one_generation::cost_in_gates(world.rule);
        let shape = self.shape.suited_to(world, gates, self.software);
        let strip_rows = if one_generation::is_needed(world) {
            one_generation::strip_rows(world.rule, self.strip_rows, self.rows_for_every_processor)
        } else {
            self.strip_rows
        };
        let tiling = Tiling::new(world.size, shape.tile_columns() * CELLS, strip_rows.max(REACH));
        let folding = Folding::new(part.stored(world.size), world.rule.layers(), self.texture_side)
            .expect("the world fits a texture");

        // A chunk is as much of the longest pass as one submission has time for.
        let in_budget = self.budget / tile_cost(world, tiling, gates, shape.depth);
        let most_tiles = in_budget.clamp(self.chunk_unit.into(), MAX_CHUNK_TILES) as u32;
        let chunk_tiles = most_tiles - most_tiles % self.chunk_unit;
        Layout { world, part, shape, folding, tiling, strip_rows, chunk_tiles, gates }
    }
}
