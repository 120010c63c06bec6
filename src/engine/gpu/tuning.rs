//! Chooses the step kernel's shape for an adapter and a class of size, by a race whose result is
//! cached.

use std::borrow::Cow;
use std::env;

use super::Plan;
use super::kernel_cache::{self, KernelCache, TunedShape};
use super::plan::{SUBMISSION_TIME, fits_a_texture};
use super::race::race;
use super::shape::{STEP, Shape};
use crate::gpu::{Gpu, is_software};
use crate::grid::Size;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::files;
use crate::{Error, Result};

/// Worlds of fewer cells, the default one among them, start without tuning. They use the cached
/// result for their class, if there is one.
const MIN_TUNED_AREA: u64 = 1 << 25;

/// The shapes that this adapter can run. Shuffles that leave most of a subgroup idle are left out.
pub fn candidates(gpu: &Gpu) -> Vec<Shape> {
    let suits = |shape: &Shape| {
        !shape.shuffle || (gpu.subgroup_size() / 2..=gpu.subgroup_size()).contains(&shape.lanes)
    };
    Shape::all(is_software(&gpu.info)).filter(suits).collect()
}

/// The shape that `TERALIFE_KERNEL` fixes, if it is set.
fn fixed_shape(gpu: &Gpu) -> Result<Option<Shape>> {
    let Ok(name) = env::var("TERALIFE_KERNEL") else { return Ok(None) };
    let shape: Shape = name.parse()?;
    if shape.shuffle && shape.lanes > gpu.subgroup_size() {
        refuse!("the kernel {shape} needs subgroups of {}, which this adapter lacks", shape.lanes);
    }
    Ok(Some(shape))
}

/// The shape that a small world gets.
pub fn untuned_shape(gpu: &Gpu) -> Result<Shape> {
    let first = || Shape::all(is_software(&gpu.info)).next().expect("there are candidates");
    Ok(fixed_shape(gpu)?.unwrap_or_else(first))
}

/// The plan for ordinary runs.
pub fn tuned_plan(gpu: &Gpu, size: Size) -> Result<Plan> {
    let TunedShape { shape, rate } = match fixed_shape(gpu)? {
        Some(shape) => TunedShape { shape, rate: None },
        None => tuned_shape_for(gpu, size)?,
    };
    let mut plan = Plan::new(gpu, size, shape);
    if let Some(rate) = rate.filter(|_| !plan.software) {
        plan.budget = ((rate * SUBMISSION_TIME.as_secs_f64()) as u64).clamp(1 << 28, 1 << 41);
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

/// The side of the square that stands for a world in tuning: the largest power of two that has no
/// more cells. Small worlds have no class.
fn class_of(gpu: &Gpu, size: Size) -> Option<u32> {
    let [least, most] = if is_software(&gpu.info) { [8192, 8192] } else { [4096, 65536] };
    Some(most.min(1 << (size.area().ilog2() / 2))).filter(|&side| side >= least)
}

fn tuned_shape_for(gpu: &Gpu, size: Size) -> Result<TunedShape> {
    let candidates = candidates(gpu);
    let untuned = TunedShape { shape: candidates[0], rate: None };
    let Some(side) = class_of(gpu, size) else {
        // In software, loads and stores cost so much that the deepest kernel always wins.
        let is_deep_enough = is_software(&gpu.info) && size.area() >= 1 << 24;
        let deepest = candidates.iter().rev().copied().max_by_key(|shape| shape.depth);
        return Ok(deepest
            .filter(|_| is_deep_enough)
            .map_or(untuned, |shape| TunedShape { shape, rate: None }));
    };
    let key = kernel_cache::key(gpu, &format!("side {side}"));
    let is_candidate =
        |tuned: &TunedShape| candidates.contains(&Shape { height: None, ..tuned.shape });
    if let Some(tuned) = KernelCache::load().get(&key).filter(is_candidate) {
        return Ok(tuned);
    }
    let square = Size::new(side, side)?;
    if size.area() < MIN_TUNED_AREA || !fits_a_texture(gpu, square, Rule::default()) {
        return Ok(untuned);
    }
    let plans = candidates.iter().map(|&shape| Plan::new(gpu, square, shape));
    match race(gpu, square, plans.collect()) {
        // The square did not fit. The real world may, or else it gets its own error later.
        Err(error) if matches!(error.cause(), Error::Limit(_)) => Ok(untuned),
        result => result.inspect(|&tuned| KernelCache::update(|cache| cache.insert(key, tuned))),
    }
}
