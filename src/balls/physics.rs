//! The fixed parameters of a simulation of balls, which the shader and the reference share.

use std::f64::consts::PI;

use super::ball::Ball;
use super::settings::Collisions;
use crate::grid::Size;

/// Discs cover about this share of a box when they are packed so tightly that none can move.
const CLOSE_PACKING: f64 = 0.85;
/// The limits of a stride, as shares of the least radius.
const SHORTEST_STRIDE: f64 = 0.02;
const LONGEST_STRIDE: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Physics {
    /// Of the box.
    pub size: Size,
    pub collisions: Collisions,
    /// The least radius. Balls with a wider gap than this do not meet in one sub-step.
    pub(super) reach: f64,
    /// The furthest that the fastest ball may go in a sub-step.
    stride: f64,
}

impl Physics {
    /// The parameters for these balls. Their radii and density set the length of a sub-step.
    pub fn new(size: Size, collisions: Collisions, balls: &[Ball]) -> Self {
        let reach = balls.iter().map(|ball| ball.radius).fold(f64::MAX, f64::min);
        let covered_share = PI * balls.iter().map(Ball::mass).sum::<f64>() / size.area() as f64;
        // The usual gap between two balls, as a share of their width. At high density the stride
        // shrinks with the gap, so that a ball seldom meets two others at once.
        let gap = (CLOSE_PACKING / covered_share).sqrt() - 1.0;
        let stride = reach * (gap / 2.0).clamp(SHORTEST_STRIDE, LONGEST_STRIDE);
        Self { size, collisions, reach, stride }
    }

    /// The number of sub-steps in a step, given the highest speed at its start.
    pub fn substeps(&self, highest_speed: f64) -> u32 {
        ((highest_speed / self.stride).ceil() as u32).max(1)
    }
}
