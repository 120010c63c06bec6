//! The reference: every ball against every other, in double precision. `balls.wgsl` is checked
//! against it.

use super::ball::{Ball, highest_speed};
use super::physics::Physics;
use super::settings::Collisions;
use crate::util::threads::prelude::*;

type Vector = [f64; 2];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// `a + factor * b`.
fn plus(a: Vector, factor: f64, b: Vector) -> Vector {
    [a[0] + factor * b[0], a[1] + factor * b[1]]
}

/// `a - b`.
fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1]]
}

/// The ball that some ball would meet first.
#[derive(Clone, Copy)]
struct Meeting {
    other: usize,
    /// From the start of the sub-step. It is negative if they overlap already.
    time: f64,
}

/// One sub-step, starting from `balls`.
pub struct ReferenceSubstep<'a> {
    pub physics: Physics,
    pub balls: &'a [Ball],
    /// Its length, in steps.
    pub duration: f64,
}

impl ReferenceSubstep<'_> {
    /// The balls after a whole step, and the number of collisions in it.
    pub fn step(physics: Physics, mut balls: Vec<Ball>) -> (Vec<Ball>, u64) {
        let substeps = physics.substeps(highest_speed(&balls));
        let duration = 1.0 / f64::from(substeps);
        let mut bounces = 0;
        for _ in 0..substeps {
            let substep = ReferenceSubstep { physics, balls: &balls, duration };
            let moved: Vec<_> =
                (0..balls.len()).into_par_iter().map(|number| substep.next(number)).collect();
            bounces += moved.iter().filter(|(_, bounced)| *bounced).count() as u64;
            balls = moved.into_iter().map(|(ball, _)| ball).collect();
        }
        // Two balls bounce in each collision.
        (balls, bounces / 2)
    }

    /// Where a ball is after the sub-step, and whether it met another.
    pub fn next(&self, number: usize) -> (Ball, bool) {
        let ball = self.balls[number];
        let collision = self.collision(number);
        // The ball keeps its velocity until `time`, and has the new one for the rest of the
        // sub-step.
        let mut time = 0.0;
        let mut velocity = ball.velocity;
        if let Some(meeting) = collision {
            time = meeting.time.max(0.0);
            velocity = self.bounce(&ball, &self.balls[meeting.other], time);
        }
        let at_contact = plus(ball.position, time, ball.velocity);
        let position = plus(at_contact, self.duration - time, velocity);
        (self.reflect_off_walls(Ball { position, velocity, ..ball }), collision.is_some())
    }

    /// A ball's first meeting, if it is the other ball's first too.
    fn collision(&self, number: usize) -> Option<Meeting> {
        let meeting = self.first_meeting(number)?;
        let others_meeting = self.first_meeting(meeting.other)?;
        (others_meeting.other == number).then_some(meeting)
    }

    /// The ball that this one would meet first. A tie goes to the lower index.
    fn first_meeting(&self, number: usize) -> Option<Meeting> {
        let meetings = self.balls.iter().enumerate().filter_map(|(other, other_ball)| {
            Some(Meeting { other, time: self.collision_time(&self.balls[number], other_ball)? })
        });
        meetings.min_by(|a, b| a.time.total_cmp(&b.time))
    }

    /// The time at which two approaching balls touch, if that is within the sub-step. It is
    /// negative if they overlap.
    fn collision_time(&self, a: &Ball, b: &Ball) -> Option<f64> {
        let apart = minus(b.position, a.position);
        let touching = a.radius + b.radius;
        if dot(apart, apart) > (touching + self.physics.reach).powi(2) {
            return None;
        }
        let relative_velocity = minus(b.velocity, a.velocity);
        // They touch when |apart + time * relative_velocity| = touching. This is the earlier root
        // of that quadratic, in the form that does not subtract two nearly equal numbers.
        let closing = -dot(apart, relative_velocity);
        let excess = dot(apart, apart) - touching * touching;
        let discriminant = closing * closing - dot(relative_velocity, relative_velocity) * excess;
        let time = excess / (closing + discriminant.sqrt());
        (closing > 0.0 && discriminant >= 0.0 && time <= self.duration).then_some(time)
    }

    /// The velocity of `a` after it meets `b` at this time.
    fn bounce(&self, a: &Ball, b: &Ball, time: f64) -> Vector {
        let relative_velocity = minus(b.velocity, a.velocity);
        let normal = plus(minus(b.position, a.position), time, relative_velocity);
        let push = match self.physics.collisions {
            Collisions::Elastic => {
                b.mass() / (a.mass() + b.mass()) * dot(relative_velocity, normal)
            }
            // A ball that is already moving away from the contact keeps its velocity.
            Collisions::KeepSpeed => -dot(a.velocity, normal).max(0.0),
        };
        plus(a.velocity, 2.0 * push / dot(normal, normal), normal)
    }

    /// Mirrors a ball in any wall that it has passed.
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
