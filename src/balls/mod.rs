//! The second scene: balls that bounce in a box. Lengths are in pixels, and time is in steps.
//!
//! A step is cut into sub-steps. In each, every ball chooses the ball that it would meet first, and
//! two that choose each other bounce. No ball is in two collisions at once, so none can gain
//! energy; a third that touches them collides in the next sub-step.

mod placement;
mod reference;
mod render;
mod settings;
mod sim;
mod verify;

#[cfg(test)]
mod tests;

pub use reference::Reference;
pub use render::{BallPictures, BallRenderer, Tint};
pub use settings::{BallSettings, Collisions, Span};
pub use sim::BallSim;
pub use verify::Check;

use crate::grid::Size;

/// One ball, measured from the box's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    pub radius: f64,
}

impl Ball {
    pub fn speed(&self) -> f64 {
        self.velocity[0].hypot(self.velocity[1])
    }

    /// Mass is proportional to area.
    pub fn mass(&self) -> f64 {
        self.radius * self.radius
    }
}

fn highest_speed(balls: &[Ball]) -> f64 {
    balls.iter().map(Ball::speed).fold(0.0, f64::max)
}

pub fn kinetic_energy(balls: &[Ball]) -> f64 {
    balls.iter().map(|ball| ball.mass() * ball.speed().powi(2) / 2.0).sum()
}

/// The fixed parameters of a simulation of balls.
#[derive(Clone, Copy, Debug)]
pub struct Physics {
    pub size: Size,
    pub collisions: Collisions,
    /// The least radius. Balls with a wider gap than this do not meet in one sub-step.
    reach: f64,
    /// The furthest that the fastest ball may go in a sub-step.
    stride: f64,
}

impl Physics {
    /// The parameters for these balls. Their radii and density set the length of a sub-step.
    pub fn new(size: Size, collisions: Collisions, balls: &[Ball]) -> Self {
        let reach = balls.iter().map(|ball| ball.radius).fold(f64::MAX, f64::min);
        let cover =
            std::f64::consts::PI * balls.iter().map(Ball::mass).sum::<f64>() / size.area() as f64;
        // At high density, the stride shrinks with the gaps, so that a ball seldom meets two at
        // once.
        let gap = (0.85 / cover).sqrt() - 1.0;
        Self { size, collisions, reach, stride: reach * (gap / 2.0).clamp(0.02, 0.25) }
    }

    /// The number of sub-steps in a step, given the highest speed at its start.
    pub fn substeps(&self, fastest: f64) -> u32 {
        ((fastest / self.stride).ceil() as u32).max(1)
    }
}

/// The source of every shader of this scene.
#[cfg(test)]
pub fn sources() -> [crate::gpu::shader::ShaderSource; 2] {
    [sim::source(), render::source(true)]
}
