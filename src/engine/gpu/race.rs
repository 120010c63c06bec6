//! Times the step kernel's shapes on a device, and finds the fastest with its best height of strip.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::engine::GpuEngine;
use super::kernel_cache::TunedShape;
use super::plan::Plan;
use super::shape::KernelShape;
use crate::engine::comparison::Comparison;
use crate::engine::{Engine, EngineExt, GridSpec};
use crate::gpu::Gpu;
use crate::grid::texel::CELLS;
use crate::grid::{Edges, Fill, Size, Soup};
use crate::rule::Rule;
use crate::util::remedy::Remedy;
use crate::util::time::Instant;
use crate::{Error, Result};

/// The heights of strip that are timed are the powers of two in this range. Short strips waste more
/// on their halos, but a large GPU needs many strips to fill it.
pub const STRIP_ROWS: RangeInclusive<u32> = 8..=2048;

/// The least time that is measured at once, so that a submission's overhead is negligible.
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(20);
/// A rate is the best of this many samples, or of as many as begin within [`MAX_SAMPLING_TIME`].
const SAMPLES: u32 = 3;
const MAX_SAMPLING_TIME: Duration = Duration::from_millis(300);
/// A shape is tried at other heights only if it first reaches this share of the leader's rate.
const CONTENDER_SHARE: f64 = 0.75;

/// Conway's rule on a torus, which is what is timed.
pub fn timed_world(size: Size) -> GridSpec {
    GridSpec::new(size, Edges::Torus, Rule::default())
}

/// The soup that is timed, which is always the same.
pub fn timed_soup(size: Size) -> Result<Soup> {
    Soup::new(size, Fill::Density(0.5), 1)
}

/// An engine that holds the timed soup. It skips no cell, so the soup's age does not matter.
pub fn timed_engine(gpu: &Gpu, size: Size, plan: Plan) -> Result<GpuEngine> {
    let depth = plan.shape.depth;
    let mut engine = GpuEngine::planned(gpu, timed_world(size), Plan { payback: 0, ..plan })?;
    engine.stop_skipping();
    engine.fill_random(&timed_soup(size)?)?;
    engine.prepare(depth.into())?;
    engine.finish()?;
    Ok(engine)
}

/// The cell updates a second of a [`timed_engine`]. The generations are doubled until they take
/// long enough to count as a sample.
pub fn measure_rate(engine: &mut GpuEngine) -> Result<f64> {
    let area = engine.grid_spec().size.area() as f64;
    let mut generations = u64::from(engine.textures().layout.shape.depth);
    let mut best = 0.0f64;
    let mut samples = 0;
    let began = Instant::now();
    while samples == 0 || (samples < SAMPLES && began.elapsed() < MAX_SAMPLING_TIME) {
        let clock = Instant::now();
        engine.step(generations)?;
        let time = clock.elapsed();
        best = best.max(area * generations as f64 / time.as_secs_f64());
        if time < MIN_SAMPLE_TIME {
            generations *= 2;
        } else {
            samples += 1;
        }
    }
    Ok(best)
}

/// The fastest of the plans that compile and get the cells right.
pub fn race(gpu: &Gpu, size: Size, plans: Vec<Plan>) -> Result<TunedShape> {
    let mut working = Vec::new();
    for plan in plans {
        if is_right(gpu, &plan, plan.shape.depth)? {
            working.push(plan);
        }
    }
    let rate_of = |plan: &Plan| measure_rate(&mut timed_engine(gpu, size, plan.clone())?);
    for TimedPlan { plan, rate } in rank(working, rate_of)? {
        // The winner is checked again at its own height, and with its shorter passes too.
        if is_right(gpu, &plan, plan.shape.lengths().sum())? {
            let shape = KernelShape { height: Some(plan.strip_rows), ..plan.shape };
            return Ok(TunedShape { shape, rate: Some(rate) });
        }
    }
    Err(Error::Device(format!(
        "{} refuses every kernel, or computes wrong cells with it",
        gpu.info.name
    ))
    .with_remedy(Remedy::NewDriverOrCpu))
}

/// Whether a plan compiles, and matches the CPU over these generations and three passes more. A
/// failed device is an error.
fn is_right(gpu: &Gpu, plan: &Plan, generations: u32) -> Result<bool> {
    // This width has whole tiles and a narrow one for every shape.
    let world = timed_world(Size::new(131 * CELLS, 300)?);
    let mut engine = GpuEngine::planned(gpu, world, Plan { payback: 0, ..plan.clone() })?;
    let stepped = Comparison::new(&mut engine)?.step(generations + 3 * plan.shape.depth);
    gpu.check()?;
    Ok(stepped.is_ok())
}

struct TimedPlan {
    plan: Plan,
    /// Cell updates a second.
    rate: f64,
}

/// Times the plans, and sorts them with the fastest first. Each that comes near the leader's rate
/// is given its best height of strip.
fn rank(plans: Vec<Plan>, mut rate_of: impl FnMut(&Plan) -> Result<f64>) -> Result<Vec<TimedPlan>> {
    let mut ranking = Vec::new();
    let mut leading_rate = 0.0;
    // The leader's best height, divided by its usual one. That shows how many strips fill this
    // device, so each later plan is first timed at the same multiple of its own usual height.
    let mut height_factor = 1.0;
    for plan in plans {
        let mut time = |strip_rows| {
            let plan = Plan { strip_rows, ..plan.clone() };
            Ok(TimedPlan { rate: rate_of(&plan)?, plan })
        };
        let usual_rows = f64::from(plan.strip_rows);
        let first_rows = (usual_rows * height_factor) as u32;
        let mut timed = time(first_rows.clamp(*STRIP_ROWS.start(), *STRIP_ROWS.end()))?;
        if timed.rate >= CONTENDER_SHARE * leading_rate {
            timed = climb(timed, time)?;
        }
        if timed.rate > leading_rate {
            leading_rate = timed.rate;
            height_factor = f64::from(timed.plan.strip_rows) / usual_rows;
        }
        ranking.push(timed);
    }
    ranking.sort_by(|a, b| b.rate.total_cmp(&a.rate));
    Ok(ranking)
}

/// Halves the strips' height for as long as that is faster. If the first halving is no faster, it
/// doubles the height for as long as that is faster.
fn climb(first: TimedPlan, mut time: impl FnMut(u32) -> Result<TimedPlan>) -> Result<TimedPlan> {
    let first_rows = first.plan.strip_rows;
    let mut best = first;
    let halve = |rows| rows / 2;
    let double = |rows| rows * 2;
    for change in [halve, double] {
        while STRIP_ROWS.contains(&change(best.plan.strip_rows)) {
            let next = time(change(best.plan.strip_rows))?;
            if next.rate <= best.rate {
                break;
            }
            best = next;
        }
        if best.plan.strip_rows != first_rows {
            break;
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::shape::STEP;
    use crate::testing;

    #[test]
    fn the_race_drops_kernels_that_fail_to_compile_or_are_wrong() {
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
        let wrong_in_short_passes = plan(
            "d4-t1-r1-l8-halo",
            STEP.replace("< strip.written_rows", "< strip.written_rows * u32(DEPTH > 1u)"),
        );
        let right = plan("d1-t1-r1-l8-halo", STEP.into());

        let bad = vec![broken, wrong, wrong_in_short_passes];
        let tuned = race(&gpu, size, [&bad[..], std::slice::from_ref(&right)].concat()).unwrap();
        assert_eq!(KernelShape { height: None, ..tuned.shape }, right.shape);
        assert!(tuned.shape.height.is_some());
        let refusal = race(&gpu, size, bad).unwrap_err();
        assert!(refusal.to_string().contains("the cpu engine"), "{refusal}");
    }

    /// The model is of a GPU whose rate grows with its warps, up to the number that fill it, and
    /// falls with the rows of halo.
    #[test]
    fn the_race_finds_the_best_height_for_a_gpu_of_any_width() {
        // An H100 has 528 schedulers, and each needs several warps to hide their latency.
        for (side, full) in [(8192, 4 * 528), (4096, 528), (16384, 16), (65536, 4 * 528)] {
            let size = Size::new(side, side).unwrap();
            let rate = |Plan { shape, strip_rows, .. }: &Plan| {
                let warps = side / (CELLS * shape.texels) * side / strip_rows / 32;
                f64::from(warps.min(full) * strip_rows) / f64::from(strip_rows + shape.depth)
            };
            let plans = KernelShape::all(false).map(|shape| Plan::for_a_discrete_gpu(size, shape));
            let plans = Vec::from_iter(plans);
            let at_every_height = plans.iter().flat_map(|plan| {
                (3..=11).map(|power| rate(&Plan { strip_rows: 1 << power, ..plan.clone() }))
            });
            let best = at_every_height.fold(0.0, f64::max);

            let ranking = rank(plans, |plan| Ok(rate(plan))).unwrap();
            assert_eq!(ranking[0].rate, best, "{side}");
            if side == 8192 {
                assert_eq!(ranking[0].plan.strip_rows, 8);
            }
        }
    }
}
