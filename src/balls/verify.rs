//! Compares each sub-step with the reference's from the same state, since whole paths diverge.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;

use super::ball::{Ball, greatest_radius, highest_speed};
use super::reference::ReferenceSubstep;
use super::sim::BallSim;
use crate::Result;
use crate::gpu::wait;
use crate::util::format;
use crate::util::threads::prelude::*;
use crate::util::time::Instant;

/// The error that is allowed: in a velocity, as a fraction of the highest speed; in a position, as
/// a fraction of the least radius, plus two units of rounding.
const TOLERANCE: f64 = 1e-3;
/// The most pairs that are tried for one sub-step. Past that, a random sample of balls is checked.
const MAX_PAIRS: usize = 1 << 28;
/// Whether two balls meet, and which meet first, can depend on a rounding error. A ball passes if
/// it matches the reference for one of `TRIES` states that are perturbed by up to this fraction.
const PERTURBATION: f64 = 1e-5;
const TRIES: u64 = 300;
/// The tries take turns at this many sizes of perturbation, each a tenth of the one before.
const PERTURBATION_SIZES: i32 = 3;
/// A ball's result depends on the balls that it can meet, and on those that they can meet. Each
/// meeting spans at most three of the greatest radius, so all of them are within this many.
const INFLUENCE_RADII: f64 = 6.0;

/// The progress and result of a verification.
#[derive(Debug, Default)]
pub struct BallCheck {
    /// The sub-steps that have been compared.
    substeps: u64,
    /// The number of balls compared in each sub-step.
    sampled: usize,
    /// Describes a ball that was wrong in the latest sub-step, if any was.
    pub fault: Option<String>,
}

impl BallCheck {
    /// Takes one step, unless a difference is found on the way. Returns how long the device took.
    pub fn step(&mut self, sim: &mut BallSim) -> Result<Duration> {
        let mut before = sim.balls()?;
        let mut stepping = Duration::ZERO;
        loop {
            let step = sim.steps + 1;
            let clock = Instant::now();
            let is_done = wait(sim.run_substeps(1))?;
            stepping += clock.elapsed();
            let after = sim.balls()?;
            let reference = ReferenceSubstep {
                physics: sim.physics,
                balls: &before,
                duration: sim.substep_duration(),
            };
            self.fault = self
                .compare(&reference, &after, sim.unit())
                .map(|fault| format!("in step {step}, {fault}"));
            if is_done || self.fault.is_some() {
                return Ok(stepping);
            }
            before = after;
        }
    }

    /// Describes the first ball that differs from the reference, if any. `unit` is the pixels in a
    /// fixed-point unit of position.
    pub(super) fn compare(
        &mut self,
        reference: &ReferenceSubstep,
        found: &[Ball],
        unit: f64,
    ) -> Option<String> {
        let count = found.len();
        self.substeps += 1;
        self.sampled = count.min(MAX_PAIRS / count);
        let mut numbers = Rng::with_seed(self.substeps).choose_multiple(0..count, self.sampled);
        numbers.sort_unstable();

        let position_error = TOLERANCE * reference.physics.reach + 2.0 * unit;
        let velocity_error = TOLERANCE * highest_speed(reference.balls);
        let agree = |a: &Ball, b: &Ball| {
            is_within(a.position, b.position, position_error)
                && is_within(a.velocity, b.velocity, velocity_error)
                && a.radius == b.radius
        };
        let is_wrong = |&number: &usize| {
            !agree(&reference.next(number).0, &found[number])
                && !perturbed(reference, number).any(|ball| agree(&ball, &found[number]))
        };
        let number = numbers.into_par_iter().find_first(is_wrong)?;
        let found = describe(&found[number]);
        let expected = describe(&reference.next(number).0);
        Some(format!("ball {number} is {found}, and the reference has it {expected}"))
    }
}

/// Whether two vectors differ by no more than `most` along each axis.
fn is_within(a: [f64; 2], b: [f64; 2], most: f64) -> bool {
    (a[0] - b[0]).abs() <= most && (a[1] - b[1]).abs() <= most
}

fn describe(Ball { position: [x, y], velocity: [dx, dy], .. }: &Ball) -> String {
    format!("at ({x:.4}, {y:.4}) moving ({dx:.4}, {dy:.4})")
}

/// The reference's results for a ball when it and its neighbours are slightly perturbed.
fn perturbed(reference: &ReferenceSubstep, number: usize) -> impl Iterator<Item = Ball> {
    let own = reference.balls[number];
    let range = INFLUENCE_RADII * greatest_radius(reference.balls);
    let is_near = move |ball: &&Ball| is_within(ball.position, own.position, range);
    let number_among_near = reference.balls[..number].iter().filter(is_near).count();
    let near: Vec<Ball> = reference.balls.iter().filter(is_near).copied().collect();
    (0..TRIES).map(move |attempt| {
        let mut random = Rng::with_seed(attempt);
        let most = PERTURBATION / 10f64.powi(attempt as i32 % PERTURBATION_SIZES);
        let mut perturb = |vector: [f64; 2], scale: f64| {
            vector.map(|part| part + most * scale * (2.0 * random.f64() - 1.0))
        };
        let balls: Vec<_> = near
            .iter()
            .map(|ball| Ball {
                position: perturb(ball.position, ball.radius),
                velocity: perturb(ball.velocity, ball.speed()),
                ..*ball
            })
            .collect();
        ReferenceSubstep { balls: &balls, ..*reference }.next(number_among_near).0
    })
}

/// What was compared.
impl fmt::Display for BallCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} matched the all-pairs reference in each of {}, to {TOLERANCE} of the least radius and the highest speed",
            format::counted(self.sampled as u64, "ball"),
            format::counted(self.substeps, "sub-step")
        )
    }
}
