//! Chooses the step kernel's shape for an adapter and a class of size, by a race whose result is
//! cached.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::env;
use std::ops::RangeInclusive;

use super::capacity::fits_a_texture;
use super::kernel_cache::{self, KernelCache, TunedShape};
use super::plan::{Plan, SUBMISSION_TIME};
use super::race::race;
use super::shape::{KernelShape, STEP};
use crate::gpu::{Gpu, is_software};
use crate::grid::Size;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::{IN_A_BROWSER, files};
use crate::{Error, Result};

/// Worlds of fewer cells, the default one among them, start without tuning. They use the cached
/// result for their class, if there is one.
const MIN_TUNED_AREA: u64 = 1 << 25;

/// The sides of the classes of size are the powers of two in these ranges.
const HARDWARE_CLASSES: RangeInclusive<u32> = 4096..=65536;
const SOFTWARE_CLASSES: RangeInclusive<u32> = 8192..=8192;

/// On a software adapter, a world that has no class but has this many cells gets the deepest
/// kernel.
const MIN_DEEP_AREA: u64 = 1 << 24;

/// A budget that comes from a measured rate is kept within this range of cell updates.
const TUNED_BUDGETS: RangeInclusive<u64> = 1 << 28..=1 << 41;

/// The shapes that this adapter can run. Shuffles that leave most of a subgroup idle are left out.
pub fn candidates(gpu: &Gpu) -> Vec<KernelShape> {
    let fits_a_subgroup = |lanes| (gpu.subgroup_size() / 2..=gpu.subgroup_size()).contains(&lanes);
    let suits = |shape: &KernelShape| !shape.shuffle || fits_a_subgroup(shape.lanes);
    KernelShape::all(is_software(&gpu.info)).filter(suits).collect()
}

/// The shape that `TERALIFE_KERNEL` fixes, if it is set.
fn fixed_shape(gpu: &Gpu) -> Result<Option<KernelShape>> {
    let Ok(name) = env::var("TERALIFE_KERNEL") else { return Ok(None) };
    let shape: KernelShape = name.parse()?;
    if shape.shuffle && shape.lanes > gpu.subgroup_size() {
        refuse!("the kernel {shape} needs subgroups of {}, which this adapter lacks", shape.lanes);
    }
    Ok(Some(shape))
}

/// The shape that a small world gets.
pub fn untuned_shape(gpu: &Gpu) -> Result<KernelShape> {
    let first = || KernelShape::all(is_software(&gpu.info)).next().expect("there are candidates");
    Ok(fixed_shape(gpu)?.unwrap_or_else(first))
}

/// The plan for ordinary runs. The first large world of its class waits here for a race.
pub fn tuned_plan(gpu: &Gpu, size: Size) -> Result<Plan> {
    let TunedShape { shape, rate } = match fixed_shape(gpu)? {
        Some(shape) => TunedShape { shape, rate: None },
        None => tuned_shape_for(gpu, size)?,
    };
    let mut plan = Plan::new(gpu, size, shape);
    if let Some(rate) = rate
        && !plan.software
    {
        let updates = (rate * SUBMISSION_TIME.as_secs_f64()) as u64;
        plan.budget = updates.clamp(*TUNED_BUDGETS.start(), *TUNED_BUDGETS.end());
    }
    Ok(Plan { step: step_source()?, ..plan })
}

/// The text of `step.wgsl`, or of the file that `TERALIFE_STEP_SHADER` names in its place.
pub fn step_source() -> Result<Cow<'static, str>> {
    let Some(path) = env::var_os("TERALIFE_STEP_SHADER") else { return Ok(STEP.into()) };
    files::read_to_string(path)
        .map(Cow::from)
        .or_else(|error| refuse!("TERALIFE_STEP_SHADER: {error}"))
}

/// A world's class of size, as the side of the square that stands for it in a race. That is the
/// largest class whose square has no more cells than the world. Small worlds have no class.
fn class_of(gpu: &Gpu, size: Size) -> Option<u32> {
    let classes = if is_software(&gpu.info) { SOFTWARE_CLASSES } else { HARDWARE_CLASSES };
    let side = (1 << (size.area().ilog2() / 2)).min(*classes.end());
    classes.contains(&side).then_some(side)
}

/// The shape for a world that is too small to have a class.
fn shape_without_a_class(gpu: &Gpu, size: Size, candidates: &[KernelShape]) -> KernelShape {
    if is_software(&gpu.info) && size.area() >= MIN_DEEP_AREA {
        // In software, loads and stores cost so much that the deepest kernel always wins. Of
        // several that are as deep, this is the first.
        let deepest = candidates.iter().min_by_key(|shape| Reverse(shape.depth));
        return *deepest.expect("there are candidates");
    }
    candidates[0]
}

/// The cached winner of the world's class. If there is none, a large world runs the race, and a
/// smaller one makes do with the first candidate.
fn tuned_shape_for(gpu: &Gpu, size: Size) -> Result<TunedShape> {
    let candidates = candidates(gpu);
    // A browser has no cache, and so would run the race at every visit.
    let Some(side) = class_of(gpu, size).filter(|_| !IN_A_BROWSER) else {
        return Ok(TunedShape { shape: shape_without_a_class(gpu, size, &candidates), rate: None });
    };
    let key = kernel_cache::key(gpu, &format!("side {side}"));
    if let Some(cached) = KernelCache::load().get(&key)
        && candidates.contains(&KernelShape { height: None, ..cached.shape })
    {
        return Ok(cached);
    }

    let untuned = TunedShape { shape: candidates[0], rate: None };
    let square = Size::new(side, side)?;
    if size.area() < MIN_TUNED_AREA || !fits_a_texture(gpu, square, Rule::default()) {
        return Ok(untuned);
    }
    let plans = candidates.iter().map(|&shape| Plan::new(gpu, square, shape));
    match race(gpu, square, plans.collect()) {
        Ok(winner) => {
            KernelCache::update(|cache| cache.insert(key, winner));
            Ok(winner)
        }
        // The square did not fit. The real world may, or else it gets its own error later.
        Err(error) if matches!(error.cause(), Error::Limit(_)) => Ok(untuned),
        Err(error) => Err(error),
    }
}
