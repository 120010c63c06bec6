//! Times the bouncing balls at one density: against the all-pairs reference, and at growing counts.

use serde::Serialize;

use crate::Result;
use crate::balls::{BallCheck, BallSettings, BallSim, Collisions, ReferenceSubstep};
use crate::gpu::Gpu;
use crate::grid::Size;
use crate::util::time::Instant;

/// The box's area for each ball, in pixels. A ball covers about a fifth of it.
const AREA_PER_BALL: f64 = 8000.0;
const COUNTS: [u64; 3] = [10_000, 100_000, 1_000_000];

/// The field names are a stable interface.
#[derive(Serialize)]
pub struct BallsRow {
    pub count: u64,
    pub engine: &'static str,
    pub seconds_a_step: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times_reference: Option<f64>,
    /// The time divided by the time for a tenth as many balls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times_a_tenth: Option<f64>,
}

/// Leaves out boxes of a longer side than twice `max_side`. `None` if a result is wrong.
pub fn time_balls(gpu: &Gpu, max_side: u32) -> Result<Option<Vec<BallsRow>>> {
    // Each simulation, and its best time for a step.
    let mut sims = Vec::new();
    for count in COUNTS {
        let side = (count as f64 * AREA_PER_BALL).sqrt() as u32;
        if side / 2 <= max_side {
            let settings = BallSettings {
                count,
                size: Size::new(side, side)?,
                collisions: Collisions::Elastic,
                seed: 1,
                ..BallSettings::default()
            };
            let mut sim = BallSim::new(gpu, &settings)?;
            let mut check = BallCheck::default();
            check.step(&mut sim)?;
            if check.fault.is_some() {
                return Ok(None);
            }
            sims.push((sim, f64::MAX));
        }
    }
    let mut reference = f64::MAX;
    for _ in 0..3 {
        for (sim, best) in &mut sims {
            let steps = (2 * COUNTS[2] / sim.count() as u64).min(20);
            let clock = Instant::now();
            for _ in 0..steps {
                sim.step()?;
            }
            *best = best.min(clock.elapsed().as_secs_f64() / steps as f64);
        }
        let Some((sim, _)) = sims.first() else { return Ok(Some(Vec::new())) };
        let balls = sim.balls()?;
        let clock = Instant::now();
        std::hint::black_box(ReferenceSubstep::step(sim.physics, balls));
        reference = reference.min(clock.elapsed().as_secs_f64());
    }
    let row = |count, engine, seconds_a_step| BallsRow {
        count,
        engine,
        seconds_a_step,
        times_reference: None,
        times_a_tenth: None,
    };
    let mut rows = vec![row(COUNTS[0], "reference", reference)];
    for (index, &(_, time)) in sims.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| sims[before].1);
        rows.push(BallsRow {
            times_reference: before.is_none().then_some(reference / time),
            times_a_tenth: before.map(|before| time / before),
            ..row(COUNTS[index], "gpu", time)
        });
    }
    Ok(Some(rows))
}
