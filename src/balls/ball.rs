//! A ball as the host has it, and sums over many.

/// One ball, measured from the box's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    /// Of its centre.
    pub position: [f64; 2],
    /// In pixels a step.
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

pub fn highest_speed(balls: &[Ball]) -> f64 {
    balls.iter().map(Ball::speed).fold(0.0, f64::max)
}

pub fn greatest_radius(balls: &[Ball]) -> f64 {
    balls.iter().map(|ball| ball.radius).fold(0.0, f64::max)
}

pub fn kinetic_energy(balls: &[Ball]) -> f64 {
    balls.iter().map(|ball| ball.mass() * ball.speed().powi(2) / 2.0).sum()
}
