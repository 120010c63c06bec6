//! The reference: every ball against every other, in double precision. `balls.wgsl` is checked
//! against it.

use super::{Ball, Collisions, Physics, highest_speed};
use crate::util::threads::prelude::*;

type Vector = [f64; 2];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// `a + factor * b`.
fn plus(a: Vector, factor: f64, b: Vector) -> Vector {
    [a[0] + factor * b[0], a[1] + factor * b[1]]
}

/// One sub-step, starting from `balls`.
pub struct Reference<'a> {
    pub physics: Physics,
    pub balls: &'a [Ball],
    /// Its length, in steps.
    pub span: f64,
}

impl Reference<'_> {
    /// The balls after a whole step, and the number of collisions in it.
    pub fn step(physics: Physics, mut balls: Vec<Ball>) -> (Vec<Ball>, u64) {
        let substeps = physics.substeps(highest_speed(&balls));
        let mut bounces = 0;
        for _ in 0..substeps {
            let reference = Reference { physics, balls: &balls, span: 1.0 / f64::from(substeps) };
            let moved: Vec<_> =
                (0..balls.len()).into_par_iter().map(|number| reference.next(number)).collect();
            bounces += moved.iter().filter(|(_, bounced)| *bounced).count() as u64;
            balls = moved.into_iter().map(|(ball, _)| ball).collect();
        }
        (balls, bounces / 2)
    }

    /// Where a ball is after the sub-step, and whether it met another.
    pub fn next(&self, number: usize) -> (Ball, bool) {
        let ball = self.balls[number];
        let mutual = self
            .choice(number)
            .filter(|&(other, _)| self.choice(other).is_some_and(|(back, _)| back == number));
        let (time, velocity) = match mutual {
            Some((other, time)) => {
                (time.max(0.0), self.bounce(&ball, &self.balls[other], time.max(0.0)))
            }
            None => (0.0, ball.velocity),
        };
        let position = plus(plus(ball.position, time, ball.velocity), self.span - time, velocity);
        (self.reflect_off_walls(Ball { position, velocity, ..ball }), mutual.is_some())
    }

    /// The ball that this one meets first, and when. A tie goes to the lower index.
    fn choice(&self, number: usize) -> Option<(usize, f64)> {
        let collisions =
            self.balls.iter().enumerate().filter_map(|(other, b)| {
                Some((other, self.collision_time(&self.balls[number], b)?))
            });
        collisions.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The time at which two approaching balls touch. It is negative if they overlap.
    fn collision_time(&self, a: &Ball, b: &Ball) -> Option<f64> {
        let apart = plus(b.position, -1.0, a.position);
        let touching = a.radius + b.radius;
        if dot(apart, apart) > (touching + self.physics.reach).powi(2) {
            return None;
        }
        let relative_velocity = plus(b.velocity, -1.0, a.velocity);
        let closing = -dot(apart, relative_velocity);
        let excess = dot(apart, apart) - touching * touching;
        let discriminant = closing * closing - dot(relative_velocity, relative_velocity) * excess;
        let time = excess / (closing + discriminant.sqrt());
        (closing > 0.0 && discriminant >= 0.0 && time <= self.span).then_some(time)
    }

    /// A ball's velocity after it meets another at this time.
    fn bounce(&self, a: &Ball, b: &Ball, time: f64) -> Vector {
        let relative_velocity = plus(b.velocity, -1.0, a.velocity);
        let normal = plus(plus(b.position, -1.0, a.position), time, relative_velocity);
        let push = match self.physics.collisions {
            Collisions::Elastic => {
                b.mass() / (a.mass() + b.mass()) * dot(relative_velocity, normal)
            }
            // A ball that is already moving away from the contact keeps its velocity.
            Collisions::KeepSpeed => -dot(a.velocity, normal).max(0.0),
        };
        plus(a.velocity, 2.0 * push / dot(normal, normal), normal)
    }

    fn reflect_off_walls(&self, mut ball: Ball) -> Ball {
        let sides = [self.physics.size.width(), self.physics.size.height()];
        for (axis, side) in sides.into_iter().enumerate() {
            let low = ball.radius;
            let high = f64::from(side) - ball.radius;
            let at = ball.position[axis];
            if at < low {
                ball.position[axis] = (2.0 * low - at).min(high);
                ball.velocity[axis] = ball.velocity[axis].abs();
            } else if at > high {
                ball.position[axis] = (2.0 * high - at).max(low);
                ball.velocity[axis] = -ball.velocity[axis].abs();
            }
        }
        ball
    }
}
