//! Steps an *ensemble*: many small worlds of one size and rule, by the same generations.
//!
//! One small world cannot fill a GPU, and hardly a vector register. So the worlds are packed into
//! [bundles](Bundle), and many bundles are stepped at once.

use fearless_simd::Level;

use super::bundle::Bundle;
use super::cpu::{CpuBundleStepper, has_a_narrow_kernel};
use super::gpu::GpuBundles;
use super::selector::EngineSelector;
use super::world_spec::GridSpec;
use crate::gpu::{Gpu, wait};
use crate::rule::Rule;
use crate::util::threads;
use crate::{Error, Result};

/// A world of more cells is always stepped alone.
const MAX_AREA: u64 = 1 << 20;
/// Fewer worlds would leave most of a bundle empty.
const MIN_WORLDS: usize = Bundle::MEMBERS / 2;
/// The most cells in a world that the CPU steps faster in a bundle than alone, as measured on sweeps
/// with AVX-512. Alone, a narrow world has a fast kernel. In a bundle, Life has one.
const MAX_NARROW_AREA: u64 = 1 << 12;
const MAX_LIFE_AREA: u64 = 1 << 16;
const MAX_OTHER_AREA: u64 = 1 << 14;
/// In a longer run, most small worlds settle early on. The cpu engine then skips them.
const LONG_RUN: u64 = 1 << 14;
/// In a run of up to this many generations, copying an array into an engine and out again takes
/// longer than stepping it.
const SHORT_RUN: u64 = 64;
/// `auto` opens a GPU for more than this many cell updates to each core. The cores do that many in
/// about the time that the opening takes.
const UPDATES_A_CORE_WORTH_A_GPU: f64 = (1u64 << 35) as f64;

/// The words in a round of bundles on a GPU. They fill the largest, and are far below the least
/// that WebGPU allows in a buffer.
const GPU_ROUND_WORDS: usize = 1 << 22;
/// The most words that a round gives each core, so that they stay in its cache.
const CORE_ROUND_WORDS: usize = 1 << 17;
/// The words that a core or a GPU steps between two looks at whether to go on, under a rule of one
/// layer. That takes up to a few tenths of a second, under a heavy rule on weak hardware.
const SLICE_WORDS: u64 = 1 << 27;
/// A generation of a round takes at least as long as this many words do, however small it is.
const LEAST_CPU_WORDS: u64 = 1 << 9;
const LEAST_GPU_WORDS: u64 = 1 << 19;

/// Some worlds that are to be stepped.
#[derive(Clone, Copy, Debug)]
pub struct Ensemble {
    /// What each of them is.
    pub world: GridSpec,
    pub worlds: usize,
    pub generations: u64,
    /// Whether their cells come in arrays and go back into them. If not, they are soups.
    pub is_in_arrays: bool,
}

impl Ensemble {
    fn is_faster_in_bundles_on_the_cpu(self) -> bool {
        if self.is_in_arrays && self.generations <= SHORT_RUN {
            return true;
        }
        let most_cells = if has_a_narrow_kernel(self.world) {
            MAX_NARROW_AREA
        } else if self.world.rule == Rule::default() {
            MAX_LIFE_AREA
        } else {
            MAX_OTHER_AREA
        };
        self.world.size.area() <= most_cells && self.generations <= LONG_RUN
    }
}

/// What steps an ensemble. The caller gives it the bundles in *rounds*, each of which goes through
/// all its generations before the next begins.
pub struct EnsembleStepper {
    world: GridSpec,
    hardware: EnsembleHardware,
}

enum EnsembleHardware {
    Cpu(CpuBundleStepper),
    Gpu(Box<Gpu>),
}

impl EnsembleStepper {
    /// The stepper for an ensemble, on the hardware that the selector allows. It is `None` if the
    /// worlds must be stepped one by one, or if that is faster.
    pub fn chosen(selector: &EngineSelector, ensemble: Ensemble) -> Result<Option<Self>> {
        let Ensemble { world, worlds, generations, .. } = ensemble;
        let area = world.size.area();
        let can_be_bundled =
            world.rule.has_truth_table() && !world.edges.is_twisted() && area <= MAX_AREA;
        if !can_be_bundled || worlds < MIN_WORLDS {
            return Ok(None);
        }
        let updates = area as f64 * worlds as f64 * generations as f64;
        let is_worth_a_gpu = updates > UPDATES_A_CORE_WORTH_A_GPU * threads::count() as f64;
        if let Some(gpu) = selector.gpu_for_an_ensemble(world, is_worth_a_gpu)? {
            return Ok(Some(Self::on_gpu(world, gpu)));
        }
        Ok(ensemble.is_faster_in_bundles_on_the_cpu().then(|| Self::on_cpu(world, Level::new())))
    }

    pub fn on_cpu(world: GridSpec, level: Level) -> Self {
        Self { world, hardware: EnsembleHardware::Cpu(CpuBundleStepper::new(world, level)) }
    }

    pub fn on_gpu(world: GridSpec, gpu: Gpu) -> Self {
        Self { world, hardware: EnsembleHardware::Gpu(gpu.into()) }
    }

    /// What each of the worlds is.
    pub fn world(&self) -> GridSpec {
        self.world
    }

    /// The worlds that a round should have. On the CPU, a longer run has smaller rounds, so that
    /// its results come steadily.
    pub fn worlds_in_a_round(&self, generations: u64) -> usize {
        let bundles_in = |words: usize| (words / Bundle::words_for(self.world)).max(1);
        let bundles = match self.hardware {
            EnsembleHardware::Gpu(_) => bundles_in(GPU_ROUND_WORDS),
            EnsembleHardware::Cpu(_) => {
                let words_in_a_slice = (SLICE_WORDS / generations.max(1)) as usize;
                threads::count() * bundles_in(words_in_a_slice.min(CORE_ROUND_WORDS))
            }
        };
        bundles * Bundle::MEMBERS
    }

    /// Steps a round of at least one bundle. Once `goes_on` is false, this gives
    /// [`Error::Interrupted`], and the bundles are of no use.
    pub fn step(
        &self,
        bundles: &mut [Bundle],
        generations: u64,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<()> {
        let words_in = |bundles: usize| (bundles * Bundle::words_for(self.world)) as u64;
        match &self.hardware {
            EnsembleHardware::Cpu(stepper) => {
                let words_a_core = words_in(bundles.len().div_ceil(threads::count()));
                in_slices(generations, words_a_core.max(LEAST_CPU_WORDS), goes_on, |slice| {
                    stepper.step(bundles, slice);
                    Ok(())
                })
            }
            EnsembleHardware::Gpu(gpu) => {
                let words = words_in(bundles.len()).max(LEAST_GPU_WORDS);
                let mut on_device = wait(GpuBundles::upload(gpu, self.world, bundles))?;
                in_slices(generations, words, goes_on, |slice| wait(on_device.step(slice)))?;
                wait(on_device.download(bundles))
            }
        }
    }
}

/// Calls `step` with a slice of the generations at a time, if a generation has so many `words`.
fn in_slices(
    generations: u64,
    words: u64,
    goes_on: &dyn Fn() -> bool,
    mut step: impl FnMut(u64) -> Result<()>,
) -> Result<()> {
    let longest_slice = (SLICE_WORDS / words).max(1);
    let mut left = generations;
    while left > 0 {
        if !goes_on() {
            return Err(Error::stopped());
        }
        let slice = left.min(longest_slice);
        step(slice)?;
        left -= slice;
    }
    Ok(())
}
