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
/// Each count, and then the reference, is timed so many times by turns.
const ROUNDS: usize = 3;
/// In a round, a box is stepped until so many balls have moved, but no more than `MAX_STEPS` times.
const BALL_STEPS_A_ROUND: u64 = 2_000_000;
const MAX_STEPS: u64 = 20;

/// One engine's time for one count. The field names are a stable interface.
#[derive(Serialize)]
pub struct BallsRow {
    pub count: u64,
    pub engine: &'static str,
    pub seconds_a_step: f64,
    /// How many times as fast as the reference it is, for the one count that the reference has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times_reference: Option<f64>,
    /// The time divided by the time for a tenth as many balls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times_a_tenth: Option<f64>,
}

/// One count's simulation.
struct TimedBalls {
    sim: BallSim,
    /// The best time so far for a step.
    best_seconds: f64,
}

/// Leaves out boxes of a longer side than twice `max_side`. `None` if a result is wrong.
pub fn time_balls(gpu: &Gpu, max_side: u32) -> Result<Option<Vec<BallsRow>>> {
    let mut boxes = Vec::new();
    for count in COUNTS {
        let side = (count as f64 * AREA_PER_BALL).sqrt() as u32;
        if side / 2 <= max_side {
            let Some(sim) = checked_sim(gpu, count, side)? else { return Ok(None) };
            boxes.push(TimedBalls { sim, best_seconds: f64::MAX });
        }
    }
    if boxes.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let mut reference_seconds = f64::MAX;
    for _ in 0..ROUNDS {
        for timed in &mut boxes {
            timed.best_seconds = timed.best_seconds.min(seconds_a_step(&mut timed.sim)?);
        }
        reference_seconds = reference_seconds.min(seconds_a_reference_step(&boxes[0].sim)?);
    }
    Ok(Some(rows(&boxes, reference_seconds)))
}

/// So many balls in a square box, after one step. `None` if that step was wrong.
fn checked_sim(gpu: &Gpu, count: u64, side: u32) -> Result<Option<BallSim>> {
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
    Ok(check.fault.is_none().then_some(sim))
}

fn seconds_a_step(sim: &mut BallSim) -> Result<f64> {
    let steps = (BALL_STEPS_A_ROUND / sim.count() as u64).min(MAX_STEPS);
    let clock = Instant::now();
    for _ in 0..steps {
        sim.step()?;
    }
    Ok(clock.elapsed().as_secs_f64() / steps as f64)
}

fn seconds_a_reference_step(sim: &BallSim) -> Result<f64> {
    let balls = sim.balls()?;
    let clock = Instant::now();
    std::hint::black_box(ReferenceSubstep::step(sim.physics, balls));
    Ok(clock.elapsed().as_secs_f64())
}

/// The reference's row, and then the GPU's for each count.
fn rows(boxes: &[TimedBalls], reference_seconds: f64) -> Vec<BallsRow> {
    let mut rows = vec![BallsRow {
        count: COUNTS[0],
        engine: "reference",
        seconds_a_step: reference_seconds,
        times_reference: None,
        times_a_tenth: None,
    }];
    let mut seconds_for_a_tenth: Option<f64> = None;
    for (count, timed) in COUNTS.into_iter().zip(boxes) {
        let seconds = timed.best_seconds;
        rows.push(BallsRow {
            count,
            engine: "gpu",
            seconds_a_step: seconds,
            times_reference: (count == COUNTS[0]).then_some(reference_seconds / seconds),
            times_a_tenth: seconds_for_a_tenth.map(|tenth| seconds / tenth),
        });
        seconds_for_a_tenth = Some(seconds);
    }
    rows
}
