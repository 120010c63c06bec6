//! How large a soup the visitor's device runs smoothly, and the largest that it is offered.

use std::time::Duration;

use serde::Serialize;

use super::graphics::Graphics;
use super::opening::PAGE_LIMITS;
use crate::Result;
use crate::engine::gpu::race::{timed_soup, timed_world};
use crate::engine::{Backend, Engine, EngineExt, EngineKind, SlabBackend};
use crate::gpu::is_software;
use crate::grid::Size;
use crate::util::format;
use crate::util::time::Instant;

/// Samples are of this many generations, which is a whole number of passes on either engine.
const TIMED_GENERATIONS: u64 = 30;
/// No sample is begun after this long.
const TIMING: Duration = Duration::from_millis(60);
/// The first screen is never smaller than this.
const LEAST_SIDE: u32 = 512;

/// How one kind of engine is sized up.
struct SizingPlan {
    /// The side of the soup that is timed.
    timed_side: u32,
    /// A soup is smooth if the engine could step it this many times a second, flat out. That is far
    /// more than the screen's rate, since each frame has a short pass, a count and a picture.
    smooth_generations_a_second: f64,
    largest_side: u32,
}

const ON_A_GPU: SizingPlan = SizingPlan {
    timed_side: 8192,
    smooth_generations_a_second: 1000.0,
    largest_side: PAGE_LIMITS.side,
};
const ON_A_CPU: SizingPlan =
    SizingPlan { timed_side: 1024, smooth_generations_a_second: 3000.0, largest_side: 16384 };

/// Sides of square soups.
#[derive(Serialize)]
pub struct SoupSides {
    smooth: u32,
    largest: u32,
    /// The name of the engine that was timed.
    engine: &'static str,
}

impl SoupSides {
    /// Times the engine that a large grid would get. If that is a GPU which fails, it is given up.
    pub fn measure(kind: EngineKind, graphics: &mut Graphics) -> Result<Self> {
        let may_use_a_gpu = matches!(kind, EngineKind::Auto | EngineKind::Gpu);
        if may_use_a_gpu && let Ok(gpu) = graphics.gpu_for(kind) {
            let plan = if is_software(&gpu.info) { &ON_A_CPU } else { &ON_A_GPU };
            match plan.measure(&SlabBackend::gpus(vec![gpu])) {
                Ok(sides) => return Ok(sides),
                Err(error) => graphics.give_up(error.cause().to_string()),
            }
        }
        ON_A_CPU.measure(&SlabBackend::cpu())
    }
}

impl SizingPlan {
    fn measure(&self, backend: &dyn Backend) -> Result<SoupSides> {
        let size = Size::new(self.timed_side, self.timed_side)?;
        let mut engine = backend.engine(timed_world(size).into())?;
        engine.stop_skipping();
        engine.fill_random(&timed_soup(size)?)?;
        let rate = best_generations_a_second(&mut *engine)? * size.area() as f64;
        let side = (rate / self.smooth_generations_a_second).sqrt() as u32;
        let smooth = 1 << side.clamp(LEAST_SIDE, self.largest_side).ilog2();
        Ok(SoupSides { smooth, largest: self.largest_side, engine: backend.name() })
    }
}

/// Steps longer and longer samples, until the time is up. The first also compiles, and is not counted.
fn best_generations_a_second(engine: &mut dyn Engine) -> Result<f64> {
    engine.step(TIMED_GENERATIONS)?;
    let began = Instant::now();
    let mut generations = TIMED_GENERATIONS;
    let mut best = 0.0f64;
    while best == 0.0 || began.elapsed() < TIMING {
        let clock = Instant::now();
        engine.step(generations)?;
        // A browser's clock may count only whole milliseconds.
        let time = clock.elapsed().max(Duration::from_millis(1));
        best = best.max(format::per_second(generations as f64, time));
        generations *= 2;
    }
    Ok(best)
}
