//! Chooses the step kernel's shape for an adapter and a class of size, by a short benchmark whose
//! result is cached.

use std::borrow::Cow;
use std::time::{Duration, Instant};
use std::{env, fs};

use super::kernel_cache::{KernelCache, TunedShape};
use super::plan::{SUBMISSION_TIME, fits_a_texture};
use super::shape::{STEP, Shape};
use super::{GpuEngine, Plan};
use crate::engine::cpu::CpuEngine;
use crate::engine::{Engine, WorldSpec};
use crate::gpu::{Gpu, describe, is_software};
use crate::grid::{Cells, Edges, Fill, Size, Soup};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// The least time that is measured at once, so that a submission's overhead is negligible.
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(20);
/// The generations for which a candidate is checked: a multiple of every depth.
const CHECKED: u64 = 60;
/// Worlds of fewer cells, the default one among them, start without tuning. They use the cached
/// result for their class, if there is one.
const MIN_TUNED_AREA: u64 = 1 << 25;
/// The number of fastest shapes that are tried with taller and with shorter strips too.
const SHORTLIST_LEN: usize = 2;

/// The shapes that this adapter can run. Shuffles that leave most of a subgroup idle are left out.
pub fn candidates(gpu: &Gpu) -> Vec<Shape> {
    let suits = |shape: &Shape| {
        !shape.shuffle || (gpu.subgroup_size() / 2..=gpu.subgroup_size()).contains(&shape.lanes)
    };
    Shape::all(is_software(&gpu.info)).filter(suits).collect()
}

/// The plan for ordinary runs. `TERALIFE_KERNEL` can fix the shape.
pub fn tuned_plan(gpu: &Gpu, size: Size) -> Result<Plan> {
    let TunedShape { shape, rate } = match env::var("TERALIFE_KERNEL") {
        Ok(shape) => TunedShape { shape: shape.parse()?, rate: None },
        Err(_) => tuned_shape_for(gpu, size)?,
    };
    if shape.shuffle && shape.lanes > gpu.subgroup_size() {
        refuse!("the kernel {shape} needs subgroups of {}, which this adapter lacks", shape.lanes);
    }
    let mut plan = Plan::new(gpu, size, shape);
    if let Some(rate) = rate.filter(|_| !plan.software) {
        plan.budget = ((rate * SUBMISSION_TIME.as_secs_f64()) as u64).clamp(1 << 28, 1 << 41);
    }
    Ok(Plan { step: step_source()?, ..plan })
}

/// The text of `step.wgsl`, or of the file that `TERALIFE_STEP_SHADER` names in its place.
pub fn step_source() -> Result<Cow<'static, str>> {
    let Some(path) = env::var_os("TERALIFE_STEP_SHADER") else { return Ok(STEP.into()) };
    fs::read_to_string(path)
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
    let (info, release) = (&gpu.info, env!("CARGO_PKG_VERSION"));
    let key = format!(
        "{}; {} {}; teralife {release}; side {side}",
        describe(info),
        info.driver,
        info.driver_info
    );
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
    match tune(gpu, square, plans.collect()) {
        // The square did not fit. The real world may, or else it gets its own error later.
        Err(Error::Limit(_)) => Ok(untuned),
        result => result.inspect(|&tuned| {
            let mut cache = KernelCache::load();
            cache.insert(key, tuned);
            cache.save();
        }),
    }
}

/// The fastest plan that compiles and gets the cells right, at its best height of strip.
fn tune(gpu: &Gpu, size: Size, plans: Vec<Plan>) -> Result<TunedShape> {
    let tuner = Tuner::new(gpu, size)?;
    let mut ranking = tuner.rank(plans)?;
    ranking.truncate(SHORTLIST_LEN);
    let heights = ranking.into_iter().flat_map(|(plan, _)| {
        [plan.strip_rows, plan.strip_rows / 2, plan.strip_rows * 2]
            .map(|rows| Plan { strip_rows: rows.clamp(4, 4096), ..plan.clone() })
    });
    match tuner.rank(heights.collect())?.first() {
        Some((plan, rate)) => Ok(TunedShape {
            shape: Shape { height: Some(plan.strip_rows), ..plan.shape },
            rate: Some(*rate),
        }),
        None => Err(Error::Device(format!(
            "the driver of {} refuses every kernel, or computes wrong cells with it",
            gpu.info.name
        ))
        .with_remedy(Remedy::NewDriverOrCpu)),
    }
}

/// Checks and times plans, one engine at a time.
struct Tuner<'a> {
    gpu: &'a Gpu,
    timed: Size,
    /// A smaller soup after `CHECKED` generations on the CPU engine.
    expected: Cells,
}

impl<'a> Tuner<'a> {
    fn world(size: Size) -> WorldSpec {
        WorldSpec::new(size, Edges::Torus, Rule::default())
    }

    fn soup(size: Size) -> Result<Soup> {
        Soup::new(size, Fill::Density(0.5), 1)
    }

    /// The checked world has whole tiles and a narrow one for every shape.
    fn new(gpu: &'a Gpu, timed: Size) -> Result<Self> {
        let mut checker = CpuEngine::new(Self::world(Size::new(131 * 128, 300)?))?;
        Ok(Self { gpu, timed, expected: Self::step_soup(&mut checker)? })
    }

    fn step_soup(engine: &mut dyn Engine) -> Result<Cells> {
        let size = engine.world().size;
        engine.fill_random(&Self::soup(size)?)?;
        engine.step(CHECKED)?;
        engine.read(size.rect())
    }

    /// The plans that work, with their rates, the fastest first.
    fn rank(&self, plans: Vec<Plan>) -> Result<Vec<(Plan, f64)>> {
        let mut ranking = Vec::new();
        for plan in plans {
            let engine = |size| {
                GpuEngine::planned(self.gpu, Self::world(size), Plan { payback: 0, ..plan.clone() })
            };
            let rect = self.expected.rect();
            let found =
                Self::step_soup(&mut engine(Size::new(rect.width as u32, rect.height as u32)?)?);
            // A kernel that fails to compile is dropped, but a failed device ends tuning.
            self.gpu.check()?;
            if found.is_ok_and(|cells| cells == self.expected) {
                let rate = self.rate(engine(self.timed)?)?;
                ranking.push((plan, rate));
            }
        }
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(ranking)
    }

    /// The best of three timings. No cell is skipped, so the soup's age does not matter.
    fn rate(&self, mut engine: GpuEngine) -> Result<f64> {
        let mut generations = u64::from(engine.textures().layout.shape.depth);
        engine.stop_skipping();
        engine.fill_random(&Self::soup(self.timed)?)?;
        engine.prepare(generations)?;
        let mut best = 0.0f64;
        let mut samples = 0;
        while samples < 3 {
            let start = Instant::now();
            engine.step(generations)?;
            let time = start.elapsed();
            best = best.max(self.timed.area() as f64 * generations as f64 / time.as_secs_f64());
            if time < MIN_SAMPLE_TIME { generations *= 2 } else { samples += 1 }
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    #[test]
    fn tuning_skips_kernels_that_fail_to_compile_or_are_wrong() {
        // Its own device, since other tests must not see its errors.
        let gpu = testing::own_gpu();
        let size = Size::new(512, 512).unwrap();
        let plan = |shape: &str, step: String| Plan {
            step: step.into(),
            ..Plan::new(&gpu, size, shape.parse().unwrap())
        };
        let broken = plan("d4-t1-r2-l8-halo", STEP.replace("fn feed", "fn"));
        // It would be the fastest, since it writes nothing.
        let wrong = plan("d4-t2-r2-l8-halo", STEP.replace("< strip.written_rows", "< 1u"));
        let right = plan("d1-t1-r1-l8-halo", STEP.into());

        let tuned = tune(&gpu, size, vec![broken.clone(), wrong.clone(), right.clone()]).unwrap();
        assert_eq!(Shape { height: None, ..tuned.shape }, right.shape);
        assert!(tuned.shape.height.is_some());
        let refusal = tune(&gpu, size, vec![broken, wrong]).unwrap_err();
        assert!(refusal.to_string().contains("the cpu engine"), "{refusal}");
    }
}
