//! Compares each sub-step with the reference's from the same state, since whole paths diverge.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;

use super::{Ball, BallSim, Reference, highest_speed};
use crate::Result;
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

/// The progress and result of a verification.
#[derive(Debug, Default)]
pub struct Check {
    substeps: u64,
    /// The number of balls compared in each sub-step.
    sampled: usize,
    pub fault: Option<String>,
}

impl Check {
    /// Takes one step, unless a difference is found on the way. Returns how long the device took.
    pub fn step(&mut self, sim: &mut BallSim) -> Result<Duration> {
        let mut before = sim.balls()?;
        let mut stepping = Duration::ZERO;
        loop {
            let step = sim.steps + 1;
            let clock = Instant::now();
            let is_done = sim.advance_by(1)?;
            stepping += clock.elapsed();
            let after = sim.balls()?;
            let reference = Reference { physics: sim.physics, balls: &before, span: sim.span() };
            self.fault = self
                .compare(&reference, &after, sim.unit())
                .map(|fault| format!("in step {step}, {fault}"));
            if is_done || self.fault.is_some() {
                return Ok(stepping);
            }
            before = after;
        }
    }

    /// Describes the first ball that differs from the reference, if any.
    pub(super) fn compare(
        &mut self,
        reference: &Reference,
        found: &[Ball],
        unit: f64,
    ) -> Option<String> {
        let count = found.len();
        self.substeps += 1;
        self.sampled = count.min(MAX_PAIRS / count);
        let mut numbers = Rng::with_seed(self.substeps).choose_multiple(0..count, self.sampled);
        numbers.sort_unstable();
        let fastest = highest_speed(reference.balls);
        let agree = |a: &Ball, b: &Ball| {
            (0..2).all(|axis| {
                (a.position[axis] - b.position[axis]).abs()
                    <= TOLERANCE * reference.physics.reach + 2.0 * unit
                    && (a.velocity[axis] - b.velocity[axis]).abs() <= TOLERANCE * fastest
            }) && a.radius == b.radius
        };
        let is_wrong = |&number: &usize| {
            !agree(&reference.next(number).0, &found[number])
                && !perturbed(reference, number).any(|ball| agree(&ball, &found[number]))
        };
        let number = numbers.into_par_iter().find_first(is_wrong)?;
        let [found, expected] = [found[number], reference.next(number).0].map(
            |Ball { position: [x, y], velocity: [dx, dy], .. }| {
                format!("at ({x:.4}, {y:.4}) moving ({dx:.4}, {dy:.4})")
            },
        );
        Some(format!("ball {number} is {found}, and the reference has it {expected}"))
    }
}

/// The reference's results for a ball when it and its neighbours are slightly perturbed.
fn perturbed(reference: &Reference, number: usize) -> impl Iterator<Item = Ball> {
    let own = reference.balls[number];
    let range = 6.0 * reference.balls.iter().map(|ball| ball.radius).fold(0.0, f64::max);
    let is_near = move |ball: &&Ball| {
        (0..2).all(|axis| (ball.position[axis] - own.position[axis]).abs() <= range)
    };
    let place = reference.balls[..number].iter().filter(is_near).count();
    let near: Vec<Ball> = reference.balls.iter().filter(is_near).copied().collect();
    (0..TRIES).map(move |attempt| {
        let mut random = Rng::with_seed(attempt);
        let most = PERTURBATION / 10f64.powi(attempt as i32 % 3);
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
        Reference { balls: &balls, ..*reference }.next(place).0
    })
}

/// What was compared.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} matched the all-pairs reference in each of {}, to {TOLERANCE} of the least radius and the highest speed",
            format::counted(self.sampled as u64, "ball"),
            format::counted(self.substeps, "sub-step")
        )
    }
}
